//! What the documentation promises of offsets, seeds, copies and errors.

use rand_core::{Rng, SeedableRng};

use super::*;
use crate::testing::{assert_same, fuzz_rounds, harm_a_word};
use crate::{Error, Result};

fn words(generator: &mut Generator, stream: &Stream, len: usize) -> Vec<u32> {
    take(generator, stream, len, Bits)
}

fn two_fills_are_one(stream: &Stream) {
    for engine in ENGINES {
        let mut whole = generator(stream, engine);
        let mut parts = whole.try_clone(stream).unwrap();
        let pairs = matches!(engine, Engine::Xorwow | Engine::Mrg32k3a);
        for call in Call::all_for(engine) {
            let cut = if pairs && !matches!(call, Call::Curand(_)) { 1002 } else { 1001 };
            let joined =
                [cut, 0, 5000 - cut].map(|len| call.run(&mut parts, stream, len, 0)).concat();
            assert_same(&joined, &call.run(&mut whole, stream, 5000, 0), (engine, call));
        }
    }
}

fn a_seed_restarts_the_stream(stream: &Stream) {
    for engine in [Engine::Philox, Engine::Xorwow, Engine::Mtgp32, Engine::ScrambledSobol32] {
        let mut generator = generator(stream, engine);
        let first = words(&mut generator, stream, 300);
        generator.set_seed(stream, 7).unwrap();
        let other = words(&mut generator, stream, 300);
        assert_ne!(other, first);
        assert_eq!(other, words(&mut Generator::new(stream, engine, 7).unwrap(), stream, 300));
        for _ in 0..2 {
            generator.set_seed(stream, SEED).unwrap();
            assert_eq!(words(&mut generator, stream, 300), first, "{engine}");
        }
    }
}

fn copies_go_on_alike(stream: &Stream) {
    let elsewhere = cpu_stream();
    for engine in ENGINES {
        let mut original = generator(stream, engine);
        Call::Curand(9000.0).run(&mut original, stream, 777, 0);
        let copies = [
            (original.try_clone(stream).unwrap(), stream),
            (original.try_clone(&elsewhere).unwrap(), &elsewhere),
            (Generator::restore(stream, &original.save().unwrap()).unwrap(), stream),
        ];
        let go_on = |generator: &mut Generator, stream| {
            [Call::Curand(9000.0), Call::Exact32(50.0)]
                .map(|call| call.run(generator, stream, 5000, 0))
        };
        let expected = go_on(&mut original, stream);
        for (mut copy, stream) in copies {
            assert!(go_on(&mut copy, stream) == expected, "{engine}");
        }
    }
}

fn dimensions_can_be_shared_out(stream: &Stream) {
    let options = Options::new(Engine::ScrambledSobol64).offset(99);
    let call = Call::Exact32(50.0);
    let all = call.run(&mut generator(stream, options.dimensions(5)), stream, 500, 0);
    let mut last_two = generator(stream, options.first_dimension(3).dimensions(2));
    assert_eq!(call.run(&mut last_two, stream, 200, 0), all[300..]);
}

fn host_slices_and_other_streams_continue(stream: &Stream) {
    let expected = words(&mut generator(stream, Engine::Philox), stream, 30);
    let mut generator = generator(stream, Engine::Philox);
    let (mut queued, mut on_host) = (stream.zeros::<u32>(13).unwrap(), [0u32; 17]);
    generator.fill(stream, &mut queued, Bits).unwrap();
    generator.fill(&stream.device().stream().unwrap(), &mut on_host, Bits).unwrap();
    assert_eq!([&queued.to_vec().unwrap()[..], &on_host].concat(), expected);
}

fn sobol32_ends(stream: &Stream) {
    let near_the_end = || generator(stream, Options::new(Engine::Sobol32).offset((1 << 32) - 3));
    let (mut generator, mut four) = (near_the_end(), stream.zeros::<u32>(4).unwrap());
    let refused = generator.fill(stream, &mut four, Bits);
    assert!(crate::testing::refusal(stream, refused).contains("only 2^32 points"));
    // The Gray code of the last point is the top bit alone.
    let last = words(&mut generator, stream, 3);
    assert_eq!(last[2], 1);

    let mut curands = near_the_end().into_curands(stream).unwrap();
    assert_eq!(words(&mut curands, stream, 5), [&last[..], &[0, 1 << 31]].concat());
}

on_every_device! {
    small_sobol32_has_an_end: sobol32_ends;
    split_fills: two_fills_are_one;
    small_seeds: a_seed_restarts_the_stream;
    copies: copies_go_on_alike;
    small_dimensions: dimensions_can_be_shared_out;
    restoring_fuzzed_states: fuzzed_states;
    small_streams: host_slices_and_other_streams_continue;
}

