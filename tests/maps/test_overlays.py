"""Overlays against geometry: where they lie, how wide they are, and what they are called."""

import numpy as np
import pytest
import shapely
from drawing import BACKENDS, assert_same_frame, draw, hills, plain_scene

import wgterrain as wt
from wgterrain.render import poster

SIZE = (160, 120)
FLAT = wt.Terrain(np.zeros((65, 65), np.float32), 10)
ABOVE = wt.Camera.orthographic((320, 320, 0), 640)
RED = (255, 0, 0)


def labelled(frame, name):
    return frame.label == next(label for label, known in frame.legend.items() if known == name)


def on_screen(camera, points, size=SIZE):
    lens, rotation, shift = camera.to_opencv(size)
    seen = (points @ rotation.T + shift) @ lens.T
    return seen[:, :2] / seen[:, 2:]


def distances_px(shape):
    return shapely.distance(shapely.points(np.indices(SIZE[::-1]).T.swapaxes(0, 1)[..., ::-1]), shape)


@pytest.fixture(scope="module")
def shared():
    scene = plain_scene(FLAT)
    with wt.Renderer(scene, SIZE) as renderer:

        def show(*overlays, camera=ABOVE):
            scene.overlays = overlays
            return renderer.render(camera, gbuffer=True)

        yield show


@pytest.mark.parametrize(("distance", "tilt"), [(900, 0), (500, 60), (40, 75), (300, 80)])
def test_a_line_covers_the_pixels_within_half_its_width_on_screen(shared, distance, tilt):
    along = np.linspace(0, 1, 2000)
    xy = np.column_stack([320 + 60 * np.sin(40 * (along - 0.5)) * (along - 0.4), 320 + 400 * (along - 0.05)])
    xy = xy[(xy[:, 1] > 300) & (xy[:, 1] < 560)]
    camera = wt.Camera.around((320, 320, 0), distance, 0, tilt)
    frame = shared(wt.Overlay(shapely.LineString(xy), RED, 4, name="track"), camera=camera)
    away = distances_px(shapely.LineString(on_screen(camera, np.c_[xy, 0 * xy[:, 0]])).simplify(0.02))
    is_line, is_ground = labelled(frame, "track"), frame.label > 0
    assert is_line[is_ground & (away < 1.3)].all() and not is_line[away > 2.9].any()
    assert (away < 1).sum() > 50 and (frame.color[is_ground & (away < 0.9)] == RED).all()


def test_polygons_are_filled_but_for_their_holes_and_later_ones_lie_on_top(shared):
    rng = np.random.default_rng(0)
    discs = [shapely.Point(rng.uniform(-50, 700, 2)).buffer(rng.uniform(20, 150)) for _ in range(30)]
    rings = [disc.difference(disc.centroid.buffer(15, 2)) for disc in discs] + [
        shapely.box(100, 100, 200, 200)
    ]
    features = [{"type": "Feature", "geometry": it, "properties": {"N": n}} for n, it in enumerate(rings)]
    stops = [[0, "#000000"], [255, "#ff0000"]]
    for camera in ABOVE, *(wt.Camera.orthographic((200, 200, 0), width) for width in (320, 160)):
        frame = shared(
            wt.Overlay(features, width=0, color_by="n", colormap=stops, name="areas"), camera=camera
        )
        x, y, _ = frame.position.T
        expected = np.full(x.shape, -1)
        for number, ring in enumerate(rings):
            expected[shapely.contains_xy(ring, x, y)] = number
        edges = shapely.union_all(shapely.boundary(rings)).buffer(0.7 * camera.width / SIZE[0], 2)
        is_clear = ~shapely.contains_xy(edges, x, y)
        found = np.where(labelled(frame, "areas"), frame.color[..., 0].astype(int), -1).T
        assert len(np.unique(expected)) > 2
        np.testing.assert_array_equal(found[is_clear], expected[is_clear])


