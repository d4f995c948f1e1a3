//! The rounds by which all blocks shorten long segments. Each samples what is left of a segment,
//! brackets the targets, and lists what lies within the brackets. The first reads the keys, and
//! keeps a hundredth of them for each target. Each target then goes on in a *track* of its own, and
//! those rounds cost little but their launches.

use std::sync::Arc;

use arrayvec::ArrayVec;

use super::alone::longest_listed;
use super::arguments::{Claims, Request};
use super::variant::{THREADS, Variant};
use crate::backend::cuda::{Address, Arena, Gpu, Kernel};
use crate::base::{Result, mirrored};
use crate::primitives::select::job::Selection;
use crate::primitives::select::sampling::{DEVIATIONS_SHARED, Sample};
use crate::primitives::select::targets::{MOST_TARGETS, Target};

/// These are as in `rounds.cuh` and `claims.cuh`.
const MOST_ROUNDS: usize = 4;
const SHARE_BITS: u32 = 20;
const RECORD_BYTES: usize = 336;
const CLAIM_BYTES: usize = 24;

/// One block finishes so many entries in the time of a round.
const FEW_SURVIVORS: f64 = (1 << 18) as f64;
const LEAST_SAMPLE: usize = 1 << 10;

mirrored! {
    /// `Rounds` of `rounds.cuh`.
    pub(super) struct RoundArguments {
        request: Request,
        claims: Claims,
        records: Address,
        samples: Address,
        lists: [Address; MOST_ROUNDS],
        shares: [[u32; MOST_TARGETS + 1]; MOST_ROUNDS],
        slacks: [u64; MOST_ROUNDS],
        round: u32,
        sample_size: u32,
    }
}

/// A list has room for a share of its segment's items, and `slack` more.
#[derive(Clone, Copy, Default)]
struct Round {
    sample_size: usize,
    /// For each target, the sum of the shares before its own, in units of `2^-SHARE_BITS`.
    shares: [u32; MOST_TARGETS + 1],
    slack: usize,
}

impl Round {
    /// The entries of all its lists.
    fn room(&self, slots: Slots, targets: usize) -> usize {
        ((slots.items * self.shares[targets] as usize) >> SHARE_BITS)
            + slots.count * targets * self.slack
    }
}

/// The long segments, as far as the host knows them.
#[derive(Clone, Copy)]
struct Slots {
    count: usize,
    /// Their items in all.
    items: usize,
    shortest: usize,
    longest: usize,
    are_claimed: bool,
}

pub(super) struct Rounds {
    variant: Variant,
    targets: usize,
    slots: Slots,
    rounds: ArrayVec<Round, MOST_ROUNDS>,
}

impl Rounds {
    /// For the segments of more than `longest_alone`, unless no rounds fit the scratch memory.
    pub fn plan(
        job: &Selection,
        variant: Variant,
        targets: &[Target],
        longest_alone: usize,
    ) -> Option<Self> {
        let (count, longest) = (job.segments.count, job.segments.longest);
        let slots = if job.has_offsets() {
            let (items, shortest) = (job.segments.len, longest_alone + 1);
            Slots {
                count: count.min(items / shortest),
                items,
                shortest,
                longest,
                are_claimed: true,
            }
        } else {
            Slots { count, items: count * longest, shortest: longest, longest, are_claimed: false }
        };
        // A larger sample keeps less, but takes room itself.
        [0, 1, 2, 3, -1, -2, -3, -4, -5, -6]
            .into_iter()
            .map(|doublings| Self::with_sample(job, variant, targets, slots, doublings))
            .find(|rounds| Arena::bytes(rounds.sizes()) <= job.scratch_budget())
    }

