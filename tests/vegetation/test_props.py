import logging
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from cutout_samples import RED, panel, pixels_of, post
from drawing import parts_of
from PIL import Image

import wgterrain as wt
from wgterrain.formats.meshes.glb_writer import as_glb
from wgterrain.formats.meshes.model import Model
from wgterrain.formats.meshes.reading import read_model

WALL = [[-2, 0, 0], [2, 0, 0], [2, 0, 4], [-2, 0, 4]]


def test_a_file_is_stood_up_turned_clockwise_and_scaled(studio, tmp_path):
    arm = trimesh.creation.box(bounds=[[-0.5, 0, -4], [0.5, 1, 0]])  # y is up, so it points north
    arm.visual.vertex_colors = (255, 0, 0, 255)
    arm.export(tmp_path / "arm.glb")
    frame = studio.set(props=[wt.Prop(tmp_path / "arm.glb", (60, 64), heading=90, scale=2)]).above(64, 64, 20)
    points = frame.position[pixels_of(frame, "arm")]
    np.testing.assert_allclose([points.min(0), points.max(0)], [[60, 63, 2], [68, 65, 2]], atol=0.08)
    assert (frame.color[pixels_of(frame, "arm")] == (255, 0, 0)).all()


def test_a_prop_follows_the_ground_unless_it_has_a_height(studio):
    terrain = wt.Terrain(np.full((33, 33), 2.0), 4.0)
    props = [wt.Prop(post(2, 1), (60, 64), name="stood"), wt.Prop(post(2, 1), (68, 64, 9), name="hung")]
    studio.set(terrain, props=props).above(64, 64, 30)
    terrain.edit(10, 10, np.full((12, 12), 3.0))
    terrain.exaggeration = 2
    frame = studio.above(64, 64, 30)
    tops = [frame.position[pixels_of(frame, name), 2].max() for name in ("stood", "hung")]
    assert tops == pytest.approx([7, 10], abs=1e-3)


def test_copies_of_a_mesh_are_one_instanced_draw_of_those_in_view(studio):
    box = post()
    frame = studio.set(
        props=[wt.Prop(box, (x, y)) for x in range(2, 128, 4) for y in range(2, 128, 4)]
    ).above(64, 64, 17)
    (batch,) = parts_of(studio.renderer).cutouts.props
    assert batch.counts()["meshes"] == 6 * 4 and pixels_of(frame, "prop").any()


def test_each_part_is_cut_at_its_own_cut_off(studio):
    ramp = np.tile(RED[0, 0], (4, 256, 1))
    ramp[..., 3] = np.arange(256)
    parts = [panel(np.add(WALL, (0, 0, z)), ramp, cutoff) for z, cutoff in ((0, 0.25), (4, 0.75))]
    frame = studio.set(props=[wt.Prop(trimesh.Scene(parts), (64, 64))]).shoot((64, 54, 4), (64, 64, 4))
    x, _, z = frame.position[pixels_of(frame, "prop")].T
    x, z = x[x > 62.2], z[x > 62.2]  # the texture repeats, so its first column is half solid
    assert [x[z < 3.9].min(), x[z > 4.1].min()] == pytest.approx([63, 65], abs=0.06)


def test_a_texture_wraps_along_each_axis_as_its_sampler_says(studio, tmp_path):
    """u and v run from -1 to 2. Red is full in the texture's right half, and green in its lower half."""
    texture = np.full((32, 32, 4), 255, np.uint8)
    texture[:, :16, 0] = texture[:16, :, 1] = texture[0, 0, 3] = 0
    sixths = {
        "repeat": [0, 1, 0, 1, 0, 1],
        "clamp-to-edge": [0, 0, 0, 1, 1, 1],
        "mirror-repeat": [1, 0, 0, 1, 1, 0],
    }
    for *wrap, cutoff in zip(sixths, np.roll(list(sixths), 1), (0, 0.5, 0.5), strict=True):
        (part,) = read_model(panel(WALL, texture, cutoff)).parts
        path = tmp_path / f"{wrap[0]}.glb"
        path.write_bytes(as_glb(Model((replace(part, uvs=3 * part.uvs - 1, wrap=wrap),))))
        frame = studio.set(props=[wt.Prop(path, (64, 64), name="wall")]).shoot((64, 58, 2), (64, 64, 2))
        x, _, z = frame.position[pixels_of(frame, "wall")].T
        for channel, along in enumerate([1.5 * (x - 62), 1.5 * (4 - z)]):
            clear_of_borders = np.abs(along % 1 - 0.5) < 0.3
            shown = frame.color[pixels_of(frame, "wall")][clear_of_borders, channel]
            wanted = 255 * np.take(sixths[wrap[channel]], along[clear_of_borders].astype(int))
            assert np.abs(shown - wanted).max() <= 2


