"""Ordinary files give the same rooms as the clean one."""

import cv2
import numpy as np
import pytest
import rasterio
import rasterio.shutil
import shapely
from PIL import Image, ImageOps
from rasterio.transform import Affine

from drawn import box, flat, indoor_rooms, layer, matched, run
from floorgraph.core.base.errors import FloorgraphError
from floorgraph.core.geometry.ground import moved, to_metres
from floorgraph.core.results.storage import read_layer, write_layers
from floorgraph.core.sources.reading import PIXELS
from floorgraph.core.synthetic.style import Style


def rooms_of(path, *options):
    run("digitize", path, "--no-read-text", "--output", path.with_name("out.gpkg"), *options)
    rooms = read_layer(path.with_name("out.gpkg"), "rooms")
    return rooms.rows(rooms["class"] != "porch")


def assert_same_rooms(found, plan, change=None):
    true = moved(indoor_rooms(plan), change or Affine.identity())
    assert matched(found.geometry, true) == len(true) == len(found)


def with_alpha(grey, level):
    return Image.merge("LA", [Image.new("L", grey.size, level), ImageOps.invert(grey)]).convert("RGBA")


def transparent_palette(grey):
    image = Image.fromarray((np.asarray(grey) < 150).view(np.uint8), "P")
    image.putpalette([0, 0, 0, 0, 0, 0])
    image.info["transparency"] = 0
    return image


def unevenly_lit(grey):
    return Image.fromarray(
        (np.asarray(grey) * np.linspace(0.45, 1, grey.width) * np.linspace(1, 0.8, grey.height)[:, None]).astype(
            np.uint8
        )
    )


def turned_by_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return {"exif": exif}


