//! The keys that people sort, and the rows that sum up a sort's races on them. Text and weights come
//! from real files. The rest are drawn, the same in every run.

use std::cell::RefCell;
use std::collections::HashMap;
use std::f64::consts::TAU;
use std::rc::Rc;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use fastrand::Rng;
use rayon::prelude::*;
use safetensors::{Dtype, SafeTensors};

use crate::case::{Case, Outcome, Peer, Race, Target};
use crate::python_source;

pub enum Keys {
    U32(Vec<u32>),
    F32(Vec<f32>),
    U64(Vec<u64>),
    I64(Vec<i64>),
    F64(Vec<f64>),
}

/// Evaluates `$body` with `$items` as the vector of whichever type the keys have.
macro_rules! with_keys {
    ($keys:expr, $items:ident => $body:expr) => {
        match $keys {
            $crate::real_keys::Keys::U32($items) => $body,
            $crate::real_keys::Keys::F32($items) => $body,
            $crate::real_keys::Keys::U64($items) => $body,
            $crate::real_keys::Keys::I64($items) => $body,
            $crate::real_keys::Keys::F64($items) => $body,
        }
    };
}
pub(crate) use with_keys;

#[derive(Clone, Copy)]
pub struct Shape {
    pub name: &'static str,
    make: fn(usize) -> Result<Keys>,
    /// On a GPU at 2^27, for bare keys and for pairs.
    pub targets: [Target; 2],
}

const fn shape(name: &'static str, targets: [Target; 2], make: fn(usize) -> Result<Keys>) -> Shape {
    Shape { name, make, targets }
}

const FLOATS: [Target; 2] = [Target::ratio(1.4, 1.9), Target::ratio(1.15, 1.6)];
const WORDS: [Target; 2] = [Target::ratio(1.25, 1.8), Target::ratio(1.05, 1.5)];
const TEXT_4: [Target; 2] = [Target::ratio(1.1, 1.5), Target::ratio(1.0, 1.3)];
const TEXT_8: [Target; 2] = [Target::ratio(1.5, 2.2), Target::ratio(1.3, 2.0)];
const WIDE: [Target; 2] = [Target::ratio(2.1, 3.0), Target::ratio(1.9, 2.6)];
const OTHER: [Target; 2] = [Target::None; 2];

const WEIGHTS: &str = "f32 model weights";
const WEIGHTS_VARIABLE: &str = "UPSWEEP_WEIGHTS";

pub const SHAPES: [Shape; 16] = [
    shape("f32 normal", FLOATS, |len| Ok(Keys::F32(normals(len)))),
    shape("f32 uniform on [0, 1)", FLOATS, |len| Ok(Keys::F32(drawn(len, |rng, _| rng.f32())))),
    shape("f32 log-normal", FLOATS, |len| {
        Ok(Keys::F32(drawn(len, |rng, _| (2.0 * normal(rng)).exp() as f32)))
    }),
    shape(WEIGHTS, FLOATS, weights),
    shape("f32 after ReLU", OTHER, |len| {
        Ok(Keys::F32(drawn(len, |rng, _| normal(rng).max(0.0) as f32)))
    }),
    shape("u32 word ids", WORDS, |len| word_numbers(len).map(Keys::U32)),
    shape("u32 text", TEXT_4, |len| Ok(Keys::U32(text(len)?))),
    shape("u32 Morton codes", OTHER, |len| Ok(Keys::U32(drawn(len, |rng, _| morton_code(rng))))),
    shape("u32 graph vertices", OTHER, |len| {
        Ok(Keys::U32(drawn(len, |rng, _| edge(rng, len) as u32)))
    }),
    shape("u64 text", TEXT_8, |len| Ok(Keys::U64(text(len)?))),
    shape("u64 graph edges", OTHER, |len| Ok(Keys::U64(drawn(len, |rng, _| edge(rng, len))))),
    shape("u64 of every magnitude", OTHER, |len| {
        Ok(Keys::U64(drawn(len, |rng, _| rng.u64(..) >> rng.u32(..64))))
    }),
    shape("i64 ids below 10^6", WIDE, |len| {
        Ok(Keys::I64(drawn(len, |rng, _| rng.i64(0..1_000_000))))
    }),
    // In nanoseconds: an event each microsecond, which arrives up to a millisecond late.
    shape("i64 timestamps", WIDE, |len| {
        let time = |index| 1_790_000_000_000_000_000 + 1000 * index as i64;
        Ok(Keys::I64(drawn(len, |rng, index| time(index) + rng.i64(0..1_000_000))))
    }),
    shape("f64 normal", WIDE, |len| Ok(Keys::F64(drawn(len, |rng, _| normal(rng))))),
    shape("f64 prices", OTHER, |len| {
        Ok(Keys::F64(drawn(len, |rng, _| ((normal(rng) + 3.0).exp() * 100.0).round() / 100.0)))
    }),
];

