// A strided copy in the output's order, for arrays whose fastest axes agree or are short.
//
// The host defines WORD_BYTES.
#include "elementwise.cuh"
#include "walk.cuh"

using Word = If<WORD_BYTES == 16, uint4, Unsigned<WORD_BYTES>>;

struct Arguments {
    const Word* input;
    Word* output;
    Walk walk;
    u64 count;
};

struct Fetched {
    Word word;
    i64 place;
};

extern "C" __global__ void __launch_bounds__(THREADS)
    copy_words(const __grid_constant__ Arguments arguments) {
    auto fetch = [&](u64 number) {
        Places places = arguments.walk.places(number);
        return Fetched{arguments.input[places.input], places.output};
    };
    for_each_index(arguments.count, fetch,
                   [&](u64, Fetched fetched) { arguments.output[fetched.place] = fetched.word; });
}
