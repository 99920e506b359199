import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from drawn import assert_covers, box, corner_count, row_at
from floorgraph.core.geometry.coverage import faces_of
from floorgraph.core.graph.graph import build_graph
from floorgraph.core.regions.tracing import trace_borders
from floorgraph.core.regions.vectorize import Settings, vectorize
from floorgraph.core.sheet.ink import binarize, line_thickness
from floorgraph.core.sheet.lettering import without_text
from floorgraph.core.sources.reading import Plan


def paper(rows=300, columns=400):
    return np.full((rows, columns), 255, np.uint8)


def divided_room():
    picture = cv2.rectangle(paper(), (50, 50), (350, 250), 0, 2)
    return cv2.line(picture, (200, 50), (200, 250), 0, 2)


@given(arrays(np.int32, st.tuples(st.integers(1, 9), st.integers(1, 9)), elements=st.integers(0, 3)), st.integers(1, 4))
def test_any_labels_are_traced_into_polygons_that_cover_the_sheet(labels, zoom):
    labels = np.kron(labels, np.ones((zoom, zoom), np.int32))
    assert_covers(faces_of(trace_borders(labels)), shapely.box(0, 0, *labels.shape[::-1]))


@given(st.integers(0, 10**6), st.integers(1, 12), st.floats(0.1, 0.9))
def test_any_image_gives_a_cover_and_a_symmetric_graph(seed, grain, inkiness):
    noise = cv2.resize(np.random.default_rng(seed).random((64 // grain, 80 // grain)), (80, 64))
    plan = Plan("noise", np.where(noise < inkiness, 0, 255).astype(np.uint8))
    regions = vectorize(plan)
    assert_covers(regions.geometry, plan.outline)
    source, target, length = build_graph(regions).links
    assert set(zip(source, target, length, strict=True)) == set(zip(target, source, length, strict=True))
    assert (source != target).all()


def test_a_line_is_shared_out_between_the_areas_beside_it():
    regions = vectorize(Plan("", divided_room()))
    assert len(regions) == 3
    assert regions.geometry[row_at(regions, 100, 100)].area == pytest.approx(150 * 200, rel=0.02)


def test_solid_ink_is_a_region_of_its_own():
    picture = divided_room()
    picture[100:200, 80:110] = 0
    regions = vectorize(Plan("", picture))
    assert regions.geometry[row_at(regions, 95, 150)].equals(box(80, 100, 110, 200))


def test_a_slanted_outline_has_no_staircase():
    picture = cv2.fillPoly(paper(), [np.array([(60, 40), (340, 110), (300, 260), (20, 190)])], 0)
    regions = vectorize(Plan("", picture))
    assert corner_count(regions.geometry[row_at(regions, 200, 150)]) <= 12


def test_a_circle_stays_round():
    regions = vectorize(Plan("", cv2.circle(paper(), (200, 150), 100, 0, 2)))
    radii = np.hypot(*(shapely.get_coordinates(regions.geometry[row_at(regions, 200, 150)]) - (200.5, -150.5)).T)
    assert len(radii) > 20
    assert radii == pytest.approx(100, abs=1.5)


def test_lettering_leaves_no_regions():
    picture = cv2.putText(divided_room(), "BOOB 808", (60, 150), cv2.FONT_HERSHEY_SIMPLEX, 0.8, 0, 2)
    assert len(vectorize(Plan("", picture))) == 3


def test_a_letter_that_touches_a_line_goes_and_the_line_stays_whole():
    lines = binarize(divided_room())
    ink = without_text(binarize(cv2.putText(divided_room(), "BED", (160, 150), cv2.FONT_HERSHEY_SIMPLEX, 0.8, 0, 2)))
    assert (ink >= lines).all()
    assert not (ink & (cv2.dilate(lines.view(np.uint8), np.ones((3, 3), np.uint8)) == 0)).any()


@pytest.mark.parametrize("pen", [1, 2, 4])
def test_the_line_thickness_is_found_from_the_plan(pen):
    ink = np.zeros((900, 900), bool)
    for start in range(50, 850, 90):
        ink[start : start + pen] = True
    ink[:, 400:430] = True
    assert pen <= line_thickness(ink) <= 2 * pen


def test_the_minimum_area_can_be_set():
    picture = cv2.rectangle(divided_room(), (80, 80), (110, 110), 0, 2)
    counts = [len(vectorize(Plan("", picture), settings=Settings(min_area=area))) for area in (None, 2000)]
    assert counts == [4, 3]


def test_the_papers_method_buffers_white_areas_and_takes_the_difference():
    picture = paper(100, 100)
    picture[40:60] = 0
    regions = vectorize(Plan("", picture), settings=Settings(buffered=True))
    assert sorted(shapely.area(regions.geometry)) == [1800, 4100, 4100]


def test_regions_are_cut_along_a_line_that_stops_just_short():
    regions = vectorize(Plan("", divided_room()), cuts=np.array([shapely.LineString([(53, -150), (197, -150)])]))
    assert len(regions) == 4
    assert_covers(regions.geometry, box(0, 0, 400, 300))
