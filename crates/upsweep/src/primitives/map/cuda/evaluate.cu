// Stores each result of an expression. A thread writes only the items that it has read, so an
// output may be an input.
#include "elementwise.cuh"
#include "expression.cuh"

struct Arguments {
    void* outputs[8];
    Length length;
    Expression expression;
};

extern "C" __global__ void __launch_bounds__(THREADS)
    evaluate(const __grid_constant__ Arguments arguments) {
    auto fetch = [&](u64 index) { return arguments.expression.fetch(index); };
    for_each_index(arguments.length.get(), fetch, [&](u64 index, Expression::Operands operands) {
        Expression::Results results = arguments.expression.compute(operands, index);
#define STORE(NUMBER)                                                                              \
    static_cast<expression::Output##NUMBER*>(arguments.outputs[NUMBER])[index] =                   \
        results.output##NUMBER;
        FOR_EACH_OUTPUT(STORE)
    });
}
