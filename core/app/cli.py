"""The `floorgraph` command."""

import argparse
import functools
import math
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ..base.errors import FloorgraphError
from ..base.files import version
from ..base.interface import Command, Kind, Parameter
from ..base.locations import Location
from ..base.progress import Progress
from ..commands.options import PlanOptions
from .algorithms import COMMANDS

PATHS = {Kind.FILE, Kind.FILES, Kind.FOLDER, Kind.NEW_LAYER, Kind.NEW_RESULT, Kind.NEW_FILE, Kind.NEW_FOLDER}
LOCATIONS = {Kind.PLAN, Kind.POLYGONS, Kind.LINES, Kind.SHAPES, Kind.POLYGON_LAYERS, Kind.RESULT, Kind.RESULTS}
SEVERAL = {Kind.FILES, Kind.POLYGON_LAYERS, Kind.RESULTS}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise FloorgraphError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


@functools.cache
def parser() -> Parser:
    top = Parser(prog="floorgraph", description="Turn pictures of floor plans into classified vector layers.")
    top.add_argument("--version", action="version", version=version())
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for command in COMMANDS.values():
        one = commands.add_parser(command.name, help=command.title, description=command.help)
        for parameter in command.parameters:
            _add(one, parameter)
    return top


def _add(to: argparse.ArgumentParser, parameter: Parameter) -> None:
    kind = parameter.kind
    details: dict[str, Any] = {
        "help": f"{parameter.label}. {parameter.help}".replace("%", "%%"),
        "default": parameter.default,
    }
    if kind is Kind.SWITCH:
        details["action"] = argparse.BooleanOptionalAction
    else:
        details["type"] = _converter(parameter)
    if kind is Kind.CHOICE:
        details["choices"] = list(parameter.choices)
    if kind in SEVERAL:
        details |= {"nargs": "+" if parameter.required else "*", "default": [], "action": "extend"}
    if parameter.name == "INPUT":
        to.add_argument("input", metavar="INPUT", **details)
    else:
        to.add_argument(parameter.option, required=parameter.required, **details)


def _converter(parameter: Parameter) -> Callable[[str], object]:
    def number(text: str) -> float:
        value = int(text) if parameter.kind is Kind.INTEGER else float(text)
        if not abs(value) < float("inf") or (parameter.minimum is not None and value < parameter.minimum):
            raise argparse.ArgumentTypeError(f"{text} is out of range: the least is {parameter.minimum}")
        return value

    def coordinates(text: str) -> tuple[float, ...]:
        values = tuple(map(float, text.split(",")))
        if len(values) != (2 if parameter.kind is Kind.POINT else 4) or not all(map(math.isfinite, values)):
            raise ValueError(text)
        return values

    if parameter.kind in (Kind.NUMBER, Kind.INTEGER):
        return number
    if parameter.kind in (Kind.POINT, Kind.EXTENT):
        return coordinates
    if parameter.kind in LOCATIONS or parameter.name == "INPUT":
        return Location.parse
    return Path if parameter.kind in PATHS else str


def execute(arguments: Sequence[str], progress: Progress) -> Mapping[str, object]:
    values = vars(parser().parse_args(arguments))
    command: Command = COMMANDS[values.pop("command")]
    options = command.options(**values)
    try:
        if command.takes_folder and _is_folder_run(command, options):
            from .folders import run_on_folder

            run_on_folder(command, options, progress)
            return {}
        return command.run(options, progress) or {}
    except OSError as error:
        cause = f"Cannot use {error.filename}: {error.strerror}" if error.filename else str(error)
        raise FloorgraphError(f"{cause}.") from error
    except MemoryError as error:
        raise FloorgraphError(
            "There is not enough memory. Close other programs, or work within a part of the plan."
        ) from error
    except ModuleNotFoundError as error:
        raise FloorgraphError(
            f"The engine's Python, {sys.executable}, lacks {error.name}. Set the engine up again."
        ) from error


def _is_folder_run(command: Command, options: PlanOptions) -> bool:
    always = command.parameters[0].kind is Kind.FOLDER
    return always or options.input.path.is_dir() or options.output.is_dir() or not options.output.suffix


def exit_on_termination() -> None:
    """Being told to stop then unwinds the stack, which removes unfinished files."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))


def main(arguments: Sequence[str] | None = None) -> int:
    from tqdm import tqdm

    exit_on_termination()
    try:
        with tqdm(
            total=1.0, disable=None, leave=False, delay=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}"
        ) as bar:

            def progress(share: float, message: str) -> None:
                bar.update(max(min(share, 1) - bar.n, 0))
                if message:
                    bar.write(message, sys.stderr)

            figures = execute(sys.argv[1:] if arguments is None else arguments, progress)
    except FloorgraphError as error:
        print(f"floorgraph: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    for name, value in figures.items():
        print(f"{name.lower()}: {value:.4g}" if isinstance(value, float) else f"{name.lower()}: {value}")
    return 0
