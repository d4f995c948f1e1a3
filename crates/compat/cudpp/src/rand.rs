//! CUDPP's random words.

use upsweep::random;
use upsweep_compat::Arrays;

use crate::plan::{Settings, run, with_plan};
use crate::status::Status;
use crate::types::{Handle, Out, algorithm};

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppRand(plan: Handle, output: Out, len: usize) -> Status {
    let body = |plan: &Settings, arrays: &Arrays| {
        Ok(random::cudpp_md5(arrays.stream, &mut arrays.output(output, len)?, plan.seed)?)
    };
    // SAFETY: `cudpp.h` asks for an output of `len` words.
    unsafe { run(plan, algorithm::RAND_MD5, &[output], &body) }
}

#[unsafe(no_mangle)]
extern "C" fn cudppRandSeed(plan: Handle, seed: u32) -> Status {
    with_plan(plan, algorithm::RAND_MD5, |plan| {
        plan.settings.seed = seed;
        Ok(())
    })
}
