"""Each vector operation, compiled, against its meaning in NumPy."""

import numpy as np

from puzzlelab.lab.jit import simd
from puzzlelab.lab.jit.decorators import kernel
from puzzlelab.lab.jit.simd import LANES, load, store
from tests.effort import cases


def everything(words, word, shift, out):
    a, b = load(words, 1), load(words, LANES + 1)
    results = (
        a & b,
        a | word,
        a ^ b,
        a + b,
        a - word,
        a << shift,
        a >> (b & 31),
        ~a,
        simd.splat(word),
        simd.left_neighbours(a, word),
        simd.right_neighbours(a, word),
        simd.bit_counts(a),
        simd.bit_lengths(a),
        simd.maximum(a, b),
        simd.minimum(a, b),
        simd.pooled(a & b),
    )
    for at, result in enumerate(results):
        store(out, at * LANES, result)
    return simd.nonzero(a), simd.in_any(a), simd.in_all(a | word), simd.total(a)


def test_compiled_operations_equal_their_numpy_twins():
    compiled, rng = kernel(everything), np.random.default_rng(1)
    for _ in range(cases(200)):
        words = (rng.integers(2**32, size=3 * LANES) >> rng.integers(40, size=3 * LANES)).astype(
            np.uint32
        )
        word, shift = int(rng.integers(2**32)), int(rng.integers(32))
        fast, slow = np.zeros((2, 16 * LANES), np.uint32)
        assert compiled(words, word, shift, fast) == everything(words, word, shift, slow)
        assert fast.tolist() == slow.tolist()


def test_bit_lengths_are_exact_beside_every_power_of_two():
    @kernel
    def measure(words):
        store(words, 0, simd.bit_lengths(load(words, 0)))

    for power in range(33):
        near = [(2**power + offset) % 2**32 for offset in range(-8, 8)]
        words = np.array(near, np.uint32)
        measure(words)
        assert words.tolist() == [word.bit_length() for word in near]
