// How a kernel reports bad data: `Status` of `status.rs`.
#pragma once
#include "core.cuh"

struct Status {
    u64* address;
    u64 word;

    // The store crosses the bus, so a thread should report once, not for each bad item.
    __forceinline__ void report() const {
        asm volatile("st.relaxed.sys.global.u64 [%0], %1;" ::"l"(address), "l"(word) : "memory");
    }
};
