"""Compiling a user's function, so that it can neither crash Python nor hold it for ever.

numba's bounds checks leave out `.flat`, and its loops never look for an interrupt. A compiler pass
of ours mends both. It also refuses random numbers, which no seed of ours would govern.
"""

import ctypes
import time
from contextlib import suppress
from random import Random
from typing import Any

import numba
import numpy as np
from numba.core import compiler, errors, ir, sigutils, types
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import overload_attribute

LOOP_SECONDS = 0.25  # of its thread's processor time, so that a busy machine changes nothing
UNTIMED_TURNS = 1000  # reading the clock takes the GIL, so it is done only as the turns double
_thread_time = ctypes.CFUNCTYPE(ctypes.c_double)(time.thread_time)

overload_attribute(types.Array, "checked_flat")(lambda array: lambda array: array.ravel())


def _time_loop(blocks: dict[int, Any], loop: Any) -> None:
    """Have each turn call `turn`, which raises `TimeoutError` with the loop's file and line."""
    header = blocks[loop.header]
    place = min((blocks[label].terminator.loc for label in loop.body), key=lambda at: at.line)
    file, line = place.filename, place.line

    def turn(state: tuple[int, float]) -> tuple[int, float]:
        turns, deadline = state
        if turns > UNTIMED_TURNS and turns & turns - 1 == 0:
            deadline = deadline or _thread_time() + LOOP_SECONDS
            if _thread_time() > deadline:
                raise TimeoutError(file, line)
        return turns + 1, deadline

    state, callee = (header.scope.make_temp(place) for _ in range(2))
    for label in loop.entries:
        blocks[label].insert_before_terminator(ir.Assign(ir.Const((0, 0.0), place), state, place))
    header.prepend(ir.Assign(ir.Expr.call(callee, [state], (), place), state, place))
    header.prepend(ir.Assign(ir.Global("turn", numba.njit(turn), place), callee, place))


@register_pass(mutates_CFG=False, analysis_only=False)
class _Guards(FunctionPass):
    _name = "puzzlelab_guards"

    def __init__(self) -> None:  # abstract in numba
        super().__init__()  # type: ignore[no-untyped-call]

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        for block in blocks.values():
            for member in block.find_exprs("getattr"):
                if member.attr == "flat":
                    member.attr = "checked_flat"
            for call in block.find_exprs("call"):
                with suppress(errors.ConstantInferenceError, AttributeError):
                    owner = state.func_ir.infer_constant(call.func).__self__
                    if isinstance(owner, Random | np.random.RandomState):
                        raise errors.UnsupportedError("it draws random numbers", call.loc)
        for loop in compute_cfg_from_blocks(blocks).loops().values():
            if not any(blocks[loop.header].find_exprs("iternext")):  # which a `for` has
                _time_loop(blocks, loop)
        return True


class _Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_Guards, InlineClosureLikes)
        passes.finalize()
        return [passes]


def signatures_of(function: Any) -> list[str]:
    """Those that were given to its `@njit`, or noted on a plain function as `signatures`."""
    if getattr(function, "_can_compile", True):
        return list(vars(function).get("signatures", ()))
    return [f"{each.return_type!r}{each.args!r}" for each in function.nopython_signatures]


def user_jit(function: Any) -> Any:
    """As `numba.njit`. Where a signature has arrays, they may be read-only if the code allows."""
    compiled = numba.njit(function, boundscheck=True, nogil=True, pipeline_class=_Compiler)
    for signature in signatures_of(function):
        kinds, result = sigutils.normalize_signature(signature)
        wider = [k.copy(readonly=True) if isinstance(k, types.Array) else k for k in kinds]
        try:
            compiled.compile(result(*wider))
        except errors.TypingError:
            compiled.compile(signature)
    compiled.disable_compile(bool(compiled.signatures))
    return compiled
