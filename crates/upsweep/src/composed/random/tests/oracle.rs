//! Random sequences of fills, against cuRAND's host generator, which needs no GPU. `UPSWEEP_CURAND`
//! names its library; `cargo xtask check` installs it and runs these tests.

use std::ffi::{c_int, c_void};
use std::{env, ptr, slice};

use libloading::Library;

use super::*;

static CURAND: LazyLock<Library> = LazyLock::new(|| {
    let path = env::var_os("UPSWEEP_CURAND").unwrap_or("libcurand.so.10".into());
    // SAFETY: loading cuRAND only registers its kernels.
    unsafe { Library::new(path) }.expect("UPSWEEP_CURAND must name cuRAND's library")
});

/// Calls a function of cuRAND, and asserts that it succeeds. The types must be its parameters'.
macro_rules! curand {
    ($name:literal, $($argument:expr => $type:ty),*) => {{
        let function = CURAND.get::<unsafe extern "C" fn($($type),*) -> c_int>($name).unwrap();
        assert_eq!(function($($argument),*), 0, $name);
    }};
}

type Handle = *mut c_void;

struct Oracle(Handle);

impl Oracle {
    fn new(options: Options, seed: u64) -> Self {
        let options::Settings { engine, ordering, offset, dimensions, .. } = options.settings;
        let place = ENGINES.iter().position(|&other| other == engine).unwrap();
        let kind = [161, 101, 121, 141, 142, 201, 203, 202, 204][place];
        let ordering = match ordering {
            Ordering::Best => 100,
            Ordering::Default => 101,
            Ordering::Seeded => 102,
            Ordering::Legacy => 103,
            Ordering::Dynamic => 104,
            Ordering::ByPoint => unreachable!("cuRAND has no such ordering"),
        };
        let mut handle = ptr::null_mut();
        // SAFETY: these are the functions' signatures, and the first makes the handle.
        unsafe {
            curand!("curandCreateGeneratorHost", &mut handle => &mut Handle, kind => c_int);
            if engine.is_quasi_random() {
                let count = dimensions as u32;
                curand!("curandSetQuasiRandomGeneratorDimensions", handle => Handle, count => u32);
            } else {
                curand!("curandSetPseudoRandomGeneratorSeed", handle => Handle, seed => u64);
                curand!("curandSetGeneratorOrdering", handle => Handle, ordering => c_int);
            }
            if offset != 0 {
                curand!("curandSetGeneratorOffset", handle => Handle, offset => u64);
            }
        }
        Self(handle)
    }

    /// As [`Call::run`].
    fn run(&mut self, call: Call, len: usize) -> Vec<u64> {
        macro_rules! bits {
            ($name:literal, $bits:ty $(, $argument:expr => $type:ty)*) => {{
                let mut values = vec![0; len];
                let output = values.as_mut_ptr();
                // SAFETY: this is the function's signature, and the array holds `len` values.
                unsafe {
                    curand!(
                        $name, self.0 => Handle, output => *mut $bits, len => usize
                        $(, $argument => $type)*
                    );
                }
                values.into_iter().map(u64::from).collect()
            }};
        }
        match call {
            Call::Bits32 => bits!("curandGenerate", u32),
            Call::Bits64 => bits!("curandGenerateLongLong", u64),
            Call::Uniform32(_) => bits!("curandGenerateUniform", u32),
            Call::Uniform64(_) => bits!("curandGenerateUniformDouble", u64),
            Call::Normal32(m, s) => {
                bits!("curandGenerateNormal", u32, m as f32 => f32, s as f32 => f32)
            }
            Call::Normal64(m, s) => bits!("curandGenerateNormalDouble", u64, m => f64, s => f64),
            Call::LogNormal32(m, s) => {
                bits!("curandGenerateLogNormal", u32, m as f32 => f32, s as f32 => f32)
            }
            Call::LogNormal64(m, s) => {
                bits!("curandGenerateLogNormalDouble", u64, m => f64, s => f64)
            }
            Call::Curand(lambda) => bits!("curandGeneratePoisson", u32, lambda => f64),
            _ => unreachable!("cuRAND has no {call:?}"),
        }
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        // SAFETY: this is the function's signature, and the handle is not used again.
        unsafe { curand!("curandDestroyGenerator", self.0 => Handle) }
    }
}

/// cuRAND's scrambled direction vectors and shifts.
fn scramble_tables(dimensions: usize) -> (&'static [u64], &'static [u64]) {
    type Table<'a> = &'a mut *const u64;
    const SCRAMBLED_64: c_int = 104;
    let (mut directions, mut shifts) = (ptr::null(), ptr::null());
    // SAFETY: these are the functions' signatures, and their static tables have 20000 dimensions.
    unsafe {
        curand!("curandGetDirectionVectors64", &mut directions => Table, SCRAMBLED_64 => c_int);
        curand!("curandGetScrambleConstants64", &mut shifts => Table);
        (
            slice::from_raw_parts(directions, 64 * dimensions),
            slice::from_raw_parts(shifts, dimensions),
        )
    }
}

