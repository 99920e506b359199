"""A page of a PDF as a picture, and where that lies on the paper and on the map."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2
from rasterio import warp
from rasterio.crs import CRS
from rasterio.errors import CRSError
from rasterio.transform import Affine

from ..base.errors import FloorgraphError
from ..geometry.arrays import Image
from ..geometry.ground import crs_text

DPI, MOST_PIXELS = 300, 100_000_000  # the lower of the two decides
POINTS_PER_INCH = 72
UNIT_SQUARE = (0, 0, 0, 1, 1, 1, 1, 0)
SAME_PROPORTIONS = 0.005  # a layer's size is rounded to whole pixels

Box = tuple[float, float, float, float]  # left, bottom, right and top, in the page's units


@dataclass(frozen=True)
class Page:
    picture: Image
    dpi: float
    degrees: int  # by which it is shown turned, clockwise
    shown: Box  # what the picture covers
    paper: Box
    viewports: list[Any]  # its /VP entries

    def _to_upright(self, box: Box) -> Affine:
        """From the page's units to shares of a box's width and height as it is shown, from its top left corner."""
        left, bottom, right, top = box
        shares = Affine.scale(1 / (right - left), -1 / (top - bottom)) @ Affine.translation(-left, -top)
        return Affine.rotation(self.degrees, (0.5, 0.5)) @ shares

    @property
    def _from_pixels(self) -> Affine:
        return ~self._to_upright(self.shown) @ ~Affine.scale(*self.picture.shape[1::-1])

    def over(self, extent: Sequence[float], crs: str | None) -> Affine:
        """From (column, row) to a layer with this extent. Builds of GDAL differ in whether they show all the paper."""
        left, right, bottom, top = extent

        def onto(box: Box) -> Affine:
            return Affine(right - left, 0, left, 0, bottom - top, top) @ self._to_upright(box) @ self._from_pixels

        def distortion(transform: Affine) -> float:
            return abs(abs(transform.a / transform.e) - 1)

        best = min(map(onto, (self.paper, self.shown)), key=lambda one: round(distortion(one) / SAME_PROPORTIONS))
        if crs and CRS.from_user_input(crs).is_geographic:
            return best
        if distortion(best) > 2 * SAME_PROPORTIONS:
            raise FloorgraphError("The layer shows this PDF turned or stretched. Save it as a GeoTIFF, and use that.")
        return Affine(best.a, 0, best.c, 0, -best.a, best.f)

    def on_the_map(self, crs: str | None) -> tuple[Affine, str | None] | None:
        """From (column, row) to the map, and its CRS, by the largest geospatial viewport (ISO 32000-2, 12.10)."""
        try:
            mapped = [port for port in self.viewports if "/Measure" in port and "/GPTS" in port["/Measure"]]
            if not mapped:
                return None
            port = max(mapped, key=lambda port: abs(np.prod(np.diff(_pairs(port["/BBox"]), axis=0))))
            measure, (start, end) = port["/Measure"], _pairs(port["/BBox"])
            on_page = start + _pairs(measure["/LPTS"] if "/LPTS" in measure else UNIT_SQUARE) * (end - start)  # noqa: SIM401
            system = measure["/GCS"]
            own = CRS.from_epsg(int(system["/EPSG"])) if "/EPSG" in system else CRS.from_wkt(str(system["/WKT"]))
            latitudes, longitudes = _pairs(measure["/GPTS"]).T
            on_map = np.transpose(warp.transform(_geographic(own), own, longitudes, latitudes))
            fitted = np.linalg.lstsq(np.c_[on_page, np.ones(len(on_page))], on_map, rcond=None)[0]
        except (KeyError, ValueError, TypeError, CRSError) as error:
            raise FloorgraphError("The PDF's georeferencing is damaged. Save the page as an image.") from error
        return Affine(*fitted.T.ravel()) @ self._from_pixels, crs or crs_text(own)


def _pairs(numbers: Any) -> np.ndarray:
    return np.array([float(number) for number in numbers]).reshape(-1, 2)


def _geographic(crs: CRS) -> CRS:
    """The latitudes and longitudes that a CRS is projected from."""
    return (
        crs
        if crs.is_geographic
        else CRS.from_user_input(json.dumps(crs.to_dict(projjson=True)["base_crs"] | {"type": "GeographicCRS"}))
    )


def page_count(path: Path) -> int:
    with pypdfium2.PdfDocument(path) as document:
        return len(document)


def render(path: Path, number: int) -> Page:
    unit, viewports = _entries(path, number)
    with pypdfium2.PdfDocument(path) as document:
        page = document[number - 1]
        zoom = min(unit * DPI / POINTS_PER_INCH, (MOST_PIXELS / np.prod(page.get_size())) ** 0.5)
        picture = page.render(zoom, rev_byteorder=True).to_numpy()[..., :3].copy()
        shown, degrees = page.get_bbox(), page.get_rotation()
        paper = page.get_mediabox(fallback_ok=False) or shown
    return Page(picture, float(POINTS_PER_INCH * zoom / unit), degrees, shown, paper, viewports)


def _entries(path: Path, number: int) -> tuple[float, list[Any]]:
    """The page's unit in points, and its viewports. PDFium tells neither."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it reports every flaw that it mends
    try:
        page = pypdf.PdfReader(path).pages[number - 1]
        return float(page.user_unit) or 1.0, [port.get_object() for port in page["/VP"]] if "/VP" in page else []  # type: ignore[attr-defined]
    except Exception:  # PDFium draws files that pypdf cannot parse, and says what is wrong with the rest
        return 1.0, []
