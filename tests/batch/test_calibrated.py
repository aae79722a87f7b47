"""Poses and lenses come in and go out with the conventions that COLMAP, OpenCV and NeRF have."""

import json

import cv2
import numpy as np
import pycolmap
import pytest
from commands import contents, mounds, picture, ring, run, succeed, write_poses, write_scene

import wgterrain as wt
from wgterrain.formats.cameras.reading import read_cameras

MODELS = {
    "OPENCV": (64, 48, [60, 63, 33, 22.5, -0.2, 0.05, 0.002, -0.003]),
    "SIMPLE_RADIAL": (48, 48, [70, 24, 25, 0.1]),
    "PINHOLE": (64, 48, [50, 55, 30, 20]),
}
TURNS = [(2.2, 0.2, -0.1), (np.pi, 0, 0), (2.5, -0.3, 0.4)]  # the second looks straight down
EYES = [(200, 20, 150), (200, 160, 220), (180, 60, 170)]
NAMES = ["frame 2.jpg", "frame 10.jpg", "frame 11.jpg"]


def frames_of(folder, name="dataset.json"):
    return json.loads((folder / name).read_text())["frames"]


def ground_of(path):
    with np.load(path) as arrays:
        rows, columns = np.nonzero(np.isfinite(arrays["position"][..., 0]))
        assert len(rows) > 500
        return arrays["position"][rows, columns].astype(float), np.column_stack([columns, rows])


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A model that pycolmap wrote, and the data set that was drawn from it."""
    place, model = tmp_path_factory.mktemp("colmap"), pycolmap.Reconstruction()
    for index, (name, (width, height, params)) in enumerate(MODELS.items()):
        number, rotation = 3 - index, cv2.Rodrigues(np.array(TURNS[index]))[0]
        camera = pycolmap.Camera(model=name, width=width, height=height, params=params, camera_id=number)
        model.add_camera_with_trivial_rig(camera)
        pose = pycolmap.Rigid3d(pycolmap.Rotation3d(rotation), -rotation @ EYES[index])
        image = pycolmap.Image(name=NAMES[index], camera_id=number, image_id=number)
        model.add_image_with_trivial_frame(image, pose)
    (place / "sparse" / "0").mkdir(parents=True)
    model.write_text(place / "sparse" / "0")
    succeed("render", write_scene(place), "--cameras", place, "-o", place / "out", "--arrays", "position")
    return place, model


def test_pycolmap_projects_each_drawn_point_onto_its_pixel(made):
    place, model = made
    assert [frame["source"] for frame in frames_of(place / "out")] == NAMES
    for index, frame in enumerate(frames_of(place / "out")):
        image, (points, pixels) = model.images[3 - index], ground_of(place / "out" / f"{index:06}.npz")
        assert picture(place / "out" / f"{index:06}.png").shape[:2] == (
            image.camera.height,
            image.camera.width,
        )
        assert abs(image.camera.img_from_cam(image.cam_from_world() * points) - 0.5 - pixels).max() < 0.01
        assert np.nanmax(abs(wt.Terrain(mounds(), 10).height_at(*points.T[:2]) - points[:, 2])) < 8
        K, R, t = (np.array(frame[key]) for key in "KRt")
        found = cv2.projectPoints(points, cv2.Rodrigues(R)[0], t, K, np.array(frame.get("distortion", [])))[0]
        assert abs(found[:, 0] - pixels).max() < 0.01


def test_transforms_json_has_opengls_axes_and_colmaps_pixels_and_draws_the_same_frames(made, tmp_path):
    place, _ = made
    for frame in frames_of(place / "out", "transforms.json"):
        points, pixels = ground_of((place / "out" / frame["file_path"]).with_suffix(".npz"))
        matrix = np.array(frame["transform_matrix"])
        params = [frame[key] for key in ("fl_x", "fl_y", "cx", "cy", "k1", "k2", "p1", "p2")]
        camera = pycolmap.Camera(model="OPENCV", width=frame["w"], height=frame["h"], params=params)
        seen = (points - matrix[:3, 3]) @ matrix[:3, :3] * (1, -1, -1)
        assert abs(camera.img_from_cam(seen) - 0.5 - pixels).max() < 0.01
    succeed("render", place / "scene.toml", "--cameras", place / "out" / "transforms.json", "-o", tmp_path)
    for name in "000000.png", "000001.png", "000002.png":
        assert abs(picture(tmp_path / name) - picture(place / "out" / name).astype(int)).mean() < 0.01


def test_a_model_that_was_edited_by_hand_reads_the_same(made, tmp_path):
    source = made[0] / "sparse" / "0"
    for name in "cameras.txt", "images.txt":
        lines = [
            line.replace(" ", "\t", 2) for line in (source / name).read_text().splitlines() if line.strip()
        ]
        (tmp_path / name.title()).write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    first, second = ([pose[1:] for pose in read_cameras(path, int)] for path in (source, tmp_path))
    assert first == second


EYE = np.eye(4).tolist()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("images.bin", "", "model_converter"),
        ("cameras.txt", "1 OPENCV_FISHEYE 64 48 1 1 1 1 0 0 0 0", "line 1: the model 'OPENCV_FISHEYE'"),
        ("cameras.txt", "2 PINHOLE 64 48 50 50 32 24", "camera 1 is not in"),
        ("a.json", {"frames": [{"transform_matrix": EYE}]}, "fl_x or camera_angle_x"),
        ("a.json", {"fl_x": 50, "frames": [{"transform_matrix": EYE}]}, "w and h"),
        (
            "a.json",
            {"camera_angle_x": 1, "frames": [{"transform_matrix": np.diag([1, 1, -1, 1]).tolist()}]},
            "mirrors",
        ),
        ("a.json", {"fl_x": 50, "w": 64, "h": 32, "frames": [{"transform_matrix": EYE}]}, "give 32x16"),
        ("a.csv", "eye_x,eye_y,eye_z,target_x,target_y,target_z,clouds\n0,0,9,1,1,1,40", "clouds 40 must be"),
    ],
)
def test_what_cannot_be_drawn_truly_is_refused_with_its_cause(tmp_path, name, text, words):
    (path := tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text))
    if name == "cameras.txt":
        (tmp_path / "images.txt").write_text("1 1 0 0 0 0 0 0 1 a.png\n\n")
    result = run(
        "render", write_scene(tmp_path), "--cameras", path, "-o", tmp_path / "out", "--size", "32x32"
    )
    assert (result.status, words in result.err) == (2, True), result.err


def test_a_pose_has_its_own_roll_sun_and_weather_and_a_blank_is_the_scenes(tmp_path):
    pose, scene = (200, -100, 150, 200, 160, 150), write_scene(tmp_path)
    rows = [(*pose, 90, 100, 12, 4, 0.5), (*pose, "", "", "", "", "")]
    poses = write_poses(
        tmp_path / "poses.csv", rows, "Roll (deg)", "Sun azimuth", "sun_elevation", "haze", "clouds"
    )
    succeed("render", scene, "--cameras", poses, "-o", tmp_path / "out", "--size", "48x32")
    with wt.Renderer(opened := wt.Scene.open(scene), (48, 32)) as renderer:
        assert (
            renderer.render(wt.Camera(pose[:3], pose[3:])).scene == picture(tmp_path / "out/000001.png")
        ).all()
        opened.sun, opened.sky = wt.Sun(100, 12), wt.Sky(4, 0.5)
        leaning = renderer.render(wt.Camera(pose[:3], pose[3:], up=(1, 0, 0))).scene
    assert abs(leaning - picture(tmp_path / "out/000000.png").astype(int)).max() <= 1
    write_poses(poses, rows, "roll", "sun_azimuth", "sun_elevation", "haze", "x")
    assert (
        "other poses"
        in run("render", scene, "--cameras", poses, "-o", tmp_path / "out", "--size", "48x32").err
    )


def test_sampled_poses_keep_their_heights_and_a_grown_set_is_the_set_that_was_drawn_at_once(tmp_path):
    heights = mounds()
    heights[:, :20] = np.nan
    command = "render", write_scene(tmp_path, heights), "--size", "32x24", "--above", 20, 35
    command += "--arrays", "Flow, depth"
    succeed(*command, "--sample", 3, "-o", tmp_path / "grown")
    with np.load(tmp_path / "grown" / "000002.npz") as last:
        assert set(last) == {"flow", "depth"} and np.isnan(last["flow"]).all()
    for name, seed in ("grown", 0), ("whole", 0), ("other", 1):
        succeed(*command, "--sample", 8, "--seed", seed, "-o", tmp_path / name)
    assert contents(tmp_path / "grown") == contents(tmp_path / "whole")
    eyes = np.array([frame["eye"] for name in ("whole", "other") for frame in frames_of(tmp_path / name)])
    above = eyes[:, 2] - wt.Terrain(heights, 10).height_at(*eyes.T[:2])
    assert len(np.unique(eyes, axis=0)) == 16 and 20 <= above.min() < 25 < 30 < above.max() <= 35


def test_a_data_sets_flow_leads_to_the_next_pose(tmp_path):
    poses = write_poses(tmp_path / "poses.csv", ring(40)[:2])
    command = "render", write_scene(tmp_path), "--cameras", poses, "-o", tmp_path / "out", "--size", "64x48"
    succeed(*command, "--arrays", "flow,position")
    points, pixels = ground_of(tmp_path / "out" / "000000.npz")
    K, R, t = (np.array(frames_of(tmp_path / "out")[1][key]) for key in "KRt")
    there = cv2.projectPoints(points, cv2.Rodrigues(R)[0], t, K, None)[0][:, 0]
    with np.load(tmp_path / "out" / "000000.npz") as arrays:
        assert abs(pixels + arrays["flow"][*pixels.T[::-1]] - there).max() < 0.01


def test_the_panorama_flag_draws_a_still_and_each_pose_all_round(tmp_path):
    scene, poses = write_scene(tmp_path), write_poses(tmp_path / "poses.csv", [(200, 160, 70, 300, 160, 0)])
    command = "render", scene, "--panorama", "--size", "64x32", "-o"
    succeed(*command, tmp_path / "a.png", "--eye", 200, 160, 70, "--heading", 90)
    succeed(*command, tmp_path / "out", "--cameras", poses)
    with wt.Renderer(wt.Scene.open(scene), (64, 32)) as renderer:
        drawn = renderer.render(wt.Camera.panorama((200, 160, 70), 90)).scene
    assert (picture(tmp_path / "a.png") == drawn).all() and (
        picture(tmp_path / "out/000000.png") == drawn
    ).all()
    assert json.loads((tmp_path / "out/transforms.json").read_text())["camera_model"] == "EQUIRECTANGULAR"
