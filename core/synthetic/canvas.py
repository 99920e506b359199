"""A sheet of paper that is drawn on in metres."""

import functools
from collections.abc import Iterable

import cv2
import numpy as np
import shapely
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont
from shapely import Geometry

from ..geometry.arrays import Floats, Image
from .style import Colour

FRACTION_BITS = 4
GLYPH_HEIGHT = 28  # capitals are drawn this high, then scaled
PLOTTER_FONTS = (
    cv2.FONT_HERSHEY_SIMPLEX,
    cv2.FONT_HERSHEY_DUPLEX,
    cv2.FONT_HERSHEY_TRIPLEX,
    cv2.FONT_HERSHEY_SCRIPT_SIMPLEX,
)


class Canvas:
    def __init__(self, extent: Geometry, pixels_per_metre: float, degrees: float, paper: Colour) -> None:
        self.scale = pixels_per_metre
        cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        self.axes = pixels_per_metre * np.array([[cosine, -sine], [-sine, -cosine]])
        corners = shapely.get_coordinates(extent) @ self.axes
        self.origin = -corners.min(0)
        columns, rows = np.ceil(np.ptp(corners, axis=0)).astype(int)
        self.picture: Image = np.empty((rows, columns, 3), np.uint8)
        cv2.rectangle(self.picture, (0, 0), (columns, rows), paper, cv2.FILLED)
        self.lettering: list[Floats] = []  # the corners of each line of text, in pixels
        self.bold, self.letter_width = False, 1.0

    def pixels(self, points: Floats) -> Floats:
        """(column, row), counted from the picture's top left corner."""
        return np.asarray(points) @ self.axes + self.origin

    def _fixed(self, points: Floats) -> np.ndarray:
        return np.rint((self.pixels(points) - 0.5) * 2**FRACTION_BITS).astype(np.int32)

    def stroke(self, lines: Iterable[Floats], colour: Colour, width: float, dash: float = 0) -> None:
        """A negative `dash` is that long a dash, followed by a dot."""
        if dash:
            lines = [piece for line in lines for piece in _dashes(line, dash)]
        # An anti-aliased line comes out about half a pixel wider than asked, so hairlines are drawn plain.
        thickness = width * self.scale
        kind = cv2.LINE_AA if thickness > 1.1 else cv2.LINE_8
        fixed = [self._fixed(line) for line in lines]
        cv2.polylines(self.picture, fixed, False, colour, max(1, round(thickness - 0.6)), kind, FRACTION_BITS)

    def fill_outline(self, outline: Floats, colour: Colour) -> None:
        cv2.fillPoly(self.picture, [self._fixed(outline)], colour, cv2.LINE_8, FRACTION_BITS)

    def fill(self, shape: Geometry, colour: Colour, inset: float = 0) -> None:
        # OpenCV paints the pixels that the outline runs through too.
        shrunk = shape.buffer(-inset - 0.5 / self.scale, join_style="mitre")
        parts = [shrunk]
        if not inset:  # what is thinner than a pixel has shrunk to nothing, yet must show
            parts.append(shape.difference(shrunk.buffer(1.01 / self.scale, join_style="mitre")))
        for rings in filter(None, map(outlines, parts)):
            cv2.fillPoly(self.picture, [self._fixed(ring) for ring in rings], colour, cv2.LINE_8, FRACTION_BITS)

    def rule(
        self, shape: Geometry, colour: Colour, width: float, spacing: float, degrees: float, dash: float = 0
    ) -> None:
        """Parallel lines within a shape."""
        along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
        axes = np.array([along, (-along[1], along[0])])
        for part in shapely.get_parts(shape):
            rings = [self._fixed(ring) for ring in outlines(part)]
            if not rings:
                continue
            left, top, columns, rows = cv2.boundingRect(np.maximum(rings[0] >> FRACTION_BITS, 0))
            window = self.picture[top : top + rows + 1, left : left + columns + 1]
            before, mask = window.copy(), np.ones(window.shape[:2], np.uint8)
            local = shapely.get_coordinates(part) @ axes.T
            low, high = local.min(0), local.max(0)
            offsets = np.arange(np.ceil(low[1] / spacing), high[1] / spacing) * spacing
            ends = [np.array([(low[0], offset), (high[0], offset)]) @ axes for offset in offsets]
            ruled = [self._fixed(end) - (left << FRACTION_BITS, top << FRACTION_BITS) for end in ends]
            thickness = max(1, round(width * self.scale - 0.6))
            cv2.polylines(
                window, [line.astype(np.int32) for line in ruled], False, colour, thickness, cv2.LINE_8, FRACTION_BITS
            )
            cv2.fillPoly(mask, rings, 0, cv2.LINE_8, FRACTION_BITS, (-left << FRACTION_BITS, -top << FRACTION_BITS))
            if dash:
                mask |= np.random.default_rng(left).integers(0, 4, mask.shape, np.uint8)
            cv2.copyTo(before, mask, window)

    def write(self, text: str, at: Floats, height: float, colour: Colour, font: int, degrees: float = 0) -> None:
        """Centre a line of text on a point."""
        glyphs = cv2.dilate(_glyphs(text, font), np.ones((3, 3), np.uint8)) if self.bold else _glyphs(text, font)
        zoom = height * self.scale / GLYPH_HEIGHT
        size = np.maximum(np.rint(np.multiply(glyphs.shape[::-1], (zoom * self.letter_width, zoom))), 1).astype(int)
        glyphs = cv2.resize(glyphs, tuple(size), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
        cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        turn = (np.array([[cosine, sine], [sine, -cosine]]) @ self.axes / self.scale).T
        reach, centre = np.abs(turn) @ size / 2, self.pixels(at)
        left, top = corner = np.maximum(centre - reach, 0).astype(int)
        right, bottom = np.maximum(centre + reach + 2, 0).astype(int)
        window = self.picture[top:bottom, left:right]
        if window.size:
            self.lettering.append(
                centre + (np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * size * (0.5, 0.3)) @ turn.T
            )
            placing = np.c_[turn, np.rint(centre - corner - turn @ size / 2)]
            cover = cv2.warpAffine(glyphs, placing, window.shape[1::-1])[..., None] / np.float32(255)
            window[:] = window + cover * (np.array(colour, np.float32) - window)


def outlines(shape: Geometry) -> list[Floats]:
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape))]


