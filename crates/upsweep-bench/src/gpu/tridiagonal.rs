//! Tridiagonal systems, against cuSPARSE: dominant ones against its solver that does not pivot, and
//! others against those that do.

use anyhow::Result;
use rayon::prelude::*;
use upsweep::{Buffer, Stream, tridiagonal};

use super::{Gpu, cusparse};
use crate::case::{Case, Peer, Race, Rig, Target, length_name};
use crate::systems::Systems;
use crate::timing::{median, wall_clock};

const EQUATIONS: usize = 1 << 25;

pub fn cases() -> Vec<Case<Gpu>> {
    let case = |(size, equations, target): (usize, usize, Target)| {
        let name = format!("tridiagonal f32 size {size} {}", length_name(equations));
        Case::race(name, target, move |gpu| race(gpu, &Systems::new(size, equations)))
    };
    let rows = [
        (64, EQUATIONS, Target::ratio(4.0, 4.4)),
        (512, EQUATIONS, Target::ratio(5.5, 5.8)),
        (8192, EQUATIONS, Target::ratio(5.5, 6.6)),
        (999, EQUATIONS, Target::None),
        (EQUATIONS, EQUATIONS, Target::None),
        (512, 1 << 18, Target::None),
    ];
    let pivoting = |size| {
        let name = format!("tridiagonal f32 pivoting size {size} {}", length_name(EQUATIONS));
        Case::race(name, Target::ratio(1.0, 2.0), move |gpu| {
            race_with_pivoting(gpu, &Systems::needing_pivots(size, EQUATIONS))
        })
    };
    rows.map(case).into_iter().chain([64, 512, 8192, EQUATIONS].map(pivoting)).collect()
}

fn upload(stream: &Stream, systems: &Systems) -> Result<([Buffer<f32>; 4], Buffer<f32>)> {
    let [lower, diagonal, upper, right] = systems.arrays.each_ref().map(|it| stream.upload(it));
    Ok(([lower?, diagonal?, upper?, right?], stream.zeros(systems.equations())?))
}

fn time_ours(
    gpu: &Gpu,
    systems: &Systems,
    arrays: &[Buffer<f32>; 4],
    x: &mut Buffer<f32>,
) -> Result<f64> {
    let ([lower, diagonal, upper, right], size) = (arrays, systems.size);
    let seconds = median(|| {
        gpu.clock(|| tridiagonal::solve(&gpu.stream, lower, diagonal, upper, right, &mut *x, size))
    })?;
    systems.check("Upsweep", &x.to_vec()?).map(|()| seconds)
}

/// Four arrays are read and one is written, where a copy reads one and writes one.
fn floor_seconds(gpu: &Gpu, systems: &Systems) -> Result<Option<f64>> {
    gpu.time_copy(&gpu.uniform::<f32>(systems.equations() * 5 / 2)?).map(Some)
}

/// Of rows of `width` items.
fn transposed(items: &[f32], width: usize) -> Vec<f32> {
    let height = items.len() / width;
    (0..items.len()).into_par_iter().map(|at| items[at % height * width + at / height]).collect()
}

/// cuSPARSE's batched solvers that pivot take the systems interleaved, which they get for free.
fn race_with_pivoting(gpu: &Gpu, systems: &Systems) -> Result<Race> {
    let (size, count) = (systems.size, systems.equations() / systems.size);
    let (arrays, mut x) = upload(&gpu.stream, systems)?;
    let our_seconds = time_ours(gpu, systems, &arrays, &mut x)?;

    let interleaved = systems.arrays.each_ref().map(|array| transposed(array, size));
    let (arrays, _) = upload(&gpu.stream, &Systems { size, arrays: interleaved })?;
    let check = |name: &str, x: &[f32]| systems.check(name, &transposed(x, count));
    // SAFETY: we have just accepted arrays of the same lengths.
    let peer = unsafe { cusparse::time_pivoting(gpu, &arrays, size, &check) }?.winner()?;
    Ok(Race { our_seconds, peer, floor_seconds: floor_seconds(gpu, systems)? })
}

fn race(gpu: &Gpu, systems: &Systems) -> Result<Race> {
    let ((arrays, mut x), size) = (upload(&gpu.stream, systems)?, systems.size);
    let our_seconds = time_ours(gpu, systems, &arrays, &mut x)?;

    // SAFETY: we have just accepted the same arrays.
    let seconds = unsafe { cusparse::time_tridiagonal(gpu, &arrays, &mut x, size) }?;
    systems.check("cuSPARSE", &x.to_vec()?)?;
    let floor_seconds = floor_seconds(gpu, systems)?;
    Ok(Race { our_seconds, peer: Peer { name: "cuSPARSE".into(), seconds }, floor_seconds })
}

/// The seconds that a process's first call takes, for a system that needs both tile shapes.
pub fn time_first_call(stream: &Stream) -> Result<f64> {
    let systems = Systems::new(1 << 22, 1 << 22);
    let ([lower, diagonal, upper, right], mut x) = upload(stream, &systems)?;
    stream.synchronize()?;
    let seconds = wall_clock(|| {
        tridiagonal::solve(stream, &lower, &diagonal, &upper, &right, &mut x, systems.size)?;
        stream.synchronize()
    })?;
    systems.check("Upsweep", &x.to_vec()?)?;
    Ok(seconds)
}
