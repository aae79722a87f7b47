"""A level for a game engine: `rules` has what each one asks for, and `level` writes it."""
