//! Solves Poisson's equation on a square by conjugate gradients. An iteration is one captured graph, whose
//! dot products and step lengths stay on the device, so the host waits only to look at the residual.

use upsweep::expr::{Expr, InPlace, func, scalar, select};
use upsweep::sparse::{self, Matrix};
use upsweep::{Device, Op, Result, Stream, map, reduce};

const SIDE: usize = 256;
const UNKNOWNS: usize = SIDE * SIDE;
const TOLERANCE: f64 = 1e-10;
const ITERATIONS_PER_LOOK: usize = 50;
const MOST_LOOKS: usize = 40;

type Real = Expr<f64>;

/// The five-point Laplacian, assembled edge by edge.
fn laplacian(stream: &Stream) -> Result<Matrix<f64>> {
    let mut entries = Vec::from_iter((0..UNKNOWNS).map(|point| (point, point, 4.0)));
    for point in 0..UNKNOWNS {
        let right = Some(point + 1).filter(|next| next % SIDE != 0);
        let below = Some(point + SIDE).filter(|&next| next < UNKNOWNS);
        for next in right.into_iter().chain(below) {
            entries.extend([(point, next, -1.0), (next, point, -1.0)]);
        }
    }
    let (rows, columns, values): (Vec<u32>, Vec<u32>, Vec<f64>) = entries
        .into_iter()
        .map(|(row, column, value)| (row as u32, column as u32, value))
        .collect();
    Matrix::from_coordinates(stream, UNKNOWNS, UNKNOWNS, &rows, &columns, &values)
}

/// Once the residual is exactly zero, further iterations change nothing.
fn ratio(above: Real, below: Real) -> Real {
    select(below.eq(0.0), 0.0, above / below)
}

fn main() -> Result<()> {
    let device = Device::best();
    let stream = device.stream()?;
    let (matrix, load) = (laplacian(&stream)?, stream.upload(&vec![1.0; UNKNOWNS])?);

    let product = func(|a: Real, b: Real| a * b);
    let square = func(|a: Real| a * a);
    let descend = func(|(x, r): (Real, Real), p: Real, ap: Real, rr: Real, pap: Real| {
        let length = ratio(rr, pap);
        (length.fma(p, x), (-length).fma(ap, r))
    });
    let turn = func(|p: Real, r: Real, next_rr: Real, rr: Real| ratio(next_rr, rr).fma(p, r));

    // The solution, the residual, the direction and its product, and then their dot products.
    let (vector, number) = (|| stream.zeros::<f64>(UNKNOWNS), || stream.zeros::<f64>(1));
    let (mut x, mut r, mut p, mut ap) = (vector()?, vector()?, vector()?, vector()?);
    let (mut rr, mut next_rr, mut pap) = (number()?, number()?, number()?);
    stream.copy(&load, &mut r)?;
    stream.copy(&load, &mut p)?;
    reduce::all_into(&stream, square.of(&r), &mut rr, Op::Add)?;
    let load_norm = rr.to_vec()?[0].sqrt();

    let (capture, all) = (device.capture()?, map::Options::default());
    sparse::multiply(&capture, &matrix, &p, &mut ap)?;
    reduce::all_into(&capture, product.of((&p, &ap)), &mut pap, Op::Add)?;
    map::evaluate(
        &capture,
        descend.of((InPlace, &p, &ap, scalar(&rr), scalar(&pap))),
        (&mut x, &mut r),
        all,
    )?;
    reduce::all_into(&capture, square.of(&r), &mut next_rr, Op::Add)?;
    map::evaluate(&capture, turn.of((InPlace, &r, scalar(&next_rr), scalar(&rr))), &mut p, all)?;
    capture.copy(&next_rr, &mut rr)?;
    let mut iteration = capture.finish().instantiate()?;

    for look in 1..=MOST_LOOKS {
        (0..ITERATIONS_PER_LOOK).try_for_each(|_| iteration.replay(&stream))?;
        let residual = rr.to_vec()?[0].sqrt() / load_norm;
        println!("{:4} iterations: {residual:.1e}", look * ITERATIONS_PER_LOOK);
        if residual < TOLERANCE {
            break;
        }
    }

    // The iteration only updates its residual, so the true one is worth a look.
    sparse::multiply(&stream, &matrix, &x, &mut ap)?;
    let error = func(|ax: Real, load: Real| (ax - load).abs());
    let worst = reduce::all(&stream, error.of((&ap, &load)), Op::MaxOrNan)?;
    println!(
        "the peak is {:.6}, and no equation is off by over {worst:.1e}",
        reduce::all(&stream, &x, Op::Max)?
    );
    assert!(worst < 1e-7);
    Ok(())
}
