"""Each puzzle's fast path beside its reference and the installed peers: `puzzlelab bench`."""

from puzzlelab.bench.report import ratios
from puzzlelab.bench.running import run

__all__ = ["ratios", "run"]
