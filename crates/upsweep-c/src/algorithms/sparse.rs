//! Sparse matrices.

use std::ffi::c_void;

use upsweep::dynamic::AnyMatrix;

use crate::array::upsweep_array;
use crate::call::{on_stream, with_stream};
use crate::handle::{self, Object};
use crate::memory::item;
use crate::objects::upsweep_stream;
use crate::status::*;

/// A sparse matrix on a device. It never changes, so any number of streams may use it at once.
pub struct upsweep_matrix(AnyMatrix);

impl Object for upsweep_matrix {
    const KIND: &str = "matrix";
}

/// Copies a matrix of `width` columns in compressed sparse row form, and waits. Row `i` has the
/// entries from `offsets[i]` up to `offsets[i + 1]` of `columns` and `values`, which are integers or
/// floats of 32 or 64 bits. Columns may come in any order, and those that repeat add up.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_matrix_create(
    stream: *const upsweep_stream,
    width: usize,
    offsets: Option<&upsweep_array>,
    columns: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    matrix: Option<&mut *mut upsweep_matrix>,
) -> upsweep_status {
    handle::create(matrix, || {
        with_stream(stream, |stream, call| {
            let (offsets, columns) =
                (call.input("offsets", offsets)?, call.input("columns", columns)?);
            let values = call.input("values", values)?;
            let matrix =
                AnyMatrix::from_csr(stream, width, offsets.view(), columns.view(), values.view());
            Ok(upsweep_matrix(matrix?))
        })
    })
}

/// `y = alpha matrix x + beta y`, all of the matrix's type. A NULL `alpha` is 1, and a NULL `beta` 0.
/// If `beta` is zero, `y` is not read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_matrix_multiply(
    stream: *const upsweep_stream,
    alpha: *const c_void,
    matrix: *const upsweep_matrix,
    x: Option<&upsweep_array>,
    beta: *const c_void,
    y: Option<&upsweep_array>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (matrix, x, mut y) = (handle::get(matrix)?, call.input("x", x)?, call.output("y", y)?);
        // SAFETY: the header says that both are numbers of the matrix's type.
        let [alpha, beta] =
            [alpha, beta].map(|scale| unsafe { item(scale, matrix.0.item().size()) });
        Ok(matrix.0.multiply_add(stream, alpha, x.view(), beta, y.view_mut())?)
    })
}

/// Destroys the matrix, once the work that uses it has run.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_matrix_destroy(matrix: *mut upsweep_matrix) -> upsweep_status {
    handle::destroy(matrix)
}
