"""The store of a terrain that does not fit its pool."""
