"""The learned player, and its file."""

import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.arrays import Floats
from puzzlelab.lab.estimate import Estimate
from puzzlelab.lab.io import files
from puzzlelab.lab.io.text import read_bytes
from puzzlelab.lab.jit.simd import LANES, Words
from puzzlelab.tetromino.engine.bitboard import columns_of, compile_rules
from puzzlelab.tetromino.learning.network import ONE, PACES, aligned, inspect, risk_of
from puzzlelab.tetromino.learning.policy import choose_safest, gauge_risk
from puzzlelab.tetromino.learning.tables import COLUMN_TABLES, COUNTS, PICK_ROOM, ROWS, picks_on
from puzzlelab.tetromino.learning.temporal_difference import practise
from puzzlelab.tetromino.players import Chooser, Strategy
from puzzlelab.tetromino.rules import Rules, filled_cells

KIND, FORMAT = "puzzlelab learned tetromino player", 1
FILE_START = re.compile(rb"PK\x03\x04.{26}about\.npy", re.DOTALL)  # a zip archive's first member
MAX_FILE_BYTES = 10_000_000
SHORT_CALL_COLUMNS = 50_000  # the pieces that are placed in about 20 ms, times the width
LOOKAHEAD_COST, PREVIEW_COST = 10, 25
UNMEASURED = Estimate.of([])