const MISLED: [Target; 2] = [Target::ratio(0.5, 1.0); 2];

/// Keys that are built to mislead a sample.
pub const MISLEADING: [Shape; 3] = [
    shape("u32 periodic", MISLED, |len| {
        Ok(Keys::U32(drawn(len, |rng, index| ((index % 4096) as u32) << 20 | rng.u32(..4))))
    }),
    shape("u32 an outlier in each stride", MISLED, |len| {
        let key = |rng: &mut Rng, index| rng.u32(..) >> if index % 4096 == 0 { 0 } else { 14 };
        Ok(Keys::U32(drawn(len, key)))
    }),
    shape("u32 nested clusters", MISLED, |len| {
        Ok(Keys::U32(drawn(len, |rng, _| rng.u32(..) & rng.u32(..) & 0x8181_81ff)))
    }),
];

pub fn drawn<K: Pod + Send>(len: usize, key: impl Fn(&mut Rng, usize) -> K + Sync) -> Vec<K> {
    const PART: usize = 1 << 16;
    let mut keys = vec![K::zeroed(); len];
    keys.par_chunks_mut(PART).enumerate().for_each(|(part, keys)| {
        let mut rng = Rng::with_seed(part as u64).fork();
        keys.iter_mut().zip(part * PART..).for_each(|(slot, index)| *slot = key(&mut rng, index));
    });
    keys
}

/// Never -0, whose place among bare zeros a sort may choose.
fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos() + 0.0
}

pub fn normals(len: usize) -> Vec<f32> {
    drawn(len, |rng, _| normal(rng) as f32)
}

/// A point in one of 200 clusters of many sizes, on a grid of 1024^3.
fn morton_code(rng: &mut Rng) -> u32 {
    let mut cluster = Rng::with_seed(rng.u64(..200)).fork();
    let radius = 0.002 * 32f64.powf(cluster.f64());
    (0..3).fold(0, |code, axis| {
        let offset = radius * (rng.f64() + rng.f64() + rng.f64() - 1.5) * 2.0;
        let cell = ((cluster.f64() + offset).rem_euclid(1.0) * 1024.0) as u32;
        (0..10).fold(code, |code, bit| code | (cell >> bit & 1) << (3 * bit + axis))
    })
}

/// The two ends of an edge of an R-MAT graph with Graph 500's parameters and 16 edges a vertex.
fn edge(rng: &mut Rng, edges: usize) -> u64 {
    (0..(edges / 16).ilog2()).fold(0, |ends, _| {
        let quarter = match rng.u8(..100) {
            ..57 => 0,
            57..76 => 1,
            76..95 => 1 << 32,
            _ => 1 << 32 | 1,
        };
        ends << 1 | quarter
    })
}

/// Python's source, read as numbers. Keys begin at each byte, so that little of it has to repeat.
fn text<K: Pod + Send>(len: usize) -> Result<Vec<K>> {
    let text = python_source::read(len + size_of::<K>())?;
    Ok(drawn(len, |_, index| bytemuck::pod_read_unaligned(&text[index..][..size_of::<K>()])))
}

/// The words of Python's source, numbered as they first appear.
pub fn word_numbers(len: usize) -> Result<Vec<u32>> {
    let text = python_source::read((8 * len).min(32 << 20))?;
    let mut numbers = hashbrown::HashMap::new();
    let number = |word| {
        let next = numbers.len() as u32;
        *numbers.entry(word).or_insert(next)
    };
    let words = text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let ids: Vec<u32> = words.map(number).collect();
    Ok(drawn(len, |_, index| ids[index % ids.len()]))
}

