import pytest


@pytest.fixture
def costing(monkeypatch):
    """Makes variants that take `cost(size)` seconds, and logs their calls in `.calls`."""
    now = [0.0]
    monkeypatch.setattr("puzzlelab.lab.timing.stopwatch.perf_counter", lambda: now[0])
    monkeypatch.setattr("puzzlelab.lab.timing.stopwatch.process_time", lambda: now[0])

    def variant(cost, name=""):
        def call(size):
            variant.calls.append((name, size))
            now[0] += cost(size)
            return size

        return call

    variant.calls = []
    return variant
