"""Calls from a kernel to code that it was not compiled with.

numba can't cache a kernel that is given a function. So it is given the function's address, as an
integer, and keeps its one signature and its place on disk. The call follows numba's own convention
and not C's, so it takes arrays and tuples, and an exception passes up through the kernel.

An address means nothing in another process: pickle what it was made from.
"""

import ctypes
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


class Interface:
    """The types of a family of compiled functions, given by an example of each value.

    In a kernel, the function that `caller()` returns is used as `call(address, (a, b, ...))`.
    """

    def __init__(self, result: object, *arguments: object) -> None:
        self._signature = numba.typeof(result)(*map(numba.typeof, arguments))

    def address(self, function: Any) -> int:
        """Compile a kernel or another numba function, or load it, and say where it starts."""
        function.compile(self._signature)
        compiled = function.overloads[self._signature.args]
        return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))

    def caller(self, *, on_error: float | None = None) -> Callable[[int, tuple[Any, ...]], Any]:
        """With `on_error`, a call that raises gives that number instead.

        Nothing is converted: pass the examples' types, though a writable array may stand for a
        read-only one.
        """
        result, parameters = self._signature.return_type, self._signature.args

        def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            arguments = cgutils.unpack_tuple(builder, values[1])
            convention = context.call_conv
            kind = convention.get_function_type(result, parameters)
            function = builder.inttoptr(values[0], kind.as_pointer())
            status, made = convention.call_function(
                builder, function, result, parameters, arguments
            )
            if on_error is not None:
                return builder.select(status.is_error, made.type(on_error), made)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return made

        def typed(_context: Any, _address: Any, arguments: Any) -> Any:
            return result(types.intp, arguments), generate

        return cast(Callable[[int, tuple[Any, ...]], Any], intrinsic(typed))


def handle_of(function: Callable[[bytes], int], *numbers: float) -> Bytes:
    """A Python function as an array for `call_python`. The array keeps the function alive.

    Viewed as float64, it has the `numbers` from item 1 on.
    """
    slots = (ctypes.py_object * (1 + len(numbers)))(ctypes.py_object(function))
    handle: Bytes = np.frombuffer(memoryview(slots), np.uint8)
    handle.view(np.float64)[1:] = numbers
    return handle


def _call_python(_context: Any, handle: Any, message: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        pointer = context.make_array(handle)(context, builder, values[0]).data
        function = builder.load(builder.bitcast(pointer, python.pyobj.as_pointer()))
        sent = context.make_array(message)(context, builder, values[1])
        start = builder.bitcast(sent.data, cgutils.voidptr_t)

        gil = python.gil_ensure()
        text = python.bytes_from_string_and_size(start, builder.mul(sent.nitems, sent.itemsize))
        answer = python.call_function_objargs(function, [text])
        python.decref(text)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
            python.gil_release(gil)
            context.call_conv.return_exc(builder)
        number = python.long_as_longlong(answer)
        python.decref(answer)
        python.gil_release(gil)
        return number

    return types.int64(handle, message), generate


# call_python(handle, message) takes the GIL, and gives the function a contiguous array's bytes.
call_python = cast(Callable[[Bytes, NDArray[Any]], int], intrinsic(_call_python))
