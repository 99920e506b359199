"""A result remembers, and is guarded, in QGIS as on the command line."""

import shutil
from pathlib import Path

import processing
import pytest
from osgeo import gdal
from qgis import core as qgs

from floorgraph.core.base.files import SAMPLE_PLAN

TEMPORARY, SAMPLE_SCALE = "TEMPORARY_OUTPUT", 80
gdal.UseExceptions()


def layer_of(path, name):
    return qgs.QgsVectorLayer(f"{path}|layername={name}", name)


def values(layer, field):
    return [feature[field] for feature in layer.getFeatures()]


def area(path):
    return sum(values(layer_of(path, "rooms"), "area_m2"))


def type_into(layer, field, value):
    layer.startEditing()
    layer.changeAttributeValue(next(layer.getFeatures()).id(), layer.fields().indexOf(field), value)


def test_one_drawing_does_not_replace_the_open_sheet(load, result):
    rooms, before = load("rooms"), result.read_bytes()
    with pytest.raises(qgs.QgsProcessingException, match="cannot replace the whole"):
        processing.run("floorgraph:place", {"INPUT": rooms, "DRAWING": 1, "OUTPUT": str(result)})
    assert result.read_bytes() == before


def test_an_open_result_is_placed_with_its_picture_and_stays_placed(load, result, project, tmp_path):
    rooms, before = load("rooms"), area(result)
    type_into(rooms, "name", "Mine")
    (points := tmp_path / "a.points").write_text(
        "#CRS: EPSG:3067\nmapX,mapY,sourceX,sourceY\n385000,6672000,0,0\n385008,6672006,800,0\n"
    )
    processing.runAndLoadResults("floorgraph:place", {"INPUT": rooms, "POINTS": str(points), "OUTPUT": str(result)})
    picture = qgs.QgsRasterLayer(str(result.with_suffix(".page.tif")))
    assert rooms.crs().authid() == picture.crs().authid() == "EPSG:3067"
    assert picture.extent().contains(rooms.extent())
    [shown] = project.mapLayersByName("plan")
    for plan in (str(result.with_suffix(".png")), shown):
        processing.run("floorgraph:digitize", {"INPUT": plan, "OUTPUT": str(result)})
        assert (area(result), values(rooms, "name")[0]) == (pytest.approx(before, rel=0.01), "Mine")
        assert picture.extent().contains(layer_of(result, "rooms").extent())


def test_placing_again_keeps_unsaved_edits_in_the_open_copy(load, project, tmp_path):
    asked = {"INPUT": load("rooms"), "OUTPUT": str(tmp_path / "placed.gpkg")}
    copy = project.addMapLayer(layer_of(processing.run("floorgraph:place", asked)["OUTPUT"], "rooms"))
    processing.run("floorgraph:place", asked | {"LEVEL": 2})
    assert set(values(copy, "level")) == {2}
    type_into(copy, "name", "Mine")
    picture = (tmp_path / "placed.page.tif").read_bytes()
    with pytest.raises(qgs.QgsProcessingException, match="edits in rooms that would be lost"):
        processing.run("floorgraph:place", asked | {"PIXELS_PER_METRE": 40})
    assert (values(copy, "name")[0], (tmp_path / "placed.page.tif").read_bytes()) == ("Mine", picture)


@pytest.mark.parametrize("name", ["assemble", "classify", "place"])
def test_another_plans_open_result_is_not_written_over(name, load, result, tmp_path):
    other = {
        "INPUT": shutil.copy(str(SAMPLE_PLAN), str(tmp_path / "other.png")),
        "READ_TEXT": False,
        "OUTPUT": TEMPORARY,
    }
    regions, _ = processing.run("floorgraph:digitize", other)["REGIONS"], load("rooms")
    with pytest.raises(qgs.QgsProcessingException, match="holds another plan, sample"):
        processing.run(f"floorgraph:{name}", {"INPUT": regions, "OUTPUT": str(result)})


@pytest.mark.parametrize("selected", [False, True])
def test_assembling_into_a_temporary_file_brings_everything_along(selected, load, result):
    regions, rooms = load("regions"), load("rooms")
    processing.run(
        "floorgraph:assemble", {"INPUT": regions, "PIXELS_PER_METRE": 76, "LEVELS": "3", "OUTPUT": str(result)}
    )
    type_into(rooms, "name", "Mine")
    regions.selectByExpression("\"class\" <> 'outside'")
    source = qgs.QgsProcessingFeatureSourceDefinition(regions.id(), selectedFeaturesOnly=selected)
    copy = layer_of(processing.run("floorgraph:assemble", {"INPUT": source, "OUTPUT": TEMPORARY})["OUTPUT"], "rooms")
    for field in ("name", "level", "area_m2", "scale_source"):
        assert values(copy, field)[:3] == values(rooms, field)[:3]
    assert values(copy, "name")[0] == "Mine"


