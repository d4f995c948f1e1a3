//! Tridiagonal systems, against cuSPARSE's `gtsv2StridedBatch`, which does not pivot either.

use anyhow::Result;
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
        (64, EQUATIONS, Target::ratio(3.0, 4.0)),
        (512, EQUATIONS, Target::ratio(3.0, 5.0)),
        (8192, EQUATIONS, Target::ratio(2.0, 5.0)),
        (999, EQUATIONS, Target::None),
        (EQUATIONS, EQUATIONS, Target::None),
        (512, 1 << 18, Target::None),
    ];
    rows.map(case).into()
}

fn upload(stream: &Stream, systems: &Systems) -> Result<([Buffer<f32>; 4], Buffer<f32>)> {
    let [lower, diagonal, upper, right] = systems.arrays.each_ref().map(|it| stream.upload(it));
    Ok(([lower?, diagonal?, upper?, right?], stream.zeros(systems.equations())?))
}

fn race(gpu: &Gpu, systems: &Systems) -> Result<Race> {
    let (stream, size) = (&gpu.stream, systems.size);
    let (arrays, mut x) = upload(stream, systems)?;
    let [lower, diagonal, upper, right] = &arrays;
    let our_seconds = median(|| {
        gpu.clock(|| tridiagonal::solve(stream, lower, diagonal, upper, right, &mut x, size))
    })?;
    systems.check("Upsweep", &x.to_vec()?)?;

    // SAFETY: we have just accepted the same arrays.
    let seconds = unsafe { cusparse::time_tridiagonal(gpu, &arrays, &mut x, size) }?;
    systems.check("cuSPARSE", &x.to_vec()?)?;
    // Four arrays are read and one is written, where a copy reads one and writes one.
    let floor_seconds = Some(gpu.time_copy(&gpu.uniform::<f32>(x.len() * 5 / 2)?)?);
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
