"""What printing, filing, scanning and saving do to a drawing. Nothing here moves a line."""

import cv2
import numpy as np

from ..geometry.arrays import Floats, Image
from ..sources.tone import grey, rgb
from .chance import Chance


def worn(picture: Image, chance: Chance, pixels_per_metre: float, line_drawing: bool) -> Image:
    noise = chance.arrays()

    def clouds(metres: float) -> Floats:
        """Smooth random values in about 0..1 that vary over this distance."""
        cells = np.maximum(np.divide(picture.shape[:2], metres * pixels_per_metre), 2).astype(int)
        return cv2.resize(noise.random(cells, np.float32), picture.shape[1::-1], interpolation=cv2.INTER_LINEAR)

    def dimmed(light: Floats) -> Image:
        return cv2.multiply(picture, rgb(cv2.convertScaleAbs(light, alpha=255)), scale=1 / 255)

    if chance.happens(0.6):
        picture = cv2.GaussianBlur(picture, (0, 0), max(chance.uniform(0.005, 0.014) * pixels_per_metre, 0.3))
    if chance.happens(0.12):  # toner that did not take
        picture = 255 - cv2.multiply(
            255 - picture, rgb(cv2.convertScaleAbs(clouds(0.06), alpha=150, beta=130)), scale=1 / 255
        )
    if (
        line_drawing and pixels_per_metre > 20 and chance.happens(0.14)
    ):  # a fax or a photocopy, which would black out colours
        speckled = cv2.addWeighted(grey(picture), 1, clouds(0.03), 50, -25, dtype=cv2.CV_8U)
        picture = rgb(cv2.threshold(speckled, chance.uniform(185, 222), 255, cv2.THRESH_BINARY)[1])
    if chance.happens(0.12):
        picture = dimmed(1 - chance.uniform(0.15, 0.4) * clouds(8))
    if chance.happens(0.1):  # stains
        picture = dimmed(1 - np.clip(4 * (clouds(1.5) + 0.1 * clouds(0.2) - 0.85), 0, chance.uniform(0.1, 0.35)))
    if chance.happens(0.2):
        picture = dimmed(1 - chance.uniform(0.04, 0.2) * clouds(1.5 / pixels_per_metre))
    if chance.happens(0.05):  # dust
        specks = noise.integers(0, picture.shape[:2], (picture.size // chance.randint(400, 6000), 2))
        picture = picture.copy()
        picture[specks[:, 0], specks[:, 1]] = 0
    if chance.happens(0.06):  # a blueprint or a dark screen
        ground = chance.choice([(0, 0, 0), (20, 50, 120), (33, 40, 48)])
        picture = cv2.add(255 - picture, (*ground, 0))
    if chance.happens(0.25):
        saved = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, chance.randint(25, 85)])[1]
        picture = cv2.imdecode(saved, cv2.IMREAD_COLOR)
    return picture


def as_occupancy_grid(picture: Image, chance: Chance) -> Image:
    """Ragged edges, gaps and stray returns, as a robot's laser scanner leaves them."""
    noise, ragged = chance.arrays(), chance.uniform(0.1, 0.7)
    places = np.indices(picture.shape[:2]).T.swapaxes(0, 1)[..., ::-1] + noise.normal(
        0, ragged, (*picture.shape[:2], 2)
    )
    picture = cv2.remap(picture, places.astype(np.float32), None, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    draws, shades = noise.random(picture.shape[:2]), grey(picture)
    picture[(shades < 60) & (draws < chance.uniform(0, 0.25))] = 254
    picture[(shades > 250) & (draws > 1 - chance.uniform(0, 0.012))] = 0
    return picture
