"""These intrinsics compute the networks' layers with vector instructions.

numba would vectorise the plain loops over floats only by reordering the sums, and then machines would disagree, or by
way of memory, which is several times slower.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_LANES = 64


def dense(units: int, most_inputs: int) -> Any:
    """Make a dense layer that kernels call as `layer(weights, inputs, outputs)`, on flat, contiguous float32 arrays.

    `weights` holds `units` biases, then as many weights for each input. Each output is its bias plus its products with
    the inputs, added in order. Most inputs are 0, and their weights are not read.
    """
    lane, row = ir.IntType(32), ir.VectorType(ir.FloatType(), units)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        weights, inputs, outputs = _arrays(context, builder, signature, arguments)
        index = inputs.nitems.type
        used, count = cgutils.alloca_once(builder, index, most_inputs), cgutils.alloca_once_value(builder, index(0))
        with cgutils.for_range(builder, inputs.nitems) as loop:
            builder.store(loop.index, builder.gep(used, [builder.load(count)]))
            value = builder.load(builder.gep(inputs.data, [loop.index]))
            is_used = builder.zext(builder.fcmp_unordered("!=", value, value.type(0)), index)
            builder.store(builder.add(builder.load(count), is_used), count)
        sums = cgutils.alloca_once_value(builder, _load(builder, weights, index(0), units))
        with cgutils.for_range(builder, builder.load(count)) as loop:
            at = builder.load(builder.gep(used, [loop.index]))
            value = builder.insert_element(row(None), builder.load(builder.gep(inputs.data, [at])), lane(0))
            everywhere = builder.shuffle_vector(value, value, ir.VectorType(lane, units)(None))
            own = _load(builder, weights, builder.add(builder.mul(at, index(units)), index(units)), units)
            builder.store(builder.fadd(builder.load(sums), builder.fmul(everywhere, own)), sums)
        builder.store(builder.load(sums), builder.bitcast(outputs.data, row.as_pointer()), align=4)
        return context.get_dummy_value()

    @intrinsic
    def layer(typing_context: Any, weights: Any, inputs: Any, outputs: Any) -> Any:
        fit = all(_is_flat(array, types.float32) for array in (weights, inputs, outputs))
        return (types.void(weights, inputs, outputs), generate) if fit else None

    return layer


def dot(size: int) -> Any:
    """Make a dot product that kernels call as `product(weights, inputs)`, on `size` contiguous int8 and int16.

    It returns an int32. Adding the products in neighbouring pairs lets one instruction both multiply and add.
    """
    lane = ir.IntType(32)
    wide, pairs = ir.VectorType(lane, _LANES), ir.VectorType(lane, _LANES // 2)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays, sums = _arrays(context, builder, signature, arguments), pairs(None)
        for start in range(0, size, _LANES):
            products = builder.mul(
                *(builder.sext(_load(builder, array, lane(start), _LANES), wide) for array in arrays)
            )
            even, unlisted = (
                builder.shuffle_vector(products, products, pairs([*range(at, _LANES, 2)])) for at in (0, 1)
            )
            sums = builder.add(sums, builder.add(even, unlisted))
        name = f"llvm.vector.reduce.add.v{pairs.count}i32"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, ir.FunctionType(lane, [pairs]), name), [sums]
        )

    @intrinsic
    def product(typing_context: Any, weights: Any, inputs: Any) -> Any:
        fit = _is_flat(weights, types.int8) and _is_flat(inputs, types.int16) and size % _LANES == 0
        return (types.int32(weights, inputs), generate) if fit else None

    return product


def _is_flat(array: Any, number: Any) -> bool:
    return (array.dtype, array.ndim, array.layout) == (number, 1, "C")


def _arrays(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    typed = zip(signature.args, arguments, strict=True)
    return [context.make_array(kind)(context, builder, array) for kind, array in typed]


def _load(builder: Any, array: Any, start: Any, count: int) -> Any:
    vector = ir.VectorType(array.data.type.pointee, count)
    return builder.load(builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer()), align=1)