def _dashes(line: Floats, dash: float) -> Floats:
    travelled = np.r_[0, np.cumsum(np.hypot(*np.diff(line, axis=0).T))]
    period, marks = (1.7, [0, 1]) if dash > 0 else (1.35, [0, 1, 1.14, 1.21])
    stops = (np.arange(0, travelled[-1], period * abs(dash))[:, None] + np.multiply(marks, abs(dash))).reshape(-1, 2)
    return np.stack([np.interp(stops, travelled, axis) for axis in line.T], axis=-1)


@functools.lru_cache(512)
def _glyphs(text: str, font: int) -> Image:
    if font:
        face = PLOTTER_FONTS[font - 1]
        glyphs = np.zeros((2 * GLYPH_HEIGHT, cv2.getTextSize(text, face, 1.3, 2)[0][0] + 6), np.uint8)
        return cv2.putText(glyphs, text, (3, 3 * GLYPH_HEIGHT // 2), face, 1.3, 255, 2, cv2.LINE_AA)
    sheet = Pillow.new("L", (round(_outline_font().getlength(text)) + 6, 2 * GLYPH_HEIGHT))
    ImageDraw.Draw(sheet).text((3, 3 * GLYPH_HEIGHT // 2), text, 255, _outline_font(), anchor="ls")
    return np.asarray(sheet)


@functools.cache
def _outline_font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(1.4 * GLYPH_HEIGHT)
