"""Thirty textbook functions that the fitter was not tuned on, with the true order of each."""

import cmath
from collections import Counter
from collections.abc import Callable
from itertools import accumulate, count
from random import Random
from typing import Any, NamedTuple

Numbers = list[float]
Matrix = list[Numbers]
Pair = tuple[Numbers, Numbers]


def numbers(n: int) -> Numbers:
    rng = Random(n)
    return [rng.random() for _ in range(n)]


def rising(n: int) -> Numbers:
    return sorted(numbers(n))


def square(n: int) -> Matrix:
    return [numbers(n)] * n


def look_up(table: dict[int, int]) -> int:
    return table[len(table) // 2]


def binary_search(items: Numbers, target: float = 0.3) -> int:
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle
    return low


def power_by_squaring(n: int) -> int:
    result, base = 1, 3
    while n:
        if n % 2:
            result = result * base % 10_007
        base = base * base % 10_007
        n //= 2
    return result


def is_prime(n: int) -> bool:
    divisor = 2
    while divisor * divisor <= n:
        if n % divisor == 0:
            return False
        divisor += 1
    return True


def best_run(items: Numbers) -> float:
    best = here = 0.0
    for item in items:
        here = max(0, here + item - 0.5)
        best = max(best, here)
    return best


def sift_down(heap: Numbers, place: int, end: int) -> None:
    while (child := 2 * place + 1) < end:
        if child + 1 < end and heap[child + 1] > heap[child]:
            child += 1
        if heap[place] >= heap[child]:
            return
        heap[place], heap[child] = heap[child], heap[place]
        place = child


def build_heap(items: Numbers) -> Numbers:
    heap = items.copy()
    for place in reversed(range(len(heap) // 2)):
        sift_down(heap, place, len(heap))
    return heap


def bucket_sort(items: Numbers) -> Numbers:
    buckets: Matrix = [[] for _ in items]
    for item in items:
        buckets[int(item * len(items))].append(item)
    return [item for bucket in buckets for item in sorted(bucket)]


def heapsort(items: Numbers) -> Numbers:
    heap = build_heap(items)
    for end in reversed(range(len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sift_down(heap, 0, end)
    return heap


def quicksort(items: Numbers) -> Numbers:
    if len(items) < 2:
        return items
    pivot, *rest = items
    below = [item for item in rest if item < pivot]
    above = [item for item in rest if item >= pivot]
    return [*quicksort(below), pivot, *quicksort(above)]


def fourier(signal: list[complex]) -> list[complex]:
    n = len(signal)
    if n == 1:
        return signal
    even, odd = fourier(signal[::2]), fourier(signal[1::2])
    turned = [cmath.exp(-2j * cmath.pi * k / n) * odd[k] for k in range(n // 2)]
    return [even[k] + sign * turned[k] for sign in (1, -1) for k in range(n // 2)]


def karatsuba(a: Numbers, b: Numbers) -> Numbers:
    if len(a) == 1:
        return [a[0] * b[0], 0]
    half = len(a) // 2
    low, high = karatsuba(a[:half], b[:half]), karatsuba(a[half:], b[half:])
    sums = ([x[i] + x[half + i] for i in range(half)] for x in (a, b))
    result = low + high
    for i, value in enumerate(karatsuba(*sums)):
        result[half + i] += value - low[i] - high[i]
    return result


def square_polynomial(coefficients: Numbers) -> Numbers:
    return karatsuba(coefficients, coefficients)


def bubble_sort(items: Numbers) -> None:
    for end in reversed(range(len(items))):
        for i in range(end):
            if items[i] > items[i + 1]:
                items[i], items[i + 1] = items[i + 1], items[i]


def longest_rise(items: Numbers) -> int:
    lengths = [1] * len(items)
    for i in range(len(items)):
        for j in range(i):
            if items[j] < items[i]:
                lengths[i] = max(lengths[i], lengths[j] + 1)
    return max(lengths)


def three_sum(items: Numbers) -> int:
    return sum(binary_search(items, (a + b) / 2) for a in items for b in items)


def shortest_paths(lengths: Matrix) -> Matrix:
    best = [row.copy() for row in lengths]
    for k, onward in enumerate(best):
        for row in best:
            for j, length in enumerate(onward):
                row[j] = min(row[j], row[k] + length)
    return best


def hanoi(n: int, source: int = 0, target: int = 1) -> int:
    if n == 0:
        return 0
    spare = 3 - source - target
    return hanoi(n - 1, source, spare) + 1 + hanoi(n - 1, spare, target)


def determinant(matrix: Matrix) -> float:
    if not matrix:
        return 1
    total = 0.0
    for j, entry in enumerate(matrix[0]):
        total += (-1) ** j * entry * determinant([row[:j] + row[j + 1 :] for row in matrix[1:]])
    return total


def edit_distance(pair: Pair) -> int:
    first, second = pair
    row = list(range(len(second) + 1))
    for i, a in enumerate(first, 1):
        above, row = row, [i]
        for j, b in enumerate(second):
            row.append(min(row[j] + 1, above[j + 1] + 1, above[j] + (a != b)))
    return row[-1]


def in_common(pair: Pair) -> int:
    seen = set()
    for item in pair[0]:
        seen.add(item)
    return sum(item in seen for item in pair[1])


def search_each(pair: Pair) -> list[int]:
    return [binary_search(pair[0], target) for target in pair[1]]


def weighted_draws(pair: Pair) -> list[int]:
    totals = [0.0]
    for weight in pair[0]:
        totals.append(totals[-1] + weight)
    return [binary_search(totals, share * totals[-1]) for share in pair[1]]


def dot_products(rows: Matrix) -> Matrix:
    return [[sum(x * y for x, y in zip(a, b, strict=True)) for b in rows] for a in rows]


def reverse_in_place(items: Numbers) -> None:
    for i in range(len(items) // 2):
        items[i], items[-1 - i] = items[-1 - i], items[i]


def prefix_sums(items: Numbers) -> Numbers:
    return list(accumulate(items))


def frequencies(items: Numbers) -> Counter[float]:
    return Counter(items)


def distance_table(items: Numbers) -> Matrix:
    return [[abs(a - b) for b in items] for a in items]


def subset_sums(items: Numbers) -> Numbers:
    sums = [0.0]
    for item in items:
        sums += [total + item for total in sums]
    return sums


def is_palindrome(text: str) -> bool:
    return len(text) < 2 or (text[0] == text[-1] and is_palindrome(text[1:-1]))


def largest_by_halves(items: Numbers) -> float:
    half = len(items) // 2
    if not half:
        return items[0]
    return max(largest_by_halves(items[:half]), largest_by_halves(items[half:]))


def search_tree(items: Numbers) -> list[Any]:
    def insert(tree: list[Any], item: float) -> None:
        if tree:
            insert(tree[1 + (item > tree[0])], item)
        else:
            tree += item, [], []

    root: list[Any] = []
    for item in items:
        insert(root, item)
    return root


class Case(NamedTuple):
    """`measure` is "time", for both steps and the clock, or else the column of a race."""

    function: Callable[[Any], object]
    order: str
    sizes: Any
    setup: Callable[..., object] = numbers
    measure: str = "time"


def doubling(first: int, sizes: int) -> list[int]:
    return [first * 2**step for step in range(sizes)]


def two_lists(n: int, m: int) -> Pair:
    return rising(n), numbers(m + 1)[1:]


WIDE, NARROW = doubling(50, 9), doubling(10, 7)
TENS = [10**power for power in range(2, 10)]
GRID = {"n": doubling(20, 6), "m": doubling(20, 6)}
SMALL_GRID = {"n": doubling(4, 5), "m": doubling(8, 5)}
CASES = [
    Case(look_up, "1", WIDE, lambda n: dict.fromkeys(range(n), 0)),
    Case(binary_search, "log n", WIDE, rising),
    Case(power_by_squaring, "log n", TENS, int),
    Case(is_prime, "√n", TENS, lambda n: next(filter(is_prime, count(n)))),
    Case(best_run, "n", WIDE),
    Case(build_heap, "n", WIDE),
    Case(bucket_sort, "n", WIDE),
    Case(heapsort, "n log n", WIDE),
    Case(quicksort, "n log n", WIDE),
    Case(fourier, "n log n", doubling(16, 9)),
    Case(square_polynomial, "n^1.58", doubling(4, 8)),
    Case(bubble_sort, "n²", NARROW),
    Case(longest_rise, "n²", NARROW),
    Case(three_sum, "n² log n", doubling(4, 7), rising),
    Case(shortest_paths, "n³", [4, 6, 9, 14, 20, 30, 45, 68], square),
    Case(hanoi, "2ⁿ", range(4, 17, 2), int),
    Case(determinant, "n!", range(2, 9), square),
    Case(edit_distance, "n·m", {"n": doubling(8, 6), "m": doubling(8, 6)}, two_lists),
    Case(in_common, "n + m", GRID, two_lists),
    Case(search_each, "m log n", GRID, two_lists),
    Case(weighted_draws, "n + m log n", {"n": WIDE[:7], "m": doubling(4, 7)}, two_lists),
    Case(dot_products, "n²·m", SMALL_GRID, lambda n, m: [numbers(m)] * n),
    Case(reverse_in_place, "1", WIDE, measure="peak_bytes"),
    Case(prefix_sums, "n", WIDE, measure="peak_bytes"),
    Case(frequencies, "n", WIDE, measure="peak_bytes"),
    Case(distance_table, "n²", NARROW, measure="peak_bytes"),
    Case(subset_sums, "2ⁿ", range(6, 17), measure="peak_bytes"),
    Case(is_palindrome, "n", NARROW, lambda n: "a" * n, "depth"),
    Case(largest_by_halves, "log n", WIDE, measure="depth"),
    Case(search_tree, "log n", WIDE, measure="depth"),
]
