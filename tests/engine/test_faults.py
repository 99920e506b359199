"""Bad input gets one message, and nothing is lost or left half written."""

import csv
import io
import json
import resource
import shutil
import signal
import sqlite3
import struct
import subprocess
import sys
import zlib
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest
from PIL import Image

import floorgraph
from drawn import run
from floorgraph.core.app.cli import main
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.results.storage import read_layer, write_layers

COMMAND = [sys.executable, "-c", "import sys; from floorgraph.core.app.cli import main; sys.exit(main())"]


def encoded(picture, kind):
    Image.fromarray(picture).save(file := io.BytesIO(), kind)
    return file.getvalue()


def claiming(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    chunks = (header, b"IDAT" + zlib.compress(bytes(1000)), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks
    )


def encrypted_pdf():
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<00><00>]"
    objects = "1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[]/Count 0>>endobj"
    return f"%PDF-1.4\n{objects}\ntrailer<</Root 1 0 R{lock}>>".encode()


def photograph():
    rng = np.random.default_rng(0)
    octaves = [
        cv2.resize(rng.normal(0, 160 / cells**0.6, (cells, cells, 3)), (1500, 1000)) for cells in (3, 9, 30, 100, 300)
    ]
    return np.clip(128 + sum(octaves) / 2, 0, 255).astype(np.uint8)


