//! The GPU's string sort, in rounds over all groups at once: `gather.cu`, `keys.cu`, one radix sort
//! and `settle.cu`. The host then waits to learn how many strings are still tied. The shapes and
//! thresholds here were chosen on an H100.

use super::job::{StringSort, key_plan};
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{
    Address, Arena, DeviceLength, Gpu, KernelSpec, Source, Status, Target, embed,
};
use crate::base::length::Length;
use crate::base::order::Order;
use crate::base::{Result, mirrored};
use crate::parts::segments::BAD_OFFSETS;
use crate::primitives::sort::Arrays;
use crate::primitives::sort::cuda as radix;

static GATHER: Source =
    Source::new::<Round>(c"string_gather", embed!["gather.cu", "round.cuh", "text.cuh"]);
static KEYS: Source =
    Source::new::<Round>(c"string_keys", embed!["keys.cu", "round.cuh", "text.cuh"]);
static SETTLE: Source =
    Source::new::<Round>(c"string_settle", embed!["settle.cu", "round.cuh", "text.cuh"]);

const THREADS: usize = 256;
/// The longest run of equal keys that is ranked by comparing every pair.
const SHORT_RUN: usize = 32;
/// How far any group may be read for the bytes that its strings share.
const LEAST_REACH: u32 = 64;
/// About as many threads as an H100 holds. With fewer strings, several compare each.
const FULL_GRID: u32 = 1 << 18;
/// `COUNT_BITS` of `round.cuh`.
const COUNT_BITS: u32 = 4;

mirrored! {
    /// `Text` of `text.cuh`.
    struct Text {
        bytes: Address,
        byte_count: u64,
        offsets: Address,
        offset_bytes: u32,
        is_terminated: u16,
        terminator: u16,
    }
}

/// `Group` of `round.cuh`.
#[repr(C)]
struct Group {
    depth: u64,
    shared: u32,
    slot: u32,
    old_slot: u32,
    place: u32,
}

mirrored! {
    /// `Round` of `round.cuh`.
    struct Round {
        text: Text,
        keys: Address,
        strings: Address,
        old_strings: Address,
        groups: Address,
        next_groups: Address,
        next_counts: Address,
        requests: Address,
        is_regrouped: Address,
        indices: Address,
        status: Status,
        count: u32,
        group_count: u32,
        most_requests: u32,
        reader_bits: u32,
        key_bytes: u32,
        index_bytes: u32,
        flip: u64,
    }
}

/// The bytes of a string that fit a key beside the number of its group: four to seven.
fn key_bytes(group_count: u32) -> u32 {
    ((group_count - 1).leading_zeros() + u32::BITS - COUNT_BITS) / 8
}

fn specs(target: Target) -> [KernelSpec; 3] {
    let [gather, keys, settle] =
        [&GATHER, &KEYS, &SETTLE].map(|source| KernelSpec::new(source, target, THREADS));
    [
        gather,
        keys,
        settle.number("SHORT_RUN", SHORT_RUN).number("LEAST_REACH", LEAST_REACH as usize),
    ]
}

pub(crate) fn kernels(target: Target, _: Coverage) -> Vec<KernelSpec> {
    specs(target).into()
}

/// # Safety
/// The operands are those that `job` was made for.
pub(super) unsafe fn sort(
    gpu: &mut Gpu,
    job: &StringSort,
    [bytes, offsets, indices]: [Address; 3],
) -> Result<()> {
    if job.count == 0 {
        // SAFETY: without a terminator there is one offset, of this size.
        let end = unsafe {
            match (job.terminator, job.offset_bytes) {
                (Some(_), _) => 0,
                (None, 4) => gpu.fetch::<u32>(offsets)?.into(),
                (None, _) => gpu.fetch::<u64>(offsets)?,
            }
        };
        return if end > job.byte_count as u64 { Err(BAD_OFFSETS.into()) } else { Ok(()) };
    }
    let [gather, make_keys, settle] = gpu.kernels(specs(gpu.target))?;
    // The keys are flipped already, because groups must stay in their order.
    let plan = key_plan(Order::Ascending)?;

    let most_requests = job.count.min(FULL_GRID as usize / 4);
    let group_bytes = (1 + job.count / (SHORT_RUN + 1) + most_requests) * size_of::<Group>();
    let sizes = [job.count * 8, job.count * 4, job.count * 4, group_bytes, group_bytes, 12];
    gpu.reserve(Arena::bytes(sizes) + radix::most_scratch_bytes(gpu.target, &plan, job.count))?;
    let [keys, strings, spare_strings, groups, next_groups, next_counts] = gpu.scratch(sizes)?;
    let mut round = Round {
        text: Text {
            bytes,
            byte_count: job.byte_count as u64,
            offsets,
            offset_bytes: job.offset_bytes as u32,
            is_terminated: job.terminator.is_some().into(),
            terminator: job.terminator.unwrap_or(0).into(),
        },
        keys,
        strings,
        old_strings: 0,
        groups,
        next_groups,
        next_counts,
        requests: next_counts + 8,
        is_regrouped: spare_strings,
        indices,
        status: gpu.status(BAD_OFFSETS)?,
        count: job.count as u32,
        group_count: 1,
        most_requests: most_requests as u32,
        reader_bits: 0,
        key_bytes: 0,
        index_bytes: job.index_bytes as u32,
        flip: if job.order == Order::Ascending { 0 } else { u64::MAX },
    };
    static WHOLE: Group = Group { depth: 0, shared: LEAST_REACH, slot: 0, old_slot: 0, place: 0 };
    // SAFETY: there is room for one group at least.
    unsafe { gpu.upload(&raw const WHOLE as Address, groups, size_of::<Group>()) }?;

    while round.count > 0 {
        round.key_bytes = key_bytes(round.group_count);
        let capacity = round.count as usize;
        let blocks = capacity.div_ceil(THREADS) as u32;
        let arrays =
            Arrays { keys, sorted_keys: keys, values: round.strings, sorted_values: round.strings };
        let length = DeviceLength::new(Length { capacity, stored_bytes: 0 }, 0);
        // SAFETY: there is a slot for every string, and a record for every run that is not short
        // and every request that is granted.
        let counts = unsafe {
            gpu.launch(&gather, (capacity << round.reader_bits).div_ceil(THREADS) as u32, &round)?;
            gpu.launch(&make_keys, blocks, &round)?;
            gpu.step(|gpu| radix::sort(gpu, &plan, arrays, length))?;
            gpu.launch(&settle, blocks, &round)?;
            gpu.fetch::<[u32; 2]>(next_counts)?
        };
        [round.count, round.group_count] = counts;
        (round.groups, round.next_groups) = (round.next_groups, round.groups);
        round.old_strings = round.strings;
        // The old strings are spent once they are gathered, and the marks take their memory.
        std::mem::swap(&mut round.strings, &mut round.is_regrouped);
        round.reader_bits = (FULL_GRID / round.count.max(1)).max(1).ilog2();
    }
    Ok(())
}
