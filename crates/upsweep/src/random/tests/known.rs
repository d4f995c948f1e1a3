//! Answers that no release may change: cuRAND's, CUDPP's and our own.

use bytemuck::cast_slice;

use super::*;
use crate::testing::assert_same;

/// What cuRAND 10.4 gives for [`SEED`], from a new generator for each field.
struct Answers {
    engine: Engine,
    ordering: Ordering,
    /// Words 0, 1, 2 and 1,000,000.
    words: [u32; 4],
    uniforms: (f32, f64),
    normals: [f32; 2],
    poisson_of_ten: [u32; 4],
}

macro_rules! answers {
    ($($engine:ident $ordering:ident $words:tt $uniforms:tt $normals:tt $poisson:tt;)*) => {
        [$(Answers {
            engine: Engine::$engine,
            ordering: Ordering::$ordering,
            words: $words,
            uniforms: $uniforms,
            normals: $normals,
            poisson_of_ten: $poisson,
        }),*]
    };
}

const CURAND: [Answers; 8] = answers! {
    Xorwow Default [0x253d5e15, 0xd1f7605a, 0x8ce6f6f8, 0xcb06cda0]
        (0.14546764, 0.43489880438841294) [0.78097355, -1.8015782] [14, 7, 10, 12];
    Xorwow Seeded [0x253d5e15, 0x7b531e20, 0x62694e1d, 0x4ee504cc]
        (0.14546764, 0.43489880438841294) [0.78097355, -1.8015782] [14, 10, 11, 13];
    Mrg32k3a Best [0xc96891f0, 0x26f0d612, 0xef269080, 0x84458b99]
        (0.78675187, 0.7867518627157294) [-0.3606538, -0.5912813] [8, 14, 6, 5];
    Mrg32k3a Legacy [0xc96891f0, 0x26f0d612, 0xef269080, 0x058180f2]
        (0.78675187, 0.7867518627157294) [-0.3606538, -0.5912813] [8, 14, 6, 5];
    Mtgp32 Default [0x95130d0d, 0x76af12e1, 0x9d99d21c, 0x51fede9f]
        (0.58232194, 0.5823219451121986) [0.20783715, -0.09134578] [9, 10, 9, 5];
    Mtgp32 Legacy [0x95130d0d, 0x76af12e1, 0x9d99d21c, 0x6b4601af]
        (0.58232194, 0.5823219451121986) [0.20783715, -0.09134578] [9, 10, 9, 5];
    Mt19937 Default [0x31076b2f, 0x116e000a, 0x265b8088, 0x31984d53]
        (0.19151945, 0.19151945027988404) [-0.8723107, -1.4902084] [13, 17, 14, 9];
    Philox Default [0x2090b348, 0xda7cf0ab, 0x4401906f, 0x1a0aae71]
        (0.12720795, 0.8534689954300143) [-1.6164905, 1.2291554] [15, 7, 12, 8];
};

fn curands_answers(stream: &Stream) {
    for answers in CURAND {
        let case = (answers.engine, answers.ordering);
        let first = generator(stream, Options::new(answers.engine).ordering(answers.ordering));
        let fresh = || first.try_clone(stream).unwrap();
        let words = take::<u32>(&mut fresh(), stream, 1_000_001, Bits);
        assert_same(&[0, 1, 2, 1_000_000].map(|index| words[index]), &answers.words, case);
        assert_same(
            &take(&mut fresh(), stream, 1, Uniform::OpenClosed),
            &[answers.uniforms.0],
            case,
        );
        assert_same(
            &take(&mut fresh(), stream, 1, Uniform::OpenClosed),
            &[answers.uniforms.1],
            case,
        );
        assert_same(
            &take(&mut fresh(), stream, 4, Poisson::new(10.0)),
            &answers.poisson_of_ten,
            case,
        );
        let normals = take::<f32>(&mut fresh(), stream, 2, Normal::STANDARD);
        for (ours, theirs) in normals.into_iter().zip(answers.normals) {
            assert!((ours - theirs).abs() < 1e-6, "{ours} is not {theirs}: {case:?}");
        }
    }

    let points: [u32; 6] = [0, 2 << 30, 3 << 30, 0, 2 << 30, 1 << 30];
    let sobol = |engine| generator(stream, Options::new(engine).dimensions(2));
    assert_eq!(take::<u32>(&mut sobol(Engine::Sobol32), stream, 6, Bits), points);
    let wide_points = points.map(|point| u64::from(point) << 32);
    assert_eq!(take::<u64>(&mut sobol(Engine::Sobol64), stream, 6, Bits), wide_points);
}

