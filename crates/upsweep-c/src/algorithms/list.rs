//! List ranking.

use upsweep::list;

use crate::array::upsweep_array;
use crate::call::on_stream;
use crate::runtime::stream::upsweep_stream;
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
        let successors = call.input("successors", successors)?;
        let mut ranks = call.output("ranks", ranks)?.like(&successors)?;
        Ok(with_index!(successors, I => {
            list::ranks(stream, successors.view::<I>()?, head, ranks.view_mut()?)
        })?)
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
        let (successors, values) =
            (call.input("successors", successors)?, call.input("values", values)?);
        let mut ordered = call.output("ordered", ordered)?.like(&values)?;
        Ok(with_index!(successors, I => with_item!(values, T => {
            let (successors, values) = (successors.view::<I>()?, values.view::<T>()?);
            list::values_in_order(stream, successors, head, values, ordered.view_mut()?)
        }))?)
    })
}
