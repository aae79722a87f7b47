"""The arrays that are asked for by name hold what geometry says that they must."""

import numpy as np
import pytest
from cutout_samples import RED, post
from drawing import GREY, hills, on_every_backend, pixel_rays, plain_scene, project, to_linear

import wgterrain as wt
from wgterrain.render import poster
from wgterrain.render.frame import ARRAYS, GBUFFER, arrays_of
from wgterrain.render.vegetation.lattices import cell_sides_m
from wgterrain.render.vegetation.numbers import number_lattices

SIZE = (96, 64)
SLOPES = np.array([0.1, -0.05])
PLANE = wt.Terrain(np.add.outer(np.arange(32, -1, -1) * SLOPES[1], np.arange(33) * SLOPES[0]) * 10, 10)
HERE, THERE = (
    wt.Camera((150, 20, 60), (160, 160, 5)),
    wt.Camera((190, 35, 50), (150, 170, 0), 40, (0.1, 0, 1)),
)
CENTRES = np.dstack(np.meshgrid(*map(np.arange, SIZE))) + 0.5


def on_plane(camera):
    rays, eye, normal = pixel_rays(camera, SIZE), np.array(camera.eye), np.append(-SLOPES, 1)
    return eye - rays * (eye @ normal / (rays @ normal))[..., None]


@pytest.fixture(scope="module")
def renderer():
    with wt.Renderer(plain_scene(PLANE), SIZE) as renderer:
        yield renderer


def test_a_list_gives_just_its_arrays_and_each_is_the_same_in_any_company(renderer):
    everything = renderer.render(HERE, gbuffer=ARRAYS, flow_to=THERE)
    assert tuple(arrays_of(renderer.render(HERE, gbuffer=True))) == GBUFFER
    assert set(arrays_of(renderer.render(HERE, flow_to=THERE))) == {"scene", "flow", "occluded"}
    for name in ARRAYS:
        alone = arrays_of(renderer.render(HERE, gbuffer=[name], flow_to=THERE))
        assert set(alone) == {"scene", name}
        for key, array in alone.items():
            np.testing.assert_array_equal(array, getattr(everything, key), strict=True)


@pytest.mark.parametrize(("names", "words"), [(["deph"], "depth"), (["flow"], "flow_to")])
def test_an_array_that_cannot_be_made_is_refused_with_the_remedy(renderer, names, words):
    with pytest.raises(wt.InputError, match=words):
        renderer.render(HERE, gbuffer=names)


def test_flow_leads_to_where_the_point_of_a_plane_lies_in_the_other_camera(renderer):
    frame = renderer.render(HERE, gbuffer=["flow", "occluded", "label"], flow_to=THERE)
    ground, (there, _) = frame.label > 0, project(THERE, SIZE, on_plane(HERE))
    assert 0.3 < ground.mean() < 0.95
    assert abs(frame.flow - (there - CENTRES))[ground].max() < 0.01
    assert np.isnan(frame.flow[~ground]).all() and frame.occluded[~ground].all()
    outside = ((there < 0) | (there > SIZE)).any(-1)
    assert outside[ground].any() and (frame.occluded == outside)[ground].all()


def test_ground_behind_the_terrains_wall_is_occluded(renderer):
    below = wt.Camera((160, -200, -12), (160, 160, 0), 20)
    frame = renderer.render(HERE, gbuffer=["position", "occluded"], flow_to=below)
    x, y, z = np.moveaxis(frame.position, -1, 0)
    share = 200 / (y + 200)  # of the way to each point, at the south wall
    under_m = (160 + (x - 160) * share) * SLOPES[0] - (-12 + (z + 12) * share)
    behind = (under_m > 5) & (abs(x - 160) < 60)
    assert behind.sum() > 500 and frame.occluded[behind].all()


def test_what_a_ray_cast_finds_hidden_is_occluded():
    terrain, size = wt.Terrain(hills((65, 65), 3, 60, 2.4), 5), (160, 100)
    above, low = wt.Camera((160, 100, 300), (160, 160, 30)), wt.Camera((160, -60, 85), (160, 160, 30), 60)
    with wt.Renderer(plain_scene(terrain), size) as renderer:
        frame = renderer.render(above, gbuffer=["position", "occluded"], flow_to=low)
    pixels, _ = project(low, size, frame.position)
    inside = ((pixels > 0) & (pixels < size)).all(-1)
    points = frame.position[inside][::7]
    line = points + (low.eye - points) * np.linspace(0.03, 0.95, 150)[:, None, None]
    pixel_m = project(low, size, line)[1] / low.to_opencv(size)[0][1, 1]
    over_px = (line[..., 2] - terrain.height_at(line[..., 0], line[..., 1])) / pixel_m
    clearance = np.nanmin(over_px, 0, initial=99)
    occluded, hidden, clear = (
        frame.occluded[inside][::7],
        clearance < -1,
        clearance > 1,
    )  # the mesh's own bound
    assert hidden.sum() > 50 and clear.sum() > 50
    assert occluded[hidden].mean() > 0.98 and occluded[clear].mean() < 0.02


