import numpy as np
import pytest
import shapely

from drawn import box, corrected, layer, layers_of, run, two_rooms
from editing import on_the_map, points_file
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.geometry.coverage import holder_of
from floorgraph.core.geometry.ground import moved
from floorgraph.core.geometry.layers import Layer, stacked
from floorgraph.core.regions.corrections import transfer_labels, with_predictions
from floorgraph.core.results.storage import read_layer, write_layers


def predicted(regions, name):
    return with_predictions(regions, np.full(len(regions), name, object), np.ones(len(regions)))


def largest(regions, name):
    return np.where(regions["class"] == name, shapely.area(regions.geometry), 0).argmax()


def class_at(path, shape):
    regions = read_layer(path, "regions")
    row = holder_of(regions.geometry, np.array([shape.point_on_surface()]))[0]
    return regions["class"][row], bool(regions["checked"][row])


def test_classifying_again_keeps_a_correction_even_once_the_model_agrees():
    regions = predicted(predicted(corrected(two_rooms(), 2, "stair"), "stair"), "wall")
    assert regions["class"].tolist() == ["wall", "wall", "stair", "wall", "wall", "wall", "wall"]
    assert np.flatnonzero(regions["checked"]).tolist() == [2]


def test_a_class_typed_into_an_unclassified_region_is_kept():
    regions = predicted(layer([box(0, 0, 1, 1)] * 3, class_=["Lift ", None, " "]), "room")
    assert (regions["class"].tolist(), regions["checked"].tolist()) == (["Lift ", "room", "room"], [True, False, False])


def test_another_spelling_of_the_prediction_is_no_correction():
    assert not predicted(corrected(two_rooms(), 3, "Door "), "wall")["checked"].any()


def test_labels_as_truth_are_checked_and_suggestions_are_not():
    regions, labels = corrected(two_rooms(), 2, "stair"), layer([box(500, 100, 900, 500)], class_=["porch"])
    truth, suggested = (transfer_labels(regions, labels, as_suggestions=flag) for flag in (False, True))
    assert truth["class"][:3].tolist() == suggested["class"][:3].tolist() == ["room", "porch", "stair"]
    assert (predicted(truth, "wall")["class"][1], predicted(suggested, "wall")["class"][1]) == ("porch", "wall")


def test_no_step_loses_a_correction(result, tmp_path):
    regions = read_layer(result, "regions")
    row, model = largest(regions, "object"), tmp_path / "own.safetensors"
    write_layers(result, {"regions": corrected(regions, row, "machine")})
    run("train", result, "--model", "default", "--epochs", 20, "--output", model)
    steps = [
        ("classify", result, "--model", model),
        ("classify", result),
        ("transferlabels", result, "--labels", f"{result}|layername=rooms", "--suggestions"),
        ("digitize", result.with_suffix(".png"), "--no-read-text"),
        ("assemble", result),
        ("vectorize", result.with_suffix(".png"), "--method", "ink"),
        ("digitize", result.with_suffix(".png"), "--edition", "open", "--no-read-text"),
    ]
    for step in steps:
        run(*step, "--output", result)
        assert class_at(result, regions.geometry[row]) == ("machine", True), step
    placing = on_the_map(70)
    run("place", result, "--points", points_file(tmp_path / "a.points", placing), "--output", result)
    assert class_at(result, moved(regions.geometry, placing)[row]) == ("machine", True)


def test_a_wall_drawn_by_hand_survives_digitizing_again(result):
    before = layers_of(result)
    regions, row = before["regions"], largest(before["regions"], "room")
    left, bottom, right, top = regions.geometry[row].bounds
    wall = max(
        shapely.get_parts(regions.geometry[row] & shapely.box((left + right) / 2, bottom, (left + right) / 2 + 8, top)),
        key=shapely.area,
    )
    regions.geometry[row] -= wall
    write_layers(result, {"regions": stacked([regions, layer([wall], class_=["wall"])])})
    run("digitize", result.with_suffix(".png"), "--output", result)
    after = read_layer(result, "regions")
    [kept] = after.geometry[after["checked"]]
    assert kept.symmetric_difference(wall).area < 0.02 * wall.area


