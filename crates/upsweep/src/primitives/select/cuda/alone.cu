// A block for each target of each segment whose length lies in some range.
//
// The host defines IS_TOP.
#include "answers.cuh"
#include "claims.cuh"

struct Arguments {
    Request request;
    // With `totals`, longer segments claim a slot here.
    Claims claims;
    u64 shortest;
    u64 longest;
};

__forceinline__ u64 segment_of(const Targets& targets, u64 task) {
    return IS_TOP || targets.count == 1 ? task : task / targets.count;
}

__forceinline__ bool is_own(const Arguments& arguments, u64 task) {
    const Request& request = arguments.request;
    const Segments& segments = request.input.segments;
    u64 segment = segment_of(request.targets, task);
    if (segment >= segments.count) return false;
    SegmentRange range = segments[segment];
    if (range.is_bad && arguments.shortest == 0) segments.bad_offsets.report();
    bool is_first_target = task == segment * request.targets.count;
    if (range.count > arguments.longest && arguments.claims.totals && is_first_target) {
        arguments.claims.add(segments, segment, range.count);
    }
    return arguments.shortest <= range.count && range.count <= arguments.longest;
}

__forceinline__ void answer(const Request& request, u64 task) {
    u64 segment = segment_of(request.targets, task);
    Keys keys = request.input[segment];
    keys.count = uniform(keys.count);
#if IS_TOP
    if (keys.count > 0) list_least(keys, top_count(request, keys));
    put_least(request, segment, keys);
#else
    u32 target = task - segment * request.targets.count;
    put_found(request, segment, keys, target, find_in_keys(request.targets, keys, target));
#endif
}

extern "C" __global__ void __launch_bounds__(THREADS, THREADS < 128 ? 32 : 1024 / THREADS)
    select_alone(const __grid_constant__ Arguments arguments) {
    __shared__ u32 own_tasks[WARPS];
    u64 tasks = arguments.request.input.segments.count * arguments.request.targets.count;
    // Most segments may be another launch's, so each thread looks at one.
    for (u64 first = blockIdx.x; first < tasks; first += u64(gridDim.x) * THREADS) {
        auto task_of = [&](u32 thread) { return first + u64(thread) * gridDim.x; };
        u32 votes = __ballot_sync(ALL_LANES, is_own(arguments, task_of(threadIdx.x)));
        __syncthreads();
        if (lane_index() == 0) own_tasks[warp_index()] = votes;
        __syncthreads();
#pragma unroll 1
        for (u32 warp = 0; warp < WARPS && task_of(warp * LANES) < tasks; ++warp) {
            for (u32 left = uniform(own_tasks[warp]); left != 0; left &= left - 1)
                answer(arguments.request, task_of(warp * LANES + __ffs(left) - 1));
        }
    }
}
