import csv
import json
import uuid
import zipfile

import ezdxf
import ifcopenshell.geom
import ifcopenshell.util.shape
import ifcopenshell.validate
import networkx
import numpy as np
import openpyxl
import pytest
import shapely
import trimesh
from lxml import etree
from rasterio.transform import Affine

from drawn import corrected, run, two_rooms
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.geometry.ground import moved, to_metres
from floorgraph.core.geometry.layers import Layer
from floorgraph.core.results.storage import read_layer, write_layers

NAMES = ['=1+1 "Tom\'s" <b> & \\P %%d ^J', "Küche Кухня 厨房"]
AREA = 13.5
GML = "{http://www.opengis.net/gml/3.2}"


def assembled(path, regions, *options):
    write_layers(path, {"regions": regions})
    run("assemble", path, *options, "--output", path)
    return path


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    """Two storeys on the map, with stairs in the second room, a front door and awkward names."""
    folder, regions = tmp_path_factory.mktemp("exports"), corrected(two_rooms(), 2, "stair")
    placing = ~to_metres("EPSG:3067", 385_000, 6_672_000) @ Affine.rotation(25) @ Affine.scale(0.01)
    results = []
    for level, storey in enumerate([corrected(regions, 4, "door"), regions]):
        results.append(
            assembled(folder / f"{level}.gpkg", Layer(moved(storey.geometry, placing), storey.columns, "EPSG:3067"))
        )
        write_layers(results[-1], {"rooms": read_layer(results[-1], "rooms").having({"name": np.array(NAMES, object)})})

    def exported(suffix, *options):
        run("export", *results, *options, "--output", folder / f"building{suffix}")
        return folder / f"building{suffix}"

    return exported


def test_the_schedule_has_rooms_and_totals_and_no_formulas(export):
    sheet = openpyxl.load_workbook(export(".xlsx")).active
    rows = [(row[0].value, row[3].value, row[5].value) for row in sheet.iter_rows(min_row=2)]
    storey = [(NAMES[0], AREA), (NAMES[1], AREA), ("Net total", 27), ("Gross total", 32)]
    assert rows == [(level, *row) for level in (0, 1) for row in storey]
    assert sheet["D2"].data_type == "s"
    with export(".csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["name"], float(row["area_m2"])) for row in csv.DictReader(file)][:4] == [
            ("'" + NAMES[0], AREA),
            *storey[1:],
        ]


def test_the_room_graph_joins_rooms_by_doors_and_storeys_by_stairs(export):
    graph = networkx.read_graphml(export(".graphml", "--heights", "3.5"))
    edges = {frozenset(pair): kind for *pair, kind in graph.edges(data="kind")}
    wanted = {
        ("L0_R1", "L0_R2"): "door",
        ("L1_R1", "L1_R2"): "door",
        ("L0_R1", "outside"): "door",
        ("L0_R2", "L1_R2"): "stairs",
    }
    assert edges == {frozenset(pair): kind for pair, kind in wanted.items()}
    assert (
        graph.nodes["L1_R1"]["name"],
        graph.nodes["L1_R1"]["area_m2"],
        graph.edges["L0_R2", "L1_R2"]["length_m"],
    ) == (NAMES[0], AREA, 3.5)


def test_indoorgml_has_the_rooms_and_a_connected_graph(export):
    root = etree.parse(export(".gml"))
    cells = root.findall(".//{*}GeneralSpace")
    floors = [np.array(cell.findtext(f".//{GML}posList").split(), float).reshape(-1, 3) for cell in cells]
    assert [cell.findtext(f"{GML}name") for cell in cells] == NAMES * 2
    assert [shapely.Polygon(floor - floor[0]).area for floor in floors] == pytest.approx([AREA] * 4, rel=2e-3)
    assert [floor[0, 2] for floor in floors] == [0, 0, 3, 3]
    assert {link[1:] for link in root.xpath("//@*[local-name()='href']")} <= set(root.xpath("//@*[local-name()='id']"))
    graph = networkx.Graph(
        [
            [end.values()[0] for end in transition.findall("{*}connects")]
            for transition in root.iterfind(".//{*}Transition")
        ]
    )
    assert networkx.is_connected(graph)
    assert len(graph) == len(root.findall(".//{*}State")) == 7


def test_indoorgml_is_valid(export, shared):
    etree.XMLSchema(file=shared / "schemas/indoorgml/1.0/indoorgmlnavi.xsd").assertValid(etree.parse(export(".gml")))


