"""The panel's changes to regions. Each goes through the edit buffer as one step that QGIS can undo."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from qgis.core import Qgis, QgsFeature, QgsFeatureRequest, QgsGeometry, QgsPointXY, QgsVectorLayer

from ..core.base import fields
from ..core.base.classes import class_name
from .queue import is_checked, text_of

THICKNESS_SHARE = 0.12  # of a gap's width, where there is no wall to go by
SOLID = ("wall", "door", "window", "railing")


@contextmanager
def one_step(layer: QgsVectorLayer, title: str) -> Iterator[None]:
    layer.startEditing()
    layer.beginEditCommand(title)
    try:
        yield
    except Exception:
        layer.destroyEditCommand()
        raise
    layer.endEditCommand()
    layer.triggerRepaint()


def set_class(layer: QgsVectorLayer, regions: Iterable[int], name: str | None, title: str) -> None:
    """With no name, the regions are confirmed as they are."""
    values = {"checked": True} | ({"class": name} if name else {})
    with one_step(layer, title):
        for region in regions:
            layer.changeAttributeValues(
                region, {layer.fields().indexOf(field): value for field, value in values.items()}
            )


def take_predictions(layer: QgsVectorLayer, classified: QgsVectorLayer, title: str) -> int:
    """Copy the new predictions onto the regions that still have their shape. Returns how many changed class."""

    def shape(feature: QgsFeature) -> tuple:
        return (
            text_of(feature, "plan"),
            feature.geometry().boundingBox().asWktCoordinates(),
            round(feature.geometry().area(), 9),
        )

    predictions, index, changed = (
        {shape(feature): feature for feature in classified.getFeatures()},
        layer.fields().indexOf,
        0,
    )
    with one_step(layer, title):
        for feature in layer.getFeatures():
            if new := predictions.get(shape(feature)):
                # The user may have gone on correcting while the model was trained.
                values = {
                    "predicted": new["predicted"],
                    "confidence": new["confidence"],
                    "checked": is_checked(feature),
                }
                verdicts = (name for name in (fields.HINT_ROOM, fields.HINT_VERDICTS) if index(name) >= 0)
                values |= {name: new[name] for name in verdicts}
                if not values["checked"]:
                    values["class"] = new["predicted"]
                    changed += feature["class"] != new["predicted"]
                layer.changeAttributeValues(feature.id(), {index(field): value for field, value in values.items()})
    return changed


def bridge(layer: QgsVectorLayer, start: QgsPointXY, end: QgsPointXY, name: str, title: str) -> bool:
    """Cut a door or a wall out of the regions between two points. False if there is nothing there to cut."""
    line = QgsGeometry.fromPolylineXY([start, end])
    if line.length() == 0:
        return False
    near = [
        feature for feature in layer.getFeatures(line.boundingBox().buffered(line.length())) if feature.hasGeometry()
    ]
    solid = [feature for feature in near if class_name(text_of(feature, "class")) in SOLID]
    thickness = _thickness(solid, line)
    in_wall = sum(feature.geometry().intersection(line).length() for feature in solid) > 0.6 * line.length()
    # Across a gap it reaches on to the jambs, which clicks seldom hit. Within a wall it must reach both faces.
    reach, width = (0, 2 * thickness) if in_wall else (max(1.5 * thickness, 0.15 * line.length()), thickness)
    strip = line.extendLine(reach, reach).buffer(width / 2, 1, Qgis.EndCapStyle.Flat, Qgis.JoinStyle.Miter, 2)
    cut = [
        feature
        for feature in near
        if (feature in solid) == in_wall and feature.geometry().intersection(strip).area() > 0
    ]
    pieces = _polygons(QgsGeometry.unaryUnion([feature.geometry().intersection(strip) for feature in cut]))
    made = max(pieces, key=lambda piece: piece.intersection(line).length(), default=None)
    if made is None:
        return False
    with one_step(layer, title):
        for feature in cut:
            _replace(layer, feature, _polygons(feature.geometry().difference(strip)) + _beyond(feature, strip, made))
        _add(
            layer,
            cut[0],
            made,
            {"class": name, "checked": True, **dict.fromkeys(("predicted", "confidence", *fields.HINT_FIELDS))},
        )
        layer.addTopologicalPoints(made)
    return True


def _thickness(solid: list[QgsFeature], line: QgsGeometry) -> float:
    """That of the thinner of the walls at the two ends: the thicker is often one that the gap's wall runs into."""
    shapes, widths = QgsGeometry.unaryUnion([feature.geometry() for feature in solid]), []
    for end in line.asPolyline():
        around = shapes.intersection(QgsGeometry.fromPointXY(end).buffer(0.6 * line.length(), 4))
        if around.area() > 0:
            widths.append(2.3 * around.area() / around.length())
    return min(widths) if widths else THICKNESS_SHARE * line.length()


def _polygons(geometry: QgsGeometry) -> list[QgsGeometry]:
    return sorted(
        (part for part in geometry.asGeometryCollection() if part.area() > 0), key=QgsGeometry.area, reverse=True
    )


def _beyond(feature: QgsFeature, strip: QgsGeometry, made: QgsGeometry) -> list[QgsGeometry]:
    """What the strip took on the far side of a thin wall, and gives back."""
    return [
        piece
        for piece in _polygons(feature.geometry().intersection(strip))
        if not made.contains(piece.pointOnSurface())
    ]


def _replace(layer: QgsVectorLayer, feature: QgsFeature, pieces: list[QgsGeometry]) -> None:
    pieces = _polygons(QgsGeometry.unaryUnion(pieces))
    if not pieces:
        layer.deleteFeature(feature.id())
        return
    layer.changeGeometry(feature.id(), pieces[0].coerceToType(layer.wkbType())[0])
    for piece in pieces[1:]:
        _add(layer, feature, piece, {})


def _add(layer: QgsVectorLayer, like: QgsFeature, geometry: QgsGeometry, values: dict) -> None:
    feature = QgsFeature(layer.fields())
    feature.setAttributes(like.attributes())
    for field, value in {"fid": None, "region_id": None, **values}.items():
        if field in layer.fields().names():
            feature[field] = value
    feature.setGeometry(geometry.coerceToType(layer.wkbType())[0])
    layer.addFeature(feature)


def add_divider(dividers: QgsVectorLayer, start: QgsPointXY, end: QgsPointXY, title: str) -> None:
    feature = QgsFeature(dividers.fields())
    feature.setGeometry(QgsGeometry.fromMultiPolylineXY([[start, end]]))
    with one_step(dividers, title):
        dividers.addFeature(feature)


def dismiss(problems: QgsVectorLayer, marker: int | None, title: str) -> None:
    """A problem that is deleted stays so. It is saved at once, unless the user is editing that layer."""
    editing = problems.isEditable()
    with one_step(problems, title):
        problems.deleteFeature(marker)
    if not editing:
        problems.commitChanges()


def region_at(layer: QgsVectorLayer, point: QgsGeometry) -> int | None:
    request = QgsFeatureRequest(point.boundingBox())
    return next((feature.id() for feature in layer.getFeatures(request) if feature.geometry().intersects(point)), None)
