"""The stated limits. Input past one is refused before anything is allocated for it."""

MAX_SAMPLES_A_SIDE = 65_537
MAX_PICTURE_SIDE = 16_384
MAX_TEXTURE_SIDE = 16_384
MAX_LAYERS = 16
MAX_TILE_MAP_SIDE = 4_096
MAX_TILES = 16_384
MAX_INSTANCES = 4_000_000
