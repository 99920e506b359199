"""Generated plans as examples for the hint network."""

import numpy as np

from ..synthetic.plans import GeneratedPlan
from .examples import Example, bits, labelled_example


def generated_example(plan: GeneratedPlan) -> Example:
    shapes = [(shape, bits([name])) for shape, name in plan.painted]
    rooms = np.array([room.shape for room in plan.rooms], object)
    return labelled_example(plan.picture, shapes, plan.pixels_per_metre, rooms=rooms, lettering=plan.lettering)
