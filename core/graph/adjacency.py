"""Which regions are neighbours, and along what length (Song and Yu, Algorithm 1)."""

import numpy as np
import shapely

from ..geometry.arrays import Geometries
from ..geometry.coverage import Borders, Segments, segments_of, summed, twins

GAP_SHARE = 0.2  # of a usual region's half width: what a foreign layer may leave between neighbours
MOST_PROBES = 400_000


def usual_gap(polygons: Geometries) -> float:
    return GAP_SHARE * float(np.median(2 * shapely.area(polygons) / shapely.length(polygons)))


def find_borders(polygons: Geometries, tolerance: float | None = None) -> Borders:
    """Shared segments are matched exactly. Along the rest, probes look across gaps and overlaps up to `tolerance`."""
    segments = segments_of(polygons)
    twin = twins(segments)
    shared, loose = np.flatnonzero(twin > np.arange(len(twin))), twin < 0
    exact = Borders(segments.owners[shared], segments.owners[twin[shared]], segments.lengths[shared])
    probed = _probed(
        polygons,
        Segments(segments.starts[loose], segments.ends[loose], segments.owners[loose]),
        tolerance or usual_gap(polygons),
    )
    return summed(*exact.plus(probed))


def _probed(polygons: Geometries, segments: Segments, tolerance: float) -> Borders:
    lengths = segments.lengths
    counts = np.ceil(lengths / max(4 * tolerance, lengths.sum() / MOST_PROBES) - 1e-6).astype(int).clip(1)
    segment = np.repeat(np.arange(len(counts)), counts)
    along = (np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment] + 0.5) / counts[segment]
    steps = (segments.ends - segments.starts)[segment]
    feet, outwards = (
        segments.starts[segment] + along[:, None] * steps,
        steps[:, ::-1] * (1, -1) / lengths[segment, None],
    )
    owner, beyond = segments.owners[segment], np.full(len(segment), -1)
    # The near probe goes first, so that a thin neighbour is not stepped over.
    left, bottom, right, top = shapely.total_bounds(polygons)
    for reach in (tolerance / 20, tolerance):
        x, y = (feet + reach * outwards).T
        waiting = np.flatnonzero((beyond < 0) & (x > left) & (x < right) & (y > bottom) & (y < top))
        if len(waiting):
            polygon, probe = shapely.STRtree(shapely.points(x[waiting], y[waiting])).query(polygons, "contains")
            other = polygon != owner[waiting[probe]]
            beyond[waiting[probe[other]]] = polygon[other]
    found = beyond >= 0
    # Each side measures the border, but a polygon drawn on top of another is the only one to see it.
    sides = [
        summed(owner[way], beyond[way], (lengths / counts)[segment[way]])
        for way in (found & (owner < beyond), found & (owner > beyond))
    ]
    first, second, length = sides[0].plus(sides[1])
    order = np.lexsort((-length, second, first))
    longest = order[np.unique(first[order] * len(polygons) + second[order], return_index=True)[1]]
    return Borders(first[longest], second[longest], length[longest])
