//! Move-to-front and its inverse. Both go through pieces of the input side by side, having found
//! the list that each piece starts with from what the earlier ones do to any list.

pub(super) mod cpu;
pub(super) mod cuda;
mod job;
#[cfg(test)]
mod tests;

use self::job::submit;
use crate::base::Result;
use crate::runtime::{Stream, View, ViewMut};

/// Replaces each byte by its position in a list that starts as 0 to 255, and then moves it to the
/// front of that list.
///
/// ```
/// let stream = upsweep::Device::best().stream()?;
/// let (mut positions, mut restored) = ([0; 6], [0; 6]);
/// upsweep::text::move_to_front(&stream, b"banana", &mut positions)?;
/// assert_eq!(positions, [98, 98, 110, 1, 1, 1]);
/// upsweep::text::inverse_move_to_front(&stream, &positions, &mut restored)?;
/// assert_eq!(&restored, b"banana");
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn move_to_front<'a>(
    stream: &Stream,
    input: impl Into<View<'a, u8>>,
    output: impl Into<ViewMut<'a, u8>>,
) -> Result<()> {
    submit(stream, input.into(), output.into(), false)
}

/// Undoes [`move_to_front`].
pub fn inverse_move_to_front<'a>(
    stream: &Stream,
    input: impl Into<View<'a, u8>>,
    output: impl Into<ViewMut<'a, u8>>,
) -> Result<()> {
    submit(stream, input.into(), output.into(), true)
}
