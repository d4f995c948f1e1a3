//! Tridiagonal systems.

use upsweep::dynamic;

use crate::array::{Array, upsweep_array};
use crate::call::on_stream;
use crate::memory::required;
use crate::objects::upsweep_stream;
use crate::options::upsweep_rows;
use crate::status::*;

/// Solves `lower[i] x[i - 1] + diagonal[i] x[i] + upper[i] x[i + 1] = right[i]` within each row of
/// `systems`. All five arrays are f32, or all f64, and have one length. It pivots where it must. A
/// system that is singular, or whose solution is not finite, is invalid data: the message gives its
/// number, and the others are solved all the same.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_solve_tridiagonal(
    stream: *const upsweep_stream,
    lower: Option<&upsweep_array>,
    diagonal: Option<&upsweep_array>,
    upper: Option<&upsweep_array>,
    right: Option<&upsweep_array>,
    x: Option<&upsweep_array>,
    systems: Option<&upsweep_rows>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (mut x, systems) = (call.output("x", x)?, required("systems", systems)?.scaled(1)?);
        let inputs = [
            call.input("lower", lower)?,
            call.input("diagonal", diagonal)?,
            call.input("upper", upper)?,
            call.input("right", right)?,
        ];
        let inputs = inputs.each_ref().map(Array::view);
        Ok(dynamic::solve_tridiagonal(stream, inputs, x.view_mut(), systems.into())?)
    })
}
