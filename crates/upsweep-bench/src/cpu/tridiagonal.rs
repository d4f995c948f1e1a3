//! Tridiagonal systems, against a loop of the Thomas algorithm on one thread.

use anyhow::Result;
use upsweep::{Stream, tridiagonal};

use super::Cpu;
use crate::case::{Case, Peer, Race, Target, length_name};
use crate::systems::Systems;
use crate::timing::{median, wall_clock};

pub fn cases() -> Vec<Case<Cpu>> {
    let both = |(size, equations, target): (usize, usize, Target)| {
        let name = format!("tridiagonal f32 size {size} {}", length_name(equations));
        [
            Case::race(format!("{name} one thread"), target, move |cpu: &Cpu| {
                race(&cpu.one_thread, &Systems::new(size, equations))
            }),
            Case::race(format!("{name} all threads"), Target::None, move |cpu: &Cpu| {
                race(&cpu.stream, &Systems::new(size, equations))
            }),
        ]
    };
    let (large, target) = (1 << 25, Target::ratio(3.0, 6.0));
    let rows = [
        (64, large, target),
        (512, large, target),
        (8192, large, target),
        (large, large, Target::None),
        (512, 1 << 15, Target::None),
    ];
    rows.into_iter().flat_map(both).collect()
}

fn race(stream: &Stream, systems: &Systems) -> Result<Race> {
    let Systems { size, arrays: [lower, diagonal, upper, right] } = systems;
    let mut x = vec![0.0; systems.equations()];
    let our_seconds = median(|| {
        wall_clock(|| tridiagonal::solve(stream, lower, diagonal, upper, right, &mut x, *size))
    })?;
    systems.check("Upsweep", &x)?;

    let mut ratios = vec![0.0; *size];
    x.fill(0.0);
    let seconds = median(|| {
        wall_clock(|| {
            for (system, x) in x.chunks_exact_mut(*size).enumerate() {
                let arrays = systems.arrays.each_ref().map(|all| &all[system * size..][..*size]);
                thomas(arrays, &mut ratios, x);
            }
            Ok(())
        })
    })?;
    systems.check("the loop", &x)?;
    Ok(Race {
        our_seconds,
        peer: Peer { name: "Thomas loop".into(), seconds },
        floor_seconds: None,
    })
}

fn thomas([lower, diagonal, upper, right]: [&[f32]; 4], ratios: &mut [f32], x: &mut [f32]) {
    let (mut ratio, mut unknown) = (0.0, 0.0);
    for row in 0..x.len() {
        let pivot = diagonal[row] - lower[row] * ratio;
        ratio = upper[row] / pivot;
        unknown = (right[row] - lower[row] * unknown) / pivot;
        (ratios[row], x[row]) = (ratio, unknown);
    }
    for (x, ratio) in x.iter_mut().zip(ratios).rev().skip(1) {
        unknown = *x - *ratio * unknown;
        *x = unknown;
    }
}
