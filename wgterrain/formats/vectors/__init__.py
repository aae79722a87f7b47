"""Points, lines and polygons with their attributes."""
