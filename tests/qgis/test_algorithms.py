import importlib.util
import os
import shutil
import signal
import sys
from xml.etree import ElementTree

import processing
import pytest
from qgis import core as qgs

from floorgraph.core.app.algorithms import COMMANDS
from floorgraph.core.base.files import SAMPLE_PLAN
from floorgraph.processing_provider import engine

PLAN, TEMPORARY = str(SAMPLE_PLAN), "TEMPORARY_OUTPUT"


def column(layer, name="class"):
    layer = qgs.QgsVectorLayer(str(layer)) if not isinstance(layer, qgs.QgsVectorLayer) else layer
    return [feature[name] for feature in layer.getFeatures()]


def correct(layer, name="lift"):
    feature = next(layer.getFeatures("\"class\" = 'object'"))
    layer.startEditing()
    layer.changeAttributeValue(feature.id(), layer.fields().indexOf("class"), name)
    return feature["region_id"]


def test_this_python_has_none_of_the_engines_packages():
    assert not any(map(importlib.util.find_spec, ("torch", "cv2", "rasterio", "pyogrio")))


def test_every_command_is_an_algorithm_with_help():
    registry = qgs.QgsApplication.processingRegistry()
    for name, command in COMMANDS.items():
        algorithm = registry.algorithmById(f"floorgraph:{name}")
        assert len(algorithm.shortHelpString()) > 80
        assert [one.name() for one in algorithm.parameterDefinitions()] == [one.name for one in command.parameters]


def test_a_saved_result_opens_styled_and_lies_over_its_picture(load):
    regions = load("regions")
    colours = {category.value(): category.symbol().color() for category in regions.renderer().categories()}
    assert (colours["wall"].name(), colours["outside"].alpha()) == ("#39414f", 0)
    editor = regions.editorWidgetSetup(regions.fields().indexOf("class"))
    assert (editor.type(), editor.config()["Editable"]) == ("UniqueValues", True)
    shown = [
        one.name for one in regions.attributeTableConfig().columns() if not one.hidden and one.name not in ("", "fid")
    ]
    assert shown == ["plan", "region_id", "class", "predicted", "confidence", "checked"]
    assert sorted(regions.listStylesInDatabase()[2][:2]) == ["Classes", "Confidence"]
    assert regions.extent() == qgs.QgsRasterLayer(PLAN).extent()
    assert not regions.crs().isValid()


def test_walls_have_a_3d_style(load):
    # Only the desktop application has the 3D renderers, so the saved style is read here.
    walls = load("walls")
    style = ElementTree.fromstring(walls.getStyleFromDatabase(walls.listStylesInDatabase()[1][0])[0])
    height = qgs.QgsExpression(style.find("renderer-3d//Option[@name='expression']").get("value"))
    context = qgs.QgsExpressionContextUtils.createFeatureBasedContext(next(walls.getFeatures()), walls.fields())
    assert height.evaluate(context) == pytest.approx(2.7 * 80, rel=0.03)


def test_running_from_the_toolbox_loads_styled_layers_over_the_plan(project, tmp_path):
    processing.runAndLoadResults(
        "floorgraph:digitize", {"INPUT": PLAN, "READ_TEXT": False, "OUTPUT": str(tmp_path / "flat.gpkg")}
    )
    qgs.QgsApplication.processEvents()
    nodes = project.layerTreeRoot().findGroup("flat").findLayers()
    assert [node.name() for node in nodes if node.isVisible()] == ["problems", "rooms", "regions", "plan"]
    assert sorted(project.mapLayersByName("regions")[0].styleManager().styles()) == ["Classes", "Confidence"]


@pytest.mark.parametrize("output", [TEMPORARY, "out.gpkg", "out.shp", "out.geojson"])
def test_a_stages_output_loads_styled_in_any_format(output, result, project, tmp_path):
    output = output if output == TEMPORARY else str(tmp_path / output)
    processing.runAndLoadResults("floorgraph:classify", {"INPUT": str(result), "OUTPUT": output})
    [layer] = project.mapLayers().values()
    assert layer.renderer().type() == "categorizedSymbol"
    assert column(layer) == column(f"{result}|layername=regions")


def test_the_bundled_chain_gives_the_classes_of_the_one_step(result):
    outputs = processing.run("floorgraph:threesteps", {"INPUT": PLAN, "regions": TEMPORARY, "edges": TEMPORARY})
    assert column(outputs["regions"]) == column(f"{result}|layername=regions")
    assert column(outputs["edges"], "target") == column(f"{result}|layername=edges", "target")


