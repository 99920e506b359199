"""Gaps in line with a wall, which may be doorways that the hints missed. The graph network decides."""

import numpy as np
import shapely

from ..geometry.arrays import Floats, Geometries
from ..geometry.coverage import segments_of
from .sheet import Sheet

THICKEST_WALL_M = 0.6
USUAL_WALL_M = 0.1
WIDEST_DOOR_M, WIDEST_GAP_M = 1.25, 2.6  # any gap up to the first, and up to the second if the hints suspect it
SUSPICION = 0.05
OVERSHOOT_M = 0.02
STATIONS = 12


def gap_cutters(sheet: Sheet, spaces: Geometries) -> Geometries:
    """Rectangles that carry a wall on from its end to whatever it points at. They do not overlap."""
    feet, aheads, widths, is_end = _wall_tips(spaces)
    if not len(feet):
        return np.array([], object)
    sideways = aheads[:, ::-1] * (1, -1)
    # One face of the wall may land before the other, on a wall that is askew or out of line.
    lanes = feet[:, None] + sideways[:, None] * widths[:, None, None] * np.array([-0.3, 0.3])[:, None]
    reaches = _reach(spaces, lanes.reshape(-1, 2), np.repeat(aheads, 2, axis=0)).reshape(-1, 2)
    lengths = np.minimum(reaches.max(1), reaches.min(1) + 0.12).clip(0, 2 * WIDEST_GAP_M)
    path = (
        feet[:, None]
        + np.linspace(0.12, 0.88, STATIONS)[:, None] * (aheads * np.minimum(lengths, WIDEST_GAP_M)[:, None])[:, None]
    )
    suspicion = sheet.at(sheet.structure, path).mean(1) / 255
    swing = (
        np.max([sheet.at(sheet.hints.of("swing"), path + side * sideways[:, None]).mean(1) for side in (-0.2, 0.2)], 0)
        / 255
    )
    narrow = lengths <= WIDEST_DOOR_M
    plausible = (narrow & (is_end | (swing > 0.5))) | ((lengths <= WIDEST_GAP_M) & (suspicion > SUSPICION))

    ends = np.stack(
        [feet - OVERSHOOT_M * aheads, feet + (np.minimum(lengths, WIDEST_GAP_M) + OVERSHOOT_M)[:, None] * aheads], 1
    )
    order = np.argsort(-(4 * suspicion + swing + is_end - 0.2 * lengths), kind="stable")
    order = order[plausible[order]]
    # A hair narrower than the wall, so that a side does not run along the wall's own face.
    strips = shapely.buffer(shapely.linestrings(ends[order]), widths[order] / 2 - 1e-7, cap_style="flat")
    kept = np.ones(len(strips), bool)
    for better, worse in shapely.STRtree(strips).query(strips, "intersects").T:
        kept[worse] &= worse <= better or not kept[better]
    return strips[kept]


def _wall_tips(spaces: Geometries) -> tuple[Floats, Floats, Floats, np.ndarray]:
    """Where a wall could carry on: the middle of its end, its direction and thickness, and whether it is a free end."""
    found = []
    for ring in shapely.get_rings(shapely.orient_polygons(spaces)):
        corners = shapely.get_coordinates(ring)[:-1] @ np.array([1, 1j])
        sides = np.roll(corners, -1) - corners
        lengths, before, after = np.abs(sides), np.roll(sides, 1), np.roll(sides, -1)
        juts_at_start, juts_at_end = (
            np.angle(turn) < -np.pi / 4 for turn in (sides * before.conj(), after * sides.conj())
        )
        along = sides / np.maximum(lengths, 1e-9)
        is_end = juts_at_start & juts_at_end & (lengths < THICKEST_WALL_M) & (lengths > 0.02)
        is_end &= np.maximum(abs(before), abs(after)) > np.minimum(lengths, 0.15)
        ahead = np.where(abs(before) >= abs(after), before, -after)
        ahead /= np.maximum(abs(ahead), 1e-9)
        found.append(
            np.c_[corners + sides / 2, ahead, abs((sides / np.where(ahead == 0, 1, ahead)).imag), np.ones(len(sides))][
                is_end
            ]
        )
        # At a corner either wall might carry on, with a thickness that can only be guessed.
        corner = juts_at_end & ~is_end & ~np.roll(is_end, -1) & (np.minimum(lengths, abs(after)) > USUAL_WALL_M)
        onward, tips = np.roll(along, -1), corners + sides
        for ahead, into_wall in ((along, onward), (-onward, -along)):
            found.append(
                np.c_[
                    tips + into_wall * USUAL_WALL_M / 2, ahead, np.full(len(sides), USUAL_WALL_M), np.zeros(len(sides))
                ][corner]
            )
    feet, aheads, widths, is_end = np.concatenate([np.empty((0, 4)), *found]).T
    return np.c_[feet.real, feet.imag], np.c_[aheads.real, aheads.imag], np.maximum(widths.real, 0.02), is_end.real > 0


def _reach(spaces: Geometries, starts: Floats, aheads: Floats) -> Floats:
    """How far each ray runs before it leaves the space, or infinity beyond the widest gap."""
    faces = segments_of(spaces)
    rays = shapely.linestrings(np.stack([starts, starts + (WIDEST_GAP_M + 0.2) * aheads], 1))
    ray, face = shapely.STRtree(shapely.linestrings(np.stack([faces.starts, faces.ends], 1))).query(rays, "intersects")
    outwards = (faces.ends - faces.starts)[face][:, ::-1] * (1, -1)
    approach = (aheads[ray] * outwards).sum(1)
    leaving = approach > 1e-9
    distances = ((faces.starts[face] - starts[ray]) * outwards).sum(1)[leaving] / approach[leaving]
    reach = np.full(len(starts), np.inf)
    np.minimum.at(reach, ray[leaving], distances)
    return reach
