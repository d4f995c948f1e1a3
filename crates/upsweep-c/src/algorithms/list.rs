//! List ranking.

use upsweep::dynamic;

use crate::array::upsweep_array;
use crate::call::on_stream;
use crate::objects::upsweep_stream;
use crate::status::*;

/// Writes to `ranks` the number of steps from `head` to each node. Both arrays are indices of one
/// type, with fewer than 2^31 items, and the tail's successor has all its bits set. A successor out
/// of range, a cycle, or a node that the head does not reach is invalid data.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_list_ranks(
    stream: *const upsweep_stream,
    successors: Option<&upsweep_array>,
    head: usize,
    ranks: Option<&upsweep_array>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let (successors, mut ranks) =
            (call.input("successors", successors)?, call.output("ranks", ranks)?);
        Ok(dynamic::list_ranks(stream, successors.view(), head, ranks.view_mut())?)
    })
}

/// Writes the nodes' `values`, which are items, to `ordered` in the order of such a list.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_list_values(
    stream: *const upsweep_stream,
    successors: Option<&upsweep_array>,
    head: usize,
    values: Option<&upsweep_array>,
    ordered: Option<&upsweep_array>,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let successors = call.input("successors", successors)?;
        let (values, mut ordered) =
            (call.input("values", values)?, call.output("ordered", ordered)?);
        Ok(dynamic::list_values(
            stream,
            successors.view(),
            head,
            values.view(),
            ordered.view_mut(),
        )?)
    })
}