def test_an_edit_during_a_run_keeps_the_result_and_its_picture(load, result):
    rooms, feedback = load("rooms"), qgs.QgsProcessingFeedback()
    feedback.progressChanged.connect(lambda: (type_into(rooms, "name", "Meanwhile"), rooms.commitChanges()))
    with pytest.raises(qgs.QgsProcessingException, match="was edited while this ran"):
        processing.run("floorgraph:place", {"INPUT": rooms, "OUTPUT": str(result)}, feedback=feedback)
    assert values(rooms, "name")[0] == "Meanwhile"
    assert not result.with_suffix(".page.tif").exists()


def test_an_open_result_with_an_awkward_name_is_rebuilt(result, project):
    path = Path(shutil.copy(result, result.with_name("rev;2!.gpkg")))
    rooms = project.addMapLayer(layer_of(path, "rooms"))
    processing.run("floorgraph:assemble", {"INPUT": str(path), "LEVELS": "1", "OUTPUT": str(path)})
    assert set(values(rooms, "level")) == {1}


@pytest.mark.parametrize("georeferenced", [False, True])
def test_a_result_lies_over_a_pdf_that_is_loaded_as_a_layer(georeferenced, result, project, tmp_path):
    picture = qgs.QgsRasterLayer(str(SAMPLE_PLAN))
    bounds = [385_000, 6_672_000, 385_000 + picture.width() / SAMPLE_SCALE, 6_672_000 - picture.height() / SAMPLE_SCALE]
    placing = {"outputSRS": "EPSG:3067", "outputBounds": bounds} if georeferenced else {}
    gdal.Translate(
        str(tmp_path / "a.pdf"),
        str(SAMPLE_PLAN),
        format="PDF",
        creationOptions=["DPI=100", "WRITE_USERUNIT=NO"],
        **placing,
    )
    pdf = project.addMapLayer(qgs.QgsRasterLayer(str(tmp_path / "a.pdf")))
    metre = SAMPLE_SCALE * pdf.extent().width() / picture.width()
    clicked = {} if georeferenced else {"POINT_A": "0,0", "POINT_B": f"{metre},0", "DISTANCE": 1}
    path = processing.run("floorgraph:digitize", {"INPUT": pdf, "READ_TEXT": False, "OUTPUT": TEMPORARY} | clicked)[
        "OUTPUT"
    ]
    regions = layer_of(path, "regions")
    assert regions.extent().toRectF().getCoords() == pytest.approx(pdf.extent().toRectF().getCoords(), abs=metre / 50)
    assert (regions.crs(), area(path)) == (pdf.crs(), pytest.approx(area(result), rel=0.02))


def test_a_region_that_is_reshaped_with_qgiss_tools_stays_so(load, result):
    regions = load("regions")
    wall = max(regions.getFeatures("\"class\" = 'wall'"), key=lambda one: one.geometry().area())
    openings = qgs.QgsGeometry.unaryUnion(
        [one.geometry() for one in regions.getFeatures("\"class\" IN ('door', 'window')")]
    )
    corners = [qgs.QgsGeometry.fromPointXY(at) for at in wall.geometry().asMultiPolygon()[0][0]]
    pier = max(corners, key=openings.distance).buffer(30, 2)  # an opening would stay on top of it
    regions.startEditing()
    regions.changeGeometry(wall.id(), wall.geometry().combine(pier).coerceToType(regions.wkbType())[0])
    processing.run("floorgraph:digitize", {"INPUT": str(result.with_suffix(".png")), "OUTPUT": str(result)})
    walls = qgs.QgsGeometry.unaryUnion([one.geometry() for one in layer_of(result, "walls").getFeatures()])
    assert walls.intersection(pier).area() > 0.9 * pier.area()


def test_edges_show_their_verdicts_and_the_results_own_tables_are_not_listed(load, result):
    edges = load("edges")
    assert edges.editorWidgetSetup(edges.fields().indexOf("separate")).type() == "CheckBox"
    assert [one.label() for one in edges.renderer().categories()] == ["separate rooms", "neighbours"]
    listed = qgs.QgsProviderRegistry.instance().querySublayers(str(result))
    assert not [one.name() for one in listed if "floorgraph" in one.name()]


def test_a_later_page_that_is_loaded_as_a_layer_is_the_page_that_is_read(project, tmp_path):
    path = str(tmp_path / "pages.tif")
    gdal.Translate(path, str(SAMPLE_PLAN), srcWin=[0, 0, 200, 200])
    gdal.Translate(path, str(SAMPLE_PLAN), creationOptions=["APPEND_SUBDATASET=YES"])
    page = project.addMapLayer(qgs.QgsRasterLayer(f"GTIFF_DIR:2:{path}"))
    regions = processing.run("floorgraph:vectorize", {"INPUT": page, "METHOD": "ink", "OUTPUT": TEMPORARY})["OUTPUT"]
    assert (set(values(regions, "plan")), regions.extent()) == ({"pages-2"}, page.extent())
