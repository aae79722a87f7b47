"""The grid of heights: its stores, its georeference, and queries on the surface through them."""
