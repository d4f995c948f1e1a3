//! Random numbers.

use std::ffi::c_void;
use std::sync::Mutex;

use upsweep::Stream;
use upsweep::random::{self, Engine, Generator, Ordering};

use crate::call::on_stream;
use crate::handle::{self, Object};
use crate::memory::{answer_bytes, choice, list, sized, upsweep_bytes};
use crate::objects::upsweep_stream;
use crate::status::*;

/// A generator's algorithm. The numbers are cuRAND's, with the same bits on every device.
pub type upsweep_engine = u32;
/// Philox4x32-10: the one to choose unless old results must be matched.
pub const UPSWEEP_PHILOX: upsweep_engine = 0;
/// XORWOW, cuRAND's default.
pub const UPSWEEP_XORWOW: upsweep_engine = 1;
/// MRG32k3a.
pub const UPSWEEP_MRG32K3A: upsweep_engine = 2;
/// The Mersenne Twister for graphics processors. It has no offset.
pub const UPSWEEP_MTGP32: upsweep_engine = 3;
/// The Mersenne Twister. It has no offset, and is slow to seed.
pub const UPSWEEP_MT19937: upsweep_engine = 4;
/// Sobol's quasi-random points in 32 bits.
pub const UPSWEEP_SOBOL32: upsweep_engine = 5;
/// Sobol's points in 64 bits.
pub const UPSWEEP_SOBOL64: upsweep_engine = 6;
/// `UPSWEEP_SOBOL32` under a scramble that the seed chooses.
pub const UPSWEEP_SCRAMBLED_SOBOL32: upsweep_engine = 7;
/// `UPSWEEP_SOBOL64`, likewise.
pub const UPSWEEP_SCRAMBLED_SOBOL64: upsweep_engine = 8;

const ENGINES: &[(upsweep_engine, Engine)] = &[
    (UPSWEEP_PHILOX, Engine::Philox),
    (UPSWEEP_XORWOW, Engine::Xorwow),
    (UPSWEEP_MRG32K3A, Engine::Mrg32k3a),
    (UPSWEEP_MTGP32, Engine::Mtgp32),
    (UPSWEEP_MT19937, Engine::Mt19937),
    (UPSWEEP_SOBOL32, Engine::Sobol32),
    (UPSWEEP_SOBOL64, Engine::Sobol64),
    (UPSWEEP_SCRAMBLED_SOBOL32, Engine::ScrambledSobol32),
    (UPSWEEP_SCRAMBLED_SOBOL64, Engine::ScrambledSobol64),
];

/// How a generator's subsequences take turns. It changes the numbers, not their quality.
pub type upsweep_ordering = u32;
/// cuRAND's default, which is also its best.
pub const UPSWEEP_ORDERING_DEFAULT: upsweep_ordering = 0;
/// That of older cuRAND releases.
pub const UPSWEEP_ORDERING_LEGACY: upsweep_ordering = 1;
/// For XORWOW only: each subsequence has a seed of its own.
pub const UPSWEEP_ORDERING_SEEDED: upsweep_ordering = 2;
/// For the quasi-random engines only: each point's coordinates lie together.
pub const UPSWEEP_ORDERING_BY_POINT: upsweep_ordering = 3;

const ORDERINGS: &[(upsweep_ordering, Ordering)] = &[
    (UPSWEEP_ORDERING_DEFAULT, Ordering::Default),
    (UPSWEEP_ORDERING_LEGACY, Ordering::Legacy),
    (UPSWEEP_ORDERING_SEEDED, Ordering::Seeded),
    (UPSWEEP_ORDERING_BY_POINT, Ordering::ByPoint),
];

/// How to set up a generator. Zeros, or NULL, stand for the defaults.
#[repr(C)]
pub struct upsweep_generator_options {
    /// `sizeof(upsweep_generator_options)`.
    size: usize,
    /// The values, or quasi-random points, to skip: the first fill that is not empty gives the tail
    /// of one that is so much longer. Its size costs nothing.
    offset: u64,
    /// The dimensions of a quasi-random engine, up to 20000; 0 is 1. A fill holds all its points'
    /// first coordinates, then all their second ones, and so on, unless it is ordered by point.
    dimensions: usize,
    /// The dimensions to leave out, so that several generators can share out one sequence.
    first_dimension: usize,
    /// A scrambled engine's own 64 direction vectors for each dimension.
    directions: *const u64,
    /// With `directions`, a shift for each dimension.
    shifts: *const u64,
    /// The ordering.
    ordering: upsweep_ordering,
    /// Must be zero.
    reserved: u32,
}

