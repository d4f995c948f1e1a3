//! Sparse products, against cuSPARSE.

use anyhow::Result;
use upsweep::Stream;
use upsweep::sparse::{self, Matrix};

use super::{Gpu, cusparse};
use crate::case::{Case, Race, Target};
use crate::matrices::{Csr, signed_floats};
use crate::timing::{median, wall_clock};

pub fn cases() -> Vec<Case<Gpu>> {
    let case = |name: &str, make: fn() -> Csr, target| {
        Case::race(format!("spmv {name}"), target, move |gpu| race(gpu, &make()))
    };
    vec![
        case("grid 200^3", || Csr::grid(200), Target::ratio(1.15, 1.27)),
        case("power law 2^23", || Csr::power_law(1 << 23), Target::ratio(1.5, 2.5)),
        case("power law 2^20", || Csr::power_law(1 << 20), Target::None),
        case("grid 30^3", || Csr::grid(30), Target::None),
    ]
}

fn race(gpu: &Gpu, csr: &Csr) -> Result<Race> {
    let (stream, x) = (&gpu.stream, signed_floats(csr.side(), 2));
    let (matrix, on_device) = (csr.on_device(stream)?, stream.upload(&x)?);
    let mut y = stream.zeros(x.len())?;
    let our_seconds =
        median(|| gpu.clock(|| sparse::multiply(stream, &matrix, &on_device, &mut y)))?;
    csr.check("Upsweep", &x, &y.to_vec()?)?;

    let (offsets, columns) = (stream.upload(&csr.offsets)?, stream.upload(&csr.columns)?);
    let values = stream.upload(&csr.values)?;
    stream.fill(&mut y, 0.0)?;
    // SAFETY: we have just accepted the same matrix, and the vectors fit it.
    let heat =
        unsafe { cusparse::time_products(gpu, (&offsets, &columns, &values), &on_device, &mut y) }?;
    csr.check("cuSPARSE", &x, &y.to_vec()?)?;
    Ok(Race { our_seconds, peer: heat.winner()?, floor_seconds: None })
}

/// The seconds that a process's first matrix takes, and then its first product. The columns are
/// scattered, which needs the most kernels.
pub fn time_first_calls(stream: &Stream) -> Result<[f64; 2]> {
    let csr = Csr::power_law(1 << 21);
    let (offsets, columns) = (stream.upload(&csr.offsets)?, stream.upload(&csr.columns)?);
    let (values, x) = (stream.upload(&csr.values)?, signed_floats(csr.side(), 2));
    let (on_device, mut y) = (stream.upload(&x)?, stream.zeros(x.len())?);
    stream.synchronize()?;

    let start = std::time::Instant::now();
    let matrix = Matrix::from_csr(stream, csr.side(), &offsets, &columns, &values)?;
    let making = start.elapsed().as_secs_f64();
    let product = wall_clock(|| {
        sparse::multiply(stream, &matrix, &on_device, &mut y)?;
        stream.synchronize()
    })?;
    csr.check("Upsweep", &x, &y.to_vec()?)?;
    Ok([making, product])
}
