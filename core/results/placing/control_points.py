"""Control points, as QGIS's georeferencer saves them."""

import csv
from pathlib import Path

import numpy as np

from ...base.errors import FloorgraphError
from ...base.files import require_file

COLUMNS = ("mapx", "mapy", "sourcex", "sourcey")
OLDER_NAMES = {"pixelx": "sourcex", "pixely": "sourcey"}
SWITCHES = {"": "1", "true": "1", "false": "0"}


def read_control_points(path: Path) -> tuple[np.ndarray, np.ndarray, str | None]:
    """(x, y) on the plan, (x, y) on the map, and the map's CRS if the file names it."""
    require_file(path)
    try:
        lines = [line.strip() for line in path.read_text("utf-8-sig").splitlines()]
    except UnicodeDecodeError as error:
        raise FloorgraphError(f"{path.name} is not UTF-8 text. Save it again with that encoding.") from error
    crs = next((line[5:].strip() for line in lines if line.startswith("#CRS:")), None) or None
    header = next((number for number, line in enumerate(lines) if "mapx" in line.lower()), len(lines))
    separator = max(",;\t|", key="".join(lines[header : header + 1]).count)
    names, *rows = [
        [cell.strip() for cell in row] for row in csv.reader(lines[header:], delimiter=separator, skipinitialspace=True)
    ] or [[]]
    names = [OLDER_NAMES.get(name.lower(), name.lower()) for name in names]
    if not set(COLUMNS) <= set(names):
        raise FloorgraphError(
            f"{path.name} needs the columns mapX, mapY, sourceX and sourceY, as in QGIS's .points files."
        )
    points = []
    for number, row in enumerate(rows, header + 2):
        cells = dict(zip(names, row, strict=False))
        if not any(row) or (len(row) == 1 and row[0].startswith("#")):
            continue
        overlong, enable = any(row[len(names) :]), cells.get("enable", "").lower()
        if _number(SWITCHES.get(enable, enable), overlong, path, number):
            points.append([_number(cells.get(name, ""), overlong, path, number) for name in COLUMNS])
    table = np.reshape(points, (-1, 4))
    if min(len(np.unique(table[:, :2], axis=0)), len(np.unique(table[:, 2:], axis=0))) < 2:
        raise FloorgraphError(f"{path.name} needs at least two control points that are enabled and differ.")
    return table[:, 2:], table[:, :2], crs


def _number(text: str, overlong: bool, path: Path, line: int) -> float:
    try:
        if overlong or not np.isfinite(value := float(text)):
            raise ValueError(text)
    except ValueError as error:
        raise FloorgraphError(
            f'Line {line} of {path.name} has "{text}". Write each value as one number like 1234.5.'
        ) from error
    return value
