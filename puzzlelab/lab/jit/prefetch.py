"""A hint for kernels: `prefetch(array, at)` starts to bring an item into the cache. It never faults."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

_READ, _KEEP_CLOSE, _DATA = 0, 3, 1


def _typed(_context: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        item = builder.gep(
            context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]]
        )
        values = [
            builder.bitcast(item, cgutils.voidptr_t),
            *map(cgutils.int32_t, (_READ, _KEEP_CLOSE, _DATA)),
        ]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), values
        )

    return types.void(array, types.int64), generate


prefetch = cast(Callable[[Any, int], None], intrinsic(_typed))
