//! The algorithms' options.

use std::ffi::c_void;

use upsweep::dynamic::AnyView;
use upsweep::scan::Direction;
use upsweep::sort::{FloatOrder, Order};
use upsweep::{Pitched, Segments};

use crate::array::{Array, upsweep_array};
use crate::call::Call;
use crate::function::upsweep_function;
use crate::memory::sized;
use crate::status::{Failure, Result};

/// How a 2-D array lies in a flat one. All three count items.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct upsweep_rows {
    /// The items in a row.
    width: usize,
    /// The number of rows.
    height: usize,
    /// From the start of one row to that of the next; at least `width`.
    pitch: usize,
}

impl upsweep_rows {
    /// The same rows, counted in units of which an item has `scale`.
    pub(crate) fn scaled(self, scale: usize) -> Result<Pitched> {
        let [width, pitch] = [self.width, self.pitch].map(|items| items.saturating_mul(scale));
        Ok(Pitched::new(width, self.height, pitch)?)
    }
}

/// The options of every algorithm. Zero the struct, set `size`, then set what is wanted; NULL stands
/// for the defaults. Each function lists the options that it takes, and refuses the others.
#[repr(C)]
pub struct upsweep_options {
    /// `sizeof(upsweep_options)`, so that later releases can add fields.
    size: usize,
    /// Not zero to start from the last item.
    backward: u32,
    /// Not zero if the greatest keys come first.
    descending: u32,
    /// A *float order*: not zero for IEEE 754's total order, where keys are equal only if their bits
    /// are. By default -0 equals +0, and all NaNs equal each other and are greatest.
    total_order: u32,
    /// With `end_bit`, *bits*: the bits of a key that count, where 0 is the least significant.
    first_bit: u16,
    /// The bit after the last that counts. If both are 0, all count.
    end_bit: u16,
    /// One item of the output's type, which comes before the first, or before that of each segment.
    initial: *const c_void,
    /// An array of one index, read when the call runs, so that it can stay on the device. The call
    /// takes only so many items, or all if there are fewer.
    length: Option<&'static upsweep_array>,
    /// The same, for the keys of a search.
    key_length: Option<&'static upsweep_array>,
    /// *Segments*, which are treated one by one: these rows. Padding is left as it is.
    rows: Option<&'static upsweep_rows>,
    /// *Segments*: segment `i` runs from index `offsets[i]` up to `offsets[i + 1]`.
    offsets: Option<&'static upsweep_array>,
    /// A flag for each item, which is not zero where a segment starts.
    heads: Option<&'static upsweep_array>,
    /// The associative operator of `UPSWEEP_CUSTOM`, over items of 1, 2, 4, 8, 12, 16, 24 or 32
    /// bytes. Operands stay in array order.
    combine: *const upsweep_function,
    /// The item that `combine` changes nothing with.
    identity: *const c_void,
    /// A *float order*: not zero if NaNs come last in both directions.
    nan_last: u32,
    /// A *float order*: not zero if NaNs come first in both directions.
    nan_first: u32,
    /// Like `length`, for the right input of a merge.
    right_length: Option<&'static upsweep_array>,
    /// Not zero if a selection may have too few items. One that is missing gets zeros for its key and
    /// its value, and an index with all bits set.
    or_fewer: u32,
    /// Not zero if quantiles leave NaNs out.
    skip_nans: u32,
    /// Like `rows`, for the right input of a merge, if its segments differ from the left's.
    right_rows: Option<&'static upsweep_rows>,
    /// Like `offsets`, for the same.
    right_offsets: Option<&'static upsweep_array>,
    /// Not zero if each group's result is combined with what the output holds.
    onto_output: u32,
    /// What a variance takes from the number of items that it divides by: 1 for a sample.
    correction: u32,
}

/// A `const upsweep_options*`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct GivenOptions(*const upsweep_options);

/// Options that a function takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Takes {
    Backward,
    Descending,
    FloatOrder,
    Bits,
    Length,
    KeyLength,
    Segments,
    Heads,
    /// `right_length`, `right_rows` and `right_offsets`.
    RightInput,
    OrFewer,
    SkipNans,
    OntoOutput,
    Correction,
    Offsets,
    Initial,
    /// `initial`, `combine` and `identity`.
    Operator,
}

impl Takes {
    fn includes(self, other: Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::Segments, Self::Offsets) | (Self::Operator, Self::Initial)
            )
    }
}

/// Options that have been checked.
pub(crate) struct Options {
    pub(crate) direction: Direction,
    pub(crate) order: Order,
    pub(crate) float_order: Option<FloatOrder>,
    pub(crate) bits: Option<std::ops::Range<u32>>,
    length: Option<Array>,
    pub(crate) key_length: Option<Array>,
    pub(crate) right_length: Option<Array>,
    pub(crate) or_fewer: bool,
    pub(crate) skip_nans: bool,
    pub(crate) onto_output: bool,
    pub(crate) correction: u32,
    pub(crate) heads: Option<Array>,
    pub(crate) combine: *const upsweep_function,
    cuts: Cuts,
    right_cuts: Cuts,
    pub(crate) initial: *const c_void,
    pub(crate) identity: *const c_void,
}

