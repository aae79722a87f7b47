"""Turns what a material names (files, colours, rules) into checked arrays, ready to upload."""
