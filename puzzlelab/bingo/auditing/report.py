"""Auditing anybody's cards: the rules that they break, their duplicates, and whether they are fair."""

import html
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from puzzlelab.bingo.auditing.card_files import read_cards
from puzzlelab.bingo.auditing.fairness import FALSE_ALARMS, run_tests, summarise
from puzzlelab.bingo.rules import (
    CELLS,
    COLUMNS,
    ROWS,
    STRIP,
    Cards,
    Flags,
    are_strips,
    as_cards,
    faults,
    flat,
    likeliest_numbering,
)
from puzzlelab.lab import checks
from puzzlelab.lab.units import count_text

MIN_TICKETS = 500  # enough to catch each of the article's methods nine times in ten
BYTES_PER_TICKET = 200


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """What `audit` found in `n` cards of one `kind`, "tickets" or "strips".

    `invalid` cards break a rule, and `broken` has a line for each such rule. `duplicates` tickets
    repeat an earlier one. The `verdict` on the valid cards is "consistent", "biased" or "too few",
    and `tests` has the evidence. `uniform_over` is "tickets" or "strips" for consistent cards,
    "layouts" for biased ones that fit that other meaning of uniform, and otherwise None.
    """

    kind: str
    n: int
    numbering: str
    invalid: int
    broken: pd.DataFrame
    duplicates: int
    verdict: str
    uniform_over: str | None
    tests: pd.DataFrame

    def __repr__(self) -> str:
        lines = [
            f"{self.kind.capitalize()}: {self.n:,}, with {self.numbering} numbering. "
            f"Invalid: {self.invalid:,}. Duplicate tickets: {self.duplicates:,}."
        ]
        for rule, (cards, first) in zip(self.broken.index, self.broken.to_numpy(), strict=True):
            lines.append(f"  {rule}: {cards:,} of them, first in {self.kind[:-1]} {first:,}")
        lines.append(f"Verdict: {self.verdict}. {self._explanation()}")
        alarms = self.tests[self.tests["p"] < FALSE_ALARMS].sort_values("p")
        for feature, seen, expected, _ in alarms.to_numpy():
            usual = f"{expected:{',.0f' if expected > 99 else '.2g'}}"
            verb = "is" if usual == "1" else "are"
            lines.append(f"  {feature}: {count_text(seen, 'time')}, where {usual} {verb} expected")
        return "\n".join(lines)

    def _explanation(self) -> str:
        if self.verdict == "too few":
            return f"It takes {MIN_TICKETS} valid tickets, or {-(-MIN_TICKETS // STRIP)} strips, to judge fairness."
        if self.verdict == "consistent":
            return f"No test tells them from uniform {self.kind}; a slight bias would take more cards to show."
        layouts = " They do fit uniform layouts." if self.uniform_over else ""
        return (
            f"Uniform {self.kind} get this verdict at most {FALSE_ALARMS:.1%} of the time.{layouts}"
        )

    def _repr_html_(self) -> str:
        return (
            f'<div class="pl-report" style="white-space:pre-wrap">{html.escape(repr(self))}</div>'
        )


def audit(cards: Any, *, numbering: str | None = None, encoding: str | None = None) -> Report:
    """Check tickets or strips, given as an array or as the path of a CSV or JSON file.

    Consecutive sixes that hold 1 to 90 are tested as strips. Without a `numbering`, the one that
    fits the cards best is taken. Uniform cards are called biased at most 0.1% of the time.
    A file's `encoding` is detected unless it is given.
    """
    if isinstance(cards, str | os.PathLike):
        cards = read_cards(cards, numbering=numbering, encoding=encoding)
    cards = as_cards(cards)
    tickets = flat(cards)
    checks.require_memory(f"an audit of {len(tickets):,} tickets", BYTES_PER_TICKET * len(tickets))
    numbering = likeliest_numbering(cards) if numbering is None else numbering
    kind, size = ("strips", STRIP) if are_strips(cards) else ("tickets", 1)
    breaking = {rule: _any_in_each(flags, size) for rule, flags in faults(cards, numbering).items()}
    invalid = np.any(list(breaking.values()), axis=0)
    broken = {
        rule: (flags.sum(), flags.argmax() + 1) for rule, flags in breaking.items() if flags.any()
    }

    whole = len(tickets) // size  # the tickets of an unfinished strip are checked, but not tested
    valid = tickets[: whole * size].reshape(whole, size, ROWS, COLUMNS)[~invalid[:whole]]
    duplicates = _repeats(tickets)
    repeats = _repeats(flat(valid)) if duplicates else 0
    verdict, uniform_over, tests = _judge(
        valid if size > 1 else flat(valid), repeats, numbering, kind
    )
    table = pd.DataFrame.from_dict(broken, orient="index", columns=[kind, "first"]).rename_axis(
        "rule"
    )
    return Report(
        kind,
        len(invalid),
        numbering,
        int(invalid.sum()),
        table,
        duplicates,
        verdict,
        uniform_over,
        tests,
    )


def _judge(
    valid: Cards, repeats: int, numbering: str, kind: str
) -> tuple[str, str | None, pd.DataFrame]:
    sample, enough = summarise(valid), len(flat(valid)) >= MIN_TICKETS
    tests = run_tests(sample, repeats, numbering, numbered=True)
    if tests["p"].min() >= FALSE_ALARMS:
        return ("consistent", kind, tests) if enough else ("too few", None, tests)
    fits_layouts = (
        enough and run_tests(sample, repeats, numbering, numbered=False)["p"].min() >= FALSE_ALARMS
    )
    return "biased", "layouts" if fits_layouts else None, tests


def _any_in_each(flags: Flags, size: int) -> Flags:
    return np.asarray(np.pad(flags, (0, -len(flags) % size)).reshape(-1, size).any(axis=1))


def _repeats(tickets: Cards) -> int:
    """A cheap hash finds the few tickets that may be equal, and only those are compared in full."""
    cells = tickets.reshape(-1, CELLS)
    keys = np.zeros(len(cells), np.uint64)
    for start in range(0, CELLS, 8):
        words = (
            np.ascontiguousarray(cells[:, min(start, CELLS - 8) :][:, :8]).view(np.uint64).ravel()
        )
        keys = pd.util.hash_array(keys ^ words)
    suspects = cells[pd.Series(keys).duplicated(keep=False).to_numpy()]
    return int(pd.DataFrame(suspects).duplicated().sum())
