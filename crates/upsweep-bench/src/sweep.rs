//! Times each main algorithm over all lengths, on either device, to find the steepest step between
//! neighbours. Each power of two is followed by an odd length in misaligned views, and then by one
//! and a half times itself. The suite checks the answers at such lengths.

use std::ops::Range;

use anyhow::Result;
use upsweep::random::{Bits, Engine, Generator};
use upsweep::scan::Direction::Forward;
use upsweep::sort::Order::Ascending;
use upsweep::{Buffer, Element, Op, Stream, compact, reduce, scan, sort, split};

use crate::case::{Case, Limit, Outcome, Rig, length_name};
use crate::timing::median;

const SHORTEST: usize = 1 << 10;
const STEEPEST_STEP: f64 = 1.5;

/// Random input, and room for the output.
struct Arrays<T: Element> {
    input: Buffer<T>,
    output: Buffer<T>,
}

impl<T: Element> Arrays<T> {
    fn new<R: Rig>(rig: &R) -> Result<Self> {
        let length = R::LONGEST + 2;
        Ok(Self { input: rig.uniform(length)?, output: rig.stream().zeros(length)? })
    }

    fn views(&mut self, part: &Range<usize>) -> upsweep::Result<Views<'_, T>> {
        Ok((self.input.slice(part.clone())?, self.output.slice_mut(part.clone())?))
    }
}

type Views<'a, T> = (upsweep::View<'a, T>, upsweep::ViewMut<'a, T>);

pub fn cases<R: Rig>() -> Vec<Case<R>> {
    let case =
        |name, measure: fn(&R) -> Result<Outcome>| Case::new(format!("sweep {name}"), measure);
    vec![
        // The steps that the device's caches make by themselves.
        case("copy u32", |rig| {
            sweep::<R, u32>(rig, |stream, (input, output), _| stream.copy(input, output))
        }),
        case("scan f32", |rig| {
            sweep::<R, f32>(rig, |stream, (input, output), _| {
                scan::inclusive(stream, input, output, Op::Add)
            })
        }),
        case("reduce u32", |rig| {
            sweep::<R, u32>(rig, |stream, (input, mut output), _| {
                reduce::all_into(stream, input, output.slice_mut(..1)?, Op::Add)
            })
        }),
        case("segmented scan u32", |rig| {
            let heads = flags(rig, 100)?;
            sweep::<R, u32>(rig, |stream, (input, output), part| {
                let options = scan::Options::new(Op::Add).heads(heads.slice(part)?);
                scan::inclusive(stream, input, output, options)
            })
        }),
        case("compact u32", |rig| {
            let (kept, mut count) = (flags(rig, 2)?, rig.stream().zeros::<u32>(1)?);
            sweep::<R, u32>(rig, |stream, (input, output), part| {
                compact::by_flags_into(
                    stream,
                    input,
                    kept.slice(part)?,
                    output,
                    &mut count,
                    Forward,
                )
            })
        }),
        case("sort u32", sort_keys::<R, u32>),
        case("sort u64", sort_keys::<R, u64>),
        case("pairs u32+u32", |rig| {
            let mut values = Arrays::<u32>::new(rig)?;
            sweep::<R, u32>(rig, |stream, (keys, sorted), part| {
                let (values, moved) = values.views(&part)?;
                sort::pairs_into(stream, keys, values, sorted, moved, Ascending)
            })
        }),
        case("split u32 32 buckets", |rig| {
            let mut offsets = rig.stream().zeros::<u32>(33)?;
            sweep::<R, u32>(rig, |stream, (input, output), _| {
                split::keys(stream, input, output, &mut offsets, 0..5)
            })
        }),
        case("philox u32", |rig| {
            let mut generator = Generator::new(rig.stream(), Engine::Philox, 1)?;
            sweep::<R, u32>(rig, |stream, (_, output), _| generator.fill(stream, output, Bits))
        }),
    ]
}

/// One in `rarity` is set, at random.
fn flags<R: Rig>(rig: &R, rarity: u8) -> Result<Buffer<u8>> {
    const PERIOD: usize = 1_000_003;
    let mut rng = fastrand::Rng::with_seed(1);
    let period: Vec<u8> = (0..PERIOD).map(|_| u8::from(rng.u8(..rarity) == 0)).collect();
    Ok(rig.stream().upload(&period.repeat(R::LONGEST / PERIOD + 2))?)
}

fn sort_keys<R: Rig, K: Element>(rig: &R) -> Result<Outcome> {
    sweep::<R, K>(rig, |stream, (input, output), _| {
        sort::keys_into(stream, input, output, Ascending)
    })
}

/// Prints the times, and gives the steepest step.
fn sweep<R: Rig, T: Element>(
    rig: &R,
    mut call: impl FnMut(&Stream, Views<T>, Range<usize>) -> upsweep::Result<()>,
) -> Result<Outcome> {
    let (mut arrays, mut times) = (Arrays::<T>::new(rig)?, Vec::new());
    for power in (SHORTEST.ilog2()..=R::LONGEST.ilog2()).map(|bits| 1 << bits) {
        print!("  {:>4}, in us:", length_name(power));
        let parts = [0..power, 1..power + 2, 0..power + power / 2];
        for part in parts.into_iter().filter(|part| part.len() <= R::LONGEST + 1) {
            let seconds =
                median(|| rig.seconds(|| call(rig.stream(), arrays.views(&part)?, part.clone())))?;
            print!(" {:10.1}", seconds * 1e6);
            times.push((part.len() as f64, seconds));
        }
        println!();
    }
    // A longer array should take no longer an item, and no less time in all.
    let steps = times.iter().zip(&times[1..]).map(|((short, before), (long, after))| {
        f64::max(after / before * short / long, before / after)
    });
    let value = steps.fold(1.0, f64::max);
    Ok(Outcome::Quantity { value, unit: "times", limit: Limit::AtMost(STEEPEST_STEP) })
}
