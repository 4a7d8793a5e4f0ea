"""Raw memory for kernels, with no checks at all.

`prefetch(array, at)` starts to bring an item into the cache. It never faults.
`peek(address, np.uint32)` is the number of that NumPy type which is stored at an address.
`c_function` declares a function of the running process, such as one of CPython's C API.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

_READ, _KEEP_CLOSE, _DATA = 0, 3, 1


def _prefetch(_context: Any, array: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        first = context.make_array(array)(context, builder, arguments[0]).data
        item = builder.bitcast(builder.gep(first, [arguments[1]]), cgutils.voidptr_t)
        values = [item, *map(cgutils.int32_t, (_READ, _KEEP_CLOSE, _DATA))]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, values)

    return types.void(array, types.int64), generate


def _peek(_context: Any, _address: Any, kind: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        pointer_type = context.get_value_type(kind.dtype).as_pointer()
        return builder.load(builder.inttoptr(arguments[0], pointer_type), align=1)

    return kind.dtype(types.intp, kind), generate


prefetch = cast(Callable[[Any, int], None], intrinsic(_prefetch))
peek = cast(Callable[[int, type], int], intrinsic(_peek))


def c_function(name: str, result: str, *parameters: str) -> Any:
    """A C function that kernels can call. Its types go by numba's names: "intp", "void"…"""
    signature = getattr(types, result)(*(getattr(types, kind) for kind in parameters))
    return cast(Any, types.ExternalFunction)(name, signature)
