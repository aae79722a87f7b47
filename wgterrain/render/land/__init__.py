"""The biome and the lie of the land, which the built-in layers and native plants follow."""
