"""Calculords hands, Countdown draws, and a census."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, starmap
from random import Random
from typing import Any

from puzzlelab import arithmetic
from puzzlelab.arithmetic import reference
from puzzlelab.bench.contest import ONE_CORE, Contest, Sample, sampling

COUNTDOWN = arithmetic.Rules()
CENSUS_SAMPLE = 6


def contests(seed: int) -> Iterator[Contest]:
    variants = {"reference": sampling(200, partial(_each, reference.best_score)), "solve": _scores}
    sevens = partial(_usual_hands, seed, numbers=7)
    yield Contest("Calculords", "hands of 7", (100, 1000), variants, sevens)
    for task, hands in [
        ("100 usual hands", partial(_usual_hands, seed, 100)),
        ("one hard hand", partial(_hard_hand, seed)),
    ]:
        yield Contest(task, "numbers", (10, 12), {"solve": _scores}, hands)
    yield _reaching(seed)
    yield _census(seed)


def _each(solve: Callable[..., Any], problems: list[Any]) -> list[Any]:
    reference.values.cache_clear()  # or later repeats would only look their answers up
    return list(starmap(solve, problems))


def _usual_hands(seed: int, count: int, numbers: int) -> list[Any]:
    rng = Random(seed)
    return [
        (rng.choices(range(1, 10), k=numbers), rng.choices(range(1, 80), k=6)) for _ in range(count)
    ]


def _scores(hands: list[Any]) -> list[Any]:
    return [arithmetic.solve(*hand).score for hand in hands]


def _hard_hand(seed: int, numbers: int) -> list[Any]:
    """Unlike digits, and costs so large that nearly every group must be ruled out."""
    digits = [9 - at % 8 for at in range(numbers)]
    most = math.prod(digits)
    return [(digits, Random(seed).sample(range(most // 100, most // 10), 12))]


def _reaching(seed: int) -> Contest:
    def draws(count: int) -> list[Any]:
        rng = Random(seed)
        return [
            (rng.sample(COUNTDOWN.tiles, COUNTDOWN.dealt), rng.choice(COUNTDOWN.targets))
            for _ in range(count)
        ]

    def closest(tiles: list[int], target: int) -> object:
        return reference.closest(tiles, target, COUNTDOWN)[0]

    variants = {
        "reference": sampling(50, partial(_each, closest)),
        "reach": lambda draws: [arithmetic.reach(*draw).value for draw in draws],
    }
    return Contest("Countdown", "draws", (50, 500), variants, draws)


def _census(seed: int) -> Contest:
    """Countdown's whole census, and one with fewer small tiles."""
    tile_sets = [(*range(1, 7), *range(1, 6), 25, 50, 75, 100), COUNTDOWN.tiles]
    rules_of = {}
    hands_of = {}
    for tiles in tile_sets:
        hands = sorted(set(combinations(sorted(tiles), 6)))
        rules_of[len(hands)] = arithmetic.Rules(tiles=tiles)
        hands_of[len(hands)] = hands

    def targets(*hand: int) -> tuple[tuple[int, ...], list[bool]]:
        groups = (group for group, _ in reference.choices(hand))
        made = {value for group in groups for value in reference.values(group, COUNTDOWN)}
        return hand, [target in made for target in COUNTDOWN.targets]

    def hand_by_hand(size: int) -> Sample:
        chosen = Random(seed).sample(hands_of[size], CENSUS_SAMPLE)
        return Sample(_each(targets, chosen), CENSUS_SAMPLE / size)

    def agree(sample: list[Any], census: Any) -> bool:
        return all(census.loc[hand].tolist() == made for hand, made in sample)

    variants = {
        "reference": hand_by_hand,
        "census": lambda size: arithmetic.census(rules_of[size], **ONE_CORE),
    }
    return Contest("census", "hands", tuple(rules_of), variants, agree=agree)
