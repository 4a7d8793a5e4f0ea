"""Our lexicons, their peers and users' own objects, in one shape that can be timed."""

import gc
import pickle
import sys
from bisect import bisect_left
from collections.abc import Callable, Container
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.words.coding.keys import MAX_LENGTH
from puzzlelab.words.lexicon import BY_NAME, Lexicon, build

_LAST = chr(sys.maxunicode)


def past(prefix: str) -> str:
    """A string that sorts after every word with this prefix, and after no later word."""
    stem = prefix.rstrip(_LAST)
    return stem[:-1] + chr(ord(stem[-1]) + 1) if stem else _LAST * (MAX_LENGTH + 1)


def each_in(held: Container[str], queries: list[str]) -> list[bool]:
    return [query in held for query in queries]


def size_of(held: object) -> int:
    """An object's `nbytes`; else the larger of all that it holds, and its pickle."""
    stated = getattr(held, "nbytes", None)
    if isinstance(stated, int | np.integer):
        return int(stated)
    seen: dict[int, int] = {}
    todo = [held]
    for item in todo:  # which grows as more is found
        if id(item) not in seen and not isinstance(item, type | ModuleType | FunctionType):
            seen[id(item)] = sys.getsizeof(item)
            todo += gc.get_referents(item)
            if type(item) is dict:  # its referents leave out str keys
                todo += item
    with suppress(Exception):  # users' objects may refuse in any way
        return max(sum(seen.values()), len(pickle.dumps(held)))
    return sum(seen.values())


class Rival(NamedTuple):
    """`make` builds the structure from a list. The other functions take the structure first."""

    make: Callable[[list[str]], Any]
    contains: Callable[..., Any] | None = each_in
    with_prefix: Callable[..., Any] | None = None
    nbytes: Callable[[Any], int] = size_of
    ready_made: bool = False  # so its build cannot be timed
    is_peer: bool = False

    def count_listed(self, held: Any, prefixes: list[str]) -> list[int]:
        """How many words each prefix lists."""
        with_prefix: Any = self.with_prefix
        return [len(with_prefix(held, prefix)) for prefix in prefixes]


OURS = {
    kind: Rival(partial(build, kind=kind), Lexicon.contains, Lexicon.with_prefix)
    for kind in BY_NAME
}


def _all_at_once(held: Any, queries: list[str]) -> Any:
    return held.contains(queries)


def _one_by_one(held: Any, queries: list[str]) -> list[bool]:
    return list(map(held.contains, queries))


def _listed(held: Any, prefix: str) -> list[str]:
    found = held.with_prefix(prefix)
    return found if type(found) is list else list(found)  # a generator has done no work yet


def with_own_methods(rival: Rival, held: Any, word: str) -> Rival:
    """`rival`, asked in the quickest way that its structure offers. `word` is one that it holds."""
    contains: Any = _one_by_one if hasattr(held, "contains") else None
    if isinstance(held, Container):
        contains = each_in
    with suppress(Exception):  # a lexicon's `contains` takes a list, but many a class's one word
        if np.shape(held.contains([word, word])) == (2,):
            contains = _all_at_once
    with_prefix = _listed if hasattr(held, "with_prefix") else None
    return rival._replace(contains=contains, with_prefix=with_prefix)


def users_rival(name: object, given: Any) -> Rival:
    """An object with `in`, `contains` or `with_prefix`, or a function from words to one."""
    if isinstance(name, str) and not isinstance(given, str):
        answers = any(hasattr(given, way) for way in ("__contains__", "contains", "with_prefix"))
        if answers and not isinstance(given, type):
            return Rival(lambda _words: given, ready_made=True)
        if callable(given):
            return Rival(given)
    raise InputError(
        f"others[{checks.brief(name)}] must support `in`, or make such an object from the words"
    )


def _set_prefix(words: set[str], prefix: str) -> list[str]:
    return sorted(word for word in words if word.startswith(prefix))


def _bisect_contains(words: list[str], queries: list[str]) -> list[bool]:
    last = len(words) - 1
    return [words[bisect_left(words, query, 0, last)] == query for query in queries]


def _bisect_prefix(words: list[str], prefix: str) -> list[str]:
    return words[bisect_left(words, prefix) : bisect_left(words, past(prefix))]


def _pandas_index(words: list[str]) -> Any:
    index = pd.Index(words, dtype=object)
    _pandas_contains(index, [""])  # the hash table is built on first use
    return index


def _pandas_contains(index: Any, queries: list[str]) -> Any:
    return index.get_indexer(pd.Index(queries, dtype=object)) >= 0


def _pandas_prefix(index: Any, prefix: str) -> Any:
    start, stop = index.searchsorted([prefix, past(prefix)])
    return index[start:stop].tolist()


def installed_peers() -> dict[str, Rival]:
    """What people would otherwise use, each in its fastest way."""
    found = {
        "set": Rival(set, with_prefix=_set_prefix),
        "bisect": Rival(sorted, _bisect_contains, _bisect_prefix),
        "pandas": Rival(
            _pandas_index,
            _pandas_contains,
            _pandas_prefix,
            nbytes=lambda index: int(index.memory_usage(deep=True)),
        ),
    }
    if find_spec("marisa_trie"):
        import marisa_trie

        found["marisa-trie"] = Rival(
            marisa_trie.Trie, with_prefix=lambda trie, prefix: sorted(trie.keys(prefix))
        )
    if find_spec("dawg"):
        import dawg

        found["DAWG2"] = Rival(dawg.DAWG)  # it cannot list words, and the class that can is larger
        found["DAWG2 completion"] = Rival(dawg.CompletionDAWG, None, dawg.CompletionDAWG.keys)
    return {name: rival._replace(is_peer=True) for name, rival in found.items()}