/// The `f32` tensors of a `.safetensors` file, over and over.
fn weights(len: usize) -> Result<Keys> {
    let path = env::var(WEIGHTS_VARIABLE)?;
    let file = fs::read(&path).with_context(|| format!("cannot read {path}"))?;
    let mut tensors = SafeTensors::deserialize(&file)?.tensors();
    tensors.retain(|(_, tensor)| tensor.dtype() == Dtype::F32);
    tensors.sort_by(|(one, _), (other, _)| one.cmp(other));
    let floats = |(_, tensor): &(_, safetensors::tensor::TensorView)| {
        bytemuck::pod_collect_to_vec::<u8, f32>(tensor.data())
    };
    let weights: Vec<f32> = tensors.iter().flat_map(floats).collect();
    ensure!(!weights.is_empty(), "{path} has no f32 tensors");
    Ok(Keys::F32(drawn(len, |_, index| weights[index % weights.len()] + 0.0)))
}

/// Makes the cases of a sort's races. They share the last keys that were made, and leave their
/// times for the rows that sum them up.
#[derive(Clone, Default)]
pub struct Series(Rc<RefCell<Shared>>);

#[derive(Default)]
struct Shared {
    last: Option<(&'static str, usize, Keys)>,
    races: HashMap<String, Vec<(&'static str, Race)>>,
}

impl Series {
    /// A race on one shape, which counts towards the summary of `group`.
    pub fn case<R>(
        &self,
        group: &str,
        shape: Shape,
        len: usize,
        target: Target,
        race: impl Fn(&R, &Keys) -> Result<Race> + 'static,
    ) -> Case<R> {
        let (series, group) = (self.clone(), group.to_owned());
        Case::new(format!("{group}: {}", shape.name), move |rig| {
            if shape.name == WEIGHTS && env::var_os(WEIGHTS_VARIABLE).is_none() {
                let reason = format!("{WEIGHTS_VARIABLE} names no .safetensors file");
                return Ok(Outcome::Skipped { reason });
            }
            let shared = &mut *series.0.borrow_mut();
            let last = shared.last.take().filter(|last| (last.0, last.1) == (shape.name, len));
            let keys = last.map_or_else(|| (shape.make)(len), |last| Ok(last.2))?;
            let race = race(rig, &shared.last.insert((shape.name, len, keys)).2)?;
            shared.races.entry(group.clone()).or_default().push((shape.name, race.clone()));
            Ok(target.judge(race))
        })
    }

    /// The geometric mean of the races of `group` that have run, and the worst of them.
    pub fn summary<R>(&self, group: &str, [mean, worst]: [Target; 2]) -> [Case<R>; 2] {
        let row = |what: &str, target: Target, sum_up: fn(&[(&str, Race)]) -> Race| {
            let (series, group) = (self.clone(), group.to_owned());
            Case::new(format!("{group}: {what}"), move |_| {
                Ok(match series.0.borrow().races.get(&group) {
                    Some(races) => target.judge(sum_up(races)),
                    None => Outcome::Skipped { reason: "none of its cases has run".into() },
                })
            })
        };
        [row("mean", mean, geometric_mean), row("worst", worst, worst_race)]
    }
}

fn geometric_mean(races: &[(&str, Race)]) -> Race {
    let mean = |seconds: fn(&Race) -> f64| {
        (races.iter().map(|(_, race)| seconds(race).ln()).sum::<f64>() / races.len() as f64).exp()
    };
    let library = races[0].1.peer.name.split(' ').next().unwrap_or_default();
    let name = format!("{library}, on {} shapes", races.len());
    let peer = Peer { name, seconds: mean(|race| race.peer.seconds) };
    Race { our_seconds: mean(|race| race.our_seconds), peer, floor_seconds: None }
}

fn worst_race(races: &[(&str, Race)]) -> Race {
    let ratio = |(_, race): &(&str, Race)| race.peer.seconds / race.our_seconds;
    let worse = |one, other| if ratio(other) < ratio(one) { other } else { one };
    let (shape, mut race) = races.iter().fold(&races[0], worse).clone();
    race.peer.name += &format!(", on {shape}");
    race
}
