//! The CPU's hash tables: from widths known at run time to the loops for them.

mod bucket;
mod fill;
mod filter;
mod lookup;
mod sieve;

use super::job::Query;
use super::layout::{Layout, Outcome, Widths};
use crate::backend::cpu::{Cpu, SharedPtr};
use crate::base::Result;

/// Keys hashed at a time, in vectors. They and their hashes stay in the L1 cache.
const BATCH: usize = 512;
const KEYS_PER_WORKER: usize = 1 << 14;

/// Calls a function whose parameters are those of a `Bucket`.
macro_rules! for_widths {
    ($widths:expr, $module:ident::$function:ident $arguments:tt) => {
        match $widths {
            Widths { key: 4, value: 4 } => $module::$function::<u32, u32, 8> $arguments,
            Widths { key: 4, .. } => $module::$function::<u32, u64, 5> $arguments,
            Widths { value: 4, .. } => $module::$function::<u64, u32, 5> $arguments,
            _ => $module::$function::<u64, u64, 4> $arguments,
        }
    };
}

/// # Safety
/// `arrays` are `count` keys, as many values, and the table, all as `layout` describes them.
pub(super) unsafe fn fill(
    cpu: &mut Cpu,
    layout: Layout,
    arrays: [*mut u8; 3],
    count: usize,
) -> Result<Outcome> {
    let arrays = arrays.map(|array| SharedPtr::new(array));
    // SAFETY: the caller's contract.
    unsafe { for_widths!(layout.widths, fill::fill(cpu, layout, arrays, count)) }
}

/// # Safety
/// `arrays` are the query's table, then `count` keys, values and flags. The flags may be null.
pub(super) unsafe fn look_up(cpu: &Cpu, query: Query, arrays: [*mut u8; 4], count: usize) {
    let arrays = arrays.map(|array| SharedPtr::new(array));
    // SAFETY: the caller's contract.
    unsafe { for_widths!(query.layout.widths, lookup::look_up(cpu, query, arrays, count)) }
}
