"""Make the engine's Python environment, and find one. It has only the standard library to do that with."""

import os
import queue
import re
import shutil
import subprocess  # it runs Python and pip, without a shell  # nosec B404
import sys
import threading
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path
from typing import IO

from ..base.errors import FloorgraphError
from ..base.files import RESOURCES
from ..base.progress import Progress, within

LOCK, OPTIONAL_LOCK = RESOURCES / "requirements.txt", RESOURCES / "requirements-variants.txt"
STAMP = "floorgraph-requirements.txt"  # a copy of the lock, written last
BASE = "floorgraph-python.txt"  # what set-up made the environment from; one without it is never emptied
MODULES = (
    "cv2",
    "networkx",
    "pyogrio",
    "pypdf",
    "pypdfium2",
    "rapidocr",
    "rasterio",
    "safetensors",
    "scipy",
    "shapely",
    "torch",
)
OLDEST_PYTHON = (3, 11)
SPARE_PYTHON = "python3.11"  # every package has a wheel for it
TORCH_INDEX, CUDA_BUILD = "https://download.pytorch.org/whl", "cu130"
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
QGIS_VARIABLES = ("PYTHON", "PROJ_", "GDAL_", "GEOTIFF_", "QT_", "OGR_", "CPL_")


class State(Enum):
    MISSING = auto()
    OUTDATED = auto()
    READY = auto()


def state_of(folder: Path) -> State:
    if not (folder / STAMP).is_file() or not python_in(folder).is_file():
        return State.MISSING
    return State.READY if (folder / STAMP).read_text("utf-8") == LOCK.read_text("utf-8") else State.OUTDATED


def python_in(folder: Path, platform: str = sys.platform) -> Path:
    return folder / "Scripts" / "python.exe" if platform == "win32" else folder / "bin" / "python"


