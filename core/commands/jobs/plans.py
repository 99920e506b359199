"""Read a plan, and lay it under the result that it belongs to."""

from dataclasses import dataclass, replace

import numpy as np
import shapely
from rasterio.transform import Affine

from ...base import fields
from ...base.files import UNDECODED
from ...base.locations import Location
from ...base.schema import REGIONS, TEXTS
from ...geometry.arrays import Geometries, Image
from ...geometry.ground import moved, to_metres, unit_of
from ...geometry.layers import Layer, stacked
from ...geometry.plans import of_plan
from ...graph.graph import hinted_scale
from ...results.record import Source
from ...results.result import Result
from ...results.storage import in_crs, read_layer
from ...rooms.assemble import TextReader
from ...sheet.vocabulary import load_vocabulary
from ...sources.reading import Plan, read_plan
from ...sources.window import part_of
from ..options import PlanOptions

BUILT = ("room", "lift", "porch", "stair")
TEXT_MARGIN_M = 1.5  # a number on a leader line stands outside its room
UNMOVED_PIXELS = 1e-6


def plan_at(location: Location, page: int | None, crs: str | None) -> Plan:
    shown_at = [float(number) for number in location.shown_at.split(",") if number]
    return read_plan(location.path, page, crs, shown_at=shown_at)


@dataclass(frozen=True)
class Underlay:
    """A plan as its file has it, and as it lies under a result. The two differ once that has been placed."""

    own: Plan
    plan: Plan

    @property
    def picture_to_keep(self) -> Image | None:
        """The result needs a copy, unless opening the plan's file shows it under the layers."""
        own = self.own
        shows = not own.is_rendered and own.transform == self.plan.transform and not UNDECODED.search(str(own.path))
        return None if shows else own.picture

    def located(self, layer: Layer, as_shown: bool = False) -> Layer:
        """Shapes that were given over the plan's file or over the placed result, in the result's coordinates."""
        own, plan = self.own, self.plan
        drawn_over = own.shown if as_shown and own.shown else own.transform
        if drawn_over == plan.transform:
            return in_crs(layer, plan.crs)
        middle = np.nanmean(np.reshape(shapely.total_bounds(layer.geometry), (2, 2)), 0) if len(layer) else (0, 0)
        layer = layer if to_metres(layer.crs, *middle) else replace(layer, crs=None)
        over_file = moved(in_crs(layer, own.crs).geometry, plan.transform @ ~drawn_over)
        choices = [replace(layer, geometry=over_file, crs=plan.crs)]
        if own.transform != plan.transform:
            choices.append(in_crs(layer, plan.crs))
        # Metres read as pixels make a speck in the picture's corner, so the reading that covers more is meant.
        return max(choices, key=lambda one: shapely.length(shapely.intersection(one.geometry, plan.outline)).sum())

    def located_as_shown(self, layer: Layer) -> Layer:
        return self.located(layer, as_shown=True)

    def shapes_in(self, location: Location, usual_name: str, as_shown: bool = False) -> Geometries:
        layer = of_plan(read_layer(location, usual_name), self.plan.name)
        return self.located(layer.rows(~shapely.is_missing(layer.geometry)), as_shown).geometry

    def with_texts(self, result: Result, read_before: shapely.Geometry | None = None) -> Result:
        """With the texts in and around what the regions' hints show as built. Without hints there is no telling."""
        regions, to_pixels = result[REGIONS], ~self.plan.transform
        metre = hinted_scale(shapely.area(regions.geometry), regions.numbers(fields.HINT_AREA))
        built = np.nansum([regions.numbers(f"h_{name}") for name in BUILT], axis=0) > 0.5
        if metre is None or not built.any():
            return result
        box = shapely.box(*shapely.total_bounds(moved(regions.geometry[built], to_pixels)))
        area = moved(np.array([box]), self.plan.transform)[0].buffer(TEXT_MARGIN_M * metre, join_style="mitre")
        texts = result.layers.get(TEXTS, Layer(np.array([], object), crs=result.crs))
        return result.with_layers({TEXTS: self.text_reader(result, read_before)(texts, area, metre)})

    def text_reader(self, result: Result, read_before: shapely.Geometry | None = None) -> TextReader:
        """Texts are read once, and are then the user's. `read_before` is the area worked within, where it has grown."""
        plan, settings = self.plan, result.record.settings

        def read(texts: Layer, area: shapely.Geometry, metre: float) -> Layer:
            if len(texts) and read_before is None:
                return texts
            from ...sheet.recognition import read_texts

            part, vocabulary = part_of(plan, settings.area), load_vocabulary(settings.words)
            found = read_texts(part, area, metre / unit_of(plan.transform), vocabulary)
            if len(texts):
                found = found.rows(~shapely.intersects(read_before, shapely.centroid(found.geometry)))
            return stacked([found, texts])

        return read


def has_hints(regions: Layer) -> bool:
    return bool((regions.numbers(fields.HINT_AREA) > 0).any())


def laid_under(result: Result, own: Plan, moving: bool = True) -> tuple[Result, Underlay]:
    """A placed result stays where it is, and the plan comes to it. Any other goes to where the plan now lies.

    Without `moving`, the plan comes to the result in any case.
    """
    record, size, before = result.record, own.picture.shape[1::-1], result.record.source
    transform = record.transform @ (Affine.scale(*np.divide(before.size, size)) if before else own.transform)
    result = result.with_record(transform=transform, zoom=record.zoom if before and record.zoom else own.zoom)
    source = Source(size, own.fingerprints, own.dpi, own.path and own.path.absolute())
    if before and before.is_own_copy(own.path):  # which tells nothing new
        source = replace(before, size=size, fingerprints=before.fingerprints or own.fingerprints)
        own, moving = replace(own, transform=transform), False
    if moving and not record.placed:
        if before is None:
            result = replace(result, layers={name: in_crs(layer, own.crs) for name, layer in result.layers.items()})
        if (~transform @ own.transform).almost_equals(Affine.identity(), UNMOVED_PIXELS):
            result = result.transformed(Affine.identity(), own.crs or result.crs)
        else:
            result = result.transformed(own.transform @ ~transform, own.crs)
        result = result.with_record(transform=own.transform, zoom=own.zoom)
    plan = replace(own, name=min(result.plans, default=own.name), transform=result.record.transform, crs=result.crs)
    return result.with_record(source=source), Underlay(own, plan)


def with_area(result: Result, underlay: Underlay, options: PlanOptions) -> Result:
    """An area to work within adds to any that was given before."""
    given = []
    if options.extent:
        left, right, bottom, top = options.extent
        given += [*underlay.located_as_shown(Layer(np.array([shapely.box(left, bottom, right, top)]))).geometry]
    if options.within:
        given.append(shapely.union_all(shapely.make_valid(underlay.shapes_in(options.within, "", as_shown=True))))
    if not given:
        return result
    area, before = shapely.intersection_all(given), result.record.settings.area
    part_of(underlay.plan, area)  # it must be on the plan, whatever was given before
    return result.with_settings(area=area if before is None else area | before)
