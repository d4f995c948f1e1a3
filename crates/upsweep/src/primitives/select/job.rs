//! The untyped entries of the selections, and their one job.

use smallvec::SmallVec;

use super::steps::resolve_segments;
use super::targets::{MOST_TARGETS, Rule, Target};
use super::{MOST_ITEMS, Options, QuantileOptions, chunks, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::element::{Kind, Word, with_word};
use crate::base::error::{Fault, check_length};
use crate::base::key_map::KeyMap;
use crate::base::length::Length;
use crate::base::order::{FloatOrder, Order};
use crate::base::{ElementType, Error, Result};
use crate::parts::segments::{Cuts, Segmentation};
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

pub(super) const TOO_SHORT: Fault =
    Fault::new("a segment, or the length on the device, has too few items for k or for a rank");

const MOST_VALUE_BYTES: usize = 16;

/// Where a [dynamic](crate::dynamic) selection writes the items that it finds. Any may be left out.
#[derive(Debug, Default)]
pub struct Selected<'a> {
    /// For their keys.
    pub keys: Option<AnyViewMut<'a>>,
    /// For their indices.
    pub indices: Option<AnyViewMut<'a>>,
    /// The value of each of the input's keys, and the array for theirs.
    pub values: Option<(AnyView<'a>, AnyViewMut<'a>)>,
}

/// [`select::top_k`](super::top_k) and its kin.
pub fn top_k(
    stream: &Stream,
    keys: AnyView,
    k: usize,
    selected: Selected,
    options: Options,
) -> Result<()> {
    if let Some(chunks) = chunks::split_top(stream, keys, k, &selected, &options)? {
        return chunks::top_k(stream, (keys, chunks), k, selected, options);
    }
    let (mut job, bounds) = Selection::new(keys, &options, Rule::Rank, k)?;
    if let Some(len) = job.known_length().filter(|&len| k > len) {
        return Err(Error::invalid("k", format!("is {k}, but there are only {len} items")));
    }
    if k > MOST_ITEMS {
        return Err(Error::invalid("k", format!("is {k}; the most is {MOST_ITEMS}")));
    }
    job.is_top = true;
    job.targets.extend(k.checked_sub(1).map(|last| Target { place: last as u64, column: 0 }));
    job.submit_items(stream, keys, bounds, selected)
}

/// [`select::ranks`](super::ranks).
pub fn select_ranks(
    stream: &Stream,
    keys: AnyView,
    ranks: &[usize],
    selected: Selected,
    options: Options,
) -> Result<()> {
    let (mut job, bounds) = Selection::new(keys, &options, Rule::Rank, ranks.len())?;
    if let Some((len, &rank)) = job.known_length().zip(ranks.iter().max())
        && rank >= len
    {
        return Err(Error::invalid("a rank", format!("is {rank}, but there are only {len} items")));
    }
    job.aim_at(ranks.iter().map(|&rank| rank as u64));
    job.submit_items(stream, keys, bounds, selected)
}

/// [`select::quantiles_into`](super::quantiles_into).
pub fn quantiles(
    stream: &Stream,
    keys: AnyView,
    quantiles: &[f64],
    results: AnyViewMut,
    options: QuantileOptions,
) -> Result<()> {
    find_quantiles(stream, keys, quantiles, results, options, options.method.into())
}

/// [`select::median_into`](super::median_into).
pub fn median(
    stream: &Stream,
    keys: AnyView,
    results: AnyViewMut,
    options: QuantileOptions,
) -> Result<()> {
    let rule = match options.method.into() {
        Rule::Linear | Rule::Midpoint => Rule::Mean,
        rule => rule,
    };
    find_quantiles(stream, keys, &[0.5], results, options, rule)
}

pub(super) fn find_quantiles(
    stream: &Stream,
    keys: AnyView,
    quantiles: &[f64],
    results: AnyViewMut,
    options: QuantileOptions,
    rule: Rule,
) -> Result<()> {
    if let Some(bad) = quantiles.iter().find(|quantile| !(0.0..=1.0).contains(*quantile)) {
        return Err(Error::invalid("a quantile", format!("is {bad}, but must lie from 0 to 1")));
    }
    if let Some(chunks) = chunks::split_quantiles(stream, keys, &results, &options)? {
        return chunks::quantiles(stream, (keys, chunks), quantiles, results, (options, rule));
    }
    let ascending = Options {
        length: options.length,
        segments: options.segments,
        ..Options::new(Order::Ascending).float_order(FloatOrder::NanLast)
    };
    let (mut job, bounds) = Selection::new(keys, &ascending, rule, quantiles.len())?;
    job.aim_at(quantiles.iter().map(|quantile| quantile.abs().to_bits()));
    job.skips_nans = options.skips_nans;
    job.result_bytes = results.item().real("results")?.size();
    let (results, none) = (job.output("results", results)?, Operand::ABSENT);
    stream.submit(job, [keys.to_read("keys"), bounds, none, results, none, none])
}

