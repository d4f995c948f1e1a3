// Hands numbered tasks to long-lived blocks, roughly in order and as fast as each block works.
//
// A block draws its tickets two tasks ahead and fetches its tasks one ahead, so it never waits
// for either. The whole block calls each function.
#pragma once
#include "core.cuh"

template <class Task, class TaskAt> class WorkQueue {
    struct Held {
        Task tasks[2];
        u32 numbers[2];
        // Tickets number the tasks after each block's first two.
        u32 ticket;
    };

    TaskAt task_at;
    u32 count;
    u32 *tickets;
    u32 turn = 0;

    static __forceinline__ Held &held() {
        __shared__ Held held;
        return held;
    }

    static __forceinline__ bool fetches() { return threadIdx.x == THREADS - 1; }

    __forceinline__ void fetch(u32 slot, u32 number) const {
        held().numbers[slot] = number;
        if (number < count) held().tasks[slot] = task_at(number);
    }

  public:
    // `tickets` starts at zero. It is not touched if no block has a second task.
    __forceinline__ WorkQueue(TaskAt task_at, u32 count, u32 *tickets)
        : task_at(task_at), count(count), tickets(tickets) {
        if (fetches()) {
            fetch(0, blockIdx.x);
            held().ticket = blockIdx.x - gridDim.x;
        }
        __syncthreads();
    }

    __forceinline__ u32 number() const { return held().numbers[turn]; }
    __forceinline__ bool has_task() const { return number() < count; }
    __forceinline__ const Task &task() const { return held().tasks[turn]; }

    // Called once a task, best while the task's own loads are under way.
    __forceinline__ void look_ahead() const {
        if (!fetches()) return;
        u32 next = 2 * gridDim.x + held().ticket;
        u32 ticket = next < count ? atomicAdd(tickets, 1) : count;
        fetch(turn ^ 1, next);
        held().ticket = ticket;
    }

    // These need a barrier after `look_ahead`.
    __forceinline__ bool has_next() const { return held().numbers[turn ^ 1] < count; }
    __forceinline__ const Task &next() const { return held().tasks[turn ^ 1]; }

    // Includes a barrier.
    __forceinline__ void advance() {
        __syncthreads();
        turn ^= 1;
    }
};

template <class TaskAt> __forceinline__ auto work_queue(TaskAt task_at, u32 count, u32 *tickets) {
    return WorkQueue<decltype(task_at(0)), TaskAt>(task_at, count, tickets);
}
