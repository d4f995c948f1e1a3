// Hands numbered tasks to long-lived blocks, in order and as fast as each block works. The whole
// block calls each function.
#pragma once
#include "core.cuh"

template <class Task, class TaskAt>
class WorkQueue {
    struct Held {
        Task task;
        u32 number;
    };

    TaskAt task_at;
    u32 count;
    u32* tickets;
    u32 turn = 0;

    static __forceinline__ Held& held(u32 slot) {
        __shared__ Held slots[2];
        return slots[slot];
    }

    static __forceinline__ bool fetches() { return threadIdx.x == THREADS - 1; }

    __forceinline__ void fetch(u32 slot, u32 number) const {
        held(slot).number = number;
        if (number < count) held(slot).task = task_at(number);
    }

  public:
    // `tickets` starts at zero. It is not touched if no block has a second task.
    __forceinline__ WorkQueue(TaskAt task_at, u32 count, u32* tickets)
        : task_at(task_at), count(count), tickets(tickets) {
        if (fetches()) fetch(0, blockIdx.x);
        __syncthreads();
    }

    __forceinline__ u32 number() const { return held(turn).number; }
    __forceinline__ bool has_task() const { return number() < count; }
    __forceinline__ const Task& task() const { return held(turn).task; }

    // Takes the block's next task. Early in a task this hides the wait; at its end it makes tasks
    // start in the order of their numbers.
    __forceinline__ void draw() const {
        if (fetches())
            fetch(turn ^ 1, count > gridDim.x ? gridDim.x + atomicAdd(tickets, 1) : count);
    }

    // The task that was drawn before the last barrier, or null if there are no more.
    __forceinline__ const Task* drawn() const {
        return held(turn ^ 1).number < count ? &held(turn ^ 1).task : nullptr;
    }

    // Goes on to the task that was drawn. Includes a barrier.
    __forceinline__ void advance() {
        __syncthreads();
        turn ^= 1;
    }
};

template <class TaskAt>
__forceinline__ auto work_queue(TaskAt task_at, u32 count, u32* tickets) {
    return WorkQueue<decltype(task_at(0)), TaskAt>(task_at, count, tickets);
}
