"""Sixteen floats as one value in Numba kernels. LLVM maps them onto whatever vectors the CPU has.

A feature cell has sixteen channels, so a cell is one value, and a correlation keeps its sums in
registers, which Numba's own vectoriser does not manage. Arrays must be contiguous float32, and are
indexed by cell without bounds checks.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from keytrack_tracker.tracking.kernels.cache import KernelCache

LANES = 16

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)
_FLAGS = ("contract", "reassoc", "nsz", "arcp")  # Sums may be reordered, but infinity keeps its meaning.
_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Numba's `njit` without the GIL, cached until the function's module or any that it imports changes."""
    compiled: Any = njit(nogil=True, fastmath=set(_FLAGS), error_model="numpy")(function)
    compiled._cache = KernelCache(function)  # type: ignore[no-untyped-call]
    return cast(_Function, compiled)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_vector = _VectorType()


@register_model(_VectorType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)  # type: ignore[no-untyped-call]


def _address(context: Any, builder: Any, kind: Any, array: Any, cell: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [builder.mul(cell, cell.type(LANES))]), _VECTOR.as_pointer())


def _as_vector(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _vector:
        return value
    first = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float32), _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))


def _holds_cells(array: Any) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


def _load(_: Any, array: Any, cell: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, *args), align=4, typ=_VECTOR)

    return (_vector(array, types.intp), emit) if _holds_cells(array) else None


def _store(_: Any, array: Any, cell: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)

    return (types.void(array, types.intp, _vector), emit) if _holds_cells(array) else None


def _broadcast(_: Any, value: Any) -> Any:
    return _vector(value), lambda context, builder, signature, args: _as_vector(
        context, builder, value, *args
    )


def _reduce_sum(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_FLOAT, [_FLOAT, _VECTOR])
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        add = cast(Any, cgutils).get_or_insert_function(builder.module, kind, name)
        return builder.call(add, [_FLOAT(0), *args], fastmath=_FLAGS)

    return types.float32(_vector), emit


def shuffle(order: list[int]) -> Any:
    """Makes a function for kernels whose result has lane `order[i]` of its argument in lane i."""

    def lower(_: Any, value: Any) -> Any:
        indices = ir.VectorType(_INT, LANES)(order)
        return _vector(_vector), lambda context, builder, signature, args: builder.shuffle_vector(
            *args * 2, indices
        )

    return intrinsic(lower)


def _define(function: Any, instruction: Callable[[Any, Any, Any], Any]) -> None:
    """Makes `function` work lane by lane, on two such values or on one and a number."""

    def lower(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            first, second = (
                _as_vector(context, builder, left, args[0]),
                _as_vector(context, builder, right, args[1]),
            )
            return instruction(builder, first, second)

        return _vector(left, right), emit

    apply: Any = intrinsic(lower)
    overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if _vector in (a, b) else None)


load: Any = intrinsic(_load)  # load(array, cell)
store: Any = intrinsic(_store)  # store(array, cell, value)
broadcast: Any = intrinsic(_broadcast)  # broadcast(number)
reduce_sum: Any = intrinsic(_reduce_sum)  # reduce_sum(value), the sum of its lanes


def maximum(a: Any, b: Any) -> Any:
    return np.maximum(a, b)


def minimum(a: Any, b: Any) -> Any:
    return np.minimum(a, b)


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FLAGS))
_define(operator.iadd, lambda builder, a, b: builder.fadd(a, b, flags=_FLAGS))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FLAGS))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FLAGS))
_define(maximum, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(minimum, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
