"""QGIS styles for the layers, as QML. Both halves use this, so it needs only the standard library."""

import functools
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, tostring  # it only writes  # nosec B405

from . import schema
from .classes import CLASSES, class_name, colour
from .fields import is_hidden

CATEGORIES = "Symbology|Symbology3D|Labeling|Fields|Forms|AttributeTable"
CONFIDENCE_BANDS = [(0.0, 0.5, "#d7191c"), (0.5, 0.7, "#fd8d3c"), (0.7, 0.9, "#fed976"), (0.9, 1.0, "#c7e9c0")]
SEE_THROUGH = {"room": 130, "porch": 130, "outside": 0}  # opacity of 255, so that the drawing shows
OPACITY, ROOM_OPACITY = 200, 45  # rooms lie over the regions, whose colours must still show
WALL_HEIGHT_M = 2.7
LINES = {
    schema.EDGES: ("#5f3dc4", 110, "0.15"),
    schema.WALL_LINES: ("#e03131", 255, "0.4"),
    schema.ROUTES: ("#2f9e44", 255, "0.4"),
    schema.DIVIDERS: ("#d6336c", 255, "0.5"),
}
SEPARATE_LINE = ("#e03131", 255, "0.5")
MARKERS = {schema.NODES: ("circle", "#5f3dc4", "1.5"), schema.PROBLEMS: ("triangle", "#e03131", "4")}
# An estimated area must not pass for a measured one.
ROOM_LABEL = (
    """concat("number" || '\\n', wordwrap("name", 24) || '\\n', """
    """if("scale_source" = 'estimate', '≈ ' || round("area_m2"), format_number("area_m2", 1)) || ' m²')"""
)


def styles(layer: str, fields: list[str], classes: Iterable[object] = ()) -> dict[str, str]:
    """QML by style name, the default first. `classes` are the values in the layer's `class` column."""
    own = sorted({name for value in classes if (name := class_name(value))} - set(CLASSES))
    return _styles(layer, tuple(fields), tuple(own))


@functools.lru_cache(64)
def _styles(layer: str, fields: tuple[str, ...], own: tuple[str, ...]) -> dict[str, str]:
    listed = {
        schema.REGIONS: CLASSES,
        schema.ROOMS: ("room", "porch", "lift"),
        schema.WALLS: ("wall",),
        schema.OPENINGS: ("door", "window"),
    }
    if layer in listed and "class" in fields:
        renderers = {"Classes": _by_class([*listed[layer], *own], faint=layer == schema.ROOMS)}
    elif layer == schema.EDGES and "separate" in fields:
        renderers = {"Borders": _by_separation()}
    else:
        renderers = {"Plain": _single(layer.removeprefix(schema.UNMATCHED))}
    if layer == schema.REGIONS and "confidence" in fields:
        renderers["Confidence"] = _by_confidence()
    return {name: _document(renderer, fields, layer) for name, renderer in renderers.items()}


def _document(renderer: Element, fields: tuple[str, ...], layer: str) -> str:
    labelled = layer == schema.ROOMS
    root = Element("qgis", version="3.40.0", styleCategories=CATEGORIES, labelsEnabled=str(int(labelled)))
    root.append(renderer)
    if layer == schema.WALLS and "area_m2" in fields:
        _extrusion(root)
    if labelled:
        settings = SubElement(SubElement(root, "labeling", type="simple"), "settings")
        text = SubElement(
            settings, "text-style", fieldName=ROOM_LABEL, isExpression="1", fontSize="8", textColor="20,20,20,255"
        )
        # The plan's own lettering lies just beneath.
        SubElement(
            text,
            "background",
            shapeDraw="1",
            shapeType="0",
            shapeSizeX="0.8",
            shapeSizeY="0.4",
            shapeSizeUnit="MM",
            shapeFillColor="255,255,255,235",
            shapeBorderWidth="0",
            shapeBorderColor="255,255,255,0",
        )
        SubElement(settings, "text-format", multilineAlign="1")
        SubElement(settings, "placement", placement="4")
    widgets = SubElement(root, "fieldConfiguration")
    columns = SubElement(SubElement(root, "attributetableconfig"), "columns")
    for name in fields:
        hidden = is_hidden(name)
        SubElement(columns, "column", name=name, type="field", hidden=str(int(hidden)), width="-1")
        if hidden or name == "class":
            widget = SubElement(
                SubElement(widgets, "field", name=name), "editWidget", type="Hidden" if hidden else "UniqueValues"
            )
            options = SubElement(SubElement(widget, "config"), "Option", type="Map")
            SubElement(options, "Option", name="Editable", type="bool", value="true")
        elif name == "separate":
            SubElement(SubElement(widgets, "field", name=name), "editWidget", type="CheckBox")
    return tostring(root, encoding="unicode")


