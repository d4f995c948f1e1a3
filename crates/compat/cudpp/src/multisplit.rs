//! Multisplit, by CUDPP's three built-in bucket mappers.

use std::num::NonZeroU32;

use upsweep::View;
use upsweep::split::quotient::Quotient;
use upsweep::split::{self, Buckets};
use upsweep_compat::{Arrays, Failure, Result};

use crate::plan::{Settings, run};
use crate::status::Status;
use crate::types::{Handle, In, Out, algorithm, option};

const LSB: u32 = 0;
const MSB: u32 = 1;
const CUSTOM: u32 = 3;

/// The rule for `count` buckets of `len` keys, or `None` if it leaves all keys in one.
fn rule(mapper: u32, len: usize, count: usize) -> Result<Option<Buckets<u32>>> {
    if mapper == CUSTOM {
        return Err(Failure::Argument("a shared library cannot call a custom bucket mapper"));
    }
    if !(1..=1 << 32).contains(&count) {
        return Err(Failure::Argument("the number of buckets must be from 1 to 2^32"));
    }
    if count == 1 || len == 0 {
        return Ok(None);
    }
    let narrowed = |number: usize| u32::try_from(number).ok().and_then(NonZeroU32::new);
    let bits = count.next_power_of_two().ilog2();
    let shift = if mapper == MSB { 32 - bits } else { 0 };
    Ok(match mapper {
        LSB | MSB if count.is_power_of_two() => Some((shift..shift + bits).into()),
        LSB | MSB => {
            let (mask, modulus) = (u32::MAX >> (32 - bits), narrowed(count));
            Some(Quotient { shift, mask, modulus, divisor: NonZeroU32::MIN }.into())
        }
        _ => narrowed(len.div_ceil(count)).map(|divisor| {
            Quotient { shift, mask: u32::MAX, modulus: narrowed(len), divisor }.into()
        }),
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppMultiSplit(
    plan: Handle,
    keys: Out,
    values: Out,
    len: usize,
    bucket_count: usize,
) -> Status {
    let body = |plan: &Settings, arrays: &Arrays| {
        let mut keys = arrays.output::<u32>(keys, len)?;
        let Some(rule) = rule(plan.config.bucket_mapper, len, bucket_count)? else { return Ok(()) };
        let (stream, old_keys) = (arrays.stream, arrays.copy_of(View::from(&keys))?);
        let mut offsets = stream.zeros::<u64>(bucket_count + 1)?;
        if !plan.config.has(option::KEY_VALUE_PAIRS) {
            return Ok(split::keys(stream, &old_keys, &mut keys, &mut offsets, rule)?);
        }
        let mut values = arrays.output::<u32>(values, len)?;
        let old_values = arrays.copy_of(View::from(&values))?;
        Ok(split::pairs(
            stream,
            &old_keys,
            &old_values,
            &mut keys,
            &mut values,
            &mut offsets,
            rule,
        )?)
    };
    // SAFETY: `cudpp.h` asks for `len` keys, and as many values for a plan of pairs.
    unsafe { run(plan, algorithm::MULTISPLIT, &[keys], &body) }
}

/// The function is for the custom mapper alone, which is refused.
#[unsafe(no_mangle)]
unsafe extern "C" fn cudppMultiSplitCustomBucketMapper(
    plan: Handle,
    keys: Out,
    values: Out,
    len: usize,
    bucket_count: usize,
    _function: In,
) -> Status {
    // SAFETY: both functions take the same arrays.
    unsafe { cudppMultiSplit(plan, keys, values, len, bucket_count) }
}
