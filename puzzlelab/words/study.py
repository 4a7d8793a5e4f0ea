"""Timing lexicons beside their peers, and choosing among them."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.io.files import PathLike
from puzzlelab.lab.io.text import decoded, read_bytes
from puzzlelab.lab.running.progress import Progress, Watch
from puzzlelab.lab.seeds import resolve_seed
from puzzlelab.lab.units import bytes_text
from puzzlelab.words.lexicon import BY_NAME, KINDS, build
from puzzlelab.words.reading.word_files import parse_queries
from puzzlelab.words.rules import WordList, as_list, sorted_words
from puzzlelab.words.timing import peers as rivals
from puzzlelab.words.timing.lookup_timer import Built, right_answers, run_clocks
from puzzlelab.words.timing.workloads import WORKLOADS, resized, source

Workload = PathLike | Iterable[str]

INPUTS = ("str", "encoded")
SETTING = ["size", "workload", "length", "input"]  # rows are comparable when these are equal
_COLUMNS = [
    "kind",
    *SETTING,
    "ns",
    "queries",
    "hits",
    "bytes",
    "bytes_per_word",
    "bits_per_word",
    "build_seconds",
]


def compare(
    words: Iterable[str],
    kinds: Iterable[str] = KINDS,
    workloads: Iterable[Workload] | Mapping[str, Workload] = WORKLOADS,
    *,
    inputs: Iterable[str] = INPUTS,
    sizes: Iterable[int] | None = None,
    lengths: Iterable[int] | None = None,
    count: int | None = None,
    peers: bool = True,
    others: Mapping[str, Any] | None = None,
    encoding: str | None = None,
    seed: int | None = None,
    progress: Progress = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Build each kind, check its answers, and time it on one core: a row for each kind and setting.

    A workload is one of WORKLOADS or a file of queries; in a dict it may be a list too. `sizes` resize
    the word list, and `lengths` choose the queries' length. Each row takes about 30 ms, or exactly
    `count` queries, in constant memory. `peers` adds set, bisect, pandas, and marisa-trie and DAWG2 if
    installed. `others` names objects that support `in`, or functions that make one from the words.

    A file's queries are read and folded as `load` would, unless the words are raw or have capitals.
    `encoding` is those files'. A list of queries is taken exactly as it is.

    `ns` is the median time of a query. Compare it only between rows of the same `input`: peers take
    "str" alone. `attrs["refused"]` says why a kind has no rows for some size.
    """
    ordered, seed = sorted_words(words), resolve_seed(seed)
    kinds = [checks.choice("a kind", kind, BY_NAME) for kind in as_list("kinds", kinds)]
    inputs = list(
        dict.fromkeys(checks.choice("an input", form, INPUTS) for form in as_list("inputs", inputs))
    )
    grid = (
        [len(ordered)]
        if sizes is None
        else [checks.integer("a size", n, 1) for n in checks.collection("sizes", sizes)]
    )
    count = None if count is None else checks.integer("count", count, 1)
    spelled = words if isinstance(words, WordList) else ordered
    named = {name: _queries(load, spelled, encoding) for name, load in _named(workloads).items()}
    lengths_or_any = [None] if lengths is None else checks.collection("lengths", lengths)
    loads = list(product(named.items(), lengths_or_any))
    rows: list[dict[str, Any]] = []
    refused: dict[str, str] = {}

    def table() -> pd.DataFrame:
        frame = pd.DataFrame(
            rows, columns=[name for name in _COLUMNS if name != "length" or lengths is not None]
        )
        frame.attrs.update(seed=seed, refused=dict(refused))
        return frame

    with Watch("Timing", table, progress, stop) as watch:
        for turn, size in enumerate(grid):
            chosen = ordered if size == len(ordered) else list(resized(ordered, size, seed=seed))
            sources = [source(chosen, load, length, seed) for (_, load), length in loads]
            built: list[Built] = []
            for name, rival in _rivals(chosen, kinds, checks.flag("peers", peers), others).items():
                watch.step(turn / len(grid), news=False)
                try:
                    built.append(Built(name, rival, chosen))
                except InputError as error:
                    refused.setdefault(name, str(error))
            for step, ((label, load), length) in enumerate(loads):
                prefixes = load == "prefixes"
                clocks = [clock for entry in built for clock in entry.clocks(inputs, prefixes)]
                for done in run_clocks(
                    clocks, sources[step], right_answers(chosen, prefixes), count
                ):
                    watch.step((turn + (step + done) / len(loads)) / len(grid), news=False)
                rows += [
                    {"size": size, "workload": label, "length": length} | clock.row()
                    for clock in clocks
                ]
                watch.step((turn + (step + 1) / len(loads)) / len(grid))
    return table()


