import csv
import os
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest

from drawn import run
from editing import column
from floorgraph.core.app import folders
from floorgraph.core.sources import reading


def summary(folder):
    with (folder / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["plan"]: row for row in csv.DictReader(file)}


@pytest.fixture
def plans(tmp_path):
    (tmp_path / "plans").mkdir()
    return tmp_path / "plans"


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    monkeypatch.setattr(folders, "BYTES_PER_WORKER", 10**15)


def digitize(plans):
    run("digitize", plans, "--no-read-text", "--output", plans.with_name("out"))
    return summary(plans.with_name("out"))


def test_latin_1_and_very_long_names_are_plans_like_any_other(picture, plans):
    for name in (os.fsdecode(b"caf\xe9.png"), "café.png", "ä" * 125 + ".png", "ä" * 125 + "b.png"):
        shutil.copy(picture, plans / name)
    rows = digitize(plans)
    assert [row["outcome"] for row in rows.values()] == ["done"] * 4
    assert (
        len({tuple(column(plans.with_name("out") / row["result"], "rooms", "area_m2")) for row in rows.values()}) == 1
    )
    assert column(plans.with_name("out") / rows[r"caf\xe9.png"]["result"], "sheet", "plan") == ["café"]
    assert [row["outcome"] for row in digitize(plans).values()] == ["unchanged"] * 4


def test_what_is_skipped_is_listed_and_a_page_with_no_rooms_says_so(plans):
    cv2.imwrite(plans / "letter.png", cv2.putText(np.full((600, 400), 255, np.uint8), "Dear Sir", (40, 80), 0, 1, 0, 2))
    (plans / "letter.prj").write_text("")
    (plans / "old").mkdir()
    (plans / "plan.dwg").write_text("AC1032")
    for outcome in ("done", "unchanged"):
        assert {name: (row["outcome"], row["message"]) for name, row in digitize(plans).items()} == {
            "letter.png": (outcome, "No rooms were found in letter."),
            "old": ("skipped", "Subfolders are not searched."),
            "plan.dwg": ("skipped", "It is not a kind of file that Floorgraph reads."),
        }


def test_listing_takes_a_fixed_amount_of_work_for_each_plan(picture, plans, monkeypatch):
    names, result_names = [], folders._result_names
    for number in range(300):
        (plans / f"{number}.png").hardlink_to(picture)
    monkeypatch.setattr(folders, "_result_names", lambda *job: (names.append(one) or one for one in result_names(*job)))
    monkeypatch.setattr(folders, "_work", lambda *_: ("done", ""))
    monkeypatch.setattr(reading, "_is_sound_png", lambda path: pytest.fail("a whole picture was read"))
    assert len(digitize(plans)) == len(names) == 300


KILLED_AFTER_TWO = """
import os, sys
from floorgraph.core.app import cli, folders
folders.BYTES_PER_WORKER = 10**15
cli.execute(sys.argv[1:], lambda share, _: share > 0.6 and os._exit(9))
"""


def test_a_hard_kill_loses_no_progress(picture, plans):
    for name in "abc":
        shutil.copy(picture, plans / f"{name}.png")
    arguments = ["digitize", plans, "--no-read-text", "--output", plans.with_name("out")]
    assert subprocess.run([sys.executable, "-c", KILLED_AFTER_TWO, *arguments], check=False).returncode == 9
    assert [row["outcome"] for row in digitize(plans).values()] == ["unchanged", "unchanged", "done"]
