"""Patches: squares of a terrain or an image at several levels, of which the GPU holds those in view."""
