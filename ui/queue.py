"""What to look at, in order: the result's problems, then the regions whose doubt matters most."""

import math
import statistics
from dataclasses import dataclass

from qgis.core import NULL, QgsFeature, QgsFeatureRequest, QgsGeometry, QgsVectorLayer

from ..core.base import schema
from ..core.base.classes import BUILT_IN, Role, class_name
from ..core.base.corrections import is_correction
from ..core.base.fields import DOUBTFUL_BELOW
from ..processing_provider.packages import sibling

STRUCTURE_WEIGHT = 3.0  # a wrong wall or door joins or splits rooms; a wrong chair changes nothing


@dataclass(frozen=True)
class Item:
    geometry: QgsGeometry
    region: int | None = None  # its feature id
    problem: str = ""
    marker: int | None = None  # the problem's feature id


def text_of(feature: QgsFeature, field: str) -> str | None:
    value = feature[field] if field in feature.fields().names() else None
    return value if isinstance(value, str) else None


def is_checked(feature: QgsFeature) -> bool:
    name, predicted = (class_name(text_of(feature, field)) for field in ("class", "predicted"))
    return is_correction(name, predicted, feature["checked"] == 1)


def has_corrected_edges(regions: QgsVectorLayer) -> bool:
    edges = sibling(regions, schema.EDGES)
    if edges is None or "separate" not in edges.fields().names():
        return False
    verdicts = (
        [None if one[field] == NULL else one[field] for field in ("separate", "predicted", "checked")]
        for one in edges.getFeatures()
    )
    return any(
        given is not None and is_correction(given, predicted, bool(ticked)) for given, predicted, ticked in verdicts
    )


def review_queue(regions: QgsVectorLayer, problems: QgsVectorLayer | None) -> list[Item]:
    request = QgsFeatureRequest().setFilterExpression(f'coalesce("confidence", 0) < {DOUBTFUL_BELOW}')
    doubtful = [
        feature for feature in regions.getFeatures(request) if feature.hasGeometry() and not is_checked(feature)
    ]
    usual = statistics.median(feature.geometry().area() for feature in doubtful) if doubtful else 1.0

    def urgency(feature: QgsFeature) -> float:
        confidence = feature["confidence"] if isinstance(feature["confidence"], float) else 0.0
        known = BUILT_IN.get(class_name(text_of(feature, "class")) or "")
        hinted = sum(
            value
            for name in ("h_wall", "h_door", "h_window")
            if name in feature.fields().names() and isinstance(value := feature[name], float)
        )
        structural = (known and known.role in (Role.BARRIER, Role.OPENING)) or hinted > 0.1
        return (
            (1 - confidence)
            * math.log1p(feature.geometry().area() / (usual or 1))
            * (STRUCTURE_WEIGHT if structural else 1)
        )

    found = (
        [
            Item(one.geometry(), problem=f"{one['problem']}. {one['detail']}", marker=one.id())
            for one in problems.getFeatures()
        ]
        if problems
        else []
    )
    return found + [Item(feature.geometry(), feature.id()) for feature in sorted(doubtful, key=urgency, reverse=True)]
