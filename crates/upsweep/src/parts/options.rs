//! The option that most algorithms share: a length that is stored on the device.

use crate::base::Result;
use crate::base::error::check_length;
use crate::base::length::Length;
use crate::runtime::{AnyView, Operand};

/// The array of one count that says how many items a call takes, unless it takes all.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LengthSource<'a>(pub Option<AnyView<'a>>);

impl<'a> LengthSource<'a> {
    /// The length of a call on `capacity` items, and the operand that holds it.
    #[inline]
    pub fn resolve(self, capacity: usize) -> Result<(Length, Operand<'a>)> {
        let Some(count) = self.0 else {
            return Ok((Length { capacity, stored_bytes: 0 }, Operand::ABSENT));
        };
        check_length("length", count.len(), 1)?;
        let stored_bytes = count.item().index("length")?.size();
        Ok((Length { capacity, stored_bytes }, count.to_read("length")))
    }
}

/// Defines the setters of an options type's `LengthSource`, which counts `$what`.
macro_rules! length_option {
    ($what:literal) => {
        $crate::parts::options::length_option!($what, length, dynamic_length);
    };
    ($what:literal, $field:ident, $dynamic:ident) => {
        #[doc = concat!("Takes only the first `count[0]` ", $what, ", or all if there are fewer,")]
        /// and leaves the rest of the outputs as they are. The count is read as unsigned when the
        /// call runs, so it can stay on the device. [`map::Options`](crate::map::Options) has an
        /// example.
        pub fn $field<I: $crate::base::Index>(
            self,
            count: impl Into<$crate::runtime::View<'a, I>>,
        ) -> Self {
            self.$dynamic(Some($crate::runtime::AnyView::new(count)))
        }

        #[doc = concat!("[`Self::", stringify!($field), "`] for a [dynamic](crate::dynamic) call.")]
        /// `None` takes all.
        pub fn $dynamic(self, count: Option<$crate::runtime::AnyView<'a>>) -> Self {
            let mut options = self;
            options.$field = $crate::parts::options::LengthSource(count);
            options
        }
    };
}
pub(crate) use length_option;

/// How much of the input to take: by default, all.
///
/// ```
/// # use upsweep::histogram;
/// # let stream = upsweep::Device::best().stream()?;
/// let (mut counts, first_two) = ([0u32; 2], histogram::Options::default().length(&[2u32]));
/// histogram::count(&stream, &[1u8, 1, 0], &mut counts, first_two)?;
/// assert_eq!(counts, [0, 2]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub(crate) length: LengthSource<'a>,
}

impl<'a> Options<'a> {
    length_option!("items");
}