fn assert_agrees(call: Call, engine: Engine, ours: &[u64], theirs: &[u64], case: &str) {
    let pairs = || ours.iter().copied().zip(theirs.iter().copied());
    let worst = |float: fn(u64) -> f64| {
        let error = |(a, b)| (float(a) - float(b)).abs() / float(b).abs().max(1.0);
        pairs().map(error).max_by(f64::total_cmp).unwrap_or(0.0)
    };
    let (error, bound) = match call {
        Call::Normal32(..) | Call::LogNormal32(..) => {
            (worst(|bits| f32::from_bits(bits as u32).into()), 4e-6)
        }
        // This release of cuRAND only widens its f32 value here.
        Call::Normal64(..) if engine == Engine::Mtgp32 => (worst(f64::from_bits), 4e-6),
        Call::Normal64(..) | Call::LogNormal64(..) => (worst(f64::from_bits), 1e-14),
        Call::Curand(lambda) if lambda >= 2000.0 => {
            assert!(pairs().all(|(a, b)| a.abs_diff(b) <= 1), "more than a tie: {case}");
            (pairs().filter(|(a, b)| a != b).count() as f64, 2.0 + 3e-4 * ours.len() as f64)
        }
        _ => (pairs().filter(|(a, b)| a != b).count() as f64, 0.0),
    };
    assert!(error <= bound, "{error:e} is over {bound:e}: {case}");
}

/// Every call that cuRAND accepts, twice, in a random order.
fn shuffled_calls(engine: Engine, random: &mut fastrand::Rng) -> Vec<Call> {
    use Call::*;
    let wide = matches!(engine, Engine::Sobol64 | Engine::ScrambledSobol64);
    let mut calls = [
        if wide { Bits64 } else { Bits32 },
        Uniform32(Uniform::OpenClosed),
        Uniform64(Uniform::OpenClosed),
        Normal32(0.0, 1.0),
        Normal64(0.0, 1.0),
        LogNormal32(0.0, 1.0),
        LogNormal64(0.0, 1.0),
        Normal32(0.25, 0.5),
        LogNormal64(-1.0, 0.5),
    ]
    .repeat(2);
    // On both sides of each change of method, and anywhere.
    calls.extend([9.99, 10.0, 31.9, 32.0, 1999.0, 2000.0, 8000.0, 8000.5, 4e5].map(Curand));
    calls.extend((0..4).map(|_| Curand(10f64.powf(random.f64() * 8.0 - 3.0))));
    random.shuffle(&mut calls);
    calls
}

/// Compares `sequences` sequences of fills, each from other settings.
fn compare(stream: &Stream, engine: Engine, ordering: Ordering, sequences: u64) {
    for sequence in 0..sequences {
        let random =
            &mut fastrand::Rng::with_seed(100 * sequence + 10 * engine as u64 + ordering as u64);
        let seed = if sequence == 1 { 0 } else { random.u64(..) };
        let offset = match engine {
            Engine::Mtgp32 | Engine::Mt19937 => 0,
            // This release of cuRAND cuts the offset to 32 bits here.
            Engine::ScrambledSobol64 => any_magnitude(random, 31),
            _ => any_magnitude(random, 63),
        };
        let dimensions = match sequence {
            _ if !engine.is_quasi_random() => 1,
            0 => 20000,
            _ => 1 + any_magnitude(random, 8) as usize,
        };
        let mut options =
            Options::new(engine).ordering(ordering).offset(offset).dimensions(dimensions);
        if engine.is_scrambled() {
            let (directions, shifts) = scramble_tables(dimensions);
            options = options.scramble(directions, shifts);
        }
        let mut oracle = Oracle::new(options, seed);
        let seed = match engine {
            Engine::Mtgp32 => (seed ^ seed >> 32) & 0xffff_ffff,
            Engine::Mt19937 => seed & 0xffff_ffff,
            _ => seed,
        };
        let generator = Generator::new(stream, options, seed).unwrap();
        let mut generator = generator.into_curands(stream).unwrap();

        for (index, call) in shuffled_calls(engine, random).into_iter().enumerate() {
            let is_normal = !matches!(
                call,
                Call::Bits32
                    | Call::Bits64
                    | Call::Uniform32(_)
                    | Call::Uniform64(_)
                    | Call::Curand(_)
            );
            let needs_pairs = is_normal && matches!(engine, Engine::Xorwow | Engine::Mrg32k3a);
            let len = match call {
                Call::Bits32 if sequence == 0 => 5_200_001,
                _ if random.bool() => random.usize(..300_000),
                _ => any_magnitude(random, 14) as usize,
            };
            let len = len.next_multiple_of(if needs_pairs { 2 } else { dimensions });
            let (ours, theirs) = (call.run(&mut generator, stream, len, 0), oracle.run(call, len));
            let case =
                format!("call {index}, {len} of {call:?}, seed {seed}, {:?}", options.settings);
            assert_agrees(call, engine, &ours, &theirs, &case);
        }
    }
}

macro_rules! cases {
    ($($name:ident: $engine:ident, $($ordering:ident)*, $sequences:literal;)*) => {$(
        mod $name {
            use super::*;

            fn compare_on(stream: &Stream) {
                $(compare(stream, Engine::$engine, Ordering::$ordering, $sequences);)*
            }

            #[test]
            #[ignore = "needs cuRAND"]
            fn cpu() {
                compare_on(&cpu_stream());
            }

            #[test]
            #[ignore = "needs a GPU and cuRAND"]
            fn gpu() {
                compare_on(&gpu_stream(false));
            }
        }
    )*};
}

cases! {
    philox: Philox, Default Best Legacy, 3;
    xorwow: Xorwow, Default Best Legacy Seeded, 2;
    mrg32k3a: Mrg32k3a, Default Best Legacy, 2;
    mtgp32: Mtgp32, Default Best Legacy, 2;
    mt19937: Mt19937, Default, 1;
    mt19937_legacy: Mt19937, Legacy, 1;
    sobol32: Sobol32, Default, 4;
    sobol64: Sobol64, Default, 4;
    scrambled_sobol32: ScrambledSobol32, Default, 3;
    scrambled_sobol64: ScrambledSobol64, Default, 3;
}
