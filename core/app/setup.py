from dataclasses import dataclass
from pathlib import Path

from ..base.errors import FloorgraphError
from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress


@dataclass(frozen=True, kw_only=True)
class Options:
    gpu: bool
    wheels: Path | None
    python: Path | None
    proxy: str | None
    folder: Path | None


def run(options: Options, progress: Progress) -> None:
    from .environment import set_up

    if options.folder is None:
        raise FloorgraphError("Say where the engine is to go, with --folder.")
    set_up(options.folder, options.python, options.wheels, options.proxy, options.gpu, progress)


COMMAND = Command(
    "setup",
    "Set up the engine",
    "Set up",
    "Installs the packages that Floorgraph computes with into a Python environment of their own, and leaves QGIS's "
    "Python as it is. It downloads about 500 MB and takes a few minutes, once. If it is interrupted, run it again.",
    (
        Parameter("GPU", Kind.SWITCH, "Use an NVIDIA GPU", "Downloads about 3 GB more.", default=False),
        Parameter(
            "WHEELS",
            Kind.FOLDER,
            "Folder of wheels",
            "Install from here, without the network.",
            optional=True,
            advanced=True,
        ),
        Parameter(
            "PYTHON",
            Kind.FILE,
            "Python to build on",
            "3.11 or later. QGIS's own if not set.",
            optional=True,
            advanced=True,
        ),
        Parameter(
            "PROXY", Kind.TEXT, "Proxy", "As `http://host:port`. QGIS's own if not set.", optional=True, advanced=True
        ),
        Parameter(
            "FOLDER",
            Kind.FOLDER,
            "Folder for the engine",
            "In the QGIS profile if not set. For any other, give its Python in the Processing options.",
            optional=True,
            advanced=True,
        ),
    ),
    Options,
    run,
)
