"""Generated plans as examples for the hint network."""

from ..synthetic.plans import generate
from .examples import Example, bits, labelled_example


def generated_example(seed: int) -> Example:
    plan = generate(seed)
    shapes = [(shape, bits([name])) for shape, name in plan.painted]
    return labelled_example(plan.picture, shapes, plan.pixels_per_metre)
