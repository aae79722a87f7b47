import numpy as np
import pytest
from cutout_samples import RED, disc, panel, pixels_of, post

import wgterrain as wt

ROOF = [[-3, -3, 0], [3, -3, 0], [3, 3, 0], [-3, 3, 0]]


def disc_shadow(frame, centre):
    """Each ground pixel's distance from the centre, and its share of the sun."""
    ground = pixels_of(frame, "soil")
    return np.linalg.norm(frame.position[ground, :2] - centre, axis=1), frame.shadow[ground]


@pytest.mark.parametrize("height", [12, 30, 90])
def test_a_floating_disc_casts_a_disc_where_the_sun_puts_it(each_studio, height):
    each_studio.set(sun=wt.Sun(270, 45), props=[wt.Prop(panel(ROOF, disc()), (57, 64, 7))])
    away, sun = disc_shadow(each_studio.above(64, 64, height), (64, 64))
    blur = 0.1 + height / 120
    assert sun[away < 2.4 - blur].max() == 0 and sun[away > 2.4 + blur].min() == 1


def test_a_caster_far_out_of_view_still_casts(studio):
    studio.set(sun=wt.Sun(270, 45), props=[wt.Prop(panel(ROOF, disc()), (4, 64, 60))])
    away, sun = disc_shadow(studio.above(64, 64, 10), (64, 64))
    assert sun[away < 2.2].max() == 0 and sun[away > 2.6].min() == 1


def test_shadows_hold_still_as_the_camera_moves_and_turns(studio):
    studio.set(sun=wt.Sun(250, 35), vegetation=[wt.Vegetation(disc(), per_m2=0.5, height=1)])
    first = studio.above(64, 64, 9)
    pixel_m = 9 * np.tan(np.radians(25)) / 120
    moved = studio.above(64 + 7 * pixel_m, 64, 9)
    turned = studio.renderer.render(wt.Camera((64, 64, 9), (64, 64, 0), up=(0, -1, 0)), gbuffer=True)
    for view, here, there in ((moved, np.s_[:, 7:], np.s_[:, :-7]), (turned, np.s_[:], np.s_[::-1, ::-1])):
        ground = (first.label[here] == 1) & (view.label[there] == 1)
        edges = ground & (abs(first.shadow[here] - 0.5) < 0.4)
        assert edges.sum() > 300
        assert np.mean(np.abs(first.shadow[here] - view.shadow[there])[edges] > 0.03) < 0.02


def test_cards_cast_their_cut_out_shape(studio):
    def shade(texture):
        frame = studio.set(vegetation=[wt.Vegetation(texture, per_m2=0.15, height=1)]).above(64, 64, 14)
        return 1 - frame.shadow[frame.label == 1].mean()

    assert shade(disc()) / shade(RED) == pytest.approx(np.pi * 0.4**2, rel=0.12)


def test_a_solid_does_not_shade_its_own_sunny_faces(studio):
    studio.set(sun=wt.Sun(200, 20), props=[wt.Prop(post(4, 4), (64, 64), name="box")])
    frame = studio.shoot((55, 52, 9), (64, 64, 2))
    assert frame.shadow[pixels_of(frame, "box")].min() > 0.99


def test_a_prop_and_a_tree_are_in_a_cliffs_shadow_up_to_its_height(studio):
    heights = np.zeros((65, 65))
    heights[:, :11] = 30
    density = np.zeros((64, 64))
    density[24:30, 19:22] = 1
    tower, tree = wt.Prop(post(1, 20), (40, 60), name="tower"), post(0.2, 20)
    trees = wt.Vegetation(
        mesh=tree.subdivide().subdivide().subdivide(), density=density, per_m2=0.05, name="tree"
    )
    frame = studio.set(
        wt.Terrain(heights, 2.0), sun=wt.Sun(270, 45), props=[tower], vegetation=[trees]
    ).shoot((25, 40, 12), (40, 66, 10), fov=70)
    for name in ("tower", "tree"):
        sunny_side = pixels_of(frame, name) & (frame.normal[..., 0] < -0.5)
        x, _, z = frame.position[sunny_side].T
        over_edge, sun = z - (30 - (x - 20)), frame.shadow[sunny_side]
        assert sun[over_edge < -4].max() == 0 and np.median(sun[over_edge > 4]) == 1


def test_with_shadows_off_nothing_casts(studio):
    trees = wt.Vegetation(mesh=post(2, 6), per_m2=0.02)
    frame = studio.set(
        sun=wt.Sun(shadows=False), vegetation=[trees], props=[wt.Prop(post(), (64, 64))]
    ).above(64, 64, 30)
    assert frame.shadow.min() == 1


def test_far_woods_shade_the_ground_about_as_much_as_near_ones(studio):
    studio.set(
        wt.Terrain(np.zeros((33, 33)), 30.0), vegetation=[wt.Vegetation(mesh="builtin:fir", per_m2=0.004)]
    )
    near, far = studio.above(480, 480, 300), studio.above(480, 480, 1600)
    near_sun, far_sun = (frame.shadow[frame.label == 1].mean() for frame in (near, far))
    assert near_sun < 0.8 and far_sun == pytest.approx(near_sun, abs=0.1)
