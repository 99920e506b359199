"""Parameters that several algorithms share."""

from ..base import schema
from ..base.choices import EDITIONS, METHODS
from ..base.interface import Kind, Parameter
from ..base.roles import WORDS

ONE_STEP, STAGES, LEARNING, ONWARDS = "Digitize", "Stages", "Train", "Place and export"

PLAN = Parameter("INPUT", Kind.PLAN, "Plan", "A raster layer, an image or a PDF.")
REGIONS = Parameter(
    "INPUT", Kind.POLYGONS, "Regions", "A polygon layer. Its `plan` field tells plans apart.", layer=schema.REGIONS
)
PAGE = Parameter(
    "PAGE", Kind.INTEGER, "Page", "Of a PDF or TIFF with several, from 1.", optional=True, advanced=True, minimum=1
)
MODEL_TYPES = {".safetensors": "Floorgraph model"}
MODEL = (
    Parameter("EDITION", Kind.CHOICE, "Built-in model", default="default", choices=EDITIONS),
    Parameter(
        "MODEL",
        Kind.MODEL,
        "Your own model",
        "A file that `train` wrote, used instead.",
        optional=True,
        choices=MODEL_TYPES,
    ),
)
RESULT = Parameter(
    "OUTPUT", Kind.NEW_RESULT, "Result", "A GeoPackage. If it exists, your edits and other layers are kept."
)
NEW_REGIONS = Parameter("OUTPUT", Kind.NEW_LAYER, "Regions", layer=schema.REGIONS)
ROLES = Parameter(
    "ROLES",
    Kind.TEXT,
    "Roles of your own classes",
    f"As in `corridor=space, hatch=window`. The roles are {', '.join(WORDS)}. An opening is a way through, and a "
    "window is not. A class without a role stands on the floor. The result remembers them.",
    optional=True,
    advanced=True,
)
SCALE = (
    Parameter("PIXELS_PER_METRE", Kind.NUMBER, "Pixels per metre", optional=True, advanced=True, minimum=1e-6),
    Parameter(
        "DRAWING_SCALE",
        Kind.NUMBER,
        "Drawing scale, 1 to",
        "100 for 1:100. It needs the file's resolution.",
        optional=True,
        minimum=0.1,
    ),
    Parameter(
        "DPI",
        Kind.NUMBER,
        "Resolution in dots per inch",
        "For DRAWING_SCALE, where the file has none.",
        optional=True,
        advanced=True,
        minimum=1,
    ),
)
TWO_POINTS = (
    Parameter("POINT_A", Kind.POINT, "Known distance: from", "`x,y` on the plan.", optional=True, advanced=True),
    Parameter("POINT_B", Kind.POINT, "Known distance: to", optional=True, advanced=True),
    Parameter("DISTANCE", Kind.NUMBER, "Known distance in metres", optional=True, advanced=True, minimum=1e-3),
)
DIVIDERS = Parameter(
    "DIVIDERS",
    Kind.LINES,
    "Room dividers",
    "Lines that split a room without making a wall. The result keeps them.",
    optional=True,
    advanced=True,
    layer=schema.DIVIDERS,
)
READ_TEXT = Parameter("READ_TEXT", Kind.SWITCH, "Read room names, numbers and areas", default=True)
NAMING = (
    READ_TEXT,
    Parameter(
        "VOCABULARY",
        Kind.FILE,
        "More words for room types",
        "A text file of lines like `office: cubicle, pod`.",
        optional=True,
        advanced=True,
    ),
    Parameter(
        "LEVELS",
        Kind.TEXT,
        "Levels",
        "The storey's level, or one for each separate drawing in reading order, as in `0,1`.",
        optional=True,
        advanced=True,
    ),
    ROLES,
)
TRACING = (
    Parameter(
        "METHOD", Kind.CHOICE, "Method", "How the sheet is cut into regions.", "hints", advanced=True, choices=METHODS
    ),
    Parameter(
        "LINE_THICKNESS",
        Kind.NUMBER,
        "Line thickness in pixels",
        "Ink up to this thick is a border between regions, and thicker ink is a region. "
        "Found from the plan if not set.",
        optional=True,
        advanced=True,
        minimum=1,
    ),
    Parameter(
        "MIN_AREA",
        Kind.NUMBER,
        "Minimum area in pixels",
        "Smaller regions join a neighbour. Found from the plan if not set.",
        optional=True,
        advanced=True,
        minimum=1,
    ),
)
ONE_PLAN = (
    PAGE,
    Parameter(
        "CUTS",
        Kind.SHAPES,
        "Cuts",
        "Lines or polygons to cut regions along, such as a door that was missed.",
        optional=True,
        advanced=True,
        layer=schema.WALLS,
    ),
    Parameter(
        "EXTENT",
        Kind.EXTENT,
        "Extent to work within",
        "`xmin,xmax,ymin,ymax`. It adds to any that the result has.",
        optional=True,
        advanced=True,
    ),
    Parameter(
        "WITHIN",
        Kind.POLYGONS,
        "Polygons to work within",
        "The rest of the sheet, such as a title block, is taken as blank.",
        optional=True,
        advanced=True,
    ),
    Parameter(
        "CRS",
        Kind.CRS,
        "CRS of the plan",
        "For a georeferenced plan whose file names none. A raster layer's own is used.",
        optional=True,
        advanced=True,
    ),
)
