//! The calls that fill an array. Each makes cuRAND's checks in cuRAND's order.

use std::ffi::{c_int, c_void};

use upsweep::Element;
use upsweep::random::{
    Bits, Distribution, Engine, LogNormal, Normal, Poisson, PoissonMethod, Uniform,
};
use upsweep_compat::Result;

use crate::counter::{self, Conversion};
use crate::generator::{Generator, Handle, with_generator};
use crate::status::{
    INTERNAL_ERROR, LENGTH_NOT_MULTIPLE, OUT_OF_RANGE, PREEXISTING_FAILURE, Status, TYPE_ERROR,
};

type Out = *mut c_void;

/// Values of `curandMethod_t`. `curandGeneratePoissonMethod` refuses all others.
const DEVICE_API: c_int = 9;
const THIRD: c_int = 11;

/// Whether the engine draws each item wholly from one lane, and normals in pairs.
fn draws_pairs(generator: &Generator) -> bool {
    matches!(generator.engine, Some(Engine::Xorwow | Engine::Mrg32k3a))
}

fn has_long_words(generator: &Generator) -> bool {
    matches!(generator.engine, Some(Engine::Sobol64 | Engine::ScrambledSobol64))
}

/// Runs `body` unless there is nothing to write, which succeeds whatever the other arguments.
fn unless_empty(handle: Handle, len: usize, body: impl FnOnce(&mut Generator) -> Result) -> Status {
    with_generator(handle, |generator| if len == 0 { Ok(()) } else { body(generator) })
}

/// Writes `len` values, of which each draw from the lanes gives `group`.
///
/// # Safety
/// `output` must be null, or have room for them.
unsafe fn fill<T: Element>(
    generator: &mut Generator,
    (output, len): (Out, usize),
    group: usize,
    distribution: impl Distribution<T> + Copy,
    of_counter: Conversion<T>,
) -> Result {
    let settings = generator.settings;
    let group = group * settings.dimensions;
    if !len.is_multiple_of(group) {
        return Err(LENGTH_NOT_MULTIPLE);
    }
    // SAFETY: the only array that is taken is `output`, with the `len` items that it has.
    match unsafe { generator.start(output) }? {
        (arrays, Some(state), leftover) => {
            let mut output = arrays.output(output, len)?;
            leftover.fill(arrays.stream, state, (&mut output).into(), distribution)?
        }
        (arrays, None, _) => {
            counter::fill(&arrays, settings, (output, len), of_counter.ok_or(INTERNAL_ERROR)?)?
        }
    }
    generator.advance(len as u64, (len / group) as u64);
    Ok(())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn curandGenerate(handle: Handle, output: Out, len: usize) -> Status {
    unless_empty(handle, len, |generator| match has_long_words(generator) {
        true => Err(TYPE_ERROR),
        // SAFETY: cuRAND asks for an output of `len` values of the function's type.
        false => unsafe { fill(generator, (output, len), 1, Bits, counter::WORD) },
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn curandGenerateLongLong(handle: Handle, output: Out, len: usize) -> Status {
    unless_empty(handle, len, |generator| match has_long_words(generator) {
        // SAFETY: cuRAND asks for an output of `len` values of the function's type.
        true => unsafe { fill::<u64>(generator, (output, len), 1, Bits, None) },
        false => Err(TYPE_ERROR),
    })
}

macro_rules! uniforms {
    ($($name:ident: $of_counter:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(handle: Handle, output: Out, len: usize) -> Status {
            let of_counter = $of_counter;
            // SAFETY: cuRAND asks for an output of `len` values of the function's type.
            unless_empty(handle, len, |generator| unsafe {
                fill(generator, (output, len), 1, Uniform::OpenClosed, of_counter)
            })
        }
    )*};
}

uniforms! {
    curandGenerateUniform: counter::UNIFORM;
    curandGenerateUniformDouble: counter::UNIFORM_DOUBLE;
}

macro_rules! normals {
    ($($name:ident: $distribution:ident of $type:ty;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            handle: Handle,
            output: Out,
            len: usize,
            mean: $type,
            stddev: $type,
        ) -> Status {
            let distribution = $distribution::unchecked(mean.into(), stddev.into());
            unless_empty(handle, len, |generator| {
                let group = if draws_pairs(generator) { 2 } else { 1 };
                // SAFETY: cuRAND asks for an output of `len` values of the function's type.
                unsafe { fill::<$type>(generator, (output, len), group, distribution, None) }
            })
        }
    )*};
}

normals! {
    curandGenerateNormal: Normal of f32;
    curandGenerateNormalDouble: Normal of f64;
    curandGenerateLogNormal: LogNormal of f32;
    curandGenerateLogNormalDouble: LogNormal of f64;
}

/// Poisson's distribution, if cuRAND takes `lambda`. It takes a NaN, which here gives zeros.
pub fn poisson(lambda: f64) -> Result<Poisson> {
    if lambda <= 0.0 || lambda > 400_000.0 {
        return Err(OUT_OF_RANGE);
    }
    Ok(Poisson::new(lambda.max(f64::MIN_POSITIVE)).method(PoissonMethod::Curand))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn curandGeneratePoisson(
    handle: Handle,
    output: Out,
    len: usize,
    lambda: f64,
) -> Status {
    // SAFETY: cuRAND asks for an output of `len` values of the function's type.
    unless_empty(handle, len, |generator| unsafe {
        fill::<u32>(generator, (output, len), 1, poisson(lambda)?, None)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn curandGeneratePoissonMethod(
    handle: Handle,
    output: Out,
    len: usize,
    lambda: f64,
    method: c_int,
) -> Status {
    with_generator(handle, |generator| {
        if method != DEVICE_API && method != THIRD {
            return Err(INTERNAL_ERROR);
        }
        if len == 0 {
            return Ok(());
        }
        let exact = poisson(lambda)?.method(PoissonMethod::Exact);
        match method {
            // cuRAND keeps this method's table on a GPU, even for a host generator.
            THIRD if upsweep::Device::cuda_count().is_err() => Err(PREEXISTING_FAILURE),
            _ if generator.engine == Some(Engine::Mt19937) => Err(INTERNAL_ERROR),
            // SAFETY: cuRAND asks for an output of `len` values of the function's type.
            _ => unsafe { fill::<u32>(generator, (output, len), 1, exact, None) },
        }
    })
}
