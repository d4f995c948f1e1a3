//! List ranking, which in CUDPP gives the values in the list's order.

use upsweep::dynamic::{self, AnyView};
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
        let element = plan.config.element()?;
        let (mut ordered, values) =
            (arrays.any_output(output, len, element)?, arrays.any_input(values, len, element)?);
        let successors = arrays.input::<u32>(successors, len)?;
        let (values, ordered) = (values.view(), ordered.view_mut());
        dynamic::list_values(arrays.stream, AnyView::new(&successors), head, values, ordered)?;
        // A GPU reports a broken list at the next wait, which must be this call's.
        Ok(arrays.stream.synchronize()?)
    };
    // SAFETY: `cudpp.h` asks for `len` items in each of the three arrays.
    unsafe { run(plan, algorithm::LISTRANK, &[output, values, successors], &body) }
}
