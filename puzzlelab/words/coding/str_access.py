"""Reading a Python list of str inside a kernel.

An object is passed as its address, `id(object)`. The kernel must hold the GIL, and its caller must
keep the list alive. CPython's stable C API finds each item. It can check the type and copy out the
characters too, but that costs more than a look-up, so a plain str in a proven layout is read in place.
"""

import ctypes
import sys
import sysconfig
from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np
from numba.core import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from puzzlelab.errors import InputError
from puzzlelab.lab import checks
from puzzlelab.lab.jit.decorators import helper
from puzzlelab.words.rules import MAX_LENGTH

ALL_READ = -1
NO_CHARACTER = sys.maxunicode + 1
HAS_GIL = not sysconfig.get_config_var("Py_GIL_DISABLED")
LENGTH_AT = object.__basicsize__
TYPE_AT = LENGTH_AT - ctypes.sizeof(
    ctypes.c_void_p
)  # the stable ABI ends every object's header with its type
FLAGS_AT = LENGTH_AT + 2 * ctypes.sizeof(
    ctypes.c_ssize_t
)  # a str's flags follow its length and hash

_external = cast(Any, types.ExternalFunction)
_list_item = _external("PyList_GetItem", types.intp(types.intp, types.intp))
_length = _external("PyUnicode_GetLength", types.intp(types.intp))
_copy = _external("PyUnicode_AsUCS4", types.intp(types.intp, types.uintp, types.intp, types.intc))
_clear_error = _external("PyErr_Clear", types.void())


def learn_layouts(flags_at: int) -> NDArray[np.uint8]:
    """For each value of a str's byte of flags, where its characters start and their width; 0, 0 to copy them.

    CPython promises no layout, so this build's is learnt from samples. None is trusted unless each form
    of str keeps one value of the flags at every length, and each value means one layout.
    """
    unknown, layouts = np.zeros((256, 2), np.uint8), dict[int, tuple[int, int]]()
    if not HAS_GIL or sys.byteorder != "little":
        return unknown
    forms: list[Callable[[str], str]] = [str, sys.intern, type("Subclass", (str,), {})]
    for form, (letter, width) in product(forms, {"q": 1, "é": 1, "ж": 2, "🧩": 4}.items()):
        samples = [form(f"~{letter * length}~") for length in (1, 2, 7, 30, MAX_LENGTH)]
        (flags, layout), *others = {
            (_bytes_of(text, flags_at, 1)[0], _layout(text, width)) for text in samples
        }
        if others or layouts.setdefault(flags, layout) != layout:
            return unknown
    known = unknown.copy()
    known[list(layouts)] = list(layouts.values())
    return known


def _bytes_of(text: str, start: int, size: int) -> bytes:
    return ctypes.string_at(id(text) + start, size)


def _layout(text: str, width: int) -> tuple[int, int]:
    """Where the characters start, and their width, if they and a zero end the object and its length is in place."""
    characters = np.array([*map(ord, text), 0], f"u{width}").tobytes()
    start = sys.getsizeof(text) - len(characters)
    length = ctypes.c_ssize_t.from_address(id(text) + LENGTH_AT).value
    inside = type(text) is str and length == len(text) and 4 <= start <= str.__basicsize__
    return (
        (start, width)
        if inside and _bytes_of(text, start, len(characters)) == characters
        else (0, 0)
    )


LAYOUTS = learn_layouts(FLAGS_AT)


class Texts(NamedTuple):
    """A list, and how to read it. The layouts are no constant, since cached kernels may meet another build."""

    address: int
    flags_at: int
    str_type: int
    layouts: NDArray[np.uint8]
    copies: NDArray[np.uint32]


class Text(NamedTuple):
    """A str's length, the address of its characters, and the bytes in each."""

    length: int
    characters: int
    width: int


def texts_of(strings: list[str]) -> Texts:
    """The list as a kernel takes it, with room to copy two strings."""
    return Texts(id(strings), FLAGS_AT, id(str), LAYOUTS, np.empty((2, MAX_LENGTH), np.uint32))


def _load(_context: Any, _address: Any, kind: Any) -> Any:
    """The number of a NumPy integer type that is stored at an address."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(
            builder.inttoptr(arguments[0], context.get_value_type(kind.dtype).as_pointer()), align=1
        )

    return kind.dtype(types.intp, kind), generate


_peek = cast(Callable[[int, type], int], intrinsic(_load))


@helper
def text_at(texts: Texts, index: int) -> Text:
    """An item, with a negative length if it is no str. One longer than any word reads as a NO_CHARACTER.

    It stays valid while the next item is read, and no longer.
    """
    address = _list_item(texts.address, index)
    if address and _peek(address + TYPE_AT, np.intp) == texts.str_type:
        layout = texts.layouts[_peek(address + texts.flags_at, np.uint8)]
        length = _peek(address + LENGTH_AT, np.intp)
        if layout[1] and length <= MAX_LENGTH:
            return Text(length, address + layout[0], np.intp(layout[1]))  # type: ignore[arg-type]
    length, copy = _length(address) if address else -1, texts.copies[index & 1]
    if length < 0:
        _clear_error()
    elif length > MAX_LENGTH:
        length, copy[0] = 1, NO_CHARACTER
    else:
        _copy(address, copy.ctypes.data, MAX_LENGTH, np.int32(0))
    return Text(length, np.intp(copy.ctypes.data), np.intp(4))  # type: ignore[arg-type]


@helper
def point_at(text: Text, position: int) -> int:
    """`ord(text[position])`: the top of the four bytes that end with it, whatever its width."""
    return _peek(text.characters + (position + 1) * text.width - 4, np.uint32) >> (
        32 - 8 * text.width
    )


def check_read(strings: list[str], stopped_at: int) -> None:
    """Raise for a kernel that returned the index of an item that is no str, instead of ALL_READ."""
    if stopped_at >= len(strings):
        raise InputError("the list of queries got shorter while it was being read")
    if stopped_at != ALL_READ:
        raise InputError(
            f"queries[{stopped_at}] must be a str, not {checks.brief(strings[stopped_at])}"
        )