def _rgba(hexadecimal: str, opacity: int) -> str:
    return ",".join(map(str, [*bytes.fromhex(hexadecimal[1:]), opacity]))


def _symbol(symbols: Element, kind: str, **properties: str) -> str:
    number = str(len(symbols))
    layer = SubElement(
        SubElement(symbols, "symbol", name=number, type=kind), "layer", {"class": f"Simple{kind.title()}"}
    )
    options = SubElement(layer, "Option", type="Map")
    for key, value in properties.items():
        SubElement(options, "Option", name=key, type="QString", value=value)
    return number


def _fill(symbols: Element, hexadecimal: str, opacity: int) -> str:
    outline = _rgba("#30343c", 150 * bool(opacity))
    return _symbol(symbols, "fill", color=_rgba(hexadecimal, opacity), outline_color=outline, outline_width="0.1")


def _by_class(classes: list[str], faint: bool) -> Element:
    renderer = Element("renderer-v2", type="categorizedSymbol", attr='lower(trim("class"))')
    categories, symbols = SubElement(renderer, "categories"), SubElement(renderer, "symbols")
    for name in classes:
        symbol = _fill(symbols, colour(name), ROOM_OPACITY if faint else SEE_THROUGH.get(name, OPACITY))
        SubElement(categories, "category", value=name, label=name, symbol=symbol, render="true", type="string")
    rest = _fill(symbols, "#b0b0b0", 70)
    SubElement(categories, "category", value="", label="other or none", symbol=rest, render="true", type="string")
    return renderer


def _by_confidence() -> Element:
    renderer = Element("renderer-v2", type="graduatedSymbol", attr='if("checked", 1, "confidence")')
    ranges, symbols = SubElement(renderer, "ranges"), SubElement(renderer, "symbols")
    for low, high, shade in CONFIDENCE_BANDS:
        symbol = _fill(symbols, shade, OPACITY if high < 1 else 50)
        SubElement(
            ranges,
            "range",
            lower=str(low),
            upper=str(high),
            label=f"{low:.0%} to {high:.0%}",
            symbol=symbol,
            render="true",
        )
    return renderer


def _by_separation() -> Element:
    renderer = Element("renderer-v2", type="categorizedSymbol", attr='if("separate", 1, 0)')
    categories, symbols = SubElement(renderer, "categories"), SubElement(renderer, "symbols")
    for value, label, (shade, opacity, width) in (
        ("1", "separate rooms", SEPARATE_LINE),
        ("0", "neighbours", LINES[schema.EDGES]),
    ):
        symbol = _symbol(symbols, "line", line_color=_rgba(shade, opacity), line_width=width)
        SubElement(categories, "category", value=value, label=label, symbol=symbol, render="true", type="string")
    return renderer


def _single(layer: str) -> Element:
    renderer = Element("renderer-v2", type="singleSymbol")
    symbols = SubElement(renderer, "symbols")
    if layer in LINES:
        _symbol(symbols, "line", line_color=_rgba(*LINES[layer][:2]), line_width=LINES[layer][2])
    elif layer in MARKERS:
        name, shade, size = MARKERS[layer]
        _symbol(symbols, "marker", name=name, color=_rgba(shade, 255), outline_color=_rgba("#ffffff", 255), size=size)
    else:
        _fill(symbols, "#d7191c", {schema.SHEET: 0, schema.TEXTS: 40}.get(layer, 120))
    return renderer


def _extrusion(root: Element) -> None:
    """`area_m2` tells how long a metre is in the layer's units."""
    symbol = SubElement(SubElement(root, "renderer-3d", type="vector"), "symbol", type="polygon", material_type="phong")
    SubElement(
        symbol,
        "data",
        {"extrusion-height": str(WALL_HEIGHT_M), "alt-clamping": "relative", "culling-mode": "no-culling"},
    )
    SubElement(
        symbol,
        "material",
        diffuse="225,222,215,255",
        ambient="110,110,110,255",
        specular="0,0,0,255",
        shininess="0",
        opacity="1",
    )
    SubElement(symbol, "edges", enabled="1", width="1", color="60,60,60,255")
    option = SubElement(SubElement(symbol, "data-defined-properties"), "Option", type="Map")
    height = SubElement(
        SubElement(option, "Option", name="properties", type="Map"), "Option", name="extrusionHeight", type="Map"
    )
    expression = f'{WALL_HEIGHT_M} * coalesce(sqrt(area($geometry) / "area_m2"), 1)'
    for name, kind, value in (("active", "bool", "true"), ("expression", "QString", expression), ("type", "int", "3")):
        SubElement(height, "Option", name=name, type=kind, value=value)
