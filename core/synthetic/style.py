"""The conventions that one draughtsman would keep across a sheet."""

import colorsys
from dataclasses import dataclass, replace

from .chance import Chance

Colour = tuple[int, int, int]
WHITE: Colour = (255, 255, 255)


@dataclass(frozen=True)
class WallStyle:
    notation: str  # solid, filled, hollow, hatched, crossed, stippled or layered
    colour: Colour
    spacing: float = 0.1  # metres between hatch lines


@dataclass(frozen=True)
class Style:
    """The defaults are a plain, clean drawing. Lengths are in metres."""

    outer_walls: WallStyle = WallStyle("solid", (0, 0, 0))
    inner_walls: WallStyle = WallStyle("solid", (0, 0, 0))
    paper: Colour = WHITE
    ink: Colour = (0, 0, 0)
    faint_ink: Colour = (70, 70, 70)
    opening_ink: Colour = (0, 0, 0)
    wall_ink: Colour = (0, 0, 0)
    pen: float = 0.015
    wall_pen: float = 0.02
    door_degrees: float = 90
    door_arc: str = "solid"  # solid, dashed, chord, filled or none
    thick_leaves: bool = False
    slider: str = "two leaves"  # two leaves, one line, surface or pocket
    thresholds: int = 0  # lines across a doorway
    frames: bool = False
    window: str = "three lines"
    glass: Colour = WHITE
    sills: bool = False
    mullions: bool = False
    radiators: bool = False
    furniture: str = "full"  # bare, fitted, full or crowded
    furniture_fill: Colour | None = None
    floors: str = "plain"  # plain, tinted, corridors, pastel, vivid, dark, ruled or boarded
    floors_on_top: bool = False  # as on a space-allocation map, whose colours hide the swings
    swings_on_top: bool = False
    shadow: float = 0.0  # how far walls cast one
    tiles: bool = False
    lettering: str = "names and areas"  # none, names, names and areas, numbers or all
    language: str = "en"
    overflowing: bool = False  # names keep their size in small rooms, and run over the walls
    font: int = 0  # 0 is an outline font, the others are plotter fonts
    text_height: float = 0.22
    dimensions: bool = True
    title_block: bool = True
    clutter: float = 0.0  # how likely each kind of overlaid line is
    bold: bool = False
    letter_width: float = 1.0
    captions_in_corners: bool = False
    furniture_on_top: bool = False  # of the walls, and not quite in its place
    backdrop: Colour | None = None  # of the sheet around the building
    signs: float = 0.0  # their size, on an escape plan


def shade(level: float) -> Colour:
    return (round(level),) * 3


def hue(chance: Chance, lightness: tuple[float, float], saturation: tuple[float, float] = (0.25, 0.9)) -> Colour:
    parts = colorsys.hls_to_rgb(chance.random(), chance.uniform(*lightness), chance.uniform(*saturation))
    red, green, blue = (round(255 * part) for part in parts)
    return red, green, blue


