"""The two steps in a row."""

from dataclasses import dataclass

import numpy as np
import shapely
from rasterio.transform import Affine

from ..geometry.arrays import Geometries, Image
from ..geometry.coverage import faces_of
from ..geometry.ground import moved
from ..regions.tracing import trace_borders
from ..sources.reading import Plan
from .appearance import wall_probability
from .drawing import prepare
from .solid import snapped
from .structure import wall_segments

FEWEST_SEGMENTS = 3


@dataclass(frozen=True)
class Detection:
    """In the plan's coordinates."""

    walls: Geometries
    segments: Geometries
    probability: Image
    transform: Affine  # of `probability`


def detect_walls(plan: Plan, appearance: bool = True) -> Detection:
    drawing = prepare(plan.picture)
    segments, notation = wall_segments(drawing) if drawing else (None, None)
    if drawing is None or segments is None or notation is None or len(segments.length) < FEWEST_SEGMENTS:
        nothing = np.array([], object)
        return Detection(
            nothing, nothing, np.zeros((1, 1), np.uint8), plan.transform @ Affine.scale(*plan.picture.shape[1::-1])
        )
    mask = seeds = segments.mask(drawing.ink.shape)
    probability = 255 * seeds
    if appearance:
        thinnest, thickest = np.quantile(segments.thickness, [0.1, 0.9], weights=segments.length, method="inverted_cdf")
        probability = wall_probability(drawing.darkness, seeds, thickest)
        mask = snapped(drawing, notation, probability, seeds, thinnest, thickest)
    transform = plan.transform @ drawing.to_plan
    return Detection(
        moved(_polygons(mask), transform), moved(shapely.polygons(segments.corners), transform), probability, transform
    )


def _polygons(mask: Image) -> Geometries:
    faces = faces_of(trace_borders(mask.view(np.int8)))
    middles = shapely.get_coordinates(shapely.point_on_surface(faces))
    columns, rows = np.minimum(middles.astype(int), np.array(mask.shape[::-1]) - 1).T
    return faces[mask[rows, columns] > 0]
