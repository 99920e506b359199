"""Files that are there when they are read, and whole when they appear."""

import configparser
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import FloorgraphError

RESOURCES = Path(__file__).resolve().parents[2] / "resources"
SAMPLE_PLAN = RESOURCES / "sample.png"
WRITING = threading.RLock()  # whoever holds it can end the process without leaving a draft behind


def version() -> str:
    metadata = configparser.ConfigParser()
    metadata.read(RESOURCES.with_name("metadata.txt"), encoding="utf-8")
    return metadata["general"]["version"]


def require_file(path: Path) -> None:
    if path.is_dir():
        raise FloorgraphError(f"{path} is a folder, and a file is needed here.")
    if not path.exists():
        raise FloorgraphError(f"{path} does not exist.")
    if not os.access(path, os.R_OK):
        raise FloorgraphError(f"You have no permission to read {path}.")
    if path.stat().st_size == 0:
        raise FloorgraphError(f"{path.name} is empty: it has no bytes.")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A path to write to. It becomes `path`, with any sidecar files, only if the block ends well."""
    if path.is_dir():
        raise FloorgraphError(f"{path} is a folder. Give the name of a file to write.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with WRITING, tempfile.TemporaryDirectory(prefix=".floorgraph-", dir=path.parent) as folder:
            yield Path(folder, path.name)
            for written in Path(folder).iterdir():
                with written.open("rb+") as file:
                    os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
                written.replace(path.with_name(written.name))
    except OSError as error:
        raise FloorgraphError(f"Cannot write {path}: {error.strerror or error}.") from error
