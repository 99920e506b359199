"""Geometries as a GeoPackage stores them. They are moved number by number, which keeps curves, Z and M as they are."""

import struct
from collections.abc import Callable, Iterator

import numpy as np

from ..geometry.arrays import Floats

ENVELOPE_BYTES = (0, 32, 48, 48, 64)  # by the header's code (GeoPackage 1.3, table 6)
LITTLE_ENDIAN, EMPTY = 0b1, 0b10000
POINT, POINT_LISTS, RING_LISTS = 1, (2, 8), (3, 17)  # WKB types; the others are lists of geometries


def points_of(blob: bytes) -> Floats:
    points = np.concatenate([np.empty((0, 2)), *_runs(bytearray(_wkb(blob)))])
    return points[np.isfinite(points).all(1)]


def rewritten(blob: bytes, srs_id: int, move: Callable[[Floats], Floats] = lambda points: points) -> bytes:
    wkb = bytearray(_wkb(blob))
    for run in _runs(wkb):
        if run.size and np.isfinite(run).all():
            run[:] = move(run)
    return struct.pack("<2sBBi", b"GP", 0, LITTLE_ENDIAN | blob[3] & EMPTY, srs_id) + wkb


def _wkb(blob: bytes) -> bytes:
    return blob[8 + ENVELOPE_BYTES[blob[3] >> 1 & 0b111] :]


def _runs(wkb: bytearray) -> Iterator[Floats]:
    """Views of the x and y of each point, line and ring."""
    at = 0
    while at < len(wkb):
        order = "<" if wkb[at] else ">"
        code, count = struct.unpack_from(f"{order}II", wkb, at + 1)
        kind, width = code % 1000, (2, 3, 3, 4)[code // 1000]
        at += 5 if kind == POINT or kind in POINT_LISTS else 9  # a collection's members simply follow it
        for _ in range(count if kind in RING_LISTS else kind == POINT or kind in POINT_LISTS):
            length = 1 if kind == POINT else struct.unpack_from(f"{order}I", wkb, at)[0]
            at += 0 if kind == POINT else 4
            yield np.frombuffer(wkb, f"{order}f8", length * width, at).reshape(-1, width)[:, :2]
            at += 8 * length * width
