//! Suffix arrays, the Burrows-Wheeler transform, move-to-front, and compression, up to
//! [`.bz2` files](bzip2).
//!
//! ```
//! use upsweep::Device;
//! use upsweep::text::{self, BwtOrder};
//!
//! let stream = Device::best().stream()?;
//!
//! let mut suffixes = [0u32; 6];
//! text::suffix_array(&stream, b"banana", &mut suffixes)?;
//! assert_eq!(suffixes, [5, 3, 1, 0, 4, 2]);
//!
//! let (mut transformed, mut restored) = ([0; 6], [0; 6]);
//! let index = text::bwt(&stream, b"banana", &mut transformed, BwtOrder::Suffixes)?;
//! assert_eq!((&transformed, index), (b"nnbaaa", 3));
//! text::inverse_bwt(&stream, &transformed, index, &mut restored, BwtOrder::Suffixes)?;
//! assert_eq!(&restored, b"banana");
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! A text is any bytes, up to [`MOST_BYTES`]. Results are the same on every device. Move-to-front
//! and its inverse only queue work, and can be captured; the other calls wait.

mod bits;
pub mod bzip2;
mod checksum;
mod compress;
mod inverse_bwt;
mod mtf;
pub(crate) mod suffix;
#[cfg(test)]
mod testing;
mod texts;

pub use self::compress::{Compressed, compress, compress_bare, decompress};
pub use self::inverse_bwt::inverse_bwt;
pub use self::mtf::{inverse_move_to_front, move_to_front};
pub use self::suffix::{BwtOrder, bwt, suffix_array};
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{KernelSpec, Target};
use crate::base::error::check_length;
use crate::base::{Error, Result};

/// The longest text.
pub const MOST_BYTES: usize = (1 << 31) - 1;

/// Checks an input, and the output that must be as long. Each is a name and a length.
fn check_lengths((name, len): (&'static str, usize), output: (&'static str, usize)) -> Result<()> {
    if len > MOST_BYTES {
        return Err(Error::invalid(name, format!("has {len} bytes; the most is {MOST_BYTES}")));
    }
    check_length(output.0, output.1, len)
}

pub(crate) fn kernels(target: Target, _: Coverage) -> Vec<KernelSpec> {
    let lists = [
        suffix::cuda::kernels,
        inverse_bwt::cuda::kernels,
        mtf::cuda::kernels,
        checksum::kernels,
        compress::cuda::kernels,
        bzip2::cuda::kernels,
    ];
    lists.into_iter().flat_map(|kernels| kernels(target)).collect()
}
