"""What the algorithms that take regions share: those come with all that their result remembers."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from rasterio.transform import Affine

from ...base.locations import Location
from ...base.schema import EDGES, REGIONS
from ...geometry.layers import Layer
from ...results import format_1
from ...results.guard import Destination
from ...results.recutting import with_edited_regions
from ...results.result import Result
from ...results.result_file import read_result
from ...results.storage import in_crs, is_package, layer_name, read_layer


def result_at(location: Location, destination: Destination) -> Result:
    """The result that these regions are of, or else one of nothing but them."""
    if location.part_of:
        destination.require_whole(Path(location.part_of), "Part of a layer")
    file = Location(Path(origin)) if (origin := location.part_of or location.copy_of) else location
    if not is_package(file.path) or layer_name(file, REGIONS) != REGIONS:
        return Result({REGIONS: format_1.with_edits(REGIONS, read_layer(location, REGIONS))})
    result = destination.held if destination.is_file(file.path) else read_result(file.path)
    if file != location:
        regions = read_layer(location, REGIONS)
        result = result.transformed(Affine.identity(), regions.crs)  # QGIS may have been told its CRS
        result = with_edited_regions(result, regions).revised(REGIONS, regions)
    if result.is_assembled or destination.is_file(file.path):
        return result
    own = {name: result[name] for name in (REGIONS, EDGES) if name in result}
    return replace(result, layers=own, user_tables=None)


def change_regions(location: Location, output: Path, change: Callable[[Layer], Layer], is_work: bool = False) -> None:
    """`is_work` says that the change is as much the user's as an edit is."""
    destination = Destination(output, several=False)
    result = result_at(location, destination)
    destination.for_result(result)  # before any work is done
    regions = change(result[REGIONS])
    result = result.with_layers({REGIONS: regions})
    destination.write(destination.for_result(result.revised(REGIONS, regions) if is_work else result))


def other_layer(location: Location, usual_name: str, regions: Layer) -> Layer:
    return in_crs(read_layer(location, usual_name), regions.crs)
