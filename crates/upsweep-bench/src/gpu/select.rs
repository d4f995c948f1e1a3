//! Top-k against CUB's, quantiles against a sort, and both on hard inputs against their own time on
//! normal keys. Answers are checked against the stable sort. The floor is one read of the keys.

use anyhow::{Result, ensure};
use upsweep::random::{ChoiceOptions, Engine, Generator, LogNormal};
use upsweep::select::{self, Method, QuantileOptions};
use upsweep::sort::{self, Order};
use upsweep::{Buffer, Element, Op, Pitched, bf16, extrema, map, permute, reduce};

use super::Gpu;
use super::harness::Pattern;
use crate::case::{Case, Peer, Race, Target, length_name};
use crate::timing::median;

const CUB: &str = "CUB 3.6";
const LONG: Shape = Shape { rows: 1, width: 1 << 27 };
const BATCH: Shape = Shape { rows: 128, width: 1 << 17 };
const HALF: &[f64] = &[0.5];
const EIGHT: &[f64] = &[0.01, 0.1, 0.25, 0.4, 0.5, 0.75, 0.9, 0.99];

#[derive(Clone, Copy)]
struct Shape {
    rows: usize,
    width: usize,
}

impl Shape {
    fn name(self) -> String {
        format!("{} x {}", self.rows, length_name(self.width))
    }

    fn pitched(self) -> upsweep::Result<Pitched> {
        Pitched::dense(self.width, self.rows)
    }
}

#[derive(Clone, Copy)]
enum Input {
    Normal,
    /// Normal keys, rounded to whole numbers.
    Ties,
    Sorted,
    /// One in a thousand is a number, and the rest are -inf.
    Masked,
}

