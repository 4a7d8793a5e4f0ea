"""Single-instruction bit counts for kernels. Each takes any integer, and returns an int64."""

from collections.abc import Callable
from typing import Any, cast

from numba.core import cgutils, types
from numba.extending import intrinsic


def _bit_count(emit: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    def typed(_context: Any, word: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            count = emit(builder, arguments[0])
            return context.cast(builder, count, word, types.int64)

        return (types.int64(word), generate) if isinstance(word, types.Integer) else None

    return cast(Callable[[Any], int], intrinsic(typed))


count_ones = _bit_count(lambda builder, word: builder.ctpop(word))
# The false flag has these two give the word's width for zero, where LLVM may give anything.
trailing_zeros = _bit_count(lambda builder, word: builder.cttz(word, cgutils.false_bit))
leading_zeros = _bit_count(lambda builder, word: builder.ctlz(word, cgutils.false_bit))
