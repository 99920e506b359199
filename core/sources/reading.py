"""Read a plan as QGIS shows it: the same pixels in the same place."""

import hashlib
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
import rasterio
import shapely
from PIL import Image as Pillow
from PIL.PngImagePlugin import PngImageFile
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.transform import Affine

from ..base.errors import FloorgraphError
from ..base.files import file_digest, plainly_named, readable, require_file
from ..base.schema import PAGE_PICTURE as PAGE_PICTURE
from ..geometry.arrays import Image
from ..geometry.ground import crs_text, to_metres, unit_of
from . import pdf
from .tone import dark_on_light, grey, is_a_drawing, levels

PIXELS = Affine(1, 0, 0, 0, -1, 0)  # where QGIS puts a raster without georeferencing
MOST_PIXELS = 800_000_000  # A0 at 600 dpi is 558 million
FEWEST_PIXELS_ACROSS = 16
SUSPICIOUS_PIXELS_PER_BYTE = 10_000
TIFF_MARKS = (b"II", b"MM")
SCREEN_DPI = 96  # programs write this, or 72, when they do not know
SQUARE = 0.01  # the share by which a pixel's sides may differ
FAINTEST_DRAWING = 12  # grey levels


@dataclass(frozen=True)
class Plan:
    name: str
    picture: Image  # dark on light, with square pixels
    transform: Affine = PIXELS  # from (column, row)
    crs: str | None = None
    dpi: float | None = None
    path: Path | None = None
    page: int = 1
    is_rendered: bool = False  # opening its file would not show this picture in this place
    zoom: float = 1.0  # its pixels across one that QGIS shows
    shown: Affine | None = None  # from (column, row) to where QGIS shows its file, if that is not `transform`

    @cached_property
    def fingerprints(self) -> tuple[str, ...]:
        """Of its pixels, which outlast a change of format, and of its file, which outlasts a change of renderer."""
        shades = np.ascontiguousarray(grey(self.picture))
        marks = [f"{shades.shape[1]}x{hashlib.sha256(shades.data).hexdigest()[:24]}"]
        if self.path and self.path.suffix.lower() != ".vrt":  # that only names other files
            marks.append(f"{self.page}:{file_digest(self.path)[:24]}")
        return tuple(marks)

    @property
    def outline(self) -> shapely.Polygon:
        """From the top left corner, along the top."""
        rows, columns = self.picture.shape[:2]
        return shapely.Polygon(
            [self.transform @ corner for corner in ((0, 0), (columns, 0), (columns, rows), (0, rows))]
        )


def is_pdf(path: Path) -> bool:
    return path.suffix.lower() == ".pdf"


def page_count(path: Path) -> int:
    require_file(path)
    with path.open("rb") as file:
        if not is_pdf(path) and file.read(2) not in TIFF_MARKS:
            return 1
    with _explained(path) as plain:
        if is_pdf(path):
            return pdf.page_count(plain)
        with rasterio.open(plain) as source:
            return max(len(source.subdatasets), 1) if source.driver == "GTiff" else 1


def pixel_count(path: Path, page: int | None) -> int:
    """At most, from the header."""
    if is_pdf(path):
        return pdf.MOST_PIXELS // 4
    with _explained(path, whole=False) as plain, _opened(plain, page) as source:
        return source.width * source.height


def read_header(path: Path) -> tuple[tuple[int, int], float | None]:
    """A raster's columns and rows, and its dots per inch if it tells them."""
    with _explained(path, whole=False) as plain, _opened(plain, 1) as source:
        dpi = _resolution(plain, 1)
        return (source.width, source.height), dpi and max(dpi)


def _opened(path: Path, page: int | None) -> rasterio.DatasetReader:
    return rasterio.open(path if (page or 1) == 1 else f"GTIFF_DIR:{page}:{path}")


def read_plan(
    path: Path,
    page: int | None = None,
    crs: str | None = None,
    as_drawn: bool = False,
    shown_at: Sequence[float] = (),
) -> Plan:
    """`page` counts from 1, and may be left out where there is only one. `crs` overrides a georeferenced file's.

    `shown_at` is the xmin, xmax, ymin and ymax of a PDF that QGIS has loaded as a layer.
    """
    pages = page_count(path)
    if page is None and pages > 1:
        raise FloorgraphError(
            f"{path.name} has {pages} pages. Choose one with PAGE, or digitize them all into a folder."
        )
    page = page or 1
    if not 1 <= page <= pages:
        raise FloorgraphError(f"{path.name} has no page {page}: its last is page {pages}.")
    name = readable(path.stem if pages == 1 else f"{path.stem}-{page}")
    with _explained(path) as plain:
        plan = _page_of_pdf(plain, page, crs, shown_at) if is_pdf(path) else _raster(path, plain, page, crs)
    plan = replace(plan, name=name, path=path, page=page, is_rendered=plan.is_rendered or page > 1)
    darkest, lightest = levels(plan.picture, 1e-5, 1 - 1e-5)
    if lightest - darkest < FAINTEST_DRAWING:
        raise FloorgraphError(f"{path.name} is blank: there is no drawing on it.")
    if not as_drawn and not is_a_drawing(plan.picture):
        raise FloorgraphError(
            f"{path.name} does not look like a drawing: it has no plain paper. Is it a photograph, or noise?"
        )
    return plan if as_drawn else replace(plan, picture=dark_on_light(plan.picture))


