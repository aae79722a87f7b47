"""What overlays add to a frame and to the start: python benchmarks/overlays.py [TIMES_AS_MANY] [--wall]

The load is 100,000 vertices of wandering tracks and 1,000 filled polygons, read from GeoJSON in degrees.
Times are the CPU's, or with --wall the clock's, and scenes take turns.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from rasterio.transform import from_origin

import wgterrain as wt
from wgterrain.scene.demo import demo_scene

SIZE = 1280, 720


def write_load(terrain, folder, times):
    rng, side = np.random.default_rng(0), (terrain.shape[1] - 1) * terrain.cell_size[0]

    def degrees(xy):
        return np.column_stack(terrain.to_lonlat(*xy.T)).round(8).tolist()

    tracks, areas = [], []
    for _ in range(20 * times):
        heading = np.cumsum(rng.normal(0, 0.12, 5000))
        steps = np.column_stack([np.cos(heading), np.sin(heading)]) * side / 3000
        xy = rng.uniform(0, side, 2) + np.cumsum(steps, 0)
        tracks.append({"type": "LineString", "coordinates": degrees(side - abs(xy % (2 * side) - side))})
    turn = np.linspace(0, 2 * np.pi, 13)[:-1, None]
    for _ in range(1000 * times):
        ring = (
            np.hstack([np.cos(turn), np.sin(turn)]) * rng.uniform(0.6, 1, (12, 1)) * side / 120 / times**0.5
        )
        areas.append({"type": "Polygon", "coordinates": [degrees(rng.uniform(0, side, 2) + ring)]})
    for name, shapes in ("tracks", tracks), ("areas", areas):
        features = [{"type": "Feature", "geometry": shape, "properties": {}} for shape in shapes]
        (folder / f"{name}.geojson").write_text(
            json.dumps({"type": "FeatureCollection", "features": features})
        )
    return [wt.Overlay(folder / "areas.geojson", fill="white"), wt.Overlay(folder / "tracks.geojson")]


def main():
    clock = time.perf_counter if "--wall" in sys.argv else time.process_time
    times = int(next((word for word in sys.argv[1:] if word.isdigit()), 1))

    def timed(work):
        start = clock()
        work()
        return clock() - start

    demo = demo_scene()
    place = from_origin(500_000, 5_200_000, *demo.terrain.cell_size)
    terrain = wt.Terrain(demo.terrain.heights, transform=place, crs="EPSG:32632")
    with tempfile.TemporaryDirectory() as folder:
        scenes = wt.Scene(terrain), wt.Scene(terrain, overlays=write_load(terrain, Path(folder), times))
        renderers = [wt.Renderer(scene, SIZE) for scene in scenes]
        for renderer in renderers:
            renderer.render()
        starts = [[timed(lambda s=s: wt.Renderer(s, SIZE).render()) for s in scenes] for _ in range(3)]
        print(f"start: {statistics.median(full - bare for bare, full in starts):+.2f} s")
        for name, camera in ("whole", None), ("low", demo.camera):
            turns = [[timed(lambda r=r, c=camera: r.render(c)) for r in renderers] for _ in range(9)]
            bare, full = (statistics.median(column) for column in zip(*turns, strict=True))
            print(
                f"{name} view: {1e3 * bare:.0f} ms bare, {1e3 * full:.0f} ms loaded, {full / bare - 1:+.0%}"
            )


if __name__ == "__main__":
    main()