BAD_FILES = {
    "missing.png": (None, "does not exist"),
    "empty.png": (lambda _: b"", "is empty"),
    "letter.png": (lambda _: b"Dear Sir, the plan is attached.\n" * 9, "is not an image"),
    "blank.png": (lambda picture: encoded(picture * 0 + 255, "PNG"), "is blank"),
    "black.png": (lambda picture: encoded(picture * 0, "PNG"), "is blank"),
    "dot.png": (lambda picture: encoded(picture[:1, :1], "PNG"), "too few for a plan"),
    "noise.png": (
        lambda _: encoded(np.random.default_rng(0).integers(0, 256, (1500, 1500), np.uint8), "PNG"),
        "does not look like a drawing",
    ),
    "photo.jpg": (lambda _: encoded(photograph(), "JPEG"), "does not look like a drawing"),
    "huge.png": (lambda _: claiming(60_000), "the limit is 800 million"),
    "hollow.png": (lambda picture: (whole := encoded(picture, "PNG"))[:5000] + whole[-12:], "damaged"),
    "short.png": (lambda _: claiming(600), "damaged"),
    "locked.pdf": (lambda _: encrypted_pdf(), "is encrypted"),
    **{
        f"cut.{kind}": (lambda picture, kind=kind: (whole := encoded(picture, kind))[: len(whole) * 2 // 3], "damaged")
        for kind in ("png", "jpeg", "tiff", "bmp", "webp", "gif", "pdf")
    },
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_plan_gets_one_message_and_no_output(name, plan, tmp_path, capfd):
    make, cause = BAD_FILES[name]
    if make:
        (tmp_path / name).write_bytes(make(plan.picture))
    assert main(["digitize", str(tmp_path / name), "--output", str(tmp_path / "out.gpkg")]) == 1
    [message] = capfd.readouterr().err.splitlines()
    assert name in message
    assert cause in message
    assert {path.name for path in tmp_path.iterdir()} <= {name}


@pytest.mark.parametrize("side", [60_000, 28_000])
def test_a_small_file_that_claims_to_be_huge_is_refused_under_a_memory_cap(side, tmp_path):
    (tmp_path / "huge.png").write_bytes(claiming(side))
    done = subprocess.run(
        [*COMMAND, "digitize", tmp_path / "huge.png", "--output", tmp_path / "out.gpkg"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "the limit is" in done.stderr or "cut short" in done.stderr


def test_a_full_disk_leaves_the_earlier_result_intact(result):
    def nearly_full():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    before = {path: path.read_bytes() for path in result.parent.iterdir()}
    for output in (result, result.with_name("new.gpkg")):
        done = subprocess.run(
            [*COMMAND, "assemble", result, "--output", output],
            preexec_fn=nearly_full,
            capture_output=True,
            text=True,
            check=False,
        )
        assert (done.returncode, done.stderr.count("\n")) == (1, 1)
        assert "Cannot write" in done.stderr
    assert {path: path.read_bytes() for path in result.parent.iterdir()} == before


def test_outputs_that_cannot_be_written(result, picture):
    result.with_name("notes.gpkg").write_text("not a GeoPackage, but somebody's work" * 9)
    causes = {
        result / "below a file.gpkg": "Cannot write",
        result.with_suffix(".txt"): "ends in .gpkg",
        result.with_name("notes.gpkg"): "damaged",
    }
    for output, cause in causes.items():
        with pytest.raises(FloorgraphError, match=cause):
            run("digitize", picture, "--method", "ink", "--no-read-text", "--output", output)
    assert result.with_name("notes.gpkg").read_text().startswith("not a GeoPackage")


def test_a_result_from_a_newer_release_is_not_touched(result):
    write_layers(result, {"sheet": read_layer(result, "sheet").having({"format": np.array([99])})})
    with pytest.raises(FloorgraphError, match="newer Floorgraph"):
        run("assemble", result, "--output", result)


def test_a_result_that_is_being_edited_elsewhere_is_not_replaced(result):
    with closing(sqlite3.connect(result)) as editor:
        editor.execute("PRAGMA journal_mode = WAL")
        editor.execute("SELECT * FROM rooms").fetchall()
        with pytest.raises(FloorgraphError, match="open in another program"):
            run("assemble", result, "--output", result)


def outcomes(folder):
    with (folder / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["plan"]: (row["result"], row["outcome"]) for row in csv.DictReader(file)}


def test_a_folder_goes_on_past_a_bad_plan_and_then_does_only_what_has_changed(picture, tmp_path):
    plans, out = tmp_path / "plans", tmp_path / "out"
    plans.mkdir()
    shutil.copy(picture, plans / "a.png")
    shutil.copy(picture, plans / "=b.PNG")
    (plans / "bad.png").write_bytes(picture.read_bytes()[:3000])
    arguments = ["digitize", str(plans), "--no-read-text", "--output", str(out)]
    assert main(arguments) == 1
    assert outcomes(out) == {
        "a.png": ("a.gpkg", "done"),
        "'=b.PNG": ("'=b.gpkg", "done"),
        "bad.png": ("bad.gpkg", "failed"),
    }
    untouched = (out / "a.gpkg").stat().st_mtime_ns
    shutil.copy(picture, plans / "bad.png")
    Image.open(picture).save(plans / "a.jpg")
    assert main(arguments) == 0
    assert outcomes(out) == {
        "a.png": ("a.gpkg", "unchanged"),
        "a.jpg": ("a_jpg.gpkg", "done"),
        "'=b.PNG": ("'=b.gpkg", "unchanged"),
        "bad.png": ("bad.gpkg", "done"),
    }
    assert (out / "a.gpkg").stat().st_mtime_ns == untouched


@pytest.mark.parametrize("stop", ["kill", "terminate", "hang up"])
def test_stopping_the_engine_leaves_whole_files_and_no_process(stop, picture, first_result, tmp_path):
    for index in range(12):
        shutil.copy(picture, tmp_path / f"{index}.png")
    launcher = Path(floorgraph.__file__).with_name("engine.py")
    with subprocess.Popen(
        [sys.executable, "-P", launcher], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as engine:
        print(
            json.dumps(
                {"arguments": ["digitizefolder", str(tmp_path), "--no-read-text", "--output", str(tmp_path / "out")]}
            ),
            file=engine.stdin,
            flush=True,
        )
        assert "share" in engine.stdout.readline()
        family = [psutil.Process(engine.pid), *psutil.Process(engine.pid).children(recursive=True)]
        {"kill": engine.kill, "terminate": engine.terminate, "hang up": engine.stdin.close}[stop]()
        assert all(
            process.status() == psutil.STATUS_ZOMBIE for process in psutil.wait_procs(family, 20, lambda _: None)[1]
        )
    written = list((tmp_path / "out").glob("*.gpkg"))
    assert 0 < len(written) < 12
    assert all(len(read_layer(path, "rooms")) == len(read_layer(first_result, "rooms")) for path in written)
    assert not list((tmp_path / "out").glob(".floorgraph-*"))


ORPHANED_WRITER = """
import multiprocessing, pathlib, sys, time
from floorgraph.core.base.files import whole_file
from floorgraph.core.app.folders import _start_worker

def write():
    _start_worker(1)
    with whole_file(pathlib.Path(sys.argv[1])) as draft:
        print("writing", flush=True)
        multiprocessing.parent_process().join()
        time.sleep(0.3)
        draft.write_text("whole")

if __name__ == "__main__":
    multiprocessing.get_context("spawn").Process(target=write).start()
"""


def test_a_worker_that_is_writing_when_the_engine_is_killed_leaves_no_draft(tmp_path):
    (script := tmp_path / "writer.py").write_text(ORPHANED_WRITER)
    with subprocess.Popen([sys.executable, script, tmp_path / "out/a.txt"], stdout=subprocess.PIPE) as engine:
        assert engine.stdout.readline().strip() == b"writing"
        engine.kill()
        engine.communicate(timeout=20)  # the worker holds the pipe until it ends
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.txt"]
    assert (tmp_path / "out/a.txt").read_text() == "whole"