@on_every_backend
@pytest.mark.first_cases(1)
def test_geometric_normals_have_no_relief_and_numbers_stay_with_their_plants_and_props(backend, monkeypatch):
    bumps = np.random.default_rng(0).integers(90, 166, (8, 8, 3), np.uint8) | np.uint8((0, 0, 192))
    scene = wt.Scene(
        PLANE,
        wt.Material(layers=[wt.Layer("rough", color="gray", normal=bumps, repeat=200)]),
        water=wt.Water(4),
        vegetation=[wt.Vegetation(RED, per_m2=0.002, height=5, name="card")],
        props=[wt.Prop(post(12, 20), (x, 100), name="box") for x in (180, 140)],
    )
    names = ["instance", "geometric_normal", "normal", "label", "position"]
    with wt.Renderer(scene, SIZE, backend=backend) as renderer:
        frame, other = (renderer.render(camera, gbuffer=names) for camera in (HERE, THERE))
        monkeypatch.setattr(poster, "WHOLE_SIDE", 64)
        monkeypatch.setattr(poster, "TILE_SIDE", 64)
        assert (renderer.render(HERE, gbuffer=names).instance == frame.instance).mean() > 0.999
    shows = {name: frame.label == label for label, name in frame.legend.items()}
    assert all(mask.sum() > 20 for mask in shows.values())
    normals, upright = frame.geometric_normal, np.append(-SLOPES, 1) / np.hypot(1, np.hypot(*SLOPES))
    assert (
        abs(normals[shows["rough"]] - upright).max()
        < 2e-3
        < abs(frame.normal[shows["rough"]] - upright).mean()
    )
    assert abs(normals[shows["water"]] - (0, 0, 1)).max() < 1e-3 and np.isnan(normals[shows["sky"]]).all()
    assert abs(normals[shows["box"]]).max(1).min() > 0.999 and abs(normals[shows["card"], 2]).max() < 0.6

    assert ((frame.instance > 0) == (shows["box"] | shows["card"])).all()
    assert (frame.instance[shows["box"]] == np.where(frame.position[shows["box"], 0] > 160, 1, 2)).all()
    common = np.intersect1d(frame.instance[shows["card"]], other.instance)
    assert len(common) > 10
    for number in common:
        points = np.vstack([one.position[one.instance == number] for one in (frame, other)])
        assert np.ptp(points[:, :2], axis=0).max() < 12  # plants stand some 22 m apart


@pytest.mark.parametrize("extent_m", [(3000.0, 700.0), (2e5, 2e5)])
def test_no_two_lattices_share_a_number_and_small_scenes_count_every_cell(extent_m):
    densities = 11, 0.01
    rows = np.vstack(number_lattices(densities, extent_m, 5))
    ends = rows[:, 0] + 2 ** rows[:, 1:].sum(1)
    assert rows[0, 0] == 6 and (rows[1:, 0] == ends[:-1]).all() and ends[-1] <= 2**32
    periods_m = 2 ** rows[:, 1:] * np.vstack([cell_sides_m(density) for density in densities])
    assert (periods_m > np.minimum(extent_m, 4000)).all()


@on_every_backend
@pytest.mark.first_cases(1)
def test_radiance_is_the_light_before_exposure_and_is_not_clipped(backend):
    scene = wt.Scene(PLANE, GREY, wt.Sun(0, 8), wt.Water(4), sky=wt.Sky(look="map", exposure=-1))
    with wt.Renderer(scene, SIZE, backend=backend, antialias=False) as renderer:
        frame = renderer.render(HERE, gbuffer=["radiance", "label"])
        seen = frame.label > 0
        assert abs(np.minimum(frame.radiance / 2, 1) - to_linear(frame.scene))[seen].max() < 0.02
        scene.sky = wt.Sky()
        sunward = wt.Camera((160, 20, 60), (160, 120, 74), 10)
        usual = renderer.render(sunward, gbuffer=["radiance"]).radiance
        scene.sky = wt.Sky(exposure=3)
        np.testing.assert_array_equal(renderer.render(sunward, gbuffer=["radiance"]).radiance, usual)
    assert usual.dtype == np.float32 and usual.max() > 20 > 2 > np.median(usual)