/// An array's rows or offsets, if it has either.
struct Cuts {
    rows: Option<Pitched>,
    offsets: Option<Array>,
}

impl Cuts {
    fn new(
        call: &Call,
        rows: Option<&upsweep_rows>,
        (name, offsets): (&'static str, Option<&upsweep_array>),
    ) -> Result<Self> {
        let rows = rows.map(|rows| rows.scaled(1)).transpose()?;
        Ok(Self { rows, offsets: call.optional_input(name, offsets)? })
    }

    fn segments(&self) -> Option<Segments<'_>> {
        let offsets =
            self.offsets.as_ref().map(|offsets| Segments::dynamic_offsets(offsets.view()));
        offsets.or(self.rows.map(Segments::from))
    }
}

impl GivenOptions {
    pub(crate) fn check(self, call: &Call, takes: &[Takes]) -> Result<Options> {
        // SAFETY: every field may be zero, and the caller gives the size.
        let given = unsafe { sized("options", self.0) }?;
        let has_bits = given.first_bit != 0 || given.end_bit != 0;
        let fields = [
            ("backward", Takes::Backward, given.backward != 0),
            ("descending", Takes::Descending, given.descending != 0),
            ("total_order", Takes::FloatOrder, given.total_order != 0),
            ("nan_last", Takes::FloatOrder, given.nan_last != 0),
            ("nan_first", Takes::FloatOrder, given.nan_first != 0),
            ("bits", Takes::Bits, has_bits),
            ("initial", Takes::Initial, !given.initial.is_null()),
            ("length", Takes::Length, given.length.is_some()),
            ("key_length", Takes::KeyLength, given.key_length.is_some()),
            ("right_length", Takes::RightInput, given.right_length.is_some()),
            ("right_rows", Takes::RightInput, given.right_rows.is_some()),
            ("right_offsets", Takes::RightInput, given.right_offsets.is_some()),
            ("or_fewer", Takes::OrFewer, given.or_fewer != 0),
            ("skip_nans", Takes::SkipNans, given.skip_nans != 0),
            ("onto_output", Takes::OntoOutput, given.onto_output != 0),
            ("correction", Takes::Correction, given.correction != 0),
            ("rows", Takes::Segments, given.rows.is_some()),
            ("offsets", Takes::Offsets, given.offsets.is_some()),
            ("heads", Takes::Heads, given.heads.is_some()),
            ("combine", Takes::Operator, !given.combine.is_null()),
            ("identity", Takes::Operator, !given.identity.is_null()),
        ];
        if let Some((name, ..)) = fields
            .iter()
            .find(|(_, kind, is_set)| *is_set && !takes.iter().any(|it| it.includes(*kind)))
        {
            return Err(Failure::invalid(name, "is no option of this call"));
        }
        let cuts = [given.rows.is_some(), given.offsets.is_some(), given.heads.is_some()];
        if cuts.into_iter().filter(|&is_set| is_set).count() > 1 {
            return Err(Failure::invalid("options", "may set only one of rows, offsets and heads"));
        }
        let right_cuts = [given.right_rows.is_some(), given.right_offsets.is_some()];
        if right_cuts == [true; 2] || right_cuts.contains(&true) && !cuts.contains(&true) {
            let problem =
                "may set only one of right_rows and right_offsets, beside rows or offsets";
            return Err(Failure::invalid("options", problem));
        }
        let float_order = match [given.total_order, given.nan_last, given.nan_first] {
            [0, 0, 0] => None,
            [_, 0, 0] => Some(FloatOrder::Total),
            [0, _, 0] => Some(FloatOrder::NanLast),
            [0, 0, _] => Some(FloatOrder::NanFirst),
            _ => {
                let problem = "may set only one of total_order, nan_last and nan_first";
                return Err(Failure::invalid("options", problem));
            }
        };
        Ok(Options {
            direction: if given.backward != 0 { Direction::Backward } else { Direction::Forward },
            order: if given.descending != 0 { Order::Descending } else { Order::Ascending },
            float_order,
            bits: has_bits.then(|| given.first_bit.into()..given.end_bit.into()),
            length: call.optional_input("length", given.length)?,
            key_length: call.optional_input("key_length", given.key_length)?,
            right_length: call.optional_input("right_length", given.right_length)?,
            or_fewer: given.or_fewer != 0,
            skip_nans: given.skip_nans != 0,
            onto_output: given.onto_output != 0,
            correction: given.correction,
            heads: call.optional_input("heads", given.heads)?,
            combine: given.combine,
            cuts: Cuts::new(call, given.rows, ("offsets", given.offsets))?,
            right_cuts: Cuts::new(call, given.right_rows, ("right_offsets", given.right_offsets))?,
            initial: given.initial,
            identity: given.identity,
        })
    }
}

impl Options {
    pub(crate) fn length(&self) -> Option<AnyView<'_>> {
        self.length.as_ref().map(Array::view)
    }

    pub(crate) fn segments(&self) -> Option<Segments<'_>> {
        self.cuts.segments()
    }

    pub(crate) fn offsets(&self) -> Option<AnyView<'_>> {
        self.cuts.offsets.as_ref().map(Array::view)
    }

    pub(crate) fn right_segments(&self) -> Option<Segments<'_>> {
        self.right_cuts.segments()
    }
}
