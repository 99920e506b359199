"""When regions and their edges are made again, or replaced, bring along the user's corrections."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import shapely

from ..base import fields
from ..base.classes import Role
from ..base.schema import EDGES, REGIONS, UNMATCHED
from ..geometry.arrays import Geometries, Integers
from ..geometry.coverage import holder_of
from ..geometry.layers import Layer, stacked
from ..geometry.overlap import SAME_SHAPE, best_pairs, majority, over_union, overlaps
from ..geometry.plans import each_plan, polygonal
from ..graph.edges import edge_layer
from ..graph.graph import RegionGraph, build_graph
from ..graph.partition import SEPARATE
from ..regions.corrections import is_checked, is_checked_edge
from ..rooms.enclosures import role_of
from .carrying import overlapping_pairs, with_added, with_earlier_ids
from .edits import EDITED, SHAPE, UNMOVED, has_values, is_edited, marked, noticed, share_covered, unmarked
from .result import Result

NO_SHAPES = np.array([], object)
ON_TOP = (Role.OPENING, Role.BARRIER)  # as in assembly, these take the place of whatever else they overlap


def users_fields(layer: Layer) -> list[str]:
    ours = (*fields.PUBLIC, EDITED)
    return [name for name in layer.columns if name not in ours and not fields.is_hidden(name)]


def outlines_to_keep(result: Result) -> tuple[Geometries, Geometries]:
    """The regions that the user has corrected, and the shapes that they have made: gaps first, and then regions."""
    if REGIONS not in result:
        return NO_SHAPES, NO_SHAPES
    regions, gaps = result[REGIONS], result.deleted[REGIONS].geometry if REGIONS in result.deleted else NO_SHAPES
    return regions.geometry[is_checked(regions) & ~is_edited(regions, SHAPE)], np.r_[gaps, _drawn(result)[1]]


def _drawn(result: Result) -> tuple[Integers, Geometries]:
    """The rows that the user has shaped, and what shows of each. The larger come first, and so lie underneath."""
    regions, roles = result[REGIONS], result.record.settings.roles.by_class
    shapes, rows = polygonal(regions.geometry), np.flatnonzero(is_edited(regions, SHAPE))
    rows, tree = rows[np.argsort(-shapely.area(shapes[rows]), kind="stable")], shapely.STRtree(shapes)
    ranks = np.array([(*ON_TOP, role).index(role) for role in (role_of(name, roles) for name in regions.classes())])
    above = (near[ranks[near] < ranks[row]] for row in rows for near in [tree.query(shapes[row])])
    shown = [shapes[row] - shapely.union_all(shapes[over]) for row, over in zip(rows, above, strict=True)]
    return rows, polygonal(np.array(shown, object))


def with_recut_regions(result: Result, regions: Layer) -> Result:
    """One plan's new regions take the earlier corrections, ids and added columns."""
    if REGIONS not in result:
        return result.with_layers({REGIONS: regions})
    if gaps := result.deleted.get(REGIONS):
        regions = regions.rows(holder_of(gaps.geometry, shapely.point_on_surface(regions.geometry)) < 0)
    earlier, (drawn, shown) = result[REGIONS], _drawn(result)
    shapes, checked = polygonal(earlier.geometry), is_checked(earlier) & earlier.classes().astype(bool)
    found, typed = overlaps(regions.geometry, shapes[checked]), earlier.text("class")[checked]
    classes, within = (
        majority(regions.geometry, found, typed),
        holder_of(shown, shapely.point_on_surface(regions.geometry)),
    )
    landed = np.bincount(found.second, found.area * (classes[found.first] == typed[found.second]), len(typed))
    lost = np.zeros(len(earlier), bool)
    lost[checked] = ~(landed > 0.5 * shapely.area(shapes[checked]))
    lost[drawn] = (shapely.area(shown) > 0) & ~np.isin(np.arange(len(drawn)), within)
    columns = {"class": classes, "predicted": regions.text("predicted"), "checked": classes.astype(bool)}
    for name, values in columns.items():
        theirs = is_checked(earlier) if name == "checked" else earlier.text(name)
        values[within >= 0] = theirs[drawn[within[within >= 0]]]
    pairs, added = overlapping_pairs(regions.geometry, shapes), users_fields(earlier)
    lost |= has_values(earlier, added) & ~np.isin(np.arange(len(earlier)), pairs[1])
    regions = with_earlier_ids(with_added(regions, earlier, pairs, added), earlier, pairs, "region_id")
    regions = marked(regions.having(columns), SHAPE, within >= 0)
    return result.with_layers({REGIONS: regions, UNMATCHED + REGIONS: earlier.rows(lost)})


