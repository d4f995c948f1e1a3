//! Sorts, and what needs sorted keys.

use pyo3::prelude::*;
use upsweep::dynamic::{self, Bound as Side};
use upsweep::merge::SetOperation;
use upsweep::sort::{FloatOrder, Order};
use upsweep::{merge, sort};

use crate::array::Array;
use crate::call::{Call, Cuts};
use crate::error::{Result, choice};
use crate::queue::Queue;

pub(super) fn register(module: &Bound<PyModule>) -> PyResult<()> {
    super::export!(
        module: sort_keys sort_pairs sort_indices sort_strings suffix_array search merge_sorted
            combine_sets
    )
}

/// The pair `(descending, nans_first)`.
#[derive(Clone, Copy)]
pub(super) struct Ordering {
    pub order: Order,
    pub floats: FloatOrder,
}

impl FromPyObject<'_, '_> for Ordering {
    type Error = PyErr;

    fn extract(pair: Borrowed<PyAny>) -> PyResult<Self> {
        let (descending, nans_first): (bool, bool) = pair.extract()?;
        let order = if descending { Order::Descending } else { Order::Ascending };
        // The default is what the kernels are compiled ahead and tuned for.
        let floats = match (descending, nans_first) {
            (false, true) => FloatOrder::NanFirst,
            (true, false) => FloatOrder::NanLast,
            _ => FloatOrder::NanGreatest,
        };
        Ok(Self { order, floats })
    }
}

impl Ordering {
    fn of_sort<'c>(self, call: &'c Call, cuts: &'c Option<Cuts>) -> Result<sort::Options<'c>> {
        let options = sort::Options::new(self.order).float_order(self.floats);
        call.cut(options, cuts, sort::Options::segments)
    }

    fn of_merge<'c>(
        self,
        call: &'c Call,
        cuts: &'c [Option<Cuts>; 2],
    ) -> Result<merge::Options<'c>> {
        let options = merge::Options::new(self.order).float_order(self.floats);
        let segments = call.segments(&cuts[0])?.zip(call.segments(&cuts[1])?);
        Ok(segments.map_or(options, |(left, right)| options.segments(left, right)))
    }
}

#[pyfunction]
fn sort_keys(
    queue: &Bound<Queue>,
    keys: &Array,
    sorted: &Array,
    ordering: Ordering,
    cuts: Option<Cuts>,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let keys = (call.read(keys)?, call.write(sorted)?);
        Ok(dynamic::sort_into(call.stream, keys, None, ordering.of_sort(call, &cuts)?)?)
    })
}

#[pyfunction]
fn sort_pairs(
    queue: &Bound<Queue>,
    keys: [Py<Array>; 2],
    values: [Py<Array>; 2],
    ordering: Ordering,
    cuts: Option<Cuts>,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let keys = (call.read(keys[0].get())?, call.write(keys[1].get())?);
        let values = (call.read(values[0].get())?, call.write(values[1].get())?);
        Ok(dynamic::sort_into(call.stream, keys, Some(values), ordering.of_sort(call, &cuts)?)?)
    })
}

#[pyfunction]
fn sort_indices(
    queue: &Bound<Queue>,
    keys: &Array,
    indices: &Array,
    ordering: Ordering,
    cuts: Option<Cuts>,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let (keys, indices) = (call.read(keys)?, call.write(indices)?);
        Ok(dynamic::sort_indices(call.stream, keys, indices, ordering.of_sort(call, &cuts)?)?)
    })
}

#[pyfunction]
fn sort_strings(
    queue: &Bound<Queue>,
    bytes: &Array,
    offsets: &Array,
    indices: &Array,
    ordering: Ordering,
) -> Result {
    queue.get().run(queue.py(), |call| {
        let (bytes, offsets) = (call.read(bytes)?.bytes(), call.read(offsets)?);
        let indices = call.write(indices)?;
        Ok(dynamic::sort_strings(call.stream, bytes, None, offsets, indices, ordering.order)?)
    })
}

#[pyfunction]
fn suffix_array(queue: &Bound<Queue>, text: &Array, suffixes: &Array) -> Result {
    queue.get().run(queue.py(), |call| {
        Ok(dynamic::suffix_array(call.stream, call.read(text)?.bytes(), call.write(suffixes)?)?)
    })
}

#[pyfunction]
fn search(
    queue: &Bound<Queue>,
    keys: &Array,
    needles: &Array,
    places: &Array,
    side: &str,
) -> Result {
    let side = choice("side", side, &[("left", Side::Lower), ("right", Side::Upper)])?;
    queue.get().run(queue.py(), |call| {
        let (keys, needles, places) = (call.read(keys)?, call.read(needles)?, call.write(places)?);
        Ok(dynamic::search(call.stream, keys, needles, places, side, Default::default())?)
    })
}

/// Keys and values are each the left input, the right one and the output.
#[pyfunction(name = "merge")]
fn merge_sorted(
    queue: &Bound<Queue>,
    keys: [Py<Array>; 3],
    values: Option<[Py<Array>; 3]>,
    ordering: Ordering,
    cuts: [Option<Cuts>; 2],
) -> Result {
    queue.get().run(queue.py(), |call| {
        let mut views = [Some(&keys), values.as_ref()].into_iter().flatten().map(|arrays| {
            let [left, right, merged] = arrays.each_ref().map(Py::get);
            Result::Ok(([call.read(left)?, call.read(right)?], call.write(merged)?))
        });
        let (keys, values) = (views.next().expect("there are keys")?, views.next().transpose()?);
        Ok(dynamic::merge(call.stream, keys, values, ordering.of_merge(call, &cuts)?)?)
    })
}

#[pyfunction]
fn combine_sets(
    queue: &Bound<Queue>,
    keys: [Py<Array>; 3],
    count: &Array,
    operation: &str,
    ordering: Ordering,
    cuts: [Option<Cuts>; 2],
) -> Result {
    let known = [
        ("union", SetOperation::Union),
        ("intersection", SetOperation::Intersection),
        ("difference", SetOperation::Difference),
        ("symmetric_difference", SetOperation::SymmetricDifference),
    ];
    let operation = choice("operation", operation, &known)?;
    queue.get().run(queue.py(), |call| {
        let [left, right, output] = keys.each_ref().map(Py::get);
        let (keys, options) =
            ([call.read(left)?, call.read(right)?], ordering.of_merge(call, &cuts)?);
        let (output, count) = (call.write(output)?, call.write(count)?);
        Ok(dynamic::combine_sets(call.stream, keys, operation, output, count, options)?)
    })
}
