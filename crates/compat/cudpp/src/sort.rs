//! The radix and merge sorts, which differ only in when they move values.

use std::ffi::c_int;

use upsweep::dynamic::{self, AnyView, AnyViewMut};
use upsweep::sort::{self, FloatOrder, Order};
use upsweep_compat::{Arrays, Failure, Result};

use crate::compact::reversed;
use crate::plan::{Settings, run};
use crate::status::Status;
use crate::types::{Handle, Out, algorithm, option};

struct Sort {
    keys: Out,
    /// Null if no values move.
    values: Out,
    len: usize,
    /// How many of a key's low bits count, if it has as many.
    key_bits: u32,
}

impl Sort {
    fn run(&self, plan: &Settings, arrays: &Arrays) -> Result {
        let is_backward = plan.config.has(option::BACKWARD);
        let element = plan.config.element()?;
        let (stream, width) = (arrays.stream, 8 * element.size() as u32);
        let order = if is_backward { Order::Descending } else { Order::Ascending };
        let bits = 0..self.key_bits.min(width);
        let options = sort::Options::new(order).float_order(FloatOrder::Total).bits(bits);
        let mut keys = arrays.any_output(self.keys, self.len, element)?;
        let values = (!self.values.is_null()).then(|| arrays.output::<u32>(self.values, self.len));
        let mut values = values.transpose()?;

        // CUDPP reverses an ascending sort, ties too. That is a descending sort of reversed input.
        if is_backward && (values.is_some() || self.key_bits < width) {
            let backward = reversed(stream, keys.view())?;
            stream.copy(backward.view().bytes(), keys.view_mut().bytes())?;
            if let Some(values) = &mut values {
                let backward = reversed(stream, AnyView::new(&*values))?;
                stream.copy(backward.view().bytes().cast()?, values)?;
            }
        }
        Ok(dynamic::sort(stream, keys.view_mut(), values.as_mut().map(AnyViewMut::new), options)?)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppRadixSort(plan: Handle, keys: Out, values: Out, len: usize) -> Status {
    // SAFETY: both functions take the same arrays.
    unsafe { cudppSort_1_1(plan, keys, values, c_int::MAX, len) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppSort_1_1(
    plan: Handle,
    keys: Out,
    values: Out,
    key_bits: c_int,
    len: usize,
) -> Status {
    let body = |plan: &Settings, arrays: &Arrays| {
        let key_bits = key_bits.try_into().or(Err(Failure::Argument("keybits is negative")))?;
        let values = if plan.config.has(option::KEYS_ONLY) { Out::default() } else { values };
        Sort { keys, values, len, key_bits }.run(plan, arrays)
    };
    // SAFETY: `cudpp.h` asks for `len` keys, and as many values unless those are null.
    unsafe { run(plan, algorithm::SORT_RADIX, &[keys], &body) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppMergeSort(plan: Handle, keys: Out, values: Out, len: usize) -> Status {
    let sort = Sort { keys, values, len, key_bits: u32::MAX };
    // SAFETY: `cudpp.h` asks for `len` keys, and as many values unless those are null.
    unsafe { run(plan, algorithm::SORT_MERGE, &[keys], &|plan, arrays| sort.run(plan, arrays)) }
}
