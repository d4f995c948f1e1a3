//! Selections of host arrays that do not fit a GPU.
//!
//! The first k of an array are among the first k of its chunks. A quantile takes two passes, each of
//! which sorts every chunk: evenly spaced keys from the first tell which stretch of each chunk the
//! second must keep, and the quantile is among those.

use std::ops::Range;

use super::job::{self, Selected};
use super::targets::{Position, Rule, Target, value_of};
use super::{Options, QuantileOptions};
use crate::backend::cpu::fallible;
use crate::base::element::{Kind, Scalar};
use crate::base::error::check_length;
use crate::base::order::{FloatOrder, Order};
use crate::base::{ElementType, Result};
use crate::parts::chunks::{Chunks, Footprint, HostItems, copy_items, write_indices};
use crate::primitives::search::job::{Bound, search};
use crate::primitives::{permute, search as searching, sort};
use crate::runtime::{AnyBuffer, AnyView, AnyViewMut, Stream};

fn inputs_of<'a>(keys: AnyView<'a>, selected: &Selected<'a>) -> Vec<AnyView<'a>> {
    [keys].into_iter().chain(selected.values.as_ref().map(|values| values.0)).collect()
}

/// The chunks of a top-k that needs them, if they leave far fewer items.
#[inline]
pub(super) fn split_top(
    stream: &Stream,
    keys: AnyView,
    k: usize,
    selected: &Selected,
    options: &Options,
) -> Result<Option<Chunks>> {
    let results = k.saturating_mul(options.segments.map_or(1, |it| it.count())).min(keys.len());
    let footprint = Footprint::of(keys.len())
        .input(keys)
        .scratch(keys.bytes().len() / 2 + results * RESULT_BYTES);
    let footprint =
        selected.values.iter().fold(footprint, |footprint, values| footprint.input(values.0));
    let chunks = footprint.split(stream, options.length, options.segments)?;
    Ok(chunks.filter(|chunks| chunks.has_rows() || k <= chunks.step / 4))
}

/// The most for a result's key, index and value, and for sorting them.
const RESULT_BYTES: usize = 80;

pub(super) fn top_k(
    stream: &Stream,
    (keys, chunks): (AnyView, Chunks),
    k: usize,
    mut selected: Selected,
    options: Options,
) -> Result<()> {
    let (inputs, results) =
        (inputs_of(keys, &selected), k.saturating_mul(options.segments.map_or(1, |it| it.count())));
    inputs.iter().try_for_each(|input| check_length("values", input.len(), keys.len()))?;
    selected.check_lengths(results)?;
    if chunks.has_rows() {
        return chunks.for_each(stream, &inputs, &mut |range, own| {
            let (rows, places) = chunks.rows_of(&range, k)?;
            job::top_k(
                stream,
                own[0],
                k,
                selected.part(places, own.get(1))?,
                options.segments(rows),
            )
        });
    }
    if let Some(indices) = &selected.indices {
        indices
            .item()
            .index_up_to("indices", chunks.len.saturating_sub((!options.allows_short).into()))?;
    }

    let options = Options { length: Default::default(), segments: None, ..options };
    let count = (0..chunks.count()).map(|number| chunks.range(number).len().min(k)).sum();
    let mut found = inputs
        .iter()
        .map(|input| HostItems::zeros(input.item(), count))
        .collect::<Result<Vec<_>>>()?;
    let (mut origins, mut start) = (fallible::zeros::<u64>(count)?, 0);
    chunks.for_each(stream, &inputs, &mut |range, own| {
        let places = start..start + k.min(range.len());
        let mut outputs = found.iter_mut().map(HostItems::view_mut);
        let (keys, indices) = (outputs.next(), Some(AnyViewMut::new(&mut origins)));
        let mut all = Selected { keys, indices, values: own.get(1).copied().zip(outputs.next()) };
        job::top_k(stream, own[0], places.len(), all.part(places.clone(), own.get(1))?, options)?;
        origins[places.clone()].iter_mut().for_each(|origin| *origin += range.start as u64);
        start = places.end;
        Ok(())
    })?;

    let (mut indices, wanted) = (fallible::zeros::<u64>(k)?, selected.indices.take());
    let values = found.get(1).map(HostItems::view).zip(selected.values.map(|values| values.1));
    let outputs =
        Selected { keys: selected.keys, indices: Some(AnyViewMut::new(&mut indices)), values };
    job::top_k(stream, found[0].view(), k, outputs, options)?;
    // The index of a missing item names no origin, and stays.
    indices.iter_mut().for_each(|index| *index = *origins.get(*index as usize).unwrap_or(index));
    wanted.map_or(Ok(()), |wanted| write_indices(stream, &indices, ("indices", wanted)))
}

