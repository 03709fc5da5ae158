"""Vector instructions for the kernels, written in LLVM's own terms.

Numba vectorises only innermost loops, and keeps their sums in memory. These keep a whole tile of
sums in registers, and LLVM maps them to whatever the processor has. All arrays are contiguous
float32, and no index is checked.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features

_features = getattr(config, "CPU_FEATURES", None)
_features = get_host_cpu_features() if _features is None else _features
LANES = 64 if "+avx512bw" in _features else 16
"""As many float32 values as let four sums and their operands fit in the registers."""

ROW_STEP = 8  # a sketch is padded with zeros to a multiple of this many columns

intrinsic: Any = extending.intrinsic  # it takes the first argument away, which mypy cannot see

_FLOAT, _INT16, _INT32, _INT64 = ir.FloatType(), ir.IntType(16), ir.IntType(32), ir.IntType(64)
_FLOATS, _INTS = ir.VectorType(_FLOAT, LANES), ir.VectorType(_INT32, LANES)


def aligned(*shape: int) -> np.ndarray:
    """An empty float32 array whose vectors do not straddle cache lines."""
    spare = np.empty(math.prod(shape) + 16, dtype=np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: len(spare) - 16].reshape(shape)


class _Emitter(NamedTuple):
    """LLVM's builder of instructions, with the few that it lacks."""

    b: Any

    def call(self, name: str, result: Any, *operands: Any, **options: Any) -> Any:
        kind = operands[-1].type
        suffix = f"v{kind.count}{kind.element.intrinsic_name}"
        signature = ir.FunctionType(result, [operand.type for operand in operands])
        function = cgutils.get_or_insert_function(self.b.module, signature, f"llvm.{name}.{suffix}")
        return self.b.call(function, operands, **options)

    def at(self, array: Any, line: Any, width: Any, column: Any, kind: Any = _FLOAT) -> Any:
        """The address of `array.flat[line * width + column]`, as that of a `kind`."""
        place = self.b.add(self.b.mul(line, width), column)
        return self.b.bitcast(self.b.gep(array, [place]), kind.as_pointer())

    def line(self, array: Any, line: Any, kind: Any = _FLOATS) -> Any:
        return self.b.load(self.at(array, line, _INT64(kind.count), _INT64(0), kind), align=4)

    def splat(self, number: Any) -> Any:
        first = self.b.insert_element(ir.VectorType(number.type, LANES)(None), number, _INT32(0))
        return self.b.shuffle_vector(first, first, _INTS(None))

    def at_most(self, a: Any, b: Any) -> Any:
        return self.b.zext(
            self.b.bitcast(self.b.fcmp_ordered("<=", a, b), ir.IntType(LANES)), _INT64
        )

    def sums(self, count: Any, starts: list[Any], step: Callable[..., list[Any]]) -> list[Any]:
        """`for j in range(count): totals = step(j, totals)`"""
        places = [cgutils.alloca_once_value(self.b, start) for start in starts]
        with cgutils.for_range(self.b, count) as loop:
            totals = step(loop.index, [self.b.load(place) for place in places])
            for total, place in zip(totals, places, strict=True):
                self.b.store(total, place)
        return [self.b.load(place) for place in places]


def _square(e: _Emitter, total: Any, a: Any, b: Any) -> Any:
    difference = e.b.fsub(a, b)
    return e.call("fmuladd", a.type, difference, difference, total)


def _absolute(e: _Emitter, total: Any, a: Any, b: Any) -> Any:
    return e.b.fadd(total, e.call("fabs", a.type, e.b.fsub(a, b)))


_HALVES, _WIDENED = ir.VectorType(_INT16, 2 * LANES), ir.VectorType(_INT32, 2 * LANES)


def _add_pairs(e: _Emitter, total: Any, terms: Any) -> Any:
    even, odd = (
        e.b.shuffle_vector(terms, terms, _INTS(list(range(i, 2 * LANES, 2)))) for i in (0, 1)
    )
    return e.b.add(total, e.b.add(even, odd))


