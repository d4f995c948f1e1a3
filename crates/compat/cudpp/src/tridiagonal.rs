//! Tridiagonal systems.

use std::ffi::c_int;

use upsweep::tridiagonal::{self, Real};
use upsweep::{ElementType, Error, Stream, View, ViewMut};
use upsweep_compat::{Arrays, Failure, Result};

use crate::plan::{Settings, run};
use crate::status::Status;
use crate::types::{Handle, In, Out, algorithm};

/// Solves the systems of `size` equations, and fills those that break down with `nan`.
///
/// CUDPP does not pivot. There such a system spoils only its own unknowns, and here the whole call's.
/// So a call that fails is repeated in halves.
fn solve<T: Real>(
    stream: &Stream,
    inputs: [View<T>; 4],
    mut x: ViewMut<T>,
    size: usize,
    nan: T,
) -> Result {
    let [lower, diagonal, upper, right] = inputs;
    let options = tridiagonal::Options::from(size).without_pivoting();
    let queued = tridiagonal::solve(stream, lower, diagonal, upper, right, &mut x, options);
    match queued.and_then(|()| stream.synchronize()) {
        Err(Error::InvalidData { .. }) if x.len() == size => Ok(stream.fill(x, nan)?),
        Err(Error::InvalidData { .. }) => {
            let middle = x.len() / size / 2 * size;
            for half in [0..middle, middle..x.len()] {
                let [lower, diagonal, upper, right] = inputs.map(|input| input.slice(half.clone()));
                solve(stream, [lower?, diagonal?, upper?, right?], x.slice_mut(half)?, size, nan)?;
            }
            Ok(())
        }
        result => Ok(result?),
    }
}

fn solve_as<T: Real>(
    arrays: &Arrays,
    inputs: [In; 4],
    x: Out,
    (size, len): (usize, usize),
    nan: T,
) -> Result {
    let mut x = arrays.output::<T>(x, len)?;
    let [lower, diagonal, upper, right] = inputs.map(|input| arrays.input::<T>(input, len));
    let inputs = [lower?, diagonal?, upper?, right?];
    solve(arrays.stream, inputs.each_ref().map(View::from), (&mut x).into(), size, nan)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppTridiagonal(
    plan: Handle,
    lower: In,
    diagonal: In,
    upper: In,
    right: In,
    x: Out,
    size: c_int,
    systems: c_int,
) -> Status {
    let inputs = [lower, diagonal, upper, right];
    let body = |plan: &Settings, arrays: &Arrays| {
        let (Ok(size), Ok(systems)) = (usize::try_from(size), usize::try_from(systems)) else {
            return Err(Failure::Argument("the size or the number of systems is negative"));
        };
        match (size * systems, plan.config.element()?) {
            (0, _) => Ok(()),
            (len, ElementType::F32) => solve_as(arrays, inputs, x, (size, len), f32::NAN),
            (len, _) => solve_as(arrays, inputs, x, (size, len), f64::NAN),
        }
    };
    // SAFETY: `cudpp.h` asks for `size * systems` numbers in each of the five arrays.
    unsafe { run(plan, algorithm::TRIDIAGONAL, &[x, lower, diagonal, upper, right], &body) }
}
