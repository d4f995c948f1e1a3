//! Sparse products, against the faster of sprs and faer, which both use one thread.

use anyhow::Result;
use faer::sparse::linalg::matmul::sparse_dense_matmul;
use faer::sparse::{SparseRowMatRef, SymbolicSparseRowMatRef};
use faer::{Accum, MatMut, MatRef, Par};
use upsweep::{Stream, sparse};

use super::Cpu;
use crate::case::{Case, Race, Target};
use crate::matrices::{Csr, signed_floats};
use crate::timing::{Heat, median, wall_clock};

pub fn cases() -> Vec<Case<Cpu>> {
    let both = |name: &str, make: fn() -> Csr, target| {
        [
            Case::race(format!("spmv {name} one thread"), target, move |cpu: &Cpu| {
                race(&cpu.one_thread, &make())
            }),
            Case::race(format!("spmv {name} all threads"), Target::None, move |cpu: &Cpu| {
                race(&cpu.stream, &make())
            }),
        ]
    };
    let target = Target::ratio(1.0, 1.5);
    let cases = [
        both("grid 200^3", || Csr::grid(200), target),
        both("power law 2^23", || Csr::power_law(1 << 23), target),
        both("grid 30^3", || Csr::grid(30), Target::None),
        both("power law 2^15", || Csr::power_law(1 << 15), Target::None),
    ];
    cases.into_iter().flatten().collect()
}

fn race(stream: &Stream, csr: &Csr) -> Result<Race> {
    let (side, Csr { offsets, columns, values }) = (csr.side(), csr);
    let (x, mut y) = (signed_floats(side, 2), vec![0.0; side]);
    let matrix = csr.on_device(stream)?;
    let our_seconds = median(|| wall_clock(|| sparse::multiply(stream, &matrix, &x, &mut y)))?;
    csr.check("Upsweep", &x, &y)?;

    let mut heat = Heat::default();
    let theirs = sprs::CsMatViewI::new((side, side), offsets, columns, values);
    heat.enter("sprs", || {
        // It can only add to `y`.
        y.fill(0.0);
        wall_clock(|| {
            sprs::prod::mul_acc_mat_vec_csr(theirs, x.as_slice(), y.as_mut_slice());
            Ok(())
        })
    })?;
    csr.check("sprs", &x, &y)?;

    let pattern = SymbolicSparseRowMatRef::new_checked(side, side, offsets, None, columns);
    let theirs = SparseRowMatRef::new(pattern, values);
    y.fill(0.0);
    heat.enter("faer", || {
        let x = MatRef::from_column_major_slice(&x, side, 1);
        let y = MatMut::from_column_major_slice_mut(&mut y, side, 1);
        wall_clock(|| {
            sparse_dense_matmul(y, Accum::Replace, theirs, x, 1.0, Par::Seq);
            Ok(())
        })
    })?;
    csr.check("faer", &x, &y)?;
    Ok(Race { our_seconds, peer: heat.winner()?, floor_seconds: None })
}
