"""Where plants keep to, how they stand, and the biomes' own."""

import numpy as np
import pytest
from cutout_samples import RED, feet, gaps, pixels_of
from drawing import assert_same_frame

import wgterrain as wt
from wgterrain.procedural.natives.models import CARDS, native_card, native_model
from wgterrain.render.vegetation.native_kinds import KINDS

ABOVE = 64, 64, 260


def ramp():
    """Level west of x = 64 m, and from there rising at 30 degrees, drawn twice as steep."""
    heights = np.maximum(np.arange(33) * 4.0 - 64, 0) * np.tan(np.radians(30))
    return wt.Terrain(np.tile(heights, (33, 1)), 4.0, exaggeration=2)


@pytest.mark.parametrize(
    "keys, west_m, east_m",
    [
        ({"slope": [0, 15]}, 0, 64),
        ({"slope": [25, 35]}, 66, 128),
        ({"elevation": [10, 20]}, 64 + 10 * 3**0.5, 64 + 20 * 3**0.5),
    ],
)
def test_plants_keep_to_their_true_slopes_and_elevations(studio, keys, west_m, east_m):
    studio.set(ramp(), vegetation=[wt.Vegetation(RED, per_m2=0.2, height=1.5, **keys)]).above(*ABOVE)
    x = feet(studio.species[0])[:, 0] + ABOVE[0]
    assert (x.min(), x.max()) == pytest.approx((west_m, east_m), abs=2)


def test_a_tint_multiplies_the_colour(studio):
    def color(tint):
        plants = wt.Vegetation(np.full((8, 8, 4), 200, np.uint8), height=1.0, name="plant", tint=tint)
        frame = studio.set(vegetation=[plants]).shoot((64, 50, 2), (64, 64, 0))
        return frame.color[pixels_of(frame, "plant")].mean(0) / 255

    assert color("#ff8040")[:3] / color(None)[:3] == pytest.approx([1, 0.5, 0.25], abs=0.05)


def test_small_tufts_of_a_users_grass_blend_into_the_ground_and_near_ones_do_not(studio):
    def contrast(eye):
        frame = studio.shoot(eye, (64, 64, 0))
        grass, soil = pixels_of(frame, "grass"), pixels_of(frame, "soil")
        assert frame.color[grass].mean(0)[:3] == pytest.approx(RED[0, 0, :3], abs=15)
        return abs(np.median(frame.scene[grass], 0) - np.median(frame.scene[soil], 0)).max()

    studio.set(vegetation=[wt.Vegetation(RED, per_m2=2, height=0.5, name="grass")])
    assert contrast((64, 60, 2)) > 3 * contrast((64, 30, 50))


def test_a_tree_card_stands_upright_on_a_slope(studio):
    trees = wt.Vegetation(RED, per_m2=0.004, height=8, name="tree")
    studio.set(ramp(), vegetation=[trees])
    frame = studio.renderer.render(
        wt.Camera((20, 10, 30), (90, 64, 30)), gbuffer=["label", "geometric_normal"]
    )
    normals = frame.geometric_normal[pixels_of(frame, "tree")]
    assert len(normals) > 1000 and abs(normals[:, 2]).max() < np.sin(np.radians(4))


def test_every_native_kind_has_a_model_that_stands_on_the_ground():
    for name in {kind.model for kinds in KINDS.values() for kind in kinds}:
        if name in CARDS:
            assert (native_card(name)[-8:, :, 3] > 128).any()
        else:
            z = native_model(name).parts[0].positions[:, 2]
            assert z.min() < 0.06 and z.max() > 0.3


def test_natives_follow_the_land_cover_and_are_the_same_from_every_camera_and_when_reopened(studio, tmp_path):
    classes = np.repeat([[10] * 16 + [70] * 16], 32, 0).astype(np.uint8)  # forest in the west, and ice
    material = wt.Material(biome="boreal", cover=classes, cover_legend="worldcover")
    studio.set(material=material, vegetation=[wt.Vegetation(mesh="builtin:native")])

    def trees(eye):
        frame = studio.shoot(eye, (64, 64, 0))
        assert {"native conifers", "native grass", "native boulders"} <= set(frame.legend.values())
        return np.vstack([feet(species) for species in studio.species if species.is_tree]) + eye

    first, second = trees((64, 63, 200)), trees((90, 20, 220))
    assert len(first) > 100 and first[:, 0].max() < 70
    assert len(second) == len(first) and gaps(first, second).max() < 1e-2

    studio.scene.save(tmp_path / "scene.toml")
    with wt.Renderer(
        wt.Scene.open(tmp_path / "scene.toml"), studio.renderer.size, backend=studio.backend, antialias=False
    ) as fresh:
        frame = fresh.render(wt.Camera((30, 20, 9), (64, 64, 0)), gbuffer=True)
    assert_same_frame(frame, studio.shoot((30, 20, 9), (64, 64, 0)))
