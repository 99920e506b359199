"""Field names that both halves rely on. A Shapefile keeps ten characters, and no two of these share their first ten."""

from .classes import CLASSES

HINTS = tuple(f"h_{name}" for name in CLASSES)
HINT_INK = "h_ink"  # how dark the region is
HINT_AREA = "h_area_m2"  # its area at the hints' scale, which also shows whether it has been reshaped since
HINT_FIELDS = (*HINTS, HINT_INK, HINT_AREA)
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
)


def is_hidden(name: str) -> bool:
    """Whether a column is for the networks and not for people."""
    return name in (*HINT_FIELDS, AS_MADE) or name.startswith(FEATURE_PREFIX)
