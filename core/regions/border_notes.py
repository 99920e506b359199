"""What is known of borders, kept in a column of the regions, since a regions layer may travel alone."""

import re

import numpy as np

from ..geometry.arrays import Floats, Integers, Names


def border_notes(cells: Integers, owners: Integers, others: Integers, values: Floats) -> Names:
    """A column for regions in these `cells`: "7:90,4 12:3,0" has values, in percent, for its borders with 7 and 12."""
    notes: dict[int, list[str]] = {}
    for owner, other, row in zip(owners.tolist(), others.tolist(), np.rint(100 * values).astype(int), strict=True):
        notes.setdefault(owner, []).append(f"{other}:{','.join(map(str, row))}")
    return np.array([" ".join(notes.get(cell, [])) or None for cell in cells.tolist()], object)


def border_values(cells: Integers, notes: Names) -> dict[tuple[int, int], list[float]]:
    """What `border_notes` holds, by the two cells in ascending order."""
    found = {}
    for cell, note in {(cell, note) for cell, note in zip(cells.tolist(), notes, strict=True) if note}:
        for other, row in re.findall(r"(\d+):(\d+(?:,\d+)*)", note):
            found[min(cell, int(other)), max(cell, int(other))] = [int(value) / 100 for value in row.split(",")]
    return found
