"""Queries to time a lexicon with, and word lists of any size."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.units import count_text
from puzzlelab.words.coding.alphabet import Alphabet
from puzzlelab.words.coding.keys import MAX_LENGTH
from puzzlelab.words.monkey_test import random_strings
from puzzlelab.words.rules import RANDOM_LENGTHS, WordList, sorted_words

WORKLOADS = ("random", "words", "zipf", "near-misses", "prefixes")
PREFIX_LENGTH = 3
STR_BYTES = 200  # a string, with the arrays that it is made from

Source = Callable[[int, int], list[str]]  # (start, count) to that many queries


def workload(
    words: Iterable[str],
    name: str,
    count: int,
    *,
    length: int | None = None,
    seed: int | None = None,
) -> list[str]:
    """Draw queries for a word list, as `compare` does.

    Args:
        words: A list from `load`, or any collection of str.
        name: One of WORKLOADS. "random" strings have 4 to 24 letters, as in the article. "words"
            are all equally likely; with "zipf" the n-th commonest is n times rarer than the first.
            "near-misses" are words with one letter changed, and "prefixes" are the different first
            three letters that words have.
        count: How many queries.
        length: The letters in each. By default the lengths are mixed.
        seed: Fixes the queries. By default they differ at each call.

    Returns:
        The queries, with repeats.

    Example:
        >>> from puzzlelab import words
        >>> sorted(set(words.workload(["apple", "apply", "pear"], "prefixes", 100, seed=1)))
        ['app', 'pea']
    """
    checks.choice("name", name, WORKLOADS)
    count = checks.integer("count", count)
    checks.require_memory(f"{count:,} queries", count * STR_BYTES)
    queries = source(sorted_words(words), name, length, resolve_seed(seed))
    return queries(0, count)


def source(words: list[str], name: str | list[str], length: int | None, seed: int) -> Source:
    """Queries without end: of a named workload, or the user's own over and over."""
    length = None if length is None else checks.integer("length", length, 1, MAX_LENGTH)
    if not isinstance(name, str):
        own = _of_length(name, length, "query")
        return lambda start, count: [own[index % len(own)] for index in range(start, start + count)]
    alphabet = Alphabet.of(_of_length(words, None, "word"))
    if name == "random":
        lengths = RANDOM_LENGTHS if length is None else range(length, length + 1)
        return lambda start, count: alphabet.decode(
            random_strings(len(alphabet), lengths, count, seed, start)
        )
    if name == "prefixes":
        words = list(dict.fromkeys(word[: length or PREFIX_LENGTH] for word in words))
    candidates = np.array(_of_length(words, length, "word"), object)
    pool = np.random.default_rng(seed).permutation(candidates)
    weights = np.cumsum(1 / np.arange(1, pool.size + 1)) if name == "zipf" else None

    def pick(start: int, count: int) -> list[str]:
        rng = np.random.default_rng([seed, start + 1])
        if weights is None:
            ranks = rng.integers(pool.size, size=count)
        else:
            ranks = weights.searchsorted(rng.random(count) * weights[-1])
        chosen: list[str] = pool[ranks].tolist()
        return _misspelt(chosen, alphabet, rng) if name == "near-misses" else chosen

    return pick


def _of_length(texts: list[str], length: int | None, what: str) -> list[str]:
    chosen = texts if length is None else [text for text in texts if len(text) == length]
    if not chosen:
        wanted = f"{what} of {count_text(length, 'letter')}" if length else what
        raise InputError(f"a workload needs at least one {wanted}")
    return chosen


def _misspelt(words: list[str], alphabet: Alphabet, rng: np.random.Generator) -> list[str]:
    encoded = alphabet.encode(words)
    places = rng.integers(encoded.starts[:-1], encoded.starts[1:])
    shifts = rng.integers(1, max(len(alphabet), 2), places.size)
    encoded.codes[places] = (encoded.codes[places] + shifts) % len(alphabet)
    return alphabet.decode(encoded)


def resized(words: Iterable[str], size: int, *, seed: int | None = None) -> WordList:
    """Make a list of any size: a sample of these words, or all of them and some invented ones.

    An invented word is one word's first half and another's second, so it has the language's
    letters, lengths, beginnings and endings.

    Args:
        words: A list from `load`, or any collection of str.
        size: How many words are wanted. More than the halves can give is refused.
        seed: Fixes the choice. By default it differs at each call.

    Returns:
        A `WordList` of exactly that size.

    Example:
        >>> from puzzlelab import words
        >>> list(words.resized(["moonbeam", "sunlight"], 4, seed=1))
        ['moonbeam', 'moonight', 'sunlbeam', 'sunlight']
    """
    ordered = sorted_words(words)
    size = checks.integer("size", size, 1)
    checks.require_memory(f"{size:,} words", size * STR_BYTES)
    rng = np.random.default_rng(resolve_seed(seed))
    chosen = dict.fromkeys(ordered[index] for index in rng.permutation(len(ordered))[:size])
    while len(chosen) < size:
        before = len(chosen)
        tries = min(max(size - before, 1000), 2**18)
        chosen.update(dict.fromkeys(_spliced(ordered, tries, rng)))
        if len(chosen) < min(size, before + tries / 20):
            given = count_text(len(ordered), "word")
            raise InputError(f"{given} can be stretched to about {len(chosen):,}, not to {size:,}")
    return WordList(tuple(chosen)[:size], f"{getattr(words, 'name', 'words')} resized")


def _spliced(words: Sequence[str], count: int, rng: np.random.Generator) -> list[str]:
    if not words:
        return []
    pairs = ((words[a], words[b]) for a, b in rng.integers(len(words), size=(count, 2)).tolist())
    return [head[: len(head) // 2] + tail[len(tail) // 2 :] for head, tail in pairs]
