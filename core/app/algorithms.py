"""Every algorithm, by name."""

from .. import commands
from . import setup

COMMANDS = commands.COMMANDS | {setup.COMMAND.name: setup.COMMAND}
