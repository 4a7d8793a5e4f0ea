"""The editor's state as the JSON that its front end draws."""

import math
from dataclasses import asdict
from typing import Any

from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.units import seconds_text
from puzzlelab.show.tetromino.editing import differences, hints
from puzzlelab.show.tetromino.editing.scoring import Measurement
from puzzlelab.show.tetromino.editing.workspace import Workspace
from puzzlelab.show.tetromino.editing.worths import Worths
from puzzlelab.tetromino.comparison import NOTHING
from puzzlelab.tetromino.programs.pattern import FLAGS, MAX_SIDE, Pattern
from puzzlelab.tetromino.programs.program import MAX_FILE_BYTES, MAX_PATTERNS, SHIPPED
from puzzlelab.tetromino.programs.reach import doubt
from puzzlelab.tetromino.rules import MAX_HEIGHT, MAX_WIDTH, MIN_SIDE, PIECES, Rules
from puzzlelab.tetromino.run import Run

Json = dict[str, Any]

CONSTANTS = {
    "limits": {
        "width": [MIN_SIDE, MAX_WIDTH],
        "height": [MIN_SIDE, MAX_HEIGHT],
        "canvas": MAX_SIDE,
        "patterns": MAX_PATTERNS,
        "bytes": MAX_FILE_BYTES,
    },
    "challenges": {name: challenge.lines for name, challenge in hints.CHALLENGES.items()},
    "shipped": list(SHIPPED),
}


def document(space: Workspace) -> Json:
    program, rules, _ = space.now
    return {
        **space.place._asdict(),
        "patterns": [_card(pattern, rules) for pattern in program.for_piece(space.place.piece)],
        "counts": {piece: len(program.for_piece(piece)) for piece in PIECES},
        "rules": asdict(rules),
        "challenge": space.state.challenge if hints.challenge_of(space) else "",
        "text": str(program),
        "unparsed": space.state.unparsed,
        "path": space.state.file.path,
        "fault": space.text_fault,
        "undo": space.past[-1].label if space.past else None,
        "redo": space.future[-1].label if space.future else None,
    }


def _card(pattern: Pattern, rules: Rules) -> Json:
    fields = {name: getattr(pattern, name) for name in ("picture", "comment", *FLAGS)}
    return fields | {"doubt": doubt(pattern, rules)}


def usage(sample: Run) -> Json:
    """For each piece that is dealt: its patterns' uses and holes, and how often none matched."""
    table = sample.usage
    columns = {piece: table[table["piece"] == piece] for piece in sample.rules.pieces}
    return {
        piece: {
            "used": rows["used"].tolist(),
            "holes": rows["holes"].tolist(),
            "unmatched": sample.unmatched[piece],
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
    mean, comparison = measurement.mean, measurement.comparison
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
        "curve": [[_finite(number) for number in point] for point in measurement.curve],
        "baseline": _estimate(baseline),
        "verdict": "same" if is_baseline else measurement.verdict(baseline),
        "needed": comparison.games_needed if comparison else None,
        "comparison": repr(comparison) if comparison else "",
        "challenge": badge,
        "costs": [[precision, _duration(seconds)] for precision, seconds in costs.items()],
    }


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
    ends = {name: _finite(getattr(mean, name)) for name in ("value", "low", "high")}
    return None if math.isnan(mean.value) else ends | {"text": repr(mean) if mean.value else "0"}


def _finite(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def _duration(seconds: float) -> str:
    if not math.isfinite(seconds):
        return "time unknown"
    rounded = float(f"{max(seconds, 1):.1g}")
    return f"about {seconds_text(rounded)}"


def _rules_text(rules: Rules, on_show: Rules) -> str:
    """Enough of the rules to tell them from those on show."""
    field = f"{rules.width}×{rules.height} {rules.pieces}"
    words = [field] if field != f"{on_show.width}×{on_show.height} {on_show.pieces}" else []
    if rules.ending != on_show.ending:
        words.append(rules.ending)
    if rules.dealer != on_show.dealer:
        words.append("bag" if rules.dealer == "bag" else "no bag")
    if rules.preview != on_show.preview:
        words.append("preview" if rules.preview else "no preview")
    return ", ".join(words)
