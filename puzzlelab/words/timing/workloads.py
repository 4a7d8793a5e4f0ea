"""Queries to time a lexicon with, and word lists of any size."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.units import count_text
from puzzlelab.words.coding.alphabet import Alphabet
from puzzlelab.words.monkey_test import random_strings
from puzzlelab.words.rules import MAX_LENGTH, RANDOM_LENGTHS, WordList, sorted_words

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
    """`count` queries for this word list, all of `length` letters if that is given.

    "random" strings have 4 to 24 letters, as in the article. "words" are all equally likely; with
    "zipf" the n-th commonest is n times rarer than the first. "near-misses" are words with one letter
    changed, and "prefixes" the different first three letters that words have.
    """
    checks.choice("name", name, WORKLOADS)
    checks.require_memory(f"{checks.integer('count', count):,} queries", int(count) * STR_BYTES)
    return source(sorted_words(words), name, length, resolve_seed(seed))(0, int(count))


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
    pool = np.random.default_rng(seed).permutation(
        np.array(_of_length(words, length, "word"), object)
    )
    weights = np.cumsum(1 / np.arange(1, pool.size + 1)) if name == "zipf" else None

    def pick(start: int, count: int) -> list[str]:
        rng = np.random.default_rng([seed, start + 1])
        ranks = (
            rng.integers(pool.size, size=count)
            if weights is None
            else weights.searchsorted(rng.random(count) * weights[-1])
        )
        chosen: list[str] = pool[ranks].tolist()
        return _misspelt(chosen, alphabet, rng) if name == "near-misses" else chosen

    return pick


def _of_length(texts: list[str], length: int | None, what: str) -> list[str]:
    if chosen := texts if length is None else [text for text in texts if len(text) == length]:
        return chosen
    raise InputError(
        f"a workload needs at least one {what}" + (f" of {length} letters" if length else "")
    )


def _misspelt(words: list[str], alphabet: Alphabet, rng: np.random.Generator) -> list[str]:
    encoded, letters = alphabet.encode(words), len(alphabet)
    places = rng.integers(encoded.starts[:-1], encoded.starts[1:])
    encoded.codes[places] = (
        encoded.codes[places] + rng.integers(1, max(letters, 2), places.size)
    ) % letters
    return alphabet.decode(encoded)


def resized(words: Iterable[str], size: int, *, seed: int | None = None) -> WordList:
    """A list of exactly `size` words: a sample of these, or all of them and as many invented ones as it takes.

    An invented word is one word's first half and another's second, so it has the language's letters,
    lengths, beginnings and endings.
    """
    ordered, size = sorted_words(words), checks.integer("size", size, 1)
    checks.require_memory(f"{size:,} words", size * STR_BYTES)
    rng = np.random.default_rng(resolve_seed(seed))
    chosen = dict.fromkeys(ordered[index] for index in rng.permutation(len(ordered))[:size])
    while len(chosen) < size:
        before, tries = len(chosen), min(max(size - len(chosen), 1000), 2**18)
        chosen.update(dict.fromkeys(_spliced(ordered, tries, rng)))
        if len(chosen) < min(size, before + tries / 20):
            raise InputError(
                f"{count_text(len(ordered), 'word')} can be stretched to about {len(chosen):,}, not to {size:,}"
            )
    return WordList(tuple(chosen)[:size], f"{getattr(words, 'name', 'words')} resized")


def _spliced(words: Sequence[str], count: int, rng: np.random.Generator) -> list[str]:
    pairs = (
        ((words[a], words[b]) for a, b in rng.integers(len(words), size=(count, 2)).tolist())
        if words
        else ()
    )
    return [head[: len(head) // 2] + tail[len(tail) // 2 :] for head, tail in pairs]