def test_an_opacity_map_cuts_props_and_cards(studio):
    half = np.repeat([[0, 255]], 16, 1).astype(np.uint8)
    frame = studio.set(props=[wt.Prop(panel(WALL, RED), (64, 64), opacity=half)]).shoot(
        (64, 54, 2), (64, 64, 2)
    )
    x = frame.position[pixels_of(frame, "prop"), 0]
    assert x[x > 62.2].min() == pytest.approx(64, abs=0.06)
    whole, cut = (
        studio.set(vegetation=[wt.Vegetation(RED[..., :3], opacity=mask, per_m2=0.3)]).above(64, 64, 12).label
        > 1
        for mask in (None, half)
    )
    assert cut.sum() / whole.sum() == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    "name", ["AlphaBlendModeTest.glb", "RockA.glb", "flower_white.glb", "grass_quad_x3.obj"]
)
def test_real_meshes_show_as_props_and_as_plants(studio, data, name, caplog):
    mesh = data / "cutouts" / name
    plants = wt.Vegetation(mesh=mesh, height=1, per_m2=0.2, name="plant")
    with caplog.at_level(logging.WARNING):
        frame = studio.set(props=[wt.Prop(mesh, (64, 64), scale=0.5)], vegetation=[plants]).shoot(
            (64, 56, 4), (64, 62, 0)
        )
    assert pixels_of(frame, mesh.stem).any() and pixels_of(frame, "plant").mean() > 0.005
    assert ("BLEND" in caplog.text) == name.startswith("Alpha")


def test_a_billboard_that_is_black_where_clear_has_no_dark_fringe(studio, data):
    path = data / "cutouts" / "grass_billboard.png"
    texels = np.array(Image.open(path).convert("RGBA"))
    frame = studio.set(vegetation=[wt.Vegetation(path, per_m2=0.3)]).shoot((64, 10, 6), (64, 40, 0))
    far = pixels_of(frame, "grass_billboard") & (frame.depth > 25)
    assert frame.color[far, 1].mean() == pytest.approx(texels[texels[..., 3] > 127, 1].mean(), rel=0.12)


VOIDED = np.where(np.eye(33) > 0, np.nan, 0)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (
            {"props": [wt.Prop(post(), (1, 9)), wt.Prop(post(), (500, 3), name="hut")]},
            r"prop 2 \(hut\).*500.*outside",
        ),
        (
            {"terrain": wt.Terrain(VOIDED, 4.0), "props": [wt.Prop(post(), (64, 64))]},
            "prop 1.*void or a hole",
        ),
        (
            {"vegetation": [wt.Vegetation(RED, per_m2=1e6, name="moss")]},
            r"vegetation 1 \(moss\).*per_m2.*4,000,000",
        ),
        ({"vegetation": [wt.Vegetation(RED, layer="soul")]}, "'soul'.*did you mean 'soil'"),
        ({"vegetation": [wt.Vegetation(RED, height=60)]}, "60 m.*3,600 deep.*per_m2 or height"),
        ({"vegetation": [wt.Vegetation(RED * 0)]}, "nothing would show"),
        ({"vegetation": [wt.Vegetation(RED, density="absent.png")]}, "absent.png"),
        ({"vegetation": [wt.Vegetation(mesh=post().apply_translation((0, 0, -2)))]}, "nothing above z = 0"),
    ],
)
def test_bad_input_is_named_and_the_renderer_lives_on(studio, parts, message):
    with pytest.raises(wt.InputError, match=message):
        studio.set(**parts).above(64, 64, 20)
    assert (studio.set().above(64, 64, 20).label == 1).all()


def test_a_mesh_that_cannot_be_decoded_is_named(studio, tmp_path):
    (tmp_path / "fence.glb").write_bytes(post().export(file_type="glb")[:100])
    with pytest.raises(wt.InputError, match=r"prop 1.*fence\.glb"):
        studio.set(props=[wt.Prop(tmp_path / "fence.glb", (64, 64))]).above(64, 64, 20)


def test_no_plants_at_a_density_of_zero(studio):
    plants = [wt.Vegetation(RED, per_m2=0), wt.Vegetation(mesh=post(2, 6), density=np.zeros((2, 2)))]
    assert (studio.set(vegetation=plants).above(64, 64, 20).label == 1).all()
