// Rows, or the ranges between offsets: `DeviceSegments` of `segments.rs`.
#pragma once
#include "status.cuh"

// One segment's items. With bad offsets it is empty, though other segments may still overlap.
struct SegmentRange {
    u64 start;
    u64 count;
    bool is_bad;
};

struct Segments {
    u64 count;
    // Of the array.
    u64 length;
    const void* offsets;
    // 0 for rows.
    u64 offset_bytes;
    u64 width;
    u64 pitch;
    Status bad_offsets;

    __forceinline__ u64 offset(u64 index) const {
        return offset_bytes == 4 ? ((const u32*)offsets)[index] : ((const u64*)offsets)[index];
    }

    // Empty for a segment past the last, whose offset is checked even if it is the only one.
    __forceinline__ SegmentRange operator[](u64 segment) const {
        if (offset_bytes == 0) return {segment * pitch, segment < count ? width : 0, false};
        u64 start = offset(min(segment, count)), end = offset(min(segment + 1, count));
        bool is_bad = start > end || end > length;
        return {start, is_bad ? 0 : end - start, is_bad};
    }
};

// Segments, each of which takes the next `per_segment` indices or needles.
struct SegmentQueries {
    Segments segments;
    u64 per_segment;

    __forceinline__ SegmentRange segment_of(u64 item) const {
        return segments[segments.count == 1 ? 0 : item / per_segment];
    }
};