#[derive(Clone, Copy)]
enum Wanted {
    Top(usize),
    Quantiles(&'static [f64]),
}

pub fn cases() -> Vec<Case<Gpu>> {
    use Wanted::{Quantiles, Top};
    let (level, sorting) = (Target::ratio(1.0, 1.5), Target::ratio(8.0, 15.0));
    let mut cases = Vec::new();
    for k in [50, 2048] {
        cases.extend(with_hard_inputs::<f32>(Top(k), LONG, level));
        cases.extend(with_hard_inputs::<f32>(Top(k), BATCH, level));
        cases.extend(with_hard_inputs::<bf16>(Top(k), BATCH, level));
    }
    cases.extend(with_hard_inputs::<f32>(Top(50), Shape { rows: 1, ..BATCH }, level));
    cases.extend(with_hard_inputs::<f32>(Top(50), Shape { rows: 4096, width: 4096 }, level));
    cases.extend(with_hard_inputs::<f32>(Quantiles(HALF), LONG, sorting));
    cases.extend(with_hard_inputs::<f32>(Quantiles(EIGHT), LONG, sorting));
    cases.extend(with_hard_inputs::<f32>(Quantiles(HALF), BATCH, Target::None));
    cases.push(on_normal_keys::<f32>(Top(1 << 20), LONG, Target::None));
    cases.push(on_normal_keys::<f32>(Top(8), Shape { rows: 1 << 16, width: 256 }, Target::None));
    cases.push(on_normal_keys::<f32>(Quantiles(EIGHT), BATCH, Target::None));
    for shape in [BATCH, Shape { rows: 1 << 14, width: 1000 }, Shape { rows: 1 << 20, width: 10 }] {
        let name = format!("select argmax f32 {}", shape.name());
        cases.push(Case::race(name, Target::None, move |gpu| argmax(gpu, shape)));
    }
    let all = ChoiceOptions::default();
    for (name, options) in [("all", all), ("top-p", all.top_p(0.9)), ("top-k", all.top_k(50))] {
        let name = format!("select choose {name} bf16 {}", BATCH.name());
        cases.push(Case::race(name, Target::None, move |gpu| choose(gpu, options)));
    }
    cases
}

fn name<K: Element>(wanted: Wanted, shape: Shape) -> String {
    let wanted = match wanted {
        Wanted::Top(k) => format!("top {k}"),
        Wanted::Quantiles([_]) => "median".to_owned(),
        Wanted::Quantiles(quantiles) => format!("{} quantiles", quantiles.len()),
    };
    format!("select {wanted} {} {}", K::TYPE, shape.name())
}

fn on_normal_keys<K: Element>(wanted: Wanted, shape: Shape, target: Target) -> Case<Gpu> {
    Case::race(name::<K>(wanted, shape), target, move |gpu| {
        let keys = keys::<K>(gpu, Input::Normal, shape)?;
        Ok(Race {
            our_seconds: time(gpu, &keys, wanted, shape)?,
            peer: time_peer(gpu, &keys, wanted, shape)?,
            floor_seconds: Some(time_read(gpu, &keys)?),
        })
    })
}

fn with_hard_inputs<K: Element>(wanted: Wanted, shape: Shape, target: Target) -> Vec<Case<Gpu>> {
    let hard = [("ties", Input::Ties), ("sorted", Input::Sorted), ("masked", Input::Masked)];
    let hard = hard.map(|(label, input)| {
        let name = format!("{} {label}", name::<K>(wanted, shape));
        Case::race(name, Target::ratio(0.5, 0.8), move |gpu| {
            let time_on = |input| time(gpu, &keys::<K>(gpu, input, shape)?, wanted, shape);
            let peer = Peer { name: "on normal keys".into(), seconds: time_on(Input::Normal)? };
            Ok(Race { our_seconds: time_on(input)?, peer, floor_seconds: None })
        })
    });
    [on_normal_keys::<K>(wanted, shape, target)].into_iter().chain(hard).collect()
}

fn keys<K: Element>(gpu: &Gpu, input: Input, shape: Shape) -> Result<Buffer<K>> {
    let (stream, len) = (&gpu.stream, shape.rows * shape.width);
    let mut floats = gpu.generate::<f32>(Pattern::NormalFloats, len)?;
    match input {
        Input::Normal => {}
        Input::Ties => {
            let mut whole = stream.zeros::<i8>(len)?;
            map::cast(stream, &floats, &mut whole, map::Options::default())?;
            map::cast(stream, &whole, &mut floats, map::Options::default())?;
        }
        Input::Sorted => {
            sort::keys(stream, &mut floats, sort::Options::default().segments(shape.pitched()?))?;
        }
        Input::Masked => {
            let places = Vec::from_iter((0..len as u32).step_by(1001));
            let numbers = std::mem::replace(&mut floats, stream.zeros(len)?);
            stream.fill(&mut floats, f32::NEG_INFINITY)?;
            let numbers = numbers.slice(..places.len())?;
            permute::scatter(stream, numbers, &places, &mut floats, permute::Options::default())?;
        }
    }
    let mut keys = stream.zeros(len)?;
    map::cast(stream, &floats, &mut keys, map::Options::default())?;
    Ok(keys)
}

/// Checks our answer, and times it.
fn time<K: Element>(gpu: &Gpu, keys: &Buffer<K>, wanted: Wanted, shape: Shape) -> Result<f64> {
    let (stream, rows) = (&gpu.stream, shape.pitched()?);
    let (by_row, sorting) = (permute::Options::default().segments(rows), sort::Options::new);
    let columns = |ranks: Vec<u32>| stream.upload(&ranks.repeat(shape.rows));
    match wanted {
        Wanted::Top(k) => {
            let options = select::Options::new(Order::Descending).segments(rows);
            let (mut best, mut indices) =
                (stream.zeros(shape.rows * k)?, stream.zeros(shape.rows * k)?);
            let seconds = median(|| {
                gpu.clock(|| select::top_k(stream, keys, k, &mut best, &mut indices, options))
            })?;
            let ranking = sort::sorted_indices::<u32, _>(
                stream,
                keys,
                sorting(Order::Descending).segments(rows),
            )?;
            let mut expected = stream.zeros(indices.len())?;
            permute::gather(
                stream,
                &ranking,
                &columns((0..k as u32).collect())?,
                &mut expected,
                by_row,
            )?;
            gpu.require_equal("indices", &indices, &expected)?;
            Ok(seconds)
        }
        Wanted::Quantiles(quantiles) => {
            let (options, count) =
                (QuantileOptions::default().segments(rows), shape.rows * quantiles.len());
            let mut results = stream.zeros::<f64>(count)?;
            let mut find =
                |options| select::quantiles_into(stream, keys, quantiles, &mut results, options);
            let seconds = median(|| gpu.clock(|| find(options)))?;
            find(options.method(Method::Lower))?;
            let ranks =
                quantiles.iter().map(|quantile| (quantile * (shape.width - 1) as f64) as u32);
            let sorted = sort::sorted(stream, keys, sorting(Order::Ascending).segments(rows))?;
            let (mut picked, mut expected) = (stream.zeros(count)?, stream.zeros::<f64>(count)?);
            permute::gather(stream, &sorted, &columns(ranks.collect())?, &mut picked, by_row)?;
            map::cast(stream, &picked, &mut expected, map::Options::default())?;
            ensure!(
                results.to_vec()? == expected.to_vec()?,
                "the quantiles differ from the sort's"
            );
            Ok(seconds)
        }
    }
}

/// CUB's top-k, or its sort, by which CuPy finds quantiles. Where it has neither, our own sort.
fn time_peer<K: Element>(
    gpu: &Gpu,
    keys: &Buffer<K>,
    wanted: Wanted,
    shape: Shape,
) -> Result<Peer> {
    let (mut routines, mut count) = (Vec::new(), 0);
    match wanted {
        Wanted::Top(k) => {
            count = k;
            routines.extend((shape.rows == 1).then(|| format!("top_k_{}", K::TYPE)));
            let is_batched = (4096..=BATCH.width).contains(&shape.width);
            routines.extend(is_batched.then(|| format!("top_{k}_of_{}_{}", shape.width, K::TYPE)));
        }
        Wanted::Quantiles(_) => {
            routines.extend((shape.rows == 1).then(|| format!("sort_{}", K::TYPE)))
        }
    }
    if routines.is_empty() {
        return time_sort(gpu, keys, shape);
    }
    let (output, indices) = (gpu.stream.zeros(keys.len())?, gpu.stream.zeros(shape.rows * count)?);
    let mut call = gpu.selection_call(keys, Some(&indices), &output)?;
    call.count = count.try_into()?;
    // SAFETY: the routines are named after the keys' type and shape, and the outputs have room.
    unsafe { gpu.time_selection_peer(CUB, &routines, &mut call) }
}

fn time_sort<K: Element>(gpu: &Gpu, keys: &Buffer<K>, shape: Shape) -> Result<Peer> {
    let mut sorted = gpu.stream.zeros(keys.len())?;
    let options = sort::Options::default().segments(shape.pitched()?);
    let seconds =
        median(|| gpu.clock(|| sort::keys_into(&gpu.stream, keys, &mut sorted, options)))?;
    Ok(Peer { name: "our sort".into(), seconds })
}

fn time_read<K: Element>(gpu: &Gpu, keys: &Buffer<K>) -> Result<f64> {
    let (words, mut sum) = (keys.slice(..)?.cast::<u32>()?, gpu.stream.zeros::<u32>(1)?);
    median(|| gpu.clock(|| reduce::all_into(&gpu.stream, words, &mut sum, Op::Add)))
}

fn argmax(gpu: &Gpu, shape: Shape) -> Result<Race> {
    let (stream, rows, keys) =
        (&gpu.stream, shape.pitched()?, keys::<f32>(gpu, Input::Normal, shape)?);
    let (mut indices, mut greatest) =
        (stream.zeros::<u32>(shape.rows)?, stream.zeros::<f32>(shape.rows)?);
    let options = extrema::Options::default().segments(rows);
    let our_seconds =
        median(|| gpu.clock(|| extrema::argmax_into(stream, &keys, &mut indices, options)))?;
    let seconds =
        median(|| gpu.clock(|| reduce::each(stream, &keys, rows, &mut greatest, Op::Max)))?;
    let mut found = stream.zeros(shape.rows)?;
    permute::gather(
        stream,
        &keys,
        &indices,
        &mut found,
        permute::Options::default().segments(rows),
    )?;
    gpu.require_equal("keys", &found, &greatest)?;
    let peer = Peer { name: "our maximum".into(), seconds };
    Ok(Race { our_seconds, peer, floor_seconds: Some(time_read(gpu, &keys)?) })
}

fn choose(gpu: &Gpu, options: ChoiceOptions) -> Result<Race> {
    let (stream, len, options) =
        (&gpu.stream, BATCH.rows * BATCH.width, options.segments(BATCH.pitched()?));
    let mut generator = Generator::new(stream, Engine::Philox, 1)?;
    let (mut floats, mut weights) = (stream.zeros::<f32>(len)?, stream.zeros::<bf16>(len)?);
    generator.fill(stream, &mut floats, LogNormal::new(0.0, 3.0))?;
    map::cast(stream, &floats, &mut weights, map::Options::default())?;

    let (cpu, mut expected) = (upsweep::Device::cpu().stream()?, vec![0u32; BATCH.rows]);
    generator.try_clone(&cpu)?.choose(&cpu, &weights.to_vec()?, &mut expected, options)?;
    let mut choices = stream.zeros::<u32>(BATCH.rows)?;
    generator.choose(stream, &weights, &mut choices, options)?;
    ensure!(choices.to_vec()? == expected, "the choices differ from the CPU's");
    Ok(Race {
        our_seconds: median(|| {
            gpu.clock(|| generator.choose(stream, &weights, &mut choices, options))
        })?,
        peer: time_sort(gpu, &weights, BATCH)?,
        floor_seconds: Some(time_read(gpu, &weights)?),
    })
}
