"""Turn, mirror and resize a picture so that its labels can follow exactly."""

import cv2
import numpy as np
from rasterio.transform import Affine

from floorgraph.core.geometry.arrays import Image
from floorgraph.core.sources.tone import resized


def warped(picture: Image, change: Affine) -> tuple[Image, Affine]:
    """The picture on a white sheet that holds it, and where each (column, row) went."""
    factor = abs(change.determinant) ** 0.5
    scaled = resized(picture, factor)
    rows, columns = scaled.shape[:2]
    turn = change @ Affine.scale(1 / factor)
    corners = np.array([turn @ corner for corner in ((0, 0), (columns, 0), (0, rows), (columns, rows))]).round()
    turn = Affine.translation(*-corners.min(0)) @ turn
    between_centres = Affine.translation(-0.5, -0.5) @ turn @ Affine.translation(0.5, 0.5)
    size = tuple(np.ptp(corners, axis=0).astype(int))
    turned = cv2.warpAffine(scaled, np.reshape(between_centres[:6], (2, 3)), size, borderValue=(255, 255, 255))
    return turned, turn @ Affine.scale(columns / picture.shape[1], rows / picture.shape[0])
