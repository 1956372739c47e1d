"""Running a list on rows that are laid out for a search."""

import numpy as np

from antrules.colony.engine.packing import FIRST, LENGTH
from antrules.colony.engine.problem import Features, select
from antrules.compiled.bits import ALL_BITS, ONE, WORD, lowest_bit
from antrules.compiled.jit import kernel
from antrules.compiled.packed import packed


def deciding(features: Features, rules: np.ndarray) -> np.ndarray:
    """The index of the first rule that each row matches."""
    n_words = features.planes.shape[2]
    places = np.empty(WORD * n_words, np.int32)
    decide(packed(features), rules, np.full((3, n_words), ALL_BITS), places)
    return places[: len(features.cells)]


@kernel
def decide(features: Features, rules: np.ndarray, spare: np.ndarray, places: np.ndarray) -> None:
    reach, cover, test = spare[0], spare[1], spare[2]
    for place in range(len(rules)):
        for word in range(len(cover)):
            cover[word] = reach[word]
        for at in range(FIRST, FIRST + rules[place, LENGTH]):
            select(features, rules[place, at], test)
            for word in range(len(cover)):
                cover[word] &= test[word]
        for word in range(len(cover)):
            bits = cover[word]
            reach[word] ^= bits
            while bits:
                places[word * WORD + lowest_bit(bits)] = place
                bits &= bits - ONE