#[test]
fn other_orderings_are_the_default() {
    let stream = cpu_stream();
    for engine in [Engine::Philox, Engine::Xorwow, Engine::Mrg32k3a, Engine::Mtgp32] {
        let [default, best, dynamic] =
            [Ordering::Default, Ordering::Best, Ordering::Dynamic].map(|ordering| {
                words(
                    &mut generator(&stream, Options::new(engine).ordering(ordering)),
                    &stream,
                    100_000,
                )
            });
        assert!(best == default && dynamic == default, "{engine}");
    }
}

#[test]
fn the_host_type_is_one_lane() {
    let stream = cpu_stream();
    let rows = words(&mut generator(&stream, Engine::Philox), &stream, 2 * philox::ROW_VALUES);
    let lane = |lane: usize| {
        [&rows[4 * lane..][..4], &rows[philox::ROW_VALUES + 4 * lane..][..4]].concat()
    };
    let mut rng = PhiloxRng::new(SEED, 77);
    assert_eq!([(); 8].map(|()| rng.next_u32())[..], lane(77));

    let mut bytes = [0; 27];
    PhiloxRng::seed_from_u64(SEED).fill_bytes(&mut bytes);
    assert_eq!(bytes, bytemuck::cast_slice(&lane(0))[..27]);
    let wide = PhiloxRng::from_seed(SEED.to_le_bytes()).next_u64();
    assert_eq!(wide, u64::from(rows[1]) << 32 | u64::from(rows[0]));
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}

#[test]
fn bad_options_are_refused() {
    use Engine::*;
    let new = |options: Options| Generator::new(&cpu_stream(), options, 0);
    let options = Options::new;
    assert_refused(new(options(Mtgp32).offset(1)), "offset is 1, but MTGP32 takes none");
    assert_refused(new(options(Mt19937).offset(1)), "MT19937 takes none");
    assert_refused(new(options(Philox).ordering(Ordering::Seeded)), "Seeded does not apply");
    assert_refused(new(options(Sobol32).ordering(Ordering::Legacy)), "Legacy does not apply");
    assert_refused(new(options(Philox).dimensions(2)), "dimensions is 2, but Philox takes only 1");
    assert_refused(new(options(Sobol64).dimensions(0)), "takes 1 to 20000");
    assert_refused(new(options(Sobol64).dimensions(20001)), "takes 1 to 20000");
    assert_refused(new(options(Sobol64).first_dimension(usize::MAX)), "first_dimension");
    assert_refused(new(options(Sobol64).first_dimension(19998).dimensions(3)), "takes 1 to 2");
    assert_refused(new(options(Sobol32).scramble(&[0; 64], &[0])), "does not apply to Sobol32");
    assert_refused(
        new(options(ScrambledSobol32).scramble(&[0; 32], &[0])),
        "directions has length 32",
    );
    assert_refused(new(options(ScrambledSobol32).scramble(&[0; 64], &[])), "shifts has length 0");
    for (low, high) in [(0, 0), (4294967087, 0), (4294944443, 4294944443)] {
        let seed = (high << 32 | low) ^ 0xaaaa_aaaa_5555_5555;
        assert_refused(Generator::new(&cpu_stream(), Mrg32k3a, seed), "zero for ever");
    }
}

#[test]
fn a_refused_call_changes_nothing() {
    let stream = &cpu_stream();
    let mut sobol = generator(stream, Options::new(Engine::Sobol32).dimensions(2));
    let before = sobol.save().unwrap();
    let (mut floats, mut counts, mut wide) = ([7f32; 2], [7u32; 2], [7u64; 2]);
    let exact = |lambda| Poisson::new(lambda).method(PoissonMethod::Exact);
    assert_refused(sobol.fill(stream, &mut floats, Normal::new(f64::NAN, 1.0)), "mean is NaN");
    assert_refused(sobol.fill(stream, &mut floats, Normal::new(0.0, 1e39)), "stddev is 1e39");
    assert_refused(sobol.fill(stream, &mut floats, LogNormal::new(0.0, -1.0)), "not be negative");
    for lambda in [0.0, -1.0, f64::NAN, f64::INFINITY, 5e9] {
        assert_refused(sobol.fill(stream, &mut counts, Poisson::new(lambda)), "lambda is");
    }
    assert_refused(sobol.fill(stream, &mut counts, exact(5e9)), "for u32");
    assert_refused(sobol.fill(stream, &mut wide, exact(2e15)), "for u64");
    assert_refused(sobol.fill(stream, &mut counts, curands_poisson(400_001.0)), "at most 400000");
    assert_refused(sobol.fill(stream, &mut wide, curands_poisson(1.0)), "must be u32");
    assert_refused(sobol.fill(stream, &mut wide, Bits), "must be u32");
    assert_refused(sobol.fill(stream, &mut counts, 3..3), "holds no integer");
    assert_refused(sobol.fill(stream, &mut counts[..1], Bits), "no multiple of the 2 dimensions");
    assert_eq!((floats, counts, wide), ([7.0; 2], [7; 2], [7; 2]));
    assert_eq!(sobol.save().unwrap(), before);
}