def test_the_chain_for_a_new_style_suggests_walls():
    regions = processing.run("floorgraph:headstart", {"INPUT": PLAN, "regions": TEMPORARY})["regions"]
    assert set(filter(None, column(regions))) == set(filter(None, column(regions, "predicted"))) == {"wall"}
    assert not any(column(regions, "checked"))


def test_qgiss_own_algorithm_can_stand_between_ours():
    source, model = qgs.QgsProcessingModelChildParameterSource, qgs.QgsProcessingModelAlgorithm("mixed")
    steps = {
        "floorgraph:vectorize": {"INPUT": source.fromStaticValue(PLAN)},
        "native:extractbyexpression": {
            "INPUT": source.fromChildOutput("0", "OUTPUT"),
            "EXPRESSION": source.fromStaticValue("area($geometry) > 900"),
        },
        "floorgraph:classify": {"INPUT": source.fromChildOutput("1", "OUTPUT")},
    }
    for index, (name, sources) in enumerate(steps.items()):
        child = qgs.QgsProcessingModelChildAlgorithm(name)
        child.setChildId(str(index))
        for parameter, value in sources.items():
            child.addParameterSources(parameter, [value])
        if index == 2:
            output = qgs.QgsProcessingModelOutput("classified", "classified")
            output.setChildId("2")
            output.setChildOutputName("OUTPUT")
            child.setModelOutputs({"classified": output})
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    regions = processing.run(model, {"classified": TEMPORARY})["classified"]
    assert min(feature.geometry().area() for feature in regions.getFeatures()) > 900
    assert {"wall", "room", "outside"} <= set(column(regions))


def test_unsaved_edits_and_splits_count_and_ids_are_repaired(load):
    regions = load("regions")
    number, count = correct(regions), regions.featureCount()
    room = max(regions.getFeatures("\"class\" = 'room'"), key=lambda feature: feature.geometry().area())
    regions.selectByIds([room.id()])
    box = room.geometry().boundingBox().buffered(1)
    regions.splitFeatures([qgs.QgsPointXY(box.center().x(), y) for y in (box.yMinimum(), box.yMaximum())])
    out = processing.run("floorgraph:classify", {"INPUT": regions, "OUTPUT": TEMPORARY})["OUTPUT"]
    ids = column(out, "region_id")
    assert len(set(ids)) == len(ids) == regions.featureCount() > count
    assert (column(out)[ids.index(number)], column(out, "checked")[ids.index(number)]) == ("lift", True)
    assert regions.isModified()


def test_only_a_selection_is_taken_and_it_cannot_replace_the_whole(load, result):
    regions = load("regions")
    regions.selectByExpression("\"class\" <> 'outside'")
    selection = qgs.QgsProcessingFeatureSourceDefinition(regions.id(), selectedFeaturesOnly=True)
    assert (
        processing.run("floorgraph:classify", {"INPUT": selection, "OUTPUT": TEMPORARY})["OUTPUT"].featureCount()
        == regions.selectedFeatureCount()
    )
    with pytest.raises(qgs.QgsProcessingException, match="cannot replace the whole"):
        processing.run("floorgraph:classify", {"INPUT": selection, "OUTPUT": str(result)})


def test_a_result_that_is_open_and_edited_is_rebuilt_in_place(load, result):
    regions, rooms = load("regions"), load("rooms")
    count, number = rooms.featureCount(), correct(regions, "stair")
    rooms.startEditing()
    rooms.addAttribute(qgs.QgsField("owner", rooms.fields().field("name").type()))
    named = next(rooms.getFeatures("name = 'OFFICE'"))
    rooms.changeAttributeValues(
        named.id(), {rooms.fields().indexOf("name"): "Mine", rooms.fields().indexOf("owner"): "me"}
    )
    processing.run("floorgraph:digitize", {"INPUT": str(result.with_suffix(".png")), "OUTPUT": str(result)})
    assert next(regions.getFeatures(f"region_id = {number}"))["class"] == "stair"
    again = next(rooms.getFeatures(f"room_id = {named['room_id']}"))
    assert (again["name"], again["owner"], rooms.featureCount()) == ("Mine", "me", count)
    correct(regions, "porch")
    assert regions.commitChanges()
    assert column(f"{result}|layername=regions").count("stair") == column(regions).count("stair")