impl Selected<'_> {
    fn check_lengths(&self, len: usize) -> Result<()> {
        let outputs = [
            ("selected_keys", self.keys.as_ref()),
            ("indices", self.indices.as_ref()),
            ("selected_values", self.values.as_ref().map(|it| &it.1)),
        ];
        outputs.into_iter().try_for_each(|(name, output)| {
            check_length(name, output.map_or(len, AnyViewMut::len), len)
        })
    }

    /// These places of the outputs, for a chunk with these `values`.
    fn part<'a>(
        &'a mut self,
        places: Range<usize>,
        values: Option<&AnyView<'a>>,
    ) -> Result<Selected<'a>> {
        Ok(Selected {
            keys: self.keys.as_mut().map(|it| it.part(places.clone())).transpose()?,
            indices: self.indices.as_mut().map(|it| it.part(places.clone())).transpose()?,
            values: values
                .copied()
                .zip(self.values.as_mut().map(|it| it.1.part(places)).transpose()?),
        })
    }
}

/// The chunks of quantiles that need them.
#[inline]
pub(super) fn split_quantiles(
    stream: &Stream,
    keys: AnyView,
    results: &AnyViewMut,
    options: &QuantileOptions,
) -> Result<Option<Chunks>> {
    let footprint =
        Footprint::of(keys.len()).input(keys).output(results).scratch(keys.bytes().len() / 2);
    // The sorted keys, the values that make the sort stable, and its scratch memory.
    footprint.temporaries(5 * keys.item().size()).split(stream, options.length, options.segments)
}

/// `quantiles` have been checked.
pub(super) fn quantiles(
    stream: &Stream,
    (keys, chunks): (AnyView, Chunks),
    quantiles: &[f64],
    mut results: AnyViewMut,
    (options, rule): (QuantileOptions, Rule),
) -> Result<()> {
    let real = results.item().real("results")?;
    check_length(
        "results",
        results.len(),
        quantiles.len().saturating_mul(options.segments.map_or(1, |it| it.count())),
    )?;
    if chunks.has_rows() {
        return chunks.for_each(stream, &[keys], &mut |range, own| {
            let (rows, places) = chunks.rows_of(&range, quantiles.len())?;
            job::find_quantiles(
                stream,
                own[0],
                quantiles,
                results.part(places)?,
                options.segments(rows),
                rule,
            )
        });
    }

    let passes = Passes { stream, keys, chunks, stride: chunks.step.isqrt() };
    let (sampled_chunks, numbers) = passes.sample()?;
    let mut found = fallible::collect(quantiles.iter().map(|_| f64::NAN))?;
    if numbers > 0 && (numbers == chunks.len || options.skips_nans) {
        let position = |quantile: &f64| {
            rule.position(Target { place: quantile.abs().to_bits(), column: 0 }, numbers)
        };
        let positions = fallible::collect(quantiles.iter().map(position))?;
        let windows =
            fallible::collect(positions.iter().map(|it| passes.windows(&sampled_chunks, it.rank)))?;
        for (((Position { rank, share }, windows), kept), found) in
            positions.into_iter().zip(&windows).zip(passes.keep(&windows)?).zip(&mut found)
        {
            let rank = rank - windows.iter().map(|window| window.start).sum::<usize>();
            let [low, high] =
                passes.values_at(kept.view(), [rank, rank + usize::from(share > 0.0)])?;
            *found = if share > 0.0 { rule.interpolate(low, high, share) } else { low };
        }
    }
    match real {
        ElementType::F64 => copy_items(stream, AnyView::new(&found), results),
        _ => copy_items(
            stream,
            AnyView::new(&fallible::collect(found.iter().map(|&it| it as f32))?),
            results,
        ),
    }
}

/// The passes of quantiles over their keys.
struct Passes<'a> {
    stream: &'a Stream,
    keys: AnyView<'a>,
    chunks: Chunks,
    /// The last of each so many sorted keys of a chunk is a sample.
    stride: usize,
}

