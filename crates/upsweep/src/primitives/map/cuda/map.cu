// `output[i] = function(input[i], other[i])`, with a user's function.
//
// The host defines OTHER_BYTES (0 for one input), OUTPUT_BYTES, and for the three arrays the bytes
// of the words in which their items move.
#include "custom.cuh"
#include "elementwise.cuh"

using Input = Bytes<ITEM_BYTES, INPUT_WORD>;
using Other = Bytes<OTHER_BYTES ? OTHER_BYTES : OTHER_WORD, OTHER_WORD>;
using Output = Bytes<OUTPUT_BYTES, OUTPUT_WORD>;

static_assert(sizeof(user::Output) == OUTPUT_BYTES, "Output must have the size of the Rust type");
#if OTHER_BYTES
static_assert(sizeof(user::Other) == OTHER_BYTES, "Other must have the size of the Rust type");
#endif

struct Arguments {
    const Input* input;
    const Other* other;
    Output* output;
    Length length;
    Parameters parameters;
};

struct Operands {
    Input input;
    Other other;
};

extern "C" __global__ void __launch_bounds__(THREADS)
    map_items(const __grid_constant__ Arguments arguments) {
    const user::Function function = arguments.parameters.function();
    auto fetch = [&](u64 index) {
        return Operands{arguments.input[index], OTHER_BYTES ? arguments.other[index] : Other{}};
    };
    for_each_index(arguments.length.get(), fetch, [&](u64 index, Operands operands) {
#if OTHER_BYTES
        user::Output result =
            function(bit_cast<user::Item>(operands.input), bit_cast<user::Other>(operands.other));
#else
        user::Output result = function(bit_cast<user::Item>(operands.input));
#endif
        arguments.output[index] = bit_cast<Output>(result);
    });
}