def reclassified(regions: Layer, classify: Callable[[Layer], Layer]) -> Layer:
    """Whoever shapes a region means its class too. Like any other, it shows as checked once the model disagrees."""
    shaped = is_edited(regions, SHAPE) & regions.classes().astype(bool) & ~is_checked(regions)
    if not shaped.any():
        return classify(regions)
    regions = classify(regions.having({"checked": is_checked(regions) | shaped}))
    agreed = regions.classes() == regions.classes("predicted")
    return regions.having({"checked": regions["checked"] & ~(shaped & agreed)})


def with_edited_regions(result: Result, regions: Layer) -> Result:
    """These are the result's own regions, after edits that its file does not have."""
    gaps = result.deleted.get(REGIONS, Layer(NO_SHAPES, crs=regions.crs))
    regions, gaps = noticed(REGIONS, regions, result[REGIONS], gaps, result.near)
    return replace(result.with_layers({REGIONS: regions}), deleted={**result.deleted, REGIONS: gaps})


def with_other_regions(result: Result, other: Result) -> Result:
    """The regions of `other` take the corrections and added columns of those with the same shape."""
    regions, nothing = other[REGIONS], Layer(NO_SHAPES, crs=other.crs)
    gaps, own_gaps = (one.deleted.get(REGIONS, nothing) for one in (other, result))
    if len(own_gaps) and result.plans == other.plans:
        regions = regions.rows(share_covered(polygonal(regions.geometry), own_gaps.geometry) < SAME_SHAPE)
        gaps = replace(gaps, geometry=shapely.get_parts(shapely.union_all(np.r_[gaps.geometry, own_gaps.geometry])))
    result = replace(result, deleted={**result.deleted, REGIONS: gaps})
    if REGIONS not in result:
        return result.with_layers({REGIONS: regions})
    earlier = result[REGIONS]
    added, corrected = users_fields(earlier), is_checked(earlier) & earlier.classes().astype(bool)
    worked = earlier.rows(corrected | has_values(earlier, added) | is_edited(earlier, SHAPE))
    shapes, old_shapes = polygonal(regions.geometry), polygonal(worked.geometry)
    found = overlaps(shapes, old_shapes)
    plans, old_plans = regions.text("plan")[found.first], worked.text("plan")[found.second]
    likeness = over_union(found, shapes, old_shapes)
    likeness *= (plans == old_plans) | ~plans.astype(bool) | ~old_plans.astype(bool)
    likeness *= ~is_edited(worked, SHAPE)[found.second] | (likeness > 1 - UNMOVED)
    new, old = best_pairs(found, likeness, SAME_SHAPE)
    regions = with_added(regions, worked, (new, old), [name for name in added if name not in regions])
    theirs, same = is_checked(worked)[old], np.ones(len(old), bool)
    if theirs.any():
        classes, checked = regions.text("class"), is_checked(regions)
        taken = theirs & ~checked[new]
        classes[new[taken]], checked[new[theirs]] = worked.text("class")[old[taken]], True
        regions = regions.having({"class": classes, "checked": checked})
        same = ~theirs | (regions.classes()[new] == worked.classes()[old])
    drawn = is_edited(regions, SHAPE)
    drawn[new] |= is_edited(worked, SHAPE)[old]
    regions = marked(regions, SHAPE, drawn)
    for name in added:
        same &= ~has_values(worked, [name])[old] | (regions.text(name)[new] == worked.text(name)[old])
    lost = worked.rows(np.setdiff1d(np.arange(len(worked)), old[same]))
    return result.with_layers({REGIONS: regions, UNMATCHED + REGIONS: lost})


