"""Independently computed values, and the statistical test that the other modules share."""

import json
from pathlib import Path

import numpy as np
from scipy import stats

CASES = Path(__file__).parent / "cases"
EXACT = json.loads((CASES / "exact.json").read_text())
TICKET = np.array(
    [
        [1, 0, 22, 0, 41, 0, 63, 0, 80],
        [0, 10, 0, 35, 44, 52, 0, 0, 90],
        [9, 0, 29, 0, 0, 59, 69, 71, 0],
    ]
)


def fit(seen, chances):
    """The p-value of Pearson's test. Rare outcomes are pooled with what `chances` leaves out."""
    seen, chances = np.ravel(seen), np.ravel(chances)
    expected = chances * seen.sum()
    common = np.flatnonzero(expected >= 10)
    observed, wanted = seen[common], expected[common]
    rest = seen.sum() - wanted.sum()
    if rest > 1e-6 or observed.sum() < seen.sum():
        observed = np.append(observed, seen.sum() - observed.sum())
        wanted = np.append(wanted, max(rest, 1e-9))
    return stats.chi2.sf(((observed - wanted) ** 2 / wanted).sum(), len(wanted) - 1)
