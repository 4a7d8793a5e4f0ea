"""The one interface to every kind of lexicon."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.units import bytes_text, count_text
from puzzlelab.words.coding.alphabet import Alphabet, Encoded
from puzzlelab.words.coding.keys import MAX_LENGTH
from puzzlelab.words.coding.str_access import HAS_GIL, check_read, texts_of
from puzzlelab.words.kinds import bitmap, dawg, direct, double_array, flat, packed, sparse, trie
from puzzlelab.words.kinds.interface import Flags
from puzzlelab.words.rules import as_list, sorted_words

_NINE = {
    "scan": flat.SCAN,
    "two-letter": flat.TWO_LETTER,
    "trie": trie.TRIE,
    "sparse": sparse.SPARSE,
    "direct": direct.DIRECT,
    "bitmap": bitmap.BITMAP,
    "dawg": dawg.DAWG,
    "double-array": double_array.DOUBLE_ARRAY,
    "packed": packed.PACKED,
}
KINDS = tuple(_NINE)
BY_NAME = _NINE | {"two-letter-bisect": flat.TWO_LETTER_BISECT}

# A kernel call must end soon, for an interrupt to land.
QUERIES_A_CALL = 2**15
WORDS_SCANNED_A_CALL = 2**25
LISTING_BYTES = 2**16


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

    Example:
        >>> from puzzlelab import words
        >>> lexicon = words.build(["cat", "car", "dog"], "trie")
        >>> "cat" in lexicon, len(lexicon), list(lexicon)
        (True, 3, ['car', 'cat', 'dog'])
    """

    def __init__(self, kind: str, alphabet: Alphabet, tables: Any, size: int) -> None:
        self._kind = kind
        self._alphabet = alphabet
        self._size = size
        # Some unpicklers make read-only arrays, which would need kernels of their own.
        self._tables = tables._make(
            np.require(it, None, "W") if isinstance(it, np.ndarray) else it for it in tables
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self._kind, self._alphabet, self._tables, self._size)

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
        return sum(getattr(table, "nbytes", 8) for table in needed)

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
        """Look many queries up at once. This is many times faster than `in`, one by one.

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
        if find is None:
            return self._find_encoded(Queries(self._alphabet.letters, self._alphabet.encode(texts)))
        found = np.empty(len(texts), np.bool_)
        source = texts_of(texts)
        table, lowest = self._alphabet.table, self._alphabet.lowest
        for start in range(0, found.size, QUERIES_A_CALL):
            out = found[start : start + QUERIES_A_CALL]
            check_read(texts, find(self._tables, table, lowest, source, start, out))
        return found

    def _find_encoded(self, queries: Queries) -> Flags:
        if queries._letters != self._alphabet.letters:
            raise InputError(
                "these queries were encoded for a lexicon with other letters: "
                "encode them with this one"
            )
        kind = BY_NAME[self._kind]
        codes, starts = queries._encoded
        found = np.empty(len(queries), np.bool_)
        step = min(1 + WORDS_SCANNED_A_CALL // max(kind.scanned(self._tables), 1), QUERIES_A_CALL)
        for start in range(0, found.size, step):
            kind.find(self._tables, codes, starts[start:], found[start : start + step])
        return found

    def with_prefix(self, prefix: str) -> list[str]:
        """List the words that begin with some letters.

        Args:
            prefix: Those letters. "" gives every word.

        Returns:
            The words, sorted.

        Example:
            >>> words.build(["cat", "car", "dog"]).with_prefix("ca")
            ['car', 'cat']
        """
        codes = self._alphabet.spell(checks.instance("prefix", prefix, str))
        word = np.empty(MAX_LENGTH + 1, np.uint8)
        path = np.empty(MAX_LENGTH + 1, np.int64)
        room = LISTING_BYTES
        while True:
            listing = np.empty(room, np.uint8)
            room = BY_NAME[self._kind].complete(self._tables, codes, word, path, listing)
            if room <= listing.size:
                return self._alphabet.split(listing[:room])

    def __contains__(self, query: object) -> bool:
        text = checks.instance("a query", query, str)
        kind = BY_NAME[self._kind]
        alphabet = self._alphabet
        found = np.empty(1, np.bool_)
        if kind.find_texts:
            texts = [text]  # named, so that it outlives the call
            source = texts_of(texts)
            kind.find_texts(self._tables, alphabet.table, alphabet.lowest, source, 0, found)
        else:
            codes = alphabet.spell(text)
            kind.find(self._tables, codes, np.array([0, codes.size], np.int64), found)
        return bool(found[0])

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
        words: Any collection of str: 1 to 255 letters each, and 250 different letters in all.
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
    tables = structure.build(alphabet.encode(ordered), len(alphabet))
    return Lexicon(kind, alphabet, tables, len(ordered))
