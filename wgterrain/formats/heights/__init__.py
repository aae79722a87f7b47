"""Elevation models and heightmaps. `source.py` chooses the reader; each gives a `raster.Raster`."""