def with_edges(result: Result, edges: Layer, regions: Layer) -> Result:
    """New edges of `regions` take the user's work. An edge is the one between the regions that its ends lie in.

    One that they worked on stays as it is where those are no longer neighbours.
    """
    if EDGES not in result:
        return result.with_layers({EDGES: edges})
    earlier, added = result[EDGES], users_fields(result[EDGES])
    worked = earlier.rows(is_checked_edge(earlier) | has_values(earlier, added) | is_edited(earlier, SHAPE))
    if deleted := result.deleted.get(EDGES):
        edges = edges.rows(~np.isin(np.arange(len(edges)), _same_edges(edges, _rejoined(deleted, regions))))
    rejoined = _rejoined(worked, regions)
    rows = _same_edges(edges, rejoined)
    old = np.flatnonzero(rows >= 0)
    old = old[np.unique(rows[old], return_index=True)[1]]
    edges = with_added(edges, worked, (rows[old], old), added)
    theirs = old[is_checked_edge(worked)[old]]
    edges = _with_verdicts(edges, rows[theirs], worked.numbers(SEPARATE)[theirs])
    edges = marked(edges, SHAPE, np.isin(np.arange(len(edges)), rows[old[is_edited(worked, SHAPE)[old]]]))
    left = ~np.isin(np.arange(len(worked)), old)
    on_regions = np.isfinite(rejoined.numbers("source") + rejoined.numbers("target"))
    kept = rejoined.rows(left & on_regions)
    kept = kept.having({"checked": is_checked_edge(kept)})
    return result.with_layers({EDGES: stacked([edges, kept]), UNMATCHED + EDGES: worked.rows(left & ~on_regions)})


def _with_verdicts(edges: Layer, rows: Integers, given: np.ndarray) -> Layer:
    verdicts, checked = edges.numbers(SEPARATE), edges.numbers("checked") > 0
    verdicts[rows], checked[rows] = given, True
    return edges.having({SEPARATE: np.ma.array(verdicts > 0, mask=np.isnan(verdicts)), "checked": checked})


def _rejoined(edges: Layer, regions: Layer) -> Layer:
    """With the ids of the regions that their ends now lie in."""
    ids, plans = np.ma.masked_all((2, len(edges)), np.int64), edges.text("plan")
    for _, plan in each_plan(regions):
        name = plan.text("plan")[0]
        rows = np.flatnonzero((plans == name) | ~plans.astype(bool))
        plans[rows], lines = name, shapely.get_geometry(edges.geometry[rows], 0)
        for end in (0, -1):
            holder = holder_of(plan.geometry, shapely.get_point(lines, end))
            ids[end, rows[holder >= 0]] = plan["region_id"][holder[holder >= 0]]
    return edges.having({"plan": plans, "source": ids[0], "target": ids[1]})


def _same_edges(edges: Layer, others: Layer) -> Integers:
    """For each of `others`, the row of `edges` that joins the same regions, or -1."""

    def keys(layer: Layer) -> list[tuple]:
        ends = np.sort([layer.numbers("source"), layer.numbers("target")], axis=0)
        return list(zip(layer.text("plan"), *ends.tolist(), strict=True))

    row_of = {key: row for row, key in enumerate(keys(edges))}
    return np.array([row_of.get(key, -1) for key in keys(others)], int)


def with_current_edges(result: Result, graphs: Sequence[RegionGraph] = ()) -> Result:
    """With the edges of its regions as they are now. `graphs`, one for each plan, saves building those again."""
    plans = [plan for _, plan in each_plan(result[REGIONS])]
    edges = [edge_layer(plan, graph) for plan, graph in zip(plans, graphs or map(build_graph, plans), strict=True)]
    return with_edges(result, stacked(edges), result[REGIONS])


def with_given_edges(result: Result, edges: Layer) -> Result:
    """With the corrections of edges from another file. They outrank any that the result has for the same edges."""
    corrected = unmarked(edges.rows(is_checked_edge(edges)))
    if not len(corrected):
        return result
    own = result.layers.get(EDGES, corrected.rows(np.arange(0)))
    rows = _same_edges(_rejoined(own, result[REGIONS]), _rejoined(corrected, result[REGIONS]))
    own = _with_verdicts(own, rows[rows >= 0], corrected.numbers(SEPARATE)[rows >= 0])
    return result.with_layers({EDGES: stacked([own, corrected.rows(rows < 0)])}).revised(EDGES, corrected)
