"""Files that tell their size on paper, or their place on the map, in their own ways."""

import cv2
import numpy as np
import pypdf
import pytest
import rasterio
import rasterio.shutil
import shapely
from PIL import Image, TiffImagePlugin
from pypdf.generic import FloatObject, NameObject, RectangleObject
from rasterio.transform import Affine

from drawn import indoor_rooms, matched, run
from editing import column, on_the_map, total_area
from floorgraph.core.geometry.ground import moved
from floorgraph.core.results.storage import read_layer
from floorgraph.core.sources.reading import PIXELS, read_plan

DPI = 177.8  # 70 px/m at 1:100


@pytest.fixture
def true_area(plan):
    return pytest.approx(shapely.area(indoor_rooms(plan)).sum() / 70**2, rel=0.02)


def digitized(plan, path, *options):
    run("digitize", plan, "--no-read-text", *options, "--output", path)
    return path


def write_pdf(path, picture, dpi=DPI, change=lambda page: None):
    Image.fromarray(picture).save(path, resolution=dpi)
    writer = pypdf.PdfWriter(clone_from=path)
    change(writer.pages[0])
    writer.write(path)
    return path


def test_a_drawing_scale_can_be_given_to_a_pdfs_result_later(plan, true_area, tmp_path):
    path = digitized(write_pdf(tmp_path / "a.pdf", plan.picture), tmp_path / "a.gpkg")
    for command in ("assemble", "place", "assemble"):
        run(command, path, "--drawing-scale", 100, "--output", path)
        assert total_area(path) == true_area


def test_a_pdfs_user_unit_counts(plan, true_area, tmp_path):
    pdf = write_pdf(
        tmp_path / "a.pdf", plan.picture, 4 * DPI, lambda page: page.update({NameObject("/UserUnit"): FloatObject(4)})
    )
    assert total_area(digitized(pdf, tmp_path / "a.gpkg", "--drawing-scale", 100)) == true_area


def test_a_pdf_that_is_shown_as_a_layer_has_that_layers_coordinates(plan, true_area, tmp_path):
    pdf, (rows, columns) = write_pdf(tmp_path / "a.pdf", plan.picture, 150), plan.picture.shape[:2]
    shown = f"{pdf}|shown_at=0,{columns},{-rows},0"
    path = digitized(shown, tmp_path / "a.gpkg", "--point-a=0,0", "--point-b=140,0", "--distance", 2)
    assert matched(read_layer(path, "rooms").geometry, indoor_rooms(plan)) == len(indoor_rooms(plan))
    assert total_area(path) == true_area
    run("assemble", path, "--pixels-per-metre", 70, "--output", path)
    assert total_area(path) == true_area
    assert total_area(digitized(pdf, path)) == true_area


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_cropped_and_turned_page_lies_where_the_whole_paper_is_shown(degrees, tmp_path):
    def change(page):
        page.cropbox, page.rotation = RectangleObject((20, 10, 250, 180)), degrees

    picture = cv2.rectangle(np.full((200, 300), 255, np.uint8), (60, 40), (69, 49), 0, cv2.FILLED)
    shown = np.rot90(picture, -degrees // 90)
    found = read_plan(write_pdf(tmp_path / "a.pdf", picture, 72, change), shown_at=(0, shown.shape[1], -len(shown), 0))
    here, there = (np.argwhere(one < 128).mean(0)[::-1] + 0.5 for one in (found.picture[..., 0], shown))
    assert found.transform @ here == pytest.approx(PIXELS @ there, abs=0.5)


@pytest.mark.parametrize("place", [("EPSG:3067", 385_000, 6_672_000), ("EPSG:2263", 1e6, 2e5), ("EPSG:4326", 25, 60)])
def test_a_geopdf_keeps_its_crs_and_its_place(plan, true_area, place, tmp_path):
    placing, (rows, columns) = on_the_map(70, 0, place), plan.picture.shape[:2]
    profile = {"dtype": "uint8", "crs": place[0], "transform": placing @ PIXELS}
    with rasterio.open(tmp_path / "a.tif", "w", "GTiff", columns, rows, 1, **profile) as raster:
        raster.write(plan.picture[..., 0], 1)
    rasterio.shutil.copy(tmp_path / "a.tif", tmp_path / "a.pdf", driver="PDF", DPI=300, WRITE_USERUNIT="NO", MARGIN=9)
    rooms = read_layer(digitized(tmp_path / "a.pdf", tmp_path / "a.gpkg"), "rooms")
    assert matched(rooms.geometry, moved(indoor_rooms(plan), placing)) == len(indoor_rooms(plan))
    assert (rooms.crs, rooms["scale_source"][0], rooms["area_m2"].sum()) == (place[0], "georeferencing", true_area)


def test_a_fax_is_measured_in_true_proportions(plan, tmp_path):
    rows, columns = plan.picture.shape[:2]
    wide = cv2.resize(plan.picture[..., 0], (round(columns * 203 / 102), rows))
    Image.fromarray(wide).save(tmp_path / "a.tif", dpi=(203, 102))
    true_area = pytest.approx(shapely.area(indoor_rooms(plan)).sum() / 70**2, rel=0.02)
    path = digitized(tmp_path / "a.tif", tmp_path / "a.gpkg", "--drawing-scale", 102 / 0.0254 / 70)
    assert total_area(path) == true_area
    assert matched(read_layer(path, "rooms").geometry, moved(indoor_rooms(plan), Affine.scale(203 / 102))) == len(
        indoor_rooms(plan)
    )
    assert column(path, "sheet", "picture") == ["a.page.tif"]
    clicked = ("--point-a=50,-10", "--point-b=50,-150", "--distance", 2)  # down the fax as QGIS shows it
    assert total_area(digitized(tmp_path / "a.tif", tmp_path / "b.gpkg", *clicked)) == true_area


def test_each_page_of_a_tiff_has_its_own_resolution(plan, true_area, tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "a.tif", new=True) as file:
        for dpi in (400, DPI):
            Image.fromarray(plan.picture).save(file, "TIFF", dpi=(dpi, dpi))
            file.newFrame()
    assert (
        total_area(digitized(tmp_path / "a.tif", tmp_path / "a.gpkg", "--page", 2, "--drawing-scale", 100)) == true_area
    )
