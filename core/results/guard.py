"""The one guard that decides what may be written over, in QGIS and on the command line alike.

Each time that a result is opened with changes, its record gains a revision. So a copy tells whether it has work that
another lacks, wherever each of them lies.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from rasterio.transform import Affine

from ..base.errors import FloorgraphError
from ..base.files import STAGING, file_digest
from ..base.schema import EDGES, PAGE_PICTURE, REGIONS, UNMATCHED
from ..geometry.arrays import Image
from ..geometry.ground import moved
from ..geometry.layers import Layer
from ..sources.reading import Plan
from . import format_1
from .pictures import write_raster
from .record import Source
from .recutting import with_given_edges, with_other_regions
from .result import Result
from .result_file import read_result, write_result
from .storage import check_writable, has_content, in_crs, is_package, require_closed, write_layers

SAME_PLACE = 0.5  # intersection over union of two layers' bounding boxes
SAME_PROPORTIONS = 0.005  # a PDF's page is rounded to whole pixels
ELSEWHERE = "Choose another output, or delete that file."
THAT_FILE = "Give that file as the input, or choose another output."


class Destination:
    """An output, as it was when the job began."""

    def __init__(self, path: Path, several: bool = True) -> None:
        check_writable(path, several)
        self.path, self.name = path, path.name
        self.state = self._state()
        self.held = read_result(path)

    def _state(self) -> str | None:
        watched = is_package(self.path) and self.path.resolve() not in (STAGING.get() or {})  # QGIS watches the others
        return file_digest(self.path) if watched and has_content(self.path) else None

    def is_file(self, path: Path) -> bool:
        return self.path.exists() and path.exists() and self.path.samefile(path)

    def require_whole(self, part_of: Path, what: str) -> None:
        if self.is_file(part_of):
            raise FloorgraphError(f"{what} cannot replace the whole. Choose another file as the output.")

    def for_plan(self, plan: Plan) -> Result:
        """The result to build on, when a plan is read into this file."""
        held, source = self.held, self.held.record.source
        if (others := held.plans - {plan.name}) and not (source and source.is_own_copy(plan.path)):
            raise FloorgraphError(f"{self.name} holds another plan, {min(others)}. {ELSEWHERE}")
        require_under(held, plan)
        if comes_from(held, plan):
            return held
        if _edited(held) or held.record.placed:
            raise FloorgraphError(
                f"{self.name} was made from another picture called {plan.name}, and has your work on that one. "
                "If this is a new drawing of the same floor, use `revise`. Otherwise choose another output."
            )
        return Result(user_tables=held.user_tables)

    def for_result(self, result: Result, placing: bool = False) -> Result:
        """The result to build on, when one from another file is to go into this one."""
        if result.user_tables and self.is_file(result.user_tables.path):
            return result
        self.require_same_plan(result)
        held = self.held
        staying = set(_users_tables(held)) - set(_users_tables(result))
        # Layers that were in the file before any plan are the site's. The others were drawn over the plan as it lies.
        sites = held.record.site_layers & staying if REGIONS in held else frozenset(staying)
        left_behind = staying - sites if placing or not _lie_alike(held, result) else set()
        at_stake = (_edited(held, unless_in=result) - staying) | left_behind
        if at_stake and placing:
            raise self._would_lose(at_stake)
        if at_stake or not result.is_assembled:
            return self._with_regions_of(result, at_stake)
        if held.record.placed and not (placing or result.record.placed):
            raise FloorgraphError(f"{self.name} is placed, and the input is not. {THAT_FILE}")
        return result.with_record(site_layers=result.record.site_layers | sites)

    def require_same_plan(self, result: Result, in_same_place: bool = False) -> None:
        held = self.held
        if not held.is_assembled:
            return
        if held.plans and result.plans and (others := held.plans - result.plans):
            raise FloorgraphError(f"{self.name} holds another plan, {min(others)}. {ELSEWHERE}")
        if not _could_be_one(held.record.source, result.record.source):
            raise FloorgraphError(f"{self.name} holds another plan, from a picture of the same name. {ELSEWHERE}")
        if held.record.drawing != result.record.drawing and result.is_assembled:
            raise FloorgraphError(f"{self.name} holds another part of this sheet. {ELSEWHERE}")
        if in_same_place and not _share_a_place(held, result):
            raise self._lies_elsewhere()

    def _with_regions_of(self, result: Result, at_stake: set[str]) -> Result:
        """What this file holds goes on, with new regions. That loses nothing if the input has no other edits."""
        held, ours, new = self.held, result.record, _edited(result, unless_in=self.held)
        if result.is_assembled and new - {REGIONS, UNMATCHED + REGIONS}:
            raise self._would_lose(at_stake)
        if held.is_assembled:
            result = self._over_held(result)
            record = replace(held.record, source=held.record.source or result.record.source)
            if ours.source and not held.record.source:
                record = replace(record, transform=ours.transform, zoom=ours.zoom)
            if result.record.fixed_scale and not held.record.placed:
                record = replace(record, scale=result.record.scale)
            roles, words = record.settings.roles | ours.settings.roles, ours.settings.words or record.settings.words
            held = replace(held, record=record).with_settings(roles=roles, words=words)
        else:
            layers = {name: in_crs(layer, result.crs) for name, layer in held.layers.items()}
            held = replace(held, layers={**result.layers, **layers} if result.is_assembled else layers, record=ours)
        held = with_other_regions(held, result).with_record(revisions=self.held.record.revisions | ours.revisions)
        if EDGES in result and EDGES not in held:
            return held.with_layers({EDGES: result[EDGES]})
        return with_given_edges(held, result[EDGES]) if EDGES in new else held

    def _over_held(self, result: Result) -> Result:
        held = self.held
        if (there := held.record.source) and (here := result.record.source):
            to_pixels = Affine.scale(*np.divide(there.size, here.size)) @ ~result.record.transform
            same = _lie_alike(held, result)
            return result.transformed(Affine.identity() if same else held.record.transform @ to_pixels, held.crs)
        result = replace(result, layers={name: in_crs(layer, held.crs) for name, layer in result.layers.items()})
        if not _share_a_place(held, result):
            raise self._lies_elsewhere()
        return result

    def _lies_elsewhere(self) -> FloorgraphError:
        return FloorgraphError(f"{self.name} holds another plan, or lies elsewhere than these regions. {ELSEWHERE}")

    def _would_lose(self, tables: set[str]) -> FloorgraphError:
        return FloorgraphError(f"{self.name} has edits in {', '.join(sorted(tables))} that would be lost. {THAT_FILE}")

    def write(
        self,
        result: Result,
        layer: str = REGIONS,
        picture: Image | None = None,
        more: Mapping[str, Layer] | None = None,
    ) -> None:
        """A format that takes a single layer gets `layer`."""
        if not is_package(self.path):
            write_layers(self.path, more or {layer: result[layer]})
            if picture is not None:
                write_raster(self.path.with_suffix(PAGE_PICTURE), picture, result.record.transform, result.crs)
            return
        tables = (*_users_tables(self.held), *_users_tables(result))
        if taken := [name for name in tables if name.lower() in result]:
            raise FloorgraphError(f"You have a layer called {taken[0]}, and a result needs that name. Rename it.")
        stale = set(self.held.layers) - set(result.layers)
        write_result(result, self.path, picture, more, stale, self._require_untouched)

    def _require_untouched(self) -> None:
        require_closed(self.path)
        if self._state() != self.state:
            raise FloorgraphError(
                f"{self.name} was edited while this ran. Your edits are kept and nothing else was changed. "
                "Run it again."
            )


def comes_from(result: Result, plan: Plan) -> bool:
    source = result.record.source
    if source is None or not source.fingerprints:
        return format_1.could_come_from(result, plan)
    return not set(source.fingerprints).isdisjoint(plan.fingerprints)


def require_under(result: Result, plan: Plan) -> None:
    """Regions that have no record of their picture can only be taken to lie in its coordinates."""
    if result.record.source or REGIONS not in result:
        return
    regions = result[REGIONS] if result.record.placed else in_crs(result[REGIONS], plan.crs)
    covered = shapely.box(*shapely.total_bounds(moved(regions.geometry, ~result.record.transform)))
    if result.record.zoom is None or not (covered & plan.outline).area > SAME_PLACE * covered.area:
        raise FloorgraphError(f"The regions do not lie over the plan {plan.name}, and do not tell how they were moved.")


def _edited(result: Result, unless_in: Result | None = None) -> set[str]:
    """The tables that have the user's work."""
    others = unless_in.record.revisions if unless_in else frozenset()
    names = {one.table for one in result.record.revisions if not any(other.includes(one) for other in others)}
    return {name for name in names if name in result or name in _users_tables(result)}


def _could_be_one(this: Source | None, that: Source | None) -> bool:
    if this and that and this.fingerprints and that.fingerprints:
        return not set(this.fingerprints).isdisjoint(that.fingerprints)
    if not (this and that):
        return True
    return abs(this.size[0] / this.size[1] * that.size[1] / that.size[0] - 1) < SAME_PROPORTIONS


def _share_a_place(this: Result, that: Result) -> bool:
    ours, theirs = (shapely.box(*shapely.total_bounds(one.shapes)) for one in (this, that))
    return (ours & theirs).area > SAME_PLACE * (ours | theirs).area


def _lie_alike(this: Result, that: Result) -> bool:
    return bool(this.crs) == bool(that.crs) and this.record.transform == that.record.transform


def _users_tables(result: Result) -> tuple[str, ...]:
    return result.user_tables.names if result.user_tables else ()
