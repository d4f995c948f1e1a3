//! An expression with its arrays, which can stand for a call's input.

use upsweep::dynamic::expr::{AnyArgument, AnyFunc, AnyFused};

use crate::array::{Array, UPSWEEP_FUSED, upsweep_array};
use crate::call::Call;
use crate::function::{expression, upsweep_function};
use crate::memory::{list, required, sized};
use crate::status::*;

/// Which item of its array an expression's input gets.
pub type upsweep_access = u32;
/// That at the index. A table has this too.
pub const UPSWEEP_PER_ITEM: upsweep_access = 0;
/// The only one, read when the call runs, so that it can stay on the device.
pub const UPSWEEP_SCALAR: upsweep_access = 1;
/// That at the row.
pub const UPSWEEP_PER_ROW: upsweep_access = 2;

/// An expression with its arrays: items that are computed as a call needs them, and never stored.
#[repr(C)]
pub struct upsweep_fused {
    /// `sizeof(upsweep_fused)`.
    size: usize,
    /// From `upsweep_expr_function`.
    function: *const upsweep_function,
    /// An array for each of its inputs.
    inputs: *const upsweep_array,
    /// Their number.
    input_count: usize,
    /// One for each input, or NULL if all are `UPSWEEP_PER_ITEM`.
    accesses: *const upsweep_access,
    /// The items in a row. With 0, the rows are those of the call's options, if it has any.
    width: usize,
}

/// `len` items of an expression. It can be the input of `upsweep_evaluate`, `upsweep_filter`,
/// `upsweep_reduce`, the scans, `upsweep_histogram` and `upsweep_sort_indices`. `fused` must last
/// until that call returns.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_fused_array(fused: *const upsweep_fused, len: usize) -> upsweep_array {
    upsweep_array { base: fused.cast(), first: 0, len, r#type: 0, place: UPSWEEP_FUSED }
}

/// An input that has been checked, for the length of one call.
pub(crate) enum Input {
    Stored(Array),
    Fused(Fused),
}

impl Input {
    pub(crate) fn new(
        call: &Call,
        name: &'static str,
        given: Option<&upsweep_array>,
    ) -> Result<Self> {
        match given {
            Some(array) if array.place == UPSWEEP_FUSED => {
                Fused::new(call, given, &[]).map(Self::Fused)
            }
            _ => call.input(name, given).map(Self::Stored),
        }
    }
}

pub(crate) struct Fused {
    function: AnyFunc,
    arguments: Vec<Argument>,
    len: usize,
    width: usize,
}

enum Argument {
    Array(Array, upsweep_access),
    InPlace(usize),
}

impl Fused {
    /// An input that is the very same as one of `outputs` is read in place.
    pub(crate) fn new(
        call: &Call,
        given: Option<&upsweep_array>,
        outputs: &[upsweep_array],
    ) -> Result<Self> {
        let &upsweep_array { base, first, len, place, .. } = required("input", given)?;
        if place != UPSWEEP_FUSED || first != 0 || base.is_null() {
            return Err(Failure::invalid(
                "input",
                "must be as `upsweep_fused_array` made it, of an expression",
            ));
        }
        // SAFETY: every field may be zero, and the caller gives the size, and lists of the stated count.
        let (fused, inputs, accesses) = unsafe {
            let fused = sized("the fused expression", base.cast::<upsweep_fused>())?;
            let inputs = list("inputs", fused.inputs, fused.input_count)?;
            let accesses = list(
                "accesses",
                fused.accesses,
                if fused.accesses.is_null() { 0 } else { inputs.len() },
            )?;
            (fused, inputs, accesses)
        };
        let argument = |(number, input): (usize, &upsweep_array)| {
            let access = accesses.get(number).copied().unwrap_or(UPSWEEP_PER_ITEM);
            match outputs.iter().position(|output| output == input) {
                _ if access > UPSWEEP_PER_ROW => {
                    Err(Failure::invalid("an access", format!("is {access}, which names nothing")))
                }
                Some(output) if access == UPSWEEP_PER_ITEM && len > 0 => {
                    Ok(Argument::InPlace(output))
                }
                _ => Ok(Argument::Array(call.input("an input", Some(input))?, access)),
            }
        };
        let arguments = inputs.iter().enumerate().map(argument).collect::<Result<_>>()?;
        Ok(Self { function: expression(fused.function)?, arguments, len, width: fused.width })
    }

    pub(crate) fn view(&self) -> AnyFused<'_> {
        let fused = self.function.of(self.arguments.iter().map(|argument| match argument {
            Argument::Array(array, UPSWEEP_SCALAR) => AnyArgument::Scalar(array.view()),
            Argument::Array(array, UPSWEEP_PER_ROW) => AnyArgument::PerRow(array.view()),
            Argument::Array(array, _) => AnyArgument::Array(array.view()),
            &Argument::InPlace(output) => AnyArgument::InPlace(output),
        }));
        if self.width == 0 { fused } else { fused.in_rows_of(self.width) }.with_len(self.len)
    }
}
