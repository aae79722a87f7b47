"""Writers of small height files, by other libraries than the code under test."""

import warnings

import numpy as np
import rasterio
from rasterio.transform import Affine

UTM = "EPSG:32610"
# North first: 100 m in the south-west, rising 10 m a row northwards and 1 m a column eastwards.
RAMP = (100 + 10 * np.arange(6)[::-1, None] + np.arange(8)).astype(np.float32)


def hills(rows, cols, seed=0):
    """Rough float32 ground with no symmetry, from 100 to 900 m."""
    y, x = np.mgrid[:rows, :cols]
    noise = np.random.default_rng(seed).uniform(0, 100, (rows, cols))
    return (450 + 200 * np.sin(x / 17 + 1) + 150 * np.cos(y / 11) + noise).astype(np.float32)


def upright(west=500_000.0, north=4_000_000.0, cell=10.0):
    return Affine(cell, 0, west, 0, -cell, north)


def write_grid(path, values, transform=None, crs=UTM, driver="GTiff", band=None, **options):
    """`transform=False` writes no georeference. `band` sets attributes such as `scales` and `units`."""
    bands = values if values.ndim == 3 else values[None]
    place = {} if transform is False else {"transform": transform or upright(), "crs": crs}
    count, rows, cols = bands.shape
    with (
        warnings.catch_warnings(action="ignore"),
        rasterio.open(path, "w", driver, cols, rows, count, dtype=values.dtype, **place, **options) as file,
    ):
        file.write(bands)
        for name, value in (band or {}).items():
            setattr(file, name, [value])
    return path


def write_vrt(path, sources, shape):
    """`sources` are (file name, column, row, columns, rows)."""
    parts = "".join(
        f'<SimpleSource><SourceFilename relativeToVRT="1">{name}</SourceFilename><SourceBand>1</SourceBand>'
        f'<SrcRect xOff="0" yOff="0" xSize="{w}" ySize="{h}"/>'
        f'<DstRect xOff="{x}" yOff="{y}" xSize="{w}" ySize="{h}"/></SimpleSource>'
        for name, x, y, w, h in sources
    )
    path.write_text(
        f'<VRTDataset rasterXSize="{shape[1]}" rasterYSize="{shape[0]}"><SRS>{UTM}</SRS>'
        "<GeoTransform>500000, 10, 0, 4000000, 0, -10</GeoTransform>"
        f'<VRTRasterBand dataType="Float32" band="1"><NoDataValue>nan</NoDataValue>{parts}</VRTRasterBand>'
        "</VRTDataset>"
    )
    return path
