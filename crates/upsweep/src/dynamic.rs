//! Every algorithm, for arrays whose types are known only at run time.
//!
//! These functions are the real entries: the typed ones only describe their arrays and call them,
//! as do the C API and the command. Each links to the typed function that states its contract, and
//! takes that one's options. What the compiler would refuse there gives
//! [`Error::InvalidArgument`](crate::Error::InvalidArgument) here. An initial value, an identity or
//! a missing value is the bytes of one item.
//!
//! ```
//! use upsweep::dynamic::{self, AnyBuffer, AnyOp, AnyView, AnyViewMut, ItemType, Prefix};
//! use upsweep::{Device, ElementType, Op, permute, scan};
//!
//! let stream = Device::best().stream()?;
//!
//! // Bytes from a file, and the name of their type.
//! let sizes = AnyView::from_bytes(&[200, 100, 7], "u8".parse::<ElementType>()?)?;
//! let mut ends = AnyBuffer::zeros(&stream, ElementType::I64, sizes.len())?;
//! let options = scan::Options::new(AnyOp::BuiltIn(Op::Add));
//! dynamic::scan(&stream, Some(sizes), ends.view_mut(), Prefix::Inclusive, options)?;
//! assert_eq!(ends.view().bytes().cast::<i64>()?.to_vec()?, [200, 300, 307]);
//!
//! // Items that are only moved need no more than a size and an alignment.
//! let (triple, mut picked) = (ItemType::plain(3, 1)?, [0; 3]);
//! let (words, output) = (AnyView::from_bytes(b"onetwo", triple)?, AnyViewMut::from_bytes(&mut picked, triple)?);
//! dynamic::gather(&stream, words, AnyView::new(&[1]), output, permute::Options::default())?;
//! assert_eq!(&picked, b"two");
//! # Ok::<(), upsweep::Error>(())
//! ```

#[cfg(test)]
mod tests;

pub use crate::base::ItemType;
pub use crate::composed::columns::job::sort_by_columns;
pub use crate::composed::group::job::{arrange_groups, count_groups, reduce_groups};
pub use crate::composed::hash::job::AnyTable;
pub use crate::composed::random::choice::job::choose_with;
pub use crate::composed::random::distribution::AnyDistribution;
pub use crate::composed::runs::expand::expand_runs;
pub use crate::composed::runs::job::{encode_runs, reduce_by_key};
pub use crate::composed::sparse::job::AnyMatrix;
#[cfg(feature = "text")]
pub use crate::composed::text::suffix::any_suffix_array as suffix_array;
pub use crate::composed::tridiagonal::job::solve_tridiagonal;
pub use crate::composed::unique::job::{contains, unique};
use crate::parts::Custom;
use crate::parts::function::{MapLoop, map_bytes};
use crate::parts::segmented::{FoldLoops, fold_bytes_loops};
pub use crate::parts::{AnyOp, Function};
pub use crate::primitives::axis::copy::copy_strided;
pub use crate::primitives::axis::job::{reduce_axis, scan_axis};
pub use crate::primitives::compact::fused::filter;
pub use crate::primitives::compact::job::{compact, compact_if};
pub use crate::primitives::extrema::job::extremum;
pub use crate::primitives::histogram::floats::job::float_histogram;
pub use crate::primitives::histogram::fused::histogram_fused;
pub use crate::primitives::histogram::job::histogram;
pub use crate::primitives::list::job::{list_ranks, list_values};
pub use crate::primitives::map::fused::evaluate;
pub use crate::primitives::map::job::{cast, iota, map};
pub use crate::primitives::merge::job::{combine_sets, merge};
pub use crate::primitives::permute::job::{gather, scatter};
pub use crate::primitives::reduce::fused::reduce_fused;
pub use crate::primitives::reduce::job::reduce;
pub use crate::primitives::scan::job::{Prefix, scan, scan_fused};
pub use crate::primitives::search::job::{Bound, search};
pub use crate::primitives::select::job::{Selected, median, quantiles, select_ranks, top_k};
pub use crate::primitives::sort::job::{sort, sort_indices, sort_indices_fused, sort_into};
pub use crate::primitives::sort::merge::job::sort_by;
use crate::primitives::sort::merge::job::{SortLoop, sort_bytes_loop};
pub use crate::primitives::sort::strings::job::sort_strings;
pub use crate::primitives::split::job::{AnyBuckets, split};
pub use crate::runtime::any_view::{AnyBuffer, AnyView, AnyViewMut, fill};

/// [Expressions](crate::expr) whose types are run-time values. A binding for another language traces its
/// own lambdas into the [`Builder`](expr::Builder), which refuses a wrong type at the step that has it.
///
/// ```
/// use upsweep::dynamic::expr::{AnyArgument, AnyFunc, Builder, Operation, Type};
/// use upsweep::dynamic::{self, AnyView, AnyViewMut};
///
/// let mut builder = Builder::default();
/// let x = builder.input(Type::F32, 1)?[0];
/// let root = builder.apply(Operation::Sqrt, &[x])?;
/// builder.output(&[root])?;
/// let root = AnyFunc::new(&builder)?;
///
/// let (stream, mut roots) = (upsweep::Device::best().stream()?, [0.0f32; 2]);
/// let input = root.of([AnyArgument::Array(AnyView::new(&[4.0f32, 9.0]))]);
/// dynamic::evaluate(&stream, &input, [AnyViewMut::new(&mut roots)], Default::default())?;
/// assert_eq!(roots, [2.0, 3.0]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub mod expr {
    pub use upsweep_expr::{Builder, Error, Operation, Position, Type, Value};

    pub use crate::parts::program::{AnyArgument, AnyFunc, AnyFused};
}

impl<'a> Function<'a> {
    /// A function for any call that takes one. The closure gets the bytes of one operand, those of
    /// the second or none, and those of the result to write. All are aligned as their types are, up
    /// to 16 bytes. The snippet is as for the typed call.
    ///
    /// ```
    /// use upsweep::dynamic::{self, AnyViewMut, Function};
    /// use upsweep::{Custom, Device};
    ///
    /// let less = Custom::new(|a: &[u8], b: &[u8], is_less: &mut [u8]| is_less[0] = (a < b).into());
    /// let (stream, mut words) = (Device::cpu().stream()?, [*b"two", *b"one"]);
    /// dynamic::sort_by(&stream, AnyViewMut::new(&mut words), None, Function::new(&less), Default::default())?;
    /// assert_eq!(words, [*b"one", *b"two"]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn new<F: Fn(&[u8], &[u8], &mut [u8]) + Sync + 'static>(custom: &'a Custom<F>) -> Self {
        Self::with_loops(
            custom,
            const {
                &[
                    &(map_bytes::<F> as MapLoop),
                    &(fold_bytes_loops::<F> as FoldLoops),
                    &(sort_bytes_loop::<F> as SortLoop),
                ]
            },
        )
    }
}
