//! List ranking, which in CUDPP gives the values in the list's order.

use upsweep::list;
use upsweep_compat::Arrays;

use crate::plan::{Settings, run};
use crate::status::Status;
use crate::types::{Handle, In, Out, algorithm};

#[unsafe(no_mangle)]
unsafe extern "C" fn cudppListRank(
    plan: Handle,
    output: Out,
    values: In,
    successors: In,
    head: usize,
    len: usize,
) -> Status {
    let body = |plan: &Settings, arrays: &Arrays| {
        with_word!(plan.config, W => {
            let mut ordered = arrays.output::<W>(output, len)?;
            let values = arrays.input::<W>(values, len)?;
            let successors = arrays.input::<u32>(successors, len)?;
            list::values_in_order(arrays.stream, &successors, head, &values, &mut ordered)?;
            // A GPU reports a broken list at the next wait, which must be this call's.
            Ok(arrays.stream.synchronize()?)
        })
    };
    // SAFETY: the crate's contract.
    unsafe { run(plan, algorithm::LISTRANK, &[output, values, successors], &body) }
}
