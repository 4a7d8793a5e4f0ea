import numba
import pytest

from puzzlelab.lab.timing.stopwatch import calibrate, in_turn, stopwatch


@pytest.mark.parametrize(
    ("pace", "most", "batches"),
    [(1.0, 99, [1]), (2**-8, 999, [1, 10, 100, 256]), (0.0, 50, [1, 10, 50])],
)
def test_a_batch_grows_until_it_is_long_enough_or_the_largest(pace, most, batches):
    tried = []

    def pace_of(batch):
        tried.append(batch)
        return pace

    assert calibrate(pace_of, 1.0, most) == (batches[-1], max(pace, 1e-9))
    assert tried == batches


def test_odd_laps_run_backwards():
    assert [in_turn("abc", lap) for lap in range(3)] == ["abc", "cba", "abc"]


def test_only_a_block_that_compiles_has_compile_seconds():
    double = numba.njit(lambda x: 2 * x)
    with stopwatch() as first:
        double(1)
    with stopwatch() as second:
        double(1)
    assert first.compile_seconds > second.compile_seconds == 0
