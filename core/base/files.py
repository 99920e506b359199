"""Files that are there when they are read, and whole when they appear."""

import configparser
import hashlib
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from .errors import FloorgraphError

RESOURCES = Path(__file__).resolve().parents[2] / "resources"
SAMPLE_PLAN = RESOURCES / "sample.png"
WRITING = threading.RLock()  # whoever holds it can end the process without leaving a draft behind
# Files that QGIS has open, each with a folder where its new version is left for QGIS to put in place.
STAGING: ContextVar[Mapping[Path, Path] | None] = ContextVar("staging", default=None)
LONGEST_NAME = 230  # bytes; file systems take 255, and sidecars add to a name
UNDECODED = re.compile("[\udc80-\udcff]")  # how Python holds the bytes of a name that is not UTF-8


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


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def readable(name: str) -> str:
    """A file's name as text that can be stored. Bytes that are not UTF-8 are taken as Latin-1."""
    return UNDECODED.sub(lambda byte: chr(ord(byte[0]) - 0xDC00), name)


def shortened(stem: str) -> str:
    """Short enough to take any ending, and still unlike any other."""
    whole = os.fsencode(stem)
    if len(whole) <= LONGEST_NAME:
        return stem
    return f"{whole[: LONGEST_NAME - 9].decode(errors='ignore')}~{hashlib.sha256(whole).hexdigest()[:8]}"


@contextmanager
def plainly_named(path: Path, syntax: str = "", writing: bool = False) -> Iterator[Path]:
    """The file for a library that takes only UTF-8, and reads the characters in `syntax` as more than a name.

    Where it must be, that is a copy with its sidecars, which is copied back after `writing`.
    """

    def is_plain(path: Path) -> bool:
        short = len(os.fsencode(path.stem)) <= LONGEST_NAME
        return short and not UNDECODED.search(str(path)) and not set(syntax) & set(str(path))

    def copy(source: Path, target: Path) -> None:
        for file in source.parent.iterdir():
            if file.name.startswith(f"{source.stem}.") and file.is_file():
                shutil.copyfile(file, target.with_name(target.stem + file.name.removeprefix(source.stem)))

    if is_plain(path := path.absolute()):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        if not is_plain(alias := Path(folder, f"file{path.suffix}")):
            raise FloorgraphError(f"Cannot use {path}. Give it a plainer name, without any of {syntax.strip()}")
        copy(path, alias)
        yield alias
        if writing:
            copy(alias, path)


@contextmanager
def whole_file(path: Path, last_check: Callable[[], None] = lambda: None) -> Iterator[Path]:
    """A path to write to. It becomes `path`, with any sidecars, only if the block and `last_check` end well."""
    try:
        target = path.resolve()  # a symbolic link stays one
        if target.is_dir():
            raise FloorgraphError(f"{path} is a folder. Give the name of a file to write.")
        if target.exists() and not os.access(target, os.W_OK):
            raise FloorgraphError(f"Cannot write {path}: it is read-only.")
        if staging := (STAGING.get() or {}).get(target):
            yield staging / target.name
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with WRITING, tempfile.TemporaryDirectory(prefix=".floorgraph-", dir=target.parent) as folder:
            yield (draft := Path(folder, path.name))
            for written in draft.parent.iterdir():
                with written.open("rb+") as file:
                    os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
            last_check()
            install_sidecars(draft, target)
            _install(draft, target, target)
    except OSError as error:
        raise FloorgraphError(f"Cannot write {path}: {error.strerror or error}.") from error


def install_sidecars(draft: Path, target: Path) -> None:
    """Move whatever lies beside a draft to beside its target."""
    for sidecar in set(draft.parent.iterdir()) - {draft}:
        own = target.with_name(sidecar.name).resolve()
        _install(sidecar, own, own if own.exists() else target)


def _install(draft: Path, target: Path, model: Path) -> None:
    """It is as private as `model`, and has its owner as far as the system lets it."""
    if model.exists():
        if hasattr(os, "chown"):
            for owner in ((-1, model.stat().st_gid), (model.stat().st_uid, -1)):
                with suppress(PermissionError):
                    os.chown(draft, *owner)
        with suppress(PermissionError):  # some network drives have no modes
            shutil.copymode(model, draft)
    if draft.stat().st_dev == target.parent.stat().st_dev:
        draft.replace(target)
    else:
        with whole_file(target) as near:
            shutil.copy(draft, near)
