"""Working space on a kernel's own stack, for helpers whose callers have none to hand them."""

from typing import Any, cast

import numpy as np
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from puzzlelab.lab.jit.simd import LANES, Words

_WORDS = cast(Any, types).Array(types.uint32, 1, "C")


def spare_words(count: int) -> Words:
    """An unset array of a constant size. It must not outlive the function that asks for it."""
    return np.empty(count, np.uint32)


@type_callable(spare_words)
def _typed(_context: Any) -> Any:
    return lambda count: _WORDS if isinstance(count, types.IntegerLiteral) else None


@lower_builtin(spare_words, types.IntegerLiteral)  # type: ignore[untyped-decorator]
def _lowered(context: Any, builder: Any, signature: Any, _values: Any) -> Any:
    count = signature.args[0].literal_value
    with builder.goto_entry_block():
        data = builder.alloca(cgutils.int32_t, count)
    data.align = 4 * LANES
    array = context.make_array(_WORDS)(context, builder)
    size, stride = (context.get_constant(types.intp, number) for number in (count, 4))
    layout = {"shape": [size], "strides": [stride], "itemsize": stride}
    context.populate_array(array, data=data, meminfo=None, **layout)
    return array._getvalue()
