"""One layer of a network, as vector instructions that keep its sums in registers.

numba would vectorise the plain loops only by reordering the sums, and then machines would disagree, or by way of
memory, which takes five times as long.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def dense(units: int) -> Any:
    """For kernels: `layer(weights, inputs, outputs)`, on flat, contiguous float32 arrays.

    `weights` holds `units` biases, then as many weights for each input. Each output is its bias plus its products
    with the inputs, added in order.
    """
    number, lane = ir.FloatType(), ir.IntType(32)
    row = ir.VectorType(number, units)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        weights, inputs, outputs = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args, arguments, strict=True)
        )

        def row_at(start: Any) -> Any:
            return builder.load(builder.bitcast(builder.gep(weights.data, [start]), row.as_pointer()), align=4)

        width = inputs.nitems.type(units)
        sums = cgutils.alloca_once_value(builder, row_at(inputs.nitems.type(0)))
        with cgutils.for_range(builder, inputs.nitems) as loop:
            value = builder.insert_element(row(None), builder.load(builder.gep(inputs.data, [loop.index])), lane(0))
            everywhere = builder.shuffle_vector(value, value, ir.VectorType(lane, units)(None))
            products = builder.fmul(everywhere, row_at(builder.add(builder.mul(loop.index, width), width)))
            builder.store(builder.fadd(builder.load(sums), products), sums)
        builder.store(builder.load(sums), builder.bitcast(outputs.data, row.as_pointer()), align=4)
        return context.get_dummy_value()

    @intrinsic
    def layer(typing_context: Any, weights: Any, inputs: Any, outputs: Any) -> Any:
        flat = all(
            (kind.dtype, kind.ndim, kind.layout) == (types.float32, 1, "C") for kind in (weights, inputs, outputs)
        )
        return (types.void(weights, inputs, outputs), generate) if flat else None

    return layer