def test_a_polygon_seen_edge_on_has_no_outline_inside_it(shared):
    area = wt.Overlay(shapely.box(-100, -100, 740, 740), RED, 3, fill="blue")
    for heading in 45, 225:
        frame = shared(area, camera=wt.Camera.around((320, 320, 0), 150, heading, 88))
        is_inner = (np.abs(frame.position[..., :2] - 320) < 130).all(-1)
        assert is_inner.sum() > 5000 and (frame.color[is_inner] == (0, 0, 255)).all()


def test_opacity_mixes_in_linear_light_once_even_where_a_line_crosses_itself(shared):
    knot = shapely.LineString([(100, 100), (540, 540), (100, 540), (540, 100)])
    frame = shared(wt.Overlay(knot, "white", 6, opacity=0.5))
    grey = ((128 / 255 + 0.055) / 1.055) ** 2.4
    assert frame.color.max() == round(255 * (1.055 * ((grey + 1) / 2) ** (1 / 2.4) - 0.055))


def test_a_mask_lies_on_the_samples_and_values_take_their_colours(shared):
    mask, values = np.zeros((65, 65), bool), np.full((65, 65), np.nan)
    mask[10:20, 5:30], values[40:50, 10:30], values[40:50, 30:50] = True, 2, 7
    ramp = wt.Overlay(values, colormap=["#000000", "#0000ff"], range=(2, 7), name="depth")
    frame = shared(wt.Overlay(mask, RED, name="seen"), ramp)
    columns, rows = np.rint(np.clip((frame.position[..., :2] * (1, -1) + (0, 640)) / 10, 0, 64)).astype(int).T
    assert (mask[rows, columns] != labelled(frame, "seen").T).sum() < 8  # corners are rounded
    assert (np.isfinite(values[rows, columns]) != labelled(frame, "depth").T).sum() < 8
    assert [frame.color[92, column].tolist() for column in (50, 100, 150)] == [
        [0] * 3,
        [0, 0, 255],
        [128] * 3,
    ]


@pytest.mark.parametrize(
    ("store", "tier", "backend"),
    [("paged", 2, BACKENDS[0]), *(("resident", "full", name) for name in BACKENDS)],
    indirect=["store"],
)
def test_a_track_lies_on_rough_ground_whatever_its_heights_the_mesh_and_the_tier(store, tier, backend):
    terrain = wt.Terrain(hills((65, 65), 1, 90, 2.2), 10)
    track = {"type": "LineString", "coordinates": [[20, 200, 5000], [620, 420, -70]]}
    layers = [wt.Layer(color="green"), wt.Layer(color="blue", slope=(10, 90))]
    scene = wt.Scene(terrain, wt.Material(layers=layers), water=wt.Water(35))
    scene.overlays = [wt.Overlay(track, RED, name="track")]
    camera = wt.Camera.around((320, 320, 45), 600, 10, 35)
    frame = draw(scene, camera, SIZE, tier=tier, backend=backend, pixel_error=6)
    away_m = shapely.distance(
        shapely.points(np.nan_to_num(frame.position[..., :2], nan=-1e4)), shapely.geometry.shape(track)
    )
    is_track = labelled(frame, "track")
    sky = np.pad(frame.label == 0, 1)
    is_outline = sky[2:, 1:-1] | sky[:-2, 1:-1] | sky[1:-1, 2:] | sky[1:-1, :-2]  # seen edge-on
    assert is_track[away_m < 4].all() and not is_track[away_m > np.where(is_outline, 28, 14)].any()
    assert (frame.color[away_m < 2] == RED).all() and (frame.position[is_track, 2] < 35.01).any()
    assert 2.6 < np.median(is_track.sum(0)[20:-20]) < 4.1


