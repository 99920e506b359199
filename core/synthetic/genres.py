"""The kinds of sheet that buildings are shown on, each with its own conventions and resolution."""

from dataclasses import dataclass, replace

from .building import PARTITION, Construction
from .chance import Chance
from .style import WHITE, Style, WallStyle, hue, random_style, shade

# How often each is drawn, for buildings other than homes.
GENRES = {
    "drawing": 5,
    "as-built": 4,
    "thumbnail": 5,
    "campus map": 3,
    "line map": 2.3,
    "escape plan": 2.2,
    "directory": 2.5,
    "occupancy grid": 0.8,
}
HOME_GENRES = {"drawing": 30, "thumbnail": 1.5, "line map": 1, "escape plan": 1}


@dataclass(frozen=True)
class Conventions:
    style: Style
    construction: Construction
    pixels_per_metre: float


def conventions_of(genre: str, chance: Chance, home: bool) -> Conventions:
    style, construction = random_style(chance), _construction(chance, home)
    if not home and chance.happens(0.5):
        style = replace(style, lettering=chance.choice(["numbers", "all"]))
    if genre == "drawing":
        return Conventions(style, construction, chance.uniform(50, 100) if home else chance.uniform(25, 60))
    if genre == "as-built":
        return Conventions(_as_built(chance, style), construction, chance.uniform(45, 75))
    if genre == "thumbnail":
        scale = chance.uniform(14, 28) if home else chance.uniform(6, 16)
        style = _as_built(chance, style) if chance.happens(0.4) else style
        return Conventions(_legible(chance, style, scale), construction, scale)
    scale = chance.choice([chance.uniform(7, 16), chance.uniform(16, 50)]) * (2 if home else 1)
    plain = replace(_legible(chance, style, scale), dimensions=False, tiles=False, floors_on_top=False, shadow=0)
    plain = replace(
        plain, furniture=chance.weighted({"bare": 6, "fitted": 2, "full": 1}), clutter=chance.choice([0, 0.1])
    )
    if genre == "directory":
        scale = chance.choice([chance.uniform(3, 6), chance.uniform(6, 25)])
        return Conventions(_legible(chance, replace(plain, clutter=0), scale), construction, scale)
    if genre == "occupancy grid":
        black, scale = WallStyle(chance.choice(["solid", "hollow"]), (0, 0, 0)), chance.uniform(12, 25)
        grid = Style(black, black, furniture="bare", lettering="none", dimensions=False, title_block=False)
        thin = chance.uniform(0.06, 0.16)
        return Conventions(replace(grid, backdrop=shade(205)), Construction(thin, thin, "none", windows=False), scale)
    floors = chance.weighted({"plain": 5, "corridors": 3, "pastel": 2, "tinted": 1, "vivid": 1})
    plain = replace(plain, floors=floors, thresholds=0, frames=False, radiators=False, sills=False)
    leaf = chance.choice(["none", "none", "single", None])
    construction = replace(construction, leaf=leaf, windows=chance.happens(0.4))
    if genre == "escape plan":
        bold = replace(plain, outer_walls=Style.outer_walls, inner_walls=Style.inner_walls, lettering="none")
        signs = chance.uniform(0.35, 1.0 if home else 1.4)
        return Conventions(replace(bold if chance.happens(0.35) else plain, signs=signs), construction, scale)
    ink = chance.weighted(
        {shade(chance.uniform(0, 60)): 5, shade(chance.uniform(60, 170)): 3, hue(chance, (0.2, 0.6)): 1}
    )
    if genre == "line map":
        width = max(chance.choice([PARTITION, chance.uniform(0.05, 0.12)]), 1 / scale)
        outer, solid = chance.choice([width, width, 2 * width, 0.3]), WallStyle("solid", ink)
        leaf = chance.choice(["none", "single", "double"])
        lines = Construction(width, outer, leaf, doors=chance.happens(0.6), windows=False)
        large = max(plain.text_height, chance.uniform(0.25, 1.1))
        plain = replace(plain, outer_walls=solid, inner_walls=solid, wall_ink=ink, text_height=large, door_arc="solid")
        return Conventions(plain, lines, scale)
    walls = [WallStyle(chance.choice(["solid", "hollow", "filled"]), ink) for _ in range(2)]
    faint = chance.choice([ink, ink, shade(chance.uniform(130, 205)), hue(chance, (0.5, 0.75))])
    plain = replace(plain, outer_walls=walls[0], inner_walls=walls[1], wall_ink=faint, paper=WHITE)
    return Conventions(replace(plain, lettering=chance.choice(["none", "numbers", "numbers"])), construction, scale)


def _construction(chance: Chance, home: bool) -> Construction:
    if home:
        return Construction(light_fronts=0.3 * chance.happens(0.1), archways=chance.choice([0, 0.06, 0.15]))
    return Construction(
        light_fronts=chance.choice([0, 0, 0.15, 0.9]),
        archways=chance.choice([0, 0.02, 0.05]),
        archways_part_rooms=chance.happens(0.7),
    )


def _as_built(chance: Chance, style: Style) -> Style:
    """A building owner's record drawing: one ink, bare outlines, and a number in every room."""
    black, pen = shade(chance.uniform(0, 40)), chance.uniform(0.008, 0.03)
    walls = WallStyle(chance.weighted({"hollow": 8, "filled": 1, "solid": 1}), chance.choice([black, shade(170)]))
    return replace(
        style,
        outer_walls=walls,
        inner_walls=walls,
        paper=WHITE,
        ink=black,
        faint_ink=black,
        opening_ink=black,
        wall_ink=black,
        pen=pen,
        wall_pen=min(pen * chance.choice([1, 1.5, 2.5]), 0.045),
        glass=WHITE,
        floors="plain",
        floors_on_top=False,
        furniture=chance.weighted({"bare": 1, "fitted": 4, "full": 1, "crowded": 1.5}),
        furniture_fill=None,
        tiles=style.tiles and chance.happens(0.3),
        lettering=chance.choice(["numbers", "all", "all"]),
        overflowing=chance.happens(0.6),
        captions_in_corners=chance.happens(0.4),
        text_height=chance.uniform(0.2, 0.55),
        clutter=chance.choice([0.1, 0.3, 0.6]),
    )


def _legible(chance: Chance, style: Style, pixels_per_metre: float) -> Style:
    """Pens and letters are sized for the page, so at a small scale they are huge beside the building."""
    pen = max(style.pen, chance.uniform(0.3, 1.1) / pixels_per_metre)
    return replace(
        style,
        pen=pen,
        wall_pen=max(style.wall_pen, pen * chance.choice([1, 1, 1.5])),
        text_height=max(style.text_height, chance.uniform(3, 8) / pixels_per_metre),
        tiles=style.tiles and pixels_per_metre > 15,
    )
