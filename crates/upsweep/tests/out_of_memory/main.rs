//! Each algorithm runs out of memory at each allocation that a limit can refuse, and at each
//! large one that the heap can. It must give an
//! error, leak nothing, and work on the same stream afterwards.
//!
//! The limit is the process's, so these tests have a process to themselves.

mod heap;

use std::sync::Mutex;

use upsweep::columns::{self, Column};
use upsweep::expr::{Expr, Func, func};
use upsweep::hash::{CompactingTable, MultiTable, Span, Table};
use upsweep::random::{self, Engine, Generator, Poisson};
use upsweep::scan::Direction::Forward;
use upsweep::sort::Order::Ascending;
use upsweep::{
    Custom, Device, Error, Op, Reduction, Result, Segments, Stream, axis, compact, extrema, group,
    histogram, list, map, merge, permute, reduce, runs, scan, search, select, sort, sparse, split,
    tridiagonal, unique,
};

use crate::heap::spared;

const LEN: usize = 12_000;

/// The heap is the process's, and a GPU's pinned memory counts against the CPU.
static TURN: Mutex<()> = Mutex::new(());

/// Writes its answer to an array of [`LEN`].
type Call = fn(&Stream, &Inputs, &mut [u32]) -> Result<()>;

/// All lie on the host, so that a GPU also allocates their copies.
struct Inputs {
    keys: Vec<u32>,
    /// Below [`LEN`].
    indices: Vec<u32>,
    /// From 0 to [`LEN`].
    offsets: Vec<u32>,
    bytes: Vec<u8>,
    halved: Func<Expr<u32>, Expr<u32>>,
    if_odd: Func<Expr<u32>, (Expr<u32>, Expr<bool>)>,
}

impl Inputs {
    fn new() -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        Self {
            keys: (0..LEN).map(|_| rng.u32(..)).collect(),
            indices: (0..LEN).map(|_| rng.u32(..LEN as u32)).collect(),
            offsets: [0, 3, 3, 500, 1500, LEN as u32].into(),
            bytes: (0..LEN).map(|_| rng.u8(..3)).collect(),
            halved: func(|key: Expr<u32>| key >> 1),
            if_odd: func(|key: Expr<u32>| (key, (key & 1).eq(1))),
        }
    }

    fn segments(&self) -> Segments<'_> {
        Segments::offsets(&self.offsets)
    }
}

