import numpy as np

from wgterrain.formats.heights import opening as height_files
from wgterrain.heightfield.disk_store import DiskStore
from wgterrain.scene.terrain import Terrain, field_of


def test_a_paged_terrain_answers_and_exports_as_one_in_memory_does(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    heights = rng.normal(size=(300, 530)).cumsum(axis=1).astype(np.float32)
    heights[30:60, 240:270] = np.nan
    np.save(tmp_path / "ground.npy", heights)
    monkeypatch.setattr(height_files, "MAX_SAMPLES_IN_MEMORY", 0)
    settings = {"cell_size": 100.0, "exaggeration": 2.0, "curvature": True}
    paged, resident = Terrain.open(tmp_path / "ground.npy", **settings), Terrain(heights, **settings)
    assert isinstance(field_of(paged).store, DiskStore)

    x, y = rng.uniform(-500, [[53_500], [30_500]], (2, 10_000))
    rays = np.column_stack([x, y, np.full_like(x, 300)]), rng.normal(size=(10_000, 3)) * [1, 1, 0.1]
    for terrain in paged, resident:
        terrain.raycast(*rays)
        terrain.edit(40, 250, np.full((9, 9), 500.0))
    assert np.isfinite(resident.raycast(*rays)).mean() > 0.2
    np.testing.assert_array_equal(paged.raycast(*rays), resident.raycast(*rays))
    np.testing.assert_array_equal(paged.height_at(x, y), resident.height_at(x, y))
    np.testing.assert_array_equal(paged.normal_at(x, y), resident.normal_at(x, y))
    np.testing.assert_array_equal(paged.to_mesh(10).triangles, resident.to_mesh(10).triangles)
