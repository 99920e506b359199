"""What `recipe.toml` says."""

import tomllib
from pathlib import Path

RECIPE = tomllib.loads(Path(__file__).with_name("recipe.toml").read_text(encoding="utf-8"))
GENERATED = "generated"
REDRAWN = "redrawn-"  # and the name of a set, whose layouts the generator draws again