VARIANTS = {
    "plan.jpg": (lambda grey: grey.convert("RGB"), {"quality": 60}),
    "plan.bmp": (lambda grey: grey.convert("RGB"), {}),
    "plan.webp": (lambda grey: grey.convert("RGB"), {}),
    "plan.gif": (lambda grey: grey, {}),
    "grey.tif": (lambda grey: grey, {"compression": "tiff_lzw"}),
    "fax.tif": (lambda grey: grey.convert("1", dither=Image.Dither.NONE), {"compression": "group4"}),
    "one bit.png": (lambda grey: grey.convert("1", dither=Image.Dither.NONE), {}),
    "sixteen.png": (lambda grey: Image.fromarray(np.asarray(grey).astype(np.uint16) * 257), {}),
    "twelve.tif": (lambda grey: Image.fromarray(np.asarray(grey).astype(np.uint16) * 16), {}),
    "float.tif": (lambda grey: Image.fromarray(np.asarray(grey) / np.float32(255)), {}),
    "palette.png": (lambda grey: ImageOps.colorize(grey, "navy", "ivory").quantize(16), {}),
    "cmyk.jpg": (lambda grey: grey.convert("CMYK"), {}),
    "cmyk.tif": (lambda grey: grey.convert("CMYK"), {}),
    "opaque.png": (lambda grey: grey.convert("RGBA"), {}),
    "black on nothing.png": (lambda grey: with_alpha(grey, 0), {}),
    "white on nothing.png": (lambda grey: with_alpha(grey, 255), {}),
    "grey on nothing.png": (lambda grey: with_alpha(grey, 0).convert("LA"), {}),
    "palette on nothing.png": (transparent_palette, {}),
    "exif.jpg": (lambda grey: grey, turned_by_exif()),
    "light on dark.png": (ImageOps.invert, {}),
    "blueprint.png": (lambda grey: ImageOps.colorize(grey, "#e8f0ff", "#1c3f94"), {}),
    "yellowed.png": (lambda grey: ImageOps.colorize(grey, "#5b4630", "#e3cf9a"), {}),
    "uneven light.jpg": (unevenly_lit, {}),
    "scanner edge.png": (lambda grey: ImageOps.expand(ImageOps.crop(grey, 14), 14, 0), {}),
    "Pohja ä план 平面.PNG": (lambda grey: grey, {}),
    "it's #1 [draft]; 100%!.png": (lambda grey: grey, {}),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_users_save_it(name, plan, tmp_path):
    change, options = VARIANTS[name]
    change(Image.fromarray(plan.picture).convert("L")).save(tmp_path / name, **options)
    assert_same_rooms(rooms_of(tmp_path / name), plan)


@pytest.mark.parametrize(
    "options",
    [{"degrees": 3}, {"style": Style(floors="pastel")}, {"style": Style(floors="vivid")}, {"pixels_per_metre": 28}],
)
def test_skewed_coloured_and_tiny_drawings(options, tmp_path):
    plan = flat(**options)
    Image.fromarray(plan.picture).save(tmp_path / "plan.png")
    assert_same_rooms(rooms_of(tmp_path / "plan.png"), plan)


def test_a_drawing_that_touches_the_edge(plan, tmp_path):
    left, bottom, right, top = np.round(plan.footprint.bounds).astype(int)
    Image.fromarray(plan.picture[-top:-bottom, left:right]).save(tmp_path / "plan.png")
    assert_same_rooms(rooms_of(tmp_path / "plan.png"), plan, Affine.translation(-left, -top))


def test_two_storeys_on_a_sheet_and_an_extent_or_polygon_that_takes_one(plan, tmp_path):
    rows, columns = plan.picture.shape[:2]
    Image.fromarray(np.hstack([plan.picture] * 2)).save(tmp_path / "plan.png")
    assert rooms_of(tmp_path / "plan.png")["drawing"].tolist().count(2) == len(indoor_rooms(plan))
    write_layers(
        tmp_path / "area.gpkg", {"area": layer([box(columns, 0, 2 * columns, rows) | box(0, 0, 2 * columns, 10)])}
    )
    for option in (f"--extent={columns},{2 * columns},{-rows},0", f"--within={tmp_path / 'area.gpkg'}"):
        assert_same_rooms(rooms_of(tmp_path / "plan.png", option), plan, Affine.translation(columns, 0))


def write_geotiff(path, picture, transform, **profile):
    with rasterio.open(
        path, "w", "GTiff", *picture.shape[::-1], 1, dtype="uint8", transform=transform, **profile
    ) as raster:
        raster.write(picture, 1)


@pytest.mark.parametrize(
    ("crs", "origin", "degrees", "squash"),
    [
        ("EPSG:3067", (385e3, 6672e3), 30, 1),
        ("EPSG:3067", (385e3, 6672e3), 0, 2),
        ("EPSG:2263", (1e6, 2e5), 0, 1),
        ("EPSG:4326", (25, 60), 0, 1),
        ("EPSG:4326", (25, 60), 0, 0.5),
    ],
)
def test_layers_lie_over_a_georeferenced_raster_and_areas_are_right(plan, crs, origin, degrees, squash, tmp_path):
    placing = ~to_metres(crs, *origin) @ Affine.rotation(degrees) @ Affine.scale(1 / 70)
    picture = cv2.resize(plan.picture[..., 0], None, fx=1, fy=1 / squash, interpolation=cv2.INTER_AREA)
    write_geotiff(
        tmp_path / "plan.tif",
        picture,
        placing @ PIXELS @ Affine.scale(1, plan.picture.shape[0] / picture.shape[0]),
        crs=crs,
    )
    rooms = rooms_of(tmp_path / "plan.tif")
    assert_same_rooms(rooms, plan, placing)
    assert rooms["area_m2"].sum() == pytest.approx(shapely.area(indoor_rooms(plan)).sum() / 70**2, rel=0.02)
    assert (rooms.crs, rooms["scale_source"][0]) == (crs, "georeferencing")


@pytest.mark.parametrize("name", ["plan.png", "plan.vrt"])
def test_a_world_file_and_a_vrt(plan, name, tmp_path):
    Image.fromarray(plan.picture).save(tmp_path / "plan.png")
    (tmp_path / "plan.pgw").write_text(f"{1 / 70}\n0\n0\n{-1 / 70}\n{100 + 0.5 / 70}\n{200 - 0.5 / 70}\n")
    rasterio.shutil.copy(tmp_path / "plan.png", tmp_path / "plan.vrt", driver="VRT")
    rooms = rooms_of(tmp_path / name)
    assert_same_rooms(rooms, plan, Affine.translation(100, 200) @ Affine.scale(1 / 70))
    assert rooms["area_m2"] == pytest.approx(shapely.area(rooms.geometry), abs=0.001)


def test_a_no_data_border_is_paper_and_black_lines_stay(plan, tmp_path):
    write_geotiff(tmp_path / "plan.tif", np.pad(plan.picture[..., 0], 400), Affine(1, 0, -400, 0, -1, 400), nodata=0)
    assert_same_rooms(rooms_of(tmp_path / "plan.tif"), plan)


@pytest.mark.parametrize(("name", "zoom"), [("plans.pdf", 2), ("plans.tif", 1)])
def test_every_page_is_taken_or_one_is_asked_for(plan, name, zoom, tmp_path):
    other = flat(seed=4)
    first, second = (Image.fromarray(one.picture) for one in (other, plan))
    first.save(tmp_path / name, save_all=True, append_images=[second], resolution=150)
    with pytest.raises(FloorgraphError, match=r"has 2 pages\. Choose one with PAGE"):
        rooms_of(tmp_path / name)
    assert_same_rooms(rooms_of(tmp_path / name, "--page", 2), plan, Affine.scale(zoom))
    assert Image.open(tmp_path / "out.page.tif").size == pytest.approx(np.multiply(second.size, zoom), abs=1)
    run("digitize", tmp_path / name, "--no-read-text", "--output", tmp_path / "all")
    assert sorted(path.name for path in (tmp_path / "all").glob("*.gpkg")) == ["plans-1.gpkg", "plans-2.gpkg"]


def test_a_vector_pdf(plan, tmp_path):
    def path(shape, operator):
        rings = [shapely.get_coordinates(ring) + (0, rows) for ring in shapely.get_rings(shapely.get_parts(shape))]
        return (
            " ".join(f"{x / 2:.2f} {y / 2:.2f} {'l' if i else 'm'}" for ring in rings for i, (x, y) in enumerate(ring))
            + f" {operator}"
        )

    rows, columns = plan.picture.shape[:2]
    content = " ".join(
        [
            "0.6 w",
            *(
                path(shape, "f*" if name == "wall" else "S")
                for shape, name in plan.shapes("wall", "window", "swing", "door")
            ),
        ]
    )
    objects = ["/Type/Catalog/Pages 2 0 R>>", "/Type/Pages/Kids[3 0 R]/Count 1>>"]
    objects += [
        f"/Type/Page/Parent 2 0 R/MediaBox[0 0 {columns / 2} {rows / 2}]/Contents 4 0 R>>",
        f"/Length {len(content)}>>stream\n{content}\nendstream",
    ]
    body = "".join(f"{number} 0 obj<<{text}\nendobj\n" for number, text in enumerate(objects, 1))
    (tmp_path / "plan.pdf").write_text(f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF")
    assert_same_rooms(rooms_of(tmp_path / "plan.pdf"), plan, Affine.scale(300 / 144))