const CALLS: &[(&str, Call)] = &[
    ("scan", |stream, it, out| scan::inclusive(stream, &it.keys, out, Op::Add)),
    ("segmented scan", |stream, it, out| {
        scan::inclusive(stream, &it.keys, out, scan::Options::new(Op::Add).heads(&it.bytes))
    }),
    ("reduce", |stream, it, out| reduce::all_into(stream, &it.keys, &mut out[..1], Op::Add)),
    ("segmented reduce", |stream, it, out| {
        reduce::each(stream, &it.keys, it.segments(), &mut out[..5], Op::Add)
    }),
    ("compact", |stream, it, out| {
        compact::by_flags(stream, &it.keys, &it.bytes, out, Forward).map(drop)
    }),
    ("fused scan", |stream, it, out| scan::inclusive(stream, it.halved.of(&it.keys), out, Op::Add)),
    ("filter", |stream, it, out| {
        compact::filter(stream, it.if_odd.of(&it.keys), out, Forward).map(drop)
    }),
    ("sort by a key", |stream, it, out| {
        sort::indices(stream, it.halved.of(&it.keys), out, Ascending)
    }),
    ("sort", |stream, it, out| sort::keys_into(stream, &it.keys, out, Ascending)),
    ("sort of pairs", |stream, it, out| {
        sort::pairs_into(
            stream,
            &it.indices,
            &it.keys,
            &mut spared(|| vec![0; LEN]),
            out,
            Ascending,
        )
    }),
    ("segmented argsort", |stream, it, out| {
        sort::indices(stream, &it.keys, out, sort::Options::default().segments(it.segments()))
    }),
    ("merge sort", |stream, it, out| {
        let snippet = "using Item = unsigned;
            struct Function { bool operator()(Item a, Item b) const { return a < b; } };";
        // SAFETY: the snippet reads only its operands.
        let less = unsafe { Custom::new(|a: u32, b: u32| a < b).with_cuda(snippet, ()) };
        out.copy_from_slice(&it.keys);
        sort::keys_by(stream, out, &less, Ascending)
    }),
    ("string sort", |stream, it, out| {
        sort::terminated_strings(stream, &it.bytes, 0, &it.indices, out, Ascending)
    }),
    ("top-k", |stream, it, out| {
        select::top_k_keys(stream, &it.keys, 50, &mut out[..50], Ascending)?;
        select::top_k_indices(stream, &it.keys, LEN - 50, &mut out[50..], Ascending)
    }),
    ("quantiles", |stream, it, out| {
        let results: &mut [f32] = bytemuck::cast_slice_mut(&mut out[..10]);
        let options = select::QuantileOptions::default().segments(it.segments());
        select::quantiles_into(stream, &it.keys, &[0.1, 0.5], results, options)
    }),
    ("union", |stream, it, out| {
        let (sorted, union) =
            (spared(|| Vec::from_iter(0..LEN as u32)), merge::SetOperation::Union);
        merge::sets_into(stream, &sorted, &it.offsets, union, out, &mut [0u32], Ascending)
    }),
    ("histogram of floats", |stream, it, out| {
        let (items, bins): (&[f32], _) =
            (bytemuck::cast_slice(&it.keys), histogram::Bins::even(-1.0..=1.0));
        histogram::count_floats(stream, items, bins, out, Default::default())
    }),
    ("weighted choice", |stream, it, out| {
        let weights: &[f32] = bytemuck::cast_slice(&it.indices);
        Generator::new(stream, Engine::Philox, 1)?.choose(
            stream,
            weights,
            &mut out[..1],
            Default::default(),
        )
    }),
    ("split", |stream, it, out| {
        split::keys(stream, &it.keys, out, &mut spared(|| vec![0u32; 1025]), 0..10)
    }),
    ("cast", |stream, it, out| map::cast(stream, &it.bytes, out, Default::default())),
    ("gather", |stream, it, out| {
        permute::gather(stream, &it.keys, &it.indices, out, Default::default())
    }),
    ("scatter", |stream, it, out| {
        permute::scatter(stream, &it.keys, &it.indices, out, Default::default())
    }),
    ("search", |stream, it, out| {
        search::lower_bound(stream, &it.offsets, &it.indices, out, Ascending)
    }),
    ("run lengths", |stream, it, out| {
        runs::encode(stream, &it.bytes, &mut spared(|| vec![0; LEN]), out, Default::default())
            .map(drop)
    }),
    ("reduce by key", |stream, it, out| {
        runs::reduce_by_key(stream, &it.bytes, &it.keys, &mut spared(|| vec![0; LEN]), out, Op::Add)
            .map(drop)
    }),
    ("expand", |stream, it, out| {
        runs::expand(stream, &it.offsets, out, &mut spared(|| vec![0; LEN]), Default::default())
            .map(drop)
    }),
    ("histogram", |stream, it, out| histogram::count(stream, &it.indices, out, Default::default())),
    ("sums of few groups", |stream, it, out| {
        group::reduce(stream, &it.bytes, &it.keys, &mut out[..256], Op::Add)
    }),
    ("variances of groups", |stream, it, out| {
        let grouping = group::Grouping::new(stream, &it.indices, LEN)?;
        let variances: &mut [f32] = bytemuck::cast_slice_mut(out);
        group::reduce(stream, &grouping, &it.keys, variances, Reduction::Variance { correction: 0 })
    }),
    ("sort by columns", |stream, it, out| {
        let (columns, top) = ([Column::new(&it.bytes), Column::new(&it.keys)], Default::default());
        columns::sort_indices(stream, &columns, &mut *out, top)?;
        columns::sort_indices(stream, &columns, &mut out[..10], top)
    }),
    ("distinct strings", |stream, it, out| {
        let (strings, outputs) =
            (Column::strings(&it.bytes, &it.offsets), unique::Outputs::default().firsts(out));
        unique::find(stream, &[strings], outputs, Default::default()).map(drop)
    }),
    ("distinct keys", |stream, it, out| {
        let outputs = unique::Outputs::default().inverse(out);
        unique::find(stream, &[Column::new(&it.keys)], outputs, Default::default()).map(drop)
    }),
    ("membership", |stream, it, out| {
        let flags = &mut bytemuck::cast_slice_mut(out)[..LEN];
        unique::contains(stream, &it.keys, &it.indices, flags, Default::default())
    }),
    ("scan and variance along an axis", |stream, it, out| {
        let layout = axis::Layout::dense(&[LEN / 4, 4])?;
        axis::inclusive(stream, (&it.keys, &layout), 0, (&mut *out, &layout), Op::Add)?;
        let variances: &mut [f32] = bytemuck::cast_slice_mut(&mut out[..4]);
        axis::reduce(
            stream,
            (&it.keys, &layout),
            0,
            variances,
            Reduction::Variance { correction: 0 },
        )
    }),
    ("argmin", |stream, it, out| {
        extrema::argmin_into(stream, &it.keys, &mut out[..1], Default::default())
    }),
    ("hash table", |stream, it, out| {
        let table = Table::new(stream, &it.indices, &it.keys, Default::default())?;
        table.lookup(stream, &it.indices, out, 0)
    }),
    ("compacting table", |stream, it, out| {
        let table = CompactingTable::new(stream, &it.indices, Default::default())?;
        table.lookup(stream, &it.indices, out, 0)
    }),
    ("multi-value table", |stream, it, out| {
        let table = MultiTable::new(stream, &it.indices, &it.keys, Default::default())?;
        let spans: &mut [Span] = bytemuck::cast_slice_mut(out);
        table.lookup(stream, &it.indices[..LEN / 2], spans, Span { start: 0, count: 0 })
    }),
    ("list ranking", |stream, _, out| {
        let successors: Vec<u32> = spared(|| (1..LEN as u32).chain([u32::MAX]).collect());
        list::ranks(stream, &successors, 0, out)
    }),
    ("sparse product", |stream, it, out| {
        let matrix = sparse::Matrix::from_csr(stream, LEN, &it.offsets, &it.indices, &it.keys)?;
        sparse::multiply(stream, &matrix, &it.keys, &mut out[..5])
    }),
    ("tridiagonal system", |stream, _, out| {
        let (ones, fours) = (spared(|| vec![1f32; LEN]), spared(|| vec![4f32; LEN]));
        let x: &mut [f32] = bytemuck::cast_slice_mut(out);
        tridiagonal::solve(stream, &ones, &fours, &ones, &ones, x, LEN)
    }),
    ("Philox", |stream, _, out| draw(stream, Engine::Philox, out)),
    ("XORWOW", |stream, _, out| draw(stream, Engine::Xorwow, out)),
    ("MRG32k3a", |stream, _, out| draw(stream, Engine::Mrg32k3a, out)),
    ("MTGP32", |stream, _, out| draw(stream, Engine::Mtgp32, out)),
    ("MT19937", |stream, _, out| draw(stream, Engine::Mt19937, out)),
    ("Sobol", |stream, _, out| draw(stream, Engine::ScrambledSobol32, out)),
    ("Sobol's dimensions", |stream, _, out| {
        let options = random::Options::new(Engine::ScrambledSobol32).dimensions(LEN / 100);
        Generator::new(stream, options, 1)?.fill(stream, out, random::Bits)
    }),
    ("Sobol by point", |stream, _, out| {
        let options =
            random::Options::new(Engine::Sobol32).dimensions(4).ordering(random::Ordering::ByPoint);
        Generator::new(stream, options, 1)?.fill(stream, out, random::Bits)
    }),
    ("a saved generator", |stream, _, out| {
        let saved = Generator::new(stream, Engine::Philox, 1)?.save()?;
        Generator::restore(stream, &saved)?.fill(stream, out, random::Bits)
    }),
    ("nested strings", |stream, _, out| {
        let (bytes, starts): (_, Vec<u32>) =
            spared(|| (vec![1; LEN], (0..LEN as u32).step_by(8).collect()));
        sort::terminated_strings(stream, &bytes, 0, &starts, &mut out[..starts.len()], Ascending)
    }),
    ("a graph", |stream, it, out| {
        let (mut keys, capture) = (stream.upload(&it.keys)?, stream.device().capture()?);
        sort::keys(&capture, &mut keys, Ascending)?;
        scan::inclusive_in_place(&capture, &mut keys, Op::Add)?;
        capture.finish().instantiate()?.replay(stream)?;
        stream.copy(&keys, out)
    }),
    #[cfg(feature = "text")]
    ("suffix array", |stream, it, out| upsweep::text::suffix_array(stream, &it.bytes, out)),
    // With the BWT, move-to-front and their inverses.
    #[cfg(feature = "text")]
    ("compression and back", |stream, it, out| {
        let restored = &mut bytemuck::cast_slice_mut(out)[..LEN];
        upsweep::text::decompress(stream, &upsweep::text::compress(stream, &it.bytes)?, restored)
    }),
    #[cfg(feature = "text")]
    (".bz2", |stream, it, out| {
        let room: &mut [u8] = bytemuck::cast_slice_mut(out);
        let mut encoder = upsweep::text::bzip2::Encoder::new(stream.device(), room, 1)?;
        let written = std::io::Write::write_all(&mut encoder, &it.bytes);
        written.and_then(|()| encoder.finish()).map(drop).map_err(|error| error.downcast().unwrap())
    }),
    #[cfg(feature = "text")]
    ("reading .bz2", |stream, it, out| {
        let mut packed = Vec::new();
        let encoder = || bzip2::read::BzEncoder::new(&it.bytes[..], bzip2::Compression::fast());
        spared(|| std::io::copy(&mut encoder(), &mut packed)).unwrap();
        let mut decoder = upsweep::text::bzip2::Decoder::new(stream.device(), &packed[..]);
        let restored = &mut bytemuck::cast_slice_mut(out)[..LEN];
        std::io::Read::read_exact(&mut decoder, restored).map_err(|error| error.downcast().unwrap())
    }),
];

