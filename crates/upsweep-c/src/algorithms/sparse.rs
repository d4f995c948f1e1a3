//! Sparse matrices.

use std::ffi::c_void;
use std::sync::RwLock;

use upsweep::dynamic::AnyMatrix;

use crate::array::{Array, upsweep_array};
use crate::call::{on_stream, with_stream};
use crate::handle::{self, Object};
use crate::memory::item;
use crate::objects::upsweep_stream;
use crate::status::*;

/// A sparse matrix on a device. Any number of streams may multiply by it at once.
pub struct upsweep_matrix(RwLock<AnyMatrix>);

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
            Ok(upsweep_matrix(matrix?.into()))
        })
    })
}

/// Copies a matrix whose entry `i` lies at `rows[i]` and `columns[i]`, and waits. There are fewer than
/// 2^32 entries, in any order, and those at one place add up.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_matrix_from_coordinates(
    stream: *const upsweep_stream,
    height: usize,
    width: usize,
    rows: Option<&upsweep_array>,
    columns: Option<&upsweep_array>,
    values: Option<&upsweep_array>,
    matrix: Option<&mut *mut upsweep_matrix>,
) -> upsweep_status {
    handle::create(matrix, || {
        with_stream(stream, |stream, call| {
            let entries = [
                call.input("rows", rows)?,
                call.input("columns", columns)?,
                call.input("values", values)?,
            ];
            let entries = entries.each_ref().map(Array::view);
            Ok(upsweep_matrix(AnyMatrix::from_coordinates(stream, height, width, entries)?.into()))
        })
    })
}

/// Makes the transpose, and waits. It takes new values in the same order as `matrix`. On a GPU it
/// needs NVRTC.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_matrix_transpose(
    stream: *const upsweep_stream,
    matrix: *const upsweep_matrix,
    transpose: Option<&mut *mut upsweep_matrix>,
) -> upsweep_status {
    handle::create(transpose, || {
        with_stream(stream, |stream, _| {
            let matrix = handle::get(matrix)?;
            let turned =
                handle::locked::<upsweep_matrix, _>(matrix.0.try_read())?.transposed(stream)?;
            Ok(upsweep_matrix(turned.into()))
        })
    })
}

/// Replaces the entries' values, which come in the order that the matrix was given them. No other
/// thread may be in a call with the matrix. If it has an empty row, a GPU needs NVRTC.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_matrix_set_values(
    stream: *const upsweep_stream,
    matrix: *mut upsweep_matrix,
    values: Option<&upsweep_array>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (matrix, values) = (handle::get(matrix)?, call.input("values", values)?);
        let mut matrix = handle::locked::<upsweep_matrix, _>(matrix.0.try_write())?;
        Ok(matrix.set_values(stream, values.view())?)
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
        let matrix = handle::locked::<upsweep_matrix, _>(matrix.0.try_read())?;
        // SAFETY: the header says that both are numbers of the matrix's type.
        let [alpha, beta] = [alpha, beta].map(|scale| unsafe { item(scale, matrix.item().size()) });
        Ok(matrix.multiply_add(stream, alpha, x.view(), beta, y.view_mut())?)
    })
}

/// Destroys the matrix, once the work that uses it has run.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_matrix_destroy(matrix: *mut upsweep_matrix) -> upsweep_status {
    handle::destroy(matrix)
}
