//! The kernels' sources and shapes. The shapes were chosen on an H100 and an H200, by the `random`
//! cases of the benchmark.

use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{KernelSpec, Source, Target};
use crate::composed::random::lanes::{self, Recurrence};
use crate::composed::random::options::Layout;
use crate::composed::random::sampler::{Format, Method, Parameters, Sampler, coefficients};
use crate::composed::random::{mt19937, mtgp32, sobol};

/// A kernel, with every header of this module.
macro_rules! source {
    ($entry:literal, $arguments:ident, $file:literal) => {
        source!(
            $entry, $arguments, $file,
            "fill.cuh", "floats.cuh", "format.cuh", "header.cuh", "integers.cuh", "math.cuh",
            "multiply.cuh", "philox.cuh", "philox_layout.cuh", "poisson.cuh", "recurrences.cuh",
            "store.cuh", "twist.cuh"
        )
    };
    ($entry:literal, $arguments:ident, $($file:literal),*) => {
        Source::new::<super::$arguments>($entry, &[
            $(($file, include_str!($file)),)*
            ("coefficients.cuh", coefficients::CUDA_HEADER),
        ])
    };
}

static START: Source = source!(c"start_stream", StartArguments, "start.cu");
static PHILOX: Source = source!(c"philox", PhiloxArguments, "philox.cu");
static SKIP_PHILOX: Source = source!(c"skip_philox", SkipArguments, "skip_philox.cu");
static SKIP_LANES: Source = source!(c"skip_lanes", SkipArguments, "skip_lanes.cu");
static SEED_LANES: Source = source!(c"seed_lanes", SeedLanesArguments, "seed_lanes.cu");
static LANES: Source = source!(c"lanes", LanesArguments, "lanes.cu");
static MTGP32: Source = source!(c"mtgp32", FillArguments, "mtgp32.cu");
static SPREAD_MT19937: Source = source!(c"spread_mt19937", SpreadArguments, "spread_mt19937.cu");
static MT19937: Source = source!(c"mt19937", FillArguments, "mt19937.cu");
static SOBOL: Source = source!(c"sobol", SobolArguments, "sobol.cu");
static MD5: Source = source!(c"cudpp_md5", Md5Arguments, "md5.cu");

/// The size of the blocks that need no other.
pub const THREADS: usize = 256;
pub const WARP: usize = 32;

/// The rows of the output in which a thread has values. Few keep the stores close together, and
/// many spread the cost of starting a thread, which shows once memory is not the limit.
pub fn philox_rows(sampler: &Sampler) -> usize {
    let is_cheap = matches!(sampler.method, Method::Bits | Method::OpenClosed | Method::ClosedOpen);
    if is_cheap { 4 } else { 16 }
}

pub const SOBOL_ROWS: usize = 16;

/// Fewer are faster when the output is aligned, and more when it is not.
pub const MT19937_THREADS: usize = 128;

/// Small blocks spread even 4096 lanes over many multiprocessors.
pub const SEED_LANES_THREADS: usize = 64;

pub const MOST_PIECES: usize = 32;

/// A shorter piece of a lane would spend much of its time on its jump.
pub const LEAST_PIECE_DRAWS: usize = 256;

/// An XORWOW lane that is too short for a jump is cut into these, one for each of a multiprocessor's
/// schedulers. Each walks to its start, since a bare step costs less than a value.
pub const WALKING_PIECES: usize = 4;

/// How many lanes a block of `lanes.cu` takes, and into how many pieces it may cut each.
pub fn lanes_tile(shape: lanes::Shape) -> (usize, usize) {
    if shape.lanes > 4096 { (2 * WARP, 4) } else { (WARP, MOST_PIECES) }
}

pub fn start(target: Target) -> KernelSpec {
    KernelSpec::new(&START, target, THREADS)
}

pub fn seed_lanes(target: Target, shape: lanes::Shape) -> KernelSpec {
    with_lanes(KernelSpec::new(&SEED_LANES, target, SEED_LANES_THREADS), shape)
}

pub fn skip_philox(target: Target) -> KernelSpec {
    KernelSpec::new(&SKIP_PHILOX, target, THREADS)
}

pub fn skip_lanes(target: Target, shape: lanes::Shape) -> KernelSpec {
    let spec = with_lanes(KernelSpec::new(&SKIP_LANES, target, SEED_LANES_THREADS), shape);
    with_sampler(spec, shape.format(), Method::RoundedNormal, size_of::<u32>())
}