def test_rebuilding_keeps_room_ids_edits_added_columns_and_other_layers(result):
    rooms = read_layer(result, "rooms")
    rooms["name"][0], ids = "Anna's", rooms["room_id"][::-1] + 40
    write_layers(
        result,
        {
            "rooms": rooms.having({"room_id": ids, "seats": np.ma.array(ids, mask=ids % 2)}),
            "notes": layer([box(0, 0, 5, 5)]),
        },
    )
    for step in (("assemble", result), ("digitize", result.with_suffix(".png"))):
        run(*step, "--output", result)
        after = layers_of(result)
        assert after["rooms"]["room_id"].tolist() == ids.tolist()
        assert after["rooms"]["name"].tolist() == rooms["name"].tolist()
        assert after["rooms"]["seats"].tolist() == [None if number % 2 else number for number in ids]
        assert set(after["openings"]["room_a"].tolist()) <= {*ids, None}
        assert "notes" in after
        assert "unmatched_rooms" not in after


def test_edits_that_find_no_place_are_kept_in_a_layer_of_their_own(result):
    before = layers_of(result)
    rooms = before["rooms"]
    rooms["name"][0], rooms.geometry[1] = "Gone", rooms.geometry[1].buffer(-5)
    inside = shapely.contains(rooms.geometry[0], shapely.point_on_surface(before["regions"].geometry))
    write_layers(result, {"rooms": rooms, "regions": corrected(before["regions"], inside, "wall")})
    for _ in range(2):
        run("assemble", result, "--output", result)
        assert read_layer(result, "unmatched_rooms")["name"].tolist() == ["Gone", rooms["name"][1]]


def test_a_users_scale_is_kept_when_the_rooms_are_rebuilt(result):
    run("assemble", result, "--pixels-per-metre", 35, "--output", result)
    given = read_layer(result, "rooms")["area_m2"]
    run("assemble", result, "--output", result)
    assert read_layer(result, "rooms")["area_m2"] == pytest.approx(given, rel=1e-3)
    assert set(read_layer(result, "rooms")["scale_source"]) == {"user"}


def test_another_plan_is_not_written_over_a_result(result):
    other, before = result.with_suffix(".png").rename(result.with_name("other.png")), result.read_bytes()
    with pytest.raises(FloorgraphError, match="holds another plan, flat"):
        run("digitize", other, "--output", result)
    assert result.read_bytes() == before


@pytest.mark.parametrize("suffix", [".shp", ".geojson"])
def test_corrections_survive_other_formats(first_result, tmp_path, suffix):
    regions = corrected(read_layer(first_result, "regions"), 3, "pöytä")
    write_layers(tmp_path / f"in{suffix}", {"regions": regions})
    run("classify", tmp_path / f"in{suffix}", "--output", tmp_path / f"out{suffix}")
    assert read_layer(tmp_path / f"out{suffix}", "regions")["class"].tolist() == regions["class"].tolist()


def test_odd_geometries_pass_through_classify(first_result, tmp_path):
    regions = read_layer(first_result, "regions")
    bow_tie = shapely.Polygon([(-50, 0), (-10, 40), (-10, 0), (-50, 40)])
    odd = layer(
        [None, shapely.Polygon(), bow_tie, box(-90, 0, -80, 9) | box(-70, 0, -60, 9)],
        class_=["kept", None, None, None],
        plan=["flat"] * 4,
    )
    write_layers(
        tmp_path / "in.gpkg", {"regions": stacked([Layer(shapely.force_3d(regions.geometry, 3), regions.columns), odd])}
    )
    run("classify", tmp_path / "in.gpkg", "--output", tmp_path / "out.gpkg")
    run("assemble", tmp_path / "out.gpkg", "--output", tmp_path / "out.gpkg")
    classes = read_layer(tmp_path / "out.gpkg", "regions")["class"]
    assert classes[-4:-2].tolist() == ["kept", None]
    assert all(classes[-2:])
    assert (classes[:-4] == regions["class"]).mean() > 0.95
