import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from floorgraph.core.regions.sums import sums_by_label
from floorgraph.core.sheet.components import components


@given(arrays(bool, st.tuples(st.integers(1, 12), st.integers(1, 12)), fill=st.nothing()), st.booleans())
def test_components_are_those_that_opencv_finds(mask, diagonal):
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=8 if diagonal else 4)
    found = components(mask, diagonal)
    painted = found.painted(np.arange(1, found.count + 1))
    assert found.count == count - 1 == len(set(zip(painted[mask], labels[mask], strict=True)))
    assert np.array_equal(painted > 0, mask)
    assert sorted(np.column_stack([*found.boxes, found.areas]).tolist()) == sorted(stats[1:].tolist())


@given(arrays(np.uint8, st.tuples(st.just(3), st.integers(1, 12), st.integers(1, 12))))
def test_sums_by_label_are_those_that_bincount_gives(images):
    labels = images[0] % 4
    counts, sums = sums_by_label(labels, 5, images[1:])
    assert counts.tolist() == np.bincount(labels.ravel(), minlength=5).tolist()
    assert sums.tolist() == [np.bincount(labels.ravel(), layer.ravel(), 5).tolist() for layer in images[1:]]
