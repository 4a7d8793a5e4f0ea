"""Building lexicons, looking keys up in them, and listing keys."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from operator import attrgetter
from typing import Any

from puzzlelab import words
from puzzlelab.bench.contest import Contest
from puzzlelab.lab.timing.agreement import same
from puzzlelab.lab.units import bytes_text
from puzzlelab.words.timing import peers

PEERS = ("set", "marisa-trie", "DAWG2")
FOR_WORDS = (*PEERS, "packed", "louds", "ternary", "radix", "double-array")
FOR_ADDRESSES = (*PEERS, "double-array", "radix")
FOR_LISTING = ("bisect", "marisa-trie", "DAWG2 completion", "radix", "double-array")
MIXED = ("random", "words", "near-misses")
SITES = 1000

Keys = Callable[[int], list[str]]  # sorted, of a given size
Ask = Callable[[peers.Rival], Any]  # picks the function that takes what was built, and the queries


def contests(seed: int) -> Iterator[Contest]:
    russian, english = words.load("ru"), words.load("en")
    nouns = cache(lambda size: sorted(words.resized(russian, size, seed=seed)))
    addresses = cache(partial(_addresses, english, seed))
    known = peers.installed_peers() | peers.OURS

    def querying(
        names: Sequence[str], ask: Ask, keys: Keys, workloads: Sequence[str], count: int
    ) -> dict[str, Any]:
        """The parts of a contest in which each rival answers `count` queries of each workload."""

        @cache
        def prepared(size: int) -> tuple[dict[str, Any], str]:
            drawn = (words.workload(keys(size), name, count, seed=seed) for name in workloads)
            built = {name: known[name].make(keys(size)) for name in names if name in known}
            return built, "\n".join(query for queries in drawn for query in queries)

        def new_queries(size: int) -> tuple[dict[str, Any], list[str]]:
            """New strings for every call, as a str remembers its hash and its UTF-8."""
            built, text = prepared(size)
            return built, text.split("\n")

        def answer(name: str, given: tuple[dict[str, Any], list[str]]) -> Any:
            built, queries = given
            return ask(known[name])(built[name], queries)

        variants = {name: partial(answer, name) if name in known else None for name in names}
        return {"variants": variants, "setup": new_queries, "agree": same, "fresh": True}

    together, listed = attrgetter("contains"), attrgetter("count_listed")
    batches = querying(FOR_WORDS, together, nouns, MIXED, 30_000)
    yield Contest("90,000 look-ups", "words", (50_000, 500_000), **batches)
    singles = querying((*PEERS, "double-array"), lambda _: peers.each_in, nouns, MIXED, 10_000)
    yield Contest("30,000 single look-ups", "words", (10_000, 100_000), **singles)
    listings = querying(FOR_LISTING, listed, nouns, ["prefixes"], 2000)
    yield Contest("listing 2,000 prefixes", "words", (10_000, 100_000), **listings)
    long_keys = querying(FOR_ADDRESSES, together, addresses, ["words", "near-misses"], 25_000)
    yield Contest("50,000 long look-ups", "addresses", (20_000, 200_000), **long_keys)
    makers = {name: known[name].make if name in known else None for name in FOR_WORDS}
    yield Contest("building", "words", (10_000, 100_000), makers, nouns, _hold_the_same, _size)


def _addresses(english: Sequence[str], seed: int, size: int) -> list[str]:
    """Made up: a site, and a path of one to eight words, of which the first few recur most."""
    rng = random.Random(seed)
    sites, parts = rng.sample(english, SITES), rng.sample(english, 5 * SITES)

    def skewed(items: list[str]) -> str:
        return items[int(len(items) ** rng.random()) - 1]

    made: set[str] = set()
    while len(made) < size:
        path = "/".join(skewed(parts) for _ in range(rng.randint(1, 8)))
        made.add(f"https://www.{skewed(sites)}.example/{path}")
    return sorted(made)


def _hold_the_same(first: set[str], other: Any) -> bool:
    return all(word in other and f"{word}?" not in other for word in sorted(first)[::100])


def _size(built: object) -> str:
    return bytes_text(peers.size_of(built))
