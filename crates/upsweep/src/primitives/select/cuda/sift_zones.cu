// The first round's third launch, for several brackets: counts the keys of each zone, and lists
// those of the odd ones. Where brackets overlap, an end is raised to the one before it.
#include "batch.cuh"
#include "rounds.cuh"

using Own = Batch<Keys>;

// For more brackets, a search of their ends is quicker than a comparison with each.
constexpr u32 MOST_COMPARED = 3;

// The least entry after each zone.
__shared__ Entry ends[ZONES];
// A count for each lane, so that they do not meet in a bank. The last row is for NaNs.
__shared__ u32 counts[ZONES + 1][LANES];

// The whole warp calls each function. Those that count give the rows that are kept.
__forceinline__ void set_ends(const Record& record, u32 targets) {
    Bracket bracket = record.brackets[lane_index() / 2 % MOST_TARGETS];
    Entry end = lane_index() % 2 == 0 ? bracket.low : bracket.high.successor();
    if (lane_index() >= 2 * targets) end = Entry::last();
    for (u32 distance = 1; distance < ZONES; distance *= 2) {
        Entry earlier = shuffle_up(end, distance);
        if (end < earlier) end = earlier;
    }
    if (lane_index() < ZONES) ends[lane_index()] = end;
}

__forceinline__ u32 count_by_comparing(const Own& batch, u32 targets) {
    u32 kept = 0, earlier = 0;
#pragma unroll 1
    for (u32 zone = 0; zone < 2 * targets; ++zone) {
        u32 rows = batch.rows_before(ends[zone]) & ~earlier;
        atomicAdd(&counts[zone][lane_index()], __popc(rows));
        earlier |= rows;
        if (zone % 2 == 1) kept |= rows;
    }
    return kept;
}

// A step of a binary search. The compiler would take one more instruction.
__forceinline__ void advance_if_past(u32& offset, u32 image, u32 floor, u32 step) {
    asm("{ .reg .pred past; setp.ge.u32 past, %1, %2; @past add.u32 %0, %0, %3; }"
        : "+r"(offset)
        : "r"(image), "r"(floor), "r"(step));
}

__forceinline__ void advance_if_past(u32& offset, u64 image, u64 floor, u32 step) {
    if (image >= floor) offset += step;
}

// For a whole batch. `floor` is that of this lane's end, and none lies within the batch.
__forceinline__ u32 count_by_searching(const Own& batch, Own::Floor floor) {
    constexpr u32 SIZE = sizeof(Image);
    __shared__ Image floors[WARPS][ZONES];
    if (lane_index() < ZONES) floors[warp_index()][lane_index()] = floor.image;
    __syncwarp();
    // Counting in bytes spares each step a multiplication.
    const u8* bytes = reinterpret_cast<const u8*>(floors);
    u32 start = warp_index() * ZONES * SIZE, kept = 0;
    u32 most = start + __popc(__ballot_sync(ALL_LANES, !floor.is_beyond)) * SIZE;
    u8* own_counts = reinterpret_cast<u8*>(&counts[0][lane_index()]);
    Image middle = floors[warp_index()][ZONES / 2 - 1];
    batch.for_each_image([&](Image image) {
        u32 offset = image >= middle ? start + ZONES / 2 * SIZE : start;
#pragma unroll
        for (u32 step = ZONES / 4; step > 0; step /= 2) {
            Image next = reinterpret_cast<const Image*>(bytes + offset)[step - 1];
            advance_if_past(offset, image, next, step * SIZE);
        }
        offset = min(offset, most) - start;
        atomicAdd(reinterpret_cast<u32*>(own_counts + offset * (sizeof counts[0] / SIZE)), 1);
        kept = 2 * kept + offset / SIZE % 2;
    });
    __syncwarp();
    // The search leaves out the last end.
    u32 past = kept & ~batch.rows_before(ends[ZONES - 1]);
    atomicAdd(&counts[ZONES - 1][lane_index()], 0u - __popc(past));
    return kept & ~past;
}

// Adds the block's counts to the record, in one access, and leaves in `places` what was there. The
// whole block calls it.
__forceinline__ void hand_over(Record& record, u32 (&places)[ZONES + 1]) {
    __syncthreads();
    for (u32 row = uniform(warp_index()); row <= ZONES; row += WARPS) {
        u32 total = warp_sum(counts[row][lane_index()]);
        counts[row][lane_index()] = 0;
        if (lane_index() == 0) places[row] = total;
    }
    __syncthreads();
    if (threadIdx.x <= ZONES && places[threadIdx.x] > 0) {
        u32* sum = threadIdx.x < ZONES ? &record.zone_counts[threadIdx.x] : &record.nans;
        places[threadIdx.x] = atomicAdd(sum, places[threadIdx.x]);
    }
    __syncthreads();
}

extern "C" __global__ void __launch_bounds__(THREADS, 1024 / THREADS)
    select_sift_zones(const __grid_constant__ Rounds rounds) {
    __shared__ Entry* lists[MOST_TARGETS];
    __shared__ u32 places[ZONES + 1], rooms[MOST_TARGETS];
    Part part = Part::of_block(rounds);
    if (part.stride == 0) return;
    Track track(rounds, part.track);
    Keys keys = track.keys();
    u64 start = u64(part.first_tile) * Own::BLOCK_ITEMS;
    if (start >= keys.count) return;

    // The keys are on their way while the brackets are read.
    prefetch(keys.items + start, min(Own::BLOCK_ITEMS, u32(keys.count - start)));
    Record& record = track.record(0);
    u32 targets = rounds.request.targets.count, warp = uniform(warp_index());
    for (u32 row = warp; row <= ZONES; row += WARPS)
        counts[row][lane_index()] = 0;
    if (warp == 0) set_ends(record, targets);
    if (warp == 1 && lane_index() < targets) {
        lists[lane_index()] = track.list(0, lane_index());
        rooms[lane_index()] = min(track.room(0, lane_index()), u64(keys.count));
    }
    __syncthreads();

    for (; start < keys.count; start += u64(part.stride) * Own::BLOCK_ITEMS) {
        Own batch(keys, start + warp * Own::WARP_ITEMS);
        Own::Floor floor = batch.floor_of(ends[min(lane_index(), ZONES - 2u)]);
        bool searches =
            targets > MOST_COMPARED && batch.is_whole() && !__any_sync(ALL_LANES, floor.is_within);
        u32 kept = searches ? count_by_searching(batch, floor) : count_by_comparing(batch, targets);
        u32 nans = batch.count_above(rounds.request.targets.last_number);
        if (nans > 0) atomicAdd(&counts[ZONES][lane_index()], nans);
        hand_over(record, places);
        batch.read_again(keys, kept, [&](Entry entry) {
            u32 target = 0;
#pragma unroll
            for (u32 step = MOST_TARGETS / 2; step > 0; step /= 2)
                target += entry < ends[2 * (target + step)] ? 0 : step;
            u32 place = atomicAdd(&places[2 * target + 1], 1);
            if (place < rooms[target]) lists[target][place] = entry;
        });
    }
}
