"""Make the shipped models. Seeded; if it is stopped, the same command carries on from the work folder."""

import argparse
import functools
from pathlib import Path

from floorgraph.core.classify.model import model_path, save_model

from .graphs import train_graph
from .hints import train_hints
from .sets import RECIPE

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("shared", type=Path, help="the folder that holds plans/")
parser.add_argument("work", type=Path, help="for checkpoints and caches, about 5 GB")
parser.add_argument("--editions", nargs="+", choices=RECIPE["editions"], default=[*RECIPE["editions"]])
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()
options.work.mkdir(parents=True, exist_ok=True)
arguments = (options.shared / "plans", options.work, options.seed, functools.partial(print, flush=True))

sources = {source.partition(".")[0] for edition in options.editions for source in RECIPE["editions"][edition]["graphs"]}
for edition in sorted(sources & set(RECIPE["editions"]) | set(options.editions)):
    train_hints(edition, *arguments)
for edition in options.editions:
    save_model(train_graph(edition, *arguments), model_path(edition))
