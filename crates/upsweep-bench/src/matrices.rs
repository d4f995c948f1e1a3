//! The sparse matrices of both devices' cases, and the check of a product.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use upsweep::Stream;
use upsweep::sparse::Matrix;

/// A square matrix in compressed sparse rows, whose columns ascend within a row.
pub struct Csr {
    pub offsets: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f32>,
}

impl Csr {
    /// The 7-point stencil on a cube.
    pub fn grid(side: usize) -> Self {
        Self::of_rows(side.pow(3), |row, _, columns| {
            let strides = [1, side, side * side];
            let along = |stride: &usize| row / stride % side;
            columns.extend(strides.iter().rev().filter(|it| along(it) > 0).map(|it| row - it));
            columns.push(row);
            columns.extend(strides.iter().filter(|it| along(it) < side - 1).map(|it| row + it));
        })
    }

    /// Random columns, in rows of at least 4 and about 11 on average: a row is longer than `4 k`
    /// with probability `k^-1.5`.
    pub fn power_law(side: usize) -> Self {
        Self::of_rows(side, |_, rng, columns| {
            let length = (4.0 * (1.0 - rng.f64()).powf(-1.0 / 1.5)) as usize;
            columns.extend((0..length.min(side / 8)).map(|_| rng.usize(..side)));
            // One of the peers insists on this.
            columns.sort_unstable();
            columns.dedup();
        })
    }

    fn of_rows(
        side: usize,
        row: impl Fn(usize, &mut fastrand::Rng, &mut Vec<usize>) + Sync,
    ) -> Self {
        const BAND_ROWS: usize = 1 << 12;
        let band = |band: usize| {
            let mut rng = fastrand::Rng::with_seed(band as u64).fork();
            let (mut lengths, mut columns, mut of_row) = (Vec::new(), Vec::new(), Vec::new());
            for index in band * BAND_ROWS..side.min((band + 1) * BAND_ROWS) {
                row(index, &mut rng, &mut of_row);
                lengths.push(of_row.len() as u32);
                columns.extend(of_row.drain(..).map(|column| column as u32));
            }
            (lengths, columns)
        };
        let (lengths, columns): (Vec<_>, Vec<_>) =
            (0..side.div_ceil(BAND_ROWS)).into_par_iter().map(band).unzip();
        let ends = lengths.into_iter().flatten().scan(0, |end, length| {
            *end += length;
            Some(*end)
        });
        let (offsets, columns) = ([0].into_iter().chain(ends).collect(), columns.concat());
        Self { offsets, values: signed_floats(columns.len(), 1), columns }
    }

    pub fn side(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn on_device(&self, stream: &Stream) -> upsweep::Result<Matrix<f32>> {
        Matrix::from_csr(stream, self.side(), &self.offsets, &self.columns, &self.values)
    }

    /// Requires each row to be within a rounding an entry of the sum in `f64`.
    pub fn check(&self, whose: &str, x: &[f32], y: &[f32]) -> Result<()> {
        let is_right = |&(ends, &y): &(&[u32], &f32)| {
            let products = (ends[0] as usize..ends[1] as usize)
                .map(|at| f64::from(self.values[at]) * f64::from(x[self.columns[at] as usize]));
            let (sum, magnitude) =
                products.fold((0.0, 0.0), |(sum, magnitude), it| (sum + it, magnitude + it.abs()));
            let roundings = f64::from(ends[1] - ends[0]).min(64.0);
            (f64::from(y) - sum).abs() <= roundings * f64::from(f32::EPSILON / 2.0) * magnitude
        };
        let faults = self.side() - self.offsets.par_windows(2).zip(y).filter(is_right).count();
        ensure!(faults == 0, "{faults} of {} rows of {whose}'s product are wrong", self.side());
        Ok(())
    }
}

/// Uniform between -1 and 1.
pub fn signed_floats(length: usize, seed: u64) -> Vec<f32> {
    let mut items = vec![0.0; length];
    items.par_chunks_mut(1 << 18).enumerate().for_each(|(index, chunk)| {
        let mut rng = fastrand::Rng::with_seed(seed << 32 | index as u64).fork();
        chunk.fill_with(|| 2.0 * rng.f32() - 1.0);
    });
    items
}
