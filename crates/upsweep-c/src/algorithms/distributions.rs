//! Filling arrays with random numbers.

use std::ffi::c_void;

use upsweep::dynamic::AnyDistribution;
use upsweep::random::{self, LogNormal, Normal, Poisson, PoissonMethod, Uniform};

use super::random::{upsweep_generator, with_generator};
use crate::array::{Array, upsweep_array};
use crate::call::on_stream;
use crate::memory::{choice, item, required};
use crate::objects::upsweep_stream;
use crate::status::*;

/// Which end of the unit interval uniform numbers may reach.
pub type upsweep_interval = u32;
/// (0, 1], as in cuRAND.
pub const UPSWEEP_OPEN_CLOSED: upsweep_interval = 0;
/// [0, 1).
pub const UPSWEEP_CLOSED_OPEN: upsweep_interval = 1;

/// How Poisson values are drawn.
pub type upsweep_poisson_method = u32;
/// As cuRAND does: 32 bits only, for a lambda of up to 400,000. From 2000 or 8000 on, by engine,
/// it rounds normals.
pub const UPSWEEP_POISSON_CURAND: upsweep_poisson_method = 0;
/// By rejection, to the precision of a double, for a lambda of up to 4e9 in 32 bits and 1e15 in 64.
pub const UPSWEEP_POISSON_EXACT: upsweep_poisson_method = 1;
/// The one to choose: Poisson for all those lambdas, from a table where that is faster.
pub const UPSWEEP_POISSON_DEFAULT: upsweep_poisson_method = 2;

fn fill(
    stream: *const upsweep_stream,
    generator: *const upsweep_generator,
    output: Option<&upsweep_array>,
    distribution: impl FnOnce(&Array) -> Result<AnyDistribution>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        with_generator(generator, |generator| {
            let mut output = call.output("output", output)?;
            let distribution = distribution(&output)?;
            Ok(generator.dynamic_fill(stream, output.view_mut(), distribution)?)
        })
    })
}

/// Fills integers of 32 or 64 bits with the engine's own words.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_random_bits(
    stream: *const upsweep_stream,
    generator: *const upsweep_generator,
    output: Option<&upsweep_array>,
) -> upsweep_status {
    fill(stream, generator, output, |_| Ok(AnyDistribution::Bits))
}

/// Fills integers of 32 or 64 bits with ones from `*least` to `*greatest`, each exactly as likely.
/// Both have the output's type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_random_integers(
    stream: *const upsweep_stream,
    generator: *const upsweep_generator,
    output: Option<&upsweep_array>,
    least: *const c_void,
    greatest: *const c_void,
) -> upsweep_status {
    fill(stream, generator, output, |output| {
        let end = |name, end| {
            // SAFETY: the header says that both ends have the output's type.
            let bytes = required(name, unsafe { item(end, output.item.size()) })?;
            let end = output.item.element().and_then(|element| element.integer(bytes));
            end.ok_or_else(|| output.must_be("an integer of 32 or 64 bits"))
        };
        Ok(AnyDistribution::Integers {
            least: end("least", least)?,
            greatest: end("greatest", greatest)?,
        })
    })
}

/// Fills f32 or f64 with numbers spread evenly between 0 and 1.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_random_uniform(
    stream: *const upsweep_stream,
    generator: *const upsweep_generator,
    output: Option<&upsweep_array>,
    interval: upsweep_interval,
) -> upsweep_status {
    fill(stream, generator, output, |_| {
        let intervals = [
            (UPSWEEP_OPEN_CLOSED, Uniform::OpenClosed),
            (UPSWEEP_CLOSED_OPEN, Uniform::ClosedOpen),
        ];
        choice("interval", interval, &intervals).map(AnyDistribution::Uniform)
    })
}

/// Fills f32 or f64 with normal numbers.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_random_normal(
    stream: *const upsweep_stream,
    generator: *const upsweep_generator,
    output: Option<&upsweep_array>,
    mean: f64,
    stddev: f64,
) -> upsweep_status {
    fill(stream, generator, output, |_| Ok(AnyDistribution::Normal(Normal::new(mean, stddev))))
}

/// Fills f32 or f64 with numbers whose logarithms are normal, with this mean and deviation.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_random_log_normal(
    stream: *const upsweep_stream,
    generator: *const upsweep_generator,
    output: Option<&upsweep_array>,
    mean: f64,
    stddev: f64,
) -> upsweep_status {
    fill(stream, generator, output, |_| {
        Ok(AnyDistribution::LogNormal(LogNormal::new(mean, stddev)))
    })
}

/// Fills integers of 32 or 64 bits, taken as unsigned, with Poisson values of mean `lambda`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_random_poisson(
    stream: *const upsweep_stream,
    generator: *const upsweep_generator,
    output: Option<&upsweep_array>,
    lambda: f64,
    method: upsweep_poisson_method,
) -> upsweep_status {
    fill(stream, generator, output, |_| {
        let methods = [
            (UPSWEEP_POISSON_CURAND, PoissonMethod::Curand),
            (UPSWEEP_POISSON_EXACT, PoissonMethod::Exact),
            (UPSWEEP_POISSON_DEFAULT, PoissonMethod::Default),
        ];
        let poisson = Poisson::new(lambda).method(choice("method", method, &methods)?);
        Ok(AnyDistribution::Poisson(poisson))
    })
}

/// Fills 32-bit words with those that CUDPP's `cudppRand` gives for this seed and length.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_random_cudpp_md5(
    stream: *const upsweep_stream,
    output: Option<&upsweep_array>,
    seed: u32,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        Ok(random::cudpp_md5(
            stream,
            call.output("output", output)?.of_size(4)?.bytes_mut().cast()?,
            seed,
        )?)
    })
}
