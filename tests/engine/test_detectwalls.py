import cv2
import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image

from drawn import flat, run
from floorgraph.core.app.cli import execute
from floorgraph.core.results.storage import read_layer
from floorgraph.core.sources.reading import Plan
from floorgraph.core.synthetic.style import Style, WallStyle
from floorgraph.core.walls.detect import detect_walls


def drawn_as(notation, **options):
    walls = WallStyle(notation, (0, 0, 0), 0.06)
    return flat(
        style=Style(outer_walls=walls, inner_walls=walls, furniture="bare", window="one line", title_block=False),
        pixels_per_metre=110,
        **options,
    )


def agreement(found, plan):
    true, found = plan.shapes("wall")[0][0], shapely.union_all(found)
    return (true & found).area / (true | found).area


@pytest.mark.parametrize("degrees", [0, 4])
@pytest.mark.parametrize("notation", ["solid", "hatched", "hollow"])
def test_walls_come_out_solid_in_any_notation(notation, degrees):
    plan = drawn_as(notation, degrees=degrees)
    assert agreement(detect_walls(Plan("", plan.picture)).walls, plan) > 0.8


def test_the_second_step_finds_a_curved_wall_that_the_first_misses():
    wall = shapely.box(100, 100, 1300, 1000).boundary.buffer(15, join_style="mitre") | shapely.box(685, 100, 715, 1000)
    curve = shapely.Point(1290, 550).buffer(85).boundary.buffer(15) & shapely.box(1315, 0, 1500, 1100)
    columns, rows = np.meshgrid(np.arange(1500), np.arange(1100))
    inside = shapely.contains_xy(wall | curve, columns, rows).view(np.uint8)
    ink = inside & (((rows + columns) % 9 < 2) | (cv2.erode(inside, np.ones((5, 5), np.uint8)) == 0))
    plan, curve = Plan("", 255 - 255 * ink), shapely.affinity.scale(curve, 1, -1, origin=(0, 0))
    first, both = (
        (shapely.union_all(detect_walls(plan, flag).walls) & curve).area / curve.area for flag in (False, True)
    )
    assert first < 0.3
    assert both > 0.8


def test_it_is_deterministic_and_gives_its_segments_and_probability(tmp_path):
    plan = drawn_as("hatched")
    Image.fromarray(plan.picture).save(tmp_path / "plan.png")
    run(
        "detectwalls",
        tmp_path / "plan.png",
        "--output",
        tmp_path / "a.gpkg",
        "--segments",
        tmp_path / "a.gpkg",
        "--probability",
        tmp_path / "p.tif",
    )
    run("detectwalls", tmp_path, "--output", tmp_path / "out")
    first, second = (
        read_layer(path, "walls").geometry for path in (tmp_path / "a.gpkg", tmp_path / "out" / "plan.gpkg")
    )
    assert shapely.equals_exact(first, second, 0).all()
    assert agreement(read_layer(tmp_path / "a.gpkg", "segments").geometry, plan) > 0.5
    with rasterio.open(tmp_path / "p.tif") as raster:
        points = shapely.get_coordinates(shapely.point_on_surface(read_layer(tmp_path / "a.gpkg", "segments").geometry))
        assert np.median(list(raster.sample(points))) > 128


def test_a_page_with_no_walls_gives_an_empty_layer_and_says_so(tmp_path):
    page = cv2.putText(
        np.full((1200, 900), 255, np.uint8), "Minutes of the meeting", (80, 200), cv2.FONT_HERSHEY_SIMPLEX, 1, 0, 2
    )
    Image.fromarray(page).save(tmp_path / "letter.png")
    said = []
    execute(
        ["detectwalls", str(tmp_path / "letter.png"), "--output", str(tmp_path / "a.gpkg")],
        lambda _, line: said.append(line),
    )
    assert len(read_layer(tmp_path / "a.gpkg", "walls")) == 0
    assert "No walls were found in letter.png" in said[-1]
