"""A result: one GeoPackage with every layer of a plan, which a later run builds on without losing edits."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from ..base.errors import FloorgraphError
from ..base.files import require_file
from ..base.interface import LAYER_SEPARATOR
from ..geometry.layers import Layer, stacked
from .carrying import carry_features, keep_corrections
from .storage import in_crs, layer_names, read_layer, write_layers

FORMAT = 1
MADE = ("rooms", "walls", "openings", "wall_lines", "routes", "problems")
UNMATCHED = "unmatched_"


def read_result(path: Path, *names: str) -> dict[str, Layer]:
    """Those of the named layers that it has, or all. Nothing, if there is no such file yet."""
    if path.suffix.lower() != ".gpkg" or not path.is_file() or not path.stat().st_size:
        return {}
    present = layer_names(path)
    if "sheet" in present and (read_layer(f"{path}{LAYER_SEPARATOR}sheet", "").numbers("format") > FORMAT).any():
        raise FloorgraphError(f"{path.name} was made by a newer Floorgraph. Upgrade the plugin to use it.")
    return {name: read_layer(f"{path}{LAYER_SEPARATOR}{name}", name) for name in present if not names or name in names}


def read_whole_result(path: Path) -> dict[str, Layer]:
    require_file(path)
    result = read_result(path)
    if not {"regions", "rooms", "walls", "openings"} <= result.keys():
        raise FloorgraphError(
            f"{path.name} is not a result with regions, rooms, walls and openings. Run digitize or assemble first."
        )
    result["rooms"] = result["rooms"].rows(shapely.area(result["rooms"].geometry) > 0)
    if not len(result["rooms"]):
        raise FloorgraphError(f"{path.name} has no rooms. Correct its regions, and assemble again.")
    if len(set(result["rooms"].text("plan")) - {None}) > 1:
        raise FloorgraphError(f"{path.name} holds several plans. Assemble each into a result of its own.")
    return result


def earlier_layers(path: Path) -> dict[str, Layer]:
    """The layers that a user may have worked on."""
    names = ("regions", *MADE)
    return read_result(path, "sheet", "dividers", "texts", *names, *(UNMATCHED + name for name in names))


def earlier_of(plan: str, path: Path) -> dict[str, Layer]:
    """Another plan's corrections must be neither applied to this one nor written over."""
    earlier = earlier_layers(path)
    if others := {name for layer in earlier.values() for name in layer.text("plan") if name} - {plan}:
        raise FloorgraphError(
            f"{path.name} holds another plan, {min(others)}. Choose another output, or delete that file."
        )
    return earlier


def of_plan(layer: Layer, plan: str | None) -> Layer:
    """The rows of one plan. A layer of a single plan counts whatever its name, and so do rows without one."""
    plans = layer.text("plan")
    return layer if len(set(plans) - {None}) < 2 else layer.rows((plans == plan) | ~plans.astype(bool))


def carried_over(name: str, made: Layer, earlier: dict[str, Layer]) -> dict[str, Layer]:
    """One plan's new layer with the user's work on the earlier one, and a layer of what found no place."""
    if name not in earlier:
        return {name: made}
    carried, lost = carry_features(earlier[name], made, "room_id" if name == "rooms" else None)
    return {name: carried, UNMATCHED + name: lost}


def with_unmatched(layers: dict[str, Layer], earlier: dict[str, Layer]) -> dict[str, Layer]:
    """What found no place is added to what found none before, and an empty layer of it is not written."""
    kept = {name: layer for name, layer in layers.items() if len(layer) or not name.startswith(UNMATCHED)}
    for name in (name for name in kept if name.startswith(UNMATCHED) and name in earlier):
        kept[name] = stacked([kept[name], replace(earlier[name], crs=kept[name].crs)])
    return kept


def over_earlier_regions(regions: Layer, earlier: dict[str, Layer]) -> dict[str, Layer]:
    """Regions that are about to replace a file's own, with the corrections that those had."""
    if "regions" not in earlier:
        return {"regions": regions}
    regions, lost = keep_corrections(in_crs(earlier["regions"], regions.crs), regions)
    return {"regions": regions, UNMATCHED + "regions": lost}


def write_regions(path: Path, regions: Layer) -> None:
    earlier = read_result(path, "regions", UNMATCHED + "regions")
    write_layers(path, with_unmatched(over_earlier_regions(regions, earlier), earlier))


def sheet_layer(
    outline: object, plan: str, picture: Path, result: Path, crs: str | None, model: str | None = None
) -> Layer:
    """Where the picture is and what it covers. The outline starts at its top left corner and runs along its top."""
    beside = picture.resolve().parent == result.resolve().parent  # then the two can be moved together
    columns = {"plan": plan, "picture": picture.name if beside else str(picture.resolve()), "model": model}
    texts = {name: np.array([text], object) for name, text in columns.items()}
    return Layer(np.array([outline], object), texts | {"format": np.array([FORMAT])}, crs)
