"""Textures, masks and imagery."""
