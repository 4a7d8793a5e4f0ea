"""Sixteen 32-bit words that a kernel treats as one value: a whole field in a vector register.

numba has no vector type, so this file teaches it LLVM's, which LLVM maps onto whatever the
processor has. Lanes take `& | ^ + - * << >> ~`, with each other or with an integer on the right;
shifts must be under 32. Each function's body is its meaning in NumPy, and its decorator gives its
compiled form.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])
Lanes = NDArray[Any]
Words = NDArray[np.uint32]

LANES = 16
_WORD = ir.IntType(32)
_VECTOR = ir.VectorType(_WORD, LANES)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(cast(Any, models.PrimitiveModel)):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _compiled_as(
    result: Any, parameters: tuple[Any, ...], emit: Callable[..., Any]
) -> Callable[[F], F]:
    """In kernels, a call is replaced by `emit(builder, *arguments)`.

    Integers reach `emit` as 32-bit words. An array and the index after it arrive as one pointer.
    """

    def register(function: F) -> F:
        def typer(*given: Any) -> Any:
            fits = len(given) == len(parameters) and all(map(isinstance, given, parameters))
            return result if fits and all(map(_holds_words, given)) else None

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            typed = list(zip(signature.args, values, strict=True))
            arguments = []
            if types.Array in parameters:
                array, index, *typed = typed
                arguments.append(_pointer(context, builder, array, index))
            for kind, value in typed:
                if kind != _lanes:
                    value = context.cast(builder, value, kind, types.uint32)
                arguments.append(value)
            made = emit(builder, *arguments)
            if result == types.none:
                return context.get_dummy_value()
            return builder.zext(made, ir.IntType(64)) if result == types.int64 else made

        # numba reads a typer's signature, so it must have the right number of parameters.
        typers: Any = [lambda a: typer(a), lambda a, b: typer(a, b), lambda a, b, c: typer(a, b, c)]
        type_callable(function)(lambda _context: typers[len(parameters) - 1])
        lower_builtin(function, *parameters)(lower)
        return function

    return register


def _holds_words(kind: Any) -> bool:
    return not isinstance(kind, types.Array) or (kind.dtype == types.uint32 and kind.layout == "C")


def _pointer(context: Any, builder: Any, array: tuple[Any, Any], index: tuple[Any, Any]) -> Any:
    words = context.make_array(array[0])(context, builder, array[1])
    start = context.cast(builder, index[1], index[0], types.intp)
    if context.enable_boundscheck:
        for end in (start, builder.add(start, start.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, end, words.nitems)
    return builder.bitcast(builder.gep(words.data, [start]), _VECTOR.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, _VECTOR(order))


def _splat(builder: Any, word: Any) -> Any:
    single = builder.insert_element(_VECTOR(ir.Undefined), word, _WORD(0))
    return _shuffle(builder, single, single, [0] * LANES)


def _llvm(name: str, result: Any) -> Callable[..., Any]:
    def emit(builder: Any, *vectors: Any) -> Any:
        kind = ir.FunctionType(result, [_VECTOR] * len(vectors))
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}i32")
        return builder.call(function, vectors)

    return emit


def _nonzero(builder: Any, lanes: Any) -> Any:
    return builder.bitcast(builder.icmp_unsigned("!=", lanes, _VECTOR(None)), ir.IntType(LANES))


def _load(builder: Any, pointer: Any) -> Any:
    return builder.load(pointer, align=4)


def _store(builder: Any, pointer: Any, lanes: Any) -> Any:
    return builder.store(lanes, pointer, align=4)


def _left_neighbours(builder: Any, lanes: Any, edge: Any) -> Any:
    return _shuffle(builder, _splat(builder, edge), lanes, [*range(LANES - 1, 2 * LANES - 1)])


def _right_neighbours(builder: Any, lanes: Any, edge: Any) -> Any:
    return _shuffle(builder, lanes, _splat(builder, edge), [*range(1, LANES + 1)])


_maximum = _llvm("smax", _VECTOR)
_minimum = _llvm("smin", _VECTOR)


def _pooled(builder: Any, lanes: Any) -> Any:
    """The halves are ORed, and then each lane with its partners 4, 2 and 1 away."""

    def picked(vector: Any, order: list[int]) -> Any:
        return builder.shuffle_vector(vector, vector, ir.VectorType(_WORD, len(order))(order))

    half = [*range(LANES // 2)]
    pool = builder.or_(picked(lanes, half), picked(lanes, [len(half) + at for at in half]))
    for gap in (4, 2, 1):
        pool = builder.or_(pool, picked(pool, [at ^ gap for at in half]))
    return picked(pool, 2 * half)


def _bit_lengths(builder: Any, lanes: Any) -> Any:
    """By a float's exponent, since many processors cannot count a vector's leading zeros."""
    # With a 0 after its first 1, a word cannot round up to the next power of two.
    sparse = builder.and_(lanes, builder.not_(builder.lshr(lanes, _VECTOR(1))))
    floats = builder.sitofp(sparse, ir.VectorType(ir.FloatType(), LANES))
    sign_and_exponent = builder.lshr(builder.bitcast(floats, _VECTOR), _VECTOR(23))
    lengths = builder.sub(sign_and_exponent, _VECTOR(126))  # 1.0 has the exponent 127
    return _minimum(builder, _maximum(builder, lengths, _VECTOR(0)), _VECTOR(32))


def _register_operator(name: str, instruction: str) -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        if right.type != _VECTOR:
            right = _splat(builder, right)
        return getattr(builder, instruction)(left, right)

    for function in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")):
        for right in (_LanesType, types.Integer):
            _compiled_as(_lanes, (_LanesType, right), emit)(function)


_INSTRUCTIONS = {
    "and": "and_",
    "or": "or_",
    "xor": "xor",
    "add": "add",
    "sub": "sub",
    "mul": "mul",
    "lshift": "shl",
    "rshift": "lshr",
}
for _name, _instruction in _INSTRUCTIONS.items():
    _register_operator(_name, _instruction)
_compiled_as(_lanes, (_LanesType,), lambda builder, lanes: builder.not_(lanes))(operator.invert)


@_compiled_as(_lanes, (types.Array, types.Integer), _load)
def load(words: Words, start: int) -> Lanes:
    return words.reshape(-1)[start : start + LANES].copy()


@_compiled_as(types.none, (types.Array, types.Integer, _LanesType), _store)
def store(words: Words, start: int, lanes: Lanes) -> None:
    words.reshape(-1)[start : start + LANES] = lanes


@_compiled_as(_lanes, (types.Integer,), _splat)
def splat(word: int) -> Lanes:
    return np.full(LANES, word, np.uint32)


@_compiled_as(_lanes, (_LanesType, types.Integer), _left_neighbours)
def left_neighbours(lanes: Lanes, edge: int) -> Lanes:
    return np.array([edge, *lanes[:-1]], np.uint32)


@_compiled_as(_lanes, (_LanesType, types.Integer), _right_neighbours)
def right_neighbours(lanes: Lanes, edge: int) -> Lanes:
    return np.array([*lanes[1:], edge], np.uint32)


@_compiled_as(_lanes, (_LanesType, _LanesType), _maximum)
def maximum(first: Lanes, second: Lanes) -> Lanes:
    """The greater in each lane, as signed numbers."""
    return np.maximum(first.astype(np.int32), second.astype(np.int32)).astype(np.uint32)


@_compiled_as(_lanes, (_LanesType, _LanesType), _minimum)
def minimum(first: Lanes, second: Lanes) -> Lanes:
    """The lesser in each lane, as signed numbers."""
    return np.minimum(first.astype(np.int32), second.astype(np.int32)).astype(np.uint32)


@_compiled_as(_lanes, (_LanesType,), _pooled)
def pooled(lanes: Lanes) -> Lanes:
    """`in_any` in every lane, without the slow trip through an ordinary register."""
    return splat(in_any(lanes))


@_compiled_as(_lanes, (_LanesType,), _llvm("ctpop", _VECTOR))
def bit_counts(lanes: Lanes) -> Lanes:
    return np.bitwise_count(lanes).astype(np.uint32)


@_compiled_as(_lanes, (_LanesType,), _bit_lengths)
def bit_lengths(lanes: Lanes) -> Lanes:
    return np.array([int(word).bit_length() for word in lanes], np.uint32)


@_compiled_as(types.int64, (_LanesType,), _nonzero)
def nonzero(lanes: Lanes) -> int:
    """A mask with bit x set where lane x is not 0."""
    return sum(1 << x for x, word in enumerate(lanes) if word)


@_compiled_as(types.int64, (_LanesType,), _llvm("vector.reduce.or", _WORD))
def in_any(lanes: Lanes) -> int:
    """The bits that are set in any lane."""
    return int(np.bitwise_or.reduce(lanes))


@_compiled_as(types.int64, (_LanesType,), _llvm("vector.reduce.and", _WORD))
def in_all(lanes: Lanes) -> int:
    """The bits that are set in every lane."""
    return int(np.bitwise_and.reduce(lanes))


@_compiled_as(types.int64, (_LanesType,), _llvm("vector.reduce.add", _WORD))
def total(lanes: Lanes) -> int:
    return int(lanes.sum(dtype=np.uint32))
