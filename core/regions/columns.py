"""The hidden columns in which regions carry what was seen in the picture. Shapes are in (column, row)."""

import cv2
import numpy as np
import shapely
from rasterio import features
from rasterio.transform import Affine

from ..base import fields
from ..geometry.arrays import Floats, Geometries, Integers
from ..geometry.coverage import holder_of
from ..geometry.ground import moved
from ..geometry.layers import Layer
from ..hints.hints import Hints
from ..sheet.captions import kinds_of
from ..sheet.vocabulary import load_vocabulary
from ..sources.reading import Plan
from ..sources.tone import grey
from .border_notes import border_notes
from .room_cells import RoomCells
from .sums import sums_by_label


def mean_hints(polygons: Geometries, inside: Geometries, plan: Plan, hints: Hints) -> dict[str, Floats]:
    """`inside` has a point in each polygon."""
    shape = hints.probabilities.shape[1:]
    to_plan = Affine.scale(plan.picture.shape[1] / shape[1], plan.picture.shape[0] / shape[0])
    owners = features.rasterize(
        zip(polygons, range(1, len(polygons) + 1), strict=True), shape, transform=to_plan, dtype="int32"
    )
    # One sample more, from inside each region, gives a value to those that hold no pixel's centre.
    samples = shapely.get_coordinates(moved(inside, ~to_plan)).astype(int)
    columns, rows = np.clip(samples, 0, np.array(shape[::-1]) - 1).T
    layers = [*hints.probabilities, 255 - cv2.resize(grey(plan.picture), shape[::-1], interpolation=cv2.INTER_AREA)]
    counts, sums = sums_by_label(owners, len(polygons) + 1, layers)
    means = (sums[:, 1:] + [layer[rows, columns] for layer in layers]) / (counts[1:] + 1) / 255
    values = [*np.round(means, 4), shapely.area(polygons) / hints.pixels_per_metre**2]
    return dict(zip((*fields.HINTS, *fields.HINT_MAPS, fields.HINT_INK, fields.HINT_AREA), values, strict=True))


def cell_columns(inside: Geometries, cells: RoomCells) -> dict[str, np.ndarray]:
    ids = holder_of(cells.polygons, inside) + 1
    notes = border_notes(ids, cells.first + 1, cells.second + 1, cells.evidence)
    return {fields.HINT_CELL: ids, fields.HINT_BORDERS: notes}


def caption_counts(polygons: Geometries, texts: Layer | None) -> dict[str, Integers]:
    """A text that the sheet repeats is no room's number."""
    texts, vocabulary = texts or Layer(np.array([], object)), load_vocabulary()
    texts = texts.rows(texts.text("text").astype(bool) & (shapely.area(texts.geometry) > 0))
    words, region = texts.text("text"), holder_of(polygons, shapely.centroid(texts.geometry))
    kinds = kinds_of(words, texts.text("kind") == "dimension", vocabulary)
    _, word, repeats = np.unique(words.astype(str), return_inverse=True, return_counts=True)
    chosen = {fields.HINT_NUMBERS: (kinds == "number") & (repeats[word] == 1), fields.HINT_NAMES: kinds == "name"}
    return {name: np.bincount(region[rows] + 1, minlength=len(polygons) + 1)[1:] for name, rows in chosen.items()}
