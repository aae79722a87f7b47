"""Meshes in, for plants and props, and out, for the ground."""
