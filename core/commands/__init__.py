"""One file per algorithm. QGIS imports these to list them, so each imports the engine only when it runs."""

import importlib

from ..base.interface import Command

NAMES = (
    *("digitize", "digitizefolder"),
    *("vectorize", "buildgraph", "classify", "assemble", "detectwalls"),
    *("transferlabels", "train", "evaluate"),
    *("place", "export"),
)
COMMANDS: dict[str, Command] = {name: importlib.import_module(f".{name}", __name__).COMMAND for name in NAMES}
