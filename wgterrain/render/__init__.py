"""Draws a scene."""
