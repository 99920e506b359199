"""Where to cut doors, windows and railings out of the structure."""

import cv2
import numpy as np
import shapely

from ..geometry.arrays import Floats, Geometries, Mask
from ..geometry.coverage import Segments, segments_of
from ..sheet.ink import square
from .sheet import Sheet
from .snapping import ink_offsets

NARROWEST_OPENING_M = 0.22
DOUBTED_BELOW = 180  # of 255
FEWEST_PIXELS = 8
OVERSHOOT_M = 0.06  # a cut runs this far past the wall's faces, so that it surely reaches them
CLEARANCE_M = 0.008  # between a jamb and a wall that meets it at a corner
SMALLEST_RAILING_M2 = 0.04
STRAIGHT_ENOUGH = 1.9  # an opening's box over its own area; more is a bay or a corner window


def opening_cutters(sheet: Sheet, structure: Mask, spaces: Geometries) -> Geometries:
    """One rectangle per opening, from jamb to jamb and a little more than the wall's depth."""
    doors, windows = (cv2.blur(sheet.hints.of(name), (3, 3)) for name in ("door", "window"))
    open_here = structure & (
        sheet.fine(sheet.hints.of("door", "window")) > sheet.fine(sheet.hints.of("wall", "railing"))
    )
    is_door = sheet.fine(doors) > sheet.fine(windows)
    scale = sheet.scale_of(structure)
    # A wall that the hints doubt is cut out too, so that it can be judged by itself.
    doubted = structure & ~open_here & (sheet.fine(cv2.dilate(sheet.structure, square(5))) < DOUBTED_BELOW)
    found = _blobs(doubted, doubted, scale) + _blobs(open_here, is_door, scale)
    blobs = [piece for blob in found for piece in _straight_pieces(blob, 1 / scale.prod())]
    blobs = [blob for blob in blobs if len(blob) >= FEWEST_PIXELS]
    if not blobs or not len(spaces):
        return np.array([], object)
    faces = segments_of(spaces)
    tree = shapely.STRtree(shapely.linestrings(np.stack([faces.starts, faces.ends], 1)))
    frames = np.array([_axes(blob, faces, tree) for blob in blobs])
    extents = np.array([_extent(blob @ axes.T, 1 / scale[0]) for blob, axes in zip(blobs, frames, strict=True)])
    extents[:, :, 0] += _to_jambs(sheet, frames, extents)
    extents[:, :, 1] += (-OVERSHOOT_M, OVERSHOOT_M)
    cutters = []
    for axes, extent in zip(frames, extents, strict=True):
        if extent[1, 0] - extent[0, 0] >= NARROWEST_OPENING_M:
            nearby = tree.query(_rectangle(axes, extent).buffer(0.1, quad_segs=1))
            cutters.append(
                _rectangle(axes, _clear_of_corners(extent, faces.starts[nearby] @ axes.T, faces.ends[nearby] @ axes.T))
            )
    return np.array(cutters, object)


def railing_mask(sheet: Sheet, structure: Mask) -> Mask:
    """Railings, spread past their sides but not into the walls that they meet."""
    railing = structure & (sheet.fine(sheet.hints.of("railing")) > sheet.fine(sheet.hints.of("wall", "door", "window")))
    return (cv2.dilate(railing.view(np.uint8), square(15)) > 0) & (railing | ~structure)


def railing_cutters(sheet: Sheet, structure: Mask) -> Geometries:
    contours = cv2.findContours(
        railing_mask(sheet, structure).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )[0]
    rings = [cv2.approxPolyDP(contour, 2.5, True)[:, 0] + 0.5 for contour in contours]
    shapes = np.array([shapely.Polygon(ring / sheet.scale_of(structure)) for ring in rings if len(ring) > 2], object)
    shapes = shapely.get_parts(shapely.make_valid(shapes, method="structure", keep_collapsed=False))
    return shapes[shapely.area(shapes) > 3 * SMALLEST_RAILING_M2]


