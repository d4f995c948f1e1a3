//! The launches in which each segment has one block, or fewer threads. Each takes a range of
//! lengths, so rows need only one.

use std::ops::RangeInclusive;
use std::sync::Arc;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::arguments::{Claims, Request};
use super::variant::{Block, THREADS, Variant};
use crate::backend::cuda::{Gpu, Kernel};
use crate::base::{Result, mirrored};
use crate::primitives::select::job::Selection;
use crate::primitives::select::sampling::{DEVIATIONS_ALONE, Sample};
use crate::primitives::select::targets::Target;

/// Enough blocks for each that the card holds to even out their loads.
const WAVES: usize = 8;
/// The items that a lane of `firsts.cu` holds, and the greatest k that it finds one by one.
const LANE_ITEMS: usize = 8;
const MOST_REDUCED: usize = 16;
/// The keys that a block reads in the time that the rounds' launches take.
const ROUNDS_COST: usize = 1 << 17;

mirrored! {
    pub(super) struct AloneArguments {
        request: Request,
        claims: Claims,
        shortest: u64,
        longest: u64,
    }

    pub(super) struct FirstsArguments {
        request: Request,
        longest: u64,
        group_bits: u64,
    }
}

/// The longest source whose brackets a large block's list holds. `share` says how far into so many
/// entries a target's rank lies at most.
pub(super) fn longest_listed(variant: Variant, share: impl Fn(usize) -> f64) -> usize {
    let capacity = variant.capacity(Block::Large);
    let fits = |&count: &usize| {
        let sample = Sample { size: capacity / 2, count };
        let kept = sample.kept(share(count), variant.is_top, DEVIATIONS_ALONE);
        kept.most * count as f64 <= capacity as f64
    };
    (1..16).map(|doublings| capacity << doublings).take_while(fits).last().unwrap_or(capacity)
}

/// The longest segment that is better left to one block than to the rounds.
pub(super) fn longest(gpu: &Gpu, job: &Selection, variant: Variant, targets: &[Target]) -> usize {
    if job.segments.longest <= variant.capacity(Block::Large) {
        return usize::MAX;
    }
    let last = targets[targets.len() - 1];
    let listed = longest_listed(variant, |count| job.rule.share(last, count));
    // Those between offsets may be few however many there are.
    let tasks = if job.has_offsets() { 1 } else { job.segments.count * targets.len() };
    let multiprocessors = gpu.stream.device.multiprocessors as usize;
    let quick = match tasks {
        _ if job.has_offsets() => ROUNDS_COST.max(job.segments.len / multiprocessors),
        _ if 2 * tasks > multiprocessors => usize::MAX,
        _ => ROUNDS_COST,
    };
    listed.min(quick)
}

/// What takes the segments of some lengths.
#[derive(Clone, Copy)]
enum Team {
    /// So many bits' worth of lanes, for a top few.
    Lanes(u32),
    Block(Block),
}

pub(super) struct Launch {
    kernel: Arc<Kernel>,
    blocks: u32,
    team: Team,
    lengths: RangeInclusive<usize>,
}

pub(super) fn prepare(
    gpu: &Gpu,
    job: &Selection,
    variant: Variant,
    targets: usize,
    longest: usize,
) -> Result<ArrayVec<Launch, 4>> {
    let (tasks, lengths) = (job.segments.count * targets, job.segments.lengths());
    let k = if job.is_top { job.per_segment } else { 0 };
    // With few, it is the time of one that counts.
    let are_few = tasks < 2 * gpu.stream.device.multiprocessors as usize;
    let small = variant.capacity(Block::Small);
    let mean = job.segments.longest.min(job.segments.len / job.segments.count);
    let bits = mean.div_ceil(LANE_ITEMS).min(32).next_power_of_two().ilog2();
    let lane_items = match k {
        1 if are_few => 4 * LANE_ITEMS,
        1 => 32 * LANE_ITEMS,
        _ => LANE_ITEMS,
    };
    let teams = [
        (1..=MOST_REDUCED).contains(&k).then_some((Team::Lanes(bits), lane_items << bits)),
        (k != 1).then_some((Team::Block(Block::Warp), variant.capacity(Block::Warp))),
        Some((Team::Block(Block::Small), if are_few || k > small / 8 { small } else { 4 * small })),
        Some((Team::Block(Block::Large), longest)),
    ];

    let (mut launches, mut shortest) = (ArrayVec::new(), 0);
    for (team, most) in teams.into_iter().flatten() {
        let own = shortest..=most.min(longest);
        shortest = shortest.max(own.end().saturating_add(1));
        // The last also hands the longer ones between offsets to the rounds.
        let hands_on = matches!(team, Team::Block(Block::Large)) && job.has_offsets();
        let has_any = !own.is_empty() && lengths.start <= *own.end() && *own.start() < lengths.end;
        if !(has_any || hands_on && lengths.end - 1 > longest) {
            continue;
        }
        let (spec, per_block) = match team {
            Team::Lanes(bits) => (variant.firsts(), THREADS >> bits),
            Team::Block(block) => (variant.alone(block), 1),
        };
        let [kernel] = gpu.kernels([spec])?;
        let blocks = tasks.div_ceil(per_block).min(WAVES * kernel.resident_blocks as usize) as u32;
        launches.push(Launch { kernel, blocks, team, lengths: own });
    }
    Ok(launches)
}

impl Launch {
    /// # Safety
    /// The request describes live arrays, and any `claims` have room for all longer segments.
    pub unsafe fn queue(&self, gpu: &Gpu, request: Request, claims: Claims) -> Result<()> {
        let (shortest, longest) = (*self.lengths.start() as u64, *self.lengths.end() as u64);
        // SAFETY: the caller's contract, and a block's list holds k or any segment that it is given.
        unsafe {
            match self.team {
                Team::Lanes(bits) => {
                    let arguments = FirstsArguments { request, longest, group_bits: bits.into() };
                    gpu.launch(&self.kernel, self.blocks, &arguments)
                }
                Team::Block(block) => {
                    let claims = if block == Block::Large { claims } else { Claims::zeroed() };
                    let arguments = AloneArguments { request, claims, shortest, longest };
                    gpu.launch(&self.kernel, self.blocks, &arguments)
                }
            }
        }
    }
}
