import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from puzzlelab import InputError
from puzzlelab.lab.jit import intrinsics, random_streams
from puzzlelab.lab.jit.random_streams import Stream, below, draw, stream
from puzzlelab.lab.seeds import resolve_seed

SEEDS = st.integers(0, 2**63 - 1)


@numba.njit
def two_draws(seed, index, bound):
    state, first = draw(stream(seed, index))
    return first, below(draw(state)[1], bound)


@numba.njit
def bit_counts(word):
    return (
        intrinsics.count_ones(word),
        intrinsics.trailing_zeros(word),
        intrinsics.leading_zeros(word),
    )


def test_it_is_splitmix64():
    """The first outputs of the reference generator, from a state of zero."""
    twin = Stream(0, 0)
    twin.state = 0
    assert [twin.draw() for _ in range(3)] == [
        0xE220A8397B1DCDAF,
        0x6E789E6AA1B965F4,
        0x06C45D188009454F,
    ]


@given(SEEDS, st.integers(-(2**63), 2**63 - 1), st.integers(1, 2**32))
def test_the_kernels_stream_equals_its_twin(seed, index, bound):
    twin = Stream(seed, index)
    assert two_draws(seed, index, bound) == (twin.draw(), twin.below(bound))


@pytest.mark.parametrize("neighbour", [(0, 1), (1, 0)])
def test_neighbouring_streams_are_uniform_and_unrelated(neighbour):
    counts = np.zeros((7, 7))
    for i in range(0, 20_000, 2):
        seed, index = i * neighbour[0], i * neighbour[1]
        counts[
            two_draws(seed, index, 7)[1], two_draws(seed + neighbour[0], index + neighbour[1], 7)[1]
        ] += 1
    assert stats.chisquare(counts.ravel()).pvalue > 0.001


def test_fresh_and_child_seeds_are_distinct_and_fit_a_spreadsheet():
    seeds = [resolve_seed(None) for _ in range(50)]
    seeds += [random_streams.child_seed(seed, index) for seed in range(50) for index in range(50)]
    assert len(set(seeds)) == len(seeds)
    assert 0 <= min(seeds) <= max(seeds) < 10**15
    assert resolve_seed(np.int32(0)) == 0


@pytest.mark.parametrize("seed", [-1, 2**63, 1.0, "1", True])
def test_bad_seeds_are_refused(seed):
    with pytest.raises(InputError, match="seed"):
        resolve_seed(seed)


@pytest.mark.parametrize("dtype", [np.uint16, np.int64, np.uint64])
@given(word=st.integers(0, 2**64 - 1) | st.integers(0, 64).map(lambda shift: 1 << shift))
def test_bit_counts_equal_pythons(dtype, word):
    width = 8 * dtype().itemsize
    digits = f"{word % 2**width:0{width}b}"
    expected = digits.count("1"), width - len(digits.rstrip("0")), width - len(digits.lstrip("0"))
    assert bit_counts(np.uint64(word % 2**width).astype(dtype)) == expected
