"""Ten textbook functions, with the law of each and sizes to try it at."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple


def first(items: list[int]) -> int:
    return items[0]


def halvings(n: int) -> int:
    count = 0
    while n > 1:
        n //= 2
        count += 1
    return count


def total(items: list[int]) -> int:
    result = 0
    for item in items:
        result += item
    return result


def scan_after_set_up(items: list[int]) -> int:
    squares = {}
    for number in range(300):
        squares[number] = number * number
    found = 0
    for item in items:
        found += item in squares
    return found


def merge_sort(items: list[int]) -> list[int]:
    if len(items) < 2:
        return items
    left = merge_sort(items[: len(items) // 2])
    right = merge_sort(items[len(items) // 2 :])
    merged = []
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] <= right[j]:
            merged.append(left[i])
            i += 1
        else:
            merged.append(right[j])
            j += 1
    return merged + left[i:] + right[j:]


def pairs(items: list[int]) -> int:
    count = 0
    for i in range(len(items)):
        for j in range(i):
            count += items[i] == items[j]
    return count


def triples(items: list[int]) -> int:
    count = 0
    for i in range(len(items)):
        for j in range(i):
            for k in range(j):
                count += items[i] + items[j] == items[k]
    return count


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def subsets(items: list[int]) -> int:
    even = 0
    for mask in range(2 ** len(items)):
        even += sum(item for i, item in enumerate(items) if mask >> i & 1) % 2 == 0
    return even


def permutations(items: list[int]) -> int:
    def orders(rest: list[int]) -> Iterator[list[int]]:
        if not rest:
            yield []
        for i, item in enumerate(rest):
            for order in orders(rest[:i] + rest[i + 1 :]):
                yield [item, *order]

    return sum(1 for _ in orders(items))


def numbers(n: int) -> list[int]:
    return Random(n).choices(range(10**6), k=n)


class Example(NamedTuple):
    function: Callable[[Any], object]
    law: str
    sizes: Sequence[int]
    make: Callable[[int], Any] = numbers


DOUBLING = [2**power for power in range(4, 15)]
EXAMPLES = [
    Example(first, "constant", DOUBLING),
    Example(halvings, "logarithmic", [4**power for power in range(2, 15)], int),
    Example(total, "linear", DOUBLING),
    Example(scan_after_set_up, "linear", DOUBLING),
    Example(merge_sort, "n log n", DOUBLING[:-1]),
    Example(pairs, "polynomial", [8, 16, 32, 64, 128, 256, 512]),
    Example(triples, "polynomial", [8, 12, 16, 24, 32, 48, 64, 96]),
    Example(fibonacci, "exponential", range(6, 25, 2), int),
    Example(subsets, "exponential", range(3, 14)),
    Example(permutations, "factorial", range(2, 9)),
]
