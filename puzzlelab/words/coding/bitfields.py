"""Numbers of any width up to 57 bits, packed end to end in an array of bytes, low bits first."""

import numpy as np
from numpy.typing import NDArray

from puzzlelab.lab.jit.decorators import helper, kernel

Bytes = NDArray[np.uint8]

PADDING = 8  # so that eight bytes can be read from the last number


def pack(values: NDArray[np.int64], widths: NDArray[np.int64] | int) -> Bytes:
    """`values`, each in its width of bits."""
    each = np.broadcast_to(widths, values.shape).astype(np.uint8)
    out = np.zeros(int(each.sum(dtype=np.int64)) // 8 + PADDING, np.uint8)
    _pack(values, each, out)
    return out


@kernel
def _pack(values: NDArray[np.int64], widths: Bytes, out: Bytes) -> None:
    bit = 0
    for index in range(values.size):
        at = bit >> 3
        rest = np.uint64(values[index]) << np.uint64(bit & 7)
        while rest:
            out[at] |= np.uint8(rest)
            at += 1
            rest >>= np.uint64(8)
        bit += widths[index]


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
