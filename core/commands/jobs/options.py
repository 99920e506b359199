"""What the user asked of `assemble`, checked before any work is done."""

import math
import re
from argparse import Namespace
from pathlib import Path

import shapely
from PIL import Image, UnidentifiedImageError

from ...base.errors import FloorgraphError
from ...base.roles import parse_roles
from ...geometry.layers import Layer
from ...rooms.assemble import Options
from ...sheet.vocabulary import load_vocabulary
from ...sources.reading import Plan

INCH_M = 0.0254
SCREEN_DPI = 96  # programs write this, or 72, when they do not know


def assembly_options(options: Namespace, plan: Plan | None, path: Path | None) -> Options:
    vocabulary = load_vocabulary(options.vocabulary)

    def read(area: shapely.Geometry, metre: float) -> Layer:
        from ...sheet.recognition import read_texts

        return read_texts(plan, area, metre / _pixel(plan), vocabulary)  # type: ignore[arg-type]

    scale = units_per_metre(options, _pixel(plan), (plan.dpi or path) if plan else None)
    return Options(
        parse_roles(options.roles),
        scale,
        parse_levels(options.levels),
        vocabulary,
        read if plan and options.read_text else None,
    )


def _pixel(plan: Plan | None) -> float:
    return abs(plan.transform.determinant) ** 0.5 if plan else 1.0


def parse_levels(text: str | None) -> list[int]:
    try:
        return [int(level) for level in re.split(r"[,;\s]+", text or "") if level]
    except ValueError as error:
        raise FloorgraphError(f'Cannot read the levels "{text}". Give whole numbers, as in -1,0,1.') from error


def units_per_metre(options: Namespace, pixel: float, resolution: float | Path | None) -> float | None:
    """The user's scale in the layer's units, of which `pixel` make a pixel. `resolution` is dpi, or a file."""
    points = (options.point_a, options.point_b, options.distance)
    if sum(map(bool, (options.pixels_per_metre, options.drawing_scale, any(points)))) > 1:
        raise FloorgraphError(
            "Give the scale one way: PIXELS_PER_METRE, DRAWING_SCALE, or two points and their DISTANCE."
        )
    if any(points):
        if not all(points) or options.point_a == options.point_b:
            raise FloorgraphError(
                "A known distance needs two different points, POINT_A and POINT_B, and their DISTANCE."
            )
        return math.dist(options.point_a, options.point_b) / options.distance
    if options.drawing_scale:
        dpi = options.dpi or (_dpi_of(resolution) if isinstance(resolution, Path) else resolution)
        if not dpi:
            raise FloorgraphError(
                "DRAWING_SCALE needs the scan's resolution, and the plan's file does not tell it. Give it as DPI."
            )
        return pixel * dpi / INCH_M / options.drawing_scale
    return options.pixels_per_metre and pixel * options.pixels_per_metre


def _dpi_of(path: Path) -> float | None:
    Image.MAX_IMAGE_PIXELS = None  # only the header is read
    try:
        with Image.open(path) as image:
            dpi = float(max(image.info.get("dpi", [0])))  # oblong pixels are resampled to their shorter side
    except (UnidentifiedImageError, OSError):
        return None
    return dpi if dpi > SCREEN_DPI + 1 else None