def test_a_width_is_of_the_final_picture_when_it_is_supersampled_or_drawn_in_tiles(monkeypatch):
    scene = plain_scene(FLAT, overlays=[wt.Overlay(shapely.LineString([(320, 0), (320, 640)]), "black", 6)])
    whole = draw(scene, ABOVE, SIZE, supersample=3)
    assert (whole.scene[60, :, 0] < whole.scene[60, 40, 0] * 0.7).sum() == (whole.label[60] > 1).sum() == 6
    whole = draw(scene, ABOVE, SIZE)
    monkeypatch.setattr(poster, "WHOLE_SIDE", 64), monkeypatch.setattr(poster, "TILE_SIDE", 64)
    np.testing.assert_array_equal(draw(scene, ABOVE, SIZE).color, whole.color)


def test_many_overlays_keep_their_order_and_their_names_and_leave_the_other_arrays(shared):
    squares = [shapely.box(60 * n + 10, 100, 630, 500) for n in range(5)]
    overlays = [wt.Overlay(it, width=0, fill=(50 * n, 0, 0), name=f"s{n}") for n, it in enumerate(squares)]
    bare, frame = shared(), shared(*overlays)
    assert [frame.legend[label] for label in frame.label[60, 10:80:15]] == ["s0", "s1", "s2", "s3", "s4"]
    assert frame.color[60, 10:80:15, 0].tolist() == [0, 50, 100, 150, 200]
    for name in "depth", "normal", "shadow":
        np.testing.assert_array_equal(getattr(frame, name), getattr(bare, name))
    assert_same_frame(shared(), bare)


def test_contours_lie_at_true_heights_every_fifth_is_bolder_and_they_thin_out(store):
    ramp = np.tile(np.arange(65, dtype=np.float32) * 2.5 + 5, (65, 1))
    ramp[:20] = 100  # a lake at a contour's very height
    scene = plain_scene(wt.Terrain(ramp, 10, exaggeration=2), contours=wt.Contours(10, "black"))
    with wt.Renderer(scene, SIZE) as renderer:
        ink = 1 - renderer.render(ABOVE, gbuffer=True).color[..., 0] / 128
        scene.contours = wt.Contours(1.5, "black")
        crowded = 1 - renderer.render(ABOVE, gbuffer=True).color[90, :, 0] / 128
    heights = 5 + np.arange(SIZE[0]) + 0.5
    assert not ink[90, np.abs((heights + 5) % 10 - 5) > 1.6].any() and not ink[:10].any()
    weights = {level: ink[90, np.abs(heights - level) < 3].sum() for level in range(10, 160, 10)}
    assert all(0.8 < weight < 1.2 if level % 50 else weight > 1.6 for level, weight in weights.items())
    assert (crowded == 0).mean() > 0.5 and crowded.max() > 0.9


def test_a_tint_colours_true_heights_or_another_raster():
    heights = hills((33, 33), 0, 200)
    scene = wt.Scene(wt.Terrain(heights, 20, exaggeration=1.5))
    scene.material = wt.Material("tint", colormap=[[255, "white"], [0, "black"]])
    with wt.Renderer(scene, SIZE) as renderer:
        frame = renderer.render(ABOVE, gbuffer=True)
        true_m = scene.terrain.height_at(frame.position[..., 0], frame.position[..., 1]) / 1.5
        assert np.abs(frame.color[..., 1] - true_m).max() <= 1 and frame.legend[1] == "tint"
        values = np.where(np.arange(33) < 16, 0.2, 0.8) * np.ones((33, 1))
        values[12:20, 24:] = np.nan
        scene.material = wt.Material("tint", values=values, colormap="viridis")
        colors = renderer.render(ABOVE, gbuffer=True).color[60, [30, 90, 150]]
    assert colors.tolist() == [[68, 1, 84], [253, 231, 37], [128] * 3]


def test_too_many_vertices_or_overlays_are_refused(shared, monkeypatch):
    monkeypatch.setattr("wgterrain.formats.vectors.shapes.MAX_OVERLAY_VERTICES", 10)
    with pytest.raises(wt.InputError, match="limit of 10 vertices"):
        shared(wt.Overlay(shapely.Point(300, 300).buffer(50)))
    with pytest.raises(wt.InputError, match="limit of 32"):
        shared(*[wt.Overlay(shapely.Point(300, 300))] * 33)
