"""Write the algorithms' reference from their declarations. Usage: write_reference.py FILE"""

import sys
from pathlib import Path

from floorgraph.core.app.algorithms import COMMANDS
from floorgraph.core.base.interface import Command, Kind, Parameter

OPENING = """# Algorithms

Each is `floorgraph:NAME` in Processing and `qgis_process`, and `floorgraph NAME INPUT --option VALUE` on the
command line, where the options are the parameters in lower case with `-` for `_`. A switch is turned off with
`--no-`. A layer within a file is `FILE|layername=NAME`. `make reference` writes this page.

Two models come with the plugin. `floorgraph:threesteps` chains `vectorize`, `buildgraph` and `classify`, and
`floorgraph:headstart` chains `detectwalls`, `vectorize` and `transferlabels`. Both take `INPUT` and give `regions`;
the first gives `edges` too.
"""


def row(parameter: Parameter) -> str:
    choices = f" One of {', '.join(f'`{name}`' for name in parameter.choices)}." * (parameter.kind is Kind.CHOICE)
    default = "required" if parameter.required else "" if parameter.default is None else f"`{parameter.default}`"
    return f"| `{parameter.name}` | {default} | {f'{parameter.label}. {parameter.help}'.strip()}{choices} |"


def section(command: Command) -> str:
    notes = [command.help]
    notes += ["On the command line, INPUT and OUTPUT may be folders."] * (
        command.takes_folder and command.parameters[0].kind is Kind.PLAN
    )
    if outputs := [*map(str.upper, command.layers), *command.figures]:
        notes.append(f"Further outputs: {', '.join(f'`{name}`' for name in outputs)}.")
    rows = "\n".join(map(row, command.parameters))
    return f"\n## {command.name}\n\n{' '.join(notes)}\n\n| parameter | default | meaning |\n|---|---|---|\n{rows}\n"


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(OPENING + "".join(map(section, COMMANDS.values())), encoding="utf-8")