def engine_variables(inherited: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Without those that point at QGIS's own Python, PROJ and GDAL, which the engine's wheels would trip over."""
    return {name: value for name, value in inherited.items() if not name.startswith(QGIS_VARIABLES)}


def own_python(platform: str = sys.platform, executable: str = sys.executable, prefix: str = sys.base_prefix) -> Path:
    """The Python that QGIS came with. Inside QGIS, `sys.executable` is often QGIS itself."""
    beside, name = Path(executable).parent, "python{}.{}".format(*sys.version_info)
    candidates = {
        "win32": [
            Path(prefix, "python.exe"),
            beside / "python3.exe",
            beside / "python.exe",
        ],  # OSGeo4W: apps/Python3xx, bin
        "darwin": [
            beside / "bin" / "python3",
            beside / "python",
            beside / name,
            Path(prefix, "bin", "python3"),
        ],  # in QGIS.app
    }.get(platform, [Path(prefix, "bin", name), Path(prefix, "bin", "python3")])
    if Path(executable).name.lower().startswith("python"):
        candidates.insert(0, Path(executable))
    found = next((candidate for candidate in candidates if candidate.is_file()), None)
    if found is None:
        raise FloorgraphError("Cannot find QGIS's Python. Give a Python 3.11 or later as PYTHON.")
    return found


def set_up(
    folder: Path, python: Path | None, wheels: Path | None, proxy: str | None, gpu: bool, progress: Progress
) -> None:
    """Running it again carries on from wherever it was stopped."""
    if folder.is_dir() and any(folder.iterdir()) and not (folder / "pyvenv.cfg").is_file():
        raise FloorgraphError(f"{folder} holds other files. Choose an empty folder for the engine.")
    # QGIS's own Python may need QGIS's variables to start. The environment made from it does not.
    base, outer = (python, engine_variables()) if python else (own_python(), dict(os.environ))
    try:
        _build(folder, base, outer, wheels, proxy, gpu, progress)
    except Failure as failure:
        if python or not (spare := shutil.which(SPARE_PYTHON)) or Path(spare).resolve() == base.resolve():
            raise
        progress(0, f"QGIS's Python will not do, so {spare} is tried. {failure}")
        _build(folder, Path(spare), engine_variables(), wheels, proxy, gpu, progress)


def _build(
    folder: Path,
    base: Path,
    outer: dict[str, str],
    wheels: Path | None,
    proxy: str | None,
    gpu: bool,
    progress: Progress,
) -> None:
    too_old = f"{base} is older than Python 3.11, or does not run. Give a Python 3.11 or later as PYTHON."
    _call([str(base), "-c", f"import sys; sys.exit(sys.version_info < {OLDEST_PYTHON})"], outer, progress, too_old)
    (folder / STAMP).unlink(missing_ok=True)
    progress(0.01, f"Making the engine's environment in {folder}.")
    fresh = not (folder / "pyvenv.cfg").exists()
    other_base = (folder / BASE).is_file() and (folder / BASE).read_text("utf-8") != str(base)
    _call(
        [str(base), "-m", "venv", *["--clear"] * other_base, str(folder)],
        outer,
        within(progress, 0.01, 0.05),
        "Cannot make a virtual environment.",
    )
    if fresh or other_base:
        (folder / BASE).write_text(str(base), "utf-8")

    # The proxy goes in a variable, since its password would show in a list of processes.
    variables = engine_variables() | ({"PIP_PROXY": proxy} if proxy else {})
    pip = [str(python_in(folder)), "-m", "pip", "install", "--only-binary=:all:", "--progress-bar=off"]
    pip += ["--no-index", f"--find-links={wheels}"] if wheels else []
    failed = "Cannot install the engine's packages. Check the network and the proxy, or give a folder of wheels."
    if wheels:
        failed = f"Cannot install from {wheels}. It needs a wheel of every package, for this system and for {base}."
    torch = re.findall(r"^torch==\S+", LOCK.read_text("utf-8"), re.MULTILINE)[0]
    progress(0.05, "Installing PyTorch.")
    build = torch_build(gpu)
    wanted = [*pip, f"{torch}+{build}" if build else torch]
    try:
        _call(wanted, variables, within(progress, 0.05, 0.35), failed)
    except Failure:
        if wheels or not build:
            raise
        # Unless a mirror has them, such builds are only on PyTorch's own index.
        _call([*wanted, f"--extra-index-url={TORCH_INDEX}/{build}"], variables, within(progress, 0.05, 0.35), failed)
    pip.append("--no-deps")  # the lock lists everything, and rapidocr would bring a second OpenCV
    progress(0.35, "Installing the other packages.")
    _call([*pip, "-r", str(LOCK)], variables, within(progress, 0.35, 0.9), failed)
    try:
        _call([*pip, "-r", str(OPTIONAL_LOCK)], variables, within(progress, 0.9, 0.95), "")
    except Failure:
        progress(0.95, "DGL has no wheel for this Python, so the paper's ten networks are left out. All else works.")
    check = [str(python_in(folder)), "-c", f"import {', '.join(MODULES)}"]
    _call(check, variables, within(progress, 0.95, 1), "The packages were installed but do not load.")
    shutil.copyfile(LOCK, folder / STAMP)
    progress(1, f"The engine is ready: {python_in(folder)}")


def torch_build(gpu: bool, platform: str = sys.platform) -> str | None:
    """None for PyPI's, which brings gigabytes of CUDA on Linux and has none elsewhere."""
    if platform == "darwin" or (platform == "win32" and not gpu):
        return None
    return CUDA_BUILD if gpu else "cpu"


class Failure(FloorgraphError):
    """A program ended badly."""


def _call(command: list[str], variables: dict[str, str], progress: Progress, failure: str) -> None:
    """`progress` is called often, and may raise to cancel."""
    try:
        process = subprocess.Popen(  # nosec B603
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=variables,
            encoding="utf-8", errors="replace", creationflags=NO_WINDOW,
        )  # fmt: skip
    except OSError as error:
        raise Failure(f"{failure} {error.strerror}.") from error
    lines: queue.Queue[str | None] = queue.Queue()

    def relay(pipe: IO[str]) -> None:
        with pipe:
            for line in pipe:
                lines.put(line)
        lines.put(None)

    threading.Thread(target=relay, args=(process.stdout,), daemon=True).start()
    collected, last = 0, ""
    try:
        while True:
            try:
                if (line := lines.get(timeout=0.1)) is None:
                    break
            except queue.Empty:
                line = ""
            fetching = line.startswith(("Collecting", "Installing collected"))
            collected, last = collected + fetching, line.strip() or last
            progress(collected / (collected + 25), line.split(" (from")[0].strip()[:100] if fetching else "")
        if process.wait():
            raise Failure(f"{failure} {last}".strip())
    finally:
        process.kill()
        process.wait()


if __name__ == "__main__":  # for `make setup`
    set_up(Path(sys.argv[1]), Path(sys.executable), None, None, False, lambda _, line: print(line) if line else None)
