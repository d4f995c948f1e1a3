// The rounds by which all blocks shorten long segments: see `rounds.rs`.
#pragma once
#include "claims.cuh"
#include "request.cuh"
#include "sampling.cuh"

constexpr int MOST_ROUNDS = 4;
constexpr int SHARE_BITS = 20;

// What one round has learnt of one slot.
struct Record {
    Bracket brackets[MOST_TARGETS];
    // The entries that lie below each bracket, and above those before it.
    u32 dropped[MOST_TARGETS];
    u32 kept;
    // Of the segment, in the first round.
    u32 nans;
};
static_assert(sizeof(Record) <= 304, "RECORD_BYTES of rounds.rs");

struct Rounds {
    Request request;
    Claims claims;
    Record* records;
    Entry* samples;
    // In each round's lists, a slot has room for a share of its items, and some slack.
    Entry* lists[MOST_ROUNDS];
    u64 shares[MOST_ROUNDS];
    u64 slacks[MOST_ROUNDS];
    // The number of rounds that are over.
    u32 round;
    u32 sample_size;

    __forceinline__ u32 slot_count() const { return claims.count(request.input.segments); }
};

class Slot {
    const Rounds& rounds;
    u32 number;
    Claim claim;

  public:
    __forceinline__ Slot(const Rounds& rounds, u32 number)
        : rounds(rounds), number(number),
          claim(rounds.claims.of(rounds.request.input.segments, number)) {}

    __forceinline__ u64 segment() const { return claim.segment; }

    __forceinline__ Keys keys() const { return rounds.request.input[claim.segment]; }

    __forceinline__ Record& record(u32 round) const {
        return rounds.records[u64(number) * MOST_ROUNDS + round];
    }

    __forceinline__ Entry* samples() const {
        return rounds.samples + u64(number) * rounds.sample_size;
    }

    __forceinline__ Entry* list(u32 round) const {
        return rounds.lists[round] + (claim.before * rounds.shares[round] >> SHARE_BITS) +
               number * rounds.slacks[round];
    }

    __forceinline__ u64 room(u32 round) const {
        return (claim.items * rounds.shares[round] >> SHARE_BITS) + rounds.slacks[round];
    }

    // What the last round kept, or nothing if that did not fit.
    __forceinline__ Listed survivors() const {
        u32 round = rounds.round - 1, kept = record(round).kept;
        return {list(round), kept <= room(round) ? kept : 0};
    }

    // This round's sample, of the keys or the survivors.
    __forceinline__ Sample sample() const {
        u32 count = rounds.round == 0 ? keys().count : survivors().count;
        return {min(rounds.sample_size, count), count};
    }

    // The keys that are no NaN, once a round is over.
    __forceinline__ u32 numbers() const { return keys().count - record(0).nans; }

    // A target's rank among the survivors, if no sample has misled.
    __forceinline__ i64 surviving_rank(u32 target) const {
        i64 rank = rounds.request.targets.position(target, numbers()).rank;
        for (u32 round = 0; round < rounds.round; ++round) {
#pragma unroll
            for (u32 gap = 0; gap < MOST_TARGETS; ++gap)
                rank -= gap <= target ? record(round).dropped[gap] : 0;
        }
        return rank;
    }
};
