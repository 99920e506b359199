"""Floorgraph from Python."""

import tempfile
from pathlib import Path
from typing import NamedTuple

import networkx

from .core.app.cli import execute
from .core.base.errors import FloorgraphError
from .core.base.progress import silent
from .core.exports.building import building_from
from .core.exports.graphml import room_graph
from .core.geometry.layers import Layer
from .core.results.result import read_result

__all__ = ["FloorgraphError", "Layer", "Result", "digitize", "open_result", "run"]


class Result(NamedTuple):
    layers: dict[str, Layer]
    rooms: networkx.Graph  # rooms and the outside, joined by doors


def run(algorithm: str, *inputs: object, **parameters: object) -> dict[str, object]:
    """Run any algorithm, with its parameters in lower case. Returns its figures, if it has any."""
    arguments = [algorithm, *map(str, inputs)]
    for name, value in parameters.items():
        option = name.replace("_", "-")
        if isinstance(value, bool):
            arguments.append(f"--{option}" if value else f"--no-{option}")
        elif value is not None:
            arguments += [f"--{option}={one}" for one in (value if isinstance(value, list) else [value])]
    return dict(execute(arguments, silent))


def open_result(path: str | Path) -> Result:
    layers = read_result(Path(path))
    if "rooms" not in layers:
        raise FloorgraphError(f"{path} is not a result of digitize or assemble.")
    if not len(layers["rooms"]):
        return Result(layers, networkx.Graph())
    return Result(layers, room_graph(building_from(Path(path).stem, [layers], (), [3.0])))


def digitize(plan: str | Path, output: str | Path | None = None, **parameters: object) -> Result:
    """The result is also kept in `output`, if one is given."""
    with tempfile.TemporaryDirectory() as folder:
        path = output or Path(folder, f"{Path(plan).stem}.gpkg")
        run("digitize", plan, output=path, **parameters)
        return open_result(path)
