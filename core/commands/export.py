import importlib
import re
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import FloorgraphError
from ..base.interface import Command, Kind, Parameter
from ..base.locations import Location
from ..base.progress import Progress
from . import common
from .options import parse_levels

FORMATS = {  # the title, and the module and function in `core.exports` that write it
    ".xlsx": ("Room schedule", "schedule", "write_workbook"),
    ".csv": ("Room schedule as CSV", "schedule", "write_csv"),
    ".gml": ("IndoorGML", "indoorgml", "write_indoorgml"),
    ".zip": ("IMDF", "imdf", "write_imdf"),
    ".ifc": ("IFC4", "ifc", "write_ifc"),
    ".dxf": ("DXF", "dxf", "write_dxf"),
    ".glb": ("glTF", "gltf", "write_gltf"),
    ".graphml": ("GraphML", "graphml", "write_graphml"),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    input: list[Location]
    levels: str | None
    heights: str
    name: str | None
    address: str | None
    language: str
    output: Path


def run(options: Options, progress: Progress) -> None:
    from ..base.files import readable, whole_file
    from ..exports.building import building_from
    from ..results.result_file import read_whole_result

    suffix = options.output.suffix.lower()
    if suffix not in FORMATS:
        raise FloorgraphError(
            f"Cannot tell the format of {options.output.name}. End its name in one of {', '.join(FORMATS)}."
        )
    module = importlib.import_module(f"..exports.{FORMATS[suffix][1]}", __package__)
    details = (module.parse_address(options.address), options.language) if suffix == ".zip" else ()
    paths = [source.path for source in options.input]
    results = [read_whole_result(path) for path in paths]
    building = building_from(
        options.name or readable(paths[0].stem), results, parse_levels(options.levels), _heights(options.heights)
    )
    with whole_file(options.output) as draft:
        getattr(module, FORMATS[suffix][2])(building, draft, *details)
    progress(1, building.scale_note)
    if len(building.storeys) > 1 and not building.links:
        progress(1, "No stairs or lifts line up between the storeys, so nothing links them. Are they all placed?")
    if suffix == ".zip" and not options.address:
        progress(1, "IMDF requires an address, so it says Unknown. Give one with ADDRESS.")


def _heights(text: str) -> list[float]:
    parts = re.split(r"[,;\s]+", text.strip())
    if not all(re.fullmatch(r"\d+(\.\d+)?", part) and float(part) >= 1 for part in parts):
        raise FloorgraphError(f'Cannot read the heights "{text}". Give metres with a decimal point, as in 3.5,3.')
    return [float(part) for part in parts]


COMMAND = Command(
    "export",
    "Export",
    common.ONWARDS,
    "Writes results, one for each storey, in the format that the output's name ends in: a room schedule (.xlsx, .csv), "
    "IndoorGML (.gml), IMDF (.zip), IFC4 (.ifc), DXF (.dxf), glTF (.glb) or the graph of rooms (.graphml). "
    "Place the storeys first, so that they lie over each other. IMDF needs them on the map.",
    (
        Parameter("INPUT", Kind.RESULTS, "Results", "GeoPackages from `digitize`, `assemble` or `place`."),
        Parameter(
            "LEVELS",
            Kind.TEXT,
            "Levels",
            "One for each result, as in `-1,0,1`. Otherwise the rooms' own, or their order.",
            optional=True,
        ),
        Parameter(
            "HEIGHTS",
            Kind.TEXT,
            "Storey heights in metres",
            "Floor to floor: one for all, or one each from the bottom.",
            "3",
        ),
        Parameter("NAME", Kind.TEXT, "Building's name", "The first file's if not set.", optional=True, advanced=True),
        Parameter(
            "ADDRESS",
            Kind.TEXT,
            "Address, for IMDF",
            "As in `1 High Street, Oxford, GB`.",
            optional=True,
            advanced=True,
        ),
        Parameter("LANGUAGE", Kind.TEXT, "Language of the names, for IMDF", default="en", advanced=True),
        Parameter(
            "OUTPUT", Kind.NEW_FILE, "Output", choices={suffix: details[0] for suffix, details in FORMATS.items()}
        ),
    ),
    Options,
    run,
)
