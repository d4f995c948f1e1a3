//! What a reduction of groups or along an axis computes.

use upsweep::Reduction;
use upsweep::sort::FloatOrder;

use super::operator::{built_in, upsweep_op};
use crate::options::{Options, Takes};
use crate::status::{Failure, Result};

/// Only for groups and axes, as are the next three: the sum over the number of items, as a float.
pub const UPSWEEP_MEAN: upsweep_op = 7;
/// The sum of squared distances from the mean, over the number of items less the options' `correction`.
pub const UPSWEEP_VARIANCE: upsweep_op = 8;
/// The index of the first least item, with all bits set for no items. It takes a float order, and by
/// default a NaN loses to any number.
pub const UPSWEEP_ARGMIN: upsweep_op = 9;
/// The same, for the greatest.
pub const UPSWEEP_ARGMAX: upsweep_op = 10;

/// The options that [`reduction`] reads.
pub(super) const TAKES: [Takes; 2] = [Takes::FloatOrder, Takes::Correction];

pub(super) fn reduction(op: upsweep_op, given: &Options) -> Result<Reduction> {
    if given.correction != 0 && op != UPSWEEP_VARIANCE {
        return Err(Failure::invalid("correction", "needs UPSWEEP_VARIANCE"));
    }
    let floats = given.float_order.unwrap_or(FloatOrder::NanLast);
    Ok(match op {
        UPSWEEP_ARGMIN => Reduction::ArgMin(floats),
        UPSWEEP_ARGMAX => Reduction::ArgMax(floats),
        _ if given.float_order.is_some() => {
            return Err(Failure::invalid(
                "a float order",
                "needs UPSWEEP_ARGMIN or UPSWEEP_ARGMAX",
            ));
        }
        UPSWEEP_MEAN => Reduction::Mean,
        UPSWEEP_VARIANCE => Reduction::Variance { correction: given.correction },
        _ => built_in(op)?.into(),
    })
}
