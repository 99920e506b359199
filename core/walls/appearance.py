"""Step 2: learn what the segments look like, and find everything that looks the same (section II.B)."""

import warnings

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.cluster.vq import kmeans2, vq

from ..geometry.arrays import Floats, Image

WORDS = 300  # the paper's
EXAMPLES, ROUNDS = 12_000, 5  # the paper clusters 75,000 patches, which here gave nothing more
CELLS = 6  # across a patch
PATCH_SHARE = 0.7  # of the thickest wall; the paper has 0.5, and a stride of a half patch for this third
ROTATIONS = (0, 45, 90, 135)
# The Blurred Shape Model: ink votes for its own cell and, less with distance, for the eight around it.
VOTES = np.array([[0.4, 0.6, 0.4], [0.6, 4.0, 0.6], [0.4, 0.6, 0.4]], np.float32) / 8


def wall_probability(darkness: Image, segments: Image, thickest: float) -> Image:
    """From 0 to 255 for each pixel. `segments` is step 1's mask."""
    cell = max(PATCH_SHARE * thickest / CELLS, 1.5, np.sqrt(darkness.size) / 900)
    size = tuple(max(round(side / cell), CELLS) for side in darkness.shape[::-1])
    density, walled = (cv2.resize(image, size, interpolation=cv2.INTER_AREA) for image in (darkness, 255 * segments))
    views = [_patches(*(_turned(image, degrees) for image in (density, walled))) for degrees in ROTATIONS]
    descriptors, is_wall = (np.concatenate([view[part] for view in views]) for part in (0, 1))
    if is_wall.all() or not is_wall.any():
        return 255 * segments
    rng = np.random.default_rng(0)
    chosen = np.concatenate([rng.choice(np.flatnonzero(is_wall == kind), EXAMPLES // 2) for kind in (True, False)])
    with warnings.catch_warnings(action="ignore"):  # that a word has no patch
        words = kmeans2(descriptors[chosen], descriptors[rng.permutation(chosen)[:WORDS]], ROUNDS, minit="matrix")[0]
    word = vq(descriptors, words, check_finite=False)[0]
    chance = np.bincount(word, is_wall, WORDS) / np.maximum(np.bincount(word, minlength=WORDS), 1)  # equation 5

    # Equation 6: each pixel takes the mean of the patches over it. Blank patches have no say.
    drawn = views[0][2]
    grid = np.zeros(drawn.shape, np.float32)
    grid[drawn] = chance[word[: drawn.sum()]]
    total, votes = (cv2.blur(image, (2, 2), anchor=(0, 0)) for image in (grid, drawn.astype(np.float32)))
    mean = cv2.convertScaleAbs(total / np.maximum(votes, 1e-6), alpha=255)
    step = np.divide(darkness.shape[::-1], size) * (CELLS // 3)
    placing = np.array([[step[0], 0, step[0] / 2 - 0.5], [0, step[1], step[1] / 2 - 0.5]])
    return cv2.warpAffine(mean, placing, darkness.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


def _turned(image: Image, degrees: int) -> Image:
    if degrees >= 90:
        return np.ascontiguousarray(np.rot90(_turned(image, degrees - 90)))
    if not degrees:
        return image
    turn = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    turn[1, 2] = image.shape[1] / 2**0.5
    return cv2.warpAffine(image, turn, (round(sum(image.shape) / 2**0.5),) * 2)


def _patches(density: Image, walled: Image) -> tuple[Floats, np.ndarray, np.ndarray]:
    """The descriptors of the patches that hold ink, whether each is centred on a wall, and where they are."""
    blurred = cv2.filter2D(np.pad(density, CELLS // 2), cv2.CV_32F, VOTES)
    grid = np.s_[:: CELLS // 3, :: CELLS // 3]
    windows = sliding_window_view(blurred, (CELLS, CELLS))[grid]
    drawn = cv2.dilate(np.pad(density, (0, 1)), np.ones((CELLS, CELLS), np.uint8))[grid] > 0
    centres = cv2.blur(np.pad(walled, (0, 1)), (2, 2))[grid]
    return np.sqrt(windows[drawn].reshape(-1, CELLS**2)), centres[drawn] > 127, drawn
