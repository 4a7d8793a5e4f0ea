"""How often intervals hold the true mean, on random small rules and players.

`python -m tools.coverage_trial FIRST LAST [--long]` tries the cases with those seeds, and prints
the table of docs/tetromino.md. `--long` keeps only players whose games are long enough to split.
"""

import argparse
import math
import random
import threading
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from puzzlelab import InputError, lab, tetromino
from puzzlelab.lab.running.runner import Runner
from puzzlelab.show.tetromino.editing.scoring import Measurement
from puzzlelab.show.tetromino.editing.workspace import Version
from puzzlelab.tetromino import Program, Rules
from puzzlelab.tetromino.means import plain_games
from puzzlelab.tetromino.means.splitting import BREAK_EVEN_PIECES
from puzzlelab.tetromino.players import PUBLISHED_WEIGHTS, Player
from puzzlelab.tetromino.rules import DEALERS, ENDINGS, PIECES

CAP = 1_000_000  # in place of 20 million, so that endless games cost less
STATES = 150_000
REFERENCE_PIECES, REFERENCE_PRECISION = 12_000_000, 0.06
PROGRAMS = [tetromino.load(name) for name in ("starter", "medium", "strong")]
QUIET: dict[str, Any] = {"workers": 1, "progress": False}


class Trial(NamedTuple):
    seed: int
    call: str
    kind: str  # of truth
    holds: bool
    truth: float
    found: str


def random_rules(rng: random.Random, tallest: int) -> Rules:
    return Rules(
        width=rng.randint(4, 6),
        height=rng.randint(4, tallest),
        pieces="".join(rng.sample(PIECES, rng.choice([1, 2, 2, 2, 3, 3, 4, 7]))),
        ending=rng.choice(ENDINGS),
        dealer=rng.choice(DEALERS),
    )


def random_player(rng: random.Random) -> Player:
    """A shipped program less a tenth of its patterns, or a published heuristic with noise."""
    if rng.random() < 0.5:
        return Program(pattern for pattern in rng.choice(PROGRAMS) if rng.random() < 0.9)
    weights = rng.choice(list(PUBLISHED_WEIGHTS.values()))
    return tetromino.heuristic([weight * rng.uniform(0.7, 1.3) for weight in weights])


def true_mean(player: Player, rules: Rules, seed: int, games: int) -> tuple[float, str]:
    """The exact mean, or else a long plain run's, and which it is. NaN if neither can tell.

    A game that reaches the cap is taken to be endless if no finished one came near it.
    """
    try:
        return tetromino.exact_mean(player, rules=rules, max_states=STATES, progress=False), "exact"
    except InputError:
        engine = plain_games.engine_for(player, rules, seed, CAP)
        goal = plain_games.Goal(games=games, pieces=REFERENCE_PIECES, cut_games=3)
        run = plain_games.play_games(engine, goal, Runner(**QUIET))
    if run.cut and not (run.games.query("finished")["pieces"] > CAP / 20).any():
        return math.inf, "plain"
    is_known = run.mean.precision < REFERENCE_PRECISION or not run.mean.value
    return run.mean.value if is_known else math.nan, "plain"


def editors_score(program: Program, rules: Rules, seed: int) -> lab.Estimate:
    measurement = Measurement(Version(program, rules, ""), program, seed, lambda: None)
    measurement.take_sample()
    measurement.measure(threading.Event(), 0.05)
    return measurement.mean


def trials(seed: int, *, long: bool) -> Iterator[Trial]:
    rng = random.Random(seed)
    rules, player, rival = random_rules(rng, 12 if long else 8), *map(random_player, [rng] * 2)
    options = {"rules": rules, "seed": seed, **QUIET}
    if long:
        glance = tetromino.simulate(player, rules=rules, pieces=100_000, seed=seed + 10**6, **QUIET)
        if not 1 <= glance.mean.n < 100_000 / BREAK_EVEN_PIECES:
            return
    truth, source = true_mean(player, rules, seed + 10**9, 200_000)
    if math.isnan(truth):
        return

    def row(call: str, found: lab.Estimate, truth: float = truth) -> Trial:
        kind = "infinite" if math.isinf(truth) else source
        holds = found.low - 1e-9 <= truth <= found.high + 1e-9
        return Trial(seed, call, kind, holds, truth, repr(found))

    for size in ({"games": 30}, {"pieces": 50_000}, {"precision": 0.1}):
        run = tetromino.simulate(player, max_pieces=CAP, **size, **options)
        yield row("simulate({}={})".format(*size, *size.values()), run.mean)
    mean = tetromino.splitting_mean(player, precision=0.15, **options)
    yield row(f"splitting_mean, by {mean.method}", mean)
    if isinstance(player, Program):
        yield row("the editor", editors_score(player, rules, seed))
    gap = truth - true_mean(rival, rules, seed + 10**9, 5000)[0]
    if not math.isnan(gap):
        found = tetromino.compare(player, rival, games=512, **options)
        yield row("compare's difference", found.difference, gap)
        right = "better" if gap > 0 else "worse" if gap < 0 else "undecided"
        is_fair = found.verdict in (right, "undecided")
        yield row("compare's verdict", found.difference, gap)._replace(holds=is_fair)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs=2)
    parser.add_argument("--long", action="store_true")
    options = parser.parse_args()
    plain_games.DEFAULT_CAP = CAP
    warnings.simplefilter("ignore")
    rows = [row for seed in range(*options.seeds) for row in trials(seed, long=options.long)]
    table = pd.DataFrame(rows)
    print(table[~table["holds"]].to_string(), f"{table['seed'].nunique()} cases", sep="\n")
    held = table.groupby(["call", "kind"])["holds"].agg(lambda x: f"{x.sum()} of {len(x)}")
    print(held.unstack().to_string())


if __name__ == "__main__":
    main()
