"""The one interface to every kind of lexicon."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.units import bytes_text, count_text
from puzzlelab.words.coding.alphabet import Alphabet, Encoded
from puzzlelab.words.coding.str_access import HAS_GIL, check_read
from puzzlelab.words.kinds import (
    bitmap,
    dawg,
    direct,
    double_array,
    flat,
    louds,
    packed,
    radix,
    sparse,
    ternary,
    trie,
)
from puzzlelab.words.kinds.interface import WORD, Flags
from puzzlelab.words.kinds.searcher import Searcher
from puzzlelab.words.rules import as_list, sorted_words

_STRUCTURES = {
    "scan": flat.SCAN,
    "two-letter": flat.TWO_LETTER,
    "trie": trie.TRIE,
    "sparse": sparse.SPARSE,
    "direct": direct.DIRECT,
    "bitmap": bitmap.BITMAP,
    "radix": radix.RADIX,
    "ternary": ternary.TERNARY,
    "louds": louds.LOUDS,
    "dawg": dawg.DAWG,
    "double-array": double_array.DOUBLE_ARRAY,
    "packed": packed.PACKED,
}
KINDS = tuple(_STRUCTURES)
BY_NAME = _STRUCTURES | {"two-letter-bisect": flat.TWO_LETTER_BISECT}

# A kernel call must end soon, for an interrupt to land.
QUERIES_A_CALL = 2**15
LETTERS_A_CALL = 2**26


class Queries:
    """Strings that `Lexicon.encode` has turned into codes, for any lexicon of the same letters."""

    def __init__(self, letters: str, encoded: Encoded) -> None:
        self._letters = letters
        self._encoded = encoded

    def __len__(self) -> int:
        return self._encoded.starts.size - 1

    def __repr__(self) -> str:
        return f"<encoded queries: {len(self):,}>"


class Lexicon:
    """An exact set of strings, made by `build`.

    It supports `in`, `len`, iteration in sorted order, and pickle within one release.

    Args:
        kind: The structure's name.
        alphabet: The letters, and their codes.
        tables: The structure's arrays, as its kind builds them.
        size: The number of words.
        longest: The letters in the longest, or 1 if there is none.

    Example:
        >>> from puzzlelab import words
        >>> lexicon = words.build(["cat", "car", "dog"], "trie")
        >>> "cat" in lexicon, len(lexicon), list(lexicon)
        (True, 3, ['car', 'cat', 'dog'])
    """

    def __init__(self, kind: str, alphabet: Alphabet, tables: Any, size: int, longest: int) -> None:
        self._kind = kind
        self._alphabet = alphabet
        self._size = size
        self._longest = longest
        # Some unpicklers make read-only arrays, which would need kernels of their own.
        self._tables = tables._make(
            np.require(it, None, "W") if isinstance(it, np.ndarray) else it for it in tables
        )
        self._searcher = Searcher(BY_NAME[kind], alphabet, self._tables, size, longest)
        letters = longest * alphabet.digits + BY_NAME[kind].scanned(tables)
        self._queries_a_call = min(1 + LETTERS_A_CALL // letters, QUERIES_A_CALL)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self._kind, self._alphabet, self._tables, self._size, self._longest)

    @property
    def kind(self) -> str:
        """The structure's name."""
        return self._kind

    @property
    def tables(self) -> Any:
        """The structure itself: a named tuple of read-only arrays and numbers, to look at.

        Its fields depend on the kind, and may change between releases.

        Example:
            >>> words.build(["ab", "ac"], "trie").tables.children.tolist()
            [1, 2, 0, 0]
        """
        return self._tables._make(map(_read_only, self._tables))

    @property
    def nbytes(self) -> int:
        """The bytes of everything that a look-up needs, the table of letters included."""
        needed = (*self._tables, self._alphabet.table, self._alphabet.lowest)
        return sum(np.asarray(table).nbytes for table in needed)

    @property
    def bits(self) -> int:
        """The article's theoretical size: the bits, if no field had any to spare."""
        return BY_NAME[self._kind].bits(self._tables)

    def encode(self, queries: Iterable[str]) -> Queries:
        """Turn queries into codes once, so that `contains` need not read Python strings.

        Args:
            queries: Any collection of str.

        Returns:
            Queries for `contains`, of this lexicon or any other with the same letters.

        Example:
            >>> lexicon = words.build(["cat", "dog"])
            >>> lexicon.contains(lexicon.encode(["dog", "cog"])).tolist()
            [True, False]
        """
        return Queries(self._alphabet.letters, self._alphabet.encode(as_list("queries", queries)))

    def contains(self, queries: Iterable[str] | Queries) -> Flags:
        """Look many queries up at once. This is several times faster than `in`, one by one.

        Args:
            queries: Any collection of str, or what `encode` made of one. Nothing is folded.

        Returns:
            A bool array: for each query, whether it is a word.

        Example:
            >>> words.build(["cat", "dog"]).contains(["cat", "Cat", "ca"]).tolist()
            [True, False, False]
        """
        if isinstance(queries, Queries):
            return self._find_encoded(queries)
        # Without a GIL, another thread could free a string in mid-kernel, unless we copy the list.
        texts = queries if type(queries) is list and HAS_GIL else as_list("queries", queries)
        find = BY_NAME[self._kind].find_texts
        reader, room = self._searcher.reader, self._searcher.room
        found = np.empty(len(texts), np.bool_)
        for start in range(0, found.size, self._queries_a_call):
            out = found[start : start + self._queries_a_call]
            check_read(texts, find(self._tables, reader, room, out, id(texts), start))
        return found

    def _find_encoded(self, queries: Queries) -> Flags:
        if queries._letters != self._alphabet.letters:
            raise InputError(
                "these queries were encoded for a lexicon with other letters: "
                "encode them with this one"
            )
        find = BY_NAME[self._kind].find
        codes, starts = queries._encoded
        found = np.empty(len(queries), np.bool_)
        for start in range(0, found.size, self._queries_a_call):
            out = found[start : start + self._queries_a_call]
            find(self._tables, self._searcher.room[WORD], codes, starts[start:], out)
        return found

    def with_prefix(self, prefix: str, *, limit: int | None = None) -> list[str]:
        """List the words that begin with some letters.

        Args:
            prefix: Those letters. "" gives every word.
            limit: List only the first so many. The rest then cost nothing, however many they are.

        Returns:
            The words, sorted.

        Example:
            >>> lexicon = words.build(["cat", "car", "dog"])
            >>> lexicon.with_prefix("ca"), lexicon.with_prefix("", limit=1)
            (['car', 'cat'], ['car'])
        """
        texts = [prefix if type(prefix) is str else checks.instance("prefix", prefix, str)]
        limit = self._size if limit is None else checks.integer("limit", limit)
        listing: list[str] = []
        self._searcher.complete(id(texts), limit, id(listing))
        return listing

    def __contains__(self, query: object) -> bool:
        texts = [query]  # named, so that it outlives the call
        found = self._searcher.find_one(id(texts), 0)
        if found < 0:
            raise InputError(f"a query must be a str, not {checks.brief(query)}")
        return found == 1

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[str]:
        return iter(self.with_prefix(""))

    def __repr__(self) -> str:
        size = count_text(self._size, "word")
        return f"<{self._kind} lexicon: {size} in {bytes_text(self.nbytes)}>"


def _read_only(table: Any) -> Any:
    """Kernels trust their arrays, so one changed number could crash them."""
    return np.broadcast_to(table, table.shape) if isinstance(table, np.ndarray) else table


def build(words: Iterable[str], kind: str = "double-array") -> Lexicon:
    """Make a lexicon of exactly these strings. Nothing is folded, and nothing is dropped.

    Args:
        words: Any collection of str. Each has 1 to 100,000 characters, of any kind.
        kind: One of KINDS, or "two-letter-bisect" for the two-letter index searched by halves.
            The default is both small and fast. One that would not fit in memory is refused.

    Returns:
        The `Lexicon`.

    Example:
        >>> from puzzlelab import words
        >>> words.build(["cat", "car", "dog"], "trie")
        <trie lexicon: 3 words in 85 bytes>
    """
    structure = BY_NAME[checks.choice("kind", kind, BY_NAME)]
    ordered = sorted_words(words)
    alphabet = Alphabet.of(ordered)
    encoded = alphabet.encode(ordered)
    longest = int(np.diff(encoded.starts).max(initial=1)) // alphabet.digits
    tables = structure.build(encoded, alphabet.radix)
    return Lexicon(kind, alphabet, tables, len(ordered), longest)
