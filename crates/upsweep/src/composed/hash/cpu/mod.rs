//! Hash tables on the CPU, laid out as `layout.rs` describes: a key is inserted, and looked for,
//! from its home bucket on.
//!
//! Nearly every key would miss the cache. So [`mod@fill`] splits the pairs by hash into parts whose
//! buckets fit it, and [`lookup`] has many buckets on their way at once, and asks a [`filter`]
//! first while most keys are missing.

mod bucket;
mod fill;
mod filter;
mod lookup;
mod sieve;

use super::job::Query;
use super::layout::{Layout, Outcome, Widths};
use crate::backend::cpu::{Cpu, HostArray};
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

/// `arrays` are `count` keys, as many values, and the table.
pub(super) fn fill(
    cpu: &mut Cpu,
    layout: Layout,
    arrays: [HostArray; 3],
    count: usize,
) -> Result<Outcome> {
    for_widths!(layout.widths, fill::fill(cpu, layout, arrays, count))
}

/// `arrays` are the query's table, then `count` keys, values and flags. The flags may be absent.
pub(super) fn look_up(cpu: &Cpu, query: Query, arrays: [HostArray; 4], count: usize) {
    for_widths!(query.layout.widths, lookup::look_up(cpu, query, arrays, count))
}
