"""Make the shipped models. If it is stopped, the same command carries on from the last finished step."""

import argparse
import functools
from pathlib import Path

import torch

from floorgraph.core.classify.model import load_model, model_path, save_model

from .examples import source_of
from .graphs import train_graphs
from .hints import hint_network, pretrained, train_round
from .recipe import RECIPE

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds plans/")
    parser.add_argument("work", type=Path, help="for networks and caches, about 8 GB")
    parser.add_argument(
        "--slowdown", type=float, default=1, help="a factor on the recipe's minutes, for a slower device"
    )
    parser.add_argument("--further", action="store_true", help="start from the shipped hint networks, not ImageNet's")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    plans, work, editions = options.shared / "plans", options.work, RECIPE["editions"]
    work.mkdir(parents=True, exist_ok=True)
    log, earlier = functools.partial(print, flush=True), None
    torch.manual_seed(options.seed)
    for name, settings in RECIPE["rounds"].items():
        if not all((work / f"{edition}.{name}.safetensors").exists() for edition in editions):
            sources = {source: source_of(plans, work, source) for own in editions.values() for source in own["shares"]}
            if earlier:
                networks = {edition: hint_network(work, edition, earlier) for edition in editions}
            else:
                networks = {one: load_model(one).hints_from() if options.further else pretrained() for one in editions}
            train_round(networks, sources, name, 60 * settings["minutes"] * options.slowdown, work, options.seed, log)
        earlier = name
    for edition in editions:
        save_model(train_graphs(edition, plans, work, options.seed, log), model_path(edition))
