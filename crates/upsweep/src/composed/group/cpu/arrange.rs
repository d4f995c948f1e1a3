//! Sorting items by their indices, and finding where each group starts.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::{cast_slice, cast_slice_mut};

use crate::backend::cpu::Cpu;
use crate::base::Result;
use crate::base::element::{Word, with_word};
use crate::composed::group::job::{BAD_INDEX, Indices};
use crate::primitives::sort::steps::{Moved, sort_words_on_cpu};

const ITEMS_PER_WORKER: usize = 1 << 16;

/// Writes `values` of so many bytes to `moved` in the order of their groups, or without any, their places.
pub(in crate::composed::group) fn arrange(
    cpu: &mut Cpu,
    by: &Indices,
    indices: &[u8],
    values: Option<(&[u8], usize)>,
    moved: &mut [u8],
    offsets: &mut [u32],
) -> Result<()> {
    let (len, size) = (indices.len() / by.bytes, values.map_or(size_of::<u32>(), |it| it.1));
    let [keys] = cpu.scratch([len * size_of::<u32>()])?;
    let (team, has_bad) = (cpu.team(cpu.workers(len / ITEMS_PER_WORKER)), AtomicBool::new(false));
    team.fill_stripes(len, [(&mut *keys, 4), (&mut *moved, size)], |stripe, [keys, moved]| {
        let indices = &indices[stripe.start * by.bytes..stripe.end * by.bytes];
        let greatest =
            with_word!(by.bytes, W => narrow::<W>(cast_slice(indices), cast_slice_mut(keys)));
        has_bad.fetch_or(greatest >= by.reachable as u64, Relaxed);
        match values {
            Some((values, _)) => {
                moved.copy_from_slice(&values[stripe.start * size..stripe.end * size])
            }
            None => cast_slice_mut(moved)
                .iter_mut()
                .zip(stripe)
                .for_each(|(it, place)| *it = place as u32),
        }
    });
    if has_bad.into_inner() {
        return Err(BAD_INDEX.into());
    }
    let pairs = [Moved::in_place(4, keys.as_mut_ptr()), Moved::in_place(size, moved.as_mut_ptr())];
    // SAFETY: the stripes above have filled `len` items of both arrays, and scratch memory is aligned.
    unsafe { sort_words_on_cpu(cpu, pairs[0], Some(pairs[1]), len) }?;

    let keys: &[u32] = cast_slice(keys);
    let team = cpu.team(cpu.workers((len + by.groups) / ITEMS_PER_WORKER));
    team.fill_stripes(by.groups + 1, [(offsets, 1)], |groups, [offsets]| {
        let start_of = |group: usize| keys.partition_point(|&key| (key as usize) < group);
        let (first, end) = (start_of(groups.start), start_of(groups.end));
        // Each key, from the last, claims its group's start. An empty group then takes the next one's.
        offsets.fill(end as u32);
        for place in (first..end).rev() {
            offsets[keys[place] as usize - groups.start] = place as u32;
        }
        offsets.iter_mut().rfold(end as u32, |next, offset| {
            *offset = next.min(*offset);
            *offset
        });
    });
    Ok(())
}

/// Also gives the greatest index.
fn narrow<W: Word>(indices: &[W], keys: &mut [u32]) -> u64 {
    indices.iter().zip(keys).fold(0, |greatest, (&index, key)| {
        *key = index.into() as u32;
        greatest.max(index.into())
    })
}
