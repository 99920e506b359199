"""Write the bundled Processing models. Run with scripts/with-qgis, and with the plugin's parent on PYTHONPATH."""

from qgis import core as qgs
from qgis.PyQt.QtCore import QPointF

from floorgraph.core.base.files import RESOURCES
from floorgraph.processing_provider.provider import FloorgraphProvider

Source = qgs.QgsProcessingModelChildParameterSource
PLAN = Source.fromModelParameter("INPUT")


def output_of(step: str) -> Source:
    return Source.fromChildOutput(step, "OUTPUT")


def write(name: str, about: str, steps: dict[str, dict], outputs: dict[str, tuple[str, str]]) -> None:
    model = qgs.QgsProcessingModelAlgorithm(name, "Chains", "chains")
    model.setHelpContent({"ALG_DESC": about})
    plan = qgs.QgsProcessingModelParameter("INPUT")
    plan.setPosition(QPointF(160, 60))
    model.addModelParameter(qgs.QgsProcessingParameterRasterLayer("INPUT", "Plan"), plan)
    for row, (step, sources) in enumerate(steps.items(), 1):
        child = qgs.QgsProcessingModelChildAlgorithm(f"floorgraph:{step}")
        child.setChildId(step)
        child.setDescription(child.algorithm().displayName())
        child.setPosition(QPointF(160 + 90 * row, 60 + 110 * row))
        for parameter, source in sources.items():
            child.addParameterSources(
                parameter, [source if isinstance(source, Source) else Source.fromStaticValue(source)]
            )
        if step in outputs:
            output = qgs.QgsProcessingModelOutput(*outputs[step])
            output.setChildId(step)
            output.setChildOutputName("OUTPUT")
            output.setPosition(child.position() + QPointF(280, 40))
            child.setModelOutputs({output.name(): output})
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    model.toFile(str(RESOURCES / "chains" / f"{name}.model3"))


application = qgs.QgsApplication([], False)
application.initQgis()
application.processingRegistry().addProvider(provider := FloorgraphProvider())
write(
    "threesteps",
    "Vectorizes a plan, builds its graph and classifies its regions, with the same classes as Digitize plan.",
    {
        "vectorize": {"INPUT": PLAN},
        "buildgraph": {"INPUT": output_of("vectorize")},
        "classify": {"INPUT": output_of("vectorize"), "EDGES": output_of("buildgraph")},
    },
    {"buildgraph": ("edges", "Edges"), "classify": ("regions", "Regions")},
)
write(
    "headstart",
    "For a style that no model knows: finds the walls without one, "
    "cuts the regions along them and suggests their class.",
    {
        "detectwalls": {"INPUT": PLAN},
        "vectorize": {"INPUT": PLAN, "CUTS": output_of("detectwalls"), "METHOD": 1},
        "transferlabels": {"INPUT": output_of("vectorize"), "LABELS": output_of("detectwalls"), "SUGGESTIONS": True},
    },
    {"transferlabels": ("regions", "Regions")},
)
