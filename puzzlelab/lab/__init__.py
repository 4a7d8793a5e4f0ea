"""What every study needs. Nothing here knows a puzzle."""

from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.growth.fitting import fit_growth
from puzzlelab.lab.growth.verdict import Growth
from puzzlelab.lab.retrying import Retries, retries
from puzzlelab.lab.running.progress import Interrupted, last_partial
from puzzlelab.lab.saving.results import load_results, save_results
from puzzlelab.lab.sweeping.sweeps import sweep
from puzzlelab.lab.timing.racing import race
from puzzlelab.lab.timing.summary import compare_runs, summarise

__all__ = [
    "Estimate",
    "Growth",
    "Interrupted",
    "Retries",
    "compare_runs",
    "fit_growth",
    "last_partial",
    "load_results",
    "race",
    "retries",
    "save_results",
    "summarise",
    "sweep",
]
