"""The generator's source of randomness."""

import random
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

Choice = TypeVar("Choice")


class Chance(random.Random):
    def happens(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: Mapping[Choice, float]) -> Choice:
        return self.choices([*weights], [*weights.values()])[0]

    def sign(self) -> int:
        return self.choice((-1, 1))

    def arrays(self) -> np.random.Generator:
        return np.random.default_rng(self.getrandbits(64))