/// A selection without its types and arrays.
#[derive(Clone)]
pub(super) struct Selection {
    pub key: ElementType,
    pub map: KeyMap,
    pub length: Length,
    /// Without any, the array is one row.
    pub segments: Segmentation,
    pub rule: Rule,
    /// In ascending order.
    pub targets: SmallVec<[Target; MOST_TARGETS]>,
    /// Whether it wants every item up to its target.
    pub is_top: bool,
    pub per_segment: usize,
    pub allows_short: bool,
    pub skips_nans: bool,
    /// These are 0 for an output that is not wanted. A result is a key, or a quantile.
    pub result_bytes: usize,
    pub index_bytes: usize,
    pub value_bytes: usize,
}

impl Selection {
    /// One without targets or outputs yet, and the operand that holds its stored length or offsets.
    fn new<'a>(
        keys: AnyView,
        options: &Options<'a>,
        rule: Rule,
        per_segment: usize,
    ) -> Result<(Self, Operand<'a>)> {
        let key = keys.item().number("keys")?;
        let (length, segments, bounds) =
            resolve_segments(("keys", keys.len()), options.length, options.segments)?;
        let job = Self {
            key,
            map: KeyMap::new(key, options.order, options.float_order),
            length,
            segments,
            rule,
            targets: SmallVec::new(),
            is_top: false,
            per_segment,
            allows_short: options.allows_short,
            skips_nans: false,
            result_bytes: 0,
            index_bytes: 0,
            value_bytes: 0,
        };
        Ok((job, bounds))
    }

    /// The most items that a segment has, if too few are an error that needs no data.
    fn known_length(&self) -> Option<usize> {
        (!self.allows_short && self.segments.count > 0).then_some(self.segments.longest)
    }

    fn aim_at(&mut self, places: impl Iterator<Item = u64>) {
        self.targets.extend(places.enumerate().map(|(column, place)| Target { place, column }));
        self.targets.sort_unstable_by_key(|target| target.place);
    }

    fn output<'a>(&self, name: &'static str, view: AnyViewMut<'a>) -> Result<Operand<'a>> {
        check_length(name, view.len(), self.segments.count.saturating_mul(self.per_segment))?;
        Ok(view.into_write(name))
    }

    fn submit_items(
        mut self,
        stream: &Stream,
        keys: AnyView,
        bounds: Operand,
        selected: Selected,
    ) -> Result<()> {
        let [mut values, mut results, mut indices, mut chosen_values] = [Operand::ABSENT; 4];
        if let Some(view) = selected.keys {
            view.item().like("selected_keys", "keys", keys.item())?;
            self.result_bytes = self.key.size();
            results = self.output("selected_keys", view)?;
        }
        if let Some(view) = selected.indices {
            // A missing item's index has all bits set, so no other may.
            let greatest = self.segments.longest.saturating_sub((!self.allows_short).into());
            self.index_bytes = view.item().index_up_to("indices", greatest)?;
            indices = self.output("indices", view)?;
        }
        if let Some((given, view)) = selected.values {
            self.value_bytes = given.item().at_most("values", MOST_VALUE_BYTES)?;
            check_length("values", given.len(), keys.len())?;
            view.item().like("selected_values", "values", given.item())?;
            (values, chosen_values) =
                (given.to_read("values"), self.output("selected_values", view)?);
        }
        let keys = keys.to_read("keys");
        stream.submit(self, [keys, bounds, values, results, indices, chosen_values])
    }

    /// Greater images are those of the NaNs that a quantile has to count.
    pub fn last_number(&self) -> u64 {
        let counts_nans = self.rule != Rule::Rank && self.key.kind() == Kind::Float;
        if counts_nans { self.map.ceiling - 1 } else { u64::MAX }
    }

    /// A key that none comes after.
    pub fn last_key(&self) -> u64 {
        let (ones, sign) = (self.key.all_ones(), self.key.sign_bit());
        // For a float, whose image is twice its magnitude.
        let infinity = self.map.ceiling / 2;
        let image = |key: &u64| with_word!(self.key.size(), W => to_u64(self.map.image(W::from_low_bits(*key))));
        [0, ones, sign, sign - 1, infinity, infinity | sign]
            .into_iter()
            .max_by_key(image)
            .unwrap_or(0)
    }

    /// The scratch memory that a selection allows itself for its samples and lists.
    pub fn scratch_budget(&self) -> usize {
        self.segments.len * self.key.size() / 4 + (15 << 20)
    }

    pub fn has_offsets(&self) -> bool {
        matches!(self.segments.cuts, Cuts::Offsets { .. })
    }

    fn has_results(&self) -> bool {
        self.segments.count > 0 && self.per_segment > 0
    }
}

fn to_u64(word: impl Word) -> u64 {
    word.into()
}

impl Job<6> for Selection {
    const NAME: &str = "selection";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; 6]) -> Result<()> {
        if self.has_results() { cpu::select(cpu, self, operands) } else { Ok(()) }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 6]) -> Result<()> {
        // SAFETY: the operands have the widths and lengths that the job records.
        if self.has_results() { unsafe { cuda::select(gpu, self, operands) } } else { Ok(()) }
    }
}
