import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from rasterio.transform import Affine

from drawn import assert_covers, box, two_rooms
from editing import on_the_map
from floorgraph.core.geometry.coverage import faces_of
from floorgraph.core.geometry.ground import moved
from floorgraph.core.regions.cuts import cut, pasted


@pytest.mark.parametrize("overlay", [cut, pasted])
@given(st.integers(1, 359), st.integers(0, 6))
def test_a_region_that_was_placed_and_moved_back_leaves_no_hairlines(overlay, degrees, row):
    turn, placing = Affine.rotation(17), on_the_map(100, degrees)
    sheet = moved(np.array([box(0, 0, 1000, 600)]), turn)[0]
    regions = moved(faces_of(shapely.get_rings(shapely.get_parts(two_rooms().geometry))), turn)
    after = overlay(regions, moved(moved(regions[row : row + 1], placing), ~placing))
    assert_covers(after, sheet)
    assert sorted(shapely.length(after)) == pytest.approx(sorted(shapely.length(regions)))
