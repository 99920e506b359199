"""Write a set of generated plans with their labels."""

import argparse
from pathlib import Path

from .genres import GENRES
from .labels import write_set
from .plans import TRADES, generate

parser = argparse.ArgumentParser(prog="python -m floorgraph.core.synthetic", description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("--count", type=int, default=20)
parser.add_argument("--seed", type=int, default=0, help="of the first plan")
parser.add_argument("--trade", choices=TRADES)
parser.add_argument("--genre", choices=GENRES)
options = parser.parse_args()
seeds = range(options.seed, options.seed + options.count)
write_set(
    options.folder, ((f"plans/{seed}", generate(seed, trade=options.trade, genre=options.genre)) for seed in seeds)
)
