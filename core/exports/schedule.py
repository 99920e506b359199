"""The room schedule, as a workbook or as CSV."""

import csv
from pathlib import Path

from ..base.spreadsheets import inert
from .building import Building

HEADINGS = ("level", "room_id", "number", "name", "type", "area_m2", "scale_source")


def rows_of(building: Building) -> list[list]:
    """Net is the rooms without porches. Gross reaches to the outer faces of the walls."""
    building.require_scale("A room schedule")
    rows: list[list] = [list(HEADINGS)]
    for storey in building.storeys:
        rooms, source = sorted(storey.rooms, key=lambda room: room.id), storey.rooms[0].scale_source
        rows += [[storey.level, r.id, r.number, r.name, r.type, round(r.shape.area, 2), r.scale_source] for r in rooms]
        net = sum(room.shape.area for room in rooms if room.kind != "porch")
        totals = {"Net total": net, "Gross total": storey.outline.area}
        rows += [[storey.level, None, None, title, None, round(area, 2), source] for title, area in totals.items()]
    return rows


def write_csv(building: Building, path: Path) -> None:
    rows = rows_of(building)
    with path.open("w", newline="", encoding="utf-8-sig") as file:  # Excel needs the mark to know that it is UTF-8
        csv.writer(file).writerows([inert(value) for value in row] for row in rows)


def write_workbook(building: Building, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    workbook = Workbook()
    sheet = workbook.active
    sheet.title, sheet.freeze_panes = "Rooms", "A2"
    for number, row in enumerate(rows_of(building), 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column, value)
            if isinstance(value, str):
                cell.data_type = "s"  # or a leading "=" would make it a formula
            if isinstance(value, float):
                cell.number_format = "0.00"
            if not isinstance(row[1], int):
                cell.font = Font(bold=True)
    for letter, width in zip("ABCDEFG", (7, 9, 10, 32, 16, 10, 16), strict=True):
        sheet.column_dimensions[letter].width = width
    workbook.save(path)
