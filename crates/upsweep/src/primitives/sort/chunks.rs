//! Sorting host arrays that do not fit a GPU.
//!
//! A first pass sorts each chunk into a *run* in new host memory. Searches in the runs then tell which
//! stretch of each belongs in each chunk of the output, and a second pass sorts those. Equal keys stay
//! in the order of their runs, so the sort is stable.

use std::ops::Range;

use super::Options;
use super::job::{self, Payload, SortPlan};
use crate::base::Result;
use crate::base::element::{Word, with_word};
use crate::base::key_map::KeyMap;
use crate::parts::chunks::{Chunks, Footprint, HostItems, copy_items};
use crate::primitives::map::job::iota;
use crate::runtime::{AnyBuffer, AnyView, AnyViewMut, Device, Stream};

/// A sort's arrays. It has no sorted keys if its values are the indices, and then no values to read.
pub(super) struct Columns<'a> {
    pub keys: AnyView<'a>,
    pub values: Option<AnyView<'a>>,
    pub sorted_keys: Option<AnyViewMut<'a>>,
    pub sorted_values: Option<AnyViewMut<'a>>,
}

impl<'a> Columns<'a> {
    /// # Safety
    /// Only [`Columns::sort`] may use the arrays meanwhile.
    pub unsafe fn in_place(keys: AnyViewMut<'a>, values: Option<AnyViewMut<'a>>) -> Self {
        // SAFETY: that function has uploaded each item before it writes to its place.
        let (own_keys, own_values) =
            unsafe { (keys.alias(), values.as_ref().map(|it| it.alias())) };
        Self { keys: own_keys, values: own_values, sorted_keys: Some(keys), sorted_values: values }
    }

    /// The keys, and any values or indices, for their types.
    fn both(&self) -> Vec<AnyView<'_>> {
        [self.keys]
            .into_iter()
            .chain(self.sorted_values.as_ref().map(AnyViewMut::as_view))
            .collect()
    }

    pub fn sort(
        mut self,
        stream: &Stream,
        chunks: Chunks,
        plan: &SortPlan,
        options: Options,
    ) -> Result<()> {
        let options = Options { length: Default::default(), segments: None, ..options };
        if chunks.has_rows() {
            return self.sort_rows(stream, chunks, options);
        }
        let mut runs = self
            .both()
            .iter()
            .map(|it| HostItems::zeros(it.item(), chunks.len))
            .collect::<Result<Vec<_>>>()?;
        self.make_runs(stream, chunks, &mut runs, options)?;
        let joined = self.join_runs(stream, (chunks, plan), &runs, options);
        if joined.is_err() && self.sorted_keys.is_some() {
            // The runs hold every item, and a sort in place may have overwritten some.
            let (cpu, outputs) = (Device::cpu().stream()?, [self.sorted_keys, self.sorted_values]);
            for (run, output) in runs.iter().zip(outputs.into_iter().flatten()) {
                let copier = if output.as_view().host_bytes() > 0 { &cpu } else { stream };
                copy_items(copier, run.view(), output.first(chunks.len)?)?;
            }
        }
        joined
    }

    fn sort_rows(&mut self, stream: &Stream, chunks: Chunks, options: Options) -> Result<()> {
        let inputs = Vec::from_iter([self.keys].into_iter().chain(self.values));
        chunks.for_each(stream, &inputs, &mut |range, own| {
            let options = options.segments(chunks.rows_of(&range, 0)?.0);
            let values =
                self.sorted_values.as_mut().map(|it| it.part(range.clone())).transpose()?;
            match (&mut self.sorted_keys, values) {
                (Some(keys), values) => job::sort_into(
                    stream,
                    (own[0], keys.part(range)?),
                    own.get(1).copied().zip(values),
                    options,
                ),
                (None, indices) => {
                    job::sort_indices(stream, own[0], indices.expect("it has one output"), options)
                }
            }
        })
    }

    fn make_runs(
        &self,
        stream: &Stream,
        chunks: Chunks,
        runs: &mut [HostItems],
        options: Options,
    ) -> Result<()> {
        let load = |stream: &Stream, number, slot: &mut [AnyBuffer]| {
            let range = chunks.range(number);
            slot.iter_mut().zip([Some(self.keys), self.values]).try_for_each(|(buffer, input)| {
                let buffer = buffer.view_mut().first(range.len())?;
                match input {
                    Some(input) => copy_items(stream, input.slice(range.clone())?, buffer),
                    None => iota(stream, buffer, range.start as i128),
                }
            })
        };
        chunks.overlap(stream, &self.both(), &load, &mut |number, slot| {
            let outputs = runs.iter_mut().map(|run| Some(run.view_mut())).collect();
            sort_slot(stream, slot, chunks.range(number), outputs, options)
        })
    }

    fn join_runs(
        &mut self,
        stream: &Stream,
        (chunks, plan): (Chunks, &SortPlan),
        runs: &[HostItems],
        options: Options,
    ) -> Result<()> {
        let load = |stream: &Stream, number, slot: &mut [AnyBuffer]| {
            let (Range { start, end }, keys) = (chunks.range(number), runs[0].bytes());
            let [starts, ends] = [start, end].map(|count| {
                with_word!(plan.key_bytes, W => cut_runs::<W>(bytemuck::cast_slice(keys), chunks, plan.map, count))
            });
            let ranges =
                Vec::from_iter(starts.into_iter().zip(ends).map(|(start, end)| start..end));
            runs.iter().zip(slot).try_for_each(|(run, buffer)| run.upload(stream, &ranges, buffer))
        };
        chunks.overlap(
            stream,
            &Vec::from_iter(runs.iter().map(HostItems::view)),
            &load,
            &mut |number, slot| {
                #[cfg(test)]
                super::tests::chunks::fail_if_asked(number)?;
                let outputs = [&mut self.sorted_keys, &mut self.sorted_values];
                let outputs = outputs
                    .into_iter()
                    .map(|output| output.as_mut().map(|it| it.part(0..chunks.len)).transpose());
                sort_slot(
                    stream,
                    slot,
                    chunks.range(number),
                    outputs.collect::<Result<_>>()?,
                    options,
                )
            },
        )
    }
}

