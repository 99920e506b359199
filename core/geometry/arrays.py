"""Names for the kinds of array that stages hand to each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]  # (rows, columns) grey or (rows, columns, 3) RGB
Mask = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Geometries = NDArray[np.object_]
Names = NDArray[np.object_]  # str or None
