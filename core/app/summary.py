"""A folder run's summary.csv, which is also how the next run knows what is done."""

import csv
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ..base.files import readable, whole_file
from ..base.spreadsheets import inert

SUMMARY = "summary.csv"
DONE, UNCHANGED, SKIPPED, FAILED = "done", "unchanged", "skipped", "failed"


class Row(NamedTuple):
    plan: str
    page: str
    result: str
    outcome: str
    message: str
    fingerprint: str = ""


def listed_name(path: Path) -> str:
    """Bytes that are not UTF-8 are written out, as in caf\\xe9, so that no two files are listed alike."""
    return os.fsencode(path.name).decode(errors="backslashreplace")


class Summary:
    def __init__(self, folder: Path) -> None:
        self.path = folder / SUMMARY
        self.rows: dict[str, Row] = {}  # by result; of two rows for one, the later counts
        if self.path.is_file():
            with self.path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
                for cells in csv.DictReader(file):
                    row = Row(*((cells.get(name) or "").removeprefix("'") for name in Row._fields))
                    if row.result and Path(row.result).name == row.result:
                        self.rows[row.result] = row

    @contextmanager
    def updating(self, known: list[Row]) -> Iterator[Callable[[Row], None]]:
        """Each row that is added is in the file at once, so that even a hard kill loses no progress."""
        skipped = [row for row in known if not row.result]
        self.rows |= {row.result: row for row in known if row.result}

        def add(row: Row) -> None:
            self.rows[row.result] = row
            with self.path.open("a", newline="", encoding="utf-8") as file:
                csv.writer(file).writerow(_cells(row))

        self._write(skipped)
        try:
            yield add
        finally:
            self._write(skipped)

    def _write(self, skipped: list[Row]) -> None:
        rows = [*(self.rows[result] for result in sorted(self.rows)), *skipped]
        with whole_file(self.path) as draft, draft.open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file).writerows([Row._fields, *map(_cells, rows)])


def _cells(row: Row) -> Iterable[object]:
    return [inert(readable(cell)) for cell in row]