@dataclass(frozen=True, eq=False, repr=False)
class Learned(Strategy):
    """A player that puts each piece where its model's risk is least. `learn` makes one.

    Attributes:
        rules: Those that it was learned for.
        looks_ahead: Whether it came from `with_lookahead`.
        seed: The seed that reproduces it.
        mean: Its mean game length in lines, as an `Estimate`, from games that it didn't learn from.

    Example:
        >>> from puzzlelab import tetromino
        >>> small = tetromino.Rules(width=5, height=6)
        >>> player = tetromino.learn(rules=small, effort=0.0002, seed=1)
        >>> player.risk(["##..."]) < player.risk(["###..", ".#...", "##.##"])
        True
    """

    rules: Rules
    words: Words  # the weights, as kernels load them
    looks_ahead: bool = False
    seed: int | None = None
    mean: Estimate = UNMEASURED
    stages: tuple[Sequence[float], ...] = ()  # the rows of `curve`

    @property
    def curve(self) -> pd.DataFrame:
        """The learning curve: after so many `moves`, a rough `mean`, with its `low` and `high`."""
        curve = pd.DataFrame(self.stages, columns=["moves", "mean", "low", "high"])
        curve.attrs["seed"] = self.seed
        return curve

    @property
    def weights(self) -> Floats:
        """A copy of the model's weights: a row of 16 for each of the `inputs`."""
        return self.words.view(np.int32).reshape(ROWS, LANES) / ONE

    @property
    def paces(self) -> Floats:
        """How fast the weights of each of the `inputs` learn."""
        return np.pad(PACES, (0, ROWS - COUNTS), constant_values=1)

    def with_lookahead(self) -> Self:
        """The same player, weighing its best placements against every piece that may come next.

        It doesn't see which will. It lasts several times as long, for 10 to 20 times the work.

        Returns:
            A new player, whose `mean` is yet to be measured.
        """
        return self if self.looks_ahead else replace(self, looks_ahead=True, mean=UNMEASURED)

    def risk(self, field: Iterable[str]) -> float:
        """How likely the model thinks it is that the game is lost soon.

        Args:
            field: The field before a piece is dealt, as for `placements`.

        Returns:
            A number from 0 to 1.
        """
        return risk_of(self._inspect(field)[0])

    def inputs(self, field: Iterable[str]) -> Floats:
        """What the model sees of a field.

        Args:
            field: As for `placements`.

        Returns:
            Nine counts, and then for each row of the tables how often the field picks it.
        """
        return self._inspect(field)[1]

    def taught(self, field: Iterable[str], *, rate: float) -> "Learned":
        """Take one step of the learning rule, by the kernels that `learn` runs.

        Args:
            field: The field to learn from, as for `placements`.
            rate: The size of the step, from 0 to 1.

        Returns:
            A new player.
        """
        rate = checks.number("rate", rate, 0, 1)
        game = columns_of(filled_cells(field, self.rules)).reshape(1, LANES)
        pupil = Learned(self.rules, self.words.copy())
        practise(self.rules, pupil.words, game, 1, rate, 0)
        return pupil

    def save(self, path: files.PathLike, *, overwrite: bool = False) -> None:
        """Write the player to a file of about 2 MB, which `load` reads.

        Args:
            path: The file. It is in NumPy's .npz format, whatever its name.
            overwrite: Whether to replace any file. Otherwise only a writable learned player is.
        """
        files.require_replaceable(path, "a learned player", read_player, overwrite=overwrite)
        about = {
            "kind": KIND,
            "format": FORMAT,
            "rules": asdict(self.rules),
            "looks_ahead": self.looks_ahead,
            "seed": self.seed,
            "mean": astuple(self.mean)[:4],
            "curve": self.stages,
        }
        weights = self.words.view(np.int32).reshape(ROWS, LANES)
        with files.replacing(path) as temporary, temporary.open("wb") as file:
            np.savez_compressed(file, about=json.dumps(about), weights=weights)

    def chooser(self, rules: Rules) -> Chooser:
        """How it enters the kernels.

        Args:
            rules: Its own, with any dealer and preview.

        Returns:
            Its kernel and weights.
        """
        if replace(rules, dealer=self.rules.dealer, preview=self.rules.preview) != self.rules:
            raise InputError(
                f"this player was learned for {self.rules}, not {rules}: "
                "pass rules=player.rules, or learn another"
            )
        short_call = SHORT_CALL_COLUMNS // (rules.width * self.slowness(rules))
        words = aligned(self.words)
        return Chooser(choose_safest, words, short_call, int(self.looks_ahead), gauge_risk)

    def slowness(self, rules: Rules) -> int:
        """About how many times as long a move takes as one with no look-ahead and no preview."""
        return 1 + LOOKAHEAD_COST * self.looks_ahead + PREVIEW_COST * rules.preview

    def _inspect(self, field: Iterable[str]) -> tuple[float, Floats]:
        rules = compile_rules(self.rules)
        columns = columns_of(filled_cells(field, self.rules))
        picks, inputs = np.zeros(PICK_ROOM, np.uint32), np.zeros(ROWS)
        log = inspect(rules, self.words, columns, picks, inputs)
        np.add.at(inputs, picks[: picks_on(rules, COLUMN_TABLES)], 1)
        return log, inputs

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Learned) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[Rules, bool, bytes]:
        return self.rules, self.looks_ahead, self.words.tobytes()

    def __repr__(self) -> str:
        ahead = ", looking ahead" if self.looks_ahead else ""
        mean = "" if math.isnan(self.mean.value) else f": {self.mean} lines a game"
        return f"<Learned player for {self.rules}{ahead}{mean}>"


def is_player_file(path: Path) -> bool:
    """By its name, or else by its start. It may be damaged."""
    return path.suffix.lower() == ".npz" or bool(FILE_START.match(read_bytes(path, limit=0)))


def read_player(path: Path) -> Learned:
    """The zip archive's own checksums show any damage."""
    content = read_bytes(path, limit=MAX_FILE_BYTES)
    try:
        with np.load(io.BytesIO(content)) as archive:
            about = json.loads(str(archive["about"]))
            if about["kind"] != KIND:
                raise ValueError
            if about["format"] != FORMAT:
                raise InputError(
                    f"{path} is a learned player in format {checks.brief(about['format'])}, and "
                    f"this puzzlelab reads format {FORMAT}: upgrade it"
                )
            weights = archive["weights"].astype(np.int32, casting="equiv")
        return Learned(
            rules=Rules(**about["rules"]),
            words=aligned(weights.reshape(ROWS * LANES).view(np.uint32)),
            looks_ahead=bool(about["looks_ahead"]),
            seed=about["seed"],
            mean=Estimate(*about["mean"]),
            stages=tuple(about["curve"]),
        )
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and NumPy have a dozen ways to say so
        raise InputError(f"{path} is not a learned player, or else is damaged") from error
