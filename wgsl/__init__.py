"""The shaders: one entry file a pass, and functions with no bindings in lib/."""
