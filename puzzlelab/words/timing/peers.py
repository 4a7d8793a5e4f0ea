"""Our lexicons, their peers and users' own objects, in one shape that can be timed."""

import gc
import pickle
import sys
from bisect import bisect_left
from collections.abc import Callable, Container
from contextlib import suppress
from importlib.util import find_spec
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.words.lexicon import Lexicon

LAST = chr(sys.maxunicode) * 256  # after a prefix, it sorts past every word that has the prefix


def _each_in(held: Container[str], queries: list[str]) -> list[bool]:
    return [query in held for query in queries]


class Rival(NamedTuple):
    """`make` builds the structure from a list. The other functions take the structure first."""

    make: Callable[[list[str]], Any]
    contains: Callable[[Any, Any], Any] | None = _each_in
    with_prefix: Callable[[Any, str], list[str]] | None = None
    nbytes: Callable[[Any], int] = lambda held: size_of(held)
    ready_made: bool = False  # so its build cannot be timed


def size_of(held: object) -> int:
    """An object's `nbytes`; else the larger of all that it holds, and its pickle."""
    stated = getattr(held, "nbytes", None)
    if isinstance(stated, int):
        return stated
    seen: dict[int, int] = {}
    todo = [held]
    while todo:
        item = todo.pop()
        if id(item) not in seen and not isinstance(item, type | ModuleType | FunctionType):
            seen[id(item)] = sys.getsizeof(item)
            todo += gc.get_referents(item)
            if type(item) is dict:  # its referents leave out str keys
                todo += item
    with suppress(Exception):  # users' objects may refuse in any way
        return max(sum(seen.values()), len(pickle.dumps(held)))
    return sum(seen.values())


def lexicon_rival(make: Callable[[list[str]], Any]) -> Rival:
    """One of our own lexicons, which answers a whole list in one call."""
    return Rival(make, Lexicon.contains, Lexicon.with_prefix)


def users_rival(name: object, given: Any) -> Rival:
    """An object that supports `in`, or a function that makes one from a list of words."""
    if isinstance(name, str) and not isinstance(given, str):
        if isinstance(given, Container):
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
    return words[bisect_left(words, prefix) : bisect_left(words, prefix + LAST)]


def _pandas_index(words: list[str]) -> Any:
    index = pd.Index(words, dtype=object)
    index.get_indexer(pd.Index([""], dtype=object))  # the hash table is built on first use
    return index


def _pandas_contains(index: Any, queries: list[str]) -> Any:
    return index.get_indexer(pd.Index(queries, dtype=object)) >= 0


def _pandas_prefix(index: Any, prefix: str) -> Any:
    start, stop = index.searchsorted([prefix, prefix + LAST])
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
    return found
