//! Philox on the CPU: any thread can make any run of groups, because counters move only at the end.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{GROUP_VALUES, LANES, MULTIPLIERS, ROW_VALUES, blocks_per_group};
use crate::cpu::Cpu;
use crate::random::job::Header;
use crate::random::sampler::{MOST_VALUES, Sink};

const RUN_GROUPS: usize = MOST_VALUES / GROUP_VALUES;

pub fn seed(header: Header, lanes: &mut [u32]) {
    let row = header.position / ROW_VALUES as u64;
    let (ahead, rest) = cast_slice_mut(lanes).split_at_mut(header.cursor as usize / GROUP_VALUES);
    ahead.fill(row + 1);
    rest.fill(row);
}

pub fn fill(cpu: &Cpu, seed: u64, cursor: usize, lanes: &mut [u32], sink: &Sink) {
    let counters: &mut [u64] = cast_slice_mut(lanes);
    let blocks = blocks_per_group(sink.sampler);
    // Groups are numbered from the start of the cursor's row.
    let (first, end) = (cursor / GROUP_VALUES, cursor + sink.len);
    sink.team(cpu).for_each_stripe(first..end.div_ceil(GROUP_VALUES), &|_, mut groups| {
        let mut run = [[0; 2]; 2 * RUN_GROUPS];
        while !groups.is_empty() {
            let lane = groups.start % LANES;
            // A run ends where the lanes wrap, and where their next turn begins.
            let to_next_turn = LANES - (groups.start - first) % LANES;
            let count = groups.len().min(RUN_GROUPS).min(LANES - lane).min(to_next_turn);
            let skipped = ((groups.start - first) / LANES * blocks) as u64;
            let (counters, run) = (&counters[lane..][..count], &mut run[..count * blocks]);
            sink.simd.vectorize(
                #[inline(always)]
                || match blocks {
                    1 => make_single_groups(seed, lane, counters, skipped, run),
                    _ => make_double_groups(seed, lane, counters, skipped, run),
                },
            );
            let start = (groups.start * GROUP_VALUES) as isize - cursor as isize;
            // SAFETY: each group is in one worker's stripe.
            unsafe { sink.emit(cast_slice(run), start) };
            groups.start += count;
        }
    });

    let used_up = end / GROUP_VALUES - first;
    let (wrapped, leading) = counters.split_at_mut(first);
    for counter in leading.iter_mut().chain(wrapped).take(used_up % LANES) {
        *counter = counter.wrapping_add(blocks as u64);
    }
    if used_up >= LANES {
        let step = (used_up / LANES * blocks) as u64;
        counters.iter_mut().for_each(|counter| *counter = counter.wrapping_add(step));
    }
}

/// Given constants, the compiler folds the last shifts into multiplications of 64 bits, which are
/// several times slower.
#[inline(always)]
fn opaque_multipliers() -> [u32; 2] {
    std::hint::black_box(MULTIPLIERS)
}

#[inline(always)]
fn place(lane: usize, counter: u64, skipped: u64) -> (u64, u64) {
    ((lane as u32).into(), counter.wrapping_add(skipped))
}

/// Makes the two halves of the run side by side.
#[inline(always)]
fn make_single_groups(
    seed: u64,
    first_lane: usize,
    counters: &[u64],
    skipped: u64,
    run: &mut [[u64; 2]],
) {
    let (multipliers, half) = (opaque_multipliers(), counters.len() / 2);
    let (front, back) = run.split_at_mut(half);
    let (back, front_counters, back_counters) =
        (&mut back[..half], &counters[..half], &counters[half..][..half]);
    for index in 0..half {
        let one = place(first_lane + index, front_counters[index], skipped);
        let other = place(first_lane + half + index, back_counters[index], skipped);
        [front[index], back[index]] = super::blocks(multipliers, seed, [one, other]);
    }
    if let Some(&odd) = counters.get(2 * half) {
        [run[2 * half]] =
            super::blocks(multipliers, seed, [place(first_lane + 2 * half, odd, skipped)]);
    }
}

#[inline(always)]
fn make_double_groups(
    seed: u64,
    first_lane: usize,
    counters: &[u64],
    skipped: u64,
    run: &mut [[u64; 2]],
) {
    let (multipliers, groups) = (opaque_multipliers(), run.as_chunks_mut::<2>().0);
    for index in 0..groups.len().min(counters.len()) {
        let place = |block| place(first_lane + index, counters[index], skipped + block);
        groups[index] = super::blocks(multipliers, seed, [place(0), place(1)]);
    }
}
