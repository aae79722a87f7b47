"""Atlases, maps of tile numbers and Tiled maps, as `load_covering` gives them."""

import base64
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from wgterrain.errors import InputError
from wgterrain.render.materials.assets.loading import load_covering
from wgterrain.scene.material import Material
from wgterrain.scene.terrain import Terrain

TERRAIN = Terrain(np.zeros((2, 2)))
TILES = np.random.default_rng(0).integers(0, 256, (6, 4, 4, 3), np.uint8)
MAP = [[0, 1, 5], [-1, 4, 2]]


def atlas(margin=0, spacing=0):
    step = 4 + spacing
    image = np.zeros((2 * margin + 2 * step - spacing, 2 * margin + 3 * step - spacing, 3), np.uint8)
    for number, tile in enumerate(TILES):
        image[margin + number // 3 * step :, margin + number % 3 * step :][:4, :4] = tile
    return image


def load(tile_map, **keys):
    return load_covering(
        Material("tiles", map=tile_map, **{"atlas": atlas(), "grid": (2, 3)} | keys), TERRAIN
    )


@pytest.mark.parametrize(("margin", "spacing"), [(0, 0), (2, 4), (1, 0), (0, 3)])
def test_tiles_count_row_by_row_and_lose_their_gutters(margin, spacing):
    ground = load(np.array(MAP), atlas=atlas(margin, spacing), margin=margin, spacing=spacing)
    assert np.array_equal(ground.tiles, TILES)
    assert ground.index.tolist() == MAP


def test_an_atlas_that_the_grid_does_not_divide_is_named(tmp_path):
    Image.fromarray(atlas()).save(tmp_path / "atlas.png")
    with pytest.raises(InputError, match=r"atlas\.png: the grid does not divide.*12 pixels.*5 equal columns"):
        load(np.array(MAP), atlas=tmp_path / "atlas.png", grid=(2, 5))


@pytest.mark.parametrize(
    "text",
    [
        "0,1,5\n-1,4,2",
        "\ufeff0;1;5\r\n\r\n;;\r\n-1;4;2\r\n",
        "지도 1, north first\n\n0, 1, 5,\n-1, 4, 2,\n",
        "0,0;1,0;5,0\n-1,0;4,0;2,0",
        'a\tb\tc\n"0"\t1\t5\n-1\t4\t2',
        ",0,1,5\n,-1,4,2",
        " 0.0e+00  1 5\n-1 4 2\n",
    ],
)
def test_a_csv_as_spreadsheets_save_it_is_the_clean_map(tmp_path, text):
    (tmp_path / "map.CSV").write_bytes(text.encode())
    assert load(tmp_path / "map.CSV").index.tolist() == MAP


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title\n0,1\n\n2,6", "tile 6 in row 4, column 2 is beyond the atlas"),
        ("0,-2", "tile -2 .* no tile number"),
        ("0;1,5", "tile 1.5 .* no tile number"),
        ("0,-2147483647", "flipped"),
        ("0,x,1\n0,1,1", "row 1: 'x'"),
        ("0,,1\n0,1,1", "row 1: is empty"),
        ("0,1,1\n0,1", "row 2 does not have the 3 columns"),
        (",0,1\n0,1,1", "row 2 does not have"),
        ("0\n" * 4097, "limit of 4,096"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_csv_is_refused_with_the_place_and_the_cause(tmp_path, text, cause):
    (tmp_path / "map.csv").write_text(text)
    with pytest.raises(InputError, match=rf"map\.csv.*{cause}"):
        load(tmp_path / "map.csv")


def test_an_image_map_has_holes_where_it_is_clear_or_255(tmp_path):
    grey = np.array(MAP).astype(np.uint8)
    indexed = Image.fromarray(grey).convert("P")
    indexed.putpalette(np.random.default_rng(0).integers(0, 256, 768).tolist())
    clear = np.dstack([grey % 255, (grey != 255) * np.uint8(255)])
    for image in Image.fromarray(grey), Image.fromarray(grey).convert("RGB"), Image.fromarray(clear), indexed:
        image.save(tmp_path / "map.png")
        assert load(tmp_path / "map.png").index.tolist() == MAP
    assert load(tmp_path / "map.png", atlas=np.zeros((16, 16)), grid=(16, 16)).index[1, 0] == 255


def layer(cells, attributes=""):
    return f'<layer name="a" {attributes}><data encoding="csv">{",".join(map(str, cells))}</data></layer>'


def picture(ground):
    rows = len(ground.index)
    return ground.tiles[ground.index].swapaxes(1, 2).reshape(rows * ground.tiles.shape[1], -1, 3)


@pytest.fixture
def tiled(tmp_path):
    """Loads a map whose tiles 1 to 6 are TILES, 7 is black, 8 is white, and 9 is white, two cells tall."""
    (tmp_path / "sets").mkdir()
    Image.fromarray(atlas(2, 1)).save(tmp_path / "sets/atlas.png")
    Image.fromarray(np.repeat([[0] * 4 + [255] * 4], 4, 0).astype(np.uint8)).save(tmp_path / "plain.png")
    Image.new("L", (4, 8), 255).save(tmp_path / "tall.png")
    (tmp_path / "sets/a.tsx").write_text(
        '<tileset name="a" tilewidth="4" tileheight="4" margin="2" spacing="1"><image source="atlas.png"/>'
        '<properties><property name="name" type="class" propertytype="Own"/></properties></tileset>'
    )

    def load(layers, size='width="2" height="1"'):
        (tmp_path / "level.tmx").write_text(
            f'<map {size} tilewidth="4" tileheight="4"><tileset firstgid="1" source="sets\\a.tsx"/>'
            '<tileset firstgid="7" tilewidth="4" tileheight="4"><image source="plain.png"/></tileset>'
            f'<tileset firstgid="9"><tile id="0"><image source="tall.png"/></tile></tileset>{layers}</map>'
        )
        return load_covering(Material("tiles", map=tmp_path / "level.tmx"), TERRAIN)

    return load


def test_tiled_flips_turn_tiles_as_the_editor_does(tiled):
    horizontal, vertical, diagonal = 1 << 31, 1 << 30, 1 << 29
    tile, clockwise = TILES[4], np.rot90(TILES[4], -1)
    turns = {
        0: tile,
        horizontal: np.fliplr(tile),
        vertical: np.flipud(tile),
        horizontal | vertical: np.rot90(tile, 2),
        diagonal | horizontal: clockwise,
        diagonal | vertical: np.rot90(tile),
        diagonal: np.fliplr(clockwise),
        diagonal | horizontal | vertical: np.flipud(clockwise),
    }
    ground = tiled(layer(5 | flips for flips in turns), 'width="8" height="1"')
    assert np.array_equal(picture(ground), np.hstack(list(turns.values())))
    assert set(ground.names) == {"a 4"}


def test_tiled_layers_stack_in_linear_light_and_empty_cells_are_holes(tiled):
    hidden = f'<group visible="0">{layer([1, 1])}</group>'
    veil = f"""<group opacity="0.625">{layer([8, 0], 'opacity="0.8"')}</group>"""
    ground = tiled(layer([7, 0]) + veil + hidden)
    assert ground.index[0, 1] == -1
    assert (ground.tiles[ground.index[0, 0]] == 188).all()  # half of white's light


def test_tall_tiles_and_moved_layers_reach_into_other_cells(tiled):
    ground = tiled(layer([7] * 6) + layer([0, 0, 0, 0, 9, 0], 'offsetx="1"'), 'width="2" height="3"')
    expected = np.zeros((12, 8, 3))
    expected[4:, 1:5] = 255
    assert np.array_equal(picture(ground), expected)


def test_a_bad_tiled_map_is_refused_with_its_cause(tiled, tmp_path, monkeypatch):
    bomb = base64.b64encode(zlib.compress(bytes(1 << 20))).decode()
    for cause, arguments in {
        "beyond the tileset": [layer([1, 10])],
        "map's 2 cells": [f'<layer><data encoding="base64" compression="zlib">{bomb}</data></layer>'],
        "nothing to draw": [layer([0, 0])],
        "damaged": ["<layer>"],
        "isometric": ["", 'orientation="isometric"'],
        "infinite": ["", 'infinite="1"'],
        "limit": ["", 'width="99999" height="99999"'],
    }.items():
        with pytest.raises(InputError, match=rf"level\.tmx.*{cause}"):
            tiled(*arguments)
    (tmp_path / "plain.png").unlink()
    with pytest.raises(InputError, match=r"level\.tmx.*plain\.png: no such file"):
        tiled(layer([1, 1]))
    monkeypatch.setitem(sys.modules, "pytmx", None)
    with pytest.raises(InputError, match=r"wgterrain\[tiled\]"):
        tiled(layer([1, 1]))


def test_real_tiled_maps(data):
    def load(name):
        return load_covering(Material("tiles", map=data / "tiles" / name), TERRAIN)

    desert = load("desert.tmx")
    sheet = np.asarray(Image.open(data / "tiles/tmw_desert_spacing.png"))[..., :3]
    assert desert.index.shape == (40, 40) and desert.names[desert.index[0, 0]] == "Desert 29"
    assert np.array_equal(desert.tiles[desert.index[0, 0]], sheet[100:132, 166:198])
    outside = load("orthogonal-outside.tmx")
    assert picture(outside).shape == (31 * 16, 45 * 16, 3) and outside.index.min() == 0
    with pytest.raises(InputError, match="is hexagonal"):
        load("hexagonal-mini.tmx")


def test_a_tile_of_a_collection_is_its_own_rectangle_of_its_image(tiled):
    rectangles = (
        'x="7" y="2" width="4" height="4"',
        'x="12" y="7" width="4" height="4"',
        'y="2" x="2" width="9" height="4"',
    )
    tiles = "".join(
        f'<tile id="{3 * n}" {it}><image source="sets/atlas.png"/></tile>' for n, it in enumerate(rectangles)
    )
    ground = tiled(
        f'<tileset firstgid="20">{tiles}</tileset>' + layer([23, 20 | 1 << 31, 26, 0]), 'width="4" height="1"'
    )
    assert np.array_equal(picture(ground), np.hstack([TILES[5], np.fliplr(TILES[1]), atlas(2, 1)[2:6, 2:10]]))
    with pytest.raises(InputError, match="rectangle is off its image"):
        tiled(f'<tileset firstgid="20">{tiles.replace("12", "99")}</tileset>' + layer([23, 0]))


@pytest.mark.parametrize(("fill", "white"), [("stretch", [0, 1, 2, 3]), ("preserve-aspect-fit", [1, 2])])
def test_a_tileset_may_draw_its_embedded_tiles_at_the_size_of_the_grid(tiled, tmp_path, fill, white):
    data = base64.b64encode((tmp_path / "tall.png").read_bytes()).decode()
    ground = tiled(
        f'<tileset firstgid="20" tilerendersize="grid" fillmode="{fill}"><tile id="0"><image format="png">'
        f'<data encoding="base64">{data}</data></image></tile></tileset>{layer([7, 7])}{layer([0, 20])}',
        'width="1" height="2"',
    )
    expected = np.zeros((8, 4, 3))
    expected[4:, white] = 255
    assert np.array_equal(picture(ground), expected)
