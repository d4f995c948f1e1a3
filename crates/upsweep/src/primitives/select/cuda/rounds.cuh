// The rounds by which all blocks shorten long segments: see `rounds.rs`.
#pragma once
#include "claims.cuh"
#include "request.cuh"
#include "sampling.cuh"

constexpr int MOST_ROUNDS = 4;
constexpr int SHARE_BITS = 20;

// The ends of a round's brackets cut the entries into zones, of which the odd ones are kept.
constexpr int ZONES = 2 * MOST_TARGETS;

// What one round has learnt of one track.
struct Record {
    Bracket brackets[MOST_TARGETS];
    u32 zone_counts[ZONES];
    // Of the segment, in the first round.
    u32 nans;
};
static_assert(sizeof(Record) <= 336, "RECORD_BYTES of rounds.rs");

struct Rounds {
    Request request;
    Claims claims;
    Record* records;
    Entry* samples;
    // In each round, a slot has a list for each target, with room for a share of its items and some
    // slack. These are the sums of the shares of the lists before each.
    Entry* lists[MOST_ROUNDS];
    u32 shares[MOST_ROUNDS][MOST_TARGETS + 1];
    u64 slacks[MOST_ROUNDS];
    // The number of rounds that are over.
    u32 round;
    u32 sample_size;

    // A slot's targets share the first round, and then each has a track of its own.
    __forceinline__ u32 slot_tracks() const { return round == 0 ? 1 : request.targets.count; }

    __forceinline__ u32 tracks() const {
        return claims.count(request.input.segments) * slot_tracks();
    }
};

// The entries that a target lies among, and its rank there. There are none if a sample has misled.
struct Survivors {
    Listed entries;
    u32 rank;
};

class Track {
    const Rounds& rounds;
    u32 number;
    u32 slot;
    Claim claim;

    __forceinline__ u32 targets() const { return rounds.request.targets.count; }

  public:
    __forceinline__ Track(const Rounds& rounds, u32 number)
        : rounds(rounds), number(number),
          slot(rounds.slot_tracks() == 1 ? number : number / rounds.slot_tracks()),
          claim(rounds.claims.of(rounds.request.input.segments, slot)) {}

    __forceinline__ u64 segment() const { return claim.segment; }

    __forceinline__ u32 target() const { return number - slot * rounds.slot_tracks(); }

    __forceinline__ Keys keys() const { return rounds.request.input[claim.segment]; }

    __forceinline__ Record& record(u32 round) const {
        u64 own = u64(slot) * targets() + (round == 0 ? 0 : target());
        return rounds.records[own * MOST_ROUNDS + round];
    }

    __forceinline__ Entry* samples() const {
        return rounds.samples + u64(number) * rounds.sample_size;
    }

    // That of a target, or in the first round that of its bracket.
    __forceinline__ Entry* list(u32 round, u32 target) const {
        const auto& shares = rounds.shares[round];
        u64 before = claim.before * shares[targets()] + claim.items * shares[target] >> SHARE_BITS;
        return rounds.lists[round] + before + (slot * targets() + target) * rounds.slacks[round];
    }

    __forceinline__ u64 room(u32 round, u32 target) const {
        u32 share = rounds.shares[round][target + 1] - rounds.shares[round][target];
        return (claim.items * share >> SHARE_BITS) + rounds.slacks[round];
    }

    // The keys that are no NaN, once a round is over.
    __forceinline__ u32 numbers() const { return keys().count - record(0).nans; }

    // Once a round is over.
    __forceinline__ Survivors survivors() const {
        Survivors left = {{}, rounds.request.targets.position(target(), numbers()).rank};
        for (u32 round = 0; round < rounds.round; ++round) {
            const u32* counts = record(round).zone_counts;
            u32 zone = 0, zones = round == 0 ? 2 * targets() : 2;
            for (; zone < zones && left.rank >= counts[zone]; ++zone)
                left.rank -= counts[zone];
            u32 owner = round == 0 ? zone / 2 : target();
            if (zone % 2 == 0 || counts[zone] > room(round, owner)) return {};
            left.entries = {list(round, owner), counts[zone]};
        }
        return left;
    }

    // This round's sample, of so many keys or survivors.
    __forceinline__ Sample sample(u32 count) const {
        return {min(rounds.sample_size, count), count};
    }
};

// A block's part of a track: every so many of its tiles.
struct Part {
    u32 track;
    u32 first_tile;
    // Zero for a block that is left over.
    u32 stride;

    static __forceinline__ Part of_block(const Rounds& rounds) {
        u32 tracks = rounds.tracks();
        if (tracks == 0 || blockIdx.x / tracks >= gridDim.x / tracks) return {};
        return {blockIdx.x % tracks, blockIdx.x / tracks, gridDim.x / tracks};
    }
};
