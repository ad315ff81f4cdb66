"""Sixteen 32-bit integers as one value in compiled code, which LLVM maps to whatever SIMD the processor has.

Numba does not vectorise an alignment's recurrence by itself, since each cell depends on the one before it.
These functions exist only inside `compiled` code. `+ - * & | <<` work lane by lane. Nothing checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16
WINDOW = 64  # the bytes that `count_alike` compares
_INT32 = ir.IntType(32)
_VECTOR = ir.VectorType(_INT32, WIDTH)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _operation(result: types.Type) -> Callable[[Callable], Any]:
    """Makes a numba intrinsic of a function that emits LLVM instructions. Arrays reach it as `(pointer, dtype)`."""

    def decorate(emit: Callable) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, packed: list) -> ir.Value:
            arguments = []
            for place, kind in enumerate(signature.args[0]):
                value = builder.extract_value(packed[0], place)
                if isinstance(kind, types.Array):
                    value = (context.make_array(kind)(context, builder, value).data, kind.dtype)
                elif isinstance(kind, types.Integer):
                    value = context.cast(builder, value, kind, types.intp)
                arguments.append(value)
            return emit(builder, *arguments)

        return intrinsic(lambda _, *kinds: (result(types.StarArgTuple.from_types(kinds)), generate))

    return decorate


def _address(builder: ir.IRBuilder, array: tuple, at: ir.Value, count: int = WIDTH) -> tuple[ir.Value, ir.VectorType]:
    vector = ir.VectorType(ir.IntType(array[1].bitwidth), count)
    return builder.bitcast(builder.gep(array[0], [at]), vector.as_pointer()), vector


def _shuffle(builder: ir.IRBuilder, first: ir.Value, second: ir.Value, lanes: list[int]) -> ir.Value:
    return builder.shuffle_vector(first, second, ir.Constant(_VECTOR, lanes))


def _maximum(builder: ir.IRBuilder, first: ir.Value, second: ir.Value) -> ir.Value:
    return builder.select(builder.icmp_signed(">", first, second), first, second)


def _broadcast(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    first = builder.insert_element(_VECTOR(None), builder.trunc(number, _INT32), _INT32(0))
    return _shuffle(builder, first, first, [0] * WIDTH)


def _call(builder: ir.IRBuilder, name: str, result: ir.Type, argument: ir.Value) -> ir.Value:
    function = get_or_insert_function(builder.module, ir.FunctionType(result, [argument.type]), name)
    return builder.call(function, [argument])


maximum, broadcast = _operation(_LANES)(_maximum), _operation(_LANES)(_broadcast)


@_operation(_LANES)
def load(builder: ir.IRBuilder, array: tuple, at: ir.Value) -> ir.Value:
    """`array[at : at + WIDTH]`, from integers of up to 32 bits."""
    address, vector = _address(builder, array, at)
    values = builder.load(address, typ=vector, align=1)
    return values if vector == _VECTOR else (builder.sext if array[1].signed else builder.zext)(values, _VECTOR)


@_operation(types.int32)
def store(builder: ir.IRBuilder, array: tuple, at: ir.Value, values: ir.Value) -> ir.Value:
    """`array[at : at + WIDTH] = values`, keeping the low bits."""
    address, vector = _address(builder, array, at)
    builder.store(values if vector == _VECTOR else builder.trunc(values, vector), address, align=1)
    return _INT32(0)


@_operation(_LANES)
def counting(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    """The number and those that follow it."""
    return builder.add(_broadcast(builder, number), _VECTOR(list(range(WIDTH))))


@_operation(_LANES)
def broadcast_last(builder: ir.IRBuilder, values: ir.Value) -> ir.Value:
    """The last lane in every lane."""
    return _shuffle(builder, values, values, [WIDTH - 1] * WIDTH)


@_operation(_LANES)
def shift_in(builder: ir.IRBuilder, before: ir.Value, values: ir.Value) -> ir.Value:
    """The values moved up one lane, after the last lane of `before`."""
    return _shuffle(builder, before, values, list(range(WIDTH - 1, 2 * WIDTH - 1)))


@_operation(_LANES)
def running_maximum(builder: ir.IRBuilder, values: ir.Value) -> ir.Value:
    """In each lane, the largest value up to that lane."""
    for step in (1, 2, 4, 8):
        earlier = [lane // step * step - 1 if lane & step else lane for lane in range(WIDTH)]
        values = _maximum(builder, values, _shuffle(builder, values, values, earlier))
    return values


@_operation(types.int32)
def largest(builder: ir.IRBuilder, values: ir.Value) -> ir.Value:
    """The largest of the lanes."""
    return _call(builder, f"llvm.vector.reduce.smax.v{WIDTH}i32", _INT32, values)


@_operation(types.int64)
def count_alike(builder: ir.IRBuilder, first: tuple, here: ir.Value, second: tuple, there: ir.Value) -> ir.Value:
    """Over `WINDOW` bytes of two arrays: 2 for each equal pair, and 1 for each that differs only in its low 2 bits."""
    (one, vector), (other, _) = _address(builder, first, here, WINDOW), _address(builder, second, there, WINDOW)
    different = builder.xor(builder.load(one, typ=vector, align=1), builder.load(other, typ=vector, align=1))
    bits = ir.IntType(WINDOW)
    masks = [builder.bitcast(builder.icmp_unsigned("<", different, vector([limit] * WINDOW)), bits) for limit in (1, 4)]
    return builder.add(*map(builder.ctpop, masks))


def _define(symbol: Callable, instruction: Callable) -> None:
    type_callable(symbol)(lambda _: lambda first, second: _LANES if first == second == _LANES else None)
    lower_builtin(symbol, _Lanes, _Lanes)(lambda context, builder, signature, pair: instruction(builder, *pair))


_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.mul, ir.IRBuilder.mul)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.lshift, ir.IRBuilder.shl)
