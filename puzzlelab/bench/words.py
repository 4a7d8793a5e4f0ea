"""Building lexicons, and looking words up in them."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from puzzlelab import words
from puzzlelab.bench.contest import Contest
from puzzlelab.lab.timing.agreement import same
from puzzlelab.lab.units import bytes_text
from puzzlelab.words.timing import peers

NAMES = ("set", "marisa-trie", "DAWG2", "packed", "double-array")
WORKLOADS = ("random", "words", "near-misses")
QUERIES_EACH = 30_000


def contests(seed: int) -> Iterator[Contest]:
    nouns = words.load("ru")
    known: dict[str, Any] = peers.installed_peers() | {
        kind: peers.lexicon_rival(partial(words.build, kind=kind)) for kind in words.KINDS
    }

    @cache
    def word_list(size: int) -> list[str]:
        return sorted(words.resized(nouns, size, seed=seed))

    @cache
    def prepared(size: int) -> tuple[dict[str, Any], str]:
        queries = [
            query
            for name in WORKLOADS
            for query in words.workload(word_list(size), name, QUERIES_EACH, seed=seed)
        ]
        built = {name: known[name].make(word_list(size)) for name in NAMES if name in known}
        return built, "\n".join(queries)

    def new_queries(size: int) -> tuple[dict[str, Any], list[str]]:
        """New strings for every call, as a str remembers its hash and its UTF-8."""
        built, text = prepared(size)
        return built, text.split("\n")

    def look_up(name: str, given: tuple[dict[str, Any], list[str]]) -> Any:
        built, queries = given
        return known[name].contains(built[name], queries)

    def hold_the_same(first: set[str], other: Any) -> bool:
        return all(word in other and f"{word}?" not in other for word in sorted(first)[::100])

    def size_text(built: object) -> str:
        return bytes_text(peers.size_of(built))

    askers = {name: partial(look_up, name) if name in known else None for name in NAMES}
    task = f"{len(WORKLOADS) * QUERIES_EACH:,} look-ups"
    yield Contest(task, "words", (50_000, 500_000), askers, new_queries, same, fresh=True)
    makers = {name: known[name].make if name in known else None for name in NAMES}
    sizes = (10_000, 100_000)
    yield Contest("building", "words", sizes, makers, word_list, hold_the_same, size_text)
