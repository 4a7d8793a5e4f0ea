"""How every player but a program enters the cached kernels: as a chooser, called by its address.

A chooser is a `@kernel` in any module, with these parameters:

    @kernel
    def _choose(rules, data, setting, columns, piece, coming, room) -> tuple[int, int]:
        weights = data.view(np.float32)
        board = load(columns, 0)
        ...
        return shape, x

    rules      the `CompiledRules`
    data       the player's array, as flat bytes. Threads share it, so it must not be written to
    setting    one integer of the player's own
    columns    the board
    piece      the number of the piece to place
    coming     that of the piece in preview, or `NO_PIECE`
    room       `ROOM_WORDS` of uint32, this thread's own. What they hold at the start means nothing

The shape must be one of the piece's and lie between the walls at that x, even if every placement
loses: nothing checks that. To play, subclass `players.Strategy`:

    @dataclass(frozen=True, eq=False)
    class Mine(Strategy):
        weights: NDArray[np.float32]

        def chooser(self, rules: Rules) -> Chooser:
            if rules.width != 10:
                raise InputError("this player was made for a width of 10")
            return Chooser(_choose, self.weights, short_call=10_000)

A chooser may come with a gauge, `(rules, data, columns) -> int`, which tells splitting how
dangerous a board is, from 1 to `MOST_DANGER`.

Every call then takes it. What goes to another process is the strategy, which is asked for its
chooser again there: a `CompiledPlayer` holds addresses, and must never be pickled.
"""

import numpy as np

from puzzlelab.lab.jit.calls import Interface
from puzzlelab.tetromino.engine.bitboard import compile_rules
from puzzlelab.tetromino.rules import STANDARD

ROOM_WORDS = 8192
MOST_DANGER = 1023

_RULES, _DATA, _WORDS = compile_rules(STANDARD), np.zeros(0, np.uint8), np.zeros(0, np.uint32)
CHOOSERS = Interface((0, 0), _RULES, _DATA, 0, _WORDS, 0, 0, _WORDS)
GAUGES = Interface(0, _RULES, _DATA, _WORDS)
call_chooser, call_gauge = CHOOSERS.caller(), GAUGES.caller()
