"""The algorithms that take regions. Those come with all that their result remembers."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rasterio.transform import Affine

from ...base.errors import FloorgraphError
from ...base.locations import Location
from ...base.progress import Progress
from ...base.schema import EDGES, REGIONS
from ...geometry.layers import Layer
from ...regions.corrections import transfer_labels
from ...results import format_1
from ...results.guard import Destination
from ...results.recutting import reclassified, with_current_edges, with_edited_regions, with_given_edges
from ...results.result import Result
from ...results.result_file import read_result
from ...results.storage import in_crs, is_package, layer_name, layer_names, read_layer
from ..options import ClassifyOptions, TransferOptions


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


def classify_file(options: ClassifyOptions, progress: Progress) -> None:
    destination, result = _started(options.input, options.output)
    edges = other_layer(options.edges, EDGES, result[REGIONS]) if options.edges else None

    from ...classify.classify import classify
    from ...classify.model import load_model

    model = load_model(options.chosen_model)
    regions = reclassified(result[REGIONS], lambda regions: classify(regions, model, edges, progress=progress))
    result = destination.for_result(result.with_layers({REGIONS: regions}))
    result = with_given_edges(result, edges) if edges else result
    destination.write(with_current_edges(result) if EDGES in result else result)


def transfer_labels_file(options: TransferOptions, progress: Progress) -> None:
    destination, result = _started(options.input, options.output)
    labels = other_layer(options.labels, "truth", result[REGIONS])
    result = result.with_layers({REGIONS: transfer_labels(result[REGIONS], labels, options.field, options.suggestions)})
    destination.write(destination.for_result(result if options.suggestions else result.revised(REGIONS, labels)))


def _started(location: Location, output: Path) -> tuple[Destination, Result]:
    destination = Destination(output, several=False)
    result = result_at(location, destination)
    destination.for_result(result)  # to refuse before any work is done
    return destination, result


def labelled_layers(sources: Iterable[Location | Path | None]) -> tuple[list[Layer], list[Layer | None]]:
    """Regions, and for each the edges of its own file. A folder stands for every GeoPackage in it that has regions."""
    locations: list[Location] = []
    for source in map(Location.parse, filter(None, sources)):
        if source.path.is_dir():
            packages = sorted(filter(is_package, source.path.iterdir()))
            locations += [Location(path) for path in packages if REGIONS in layer_names(path)]
        else:
            locations.append(source)
    if not locations:
        raise FloorgraphError("There are no regions to read. Give region layers, or a folder of results.")
    layers = [read_layer(location, REGIONS) for location in locations]
    files = [Path(location.part_of or location.copy_of or location.path) for location in locations]
    return layers, [
        other_layer(Location(file, EDGES), EDGES, regions) if is_package(file) and EDGES in layer_names(file) else None
        for file, regions in zip(files, layers, strict=True)
    ]


def other_layer(location: Location, usual_name: str, regions: Layer) -> Layer:
    return in_crs(read_layer(location, usual_name), regions.crs)
