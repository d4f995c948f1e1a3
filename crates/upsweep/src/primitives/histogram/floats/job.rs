//! The untyped entry of the histogram of floats, and its job.

use super::{Bins, Edges, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::element::Kind;
use crate::base::error::{Fault, check_length};
use crate::base::length::Length;
use crate::base::{ElementType, Error, Result, mirrored};
use crate::parts::options::Options;
use crate::parts::segments::{HostSegments, Segmentation};
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

pub(super) const BAD_EDGES: Fault = Fault::new("a histogram's edges fall, or one is NaN");

const MOST_BINS: usize = i32::MAX as usize;

/// [`histogram::count_floats`](super::count_floats).
pub fn float_histogram(
    stream: &Stream,
    items: AnyView,
    bins: Bins,
    counts: AnyViewMut,
    options: Options,
) -> Result<()> {
    let item = items.item().number_that("items", "a float", |it| it.kind() == Kind::Float)?;
    let (length, stored) = options.length.resolve(items.len())?;
    let (mut segments, mut offsets, mut histograms) = (None, Operand::ABSENT, 1);
    if let Some(given) = bins.segments {
        if length.is_stored() {
            return Err(Error::invalid("a length", "cannot be given with segments"));
        }
        let (resolved, operand) = given.resolve(items.len())?;
        (segments, offsets, histograms) = (Some(resolved), operand, given.count());
    }
    if histograms == 0 {
        return check_length("counts", counts.len(), 0);
    }
    let bin_count = counts.len() / histograms;
    if !(1..=MOST_BINS).contains(&bin_count) || !counts.len().is_multiple_of(histograms) {
        let each = if histograms > 1 {
            format!(" for each of {histograms} segments")
        } else {
            String::new()
        };
        let problem =
            format!("has length {}, but there must be 1 to {MOST_BINS}{each}", counts.len());
        return Err(Error::invalid("counts", problem));
    }
    let (even, edge, edges) = match bins.edges {
        Edges::Even(range) => (EvenEdges::new(item, range, bin_count)?, None, Operand::ABSENT),
        Edges::Given(edges) => {
            let suits = |it| it == item || it == ElementType::F64;
            let edge = edges.item().number_that("edges", "f64, or that of the items", suits)?;
            check_length("edges", edges.len(), bin_count + 1)?;
            (bytemuck::Zeroable::zeroed(), Some(edge), edges.to_read("edges"))
        }
    };
    let count_bytes = counts.item().index_up_to("counts", items.len())?;
    let job = FloatHistogram {
        item,
        length,
        segments,
        histograms,
        bins: bin_count,
        count_bytes,
        edge,
        even,
    };
    stream
        .submit(job, [items.to_read("items"), edges, counts.into_write("counts"), stored, offsets])
}

mirrored! {
    /// The edges of NumPy's `linspace`, rounded to a type of floats. Its twin is in `cuda/arguments.cuh`.
    #[derive(bytemuck::Zeroable)]
    pub(super) struct EvenEdges {
        first: f64,
        step: f64,
        last: f64,
        /// The gap between the type's floats at 1, and the least of all.
        epsilon: f64,
        least_gap: f64,
    }
}

impl EvenEdges {
    fn new(item: ElementType, [first, last]: [f64; 2], bins: usize) -> Result<Self> {
        if !(first <= last && (last - first).is_finite()) {
            let problem = format!("from {first} to {last} must rise, and have a finite width");
            return Err(Error::invalid("the range", problem));
        }
        let (first, last) = if first == last { (first - 0.5, last + 0.5) } else { (first, last) };
        let (epsilon, least_normal) = match item {
            ElementType::F16 => (half::f16::EPSILON.into(), half::f16::MIN_POSITIVE.into()),
            ElementType::BF16 => (half::bf16::EPSILON.into(), half::bf16::MIN_POSITIVE.into()),
            ElementType::F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
            _ => (f64::EPSILON, f64::MIN_POSITIVE),
        };
        let (step, least_gap) = ((last - first) / bins as f64, epsilon * least_normal);
        Ok(Self { first, step, last, epsilon, least_gap })
    }

    pub fn edge(self, number: usize, bins: usize) -> f64 {
        let exact = if number == bins { self.last } else { number as f64 * self.step + self.first };
        let power = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits());
        let gap = (power * self.epsilon).max(self.least_gap);
        (exact / gap).round_ties_even() * gap
    }
}

pub(super) struct FloatHistogram {
    pub item: ElementType,
    pub length: Length,
    pub segments: Option<Segmentation>,
    /// Rows without items have one too.
    pub histograms: usize,
    pub bins: usize,
    pub count_bytes: usize,
    /// The type of the edges, unless they are `even`.
    pub edge: Option<ElementType>,
    pub even: EvenEdges,
}

impl Job<5> for FloatHistogram {
    const NAME: &str = "histogram of floats";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; 5]) -> Result<()> {
        let [items, edges, counts, stored, offsets] = operands;
        let len = self.length.read(stored.read());
        let segments = match self.segments {
            Some(segments) if segments.count > 0 => segments.on_host(offsets.read())?,
            _ => HostSegments::Rows { width: self.segments.map_or(len, |_| 0), pitch: 0 },
        };
        let items = &items.read()[..len * self.item.size()];
        cpu::count(cpu, self, [items, edges.read()], segments, counts.write())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 5]) -> Result<()> {
        let [arrays @ .., stored, offsets] = operands;
        // SAFETY: the arrays have the types and lengths that the job records.
        unsafe { cuda::count(gpu, self, arrays, DeviceLength::new(self.length, stored), offsets) }
    }
}
