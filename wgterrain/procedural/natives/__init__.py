"""The trees, shrubs, grasses and stones of `builtin:native`. models.py names them, and keeps them on disk."""
