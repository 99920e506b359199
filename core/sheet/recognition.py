"""Find and read lines of text, at any right-angle rotation and mirrored too."""

import functools
from collections.abc import Callable
from itertools import product
from typing import Any

import cv2
import numpy as np
import shapely

from ..geometry.arrays import Floats, Image, Mask
from ..geometry.ground import moved
from ..geometry.layers import Layer, filled
from ..sources.reading import Plan
from ..sources.tone import grey, resized, rgb, stretched
from .numbers import parted
from .spelling import mended
from .vocabulary import Vocabulary

SEARCH_SCALE = 64.0  # px/m, at which the smallest usual lettering is 8 pixels high
TILE, TILE_OVERLAP = 1440, 224
LINE_HEIGHT = 48  # what the recognizer takes
SURE, NO_PATTERN, LEGIBLE = 0.93, 0.8, 0.6
SURVEYED = 5  # lines that are read every way round, to learn which way the sheet's text runs
WAYS = [(turns, mirrored) for mirrored in (False, True) for turns in range(4)]

Way = tuple[int, bool]  # quarter turns that make the text upright, and whether it must be mirrored after that


@functools.cache
def _engine() -> Any:
    import onnxruntime
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": cv2.getNumThreads(),
            "Det.limit_type": "max",
            "Det.limit_side_len": TILE,
            "Det.box_thresh": 0.45,
            "Rec.rec_img_shape": [3, LINE_HEIGHT, 64],  # the usual width is mostly padding for a room's name
        }
    )


def read_texts(plan: Plan, area: shapely.Geometry, pixels_per_metre: float, vocabulary: Vocabulary) -> Layer:
    """The lines of text around `area`, as boxes. Known words help to tell which way up they are."""
    left, top, right, bottom = shapely.bounds(moved(np.array([area]), ~plan.transform))[0].clip(0).astype(int)
    shades = stretched(grey(plan.picture[top : bottom + 1, left : right + 1]))
    boxes = _find(shades, min(SEARCH_SCALE / pixels_per_metre, 4.0))
    crops = [_upright(shades, box) for box in boxes]
    ways, texts, scores = _read_best(crops, vocabulary.knows)
    ruled = np.array([_on_a_line(shades, box, way) for box, way in zip(boxes, ways, strict=True)], bool)
    # Each box starts at its text's top left corner and runs along the top, which keeps its reading direction.
    ordered = np.array([_reading_order(box, way) for box, way in zip(boxes, ways, strict=True)])
    texts, ordered, line = parted(mended(texts, vocabulary), ordered)
    # Coat hangers and hatching read as unknown words, but never surely.
    least = [LEGIBLE if vocabulary.knows(text) or any(map(str.isdigit, text)) else NO_PATTERN for text in texts]
    kept = (scores[line] >= least) & np.array([any(map(str.isalnum, text)) for text in texts], bool)
    columns = {
        "plan": filled(len(texts), plan.name),
        "text": np.array(texts, object),
        "kind": np.where(ruled[line], "dimension", filled(len(texts), None)),
        "confidence": scores[line].round(3),
    }
    return Layer(moved(shapely.polygons(ordered + np.array([left, top])), plan.transform), columns, plan.crs).rows(kept)


def _find(shades: Image, zoom: float) -> list[Floats]:
    """Boxes, clockwise from the top left."""
    search = resized(shades, zoom)
    starts = [range(0, max(side - TILE_OVERLAP, 1), TILE - TILE_OVERLAP) for side in search.shape]
    boxes = []
    for row, column in product(*starts):
        tile = search[row : row + TILE, column : column + TILE]
        tile = np.pad(tile, [(0, -side % 32) for side in tile.shape], constant_values=255)
        found = _engine()(rgb(tile), use_det=True, use_cls=False, use_rec=False) if tile.min() < 200 else None
        # A line belongs to the tile that has its middle, and which therefore sees all of it.
        low = np.where([column, row], np.array([column, row]) + TILE_OVERLAP / 2, -np.inf)
        high = np.where(
            [column == starts[1][-1], row == starts[0][-1]], np.inf, np.array([column, row]) + TILE - TILE_OVERLAP / 2
        )
        for box in () if getattr(found, "boxes", None) is None else found.boxes + np.array([column, row]):  # type: ignore[union-attr]
            if ((low <= box.mean(0)) & (box.mean(0) < high)).all():
                boxes.append(box * np.divide(shades.shape, search.shape)[::-1])
    return boxes


