"""The store of heights, its georeference, and queries on the surface through them."""
