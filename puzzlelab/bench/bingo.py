"""Dealing tickets and strips, and the article's retries."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from random import Random
from typing import Any

from puzzlelab import bingo
from puzzlelab.bench.contest import ONE_CORE, Contest, sampling
from puzzlelab.bingo import reference
from puzzlelab.bingo.rules import STRIP
from puzzlelab.lab.jit.random_streams import Stream

CHECKED = 100  # cards of each answer that are held to the rules


def contests(seed: int) -> Iterator[Contest]:
    yield _dealing("tickets", 1, 200_000, bingo.tickets, seed)
    yield _dealing("strips", STRIP, 20_000, bingo.strips, seed)
    yield _retries(seed)


def _dealing(task: str, tickets_each: int, size: int, ours: Any, seed: int) -> Contest:
    """Only we deal strips. The others deal six unrelated tickets, which is an easier job."""

    def by_rejection(count: int) -> list[Any]:
        rng = Random(seed)
        return [reference.uniform_ticket(rng) for _ in range(count * tickets_each)]

    def by_housie(count: int) -> list[Any]:
        import housie

        return [housie.generate_ticket() for _ in range(count * tickets_each)]

    variants = {
        "reference": sampling(20_000, by_rejection),
        "housie": sampling(1000, by_housie) if find_spec("housie") else None,
        "uniform": partial(ours, seed=seed, **ONE_CORE),
    }
    return Contest(task, task, (size, 10 * size), variants, agree=_both_valid)


def _both_valid(*answers: Any) -> bool:
    """Different generators deal different cards, so all that they can agree on is the rules."""
    for cards in answers:
        grids = [_grid(card.rows) if hasattr(card, "rows") else card for card in cards[:CHECKED]]
        if bingo.audit(grids, numbering="uk").invalid:
            return False
    return True


def _grid(rows: list[list[int]]) -> list[list[int]]:
    by_column = [{min(number // 10, 8): number for number in row} for row in rows]
    return [[row.get(column, 0) for column in range(9)] for row in by_column]


def _retries(seed: int) -> Contest:
    def attempts(card: int) -> int:
        tried = reference.attempts(partial(reference.random_row, Stream(seed, card)), 3, 5)
        layouts = (layout for layout, _ in tried)
        return next(count for count, each in enumerate(layouts, 1) if reference.is_valid(each))

    def compiled(cards: int) -> Any:
        return bingo.retry_counts(cards, seed=seed, **ONE_CORE)["attempts"].to_numpy()

    variants = {
        "reference": sampling(500, lambda cards: [attempts(card) for card in range(cards)]),
        "retry": compiled,
    }
    return Contest("retries", "cards", (200_000, 2_000_000), variants)