impl Passes<'_> {
    fn order() -> sort::Options<'static> {
        sort::Options::new(Order::Ascending).float_order(FloatOrder::NanLast)
    }

    /// Calls `work` with each chunk's number and sorted keys.
    fn for_each_sorted(&self, work: &mut dyn FnMut(usize, AnyView) -> Result<()>) -> Result<()> {
        let (stream, step) = (self.stream, self.chunks.step);
        let buffer = || AnyBuffer::for_overwriting(stream, self.keys.item(), step);
        let (mut sorted, mut unwanted) = (buffer()?, buffer()?);
        self.chunks.for_each(stream, &[self.keys], &mut |range, own| {
            // With values, zeros of both signs keep their order.
            let values = Some((own[0], unwanted.view_mut().first(range.len())?));
            sort::job::sort_into(
                stream,
                (own[0], sorted.view_mut().first(range.len())?),
                values,
                Self::order(),
            )?;
            work(range.start / step, sorted.view().slice(0..range.len())?)
        })
    }

    /// The chunk of each sample, in the samples' stable order, and how many keys are not NaN.
    fn sample(&self) -> Result<(Vec<u64>, usize)> {
        let (stream, key) = (self.stream, self.keys.item().number("keys")?);
        let places = fallible::collect(
            (1..=self.chunks.step / self.stride).map(|number| (number * self.stride - 1) as u64),
        )?;
        let mut samples = HostItems::zeros(self.keys.item(), self.chunks.count() * places.len())?;
        let (mut origins, mut numbers, nan) = (Vec::new(), 0, [u64::MAX]);
        self.for_each_sorted(&mut |number, sorted| {
            let (start, places) = (origins.len(), &places[..sorted.len() / self.stride]);
            let mut all = samples.view_mut();
            permute::job::gather(
                stream,
                sorted,
                AnyView::new(places),
                all.part(start..start + places.len())?,
                Default::default(),
            )?;
            places.iter().try_for_each(|_| fallible::push(&mut origins, number as u64))?;
            let mut own = [sorted.len() as u64];
            if key.kind() == Kind::Float {
                let nan = AnyView::from_bytes(&bytemuck::bytes_of(&nan)[..key.size()], key)?;
                search(
                    stream,
                    sorted,
                    nan,
                    AnyViewMut::new(&mut own),
                    Bound::Lower,
                    searching::Options::default(),
                )?;
            }
            numbers += own[0] as usize;
            Ok(())
        })?;
        let samples = samples.view_mut().first(origins.len())?;
        sort::job::sort(stream, samples, Some(AnyViewMut::new(&mut origins)), Self::order())?;
        Ok((origins, numbers))
    }

    /// The stretch of each sorted chunk in which the keys of this rank and the next may lie. The n-th
    /// sample has at least n strides of keys up to it, and fewer than one more for each chunk.
    fn windows(&self, sampled_chunks: &[u64], rank: usize) -> Vec<Range<usize>> {
        let below = (rank / self.stride).saturating_sub(self.chunks.count());
        let mut windows = vec![0..self.stride; self.chunks.count()];
        for (number, &chunk) in
            sampled_chunks.iter().enumerate().take((rank + 2).div_ceil(self.stride))
        {
            let window = &mut windows[chunk as usize];
            window.start += if number < below { self.stride } else { 0 };
            window.end += self.stride;
        }
        let clipped = |(number, window): (usize, Range<usize>)| {
            window.start..window.end.min(self.chunks.range(number).len())
        };
        windows.into_iter().enumerate().map(clipped).collect()
    }

    /// The keys in each quantile's windows.
    fn keep(&self, windows: &[Vec<Range<usize>>]) -> Result<Vec<HostItems>> {
        let total = |windows: &[Range<usize>]| windows.iter().map(Range::len).sum();
        let mut kept = windows
            .iter()
            .map(|own| HostItems::zeros(self.keys.item(), total(own)))
            .collect::<Result<Vec<_>>>()?;
        self.for_each_sorted(&mut |number, sorted| {
            windows.iter().zip(&mut kept).try_for_each(|(own, kept)| {
                let places = total(&own[..number])..total(&own[..=number]);
                copy_items(
                    self.stream,
                    sorted.slice(own[number].clone())?,
                    kept.view_mut().part(places)?,
                )
            })
        })?;
        Ok(kept)
    }

    fn values_at(&self, keys: AnyView, ranks: [usize; 2]) -> Result<[f64; 2]> {
        let (key, mut found) = (keys.item().number("keys")?, HostItems::zeros(keys.item(), 2)?);
        let selected = Selected { keys: Some(found.view_mut()), ..Selected::default() };
        job::select_ranks(self.stream, keys, &ranks, selected, Options::new(Order::Ascending))?;
        let (low, high) = found.bytes().split_at(key.size());
        Ok([low, high].map(|bytes| value_of(key, Scalar::from_bytes(bytes).0)))
    }
}
