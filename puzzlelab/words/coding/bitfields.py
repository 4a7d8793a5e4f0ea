"""Numbers of any width up to 57 bits, packed end to end in an array of bytes, low bits first."""

import numpy as np

from puzzlelab.lab.arrays import Bytes, Ints
from puzzlelab.lab.jit.decorators import helper, kernel

PADDING = 8  # so that eight bytes can be read from the last number


def pack(values: Ints, width: int) -> Bytes:
    """`values`, each in `width` bits."""
    out = np.zeros(values.size * width // 8 + PADDING, np.uint8)
    _pack(values, width, out)
    return out


@kernel
def _pack(values: Ints, width: int, out: Bytes) -> None:
    for index in range(values.size):
        put(out, index * width, values[index])


@helper
def put(data: Bytes, bit: int, value: int) -> None:
    """Write a number over zeros, from `bit` on."""
    at = np.uint64(bit >> 3)
    rest = np.uint64(value) << np.uint64(bit & 7)
    while rest:
        data[at] |= np.uint8(rest)
        at += np.uint64(1)
        rest >>= np.uint64(8)


@helper
def eight_bytes(data: Bytes, at: int) -> int:
    """The 64 bits from byte `at`. The compiler turns this into one load."""
    value = np.uint64(0)
    for offset in range(8):
        value |= np.uint64(data[np.uint64(at) + np.uint64(offset)]) << np.uint64(8 * offset)
    return np.int64(value)  # type: ignore[return-value]


@helper
def field(data: Bytes, index: int, width: int) -> int:
    """Number `index` of those packed with one width."""
    bit = index * width
    return eight_bytes(data, bit >> 3) >> (bit & 7) & ((1 << width) - 1)
