// A round of prefix doubling (Manber and Myers, 1993), over the suffixes that are still tied.
//
// They stand in groups that share their first `depth` bytes, and each group has its range of slots
// in the output. A suffix's rank is its group's first slot. Sorting each group by the ranks of the
// suffixes `depth` bytes further on doubles the depth.
#pragma once
#include "../../texts.cuh"

// Set in the slot of a group's first suffix.
constexpr u32 STARTS_GROUP = 1u << 31;
// No text has this slot.
constexpr u32 SAME_RANK = STARTS_GROUP - 1;

struct Tied {
    // As indices into the array of all texts.
    u32* suffixes;
    u32* slots;
};

// What a round leaves tied.
struct Counts {
    u32 suffixes;
    u32 groups;
    // The kernel that starts a round clears it.
    u32 largest_group;
};

struct Round {
    Texts texts;
    const u8* bytes;
    u32* ranks;
    // The first eight bytes in the first round, and after it `u32`.
    void* keys;
    Tied tied;
    Counts* next_counts;
    u32 count;
    u32 depth;
    u32 are_rotations;
    // Rotations that are still tied after this round are equal.
    u32 is_last;
    // Unless this is zero, `spread.cu` writes the new ranks, in so many regions of that length.
    u32 regions;
    u32 region_ranks;
};
