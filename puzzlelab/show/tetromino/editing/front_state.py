"""The editor's state as the JSON that its front end draws."""

import math
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from matplotlib.ticker import MaxNLocator

from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.units import seconds_text
from puzzlelab.show.tetromino.editing import differences, hints
from puzzlelab.show.tetromino.editing.draft_format import finite
from puzzlelab.show.tetromino.editing.scoring import Measurement
from puzzlelab.show.tetromino.editing.workspace import Workspace, fresh_pattern
from puzzlelab.show.tetromino.editing.worths import Worths
from puzzlelab.tetromino.comparison import NOTHING
from puzzlelab.tetromino.programs.pattern import FLAGS, MAX_SIDE, Pattern
from puzzlelab.tetromino.programs.program import MAX_FILE_BYTES, MAX_PATTERNS, SHIPPED
from puzzlelab.tetromino.programs.reach import doubt
from puzzlelab.tetromino.rules import MAX_HEIGHT, MAX_WIDTH, MIN_SIDE, PIECES, Rules
from puzzlelab.tetromino.run import Run

Json = dict[str, Any]
_doubt = lru_cache(2 * MAX_PATTERNS)(doubt)  # every card is published again after each action

CONSTANTS = {
    "limits": {
        "width": [MIN_SIDE, MAX_WIDTH],
        "height": [MIN_SIDE, MAX_HEIGHT],
        "canvas": MAX_SIDE,
        "patterns": MAX_PATTERNS,
        "bytes": MAX_FILE_BYTES,
    },
    "challenges": {
        name: {"rules": asdict(rules), "lines": lines}
        for name, (rules, lines) in hints.CHALLENGES.items()
    },
    "fresh": {piece: fresh_pattern(piece).picture for piece in PIECES},
    "shipped": list(SHIPPED),
}


def document(space: Workspace) -> Json:
    program, rules, _ = space.now
    return {
        **space.place._asdict(),
        "columns": {
            piece: [_card(pattern, rules) for pattern in program.for_piece(piece)]
            for piece in PIECES
        },
        "rules": asdict(rules),
        "challenge": space.state.challenge if hints.challenge_of(space) else "",
        "program": str(program),
        "text": space.text,
        "path": space.state.file.path,
        "fault": space.text_fault,
        "undo": space.past[-1].label if space.past else None,
        "redo": space.future[-1].label if space.future else None,
    }


def _card(pattern: Pattern, rules: Rules) -> Json:
    fields = {name: getattr(pattern, name) for name in ("picture", "comment", *FLAGS)}
    return fields | {"doubt": _doubt(pattern, rules)}


def usage(sample: Run) -> Json:
    """For each piece that is dealt: its patterns' uses and holes, and its moves with no match."""
    table = sample.usage
    columns = {piece: table[table["piece"] == piece] for piece in sample.rules.pieces}
    return {
        piece: {
            "used": rows["used"].tolist(),
            "holes": rows["holes"].tolist(),
            "unmatched": sample.unmatched[piece],
            "moves": int(rows["used"].sum()) + sample.unmatched[piece],
        }
        for piece, rows in columns.items()
    }


def worth(space: Workspace, worths: Worths) -> Json:
    """For each piece that is dealt, its patterns' worths: None if off, or not yet measured."""
    program, rules, _ = space.now
    columns: Json = {piece: [] for piece in rules.pieces}
    for pattern, known in zip(program, worths.described(), strict=True):
        if pattern.piece in columns:
            columns[pattern.piece].append(known._asdict() if known and not pattern.off else None)
    return columns


def score(space: Workspace, measurement: Measurement) -> Json:
    mean, curve, comparison = measurement.mean, measurement.curve, measurement.comparison
    estimates = [comparison.b if comparison else NOTHING]
    if known := space.score_of(space.pinned):
        estimates.insert(0, known.mean)
    baseline = min(estimates, key=lambda estimate: estimate.precision)
    is_baseline = space.now.program == space.state.baseline
    challenge = hints.challenge_of(space)
    badge = challenge and {"lines": challenge.lines, "passed": challenge.is_passed(mean)}
    costs = measurement.costs()
    return {
        "mean": _estimate(mean),
        "method": measurement.method,
        "games": mean.n,
        "cut": bool(measurement.run and measurement.run.cut),
        "curve": [list(map(finite, point)) for point in curve],
        "levels": curve and _levels(curve, math.nan if is_baseline else baseline.value),
        "baseline": _estimate(baseline),
        "verdict": "same" if is_baseline else measurement.verdict(baseline),
        "needed": comparison.games_needed if comparison else None,
        "comparison": repr(comparison) if comparison else "",
        "challenge": badge,
        "costs": [[precision, _duration(seconds)] for precision, seconds in costs.items()],
    }


def _levels(curve: list[list[float]], rival: float) -> list[float]:
    """The plot's ticks: round the band's later part, and the baseline unless that is far off."""
    final = curve[-1][1]
    values = [value for row in curve[len(curve) // 4 :] for value in row[1:] if value <= 3 * final]
    if final / 2 < rival < final * 2:
        values.append(rival)
    ticks = MaxNLocator(4, steps=[1, 2, 5]).tick_values(min(values), 1.002 * max(values) or 1)
    return list(ticks)


def history(space: Workspace) -> list[Json]:
    best, pinned = space.best, space.pinned
    earlier = [None, *(entry.version for entry in space.scores)]
    return [
        {
            "label": entry.version.label,
            "mean": _estimate(entry.mean),
            "rules": _rules_text(entry.version.rules, space.now.rules),
            "best": entry is best,
            "pinned": entry.version.plays_like(pinned),
            "current": entry.version.plays_like(space.now),
            "difference": before and differences.brief(before, entry.version),
        }
        for before, entry in zip(earlier, space.scores, strict=False)
    ]


def _estimate(mean: Estimate) -> Json | None:
    ends = {name: finite(getattr(mean, name)) for name in ("value", "low", "high")}
    return None if math.isnan(mean.value) else ends | {"text": repr(mean) if mean.value else "0"}


def _duration(seconds: float) -> str:
    if not math.isfinite(seconds):
        return "time unknown"
    return f"about {seconds_text(max(seconds, 1), digits=1)}"


def _rules_text(rules: Rules, on_show: Rules) -> str:
    """Enough of the rules to tell them from those on show."""
    return ", ".join(words for words in _phrases(rules) if words not in _phrases(on_show))


def _phrases(rules: Rules) -> list[str]:
    return [
        f"{rules.width}×{rules.height} {rules.pieces}",
        rules.ending,
        "bag" if rules.dealer == "bag" else "no bag",
        "preview" if rules.preview else "no preview",
    ]
