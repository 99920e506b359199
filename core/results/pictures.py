"""Write a picture where QGIS will show it under the layers."""

import warnings
from pathlib import Path

import numpy as np
import rasterio
from rasterio.transform import Affine

from ..base.files import plainly_named, whole_file
from ..geometry.arrays import Image


def write_raster(path: Path, picture: Image, transform: Affine, crs: str | None) -> None:
    bands = np.atleast_3d(picture).transpose(2, 0, 1)
    profile = {
        "driver": "GTiff",
        "compress": "deflate",
        "zlevel": 1,
        "tiled": True,
        "dtype": "uint8",
        "bigtiff": "if_safer",
    }
    size = dict(zip(("count", "height", "width"), bands.shape, strict=True))
    with (
        whole_file(path) as draft,
        warnings.catch_warnings(action="ignore", category=rasterio.errors.NotGeoreferencedWarning),
        plainly_named(draft, writing=True) as plain,
        rasterio.open(plain, "w", transform=transform, crs=crs, **size, **profile) as raster,
    ):
        raster.write(bands)
