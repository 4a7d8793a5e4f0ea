"""Slow, obvious versions of everything, in exact arithmetic. The tests hold the kernels to them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations

from puzzlelab.arithmetic.rules import CALCULORDS, Rules

Group = tuple[int, ...]
Score = tuple[bool, int, int]  # the bonus, the cards played and their total cost


def choices(group: Group) -> set[tuple[Group, Group]]:
    """Every way to take some of the numbers: what is taken, and what is left."""
    places = range(len(group))
    return {
        (tuple(group[i] for i in taken), tuple(group[i] for i in places if i not in taken))
        for size in places
        for taken in combinations(places, size + 1)
    }


@cache
def values(group: Group, rules: Rules = CALCULORDS) -> frozenset[int | Fraction]:
    """What the sorted numbers make, using each once. Steps may be negative if they may be zero."""
    if len(group) == 1:
        return frozenset(group)
    made: set[int | Fraction] = set()
    for part, rest in choices(group):
        for a in values(part, rules) if rest else ():
            for b in values(rest, rules):
                made |= {a + b, a - b, a * b}
                if b and rules.division == "fractions":
                    made.add(Fraction(a, b))
                elif b and rules.division == "whole" and a % b == 0:
                    made.add(a // b)
    return frozenset(value for value in made if rules.zero or value > 0)


def best_score(numbers: Sequence[int], cards: Sequence[int], goal: str = "bonus") -> Score:
    """The score of the best play."""

    @cache
    def scores(free: Group, card: int) -> set[Score]:
        if card == len(cards):
            return {(not free, 0, 0)}
        return scores(free, card + 1) | {
            (bonus, played + 1, total + cards[card])
            for group, rest in choices(free)
            if cards[card] in values(group)
            for bonus, played, total in scores(rest, card + 1)
        }

    possible = scores(tuple(sorted(numbers)), 0)
    if goal == "bonus":
        return max(possible)
    return max(possible, key=lambda score: (score[1], score[0], score[2]))


def closest(numbers: Sequence[int], target: int, rules: Rules) -> tuple[int | Fraction, int]:
    """The value closest to the target, and how few numbers make it. An answer is never negative."""
    groups = [
        group for group, rest in choices(tuple(sorted(numbers))) if not (rest and rules.use_all)
    ]
    answers = [
        (len(group), value) for group in groups for value in values(group, rules) if value >= 0
    ]
    _, size, value = min((abs(value - target), size, value) for size, value in answers)
    return value, size


def following_hands(hand: Group) -> Iterator[Group]:
    """The hand after each of the article's operations, with the result last."""
    for i, j in combinations(range(len(hand)), 2):
        a, b = hand[i], hand[j]
        rest = hand[:i] + hand[i + 1 : j] + hand[j + 1 :]
        for result in (a + b, a - b, b - a, a * b):
            yield (*rest, result)


def memo_work(numbers: Sequence[int], *, sort: bool) -> tuple[int, int]:
    """The operations and states of the recursion with a memo."""
    seen: set[Group] = set()

    def explore(hand: Group) -> int:
        hand = tuple(sorted(hand)) if sort else hand
        if hand in seen:
            return 0
        seen.add(hand)
        return sum(1 + explore(following) for following in following_hands(hand))

    return explore(tuple(numbers)), len(seen)


def subset_work(numbers: Sequence[int]) -> tuple[int, int]:
    """The operations and states of subset DP: three for a pair of magnitudes, each split once."""
    groups = [group for group, _ in choices(tuple(sorted(numbers)))]
    sizes = {group: len(set(map(abs, values(group)))) for group in groups}
    pairs = sum(
        sizes[part] * sizes[rest]
        for group in sizes
        for part, rest in choices(group)
        if part <= rest
    )
    return 3 * pairs, sum(sizes.values())