/// A stream of random numbers, with its state on one device. One call at a time may use it.
pub struct upsweep_generator(Mutex<Generator>);

impl Object for upsweep_generator {
    const KIND: &str = "generator";
}

pub(super) fn with_generator<T>(
    generator: *const upsweep_generator,
    body: impl FnOnce(&mut Generator) -> Result<T>,
) -> Result<T> {
    body(&mut *handle::exclusive::<upsweep_generator, _>(&handle::get(generator)?.0)?)
}

fn create(
    stream: *const upsweep_stream,
    generator: Option<&mut *mut upsweep_generator>,
    make: impl FnOnce(&Stream) -> Result<Generator>,
) -> upsweep_status {
    handle::create(generator, || {
        Ok(upsweep_generator(Mutex::new(make(handle::get(stream)?.get())?)))
    })
}

/// Sets up a generator on the stream's device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_generator_create(
    stream: *const upsweep_stream,
    engine: upsweep_engine,
    seed: u64,
    options: *const upsweep_generator_options,
    generator: Option<&mut *mut upsweep_generator>,
) -> upsweep_status {
    create(stream, generator, |stream| {
        // SAFETY: every field may be zero, and the caller gives the size.
        let given = unsafe { sized("options", options) }?;
        if given.reserved != 0 {
            return Err(Failure::invalid("options", "sets fields of a later release"));
        }
        let dimensions = given.dimensions.max(1);
        let mut options = random::Options::new(choice("engine", engine, ENGINES)?)
            .ordering(choice("ordering", given.ordering, ORDERINGS)?)
            .offset(given.offset)
            .dimensions(dimensions)
            .first_dimension(given.first_dimension);
        if !given.directions.is_null() || !given.shifts.is_null() {
            // SAFETY: the caller gives tables for all its dimensions.
            options = unsafe {
                let directions =
                    list("directions", given.directions, dimensions.saturating_mul(64))?;
                options.scramble(directions, list("shifts", given.shifts, dimensions)?)
            };
        }
        Ok(Generator::new(stream, options, seed)?)
    })
}

/// A second generator that goes on from where `original` is, on the stream's device.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_generator_clone(
    stream: *const upsweep_stream,
    original: *const upsweep_generator,
    generator: Option<&mut *mut upsweep_generator>,
) -> upsweep_status {
    create(stream, generator, |stream| with_generator(original, |it| Ok(it.try_clone(stream)?)))
}

/// Waits, and gives the state as bytes that every device and every later release can restore.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_generator_save(
    generator: *const upsweep_generator,
    saved: Option<&mut upsweep_bytes>,
) -> upsweep_status {
    answer_bytes(saved, || with_generator(generator, |generator| Ok(generator.save()?)))
}

/// A generator that goes on from where `upsweep_generator_save` was called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_generator_restore(
    stream: *const upsweep_stream,
    saved: *const c_void,
    len: usize,
    generator: Option<&mut *mut upsweep_generator>,
) -> upsweep_status {
    create(stream, generator, |stream| {
        // SAFETY: the caller gives so many bytes.
        Ok(Generator::restore(stream, unsafe { list("saved", saved.cast(), len) }?)?)
    })
}

/// Starts the numbers of `seed`, at the generator's offset.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_generator_set_seed(
    stream: *const upsweep_stream,
    generator: *const upsweep_generator,
    seed: u64,
) -> upsweep_status {
    on_stream(stream, |stream, _| with_generator(generator, |it| Ok(it.set_seed(stream, seed)?)))
}

/// Starts the numbers again, at another offset.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_generator_set_offset(
    stream: *const upsweep_stream,
    generator: *const upsweep_generator,
    offset: u64,
) -> upsweep_status {
    on_stream(stream, |stream, _| {
        with_generator(generator, |it| Ok(it.set_offset(stream, offset)?))
    })
}

/// Destroys the generator, once its work has run.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_generator_destroy(generator: *mut upsweep_generator) -> upsweep_status {
    handle::destroy(generator)
}