def _named(workloads: Iterable[Workload] | Mapping[str, Workload]) -> dict[str, Workload]:
    if isinstance(workloads, Mapping):
        return dict(workloads)
    loads: list[Any] = checks.collection("workloads", workloads)
    if not all(isinstance(load, str | os.PathLike) for load in loads):
        raise InputError(
            'workloads must be names or files; give a list of queries a name, as in {"mine": queries}'
        )
    named = {Path(load).name: load for load in loads}
    return named if len(named) == len(loads) else {str(load): load for load in loads}


def _queries(load: Workload, words: Sequence[str], encoding: str | None) -> str | list[str]:
    """The name of one of our workloads, or the user's own queries."""
    if not isinstance(load, str | os.PathLike):
        return [checks.instance("a query", query, str) for query in as_list("a workload", load)]
    if isinstance(load, str) and load in WORKLOADS:
        return load
    if isinstance(load, str) and not os.path.lexists(load):
        ours = ", ".join(WORKLOADS)
        raise InputError(f"a workload is a file or one of {ours}, not {checks.brief(load)}")
    file = decoded(read_bytes(load), str(load), encoding=encoding)
    return parse_queries(file, Path(load).name, words)


def _rivals(
    words: list[str], kinds: list[str], peers: bool, others: Mapping[str, Any] | None
) -> dict[str, rivals.Rival]:
    if not words:
        raise InputError("there must be at least one word to compare lexicons on")
    found = {kind: rivals.lexicon_rival(partial(build, kind=kind)) for kind in kinds} | (
        rivals.peers() if peers else {}
    )
    for name, given in (
        {} if others is None else checks.instance("others", others, Mapping)
    ).items():  # type: ignore[type-abstract]
        if name in found:
            raise InputError(f"the name {name!r} in others is taken by a kind or a peer")
        found[name] = rivals.users_rival(name, given)
    return found


def _settings(table: pd.DataFrame) -> list[str]:
    if not {"kind", "bytes", "ns", "input"} <= set(
        checks.instance("table", table, pd.DataFrame).columns
    ):
        raise InputError("table must come from compare, with its columns kind, input, bytes and ns")
    return [name for name in SETTING if name in table.columns]


def frontier(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of `compare` that no rival in the same setting beats on both bytes and time, smallest first."""
    setting = _settings(table)
    rows = table.sort_values([*setting, "bytes", "ns"])
    unbeaten: pd.DataFrame = rows[
        rows.ns.to_numpy() == rows.groupby(setting, dropna=False).ns.cummin().to_numpy()
    ]
    return unbeaten.drop_duplicates([*setting, "ns"])


def recommend(table: pd.DataFrame, budget: float) -> pd.DataFrame:
    """For each setting of `compare`'s table, the row of the fastest kind that fits in `budget` bytes."""
    rows, budget = frontier(table), checks.number("budget", budget, 0)
    smallest = rows.drop_duplicates(_settings(table)).sort_values("bytes").tail(1)
    for kind, size in zip(smallest.kind, smallest.bytes, strict=True):
        if size > budget:
            needs = f"the smallest, {kind}, needs {bytes_text(size)}"
            raise InputError(f"nothing fits in {bytes_text(budget)}: {needs}")
    return rows[rows.bytes <= budget].drop_duplicates(_settings(table), keep="last")