def _blobs(open_here: Mask, is_door: Mask, scale: Floats) -> list[Floats]:
    """The pixel centres of each opening. A door beside a window is two, if both are wide enough to be real."""
    blobs = []
    contours, nesting = cv2.findContours(open_here.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, contour in enumerate(contours):
        left, top, columns, rows = cv2.boundingRect(contour)
        if nesting[0, index, 3] >= 0 or np.hypot(columns, rows) < NARROWEST_OPENING_M * scale[0]:
            continue
        window = np.s_[top : top + rows, left : left + columns]
        whole = (
            cv2.fillPoly(np.zeros((rows, columns), np.uint8), [contour], 1, offset=(-left, -top)).view(bool)
            & open_here[window]
        )
        parts = [part for kind in (True, False) for part in _components(whole & (is_door[window] == kind))]
        depth = 2 * cv2.distanceTransform(np.pad(whole, 1).view(np.uint8), cv2.DIST_L2, 3).max()
        parts = [part for part in parts if len(part) > 0.35 * scale[0] * depth]
        apart = len(parts) > 1 and all(np.ptp(part, axis=0).max() < 0.9 * max(columns, rows) for part in parts)
        blobs += [
            (part + (left + 0.5, top + 0.5)) / scale for part in (parts if apart else [np.argwhere(whole)[:, ::-1]])
        ]
    return blobs


def _components(mask: Mask) -> list[np.ndarray]:
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    return [np.argwhere(labels == label)[:, ::-1] for label in range(1, count)]


def _straight_pieces(blob: Floats, pixel_area: float) -> list[Floats]:
    """Halve a bent opening at its bend until each piece is nearly straight."""
    sides = cv2.minAreaRect(blob.astype(np.float32))[1] if len(blob) >= FEWEST_PIXELS else (0, 0)
    if np.prod(sides) < STRAIGHT_ENOUGH * len(blob) * pixel_area or min(sides) < 0.25:
        return [blob]
    along = np.linalg.eigh(np.cov(blob.T))[1][:, 1]
    position = blob @ along
    first, last = blob[position.argmin()], blob[position.argmax()]
    bend = position[np.abs((blob - first) @ ((last - first)[::-1] * (1, -1))).argmax()]
    bend = np.clip(bend, *np.percentile(position, [20, 80]))
    return [piece for half in (position < bend, position >= bend) for piece in _straight_pieces(blob[half], pixel_area)]


def _axes(blob: Floats, faces: Segments, tree: shapely.STRtree) -> Floats:
    """Along and across the wall. A squat opening in a thick wall shows its direction only by the nearest face."""
    nearest = tree.nearest(shapely.Point(blob.mean(0)))
    face = faces.ends[nearest] - faces.starts[nearest]
    spread, directions = np.linalg.eigh(np.cov(blob.T))
    along, face = directions[:, 1], face / np.hypot(*face)
    if spread[1] < 4 * spread[0] or abs(along @ face) > np.cos(np.radians(6)):
        along = face
    return np.array([along, (-along[1], along[0])])


def _extent(local: Floats, pixel: float) -> Floats:
    """[[start, near face], [end, far face]]. The ends are those of a rectangle with the same spread."""
    middle, half = local[:, 0].mean(), min(3**0.5 * local[:, 0].std() + pixel, np.ptp(local[:, 0]) / 2 + pixel / 2)
    return np.array([(middle - half, local[:, 1].min()), (middle + half, local[:, 1].max())])


def _to_jambs(sheet: Sheet, frames: Floats, extents: Floats) -> Floats:
    ways = np.array([-1, 1])
    corners = (
        extents[:, :, 0, None, None] * frames[:, None, None, 0]
        + extents[:, None, :, 1, None] * frames[:, None, None, 1]
    )
    starts, ends = corners.reshape(-1, 2, 2).transpose(1, 0, 2)
    inwards = (ways[:, None] * frames[:, None, 0]).reshape(-1, 2)
    offsets = ink_offsets(sheet.shades, sheet.scale_of(sheet.shades), starts, ends, inwards, np.ones(len(starts)))
    return np.nan_to_num(offsets).reshape(-1, 2) * ways


def _clear_of_corners(extent: Floats, starts: Floats, ends: Floats) -> Floats:
    """Stop short of a wall that stands at the jamb, and reach out to faces that lie beyond the hints."""
    (low, near), (high, far) = extent
    lengthwise = np.abs(ends - starts)[:, 0] > 3 * np.abs(ends - starts)[:, 1]
    middle = (low + high) / 2
    spanning = lengthwise & ((starts[:, 0] - middle) * (ends[:, 0] - middle) < 0)
    depths = starts[spanning, 1] + (middle - starts[spanning, 0]) * np.divide(*(ends - starts)[spanning].T[::-1])
    depths = depths[(depths > near - OVERSHOOT_M) & (depths < far + OVERSHOOT_M)]
    near, far = depths.min(initial=near + 0.02) - 0.02, depths.max(initial=far - 0.02) + 0.02
    crossing = ~lengthwise & (np.minimum(starts, ends)[:, 1] < far) & (np.maximum(starts, ends)[:, 1] > near)
    crossing &= np.abs(ends - starts)[:, 1] > OVERSHOOT_M
    walls = np.where(
        np.abs(starts[:, 1] - (near + far) / 2) < np.abs(ends[:, 1] - (near + far) / 2), starts[:, 0], ends[:, 0]
    )[crossing]
    reach = min(0.12, (high - low) / 4)
    low = max(low, walls[walls < low + reach].max(initial=-np.inf) + CLEARANCE_M)
    high = min(high, walls[walls > high - reach].min(initial=np.inf) - CLEARANCE_M)
    return np.array([(low, near), (high, far)])


def _rectangle(axes: Floats, extent: Floats) -> shapely.Polygon:
    (low, near), (high, far) = extent
    return shapely.Polygon(np.array([(low, near), (high, near), (high, far), (low, far)]) @ axes)
