"""The decorators that compile hot loops."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, overload

import numba
from numba.extending import register_jitable

from puzzlelab.lab.jit.cache import attach_cache

F = TypeVar("F", bound=Callable[..., Any])

KERNELS: list[Any] = []


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(*, allocates: bool = False, gil: bool = False) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, *, allocates: bool = False, gil: bool = False) -> Any:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk.

    Call it with one signature only: numba numbers its cache files without a lock. Unless it
    `allocates`, it cannot make or copy arrays, and in return pays for no reference counting.
    """
    if function is None:
        return partial(kernel, allocates=allocates, gil=gil)
    options = {"nogil": not gil, "no_cfunc_wrapper": True, **_options(allocates)}
    compiled = numba.njit(function, **options)
    if compiled is not function:  # NUMBA_DISABLE_JIT hands the function back
        attach_cache(compiled, function)
        KERNELS.append(compiled)
    return compiled


@overload
def helper(function: F, /) -> F: ...
@overload
def helper(*, allocates: bool = False, inline: bool = True) -> Callable[[F], F]: ...
def helper(function: Any = None, /, *, allocates: bool = False, inline: bool = True) -> Any:
    """Mark a function that is compiled into the kernels that call it, and is Python elsewhere."""
    register = register_jitable(forceinline=inline, **_options(allocates))
    return register if function is None else register(function)


def _options(allocates: bool) -> dict[str, Any]:
    return {"error_model": "numpy", "_nrt": allocates}
