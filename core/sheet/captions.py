"""What the texts in a room say about it: its names, its numbers and its printed area."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import shapely

from ..geometry.arrays import Geometries, Integers, Mask, Names
from .numbering import number_in, numberings, pattern_of
from .vocabulary import Vocabulary

SQUARE_FOOT = 0.09290304
AREA = re.compile(
    r"(\d{1,4}(?:[.,]\s?\d{1,2})?)\s*(?:([mм]\s?[2²?'\"°]|qm|sq\.?\s?m|㎡)|(sq\.?\s?ft\.?|s\.?f\.?\b|ft[2²]))", re.I
)
DECIMAL = re.compile(r"\d{1,3}[.,]\d{1,2}\s*[mм]?", re.I)
MEASURE = re.compile(r"\d\s*(?:[x×*]\s*\d|['′\"″%]|[mc]?m\b)|^[-+±]\s*\d|=", re.I)
NUMBER = re.compile(
    r"(?:(?:room|rm|unit|no|nr|raum|salle)\.?\s*)?([A-Z]{0,2}[-.]?\d{2,5}[A-Z]?|[A-Z]\d?[-.]\d{1,3}|\d[-.]\d{3})", re.I
)
NUMBERED_SHARE = 0.25  # of rooms; where fewer have a bare number, such numbers are something else


@dataclass
class Caption:
    names: list[str] = field(default_factory=list)
    numbers: list[str] = field(default_factory=list)
    areas: list[float] = field(default_factory=list)  # square metres
    type: str | None = None


def kinds_of(texts: Names, on_a_line: Mask, vocabulary: Vocabulary) -> Names:
    """`kind_of` each text on one sheet, except that whatever follows the sheet's numbering is a number."""
    patterns = numberings(texts)
    kinds = [
        "number" if pattern_of(text) in patterns else kind_of(text, ruled, vocabulary)
        for text, ruled in zip(texts, on_a_line, strict=True)
    ]
    return np.array(kinds, object)


def kind_of(text: str, on_a_line: bool, vocabulary: Vocabulary) -> str:
    """name, number, area, dimension or other."""
    rest = AREA.sub("", text).strip(" :=()-,")
    if rest != text.strip(" :=()-,") and not vocabulary.knows(rest) and sum(map(str.isalpha, rest)) < 3:
        return "area"
    if DECIMAL.fullmatch(text):
        return "dimension" if on_a_line else "area"
    if NUMBER.fullmatch(text) and not vocabulary.knows(text):
        return "dimension" if on_a_line and text.isdigit() else "number"
    if vocabulary.knows(MEASURE.split(rest)[0]):
        return "name"
    if MEASURE.search(rest) or not any(map(str.isalpha, rest)):
        return "dimension"
    return "name" if sum(map(str.isalpha, rest)) >= 3 else "other"


def captions(
    count: int, boxes: Geometries, texts: Names, kinds: Names, room: Integers, vocabulary: Vocabulary
) -> list[Caption]:
    """One for each of `count` rooms. `room` says which holds each text."""
    found = [Caption() for _ in range(count)]
    lines: list[list[tuple[np.ndarray, str]]] = [[] for _ in range(count)]
    for index in np.flatnonzero(room >= 0):
        text, caption = texts[index], found[room[index]]
        if area := AREA.search(text):
            caption.areas.append(_value(area[1]) * (SQUARE_FOOT if area[3] else 1))
        elif kinds[index] == "area":
            caption.areas.append(_value(text))
        if kinds[index] == "number":
            usual = NUMBER.fullmatch(text)
            caption.numbers.append(usual[1] if usual else number_in(text) or text)
        elif kinds[index] == "name":
            name = re.sub(r"\s*\d[\d'\".,/ -]*[x×*].*", "", AREA.sub("", text), flags=re.I).strip(" :=(,-")
            if numbered := re.fullmatch(r"(\D{3,}?)\s+([A-Z]?\d{3,5}[A-Z]?)", name):
                name = numbered[1]
                caption.numbers.append(numbered[2])
            lines[room[index]].append((shapely.get_coordinates(boxes[index]), name))
    patterns = numberings(texts)
    for caption, own in zip(found, lines, strict=True):
        # Beside a number of the sheet's own kind, any other is a code: of a door, a finish or a fire rating.
        caption.numbers = [number for number in caption.numbers if pattern_of(number) in patterns] or caption.numbers
        caption.names = list(dict.fromkeys(_blocks(own, vocabulary)))
        caption.type = next(filter(None, map(vocabulary.type_of, caption.names)), None)
    _drop_stray_numbers(found)
    return found


def _value(text: str) -> float:
    return float(re.sub(r"[^\d.]", "", text.replace(",", ".")))


def _blocks(lines: list[tuple[np.ndarray, str]], vocabulary: Vocabulary) -> list[str]:
    """Join a name's lines. Names that tell a type come first, and then stray words in smaller letters are left out."""
    blocks: list[list] = []  # the last line's corners, the text, the height

    def depth(corners: np.ndarray) -> float:
        return corners[0] @ (corners[3] - corners[0]) / np.hypot(*(corners[3] - corners[0]))

    for corners, text in sorted(lines, key=lambda line: depth(line[0])):
        height, top = np.hypot(*(corners[3] - corners[0])), corners[:2].mean(0)
        above = next((block for block in blocks if np.hypot(*(block[0][2:4].mean(0) - top)) < 0.9 * height), None)
        if above and not (
            vocabulary.knows(above[1])
            and vocabulary.knows(text)
            and vocabulary.type_of(above[1]) != vocabulary.type_of(text)
        ):
            above[:2] = corners, f"{above[1]} {text}"
        else:
            blocks.append([corners, text, height])
    known = sorted(
        (block for block in blocks if vocabulary.knows(block[1])), key=lambda block: -round(np.log(block[2]) * 3)
    )
    least = 0.85 * max((block[2] for block in known), default=0)
    # A lone letter or two in smaller type marks an appliance, and only happens to be a room's abbreviation.
    known = [block for block in known if len(block[1]) > 2 or block[2] >= 0.75 * least]
    return [
        block[1].strip("/ ") for block in known + [b for b in blocks if not vocabulary.knows(b[1]) and b[2] >= least]
    ]


def _drop_stray_numbers(found: list[Caption]) -> None:
    """Room numbers are unique and are on many rooms. Dimensions without their lines are neither."""
    counts = Counter(number for caption in found for number in set(caption.numbers))
    for caption in found:
        caption.numbers = [
            number for number in dict.fromkeys(caption.numbers) if counts[number] <= 2 or not number.isdigit()
        ]
    numbered = [caption for caption in found if caption.numbers]
    if (
        len(numbered) < NUMBERED_SHARE * len(found)
        or sum(len(caption.numbers) > 1 for caption in numbered) > len(numbered) / 2
    ):
        for caption in numbered:
            caption.numbers = []
