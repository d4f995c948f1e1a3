//! Solves the heat equation on a square plate with cold edges, by alternating directions
//! (Peaceman and Rachford), and compares with the exact solution.
//!
//! Half a step is explicit along the grid's rows and implicit along its columns. One sparse product
//! does the explicit part and transposes the grid, so each column becomes a tridiagonal system in
//! consecutive memory. The other half is the same again, and transposes the grid back.

use std::f64::consts::PI;

use upsweep::sparse::{self, Matrix};
use upsweep::{Device, Result, Stream, tridiagonal};

/// The inner points along an edge.
const SIDE: usize = 511;
const SPACING: f64 = 1.0 / (SIDE + 1) as f64;
const DURATION: f64 = 0.01;
/// An explicit method would need over 10000 to be stable.
const STEPS: usize = 100;
/// The weight of a point's neighbour in half a step.
const WEIGHT: f64 = DURATION / (2 * STEPS) as f64 / (SPACING * SPACING);

/// Two standing waves, each of which fades at its own rate.
fn exact(time: f64) -> Vec<f64> {
    let temperature = |point: usize| {
        let [x, y] = [point % SIDE, point / SIDE].map(|index| (index + 1) as f64 * SPACING);
        let wave = |m: f64, n: f64| {
            (m * PI * x).sin() * (n * PI * y).sin() * (-(m * m + n * n) * PI * PI * time).exp()
        };
        wave(1.0, 1.0) + 0.5 * wave(3.0, 2.0)
    };
    (0..SIDE * SIDE).map(temperature).collect()
}

fn spread_and_transpose(stream: &Stream) -> Result<Matrix<f64>> {
    let (mut offsets, mut columns, mut values) = (vec![0u32], Vec::new(), Vec::new());
    for x in 0..SIDE {
        for y in 0..SIDE {
            for near in x.saturating_sub(1)..SIDE.min(x + 2) {
                columns.push((y * SIDE + near) as u32);
                values.push(if near == x { 1.0 - 2.0 * WEIGHT } else { WEIGHT });
            }
            offsets.push(columns.len() as u32);
        }
    }
    Matrix::from_csr(stream, SIDE * SIDE, &offsets, &columns, &values)
}

fn main() -> Result<()> {
    let stream = Device::best().stream()?;
    let explicit = spread_and_transpose(&stream)?;
    let beside = stream.upload(&vec![-WEIGHT; SIDE * SIDE])?;
    let diagonal = stream.upload(&vec![1.0 + 2.0 * WEIGHT; SIDE * SIDE])?;
    let (mut plate, mut right) = (stream.upload(&exact(0.0))?, stream.zeros(SIDE * SIDE)?);

    for _ in 0..2 * STEPS {
        sparse::multiply(&stream, &explicit, &plate, &mut right)?;
        tridiagonal::solve(&stream, &beside, &diagonal, &beside, &right, &mut plate, SIDE)?;
    }
    // On a GPU, this is where a breakdown would be reported.
    stream.synchronize()?;

    let (plate, exact) = (plate.to_vec()?, exact(DURATION));
    let error = plate.iter().zip(&exact).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    let centre = plate.len() / 2;
    println!("{SIDE} by {SIDE} points and {STEPS} steps on {}", stream.device().name());
    println!(
        "The centre has cooled from 1 to {:.6}; exactly, {:.6}.",
        plate[centre], exact[centre]
    );
    println!("The largest error is {error:.1e}.");
    assert!(error < 1e-5, "the error is beyond that of the grid");
    Ok(())
}
