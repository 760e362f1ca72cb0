"""Prefetching asks the processor to load a table's row into its cache before the row is needed."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def prefetch(typing_context: Any, table: Any, row: Any) -> Any:
    """Start loading a row of a C-ordered table: kernels call `prefetch(table, row)`. It never faults."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(table)(context, builder, arguments[0])
        offset = builder.mul(
            context.cast(builder, arguments[1], row, types.intp), builder.extract_value(array.strides, 0)
        )
        address, word = cgutils.pointer_add(builder, array.data, offset, cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # To read, to keep, as data
        return context.get_dummy_value()

    return types.void(table, row), generate
