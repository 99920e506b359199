"""Scale, room types and names, and IndoorGML for every cubicasa test plan."""

import functools
from pathlib import Path

import numpy as np
import shapely
from lxml import etree
from rasterio.transform import Affine

from floorgraph.core.app.cli import execute
from floorgraph.core.base.progress import silent
from floorgraph.core.geometry.overlap import best_pairs, over_union, overlaps
from floorgraph.core.results.storage import read_layer
from floorgraph.core.synthetic.labels import write_set
from floorgraph.core.synthetic.plans import generate
from floorgraph.core.synthetic.style import Style
from training.sets import pictures

from .bench import Bench, on_all_cores, table
from .robustness import changed_set

CUBICASA_SCALE = 100
# Our types in the data set's words. A type that it has no word for counts as wrong.
SPACES = {
    "bedroom": {"Bedroom"},
    "living room": {"LivingRoom"},
    "dining room": {"Dining"},
    "kitchen": {"Kitchen"},
    "bathroom": {"Bath"},
    "toilet": {"Bath"},
    "sauna": {"Sauna"},
    "entry": {"Entry"},
    "draught lobby": {"DraughtLobby"},
    "corridor": {"Hall"},
    "closet": {"Closet"},
    "dressing room": {"DressingRoom"},
    "storage": {"Storage"},
    "utility": {"Utility"},
    "technical room": {"TechnicalRoom"},
    "office": {"Office"},
    "library": {"Library"},
    "garage": {"Garage", "CarPort"},
    "lift": {"Elevator"},
    "outdoor": {"Outdoor"},
}


def _scale(result: Path) -> tuple[float, str]:
    rooms = read_layer(result, "rooms")
    return float(np.median(shapely.area(rooms.geometry) / rooms["area_m2"]) ** 0.5), rooms["scale_source"][0]


def _export(folder: Path, result: Path) -> Path:
    execute(["export", str(result), "--output", str(path := folder / f"{result.stem}.gml")], silent)
    return path


def _real(bench: Bench) -> dict[str, object]:
    source = bench.folder("cubicasa")
    factors = dict(
        zip((path.stem for path in pictures(source)), 2 ** np.random.default_rng(0).uniform(-1, 1, 1000), strict=False)
    )
    plans = changed_set(
        source, bench.work / "resized" / "test", {name: Affine.scale(factor) for name, factor in factors.items()}
    )
    resized, results = bench.digitized(plans, "text"), bench.results("cubicasa")
    errors = [
        abs(_scale(resized / f"{name}.gpkg")[0] / (CUBICASA_SCALE * factor) - 1) for name, factor in factors.items()
    ]
    spaces, verdicts = read_layer(source.with_name("labels.gpkg"), "spaces"), []
    for name in factors:
        rooms, own = read_layer(results / f"{name}.gpkg", "rooms"), spaces.rows(spaces["plan"] == name)
        found = overlaps(rooms.geometry, shapely.make_valid(own.geometry))
        held = found.area > 0.5 * np.minimum(
            shapely.area(own.geometry)[found.second], shapely.area(rooms.geometry)[found.first]
        )
        for room in np.unique(found.first[held]):  # rooms on the storeys that have labels
            types = {kind.split()[0] for kind in own["type"][found.second[held & (found.first == room)]]}
            verdicts.append((bool(rooms["type"][room]), bool(SPACES.get(rooms["type"][room], set()) & types)))
    typed, right = np.sum(verdicts, axis=0)
    schema = etree.XMLSchema(file=bench.shared / "schemas/indoorgml/1.0/indoorgmlnavi.xsd")
    valid = [
        schema.validate(etree.parse(path))
        for path in on_all_cores(functools.partial(_export, bench.work / "gml"), sorted(results.glob("*.gpkg")))
    ]
    return {
        "median scale error": float(np.median(errors)),
        "rooms with a type": float(typed / len(verdicts)),
        "types that are right": float(right / typed),
        "valid IndoorGML": f"{sum(valid)} of {len(valid)}",
    }


def _generated(bench: Bench) -> dict[str, object]:
    languages, folder = ("en", "fr", "de", "es", "fi"), bench.work / "lettered"
    plans = {
        str(seed): generate(seed, pixels_per_metre=70, style=Style(language=languages[seed % 5], lettering="all"))
        for seed in range(900, 925)
    }
    write_set(folder, ((f"test/{name}", plan) for name, plan in plans.items()))
    results, errors, read, names, numbers = bench.digitized(folder / "test", "text"), [], [], [], []
    for name, plan in plans.items():
        rooms, named = read_layer(results / f"{name}.gpkg", "rooms"), [room for room in plan.rooms if room.name]
        true = np.array([room.shape for room in named], object)
        texts = read_layer(results / f"{name}.gpkg", "texts")
        read += [room.name in texts["text"][room.shape.contains(shapely.centroid(texts.geometry))] for room in named]
        found = overlaps(true, rooms.geometry)
        pairs = dict(zip(*best_pairs(found, over_union(found, true, rooms.geometry), 0.5), strict=True))
        names += [index in pairs and rooms["name"][pairs[index]] == room.name for index, room in enumerate(named)]
        numbers += [index in pairs and rooms["number"][pairs[index]] == room.number for index, room in enumerate(named)]
        errors.append(abs(_scale(results / f"{name}.gpkg")[0] / plan.pixels_per_metre - 1))
    return {
        "median scale error": float(np.median(errors)),
        "names read exactly": float(np.mean(read)),
        "rooms with just their name": float(np.mean(names)),
        "rooms with just their number": float(np.mean(numbers)),
    }


def measure(bench: Bench) -> None:
    table("Text and scale", {"cubicasa": _real(bench), "25 generated plans": _generated(bench)})
