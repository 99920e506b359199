"""Rooms that meet with no wall between them."""

from itertools import pairwise

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from drawn import box, corner_count, corrected, layer, painted, row_at, two_rooms
from floorgraph.core.base import fields
from floorgraph.core.base.classes import CLASSES
from floorgraph.core.classify.borders import contracted, verdict_columns
from floorgraph.core.classify.classify import classify
from floorgraph.core.classify.model import load_model, save_model
from floorgraph.core.geometry.coverage import Borders
from floorgraph.core.graph.cells import CellGraph
from floorgraph.core.graph.edges import edge_layer
from floorgraph.core.graph.graph import build_graph
from floorgraph.core.graph.partition import corrected_edges
from floorgraph.core.hints.hints import PLANES
from floorgraph.core.learning.labelled import labelled_graphs
from floorgraph.core.learning.train import Options, train
from floorgraph.core.regions.columns import caption_counts
from floorgraph.core.regions.vectorize import vectorize
from floorgraph.core.rooms.shapes import find_shapes
from floorgraph.core.sources.reading import Plan

LEFT, RIGHT = (450, 650), (950, 650)  # in what `painted` makes of the two halves


def open_floor(*splits):
    """One walled space, 7.6 by 3.6 m, whose labelled rooms meet at these columns."""
    edges = [120, *splits, 880]
    rooms = [box(left, 120, right, 480) for left, right in pairwise(edges)]
    wall = box(100, 100, 900, 500) - box(120, 120, 880, 480)
    return layer([*rooms, wall], class_=["room"] * len(rooms) + ["wall"])


def cut(regions, degrees=0, strength=1.0, texts=None):
    """`strength` is how surely the hints see the rooms' outlines away from the walls."""
    picture, hints = painted(regions, degrees)
    outline, walled = hints.probabilities[PLANES.index("outline")], painted(open_floor(), degrees)[1].of("outline")
    outline[:] = np.maximum(outline * strength, walled)
    found = vectorize(Plan("flat", picture), hints)
    return found.having(caption_counts(found.geometry, texts))


def judged(regions, odds):
    votes = np.array(CLASSES, object)[np.column_stack([regions[name] for name in fields.HINTS]).argmax(1)]
    cells = CellGraph(build_graph(regions), votes)
    verdicts = verdict_columns(cells, np.full(len(cells.borders.first), odds))
    return regions.having({"class": votes, "predicted": votes, **verdicts})


def rooms_of(regions, edges=None):
    corrections = edges and corrected_edges(edges)
    return find_shapes(regions, build_graph(regions), {}, np.array([], object), corrected_edges=corrections).rooms


def flipped(regions):
    """The edges, with the verdict on the one border changed."""
    edges = edge_layer(regions, build_graph(regions))
    [row] = np.flatnonzero(np.isfinite(edges["confidence"]))
    edges["separate"][row] = not edges["separate"][row]
    return edges


@given(st.floats(0, 90), st.integers(300, 700), st.floats(0.2, 1))
@settings(max_examples=6)
def test_an_outline_with_no_wall_is_one_straight_cut_at_any_rotation(degrees, column, strength):
    rooms = rooms_of(judged(cut(open_floor(column), degrees, strength), 0.9))
    assert [corner_count(room) for room in rooms.geometry] == [4, 4]
    assert sorted(shapely.area(rooms.geometry)) == pytest.approx(
        sorted([3.6 * (column - 120) / 100, 3.6 * (880 - column) / 100]), abs=0.25
    )


def test_cells_that_are_joined_leave_no_trace_in_the_room():
    [room] = rooms_of(judged(cut(open_floor(350, 600)), 0.1)).geometry
    assert corner_count(room) == 4


def test_a_doorway_that_the_hints_miss_still_parts_its_rooms():
    missed = two_rooms()
    missed["class"][3] = "object"
    assert len(rooms_of(judged(vectorize(Plan("flat", painted(missed)[0]), painted(missed)[1]), 0.9))) == 2


@pytest.mark.parametrize(("odds", "predicted", "wanted"), [(0.9, 2, 1), (0.1, 1, 2)])
def test_changing_one_edge_opens_or_closes_its_border(odds, predicted, wanted):
    regions = judged(cut(open_floor(500)), odds)
    edges = edge_layer(regions, build_graph(regions))
    assert edges["confidence"][np.isfinite(edges["confidence"])] == pytest.approx([0.9])
    assert len(rooms_of(regions, edges)) == predicted
    assert len(rooms_of(regions, flipped(regions))) == wanted


def test_an_edge_marked_separate_parts_regions_that_have_no_hints():
    regions = open_floor(500)
    edges = edge_layer(regions.having({"region_id": np.arange(3)}), build_graph(regions))
    assert len(rooms_of(regions, edges)) == 1
    edges["separate"][(edges["source"] == 0) & (edges["target"] == 1)] = True
    assert len(rooms_of(regions, edges)) == 2


def test_a_door_made_floor_joins_its_rooms():
    regions = judged(vectorize(Plan("flat", painted(two_rooms())[0]), painted(two_rooms())[1]), 0.9)
    assert len(rooms_of(regions)) == 2
    assert len(rooms_of(corrected(regions, row_at(regions, 700, 645), "room"))) == 1


def test_a_void_is_no_floor_area():
    regions = judged(cut(open_floor(500)), 0.1)
    [room] = rooms_of(corrected(regions, row_at(regions, *RIGHT), "void")).geometry
    assert room.area == pytest.approx(3.8 * 3.6, rel=0.02)


def test_a_weak_piece_of_a_long_border_is_outvoted():
    # Cells 0 and 1 are one room. Of its border with cell 2, a short piece looks open and a long one closed.
    borders = Borders(np.array([0, 0, 1]), np.array([1, 2, 2]), np.array([3.0, 0.5, 4.0]))
    rooms = contracted(borders, np.array([0.01, 0.3, 0.95]), np.full(3, 10.0))
    assert rooms[0] == rooms[1] != rooms[2]


def test_a_scrap_of_floor_joins_its_likeliest_neighbour():
    borders = Borders(np.array([0, 1]), np.array([1, 2]), np.ones(2))
    rooms = contracted(borders, np.array([0.95, 0.7]), np.array([10, 0.25, 10]))
    assert rooms[0] != rooms[1] == rooms[2]


@pytest.mark.parametrize("edition", ["default", "open"])
def test_two_numbers_make_a_border_likelier_than_one(edition):
    def odds(*numbers):
        boxes = [box(x, y, x + 60, y + 25) for x, y in (LEFT, RIGHT)][: len(numbers)]
        regions = classify(cut(open_floor(500), strength=0.4, texts=layer(boxes, text=numbers)), load_model(edition))
        edges = edge_layer(regions, build_graph(regions))
        [row] = np.flatnonzero(np.isfinite(edges["confidence"]))
        return edges["confidence"][row] if edges["separate"][row] else 1 - edges["confidence"][row]

    assert odds("101", "102") > max(odds("101") + 0.1, 0.5)


def test_a_corrected_border_is_learnt_and_kept_in_the_model_file(tmp_path):
    model = load_model("default")
    regions, another = (classify(cut(open_floor(column), strength=0.5), model) for column in (500, 460))
    before = len(rooms_of(another))
    taught = train(labelled_graphs([regions], [flipped(regions)]), Options(epochs=1), model).model
    save_model(taught, tmp_path / "own.safetensors")
    own = load_model(tmp_path / "own.safetensors")
    assert len(rooms_of(classify(another, own))) == 3 - before
    assert own.plans == {**model.plans, "own": ["flat"]}
