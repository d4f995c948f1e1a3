//! Sparse matrices.

use std::ffi::c_void;

use upsweep::Stream;
use upsweep::sparse::{self, Matrix, Value};

use crate::array::Array;
use crate::array::upsweep_array;
use crate::call::on_stream;
use crate::call::with_stream;
use crate::handle::{self, Object};
use crate::memory::item;
use crate::runtime::stream::upsweep_stream;
use crate::status::*;
use crate::types::Type;

/// A sparse matrix on a device. It never changes, so any number of streams may use it at once.
pub struct upsweep_matrix {
    entry: Type,
    matrix: Box<dyn Product>,
}

impl Object for upsweep_matrix {
    const KIND: &str = "matrix";
}

trait Product: Send + Sync {
    /// # Safety
    /// Each of `scales` is null, or has the entries' type.
    unsafe fn multiply(
        &self,
        stream: &Stream,
        x: Array,
        y: Array,
        scales: [*const c_void; 2],
    ) -> Result;
}

impl<T: Value> Product for Matrix<T> {
    unsafe fn multiply(
        &self,
        stream: &Stream,
        x: Array,
        mut y: Array,
        scales: [*const c_void; 2],
    ) -> Result {
        // SAFETY: the caller's contract.
        let [alpha, beta] = scales.map(|scale| unsafe { item::<T>(scale) });
        let (alpha, beta) = (alpha.unwrap_or(1.into()), beta.unwrap_or(0.into()));
        Ok(sparse::multiply_add(stream, alpha, self, x.view()?, beta, y.view_mut()?)?)
    }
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
            let (offsets, columns, values) = (
                call.input("offsets", offsets)?,
                call.input("columns", columns)?,
                call.input("values", values)?,
            );
            let matrix: Box<dyn Product> = with_wide_number!(values, T => {
                Box::new(with_index!(offsets, I => with_index!(columns, J => {
                    let (offsets, columns) = (offsets.view::<I>()?, columns.view::<J>()?);
                    Matrix::from_csr(stream, width, offsets, columns, values.view::<T>()?)?
                })))
            });
            Ok(upsweep_matrix { entry: values.item, matrix })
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
        let matrix = handle::get(matrix)?;
        let x = call.input("x", x)?.of_type(matrix.entry, "the matrix")?;
        let y = call.output("y", y)?.like(&x)?;
        // SAFETY: the caller gives numbers of the matrix's type.
        unsafe { matrix.matrix.multiply(stream, x, y, [alpha, beta]) }
    })
}

/// Destroys the matrix, once the work that uses it has run.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_matrix_destroy(matrix: *mut upsweep_matrix) -> upsweep_status {
    handle::destroy(matrix)
}
