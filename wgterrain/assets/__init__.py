"""Turns what a scene names (files, colours, rules) into checked arrays that are ready to upload."""
