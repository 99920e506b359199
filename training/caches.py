"""Work that is kept in the work folder, so that a stopped run carries on."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Kept = TypeVar("Kept")


def cached(path: Path, make: Callable[[], Kept]) -> Kept:
    if not path.exists():
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(make()))
        unfinished.replace(path)
    return pickle.loads(path.read_bytes())