def _product(e: _Emitter, total: Any, a: Any, b: Any) -> Any:
    """Each lane holds two 16-bit columns. Processors multiply and add both in one instruction."""
    a, b = (e.b.sext(e.b.bitcast(pairs, _HALVES), _WIDENED) for pairs in (a, b))
    return _add_pairs(e, total, e.b.mul(a, b))


def _minimum(e: _Emitter, total: Any, a: Any, b: Any) -> Any:
    least = e.call("smin", _HALVES, e.b.bitcast(a, _HALVES), e.b.bitcast(b, _HALVES))
    return _add_pairs(e, total, e.b.sext(least, _WIDENED))


def _instruction(result: Any, emit: Callable[..., Any], *kinds: Any) -> tuple[Any, Any]:
    """An intrinsic whose `emit` is given an emitter, and each array as its address."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        values = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(kinds, arguments, strict=True)
        ]
        return emit(_Emitter(builder), *values)

    return result(*kinds), build


def _scorer(term: Callable[..., Any], rounded: bool) -> Any:
    @intrinsic
    def score_four(_: Any, arrays: Any, width: Any, unit: Any, lanes: Any) -> Any:
        """Score four queries against a leaf. Returns the mask of those with a row within reach.

        `arrays` are the leaf (width, LANES), the queries (lanes, width), their limits (lanes,)
        and the scores to fill (lanes, LANES). Rounded rows end in their own sum of terms, and
        their score is `unit` times both of those less twice the sum for the pair.
        """

        def build(context: Any, b: Any, _: Any, arguments: Any) -> Any:
            e, (tuple_, width, unit, lanes) = _Emitter(b), arguments
            leaf, queries, limits, scores = (
                context.make_array(kind)(context, b, array).data
                for kind, array in zip(arrays, cgutils.unpack_tuple(b, tuple_), strict=True)
            )
            four, kind = cgutils.unpack_tuple(b, lanes), _INTS if rounded else _FLOATS
            last = b.sub(width, _INT64(int(rounded)))

            def query(lane: Any, j: Any) -> Any:
                return e.splat(b.load(e.at(queries, lane, width, j, kind.element)))

            def step(j: Any, totals: list[Any]) -> list[Any]:
                x = e.line(leaf, j, kind)
                return [term(e, t, x, query(q, j)) for t, q in zip(totals, four, strict=True)]

            near = _INT64(0)
            for total, lane in zip(e.sums(last, [kind(None)] * 4, step), four, strict=True):
                if rounded:
                    own = b.add(e.line(leaf, last, kind), query(lane, last))
                    total = b.fmul(
                        b.sitofp(b.sub(own, b.add(total, total)), _FLOATS), e.splat(unit)
                    )
                b.store(total, e.at(scores, lane, _INT64(LANES), _INT64(0), _FLOATS), align=4)
                hits = e.at_most(total, e.splat(b.load(b.gep(limits, [lane]))))
                near = b.or_(
                    near, b.shl(b.zext(b.icmp_signed("!=", hits, _INT64(0)), _INT64), lane)
                )
            return near

        return types.int64(arrays, types.int64, types.float32, lanes), build

    return score_four


score_squares, score_absolutes = _scorer(_square, False), _scorer(_absolute, False)
score_products, score_minima = _scorer(_product, True), _scorer(_minimum, True)


def _either_sums(
    e: _Emitter, manhattan: Any, count: Any, starts: list[Any], pairs: Callable[..., Any]
) -> list[Any]:
    """For each of the `pairs(j)` of vectors, the sum over j of its Manhattan or Euclidean terms."""
    results = [cgutils.alloca_once(e.b, start.type) for start in starts]
    with e.b.if_else(manhattan) as branches:
        for branch, term in zip(branches, (_absolute, _square), strict=True):

            def step(j: Any, totals: list[Any], term: Any = term) -> list[Any]:
                return [term(e, t, *pair) for t, pair in zip(totals, pairs(j), strict=True)]

            with branch:
                for total, result in zip(e.sums(count, starts, step), results, strict=True):
                    e.b.store(total, result)
    return [e.b.load(result) for result in results]


@intrinsic
def near_box(_: Any, box: Any, columns: Any, queries: Any, limits: Any, manhattan: Any) -> Any:
    """The mask of the `queries` (columns, LANES) within their limits of a box (columns, 2)."""

    def emit(e: _Emitter, box: Any, columns: Any, queries: Any, limits: Any, manhattan: Any) -> Any:
        def query_and_wall(j: Any) -> list[tuple[Any, Any]]:
            wall = query = e.line(queries, j)
            for end, inside in enumerate("><"):
                bound = e.splat(e.b.load(e.at(box, j, _INT64(2), _INT64(end))))
                wall = e.b.select(e.b.fcmp_ordered(inside, wall, bound), wall, bound)
            return [(query, wall)]

        (total,) = _either_sums(e, manhattan, columns, [_FLOATS(None)], query_and_wall)
        return e.at_most(total, e.line(limits, _INT64(0)))

    return _instruction(types.int64, emit, box, types.int64, queries, limits, types.boolean)


@intrinsic
def score_rows(_: Any, point: Any, table: Any, width: Any, rows: Any, manhattan: Any) -> Any:
    """The scores between a sketch and a tuple of `rows` of a table of sketches.

    Scoring several at once lets the processor fetch and add them side by side.
    """
    count, kind = len(rows), ir.VectorType(_FLOAT, ROW_STEP)

    def emit(e: _Emitter, point: Any, table: Any, width: Any, rows: Any, manhattan: Any) -> Any:
        others = [e.at(table, row, width, _INT64(0)) for row in cgutils.unpack_tuple(e.b, rows)]

        def pairs(j: Any) -> list[tuple[Any, Any]]:
            return [(e.line(point, j, kind), e.line(other, j, kind)) for other in others]

        steps = e.b.udiv(width, _INT64(ROW_STEP))
        sums = [
            e.call("vector.reduce.fadd", _FLOAT, _FLOAT(-0.0), total, fastmath=["reassoc"])
            for total in _either_sums(e, manhattan, steps, [kind(None)] * count, pairs)
        ]
        return cgutils.pack_array(e.b, sums)

    scores, numbers = (types.UniTuple(each, count) for each in (types.float32, types.int64))
    return _instruction(scores, emit, point, table, types.int64, numbers, types.boolean)


@intrinsic
def at_most(_: Any, values: Any, line: Any, limit: Any) -> Any:
    """The mask of the values in `values.reshape(-1, LANES)[line]` that are at most `limit`."""

    def emit(e: _Emitter, values: Any, line: Any, limit: Any) -> Any:
        return e.at_most(e.line(values, line), e.splat(limit))

    return _instruction(types.int64, emit, values, types.int64, types.float32)


@intrinsic
def each_at_most(_: Any, values: Any, limits: Any) -> Any:
    """The mask of `values[:LANES] <= limits[:LANES]`."""

    def emit(e: _Emitter, values: Any, limits: Any) -> Any:
        return e.at_most(e.line(values, _INT64(0)), e.line(limits, _INT64(0)))

    return _instruction(types.int64, emit, values, limits)


@intrinsic
def pad(_: Any, values: Any, start: Any) -> Any:
    """`values[start : start + LANES] = np.inf`"""

    def emit(e: _Emitter, values: Any, start: Any) -> None:
        e.b.store(
            e.splat(_FLOAT(math.inf)), e.at(values, start, _INT64(1), _INT64(0), _FLOATS), align=4
        )

    return _instruction(types.void, emit, values, types.int64)


@intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    return _instruction(types.int64, lambda e, bits: e.b.ctpop(bits), types.int64)


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest set bit, of which there must be one."""
    return _instruction(types.int64, lambda e, bits: e.b.cttz(bits, cgutils.true_bit), types.int64)
