//! The functions of sparse matrices.

use upsweep::Device;
use upsweep_compat::{Arrays, Result, Tied};

use crate::instance::Runner;
use crate::matrix::{MATRICES, Matrix, Rows, State};
use crate::plan::PLANS;
use crate::status::{INVALID_HANDLE, INVALID_PLAN, Status, required, status_of};
use crate::types::{Configuration, Handle, In, NO_HANDLE, Out};

/// # Safety
/// As for [`Arrays::new`].
unsafe fn create(
    runner: Result<Runner>,
    handle: Option<&mut Handle>,
    config: Configuration,
    shape: (usize, usize),
    pointers: [In; 3],
) -> Result {
    let handle = required(handle)?;
    *handle = NO_HANDLE;
    let (runner, host) = (runner?, Device::cpu().stream()?);
    // SAFETY: it only reads `pointers`, to the lengths that `shape` gives them.
    let rows = Rows::copy(&unsafe { Arrays::new(&host) }, config, shape, pointers)?;
    *handle = MATRICES.insert(Matrix { runner, state: State::Unused(rows) });
    Ok(())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppSparseMatrix(
    instance: Handle,
    matrix: Option<&mut Handle>,
    config: Configuration,
    entries: usize,
    height: usize,
    values: In,
    starts: In,
    columns: In,
) -> Status {
    let (shape, pointers) = ((entries, height), [values, starts, columns]);
    // SAFETY: `cudpp.h` asks for a value and a column for each entry, and a start for each row.
    status_of(|| unsafe { create(Runner::of(instance), matrix, config, shape, pointers) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppSparseMatrix_1_1(
    matrix: Option<&mut Handle>,
    config: Configuration,
    entries: usize,
    height: usize,
    values: In,
    starts: In,
    columns: In,
) -> Status {
    let (shape, pointers) = ((entries, height), [values, starts, columns]);
    // SAFETY: `cudpp.h` asks for a value and a column for each entry, and a start for each row.
    status_of(|| unsafe { create(Ok(Runner::default()), matrix, config, shape, pointers) })
}

#[unsafe(no_mangle)]
extern "C" fn cudppDestroySparseMatrix(matrix: Handle) -> Status {
    status_of(|| (matrix == 0 || MATRICES.remove(matrix)).then_some(()).ok_or(INVALID_HANDLE))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppSparseMatrixVectorMultiply(handle: Handle, y: Out, x: In) -> Status {
    let multiply = |Matrix { runner, state }: &mut Matrix| match state {
        // SAFETY: `y` and `x` have the lengths of the matrix, or are null.
        State::Bound(product) => product.add(&unsafe { runner.beside(product, &[y, x]) }?, y, x),
        State::Unused(rows) => {
            // SAFETY: `y` and `x` have the lengths of the matrix, or are null.
            let arrays = unsafe { runner.near(&[y, x]) }?;
            let product = rows.bind(arrays.stream)?;
            product.add(&arrays, y, x)?;
            *state = State::Bound(Tied::new(arrays.stream.device(), product));
            Ok(())
        }
    };
    let refusal = || Err(if PLANS.contains(handle) { INVALID_PLAN } else { INVALID_HANDLE });
    status_of(|| MATRICES.with(handle, multiply).unwrap_or_else(refusal))
}