    /// With samples that are doubled so often from the size that is quickest.
    fn with_sample(
        job: &Selection,
        variant: Variant,
        targets: &[Target],
        slots: Slots,
        doublings: i32,
    ) -> Self {
        let k = job.per_segment as f64;
        // Among survivors, only the rank of a top-k is known.
        let later_share = |count: usize| if job.is_top { (k / count as f64).min(1.0) } else { 0.5 };
        let enough = FEW_SURVIVORS.min(longest_listed(variant, later_share) as f64);
        let mut rounds = ArrayVec::<Round, MOST_ROUNDS>::new();
        let (mut expected, mut share, mut slack) = (slots.longest as f64, 1.0, 0);
        while rounds.is_empty() || (expected > enough && !rounds.is_full()) {
            let quickest = match job.is_top {
                true => (expected as usize >> 13).min(1 << 14),
                false => (expected as usize >> 7).clamp(1 << 12, 1 << 17),
            };
            let size = f64::from(doublings).exp2() * quickest.max(1).next_power_of_two() as f64;
            let size = (size as usize).max(LEAST_SAMPLE);
            let kept = |&target: &Target, count: usize| {
                let share = if rounds.is_empty() {
                    job.rule.share(target, count)
                } else {
                    later_share(count)
                };
                Sample { size, count }.kept(share, job.is_top, DEVIATIONS_SHARED)
            };
            let shrinking = kept(&targets[targets.len() - 1], expected as usize + 1).expected;
            if !rounds.is_empty() && shrinking > 0.6 {
                break;
            }
            // A longer source keeps more, but a smaller share. The last target keeps the most.
            let (shortest, mut shares, mut most) =
                ((slots.shortest as f64 * share) as usize + 1, [0; MOST_TARGETS + 1], 0.0);
            for (number, target) in targets.iter().enumerate() {
                most = kept(target, shortest).most;
                shares[number + 1] =
                    shares[number] + (share * most * f64::from(1 << SHARE_BITS)).ceil() as u32;
            }
            (expected, share) = (expected * shrinking, share * most);
            slack = (slack.max(size) as f64 * most) as usize + 2;
            rounds.push(Round { sample_size: size, shares, slack });
        }
        Self { variant, targets: targets.len(), slots, rounds }
    }

    fn tracks(&self, round: usize) -> usize {
        self.slots.count * if round == 0 { 1 } else { self.targets }
    }

    /// The bytes of the totals, the claims, the records, the samples and each round's lists.
    fn sizes(&self) -> [usize; 4 + MOST_ROUNDS] {
        let (count, entry) = (self.slots.count, self.variant.entry_bytes());
        let sampled = |(number, round): (usize, &Round)| self.tracks(number) * round.sample_size;
        let sampled = self.rounds.iter().enumerate().map(sampled).max().unwrap_or(0);
        let mut sizes = [0; 4 + MOST_ROUNDS];
        let records = count * self.targets * MOST_ROUNDS * RECORD_BYTES;
        sizes[..4].copy_from_slice(&[16, count * CLAIM_BYTES, records, sampled * entry]);
        for (size, round) in sizes[4..].iter_mut().zip(&self.rounds) {
            *size = round.room(self.slots, self.targets) * entry;
        }
        sizes
    }

    pub fn prepare(self, gpu: &mut Gpu, request: Request) -> Result<Prepared> {
        let kernels = gpu.kernels(self.variant.rounds(self.targets))?;
        let [totals, claims, records, samples, lists @ ..] = gpu.scratch(self.sizes())?;
        let round = |number: usize| self.rounds.get(number).copied().unwrap_or_default();
        let arguments = RoundArguments {
            request,
            claims: Claims { totals: if self.slots.are_claimed { totals } else { 0 }, claims },
            records,
            samples,
            lists,
            shares: std::array::from_fn(|number| round(number).shares),
            slacks: std::array::from_fn(|number| round(number).slack as u64),
            round: 0,
            sample_size: 0,
        };
        Ok(Prepared { plan: self, kernels, arguments })
    }
}

/// Rounds with their kernels and scratch memory.
pub(super) struct Prepared {
    plan: Rounds,
    kernels: [Arc<Kernel>; 5],
    arguments: RoundArguments,
}

impl Prepared {
    pub fn claims(&self) -> Claims {
        self.arguments.claims
    }

    /// # Safety
    /// The request describes live arrays, and whatever claims the slots has been queued.
    pub unsafe fn queue(self, gpu: &Gpu) -> Result<()> {
        let Self { plan, kernels, mut arguments } = self;
        let [draw_samples, set_brackets, sift_keys, sift_entries, finish] = &kernels;
        let Rounds { variant, targets, slots, .. } = plan;
        let (tasks, ends) = (slots.count * targets, if variant.is_top { 1 } else { 2 });
        let mut items = slots.items;
        for (number, round) in plan.rounds.iter().enumerate() {
            let (reads_keys, tracks) = (number == 0, plan.tracks(number));
            let tiles = (items / tracks).div_ceil(variant.tile_items(reads_keys)) * tracks;
            arguments.sample_size = round.sample_size as u32;
            let launches = [
                (draw_samples, tracks * round.sample_size / THREADS),
                (set_brackets, tasks * ends),
                (if reads_keys { sift_keys } else { sift_entries }, tiles),
            ];
            for (kernel, blocks) in launches {
                // SAFETY: each track has its records and its sample, and a list that is full takes
                // no more.
                unsafe { gpu.launch(kernel, blocks as u32, &arguments) }?;
            }
            items = round.room(slots, targets);
            arguments.round += 1;
        }
        // SAFETY: the caller's contract, and the survivors' indices lie within their segments.
        unsafe { gpu.launch(finish, tasks as u32, &arguments) }
    }
}
