"""`assemble`: from regions to a result."""

from dataclasses import replace

from ...base.errors import FloorgraphError
from ...base.locations import Location
from ...base.progress import Progress, teller
from ...base.schema import ASSEMBLED, EDGES, REGIONS, ROOMS, UNMATCHED
from ...geometry.layers import Layer
from ...geometry.plans import with_ids
from ...results import format_1
from ...results.carrying import superseded
from ...results.guard import Destination, comes_from, require_under
from ...results.rebuilding import rebuilt
from ...results.recutting import with_given_edges
from ...results.result import Result
from ...results.result_file import read_result
from ...results.storage import in_crs, is_package, layer_name, read_layer
from ...rooms.scale import USER
from ..options import AssembleOptions, parse_levels
from .plans import Underlay, has_hints, laid_under, plan_at
from .regions import other_layer, result_at
from .settings import with_assembly_options, with_given_scale


def assemble_file(options: AssembleOptions, progress: Progress) -> None:
    destination = Destination(options.output)
    result = destination.for_result(result_at(options.input, destination))
    result, underlay = result.with_layers({REGIONS: with_ids(result[REGIONS])}), None
    if options.plan:
        result, underlay = _over_plan(result, options.plan, options.page)
    own_rooms = result.layers.get(ROOMS)
    if options.earlier:
        result = _with_earlier_rooms(result, options.earlier)
    result = with_given_scale(with_assembly_options(result, options), options)
    if options.edges:
        result = with_given_edges(result, other_layer(options.edges, EDGES, result[REGIONS]))
    read_texts = None
    if underlay and options.read_text:
        result = underlay.with_texts(result)
        read_texts = None if has_hints(result[REGIONS]) else underlay.text_reader(result)
    result = rebuilt(result, teller(progress), parse_levels(options.levels), read_texts)
    if options.earlier and own_rooms:
        result = result.with_layers({UNMATCHED + ROOMS: superseded(own_rooms, result[ROOMS], ASSEMBLED[ROOMS])})
    destination.write(result, picture=underlay.picture_to_keep if underlay else None)


def _over_plan(result: Result, location: Location, page: int | None) -> tuple[Result, Underlay]:
    if len(set(result[REGIONS].text("plan")) - {None}) > 1:
        raise FloorgraphError(
            "The regions are of several plans, and PLAN is one. Assemble them one at a time, or give no PLAN."
        )
    plan = plan_at(location, page, None if result.record.placed else result.crs)
    require_under(result, plan)
    if not comes_from(result, plan):
        raise FloorgraphError(f"The regions were made from another picture than {location.path.name}.")
    return laid_under(result, plan, moving=False)


def _with_earlier_rooms(result: Result, location: Location) -> Result:
    """Rooms from elsewhere pass on their edits, and a scale that the user gave them."""
    deleted = dict(result.deleted)
    if is_package(location.path) and layer_name(location, ROOMS) == ROOMS:
        other = read_result(location.path)
        rooms: Layer = other[ROOMS]
        deleted |= {ROOMS: in_crs(other.deleted[ROOMS], result.crs)} if other.deleted.get(ROOMS) else {}
    else:
        rooms = format_1.with_edits(ROOMS, read_layer(location, ROOMS))
    rooms = in_crs(rooms, result.crs)
    if not result.record.fixed_scale and (scale := format_1.scale_of(rooms)).source == USER:
        result = result.with_record(scale=scale)
    return replace(result, deleted=deleted).with_layers({ROOMS: rooms}).revised(ROOMS, rooms)