def test_imdf_follows_its_specification(export):
    with zipfile.ZipFile(export(".zip", "--address", "1 Katu, Helsinki, fi", "--language", "fi")) as archive:
        files = {name.partition(".")[0]: json.loads(archive.read(name)) for name in archive.namelist()}
    manifest = files.pop("manifest")
    assert (manifest["version"], manifest["language"]) == ("1.0.0", "fi")
    assert set(files) == {"address", "venue", "building", "footprint", "level", "unit", "opening", "relationship"}
    features = {feature["id"]: feature for file in files.values() for feature in file["features"]}
    shapes = {
        key: shapely.geometry.shape(feature["geometry"]) for key, feature in features.items() if feature["geometry"]
    }
    for kind, file in files.items():
        for feature in file["features"]:
            key, properties = feature["id"], feature["properties"]
            assert (uuid.UUID(key).version, feature["feature_type"]) == (4, kind)
            assert (key not in shapes) == (kind in ("address", "building", "relationship"))
            for field, target in (("level_id", "level"), ("address_id", "address")):
                assert properties.get(field) is None or features[properties[field]]["feature_type"] == target
            if key in shapes:
                assert shapes[key].is_valid
                assert shapes[key].equals_exact(shapely.orient_polygons(shapes[key]), 0)
                assert (shapes[key].geom_type == "LineString") == (kind == "opening")
                assert not properties.get("display_point") or shapes[key].contains(
                    shapely.geometry.shape(properties["display_point"])
                )
    ground = to_metres("EPSG:4326", *shapes[files["venue"]["features"][0]["id"]].centroid.coords[0])
    for level in files["level"]["features"]:
        units = [feature for feature in files["unit"]["features"] if feature["properties"]["level_id"] == level["id"]]
        polygons = moved(np.array([shapes[unit["id"]] for unit in units]), ground)
        assert shapely.area(polygons).sum() == pytest.approx(
            moved(np.array([shapes[level["id"]]]), ground)[0].area, rel=1e-3
        )
        assert [unit["properties"]["name"] for unit in units[:2]] == [{"fi": name} for name in NAMES]
        assert shapely.area(polygons[:2]) == pytest.approx(AREA, rel=1e-3)
    assert files["address"]["features"][0]["properties"]["country"] == "FI"
    assert sorted(feature["properties"]["category"] for feature in files["relationship"]["features"]) == [
        "stairs",
        "traversal",
        "traversal",
    ]


def test_ifc_is_valid_and_its_walls_have_holes(export):
    model, log = ifcopenshell.open(export(".ifc")), ifcopenshell.validate.json_logger()
    ifcopenshell.validate.validate(model, log, express_rules=True)
    assert log.statements == []

    def volume(product):
        made = ifcopenshell.geom.create_shape(ifcopenshell.geom.settings(), product)
        return ifcopenshell.util.shape.get_volume(made.geometry)

    spaces = model.by_type("IfcSpace")
    assert [space.LongName for space in spaces] == NAMES * 2
    assert [volume(space) for space in spaces] == pytest.approx([AREA * 2.7] * 4, rel=1e-3)
    assert (len(model.by_type("IfcDoor")), [storey.Elevation for storey in model.by_type("IfcBuildingStorey")]) == (
        3,
        [0, 3],
    )
    [window] = model.by_type("IfcWindow")
    assert volume(
        window.FillsVoids[0].RelatingOpeningElement.VoidsElements[0].RelatingBuildingElement
    ) == pytest.approx(1.5 * 0.2 * 1.8, rel=1e-3)


def test_dxf_has_a_layer_per_class_and_the_names(export):
    space = ezdxf.readfile(export(".dxf")).modelspace()
    rooms = [shapely.Polygon(line.get_points("xy")) for line in space.query('LWPOLYLINE[layer=="ROOM_LEVEL_1"]')]
    assert shapely.area(rooms) == pytest.approx([AREA] * 2, rel=2e-3)
    assert {f"{name}_LEVEL_1" for name in ("WALL", "DOOR", "WINDOW", "STAIR", "ROOM_NAME")} <= {
        entity.dxf.layer for entity in space
    }
    assert [text.dxf.text for text in space.query("TEXT")][:2] == [
        NAMES[0].replace("%%", "%" * 6).replace("^", "^ "),
        NAMES[1],
    ]


def test_gltf_has_floors_and_walls_with_real_holes(export):
    meshes = trimesh.load(export(".glb")).geometry
    assert meshes["L1_R1"].volume == pytest.approx(AREA * 0.05, rel=1e-3)
    assert [meshes[key].metadata["room_name"] for key in ("L0_R1", "L0_R2")] == NAMES
    assert meshes["L1_walls"].volume == pytest.approx(5 * 3 - 0.9 * 0.1 * 2.1 - 1.5 * 0.2 * 1.2, rel=1e-3)
    assert meshes["L1_walls"].bounds[:, 1] == pytest.approx([2.95, 5.95], abs=1e-4)


def test_a_format_says_when_it_lacks_a_scale_or_a_place(tmp_path):
    result = assembled(tmp_path / "a.gpkg", corrected(two_rooms(), 3, "wall"))
    for suffix, cause in {
        ".zip": "needs a place on the map",
        ".stl": "Cannot tell the format",
        **dict.fromkeys((".csv", ".gml", ".ifc", ".dxf", ".glb"), "needs a scale"),
    }.items():
        with pytest.raises(FloorgraphError, match=cause):
            run("export", result, "--output", tmp_path / f"out{suffix}")
    run("export", result, "--output", tmp_path / "out.graphml")
    assert {path.name for path in tmp_path.iterdir()} == {"a.gpkg", "out.graphml"}
