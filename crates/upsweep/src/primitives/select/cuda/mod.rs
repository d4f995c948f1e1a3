//! The GPU's selection. A key's image and its index make an *entry*, and no two entries tie. A
//! sample of them brackets each wanted rank, and one read keeps what lies within the brackets and
//! counts the rest. A sample chooses only the path: the counts show whether it misled.
//!
//! - [`alone`] gives a segment to one block, whose list lies in shared memory.
//! - [`rounds`] has all blocks shorten long segments until one block can finish each.
//! - [`many`] finds the k-th item and sorts those up to it, where a block cannot hold k.
//!
//! The shapes and thresholds here were chosen on an H200.

mod alone;
mod arguments;
mod many;
mod rounds;
mod variant;

use bytemuck::Zeroable;

use self::arguments::{Claims, Request};
use self::rounds::Rounds;
use self::variant::Variant;
pub(crate) use self::variant::kernels;
use super::job::Selection;
use super::targets::{MOST_TARGETS, Target};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;

/// # Safety
/// The operands are those of `job`, which has results.
pub(super) unsafe fn select(gpu: &mut Gpu, job: &Selection, operands: [Address; 6]) -> Result<()> {
    let variant = Variant { target: gpu.target, key_bytes: job.key.size(), is_top: job.is_top };
    // SAFETY: the caller's contract.
    unsafe {
        if job.is_top && job.per_segment.min(job.segments.longest) > variant.most_sorted() {
            return gpu.compose(|gpu| many::select(gpu, job, operands));
        }
        match job.targets.len() {
            1 => select_group(gpu, job, variant, &job.targets, operands),
            _ => gpu.compose(|gpu| {
                let mut groups = job.targets.chunks(MOST_TARGETS);
                groups.try_for_each(|group| select_group(gpu, job, variant, group, operands))
            }),
        }
    }
}

/// # Safety
/// As for [`select`], and the targets are at most [`MOST_TARGETS`] of the job's.
unsafe fn select_group(
    gpu: &mut Gpu,
    job: &Selection,
    variant: Variant,
    targets: &[Target],
    operands: [Address; 6],
) -> Result<()> {
    let longest_alone = alone::longest(gpu, job, variant, targets);
    let has_long = job.segments.longest > longest_alone;
    let rounds = has_long.then(|| Rounds::plan(job, variant, targets, longest_alone)).flatten();
    if has_long && rounds.is_none() && targets.len() > 1 {
        // Fewer brackets keep less.
        let mut halves = targets.chunks(targets.len().div_ceil(2));
        // SAFETY: the caller's contract.
        return halves
            .try_for_each(|half| unsafe { select_group(gpu, job, variant, half, operands) });
    }

    let request = Request::new(gpu, job, targets, operands)?;
    let longest_alone = if rounds.is_some() { longest_alone } else { usize::MAX };
    gpu.step(|gpu| {
        // All that can fail comes before the first launch.
        let rounds = rounds.map(|rounds| rounds.prepare(gpu, request)).transpose()?;
        let claims = rounds.as_ref().map_or(Claims::zeroed(), |rounds| rounds.claims());
        let launches = alone::prepare(gpu, job, variant, targets.len(), longest_alone)?;
        // SAFETY: the request describes the operands, and the rounds have room for every claim.
        unsafe {
            if claims.totals != 0 {
                gpu.clear(claims.totals, 4)?;
            }
            launches.iter().try_for_each(|launch| launch.queue(gpu, request, claims))?;
            rounds.map_or(Ok(()), |rounds| rounds.queue(gpu))
        }
    })
}