fn cudpps_answers(stream: &Stream) {
    let answers = [
        (39, [0x1615c225, 0x3aa0dad3, 0x3fe96b4b, 0x871b2ca8], 0xb14a9644),
        (128, [0xa8828ee4, 0xfdab75b8, 0x7106a041, 0x1d583617], 0x9112630a),
        (1025, [0xb19519ed, 0x1bd6ba6a, 0x77e114e8, 0x6075213c], 0xff02b6ce),
        (65536, [0xb19519ed, 0x1bd6ba6a, 0x77e114e8, 0x6075213c], 0xacbe84af),
    ];
    for (shift, (len, first, last)) in answers.into_iter().rev().enumerate() {
        let mut output = Guarded::poisoned(stream, len, shift);
        cudpp_md5(stream, output.view_mut(), 9999).unwrap();
        let (words, mut on_cpu) = (output.items(), vec![0; len]);
        assert_eq!((&words[..4], words[len - 1]), (&first[..], last));
        cudpp_md5(&cpu_stream(), &mut on_cpu, 9999).unwrap();
        assert_same(&words, &on_cpu, len);
    }
    cudpp_md5(stream, &mut [0u32; 0], 1).unwrap();
}

/// For each of [`ENGINES`], the CRC-32 of the values of every call and of the state after them.
const DIGESTS: [[u32; 2]; 9] = [
    [0x0675a89c, 0x50ea6443],
    [0x01428c51, 0xa9ac5932],
    [0x428f13e4, 0xbdbe31ca],
    [0xaadb8548, 0x0b9e072c],
    [0xdb6ba207, 0x2321ebdf],
    [0x3e18bb47, 0xd57620e5],
    [0x8355dae8, 0x4ce69c30],
    [0xef877ec9, 0x06efd8ff],
    [0x545a2f4f, 0x1bb87eb5],
];

fn our_answers(stream: &Stream) {
    let digests = ENGINES.map(|engine| {
        let dimensions = if engine.is_quasi_random() { 3 } else { 1 };
        let mut generator = generator(stream, Options::new(engine).dimensions(dimensions));
        let mut values = crc32fast::Hasher::new();
        for call in Call::all_for(engine) {
            values.update(cast_slice(&call.run(&mut generator, stream, 5001, 0)));
        }
        let saved = generator.save().unwrap();
        [values.finalize(), crc32fast::hash(&saved[..saved.len() - 4])]
    });
    assert!(digests == DIGESTS, "{digests:#x?}");
}

/// The generators whose states are stored beside this file, as they were when they were saved.
fn stored_generators(stream: &Stream) -> [Generator; 2] {
    let mut xorwow = generator(stream, Options::new(Engine::Xorwow).offset(12_345));
    take::<u32>(&mut xorwow, stream, 1000, Poisson::new(5000.0));
    let directions: Vec<u64> =
        (0..128).map(|index| 0x9e37_79b9_7f4a_7c15 >> (index % 64)).collect();
    let options = Options::new(Engine::ScrambledSobol64).dimensions(2).offset(7);
    let mut sobol = generator(stream, options.scramble(&directions, &[1, 2]));
    take::<u64>(&mut sobol, stream, 10, Bits);
    [xorwow, sobol]
}

fn version_1_still_opens(stream: &Stream) {
    let stored: [&[u8]; 2] = [include_bytes!("xorwow.v1.state"), include_bytes!("sobol.v1.state")];
    for (saved, mut original) in stored.into_iter().zip(stored_generators(stream)) {
        let mut restored = Generator::restore(stream, saved).unwrap();
        for restarted in [false, true] {
            let [actual, expected] = [&mut restored, &mut original].map(|generator| {
                let values = Call::Curand(5000.0).run(generator, stream, 10_000, 0);
                generator.set_seed(stream, 5).unwrap();
                values
            });
            assert_same(&actual, &expected, (original.engine(), restarted));
        }
    }
}

on_every_device! {
    curand: curands_answers;
    small_cudpp: cudpps_answers;
    ours: our_answers;
    saved_state: version_1_still_opens;
}
