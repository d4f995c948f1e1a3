//! Top-k, ranks and quantiles.

use pyo3::prelude::*;
use upsweep::dynamic::{self, Selected};
use upsweep::select::{self, Method, QuantileOptions};

use super::sort::Ordering;
use crate::array::Array;
use crate::call::Cuts;
use crate::error::{Result, choice};
use crate::queue::Queue;

pub(super) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    super::export!(module: select_items quantiles)
}

#[derive(FromPyObject)]
enum Wanted {
    First(usize),
    Ranks(Vec<usize>),
}

/// A segment between offsets may have too few items.
#[pyfunction(name = "select")]
fn select_items(
    queue: &Bound<Queue>,
    keys: &Array,
    wanted: Wanted,
    found: &Array,
    indices: Option<&Array>,
    ordering: Ordering,
    cuts: Option<Cuts>,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let options = select::Options::new(ordering.order).float_order(ordering.floats);
        let options = call.cut(options, &cuts, select::Options::segments)?;
        let options = if let Some(Cuts::Offsets(_)) = cuts { options.or_fewer() } else { options };
        let (keys, indices) = (call.read(keys)?, call.write_any(indices)?);
        let selected = Selected { keys: Some(call.write(found)?), indices, values: None };
        Ok(match wanted {
            Wanted::First(k) => dynamic::top_k(call.stream, keys, k, selected, options),
            Wanted::Ranks(it) => dynamic::select_ranks(call.stream, keys, &it, selected, options),
        }?)
    })
}

/// Without `shares`, it finds the median.
#[pyfunction]
fn quantiles(
    queue: &Bound<Queue>,
    keys: &Array,
    shares: Option<Vec<f64>>,
    results: &Array,
    method: &str,
    skip_nans: bool,
    cuts: Option<Cuts>,
) -> Result {
    let known = [
        ("linear", Method::Linear),
        ("lower", Method::Lower),
        ("higher", Method::Higher),
        ("nearest", Method::Nearest),
        ("midpoint", Method::Midpoint),
    ];
    let options = QuantileOptions::from(choice("method", method, &known)?);
    let options = if skip_nans { options.skip_nans() } else { options };
    queue.get().run(queue.py(), |call| {
        let options = call.cut(options, &cuts, QuantileOptions::segments)?;
        let (keys, results) = (call.read(keys)?, call.write(results)?);
        Ok(match shares {
            Some(shares) => dynamic::quantiles(call.stream, keys, &shares, results, options),
            None => dynamic::median(call.stream, keys, results, options),
        }?)
    })
}