def _upright(shades: Image, box: Floats) -> Image:
    size = np.maximum(np.hypot(*(box[[1, 3]] - box[0]).T), 2)
    zoom = max(1.0, LINE_HEIGHT / size.min())
    corners = np.array([(0, 0), (size[0], 0), (0, size[1])]) * zoom
    placing = cv2.getAffineTransform(np.float32(box[[0, 1, 3]] - 0.5), np.float32(corners - 0.5))
    return cv2.warpAffine(
        shades, placing, tuple((size * zoom).astype(int)), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def _turned(array: np.ndarray, way: Way) -> np.ndarray:
    turned = np.rot90(array, way[0])
    return turned[:, ::-1] if way[1] else turned


def _reading_order(box: Floats, way: Way) -> Floats:
    return box[_turned(np.array([[0, 1], [3, 2]]), way).ravel()[[0, 1, 3, 2]]]


def _could_run(crop: Image, way: Way) -> bool:
    """A word is wider than high. One or two letters may be either."""
    rows, columns = crop.shape[:: -1 if way[0] % 2 else 1]
    return columns > 0.62 * rows


def _read_best(crops: list[Image], is_known: Callable[[str], bool]) -> tuple[list[Way], list[str], Floats]:
    readings: dict[tuple[int, Way], tuple[str, float]] = {}

    def read(wanted: list[tuple[int, Way]]) -> None:
        wanted = [
            (index, way) for index, way in wanted if (index, way) not in readings and _could_run(crops[index], way)
        ]
        if wanted:
            found = _engine().recognize_txt(
                [rgb(np.ascontiguousarray(_turned(crops[index], way))) for index, way in wanted]
            )
            readings.update(
                zip(wanted, zip((text.strip() for text in found.txts), found.scores, strict=True), strict=True)
            )

    def merit(index: int, way: Way) -> float:
        text, score = readings.get((index, way), ("", 0.0))
        latin = sum(character < "\u0530" for character in text) / max(len(text), 1)
        return score * latin + 0.25 * is_known(text)

    # Lines of three to eight letters tell most for the least work.
    telling = sorted(range(len(crops)), key=lambda index: abs(max(crops[index].shape) / min(crops[index].shape) - 3))[
        :SURVEYED
    ]
    read(list(product(telling, WAYS)))
    votes = {
        way: sum(merit(index, way) ** 4 for index in telling) * (0.8 if way[1] else 1) + 0.05 * (way == WAYS[0])
        for way in WAYS
    }
    usual = max(WAYS, key=lambda way: votes[way])
    others = sorted((way for way in WAYS if way[1] == usual[1]), key=lambda way: (way != usual, -votes[way]))
    for way in others:
        read([(index, way) for index in range(len(crops)) if max(merit(index, one) for one in others) < SURE])
    ways = [max(others, key=lambda way: merit(index, way) + 0.1 * (way == usual)) for index in range(len(crops))]
    best = [readings.get((index, way), ("", 0.0)) for index, way in enumerate(ways)]
    return ways, [text for text, _ in best], np.array([score for _, score in best], float)


def _on_a_line(shades: Image, box: Floats, way: Way) -> bool:
    """A dimension is written on a line that runs on past it at both ends."""
    start, end, _, below = _reading_order(box, way)
    along, down = end - start, below - start
    overhang = 0.5 * np.hypot(*down) / np.hypot(*along)
    steps = np.linspace(-overhang, 1 + overhang, 24)[:, None] * along
    points = start + np.linspace(0.7, 1.25, 24)[:, None, None] * down + steps
    dark: Mask = cv2.remap(shades, np.float32(points - 0.5), None, cv2.INTER_LINEAR, borderValue=255) < 170
    ruled = dark.mean(1) > 0.95
    return bool(ruled.any() and ruled.mean() < 0.3)