def _raster(path: Path, plain: Path, page: int, crs: str | None) -> Plan:
    with _opened(plain, page) as source:
        _check_size(path, source.width, source.height)
        if source.width * source.height > SUSPICIOUS_PIXELS_PER_BYTE * path.stat().st_size:
            source.read(1, window=((source.height - 1, source.height), (0, 1)))  # fails before memory is taken
        dpi, picture = _resolution(plain, page), _as_bytes(source)
        if not source.transform.is_identity:
            return _squared(Plan(path.name, picture, source.transform, crs_text(crs or source.crs), dpi and max(dpi)))
    if dpi is None or abs(dpi[0] / dpi[1] - 1) < SQUARE:
        return Plan(path.name, picture, dpi=dpi and max(dpi))
    # A fax has oblong pixels, which QGIS shows as square. Its layers lie over a picture in true proportions instead.
    plan = _stretched(Plan(path.name, picture, dpi=max(dpi)), dpi[1] / dpi[0])
    return replace(plan, transform=PIXELS, shown=plan.transform, is_rendered=True)


def _resolution(path: Path, page: int) -> tuple[float, float] | None:
    """Dots per inch, across and down."""
    Pillow.MAX_IMAGE_PIXELS = None  # only the header is read
    try:
        with Pillow.open(path) as image:
            image.seek(page - 1)
            across, down = map(float, image.info.get("dpi", (0, 0)))
    except (OSError, EOFError, ValueError, SyntaxError):
        return None
    return (across, down) if max(across, down) > SCREEN_DPI + 1 and min(across, down) > 1 else None


def _page_of_pdf(path: Path, number: int, crs: str | None, shown_at: Sequence[float]) -> Plan:
    page = pdf.render(path, number)
    plan = Plan(path.name, page.picture, dpi=page.dpi, is_rendered=True)
    if mapped := page.on_the_map(crs_text(crs)):
        return _squared(replace(plan, transform=mapped[0], crs=mapped[1]))
    if not shown_at:
        return plan
    transform = page.over(shown_at, crs_text(crs))
    if shown_at[0] == shown_at[3] == 0 and not crs:  # in the layer's pixels
        return replace(plan, transform=transform, zoom=1 / unit_of(transform))
    return _squared(replace(plan, transform=transform, crs=crs_text(crs)))


@contextmanager
def _explained(path: Path, whole: bool = True) -> Iterator[Path]:
    """The file under a name that GDAL takes, and its faults as messages."""
    # Left alone, GDAL fills the rest of a truncated JPEG with grey, and its fast PNG reader overlooks missing parts.
    strict = rasterio.Env(
        GDAL_ERROR_ON_LIBJPEG_WARNING=True,
        GDAL_PNG_WHOLE_IMAGE_OPTIM=whole and _is_sound_png(path),
        GDAL_CACHEMAX=64_000_000,
    )
    try:
        with (
            strict,
            warnings.catch_warnings(action="ignore", category=rasterio.errors.NotGeoreferencedWarning),
            plainly_named(path) as plain,
        ):
            yield plain
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise FloorgraphError(f"{path.name} is encrypted. Save a copy without the password.") from error
        raise FloorgraphError(f"{path.name} is damaged, or is not a PDF.") from error
    except rasterio.errors.RasterioIOError as error:
        if "not recognized as" in str(error):
            raise FloorgraphError(
                f"{path.name} is not an image. Give a PNG, JPEG, TIFF, BMP, WebP or PDF file."
            ) from error
        raise FloorgraphError(f"{path.name} is damaged or cut short, and cannot be read whole.") from error


def _is_sound_png(path: Path) -> bool:
    try:
        with PngImageFile(path) as png:
            png.verify()
    except (OSError, SyntaxError, ValueError):
        return False
    return True


def _check_size(path: Path, columns: int, rows: int) -> None:
    if columns * rows > MOST_PIXELS:
        raise FloorgraphError(
            f"{path.name} has {columns} × {rows} pixels, and the limit is {MOST_PIXELS // 10**6} million. "
            "Reduce its resolution or split it."
        )
    if min(columns, rows) < FEWEST_PIXELS_ACROSS:
        raise FloorgraphError(f"{path.name} has only {columns} × {rows} pixels, too few for a plan.")


