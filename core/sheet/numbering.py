"""A sheet's own way of numbering its rooms. Room numbers count upwards, which dimensions and areas do not."""

import re
from collections import defaultdict
from collections.abc import Iterable

# A wing, the digits with any dots or dashes, a letter for a part of a room, and perhaps a floor level read with them.
CANDIDATE = re.compile(r"([A-Z]{0,3}[-.: ]?\d{1,5}(?:[-.:]\d{1,4}){0,2})\s?([A-Z]?)\.?(?:\s*[+±].*)?", re.I)
FEWEST_IN_SEQUENCE = 4  # numbers of one pattern that are next to another
SEQUENCE_SHARE = 0.5  # of that pattern's texts


def number_in(text: str) -> str | None:
    """What would be the room's number, if the text is one: "202 A +38,53" gives "202A"."""
    found = CANDIDATE.fullmatch(text)
    return found[1] + found[2] if found else None


def pattern_of(text: str) -> str | None:
    """Such as "A:999" for "B:112b"."""
    found = CANDIDATE.fullmatch(text)
    return re.sub(r"\d", "9", re.sub(r"[A-Za-z]", "A", found[1])) if found else None


def numberings(texts: Iterable[str]) -> set[str]:
    """The patterns whose texts run in sequence."""
    stems = defaultdict(list)
    for text in texts:
        if found := CANDIDATE.fullmatch(text):
            last = re.search(r"\d+$", found[1])
            if last:
                stems[pattern_of(text)].append((found[1][: last.start()], int(last[0]), found[2]))
    patterns = set()
    for pattern, numbers in stems.items():
        present = {(start, count) for start, count, _ in numbers}
        in_sequence = {
            (start, count, part) for start, count, part in numbers if {(start, count - 1), (start, count + 1)} & present
        }
        if pattern and len(in_sequence) >= max(FEWEST_IN_SEQUENCE, SEQUENCE_SHARE * len(numbers)):
            patterns.add(pattern)
    return patterns
