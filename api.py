"""Floorgraph from Python."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import networkx

from .core.app.algorithms import COMMANDS
from .core.app.cli import execute
from .core.base.errors import FloorgraphError
from .core.base.interface import Kind
from .core.base.progress import silent
from .core.base.schema import ROOMS
from .core.exports.building import building_from
from .core.exports.graphml import room_graph
from .core.geometry.layers import Layer
from .core.results.edits import unmarked
from .core.results.result_file import read_result

__all__ = ["FloorgraphError", "Layer", "Result", "digitize", "open_result", "run"]


class Result(NamedTuple):
    layers: dict[str, Layer]
    rooms: networkx.Graph  # rooms and the outside, joined by doors


def run(algorithm: str, *inputs: object, **parameters: object) -> dict[str, object]:
    """Run any algorithm, with its parameters in lower case. Returns its figures, if it has any.

    A point, an extent, levels and heights may be given as numbers, as in `point_a=(0, 0)`.
    """
    arguments = [algorithm, *map(str, inputs)]
    declared = COMMANDS[algorithm].parameters if algorithm in COMMANDS else ()
    listed = {one.name.lower() for one in declared if one.kind in (Kind.POINT, Kind.EXTENT, Kind.TEXT)}
    for name, value in parameters.items():
        option = name.replace("_", "-")
        if name in listed and isinstance(value, Iterable) and not isinstance(value, str):
            arguments.append(f"--{option}={','.join(map(str, value))}")
        elif isinstance(value, bool):
            arguments.append(f"--{option}" if value else f"--no-{option}")
        elif value is not None:
            arguments += [f"--{option}={one}" for one in (value if isinstance(value, list | tuple) else [value])]
    return dict(execute(arguments, silent))


def open_result(path: str | Path) -> Result:
    result = read_result(Path(path))
    layers = {name: unmarked(layer) for name, layer in result.layers.items()}
    if ROOMS not in layers:
        raise FloorgraphError(f"{path} is not a result of digitize or assemble.")
    if not len(layers[ROOMS]):
        return Result(layers, networkx.Graph())
    return Result(layers, room_graph(building_from(Path(path).stem, [result], (), [3.0])))


def digitize(plan: str | Path, output: str | Path | None = None, **parameters: object) -> Result:
    """The result is also kept in `output`, if one is given."""
    with tempfile.TemporaryDirectory() as folder:
        path = output or Path(folder, f"{Path(plan).stem}.gpkg")
        run("digitize", plan, output=path, **parameters)
        return open_result(path)