def test_a_result_is_placed_and_exported(load, tmp_path):
    placed = processing.run(
        "floorgraph:place",
        {"INPUT": load("rooms"), "POINT_A": "0,0", "POINT_B": "-80,0", "DISTANCE": 1, "OUTPUT": TEMPORARY},
    )
    assert qgs.QgsVectorLayer(placed["REGIONS"]).extent().width() == pytest.approx(
        qgs.QgsRasterLayer(PLAN).width() / 80
    )
    processing.run(
        "floorgraph:export", {"INPUT": [placed["OUTPUT"]], "LEVELS": "-1", "OUTPUT": str(tmp_path / "rooms.csv")}
    )
    assert "-1,,,Net total" in (tmp_path / "rooms.csv").read_text("utf-8-sig")


def test_a_project_in_degrees_with_nothing_on_the_map_takes_the_placed_results_crs(load, project, tmp_path):
    project.setCrs(qgs.QgsCoordinateReferenceSystem("EPSG:4326"))
    points = tmp_path / "flat.points"
    points.write_text("#CRS: EPSG:3067\nmapX,mapY,sourceX,sourceY\n385000,6672000,0,0\n385010,6672000,800,0\n")
    values = {"INPUT": load("rooms"), "POINTS": str(points), "OUTPUT": str(tmp_path / "placed.gpkg")}
    processing.runAndLoadResults("floorgraph:place", values)
    qgs.QgsApplication.processEvents()
    assert project.crs().authid() == "EPSG:3067"


def test_train_takes_layers_and_evaluate_reports(load, tmp_path):
    values = {"INPUT": [load("regions")], "EDITION": "open", "EPOCHS": 2, "OUTPUT": str(tmp_path / "m.safetensors")}
    model = processing.run("floorgraph:train", values)["OUTPUT"]
    outputs = processing.run("floorgraph:evaluate", {"FOLDER": str(tmp_path), "MODEL": model, "OUTPUT": TEMPORARY})
    assert 0.8 < outputs["MICRO_F1"] <= 1


def test_a_missing_engine_gets_one_message(monkeypatch, tmp_path):
    causes = {"": "is not installed", str(tmp_path / "python"): "no such file", sys.executable: "lacks"}
    for python, cause in causes.items():
        monkeypatch.setenv("FLOORGRAPH_PYTHON", python)
        with pytest.raises(qgs.QgsProcessingException, match=cause) as caught:
            processing.run("floorgraph:digitize", {"INPUT": PLAN, "OUTPUT": str(tmp_path / "out.gpkg")})
        assert "Traceback" not in str(caught.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("stop", ["cancel", "kill"])
def test_the_plugin_works_after_its_engine_is_stopped(stop, result):
    processing.run("floorgraph:buildgraph", {"INPUT": str(result), "OUTPUT": TEMPORARY})
    process, feedback, before = engine._idle[0].process, qgs.QgsProcessingFeedback(), result.read_bytes()
    feedback.progressChanged.connect(
        feedback.cancel if stop == "cancel" else lambda: os.kill(process.pid, signal.SIGKILL)
    )
    with pytest.raises(qgs.QgsProcessingException, match=r"Cancelled|stopped"):
        processing.run(
            "floorgraph:digitize", {"INPUT": str(result.with_suffix(".png")), "OUTPUT": str(result)}, feedback=feedback
        )
    assert process.poll() is not None
    assert result.read_bytes() == before
    assert (
        processing.run("floorgraph:buildgraph", {"INPUT": str(result), "OUTPUT": TEMPORARY})["OUTPUT"].featureCount()
        > 50
    )


def test_algorithms_running_at_once_do_not_mix(tmp_path, wait):
    from floorgraph.ui.tasks import Run

    ended = []
    values = [
        {
            "INPUT": shutil.copy(PLAN, tmp_path / f"{name}.png"),
            "METHOD": "ink",
            "OUTPUT": str(tmp_path / f"{name}.gpkg"),
        }
        for name in "abc"
    ]
    runs = [Run("vectorize", {**one, "INPUT": str(one["INPUT"])}, ended.append, ended.append) for one in values]
    wait(lambda: len(ended) == 3)
    assert [set(column(run.results["OUTPUT"], "plan")) for run in runs] == [{"a"}, {"b"}, {"c"}]
