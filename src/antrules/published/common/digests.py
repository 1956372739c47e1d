"""64-bit keys for sets of cases, rules and sequences of draws."""

import numpy as np

from antrules.compiled.jit import as_int, inlined, subkernel

_STEP = 0x2545F4914F6CDD1D


@subkernel
def scramble(number: int) -> int:
    word = np.uint64(number) + np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ word >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    word = (word ^ word >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(word ^ word >> np.uint64(32))  # type: ignore[return-value]


@inlined
def extended(key: int, number: int) -> int:
    """The key of a sequence with one more number. It is quick, and its high bits are well mixed."""
    return (key + number + 1) * _STEP


@subkernel
def digest_common(one: np.ndarray, other: np.ndarray) -> int:
    """The 64-bit key of what two bitsets have in common."""
    key = 0
    for index in range(len(one)):
        key += scramble(as_int(one[index] & other[index]) + index * _STEP)
    return key


@inlined
def digest(bitset: np.ndarray) -> int:
    return digest_common(bitset, bitset)


@subkernel
def digest_rule(terms: np.ndarray, length: int) -> int:
    """The 64-bit key of a rule, whatever the order of its terms."""
    key = 0
    for index in range(length):
        key += scramble(terms[index])
    return key