fn draw(stream: &Stream, engine: Engine, output: &mut [u32]) -> Result<()> {
    Generator::new(stream, engine, 1)?.fill(stream, &mut output[..16], Poisson::new(30.0))
}

/// Tells one allocation from the others: its size, and the most that was held before it.
#[derive(Clone, Copy, PartialEq)]
struct Refusal {
    bytes: usize,
    peak: usize,
}

struct Trial<'a> {
    device: &'a Device,
    name: &'a str,
    call: Call,
    inputs: &'a Inputs,
}

impl Trial<'_> {
    fn answer(&self, stream: &Stream) -> Result<Vec<u32>> {
        let mut output = spared(|| vec![0; LEN]);
        (self.call)(stream, self.inputs, &mut output)?;
        stream.synchronize().map(|()| output)
    }

    /// Makes the call on a new stream, which `then` gets once the limit is lifted.
    fn within(&self, limit: usize, then: impl FnOnce(&Stream)) -> Option<Refusal> {
        let (Self { device, name, .. }, stream) = (self, self.device.stream().unwrap());
        device.reset_peak_memory();
        device.set_memory_limit(Some(limit));
        let refusal = self.answer(&stream).err().map(|error| match error {
            Error::OutOfMemory { bytes, .. } => Refusal { bytes, peak: device.memory_usage().peak },
            other => panic!("{name} within {limit} bytes: {other}"),
        });
        device.set_memory_limit(None);
        then(&stream);
        drop(stream);
        assert_eq!(device.memory_usage().live, 0, "{name} leaks within {limit} bytes");
        refusal
    }

    /// Raises the limit from nothing past one allocation after another, and gives their number.
    fn refuse_each(&self) -> usize {
        let expected = self.answer(&self.device.stream().unwrap()).unwrap();
        let recovers = |stream: &Stream| {
            assert!(self.answer(stream).unwrap() == expected, "{} after a refusal", self.name);
        };
        let (mut limit, mut count) = (0, 0);
        while let Some(refusal) = self.within(limit, recovers) {
            // The least limit that lets this allocation through is most often the greatest candidate.
            let mut enough = refusal.peak + refusal.bytes;
            let mut guess = enough - 1;
            while limit < guess {
                match self.within(guess, |_| ()) == Some(refusal) {
                    true => limit = guess,
                    false => enough = guess,
                }
                guess = limit.midpoint(enough);
            }
            (limit, count) = (enough, count + 1);
        }
        count
    }
}

