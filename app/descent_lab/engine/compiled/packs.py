"""A pack is a fixed number of floats that the processor holds in registers and works on at once."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from descent_lab.engine.compiled.machine import fused

LOOSE = ("contract", "reassoc", "nsz")


class Pack(types.Type):  # type: ignore[misc]
    def __init__(self, size: int) -> None:
        self.size = size
        super().__init__(f"Pack({size})")


@register_model(Pack)
def _as_vector(manager: Any, kind: Pack) -> Any:
    return models.PrimitiveModel(manager, kind, ir.VectorType(ir.DoubleType(), kind.size))


def _lanes(places: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), len(places)), list(places))


@intrinsic(prefer_literal=True)
def pack_at(_: Any, pointer: Any, count: Any, size: Any) -> Any:
    """`count` floats in a pack of `size`. Its halves are the first and last, and may overlap."""
    whole = size.literal_value
    half = ir.VectorType(ir.DoubleType(), max(whole // 2, 1))

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first, count, _ = arguments
        last = builder.gep(first, [builder.sub(count, count.type(half.count))])
        halves = [
            builder.load(builder.bitcast(at, half.as_pointer()), align=8) for at in (first, last)
        ]
        return builder.shuffle_vector(*halves, _lanes(range(whole)))

    return Pack(whole)(pointer, types.intp, size), build


@intrinsic(prefer_literal=True)
def load(_: Any, pointer: Any, count: Any) -> Any:
    """A constant `count` of floats, then zeros up to a power of two, which LLVM keeps whole."""
    kind = ir.VectorType(ir.DoubleType(), count.literal_value)
    size = 1 << (kind.count - 1).bit_length()

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = builder.load(builder.bitcast(arguments[0], kind.as_pointer()), align=8)
        return builder.shuffle_vector(floats, kind(None), _lanes(range(size)))

    return Pack(size)(pointer, count), build


@intrinsic(prefer_literal=True)
def store(_: Any, pack: Any, pointer: Any, count: Any) -> Any:
    """The reverse of `load`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        value, place, _ = arguments
        floats = builder.shuffle_vector(value, value, _lanes(range(count.literal_value)))
        builder.store(floats, builder.bitcast(place, floats.type.as_pointer()), align=8)

    return types.void(pack, pointer, count), build


@intrinsic
def dot(_: Any, a: Any, b: Any, start: Any) -> Any:
    """start + a·b"""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right, total = arguments
        if a.size <= 2:  # Adding up across a pack takes longer than this.
            for lane in map(ir.IntType(32), range(a.size)):
                x, y = (builder.extract_element(pack, lane) for pack in (left, right))
                total = fused(builder, x, y, total)
            return total
        kind = ir.FunctionType(total.type, [total.type, left.type])
        name = f"llvm.vector.reduce.fadd.v{a.size}f64"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(
            function, [total, builder.fmul(left, right, flags=LOOSE)], fastmath=LOOSE
        )

    return types.float64(a, b, types.float64), build


@intrinsic
def scaled(_: Any, factor: Any, pack: Any) -> Any:
    """A float, or another pack, times a pack."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fmul(_spread(builder, *arguments), arguments[1])

    return pack(factor, pack), build


@intrinsic
def add_scaled(_: Any, factor: Any, pack: Any, start: Any) -> Any:
    """start + factor · pack"""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return fused(builder, _spread(builder, *arguments[:2]), *arguments[1:])

    return pack(factor, pack, pack), build


def _spread(builder: Any, value: Any, like: Any) -> Any:
    if value.type == like.type:
        return value
    first = builder.insert_element(like, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _lanes([0] * like.type.count))
