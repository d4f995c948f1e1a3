// A kernel that is only ever compiled, to check a snippet.
#include "custom.cuh"

extern "C" __global__ void check_snippet(Parameters parameters) {
    parameters.function();
}