def random_style(chance: Chance) -> Style:
    ink = shade(chance.uniform(0, 60)) if chance.happens(0.88) else hue(chance, (0.15, 0.4))
    outer = _wall_style(chance, ink)
    plainer = chance.choice([WallStyle("hollow", ink), WallStyle("solid", ink), _wall_style(chance, ink)])
    pen = chance.uniform(0.008, 0.028) if chance.happens(0.85) else chance.uniform(0.028, 0.05)
    floors = chance.weighted(
        {"plain": 22, "tinted": 3, "corridors": 1.5, "pastel": 3, "vivid": 3, "ruled": 2.5, "boarded": 2, "dark": 1}
    )
    style = Style(
        outer_walls=outer,
        inner_walls=outer if chance.happens(0.72) else plainer,
        paper=chance.weighted({WHITE: 14, hue(chance, (0.82, 0.96)): 1.5, shade(chance.uniform(200, 245)): 1}),
        ink=ink,
        faint_ink=chance.weighted({ink: 5, shade(chance.uniform(70, 175)): 4, hue(chance, (0.3, 0.6)): 1}),
        opening_ink=chance.weighted({ink: 7, shade(chance.uniform(60, 160)): 2, hue(chance, (0.3, 0.55)): 1}),
        wall_ink=ink if chance.happens(0.88) else hue(chance, (0.25, 0.6)),
        pen=pen,
        wall_pen=min(pen * chance.choice([1, 1, 1.5, 2]), 0.045),
        door_degrees=chance.weighted({90: 8, chance.uniform(25, 70): 2}),
        door_arc=chance.weighted({"solid": 12, "dashed": 2, "chord": 1.5, "filled": 1, "none": 2}),
        thick_leaves=chance.happens(0.4),
        slider=chance.choice(["two leaves", "one line", "surface", "pocket"]),
        thresholds=chance.weighted({0: 6, 1: 1.5, 2: 2.5}),
        frames=chance.happens(0.3),
        window=chance.weighted(
            {
                "three lines": 4,
                "four lines": 4,
                "two lines": 1.5,
                "one line": 1,
                "pane": 2,
                "bar": 1,
                "offset": 2,
                "casement": 1,
            }
        ),
        glass=chance.weighted({WHITE: 8, (170, 210, 240): 1.5, hue(chance, (0.5, 0.9)): 0.7}),
        sills=chance.happens(0.3),
        radiators=chance.happens(0.12),
        mullions=chance.happens(0.4),
        furniture=chance.weighted({"bare": 2, "fitted": 3, "full": 3.5, "crowded": 2.5}),
        furniture_fill=chance.weighted({None: 6, WHITE: 2, hue(chance, (0.45, 0.9), (0, 0.5)): 2, shade(70): 0.4}),
        floors=floors,
        shadow=chance.uniform(0.05, 0.25) * chance.happens(0.4 if floors == "boarded" else 0.03),
        tiles=chance.happens(0.35),
        overflowing=chance.happens(0.25),
        lettering=chance.weighted({"none": 1.5, "names": 3, "names and areas": 4, "numbers": 1, "all": 2}),
        language=chance.choice(["en", "fr", "de", "es", "fi"]),
        font=chance.weighted({0: 5, 1: 2, 2: 1, 3: 1, 4: 0.5}),
        text_height=chance.weighted({chance.uniform(0.13, 0.3): 4, chance.uniform(0.3, 0.5): 1}),
        dimensions=chance.happens(0.45),
        title_block=chance.happens(0.4),
        clutter=chance.choice([0, 0, 0.15, 0.3, 0.6]),
        bold=chance.happens(0.2),
        letter_width=chance.choice([1, 1, chance.uniform(0.65, 1.25)]),
        captions_in_corners=chance.happens(0.15),
        furniture_on_top=chance.happens(0.15),
        backdrop=hue(chance, (0.1, 0.9), (0, 0.5)) if chance.happens(0.04) else None,
    )
    if floors == "dark":
        light = {name: hue(chance, (0.55, 0.9)) for name in ("ink", "faint_ink", "opening_ink", "wall_ink")}
        walls = WallStyle(chance.choice(["solid", "filled"]), hue(chance, (0.5, 0.8), (0, 0.6)))
        return replace(style, outer_walls=walls, inner_walls=walls, **light)  # type: ignore[arg-type]
    if floors in ("vivid", "ruled") and chance.happens(0.5):
        walls, height = WallStyle("hollow", ink), chance.uniform(0.3, 0.8)
        allocation = replace(style, outer_walls=walls, inner_walls=walls, floors_on_top=True, thresholds=2, tiles=False)
        return replace(
            allocation,
            wall_ink=hue(chance, (0.1, 0.6)),
            furniture="bare",
            lettering="numbers",
            text_height=height,
            swings_on_top=chance.happens(0.5),
        )
    return style


def _wall_style(chance: Chance, ink: Colour) -> WallStyle:
    odds = {"solid": 6, "filled": 3, "hollow": 4.5, "hatched": 3, "crossed": 0.8, "stippled": 0.6, "layered": 1.2}
    notation = chance.weighted(odds)
    if notation == "solid":
        colour = chance.weighted({ink: 5, shade(chance.uniform(60, 175)): 2.5, hue(chance, (0.15, 0.6)): 2})
    else:
        colour = shade(chance.uniform(90, 225)) if chance.happens(0.6) else hue(chance, (0.4, 0.85))
    return WallStyle(notation, colour, chance.uniform(0.04, 0.18))
