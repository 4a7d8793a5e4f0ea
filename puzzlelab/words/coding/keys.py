"""What a lexicon takes as its keys."""

from itertools import chain, compress
from operator import ne

from puzzlelab.errors import InputError
from puzzlelab.lab import checks

MAX_LENGTH = 100_000


def sorted_keys(items: list[str]) -> list[str]:
    """`items` in code point order without repeats. Each must be a str of a length in the limits."""
    try:
        plain = list(map(str.__str__, items))  # a subclass may have an order of its own
    except TypeError:
        index = next(index for index, item in enumerate(items) if not isinstance(item, str))
        raise InputError(
            f"words[{index}] must be a str, not {checks.brief(items[index])}"
        ) from None
    if not all(plain) or max(map(len, plain), default=0) > MAX_LENGTH:
        index = next(index for index, key in enumerate(plain) if not 0 < len(key) <= MAX_LENGTH)
        raise InputError(
            f"words[{index}] has {len(plain[index]):,} letters, "
            f"and a word may have 1 to {MAX_LENGTH:,}"
        )
    plain.sort()
    return list(compress(plain, map(ne, plain, chain([None], plain))))
