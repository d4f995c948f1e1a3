// Converts each item as Rust's `as` does. Without an input, it converts `first + index`.
//
// The host defines INPUT and OUTPUT.
#include "convert.cuh"
#include "elementwise.cuh"

struct Arguments {
    const INPUT* input;
    const void* unused;
    OUTPUT* output;
    Length length;
    u64 first;
};

extern "C" __global__ void __launch_bounds__(THREADS) cast_items(Arguments arguments) {
    using Value = If<__is_class(INPUT), f32, INPUT>;
    auto fetch = [&](u64 index) {
        return arguments.input ? Value(arguments.input[index]) : Value(arguments.first + index);
    };
    for_each_index(arguments.length.get(), fetch,
                   [&](u64 index, Value value) { convert(value, arguments.output[index]); });
}
