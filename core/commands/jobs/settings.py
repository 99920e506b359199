"""Put what the user has asked for into a result, which remembers it. All is checked before any work is done."""

from collections.abc import Callable

import numpy as np
import shapely

from ...base.errors import FloorgraphError
from ...base.roles import parse_roles
from ...base.schema import DIVIDERS
from ...geometry.ground import moved, unit_of
from ...geometry.layers import Layer, stacked
from ...results.result import Result
from ...results.storage import in_crs, read_layer
from ...rooms.scale import USER, Scale
from ...sheet.vocabulary import read_words
from ..options import AssemblyOptions, ScaleOptions, parse_levels

INCH_M = 0.0254

Locator = Callable[[Layer], Layer]  # brings what the user gave into the result's coordinates


def with_assembly_options(result: Result, options: AssemblyOptions, locate: Locator | None = None) -> Result:
    parse_levels(options.levels)
    settings = result.record.settings
    words = read_words(options.vocabulary) if options.vocabulary else settings.words
    result = result.with_settings(roles=settings.roles | parse_roles(options.roles), words=words)
    if options.dividers is None:
        return result
    given = read_layer(options.dividers, DIVIDERS)
    given = locate(given) if locate else in_crs(given, result.crs)
    before = result.layers.get(DIVIDERS, given.rows(np.arange(0)))
    repeated = (shapely.hausdorff_distance(before.geometry[:, None], given.geometry) < result.near / 100).any(0)
    new = given.rows(~repeated)
    return result.with_layers({DIVIDERS: stacked([before, new])}).revised(DIVIDERS, new)


def with_given_scale(result: Result, options: ScaleOptions, locate: Locator | None = None) -> Result:
    return result.with_record(scale=scale) if (scale := given_scale(result, options, locate)) else result


def given_scale(result: Result, options: ScaleOptions, locate: Locator | None = None) -> Scale | None:
    """For one unit of the result's coordinates."""
    points = (options.point_a, options.point_b, options.distance)
    if sum(map(bool, (options.pixels_per_metre, options.drawing_scale, any(points)))) > 1:
        raise FloorgraphError(
            "Give the scale one way: PIXELS_PER_METRE, DRAWING_SCALE, or two points and their DISTANCE."
        )
    if any(points):
        if not (options.point_a and options.point_b and options.distance) or options.point_a == options.point_b:
            raise FloorgraphError(
                "A known distance needs two different points, POINT_A and POINT_B, and their DISTANCE."
            )
        line = Layer(np.array([shapely.LineString([options.point_a, options.point_b])]))
        return Scale(options.distance / _length(result, locate(line) if locate else line), USER)
    if options.drawing_scale:
        source, pixel = result.record.source, _pixel(result)
        if options.dpi:
            return Scale(INCH_M * options.drawing_scale / options.dpi / pixel, USER)
        if not (source and source.dpi):
            raise FloorgraphError(
                "DRAWING_SCALE needs the scan's resolution, and the plan's file does not tell it. Give it as DPI."
            )
        return Scale(INCH_M * options.drawing_scale / source.dpi / unit_of(result.record.transform), USER)
    return Scale(1 / options.pixels_per_metre / _pixel(result), USER) if options.pixels_per_metre else None


def _pixel(result: Result) -> float:
    """The side of one, in the result's coordinates."""
    record = result.record
    if record.zoom is None or (result.crs and not record.source and not record.placed):
        raise FloorgraphError(
            "These layers are not in pixels, and their picture is not known. "
            "Give the scale as two points and their DISTANCE."
        )
    return record.zoom * unit_of(record.transform)


def _length(result: Result, line: Layer) -> float:
    sheet = result.record.outline or shapely.box(*shapely.total_bounds(result.shapes))
    if result.record.placed and not sheet.buffer(0.1 * sheet.area**0.5).covers(line.geometry[0]):
        raise FloorgraphError("POINT_A and POINT_B are not on the plan. It has been placed: give them as it lies now.")
    return float(shapely.length(moved(line.geometry, result.frame))[0] / unit_of(result.frame))
