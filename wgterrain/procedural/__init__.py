"""Seeded content: the demo landscape, the built-in ground textures and the built-in plants."""