pub fn spread_mt19937(target: Target) -> KernelSpec {
    KernelSpec::new(&SPREAD_MT19937, target, mt19937::STATE_WORDS)
}

pub fn md5(target: Target) -> KernelSpec {
    KernelSpec::new(&MD5, target, THREADS)
}

pub fn fill(target: Target, layout: Layout, sampler: &Sampler) -> KernelSpec {
    let spec = |source, threads| KernelSpec::new(source, target.without_gain(), threads);
    let engine = match layout {
        Layout::Philox => spec(&PHILOX, THREADS).number("ROWS", philox_rows(sampler)),
        Layout::Lanes(shape) => {
            let (columns, pieces) = lanes_tile(shape);
            with_lanes(spec(&LANES, columns * pieces), shape).number("PIECES", pieces)
        }
        Layout::Mtgp32 { .. } => spec(&MTGP32, mtgp32::CHUNK),
        Layout::Mt19937 => {
            let padded_state = (mt19937::STATE_WORDS + mt19937::TURN) * size_of::<u32>();
            spec(&MT19937, MT19937_THREADS)
                .shared_bytes(MT19937_THREADS / mt19937::TURN * padded_state)
        }
        Layout::Sobol(_) => spec(&SOBOL, THREADS).number("ROWS", SOBOL_ROWS),
    };
    with_sampler(engine, sampler.format, sampler.method, sampler.value_bytes())
}

fn with_sampler(spec: KernelSpec, format: Format, method: Method, bytes: usize) -> KernelSpec {
    spec.name("FORMAT_NAME", format_name(format))
        .name("METHOD_NAME", method_name(method))
        .number("VALUE_BYTES", bytes)
}

fn with_lanes(spec: KernelSpec, shape: lanes::Shape) -> KernelSpec {
    let recurrence = match shape.recurrence {
        Recurrence::Xorwow => "Xorwow",
        Recurrence::Mrg32k3a => "Mrg32k3a",
    };
    spec.name("RECURRENCE", recurrence).number("LANE_COUNT", shape.lanes)
}

macro_rules! names {
    ($function:ident, $type:ident: $($variant:ident)*) => {
        fn $function(value: $type) -> &'static str {
            match value {
                $($type::$variant => stringify!($variant),)*
            }
        }
    };
}
names!(format_name, Format: Paired Modular Single Centred Wide);
names!(method_name, Method: Bits OpenClosed ClosedOpen Normal LogNormal Integers AliasTable
    Inversion RoundedNormal ExactPoisson);

pub(crate) fn kernels(target: Target, coverage: Coverage) -> Vec<KernelSpec> {
    use Method::*;
    let either_width = [OpenClosed, ClosedOpen, Normal, LogNormal, Integers, ExactPoisson];
    let narrow = [Bits, AliasTable, Inversion, RoundedNormal].into_iter().chain(either_width);
    let wide = either_width.into_iter().chain([Bits]);
    let methods = narrow.map(|method| (method, false)).chain(wide.map(|method| (method, true)));

    let shapes =
        [lanes::Shape::xorwow(false), lanes::Shape::mrg32k3a(false), lanes::Shape::mrg32k3a(true)];
    let sobol = |wide| Layout::Sobol(sobol::Shape { wide, first_dimension: 0, dimensions: 1 });
    let others =
        [sobol(true), sobol(false), Layout::Philox, Layout::Mtgp32 { lanes: 192 }, Layout::Mt19937];
    let layouts: Vec<Layout> = others.into_iter().chain(shapes.map(Layout::Lanes)).collect();

    let mut specs = vec![start(target), skip_philox(target), spread_mt19937(target), md5(target)];
    specs.extend(shapes.map(|shape| seed_lanes(target, shape)));
    specs.extend(shapes.map(|shape| skip_lanes(target, shape)));
    for (row, (method, wide)) in methods.enumerate() {
        for (column, &layout) in layouts.iter().enumerate() {
            let sampler = Sampler {
                format: layout.format(),
                method,
                wide,
                parameters: Parameters::default(),
            };
            let exists = method != Bits || !wide || sampler.format == Format::Wide;
            // A diagonal covers every method and every engine.
            let covers = row % layouts.len() == column;
            if exists && (covers || coverage == Coverage::Full) {
                specs.push(fill(target, layout, &sampler));
            }
        }
    }
    specs
}