def _as_bytes(source: rasterio.DatasetReader) -> Image:
    """Grey or RGB, with whatever is transparent or no data showing the paper."""
    meanings = source.colorinterp
    if meanings[0] == ColorInterp.palette:
        palette = np.zeros((max(256, max(source.colormap(1)) + 1), 4), np.uint8)
        palette[[*source.colormap(1)]] = [*source.colormap(1).values()]
        indices = source.read(1)
        is_grey = (palette[:, :3] == palette[:, :1]).all()
        picture = (palette[:, 0] if is_grey else palette[:, :3])[indices]
        return _on_paper(picture, palette[:, 3][indices]) if palette[[*source.colormap(1)], 3].min() < 255 else picture
    # One call for all the bands, since each call decodes the whole file.
    colours, alpha = [1, 2, 3] if source.count > 2 else [1], ColorInterp.alpha in meanings
    bands = source.read(
        colours + ([meanings.index(ColorInterp.alpha) + 1] if alpha else []), masked=source.dtypes[0] != "uint8"
    )
    channels = [_eight_bits(band) for band in bands[: len(colours)]]
    is_grey = all(np.array_equal(channels[0], channel) for channel in channels[1:])
    picture = np.array(channels[0], copy=len(bands) > 1) if is_grey else cv2.merge(channels)
    if (bits := int(source.tags(1, "IMAGE_STRUCTURE").get("NBITS", 8))) < 8:
        picture *= 255 // (2**bits - 1)
    if alpha:
        return _on_paper(picture, _eight_bits(np.ma.getdata(bands[-1]), stretch=False))
    if MaskFlags.all_valid in source.mask_flag_enums[0]:
        return picture
    return _on_paper(picture, _without_ink(source.dataset_mask()))


def _eight_bits(band: np.ndarray, stretch: bool = True) -> Image:
    if band.dtype == np.uint8:
        return band
    if not stretch:
        return cv2.convertScaleAbs(band, alpha=255 / np.iinfo(band.dtype).max)
    values = np.ma.masked_invalid(band)
    brightest = max(float(np.ma.filled(values.max(), 1)), 1e-9)
    return cv2.convertScaleAbs(values.filled(brightest).astype(np.float32), alpha=255 / brightest)


def _without_ink(valid: Image) -> Image:
    """A no-data value of black also matches the lines, so only the areas that reach the edge count as no data."""
    broad = cv2.morphologyEx(255 - valid, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    framed = cv2.copyMakeBorder(broad, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=255)
    cv2.floodFill(framed, None, (0, 0), 128)
    return cv2.compare(
        cv2.dilate(cv2.inRange(framed[1:-1, 1:-1], 128, 128), np.ones((3, 3), np.uint8)) & ~valid, 0, cv2.CMP_EQ
    )


def _on_paper(picture: Image, opacity: Image) -> Image:
    if opacity.min() == 255:
        return picture
    # White lines on a transparent ground need dark paper to be seen at all.
    shown = grey(np.ascontiguousarray(picture[::3, ::3]))[opacity[::3, ::3] > 127]
    paper = 0 if shown.size and (shown > 200).mean() > 0.99 else 255
    cover = opacity if picture.ndim == 2 else cv2.merge([opacity] * 3)
    return (
        cv2.multiply(picture, cover, scale=1 / 255)
        if paper == 0
        else 255 - cv2.multiply(255 - picture, cover, scale=1 / 255)
    )


def _squared(plan: Plan) -> Plan:
    """Resample where a pixel is not square on the ground, as it seldom is in degrees."""
    rows, columns = plan.picture.shape[:2]
    on_ground = (to_metres(plan.crs, *plan.transform @ (columns / 2, rows / 2)) or Affine.identity()) @ plan.transform
    aspect = np.hypot(on_ground.a, on_ground.d) / np.hypot(on_ground.b, on_ground.e)
    return plan if abs(aspect - 1) < SQUARE else _stretched(plan, aspect)


def _stretched(plan: Plan, aspect: float) -> Plan:
    """In the same place, with square pixels for those that are `aspect` times as wide as they are high."""
    rows, columns = plan.picture.shape[:2]
    size = (round(columns * max(aspect, 1)), round(rows * max(1 / aspect, 1)))
    _check_size(Path(plan.name), *size)
    picture = cv2.resize(plan.picture, size, interpolation=cv2.INTER_LINEAR)
    return replace(plan, picture=picture, transform=plan.transform @ Affine.scale(columns / size[0], rows / size[1]))
