"""Part the numbers of narrow rooms, which stand so close that they are read as one line."""

import re
from collections import Counter
from itertools import accumulate, pairwise

import numpy as np

from ..geometry.arrays import Floats, Integers

FEWEST_EXAMPLES = 8  # numbers of one length, from which that is the sheet's way of numbering


def parted(texts: list[str], boxes: Floats) -> tuple[list[str], Floats, Integers]:
    """The pieces, their boxes, and the line that each is from. A box runs clockwise from its text's top left."""
    lengths = Counter(len(found[1]) for text in texts if (found := re.fullmatch(r"(\d{3,5})[A-Z]?", text)))
    digits, examples = max(lengths.items(), key=lambda item: item[1], default=(0, 0))
    number = rf"\d{{{digits}}}[A-Z]?"
    pieces: list[str] = []
    corners, lines = [], []
    for line, (text, box) in enumerate(zip(texts, boxes, strict=True)):
        run_together = examples >= FEWEST_EXAMPLES and re.fullmatch(rf"({number}[ -]*)+", text)
        parts = re.findall(number, text) if run_together else [text]
        shares = np.array([0, *accumulate(max(len(part), 1) for part in parts)])
        for start, end in pairwise(shares / shares[-1]):
            corners.append(box[[0, 0, 3, 3]] + np.array([start, end, end, start])[:, None] * (box[1] - box[0]))
        pieces += parts
        lines += [line] * len(parts)
    return pieces, np.array(corners).reshape(-1, 4, 2), np.array(lines, int)
