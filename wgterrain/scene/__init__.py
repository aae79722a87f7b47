"""The public classes that describe what is drawn, and the scene file. Nothing here uses the GPU."""
