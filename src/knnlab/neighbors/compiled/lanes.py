"""A Numba type for many float32 values held in vector registers.

Numba vectorises only innermost loops, and keeps their sums in memory. With this type a kernel
keeps a whole tile of sums in registers. LLVM maps it to whatever the processor has.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, register_model

_features = getattr(config, "CPU_FEATURES", None)
_features = get_host_cpu_features() if _features is None else _features
LANES = 64 if "+avx512f" in _features else 16
"""As many as let four sums and their operands fit in the registers."""

intrinsic: Any = extending.intrinsic  # it takes the first argument away, which mypy cannot see

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


def aligned(*shape: int) -> np.ndarray:
    """An empty float32 array whose vectors do not straddle cache lines."""
    spare = np.empty(math.prod(shape) + 16, dtype=np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: len(spare) - 16].reshape(shape)


class LanesType(types.Type):
    pass


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: LanesType) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


_lanes = LanesType("lanes")


def _instruction(signature: Any, emit: Callable[..., Any]) -> tuple[Any, Any]:
    return signature, lambda context, builder, _, arguments: emit(builder, *arguments)


def _call(builder: Any, name: str, result: Any, *operands: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, operands, **options)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    cells = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(cells, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """`array.flat[start : start + LANES]` of a contiguous float32 array, unchecked."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(array, types.intp), emit


@intrinsic
def load_first(_: Any, array: Any, start: Any, count: Any) -> Any:
    """As `load`, but only the first `count` lanes are read, and the rest are 0."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        bits = builder.lshr(word(-1), builder.sub(word(64), arguments[2]))
        flags = ir.VectorType(ir.IntType(1), LANES)
        mask = builder.bitcast(builder.trunc(bits, ir.IntType(LANES)), flags)
        address = _address(context, builder, signature, arguments)
        operands = address, ir.IntType(32)(4), mask, _VECTOR(None)
        return _call(builder, f"masked.load.v{LANES}f32.p0", _VECTOR, *operands)

    return _lanes(array, types.intp, types.intp), emit


@intrinsic
def store(_: Any, array: Any, start: Any, values: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(builder: Any, number: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _instruction(_lanes(types.float32), emit)


@intrinsic
def clamp(_: Any, values: Any, low: Any, high: Any) -> Any:
    """The nearest to `values` between `low` and `high`."""

    def emit(builder: Any, values: Any, low: Any, high: Any) -> Any:
        raised = builder.select(builder.fcmp_ordered(">", values, low), values, low)
        return builder.select(builder.fcmp_ordered("<", raised, high), raised, high)

    return _instruction(_lanes(_lanes, _lanes, _lanes), emit)


@intrinsic
def add_square(_: Any, total: Any, a: Any, b: Any) -> Any:
    """`total + (a - b) ** 2`"""

    def emit(builder: Any, total: Any, a: Any, b: Any) -> Any:
        gap = builder.fsub(a, b)
        return _call(builder, f"fmuladd.v{LANES}f32", _VECTOR, gap, gap, total)

    return _instruction(_lanes(_lanes, _lanes, _lanes), emit)


@intrinsic
def add_gap(_: Any, total: Any, a: Any, b: Any) -> Any:
    """`total + abs(a - b)`"""

    def emit(builder: Any, total: Any, a: Any, b: Any) -> Any:
        return builder.fadd(total, _call(builder, f"fabs.v{LANES}f32", _VECTOR, builder.fsub(a, b)))

    return _instruction(_lanes(_lanes, _lanes, _lanes), emit)


@intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of the lanes, in any order."""

    def emit(builder: Any, values: Any) -> Any:
        name, number = f"vector.reduce.fadd.v{LANES}f32", ir.FloatType()
        return _call(builder, name, number, number(-0.0), values, fastmath=["reassoc"])

    return _instruction(types.float32(_lanes), emit)


@intrinsic
def at_most(_: Any, a: Any, b: Any) -> Any:
    """A mask whose bit i is set where lane i of `a` is at most that of `b`."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return _instruction(types.int64(_lanes, _lanes), emit)


@intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    return _instruction(types.int64(types.int64), ir.IRBuilder.ctpop)


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest set bit, of which there must be one."""
    return _instruction(
        types.int64(types.int64), lambda builder, bits: builder.cttz(bits, cgutils.true_bit)
    )
