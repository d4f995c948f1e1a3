//! Every device gives the same bits, and leaves the same state, through any sequence of fills.

use super::*;
use crate::backend::cpu::{Simd, testing};
use crate::random::mt19937::ROUND_VALUES;
use crate::testing::assert_same;

/// Makes every call, with lengths from `length`, on `stream` and on one thread of the CPU.
fn compare(
    stream: &Stream,
    options: Options,
    calls: &[Call],
    mut length: impl FnMut(&mut fastrand::Rng) -> usize,
) {
    let serial = testing::stream(&testing::device(Simd::best(), 1));
    let (mut ours, mut reference) = (generator(stream, options), generator(&serial, options));
    let mut random = fastrand::Rng::with_seed(options.settings.offset);
    for call in calls {
        let len = length(&mut random).next_multiple_of(options.settings.dimensions);
        let shift = if random.bool() { 0 } else { random.usize(1..4) };
        let expected = call.run(&mut reference, &serial, len, 0);
        assert_same(&call.run(&mut ours, stream, len, shift), &expected, (call, shift, options));
    }
    assert!(ours.save().unwrap() == reference.save().unwrap(), "the states differ: {options:?}");
}

fn short_fills(stream: &Stream, options: Options) {
    let calls = Call::all_for(options.settings.engine);
    compare(stream, options, &calls, |random| any_magnitude(random, 14) as usize);
}

/// Long enough for several threads, and to go round the lanes.
fn medium_fills(stream: &Stream, options: Options) {
    let calls = Call::all_for(options.settings.engine);
    let on_gpu = stream.device().cuda_ordinal().is_some();
    let calls = if on_gpu { &calls } else { &calls[..5] };
    compare(stream, options, calls, |random| random.usize(140_000..400_000));
}

/// Long enough for a GPU to cut lanes into pieces, and for a whole round of MT19937.
fn long_fills(stream: &Stream, options: Options) {
    let engine = options.settings.engine;
    let (calls, lengths): (usize, &[usize]) = match stream.device().cuda_ordinal() {
        Some(_) => (9, &[11_000_001, 5_111_808, 23_000_003, 2_400_000]),
        None if engine == Engine::Mt19937 => (1, &[11_000_001]),
        None => (1, &[900_001]),
    };
    let mut lengths = lengths.iter().copied().cycle();
    compare(stream, options, &Call::all_for(engine)[..calls], |_| lengths.next().unwrap());
}

macro_rules! cases {
    ($($name:ident: $engine:ident $(.$option:ident($value:expr))*;)*) => {$(
        mod $name {
            use super::*;

            fn options() -> Options<'static> {
                Options::new(Engine::$engine)$(.$option($value))*
            }

            on_every_device! {
                small: |stream: &Stream| short_fills(stream, options());
                medium: |stream: &Stream| medium_fills(stream, options());
                long: |stream: &Stream| long_fills(stream, options());
            }
        }
    )*};
}

cases! {
    philox: Philox.offset(u64::MAX - 9000);
    xorwow: Xorwow.offset(0x1234_5678_9abc_def1);
    xorwow_seeded: Xorwow.ordering(Ordering::Seeded).offset(70_001);
    mrg32k3a: Mrg32k3a.offset(81920 * 77_777 - 3000);
    mrg32k3a_legacy: Mrg32k3a.ordering(Ordering::Legacy).offset(5);
    mtgp32: Mtgp32;
    mtgp32_legacy: Mtgp32.ordering(Ordering::Legacy);
    mt19937: Mt19937;
    sobol32: Sobol32.offset((1 << 31) - 5000);
    sobol64: Sobol64.dimensions(3).offset(u64::MAX - 2000);
    scrambled_sobol32: ScrambledSobol32.first_dimension(700).dimensions(37).offset(1);
    scrambled_sobol64: ScrambledSobol64.offset((1 << 32) - 5000);
}

fn mt19937_seeds_alike(stream: &Stream) {
    let seeded = Generator::new(stream, Engine::Mt19937, SEED).unwrap();
    assert!(seeded.save().unwrap() == generator(&cpu_stream(), Engine::Mt19937).save().unwrap());
}

fn mt19937_twists_at_the_end_of_a_round(stream: &Stream) {
    let cpu = &cpu_stream();
    let mut reference = generator(cpu, Engine::Mt19937);
    reference.fill(cpu, &mut vec![0u32; ROUND_VALUES - 100], Bits).unwrap();
    let mut ours = reference.try_clone(stream).unwrap();
    let expected = take::<u32>(&mut reference, cpu, 70_100, Bits);
    let parts = [99, 1, 70_000].map(|len| take::<u32>(&mut ours, stream, len, Bits));
    assert_same(&parts.concat(), &expected, ());
}

on_every_device! {
    mt19937_seeding: mt19937_seeds_alike;
    small_mt19937_twist: mt19937_twists_at_the_end_of_a_round;
}

/// The end of one fill of over 2^32 values, and what follows it, are as after many shorter fills.
#[test]
#[ignore = "needs a GPU"]
fn huge_gpu_fill() {
    const PART: usize = 1 << 28;
    const TAIL: usize = 1 << 20;
    let stream = gpu_stream(false);
    let mut output = stream.zeros::<u32>(16 * PART + TAIL).unwrap();
    for engine in [
        Engine::Philox,
        Engine::Xorwow,
        Engine::Mrg32k3a,
        Engine::Mtgp32,
        Engine::Mt19937,
        Engine::Sobol64,
    ] {
        let mut in_parts = generator(&stream, engine);
        for _ in 0..16 {
            in_parts.fill(&stream, output.slice_mut(..PART).unwrap(), Bits).unwrap();
        }
        let expected = take::<u32>(&mut in_parts, &stream, TAIL, Bits);
        let mut at_once = generator(&stream, engine);
        at_once.fill(&stream, &mut output, Bits).unwrap();
        assert_same(&output.slice(16 * PART..).unwrap().to_vec().unwrap(), &expected, engine);
        assert!(at_once.save().unwrap() == in_parts.save().unwrap(), "{engine}");
    }
}
