from ..base.interface import Command, Kind, Parameter
from ..base.progress import Progress
from . import common, digitize
from .options import PlaceOptions


def run(options: PlaceOptions, progress: Progress) -> dict[str, float]:
    from .jobs.place import place_file

    return {"MISFIT": place_file(options, progress)}


COMMAND = Command(
    "place",
    "Place result",
    common.ONWARDS,
    "Moves every layer of a result, and a copy of its picture, onto the map or into metres. Give control points, "
    "a building footprint or another storey to fit, or only a scale. The plan is moved, turned and scaled evenly, "
    "so right angles stay right. A scale that you give, or gave before, is kept. The misfit is in metres.",
    (
        Parameter("INPUT", Kind.RESULT, "Result", "A GeoPackage from `digitize` or `assemble`, or any of its layers."),
        Parameter(
            "POINTS",
            Kind.FILE,
            "Control points",
            "A .points file from QGIS's georeferencer.",
            optional=True,
            choices={".points": "Control points", ".csv": "CSV"},
        ),
        Parameter(
            "FOOTPRINT",
            Kind.POLYGONS,
            "Building footprint",
            "One building. It must not be symmetric.",
            optional=True,
            layer="footprint",
        ),
        Parameter(
            "STOREY", Kind.RESULT, "Storey that is already placed", "Its outline must be much the same.", optional=True
        ),
        Parameter("LEVEL", Kind.INTEGER, "Level", "For all of its rooms.", optional=True),
        Parameter(
            "DRAWING",
            Kind.INTEGER,
            "Drawing",
            "To take one storey from a sheet of several.",
            optional=True,
            advanced=True,
            minimum=1,
        ),
        Parameter(
            "CRS", Kind.CRS, "CRS of the control points", "Where their file names none.", optional=True, advanced=True
        ),
        *common.SCALE,
        *common.TWO_POINTS,
        Parameter("OUTPUT", Kind.NEW_RESULT, "Placed result", "The picture goes beside it, as NAME.page.tif."),
    ),
    PlaceOptions,
    run,
    layers=digitize.COMMAND.layers,
    figures={"MISFIT": "Misfit in metres"},
)
