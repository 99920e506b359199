"""The paper's preprocessing: the drawing's lines alone, at a workable size."""

from dataclasses import dataclass

import cv2
import numpy as np
from rasterio.transform import Affine

from ..geometry.arrays import Image
from ..sheet.ink import line_thickness, square
from ..sources.tone import grey, resized

LARGEST_SIDE = 4000  # the paper's limit
TEXT_SHARE = 0.035  # of the sheet; a separate mark smaller than this is lettering or a symbol
BLACK_SHARE = 0.35


@dataclass(frozen=True)
class Drawing:
    ink: Image  # 0 or 1, cropped to the drawing
    darkness: Image  # of the ink, up to 255, which tells a heavy pen from a light one better than its width
    to_plan: Affine  # from its (column, row) to the plan's
    pen: int  # ink up to this thick is a line
    solid: Image  # ink that is thicker

    @property
    def size(self) -> float:
        return float(np.sqrt(self.ink.size))

    @property
    def has_black_walls(self) -> bool:
        """The paper's test is for outliers among the runs of ink. This asks how much of the ink is in them."""
        heavy = cv2.morphologyEx(self.solid, cv2.MORPH_OPEN, square(max(self.pen + 2, 0.005 * self.size)))
        return cv2.countNonZero(heavy) > BLACK_SHARE * cv2.countNonZero(self.ink)


def prepare(picture: Image) -> Drawing | None:
    """None if there is nothing but lettering."""
    shades = grey(picture)
    while max(shades.shape) > LARGEST_SIDE:
        shades = resized(shades, 0.5)
    level = cv2.threshold(shades[::2, ::2], 0, 1, cv2.THRESH_OTSU)[0]
    ink = cv2.threshold(shades, level, 1, cv2.THRESH_BINARY_INV)[1]
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    sizes, areas = stats[:, 2:4], stats[:, 4]
    large = sizes.max(1) > TEXT_SHARE * max(ink.shape)
    large[0] = False
    if not large.any():
        return None
    pier = (areas > 0.8 * sizes.prod(1)) & (sizes.min(1) > 0.005 * max(ink.shape))
    pier[0] = False
    (left, top), (right, bottom) = (
        np.maximum(stats[large, :2].min(0) - 8, 0),
        (stats[large, :2] + sizes[large]).max(0) + 8,
    )
    ink = (large | pier).view(np.uint8).take(labels[top:bottom, left:right])
    pen = line_thickness(ink.view(bool))
    to_plan = Affine.scale(*np.divide(picture.shape[1::-1], shades.shape[::-1])) @ Affine.translation(left, top)
    darkness = cv2.normalize((255 - shades[top:bottom, left:right]) * ink, None, 255, 0, cv2.NORM_INF)
    return Drawing(ink, darkness, to_plan, pen, cv2.morphologyEx(ink, cv2.MORPH_OPEN, square(pen + 2)))
