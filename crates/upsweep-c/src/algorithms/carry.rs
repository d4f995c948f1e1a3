//! Scans and reductions in pieces.

use std::ffi::c_void;
use std::sync::Mutex;

use upsweep::dynamic::{self, AnyCarry, Prefix};

use super::operator::{built_in, upsweep_op};
use crate::array::{Array, upsweep_array};
use crate::call::on_stream;
use crate::handle::{self, Object};
use crate::memory::{answer_bytes, item, list, required, upsweep_bytes};
use crate::objects::upsweep_stream;
use crate::status::*;
use crate::types::{item_type, upsweep_type};

/// A scan or a reduction that is fed piece by piece, and gives the bits of one call on the whole array,
/// however that is cut. It lies on the host, so each piece may go to another device. Calls wait, and
/// one at a time may use it. One that fails leaves it as it was.
pub struct upsweep_carry(Mutex<AnyCarry>);

impl Object for upsweep_carry {
    const KIND: &str = "carry";
}

fn with_carry<T>(
    carry: *const upsweep_carry,
    body: impl FnOnce(&mut AnyCarry) -> Result<T>,
) -> Result<T> {
    body(&mut *handle::exclusive::<upsweep_carry, _>(&handle::get(carry)?.0)?)
}

/// A carry of no items yet, for a built-in operator and results of this type.
///
/// `initial` is NULL, or what comes before the array's first item. If `backward` is not 0, the last
/// piece comes first, and indices count from the last item. `first` is the index, in the whole array,
/// at which the first piece starts: until the carry is joined to an earlier one, its results leave out
/// the items before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_carry_create(
    op: upsweep_op,
    results: upsweep_type,
    initial: *const c_void,
    backward: u32,
    first: u64,
    carry: Option<&mut *mut upsweep_carry>,
) -> upsweep_status {
    handle::create(carry, || {
        let made = AnyCarry::new(built_in(op)?, item_type("results", results)?)?;
        // SAFETY: unless it is null, the caller gives one result.
        let initial = unsafe { item(initial, made.item().size()) };
        let made = initial.into_iter().try_fold(made, AnyCarry::initial)?.starting_at(first)?;
        Ok(upsweep_carry(Mutex::new(if backward != 0 { made.backward() } else { made })))
    })
}

/// Takes the next items, of a type that widens to the results'.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_carry_reduce(
    stream: *const upsweep_stream,
    carry: *const upsweep_carry,
    piece: Option<&upsweep_array>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let piece = call.input("piece", piece)?;
        with_carry(carry, |carry| Ok(dynamic::reduce_piece(stream, carry, piece.view())?))
    })
}

/// Takes the next items, and writes their part of the whole array's inclusive scan. The two arrays
/// have one length, and may be the very same.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_carry_inclusive(
    stream: *const upsweep_stream,
    carry: *const upsweep_carry,
    piece: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
) -> upsweep_status {
    scan(stream, carry, [piece, output], Prefix::Inclusive)
}

/// The same for the exclusive scan.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_carry_exclusive(
    stream: *const upsweep_stream,
    carry: *const upsweep_carry,
    piece: Option<&upsweep_array>,
    output: Option<&upsweep_array>,
) -> upsweep_status {
    scan(stream, carry, [piece, output], Prefix::Exclusive)
}

fn scan(
    stream: *const upsweep_stream,
    carry: *const upsweep_carry,
    [piece, output]: [Option<&upsweep_array>; 2],
    prefix: Prefix,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let piece = (piece != output).then(|| call.input("piece", piece)).transpose()?;
        let mut output = call.output("output", output)?;
        let (piece, output) = (piece.as_ref().map(Array::view), output.view_mut());
        with_carry(carry, |carry| Ok(dynamic::scan_piece(stream, carry, piece, output, prefix)?))
    })
}

/// Takes the items of `later`, which starts where `carry` ends. The initial value stays `carry`'s.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_carry_join(
    carry: *const upsweep_carry,
    later: *const upsweep_carry,
) -> upsweep_status {
    guard(|| {
        let later = with_carry(later, |later| Ok(later.clone()))?;
        with_carry(carry, |carry| Ok(carry.join(&later)?))
    })
}

/// Gives the index of the first item so far, and that after the last.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_carry_items(
    carry: *const upsweep_carry,
    first: Option<&mut u64>,
    end: Option<&mut u64>,
) -> upsweep_status {
    guard(|| {
        let (first, end) = (required("first", first)?, required("end", end)?);
        let items = with_carry(carry, |carry| Ok(carry.items()))?;
        (*first, *end) = (items.start, items.end);
        Ok(())
    })
}

/// Writes the reduction of the items so far to `total`, whose type must be the results'.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_carry_total(
    carry: *const upsweep_carry,
    total_type: upsweep_type,
    total: *mut c_void,
) -> upsweep_status {
    guard(|| {
        let place = required("total", (!total.is_null()).then_some(total))?;
        let (own, bytes) = with_carry(carry, |carry| Ok((carry.item(), carry.total())))?;
        if item_type("total_type", total_type)? != own {
            return Err(Failure::invalid("total_type", format!("must be the carry's, {own}")));
        }
        // SAFETY: the caller gives room for one item of that type.
        unsafe { place.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    })
}

/// Gives at most 1 KiB that every machine and every later release can restore.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_carry_save(
    carry: *const upsweep_carry,
    saved: Option<&mut upsweep_bytes>,
) -> upsweep_status {
    answer_bytes(saved, || with_carry(carry, |carry| Ok(carry.save())))
}

/// A carry that goes on from where `upsweep_carry_save` was called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_carry_restore(
    saved: *const c_void,
    len: usize,
    carry: Option<&mut *mut upsweep_carry>,
) -> upsweep_status {
    handle::create(carry, || {
        // SAFETY: the caller gives so many bytes.
        let saved = unsafe { list("saved", saved.cast(), len) }?;
        Ok(upsweep_carry(Mutex::new(AnyCarry::restore(saved)?)))
    })
}

/// Destroys the carry.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_carry_destroy(carry: *mut upsweep_carry) -> upsweep_status {
    handle::destroy(carry)
}
