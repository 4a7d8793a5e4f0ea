"""`diff`: which patterns differ between two programs."""

import html
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

from puzzlelab.lab import checks
from puzzlelab.tetromino.programs.pattern import FLAGS, Pattern, shape_of
from puzzlelab.tetromino.programs.program import ROW_STYLE, Program
from puzzlelab.tetromino.rules import PIECES

ADDED, REMOVED, CHANGED, MOVED = KINDS = ("added", "removed", "changed", "moved")
Column = tuple[Pattern, ...]


class Change(NamedTuple):
    """One pattern's difference: it was `before`, at `a[old]`, and is `after`, at `b[new]`.

    The side that lacks it has None. `text` counts each piece's patterns from 1, like the editor.
    """

    kind: str
    before: Pattern | None
    after: Pattern | None
    old: int | None
    new: int | None
    text: str

    @property
    def patterns(self) -> list[Pattern]:
        """What there is to show: before and after, or the one pattern."""
        return list(dict.fromkeys(filter(None, (self.before, self.after))))

    def __repr__(self) -> str:
        return f"{self.text}: {' → '.join(pattern.picture for pattern in self.patterns)}"

    def _repr_html_(self) -> str:
        pictures = "<span>→</span>".join(pattern._repr_html_() for pattern in self.patterns)
        words = f'<span style="min-width:14em">{html.escape(self.text)}</span>'
        return f'<div style="{ROW_STYLE};align-items:center">{words}{pictures}</div>'


class Changes(tuple[Change, ...]):
    """What `diff` found."""

    @property
    def summary(self) -> str:
        """Such as "2 added, 1 moved"."""
        counts = Counter(change.kind for change in self)
        parts = [f"{counts[kind]:,} {kind}" for kind in KINDS if counts[kind]]
        return ", ".join(parts) or "no pattern differs"

    def __repr__(self) -> str:
        return "\n".join(map(repr, self)) or self.summary

    def _repr_html_(self) -> str:
        return f"<div>{self.summary}{''.join(change._repr_html_() for change in self)}</div>"


def diff(a: Program, b: Program) -> Changes:
    """List the patterns that were added, removed, changed or moved on the way from `a` to `b`.

    Like `==`, it ignores comments, and the order between patterns of different pieces.

    Args:
        a: The earlier `Program`.
        b: The later one.

    Returns:
        A tuple that displays as pictures, and has a `summary`. Each entry has its `kind` ("added",
        "removed", "changed" or "moved"), the pattern `before` and `after`, and its numbers `old` in
        `a` and `new` in `b`. The side that lacks the pattern has None.

    Example:
        >>> from puzzlelab import tetromino
        >>> starter = tetromino.load("starter")
        >>> tetromino.diff(starter, starter[1:] + [tetromino.Pattern("S", "?oo/oo?")])
        removed I 1: ?o?/?o?/?o?/#o#
        added S 3: ?oo/oo?
    """
    checks.instance("a", a, Program)
    checks.instance("b", b, Program)
    return Changes(change for piece in PIECES for change in _changes_of(piece, a, b))


def _changes_of(piece: str, a: Program, b: Program) -> Iterator[Change]:
    olds, news = ([at for at, each in enumerate(side) if each.piece == piece] for side in (a, b))
    first, second = a.for_piece(piece), b.for_piece(piece)
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    gaps = [(range(*ends[:2]), range(*ends[2:])) for tag, *ends in blocks if tag != "equal"]
    sources = _sources(first, second, gaps)
    taken = set(sources.values())
    for gone, come in gaps:
        for was in gone:
            if was not in taken:
                text = f"removed {piece} {was + 1}"
                yield Change(REMOVED, first[was], None, olds[was], None, text)
        for now in come:
            if now not in sources:
                yield Change(ADDED, None, second[now], None, news[now], f"added {piece} {now + 1}")
                continue
            was = sources[now]
            before, after = first[was], second[now]
            if before == after:
                where = "past its neighbours" if was == now else f"to {now + 1}"
                kind, text = MOVED, f"moved {piece} {was + 1} {where}"
            else:
                notes = _flag_notes(before, after) + [f"was {piece} {was + 1}"] * (was != now)
                kind, text = CHANGED, ", ".join([f"changed {piece} {now + 1}", *notes])
            yield Change(kind, before, after, olds[was], news[now], text)


def _sources(first: Column, second: Column, gaps: list[tuple[range, range]]) -> dict[int, int]:
    """For patterns of `second` outside the common order, those of `first` that they came from."""
    all_gone = [was for gone, _ in gaps for was in gone]
    all_come = [now for _, come in gaps for now in come]
    pairs = [
        (i, j) for i, j in product(all_gone, all_come) if first[i].picture == second[j].picture
    ]
    # A new picture is an edit if it stands in the old one's place, alone or turned the same way.
    for gone, come in gaps:
        pairs += [
            (i, j)
            for i, j in product(gone, come)
            if len(gone) == len(come) == 1 or shape_of(first[i]) == shape_of(second[j])
        ]

    def distance(pair: tuple[int, int]) -> tuple[int, bool]:
        before, after = first[pair[0]], second[pair[1]]
        return len(before.cells.items() ^ after.cells.items()), before != after

    sources: dict[int, int] = {}
    free = set(all_gone)
    for was, now in sorted(pairs, key=distance):
        if was in free and now not in sources:
            sources[now] = was
            free.remove(was)
    return sources


def _flag_notes(before: Pattern, after: Pattern) -> list[str]:
    return [
        f"now {flag}" if getattr(after, flag) else f"no longer {flag}"
        for flag in FLAGS
        if getattr(before, flag) != getattr(after, flag)
    ]
