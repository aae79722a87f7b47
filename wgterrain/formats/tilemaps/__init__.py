"""Maps of tile numbers."""