/// The calls that allocate nothing.
fn refuse_every_allocation(device: &Device) -> Vec<&'static str> {
    let (_turn, inputs) = (TURN.lock().unwrap(), &Inputs::new());
    let frugal = CALLS
        .iter()
        .filter(|&&(name, call)| Trial { device, name, call, inputs }.refuse_each() == 0);
    frugal.map(|&(name, _)| name).collect()
}

#[test]
fn the_cpu_recovers_from_each_refusal() {
    let frugal = refuse_every_allocation(&Device::cpu());
    assert!(!frugal.contains(&"sort of pairs") && !frugal.contains(&"hash table"), "{frugal:?}");
}

/// An allocation that cannot fail aborts this test. One of [`LEN`] bytes may grow with the input.
#[test]
fn the_cpu_recovers_from_each_refusal_by_the_heap() {
    let (_turn, inputs, device) = (TURN.lock().unwrap(), &Inputs::new(), &Device::cpu());
    let mut refusals = 0;
    for &(name, call) in CALLS {
        let trial = Trial { device, name, call, inputs };
        let expected = trial.answer(&device.stream().unwrap()).unwrap();
        for granted in 0.. {
            let stream = device.stream().unwrap();
            match heap::refusing(LEN, granted, || trial.answer(&stream)) {
                Ok(answer) if answer == expected => break,
                Err(Error::OutOfMemory { .. }) => refusals += 1,
                other => panic!("{name} after {granted} allocations: {:?}", other.err()),
            }
        }
    }
    assert!(refusals > CALLS.len(), "{refusals}");
}

#[test]
#[ignore = "needs a GPU"]
fn the_gpu_recovers_from_each_refusal() {
    // Only the CPU decodes `.bz2`.
    assert_eq!(refuse_every_allocation(&Device::cuda(0).unwrap()), ["reading .bz2"]);
}