#[test]
fn damaged_states_are_refused() {
    let stream = &cpu_stream();
    let saved = generator(stream, Engine::Xorwow).save().unwrap();
    let restore = |bytes: &[u8]| Generator::restore(stream, bytes);
    for len in (0..100).chain([saved.len() - 1]) {
        assert!(matches!(restore(&saved[..len]), Err(Error::InvalidArgument { .. })));
    }
    let mut flipped = saved.clone();
    flipped[5000] ^= 1;
    assert_refused(restore(&flipped), "checksum");

    // Changes that keep the checksum right.
    let with_word = |offset: usize, word: u32| {
        let mut bytes = saved[..saved.len() - 4].to_vec();
        bytes[offset..][..4].copy_from_slice(&word.to_le_bytes());
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        restore(&bytes)
    };
    assert_refused(with_word(8, 3), "has version 3");
    assert_refused(with_word(12, 99), "names engine 99");
    assert_refused(with_word(12, 0), "bytes of lanes");
    assert_refused(with_word(24, 2), "dimensions is 2");
    assert_refused(with_word(56, 4096), "none that XORWOW can reach");
    assert_refused(with_word(64, 5), "can reach");
    assert_refused(with_word(68, 1), "can reach");
    assert_refused(with_word(saved.len() - 8, f32::INFINITY.to_bits()), "can reach");
}

/// The checksum is mended, so that the damage gets further. What opens must draw as on the CPU.
fn fuzzed_states(stream: &Stream) {
    const PREAMBLE_WORDS: usize = 18;
    let cpu = &cpu_stream();
    let samples = ENGINES.map(|engine| generator(cpu, engine).save().unwrap());
    for (round, mut rng) in fuzz_rounds(100) {
        let sample = &samples[rng.usize(..samples.len())];
        let mut words: Vec<u32> = bytemuck::pod_collect_to_vec(&sample[..sample.len() - 4]);
        for _ in 0..rng.u8(1..4) {
            let end = if rng.u8(..4) == 0 { words.len() } else { PREAMBLE_WORDS.min(words.len()) };
            harm_a_word(&mut rng, &mut words[3..end]);
        }
        words.push(crc32fast::hash(bytemuck::cast_slice(&words)));
        let draw = |stream| {
            let mut generator = Generator::restore(stream, bytemuck::cast_slice(&words))?;
            let mut values = vec![0u32; 600];
            generator.fill(stream, &mut values, Bits)?;
            generator.fill(stream, &mut values[..60], 0..1000)?;
            Ok((values, generator.save()?))
        };
        match (draw(stream), draw(cpu)) {
            (Ok(own), Ok(expected)) => assert!(own == expected, "round {round}"),
            (Err(Error::InvalidArgument { .. }), Err(Error::InvalidArgument { .. })) => {}
            (Err(Error::InvalidData { .. }), Err(Error::InvalidData { .. })) => {}
            (own, other) => panic!("round {round}: {:?}, {:?}", own.err(), other.err()),
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_generator_refuses_a_cpu_stream() {
    let mut generator = generator(&gpu_stream(false), Engine::Philox);
    assert!(matches!(
        generator.fill(&cpu_stream(), &mut [0u32; 1], Bits),
        Err(Error::WrongDevice { .. })
    ));
    assert!(matches!(generator.set_seed(&cpu_stream(), 1), Err(Error::WrongDevice { .. })));
}

fn points_are_the_dimensions_transposed(stream: &Stream) {
    let options = Options::new(Engine::ScrambledSobol32).dimensions(7);
    let by_dimension: Vec<f64> =
        take(&mut Generator::new(stream, options, 3).unwrap(), stream, 7 * 900, Normal::STANDARD);
    let expected =
        Vec::from_iter((0..7 * 900).map(|index| by_dimension[index % 7 * 900 + index / 7]));

    let mut generator = Generator::new(stream, options.ordering(Ordering::ByPoint), 3).unwrap();
    let mut points: Vec<f64> = take(&mut generator, stream, 7 * 899, Normal::STANDARD);
    let mut restored = Generator::restore(stream, &generator.save().unwrap()).unwrap();
    assert!(restored.settings.ordering == Ordering::ByPoint);
    points.extend(take::<f64>(&mut restored, stream, 7, Normal::STANDARD));
    assert_same(&points, &expected, ());
    assert_refused(
        Generator::new(stream, Options::new(Engine::Philox).ordering(Ordering::ByPoint), 3),
        "ByPoint does not apply",
    );
}

on_every_device! {
    small_points_are_the_dimensions_transposed: points_are_the_dimensions_transposed;
}
