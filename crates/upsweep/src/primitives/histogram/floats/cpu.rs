//! A histogram of floats on the CPU: each worker counts the short segments that start in its stripe,
//! and then a stripe of each long one.

use std::ops::{Mul, Sub};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use half::{bf16, f16};

use super::job::{BAD_EDGES, FloatHistogram};
use crate::backend::cpu::{CACHE_LINE, Cpu, Simd};
use crate::base::element::write_index;
use crate::base::{ElementType, Result};
use crate::parts::segments::HostSegments;

const ITEMS_PER_WORKER: usize = 1 << 15;
/// The items whose bins are guessed at once, in vectors.
const RUN: usize = 256;

/// A type that items are compared in.
trait Real:
    Pod + PartialOrd + Sub<Output = Self> + Mul<Output = Self> + Into<f64> + Send + Sync
{
    /// The nearest that is not less.
    fn at_least(value: f64) -> Self;

    /// Its whole part, or the nearer of 0 and about `most`, which is below 2^31.
    fn whole_up_to(self, most: usize) -> u32;
}

macro_rules! reals {
    ($($type:ty)*) => {$(
        impl Real for $type {
            fn at_least(value: f64) -> Self {
                let nearest = value as Self;
                if f64::from(nearest) < value { nearest.next_up() } else { nearest }
            }

            #[inline(always)]
            fn whole_up_to(self, most: usize) -> u32 {
                let most = most.min(1 << 30) as Self;
                let positive = if self > 0.0 { self } else { 0.0 };
                let within = if positive < most { positive } else { most };
                // SAFETY: it lies from 0 to 2^30. A saturating cast would not vectorise.
                unsafe { within.to_int_unchecked::<i32>() as u32 }
            }
        }
    )*};
}
reals!(f32 f64);

pub(super) fn count(
    cpu: &mut Cpu,
    job: &FloatHistogram,
    inputs: [&[u8]; 2],
    segments: HostSegments,
    counts: &mut [u8],
) -> Result<()> {
    match job.item {
        ElementType::F16 => count_as::<f16, f32>(cpu, job, inputs, segments, counts),
        ElementType::BF16 => count_as::<bf16, f32>(cpu, job, inputs, segments, counts),
        ElementType::F32 => count_as::<f32, f32>(cpu, job, inputs, segments, counts),
        _ => count_as::<f64, f64>(cpu, job, inputs, segments, counts),
    }
}

fn count_as<T: Pod + Sync + Into<R>, R: Real>(
    cpu: &mut Cpu,
    job: &FloatHistogram,
    [items, given]: [&[u8]; 2],
    segments: HostSegments,
    counts: &mut [u8],
) -> Result<()> {
    let (items, bins, simd) = (cast_slice::<u8, T>(items), job.bins, cpu.simd);
    let exact = |number: usize| match job.edge {
        None => job.even.edge(number, bins),
        Some(ElementType::F64) => cast_slice::<u8, f64>(given)[number],
        Some(_) => Into::<R>::into(cast_slice::<u8, T>(given)[number]).into(),
    };
    if job.edge.is_some() && !(0..bins).all(|bin| exact(bin) <= exact(bin + 1)) {
        return Err(BAD_EDGES.into());
    }
    // A worker has more items than counts, which bounds their memory.
    let workers = cpu.workers(items.len() / ITEMS_PER_WORKER.max(2 * bins));
    let own_len = bins.next_multiple_of(CACHE_LINE);
    let [edges, all] =
        cpu.scratch([(bins + 1) * size_of::<R>(), workers * own_len * size_of::<usize>()])?;
    let (edges, all) = (cast_slice_mut::<u8, R>(edges), cast_slice_mut::<u8, usize>(all));
    // Rounding towards the inside of each bin changes no comparison with an item.
    edges.iter_mut().enumerate().for_each(|(number, edge)| *edge = R::at_least(exact(number)));
    edges[bins] = R::zeroed() - R::at_least(-exact(bins));

    let team = cpu.team(workers);
    let (bytes, longest_short) = (bins * job.count_bytes, items.len() / workers);
    let first_of = |worker| match worker < workers {
        true => segments.starting_before(team.stripe(items.len(), worker).start, job.histograms),
        false => job.histograms,
    };
    let mut rest = &mut *counts;
    let parts = all.chunks_mut(own_len).enumerate().map(|(worker, own)| {
        let numbers = first_of(worker)..first_of(worker + 1);
        let counts = rest.split_off_mut(..numbers.len() * bytes).expect("each segment has counts");
        (numbers, counts, own)
    });
    team.for_each_part(parts, &|(numbers, counts, own)| {
        for (range, counts) in numbers.map(|it| segments.range(it)).zip(counts.chunks_mut(bytes)) {
            if range.len() <= longest_short {
                tally(simd, &items[range], edges, own);
                (0..bins).for_each(|bin| write_index(counts, job.count_bytes, bin, own[bin]));
            }
        }
    });
    for (number, counts) in counts.chunks_mut(bytes).enumerate() {
        let items = &items[segments.range(number)];
        if items.len() > longest_short {
            team.for_each_part(all.chunks_mut(own_len).enumerate(), &|(worker, own)| {
                tally(simd, &items[team.stripe(items.len(), worker)], edges, own);
            });
            for bin in 0..bins {
                write_index(
                    counts,
                    job.count_bytes,
                    bin,
                    all.chunks(own_len).map(|own| own[bin]).sum(),
                );
            }
        }
    }
    Ok(())
}

fn tally<T: Pod + Into<R>, R: Real>(simd: Simd, items: &[T], edges: &[R], counts: &mut [usize]) {
    let bins = edges.len() - 1;
    counts[..bins].fill(0);
    let (first, last) = (edges[0], edges[bins]);
    let scale = R::at_least(bins as f64 / (last - first).into());
    let (mut reals, mut guesses) = ([R::zeroed(); RUN], [0; RUN]);
    for run in items.chunks(RUN) {
        simd.vectorize(
            #[inline(always)]
            || {
                for ((real, guess), &item) in reals.iter_mut().zip(&mut guesses).zip(run) {
                    *real = item.into();
                    *guess = ((*real - first) * scale).whole_up_to(bins).min(bins as u32 - 1);
                }
            },
        );
        for (&real, &guess) in reals[..run.len()].iter().zip(&guesses) {
            let guess = guess as usize;
            if edges[guess] <= real && real < edges[guess + 1] {
                counts[guess] += 1;
            } else if first <= real && real <= last {
                counts[edges[1..bins].partition_point(|&edge| edge <= real)] += 1;
            }
        }
    }
}
