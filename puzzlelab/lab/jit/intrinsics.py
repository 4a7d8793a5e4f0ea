"""Single-instruction bit counts for kernels. Each returns an int64, whatever integer it is given."""

from collections.abc import Callable
from typing import Any, cast

from numba.core import types
from numba.extending import intrinsic


def _bit_count(emit: Callable[[Any, Any, Any], Any]) -> Callable[[Any], int]:
    def typed(_context: Any, word: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            count = emit(builder, arguments[0], context.get_constant(types.boolean, False))
            return context.cast(builder, count, word, types.int64)

        return (types.int64(word), generate) if isinstance(word, types.Integer) else None

    return cast(Callable[[Any], int], intrinsic(typed))


count_ones = _bit_count(lambda builder, word, _: builder.ctpop(word))
# Of zero, these two give the word's width.
trailing_zeros = _bit_count(
    lambda builder, word, zero_is_undefined: builder.cttz(word, zero_is_undefined)
)
leading_zeros = _bit_count(
    lambda builder, word, zero_is_undefined: builder.ctlz(word, zero_is_undefined)
)
