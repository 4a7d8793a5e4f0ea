"""How versions differ, for the history's rows and the Changes tab."""

from dataclasses import asdict
from functools import lru_cache
from typing import Any

from puzzlelab.show.tetromino.editing.workspace import MAX_SCORES, Version, Workspace
from puzzlelab.tetromino.programs.changes import ADDED, CHANGED, MOVED, REMOVED, diff

SIGNS = {ADDED: "+", REMOVED: "−", CHANGED: "Δ", MOVED: "↔"}
MOST_SHOWN = 150
_diff = lru_cache(2 * MAX_SCORES)(diff)  # every row is published again after each action


def brief(before: Version, after: Version) -> dict[str, str]:
    """The counts as `signs`, such as "+2 −1", and in `words`."""
    kinds = [change.kind for change in _diff(before.program, after.program)]
    signs = [f"{sign}{kinds.count(kind)}" for kind, sign in SIGNS.items() if kind in kinds]
    if before.rules != after.rules:
        signs.append("rules")
    return {"signs": " ".join(signs) or "=", "words": summary(before, after)}


def summary(before: Version, after: Version) -> str:
    old, new = asdict(before.rules), asdict(after.rules)
    rules = [f"{name} {old[name]} → {new[name]}" for name in old if old[name] != new[name]]
    return ", ".join([_diff(before.program, after.program).summary, *rules])


def in_full(before: Version, after: Version, title: str) -> dict[str, Any]:
    changes = _diff(before.program, after.program)
    entries = [
        {
            "kind": change.kind,
            "text": change.text,
            "piece": change.patterns[0].piece,
            "patterns": [{"picture": each.picture, "off": each.off} for each in change.patterns],
        }
        for change in changes[:MOST_SHOWN]
    ]
    return {
        "title": title,
        "summary": summary(before, after),
        "entries": entries,
        "more": len(changes) - len(entries),
    }


def of_row(space: Workspace, number: int) -> dict[str, Any]:
    before, after = (space.scores[at].version for at in (number - 1, number))
    return in_full(before, after, f"{after.label}, against the row below it")


def of_last_edit(space: Workspace) -> dict[str, Any] | None:
    """Steps such as Pin, which leave the play as it was, are passed over."""
    for step in reversed(space.past):
        if not step.state.now.plays_like(space.now):
            return in_full(step.state.now, space.now, f"Last edit: {step.label}")
    return None
