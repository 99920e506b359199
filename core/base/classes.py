"""The built-in classes, with their roles and colours. Both halves read this, so it needs only the standard library."""

import colorsys
import zlib
from enum import Enum
from typing import NamedTuple


class Role(Enum):
    """What `assemble` makes of a class."""

    BARRIER = "barrier"
    OPENING = "opening"
    SPACE = "space"
    FLOOR = "floor"  # stands on the floor of whatever space is around it
    VOID = "void"  # indoors, but with no floor
    OUTSIDE = "outside"


class BuiltIn(NamedTuple):
    role: Role
    colour: str


BUILT_IN = {
    "wall": BuiltIn(Role.BARRIER, "#39414f"),
    "door": BuiltIn(Role.OPENING, "#e8590c"),
    "window": BuiltIn(Role.OPENING, "#1c9be6"),
    "railing": BuiltIn(Role.BARRIER, "#8d6e63"),
    "swing": BuiltIn(Role.FLOOR, "#ffc9a0"),
    "stair": BuiltIn(Role.FLOOR, "#b197fc"),
    "lift": BuiltIn(Role.SPACE, "#f06595"),
    "object": BuiltIn(Role.FLOOR, "#63cdb4"),
    "room": BuiltIn(Role.SPACE, "#fff0b3"),
    "porch": BuiltIn(Role.SPACE, "#c0e399"),
    "outside": BuiltIn(Role.OUTSIDE, "#ffffff"),
    "void": BuiltIn(Role.VOID, "#ced4da"),
}
CLASSES = tuple(BUILT_IN)


def class_name(typed: object) -> str | None:
    """The class that a person means: "Door " is "door", and a blank is no class."""
    if typed is None or typed != typed:  # NaN is how a numeric column says NULL
        return None
    return " ".join(str(typed).split()).casefold() or None


def colour(name: str) -> str:
    """A user's own class gets a hue from its name, so that it looks the same in every layer."""
    if name in BUILT_IN:
        return BUILT_IN[name].colour
    hue = zlib.crc32(name.encode()) % 360 / 360
    return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(hue, 0.62, 0.65)).hex()
