//! No two fills share a bit, and no two seeds a stream.

use std::collections::HashSet;
use std::ops::Range;

use super::*;

/// The length of a second fill, by which it is found in a long one.
const WINDOW: usize = 12;

/// A call, and the values that a new generator gives for it.
struct Reference {
    call: Call,
    values: Vec<u64>,
}

impl Reference {
    fn run(call: Call, generator: &mut Generator, stream: &Stream, len: usize) -> Vec<u64> {
        let values = call.run(generator, stream, len, 0);
        if Self::has_halves(call, generator.engine()) {
            return values.iter().flat_map(|&value| [value & 0xffff_ffff, value >> 32]).collect();
        }
        values
    }

    /// Such values may start at any word, so they are followed by their halves.
    fn has_halves(call: Call, engine: Engine) -> bool {
        call == Call::Bits64 && !engine.is_quasi_random()
    }

    /// The values that a draw gives and the words that each takes, in Philox.
    fn philox_draw(&self) -> (usize, usize) {
        use Call::*;
        match self.call {
            Normal32(..) | LogNormal32(..) | Curand(_) => (2, 1),
            Normal64(..) | LogNormal64(..) => (2, 2),
            Uniform64(_) | Below64(_) => (1, 2),
            _ => (1, 1),
        }
    }

    /// The lanes and words that make some of the values, all within a first turn of the lanes.
    fn words(&self, engine: Engine, values: Range<usize>) -> HashSet<(usize, usize)> {
        let (draw_values, value_words) = self.philox_draw();
        let of_value = |index: usize| match engine {
            Engine::Philox => {
                let first = (index % 4 - index % draw_values) * value_words;
                (index / 4, first..first + draw_values * value_words)
            }
            // Every draw starts at its lane's first word.
            Engine::Xorwow | Engine::Mrg32k3a if !matches!(self.call, Call::Curand(_)) => {
                (index / draw_values, 0..1)
            }
            _ => (index, 0..1),
        };
        let words = values.map(of_value).map(|(lane, words)| words.map(move |word| (lane, word)));
        words.flatten().collect()
    }
}

fn every_pair_of_fills(stream: &Stream) {
    for engine in ENGINES {
        let start = generator(stream, engine);
        let fresh = || start.try_clone(stream).unwrap();
        let reference =
            |call| Reference { call, values: Reference::run(call, &mut fresh(), stream, 40) };
        let references: Vec<_> =
            Call::accepted(&KINDS, engine).into_iter().map(reference).collect();
        // Only Philox tells one odd length from another.
        let lengths = if engine == Engine::Philox { 1..5 } else { 3..4 };
        for first in &references {
            for (second, len) in
                references.iter().flat_map(|it| lengths.clone().map(move |len| (it, len)))
            {
                assert_disjoint(stream, fresh(), first, len, second);
            }
        }
    }
}

fn assert_disjoint(
    stream: &Stream,
    mut generator: Generator,
    first: &Reference,
    len: usize,
    second: &Reference,
) {
    let engine = generator.engine();
    let case = (engine, first.call, len, second.call);
    let len = Reference::run(first.call, &mut generator, stream, len).len();
    let values = Reference::run(second.call, &mut generator, stream, WINDOW);
    let place = second.values.windows(values.len()).position(|window| window == values);
    let place = place.unwrap_or_else(|| panic!("the values are not the stream's: {case:?}"));

    let earlier = first.words(engine, 0..len);
    if engine == Engine::Philox {
        // A pair's two normals are independent, and may go to two fills.
        let continues = first.philox_draw() == second.philox_draw() && place == len;
        let later = second.words(engine, place..place + values.len());
        assert!(continues || earlier.is_disjoint(&later), "{case:?}");
        let counters =
            generator.lanes.slice(..16).unwrap().cast::<u64>().unwrap().to_vec().unwrap();
        for &(lane, word) in earlier.iter().chain(later.iter().filter(|&&(lane, _)| lane == 0)) {
            assert!(counters[lane] as usize > word / 4, "the next turn reuses a block: {case:?}");
        }
    } else {
        assert!(
            earlier.is_disjoint(&second.words(engine, place..place + values.len())),
            "{case:?}"
        );
    }
}

/// The lane whose group was left has its next turn within the fill that left it.
fn a_left_group_is_not_met_again(stream: &Stream) {
    let mut generator = generator(stream, Engine::Philox);
    take::<f64>(&mut generator, stream, 3, Uniform::OpenClosed);
    let words = take::<u32>(&mut generator, stream, 2 * philox::ROW_VALUES, Bits);
    assert_eq!(words[..4], crate::composed::random::philox_block::block(SEED, 1, 0));
    assert_eq!(
        words[philox::ROW_VALUES - 4..][..4],
        crate::composed::random::philox_block::block(SEED, 0, 2)
    );
    assert_eq!(
        words[2 * philox::ROW_VALUES - 4..],
        crate::composed::random::philox_block::block(SEED, 0, 3)
    );
}

on_every_device! {
    all_pairs: every_pair_of_fills;
    small_left_group: a_left_group_is_not_met_again;
}

#[test]
fn a_metropolis_sampler_finds_the_mean() {
    const STEPS: usize = 100_000;
    let stream = &cpu_stream();
    let mut generator = Generator::new(stream, Engine::Philox, 42).unwrap();
    let (mut place, mut sum, mut products) = (0.0, 0.0, 0.0);
    for _ in 0..STEPS {
        let (mut step, mut uniform) = ([0f64], [0f64]);
        generator.fill(stream, &mut step, Normal::STANDARD).unwrap();
        generator.fill(stream, &mut uniform, Uniform::OpenClosed).unwrap();
        let proposal: f64 = place + step[0];
        if uniform[0].ln() < (place * place - proposal * proposal) / 2.0 {
            place = proposal;
        }
        sum += place;
        products += step[0] * (uniform[0] - 0.5) * 12f64.sqrt();
    }
    let (mean, correlation) = (sum / STEPS as f64, products / STEPS as f64);
    assert!(mean.abs() < 0.05 && correlation.abs() < 0.016, "{mean}, {correlation}");
}

#[test]
fn both_halves_of_a_twisters_seed_count() {
    let seeds = [1, 1 << 32, 1 << 32 | 1, 2 << 32 | 1, 1 << 32 | 2, 1 << 63 | 1, 0];
    let lanes: HashSet<_> = seeds.map(mt19937::first_lane).into();
    let states: HashSet<_> = seeds.map(|seed| mtgp32::seeded(seed, 1).unwrap().split_off(1)).into();
    assert_eq!([lanes.len(), states.len()], [seeds.len(); 2]);
}