/// The chunks of a sort that needs them. `arrays` has its inputs, and any outputs apart from them.
#[inline]
pub(super) fn split(
    stream: &Stream,
    arrays: Footprint,
    (plan, len): (&SortPlan, usize),
    options: &Options,
) -> Result<Option<Chunks>> {
    let item_bytes = plan.key_bytes + plan.payload.bytes();
    let unwanted_keys =
        if matches!(plan.payload, Payload::Indices { .. }) { plan.key_bytes } else { 0 };
    let scratch = len * (item_bytes + unwanted_keys);
    // Beside the copy, a sort has its records and up to a byte for each key.
    let arrays = arrays.scratch(scratch + scratch / 8 + len);
    // Rows are sorted out of place, and all else in two slots, wherever the arrays lie.
    let arrays = match options.segments {
        Some(_) => arrays.temporaries(2 * item_bytes),
        None => arrays.only_slots(item_bytes),
    };
    arrays.split(stream, options.length, options.segments)
}

/// Sorts the keys and any values of a slot, and copies them to these `places` of the outputs.
fn sort_slot(
    stream: &Stream,
    slot: &mut [AnyBuffer],
    places: Range<usize>,
    outputs: Vec<Option<AnyViewMut>>,
    options: Options,
) -> Result<()> {
    let mut columns = slot.iter_mut().map(|buffer| buffer.view_mut().first(places.len()));
    let (keys, values) = (columns.next().expect("it has keys")?, columns.next().transpose()?);
    job::sort(stream, keys, values, options)?;
    for (buffer, output) in slot.iter().zip(outputs) {
        if let Some(mut output) = output {
            copy_items(
                stream,
                buffer.view().slice(0..places.len())?,
                output.part(places.clone())?,
            )?;
        }
    }
    Ok(())
}

/// The place in each run before which lie the first `count` keys of their stable merge.
fn cut_runs<W: Word>(keys: &[W], chunks: Chunks, map: KeyMap, count: usize) -> Vec<usize> {
    let image = |key: W| map.image(key).into() & map.mask;
    // The last of those keys has an image from `low` to `high`, and these are each run's such keys.
    let (mut low, mut high) = (0, u64::MAX);
    let mut windows = Vec::from_iter((0..chunks.count()).map(|number| chunks.range(number)));
    let mut wanted = count;
    while low < high {
        let middle = low.midpoint(high);
        let lens = count_leading(&windows, |place| image(keys[place]) <= middle);
        let (total, windows) = (lens.iter().sum::<usize>(), windows.iter_mut().zip(lens));
        if total >= wanted {
            high = middle;
            windows.for_each(|(window, len)| window.end = window.start + len);
        } else {
            (low, wanted) = (middle + 1, wanted - total);
            windows.for_each(|(window, len)| window.start += len);
        }
    }
    Vec::from_iter(windows.into_iter().map(|ties| {
        let own = wanted.min(ties.len());
        wanted -= own;
        ties.start + own
    }))
}

/// How many places at the start of each window `lead`. The searches take their steps together, so that
/// their waits for memory overlap.
fn count_leading(windows: &[Range<usize>], leads: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut counts = vec![0; windows.len()];
    let longest = windows.iter().map(Range::len).max().unwrap_or(0);
    for bit in (0..usize::BITS - longest.leading_zeros()).rev() {
        for (count, window) in counts.iter_mut().zip(windows).filter(|(_, it)| !it.is_empty()) {
            let more = (*count + (1 << bit)).min(window.len());
            *count = std::hint::select_unpredictable(leads(window.start + more - 1), more, *count);
        }
    }
    counts
}
