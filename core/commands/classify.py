from dataclasses import dataclass
from pathlib import Path

from ..base import schema
from ..base.interface import Command, Kind, Parameter
from ..base.locations import Location
from ..base.progress import Progress
from . import common
from .options import ModelOptions


@dataclass(frozen=True, kw_only=True)
class Options(ModelOptions):
    input: Location
    edges: Location | None
    output: Path


def run(options: Options, progress: Progress) -> None:
    from ..geometry.layers import Layer
    from ..results.recutting import reclassified
    from .jobs.regions import change_regions, other_layer

    def classified(regions: Layer) -> Layer:
        edges = other_layer(options.edges, schema.EDGES, regions) if options.edges else None

        from ..classify.classify import classify
        from ..classify.model import load_model

        model = load_model(options.chosen_model)
        return reclassified(regions, lambda regions: classify(regions, model, edges, progress=progress))

    change_regions(options.input, options.output, classified)


COMMAND = Command(
    "classify",
    "Classify regions",
    common.STAGES,
    "Gives each region a class with a graph network, from its shape, its neighbours and its hints. "
    "A region whose `class` you have changed or typed becomes `checked`, and keeps that class.",
    (
        common.REGIONS,
        Parameter(
            "EDGES",
            Kind.LINES,
            "Edges",
            "The graph, perhaps edited. Built from the regions if not given.",
            optional=True,
            layer=schema.EDGES,
        ),
        *common.MODEL,
        common.NEW_REGIONS,
    ),
    Options,
    run,
)
