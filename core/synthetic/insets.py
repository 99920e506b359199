"""What stands beside a plan and looks like rooms, but is none: note boxes, tables, key plans, sections, elevations."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import shapely

from ..geometry.arrays import Floats
from .building import Building
from .canvas import Canvas, outlines
from .chance import Chance
from .style import Style, hue, shade
from .symbols import box, line

WORDS = (
    "all",
    "dimensions",
    "in",
    "mm",
    "do",
    "not",
    "copy",
    "verify",
    "before",
    "work",
    "refer",
    "to",
    "fire",
    "exit",
)
HEADINGS = ("NOTES", "LEGEND", "GENERAL", "REVISIONS", "KEY", "SCHEDULE", "EAST WING", "LEVEL 2 PLAN")


def draw_insets(canvas: Canvas, chance: Chance, building: Building, strip: shapely.Polygon, style: Style) -> None:
    """One after another along a free strip of the sheet."""
    low, high = np.reshape(strip.bounds, (2, 2))
    axis = int(np.argmax(high - low))
    while high[axis] - low[axis] > 2:
        size = np.array([chance.uniform(3, 10), chance.uniform(2, 7)]) * max(1, style.text_height / 0.4)
        draw = chance.choice(INSETS)
        size = np.minimum(size * (1, 0.2) if draw is _caption else size, high - low)
        draw(canvas, chance, building, low, size - 0.3, style)
        low[axis] += size[axis] + chance.choice([-0.3, 0.5, 1.5, 3]) * (size[axis] > 1) + 0.01


def _notes(canvas: Canvas, chance: Chance, building: Building, corner: Floats, size: Floats, style: Style) -> None:
    if chance.happens(0.2):
        canvas.fill_outline(box(*corner, *corner + size), hue(chance, (0.8, 0.97)))
    canvas.stroke([box(*corner, *corner + size)] * chance.happens(0.7), style.ink, style.pen * chance.choice([1, 2, 3]))
    height = min(style.text_height * chance.uniform(0.8, 1.5), size[0] / 12)
    for row, y in enumerate(np.arange(size[1] - 2 * height, height, -height * chance.uniform(1.7, 3.5))[:14]):
        words = " ".join(chance.choices(WORDS, k=6)).capitalize()[: int(size[0] / height * chance.uniform(0.6, 1))]
        canvas.write(
            words if row else chance.choice(HEADINGS), corner + (size[0] / 2, y), height, style.ink, style.font
        )


def _legend(canvas: Canvas, chance: Chance, building: Building, corner: Floats, size: Floats, style: Style) -> None:
    """Swatches and symbols, which may be as large as small rooms."""
    high = min(style.text_height * chance.uniform(1.5, 3.5), size[0] / 4)
    for y in np.arange(0, size[1] - high, 1.5 * high):
        swatch = shapely.box(*corner + (0, y), *corner + (high * chance.choice([1, 2]), y + high))
        swatch = swatch.centroid.buffer(high / 2) if chance.happens(0.25) else swatch
        canvas.fill(swatch, hue(chance, (0.3, 1)))
        canvas.stroke(outlines(swatch), style.ink, style.pen * 1.5)
        if chance.happens(0.5):
            canvas.rule(swatch, style.ink, style.pen, high / chance.uniform(1.5, 5), chance.choice([0, 45, 90]))
        text = " ".join(chance.choices(WORDS, k=3)).upper()[: int((size[0] - 2 * high) / style.text_height) + 1]
        canvas.write(
            text, corner + (size[0] / 2 + high, y + high / 2), min(style.text_height, high), style.ink, style.font
        )


def _caption(canvas: Canvas, chance: Chance, building: Building, corner: Floats, size: Floats, style: Style) -> None:
    frames = [box(*corner + inset, *corner + size - inset) for inset in (0, 0.08)]
    canvas.stroke(frames[: chance.randint(1, 2)], style.ink, style.pen * chance.choice([1, 2]))
    canvas.write(chance.choice(HEADINGS), corner + size / 2, max(min(size / (12, 2.5)), 0.05), style.ink, style.font)


def _table(canvas: Canvas, chance: Chance, building: Building, corner: Floats, size: Floats, style: Style) -> None:
    """A schedule, or a title block with boxes of any size."""
    rows = np.linspace(0, size[1], chance.randint(3, 10))
    height, even = min(style.text_height, 0.45 * rows[1]), chance.happens(0.5)
    for bottom in rows[:-1]:
        stops = (
            np.r_[0, (0.2, 0.6) if even else np.sort(chance.arrays().uniform(0.2, 0.8, chance.randint(0, 2))), 1]
            * size[0]
        )
        for left, right in pairwise(stops):
            canvas.stroke([box(left, bottom, right, bottom + rows[1]) + corner], style.ink, style.pen * 1.3)
            text = chance.choice([*WORDS, *HEADINGS, str(chance.randint(1, 999))])[
                : max(1, int((right - left) / height))
            ]
            canvas.write(text, corner + ((left + right) / 2, bottom + rows[1] / 2), height, style.ink, style.font)


def _key_plan(canvas: Canvas, chance: Chance, building: Building, corner: Floats, size: Floats, style: Style) -> None:
    blocks = np.array([building.footprint, *(room.shape for room in building.rooms[: chance.randint(0, 4)])])
    if chance.happens(0.5):
        x, y = chance.uniform(0.3, 0.7), chance.uniform(0.3, 0.7)
        blocks = shapely.box([0, 0, x], [0, y, y], [1, x, 1], [y, 1, 1])
    low, high = np.reshape(shapely.total_bounds(blocks), (2, 2))
    blocks = shapely.transform(blocks, lambda points: corner + size * (0.18 + 0.68 * (points - low) / (high - low)))
    if chance.happens(0.5):
        canvas.fill(blocks[-1], shade(chance.uniform(60, 210)))
    canvas.stroke(
        [ring for block in blocks for ring in outlines(block)], style.ink, style.pen * chance.choice([1, 2, 3])
    )
    canvas.stroke([box(*corner, *corner + size)] * chance.happens(0.7), style.ink, style.pen * 1.5)
    title = chance.choice(["KEY PLAN", "Location", "SITE", "Lageplan"])
    canvas.write(
        title,
        corner + size * (0.5, chance.choice([0.08, -0.08])),
        min(style.text_height, size[1] / 12),
        style.ink,
        style.font,
    )


def _side_view(canvas: Canvas, chance: Chance, building: Building, corner: Floats, size: Floats, style: Style) -> None:
    """A section, with its slabs and walls cut, or an elevation with rows of windows."""
    storeys, cut = max(1, int(size[1] / 3.2)), chance.happens(0.5)
    storey, bays = min(3.0, 0.75 * size[1] / storeys), np.linspace(0.3, size[0] - 0.3, max(2, round(size[0] / 3)))
    eaves = storeys * storey
    lines = [box(0.3, 0, bays[-1], eaves), line((0, eaves), (size[0] / 2, size[1]), (size[0], eaves))]
    solids = [box(-0.3, -0.12, size[0] + 0.3, 0)]
    for floor in storey * np.arange(storeys):
        solids += [box(0.3, floor + storey - 0.22, bays[-1], floor + storey)] * cut
        solids += [box(x - 0.1, floor, x + 0.1, floor + storey) for x in bays] * cut
        for x in bays[:-1] + chance.uniform(0.5, 1):
            sill = floor + storey * chance.choice([0, 0.3, 0.3])
            lines += [box(x + inset, sill + inset, x + 1 - inset, floor + 0.72 * storey - inset) for inset in (0, 0.06)]
        canvas.write(
            f"+{floor:.2f}", corner + (size[0] - 1, floor + 0.25), min(style.text_height, 0.3), style.ink, style.font
        )
    canvas.stroke([outline + corner for outline in lines + solids], style.ink, style.pen)
    for solid in solids if style.outer_walls.notation != "hollow" else []:
        canvas.fill_outline(solid + corner, style.outer_walls.colour)


INSETS: list[Callable[[Canvas, Chance, Building, Floats, Floats, Style], None]] = [
    _notes,
    _notes,
    _legend,
    _caption,
    _key_plan,
    _table,
    _key_plan,
    _side_view,
]
