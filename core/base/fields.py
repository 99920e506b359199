"""Field names that both halves rely on. A Shapefile keeps ten characters, and no two of these share their first ten."""

from .classes import CLASSES

HINTS = tuple(f"h_{name}" for name in CLASSES)
HINT_INK = "h_ink"  # how dark the region is
HINT_AREA = "h_area_m2"  # its area at the hints' scale, which also shows whether it has been reshaped since
HINT_MAPS = ("h_outline", "h_lettering")
HINT_NUMBERS, HINT_NAMES = "h_numbers", "h_names"  # how many of each are written in the region
MEASURED_HINTS = (*HINTS, *HINT_MAPS, HINT_NUMBERS, HINT_NAMES, HINT_INK, HINT_AREA)
HINT_CELL = "h_cell"  # the room cell that it lies in, or 0 in a wall or opening
HINT_BORDERS = "h_borders"  # what was seen along that cell's borders, as `BORDER_EVIDENCE`
BORDER_EVIDENCE = ("outline", "outline_gaps", "structure", "door", "drawn", "tone_step")
HINT_ROOM, HINT_VERDICTS = "h_room_id", "h_verdicts"  # the cells that `classify` joined, and its odds for each border
HINT_FIELDS = (*MEASURED_HINTS, HINT_CELL, HINT_BORDERS, HINT_ROOM, HINT_VERDICTS)
FEATURE_PREFIX = "f_"
AS_MADE = "as_made"  # what a feature was like before the user saw it
DOUBTFUL_BELOW = 0.9  # of `confidence`

PUBLIC = (
    "plan",
    "region_id",
    "class",
    "predicted",
    "confidence",
    "checked",
    "source",
    "target",
    "distance",
    "shared_length",
    "separate",
)


def is_hidden(name: str) -> bool:
    """Whether a column is for the networks and not for people."""
    return name in (*HINT_FIELDS, AS_MADE) or name.startswith(FEATURE_PREFIX)
