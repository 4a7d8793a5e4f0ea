import pytest
from matplotlib.figure import Figure

from puzzlelab.show import picture


@pytest.fixture
def no_pixels(monkeypatch):
    """Panels make their figures but don't render them, which is most of what a redraw costs."""

    class Unrendered(Figure):
        def savefig(self, *arguments, **options):
            pass

    monkeypatch.setattr(picture, "Figure", Unrendered)
