//! Where the least or the greatest key first occurs.
//!
//! ```
//! use upsweep::Device;
//! use upsweep::extrema::{self, Options};
//!
//! let (stream, keys) = (Device::best().stream()?, [f32::NAN, 7.0, -1.0, 7.0]);
//! assert_eq!(extrema::argmin(&stream, &keys, Options::default())?, Some(2));
//! assert_eq!(extrema::argmax(&stream, &keys, Options::default())?, Some(1));
//!
//! let mut index = stream.zeros::<u32>(1)?;
//! extrema::argmin_into(&stream, &keys, &mut index, Options::default())?;
//! assert_eq!(index.to_vec()?, [2]);
//! extrema::argmax_into(&stream, &keys, &mut index, Options::default())?;
//! assert_eq!(index.to_vec()?, [1]);
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! That key is the one that [`Op::Min`](crate::Op::Min) or [`Op::Max`](crate::Op::Max) gives: a NaN
//! loses to any number, and -0 is less than +0. Results are the same on every device.

mod cpu;
pub(crate) mod cuda;
#[cfg(test)]
mod tests;

use crate::cpu::Cpu;
use crate::cuda::{Address, DeviceLength, Gpu};
use crate::element::{Word, write_index};
use crate::error::{check_index, check_length};
use crate::runtime::{Job, Length, Operand};
use crate::sort::{FloatOrder, KeyMap, Order};
use crate::{Element, Index, Result, Stream, View, ViewMut};

crate::options::length_options!();

/// Waits, and gives the index of the first least key, if there are keys. The [module](self) has an
/// example.
pub fn argmin<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    options: Options<'a>,
) -> Result<Option<usize>> {
    wait_for(stream, keys.into(), options, Order::Ascending)
}

/// [`argmin`], for the greatest.
pub fn argmax<'a, K: Element>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    options: Options<'a>,
) -> Result<Option<usize>> {
    wait_for(stream, keys.into(), options, Order::Descending)
}

/// [`argmin`], into an array of one. Without keys, that gets the type's greatest value; with `u32`
/// there are fewer than 2^32. The call only queues work, and can be captured.
pub fn argmin_into<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    index: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<()> {
    find_first(stream, keys.into(), index.into(), options, Order::Ascending)
}

/// [`argmin_into`], for the greatest.
pub fn argmax_into<'a, K: Element, I: Index>(
    stream: &Stream,
    keys: impl Into<View<'a, K>>,
    index: impl Into<ViewMut<'a, I>>,
    options: Options<'a>,
) -> Result<()> {
    find_first(stream, keys.into(), index.into(), options, Order::Descending)
}

fn wait_for<K: Element>(
    stream: &Stream,
    keys: View<K>,
    options: Options,
    order: Order,
) -> Result<Option<usize>> {
    let mut index = [0u64];
    find_first(stream, keys, (&mut index).into(), options, order)?;
    Ok((index != [u64::MAX]).then_some(index[0] as usize))
}

fn find_first<K: Element, I: Index>(
    stream: &Stream,
    keys: View<K>,
    index: ViewMut<I>,
    options: Options,
    order: Order,
) -> Result<()> {
    check_length("index", index.len(), 1)?;
    check_index::<I>("index", keys.len())?;
    let (length, stored) = options.length.resolve(keys.len())?;
    let mut map = KeyMap::new(K::TYPE, order, FloatOrder::NanGreatest, None)?;
    let nans = 2 * KeyMap::negative_nans(K::TYPE);
    if order == Order::Descending {
        // There they would come first.
        map.offset = map.offset.wrapping_sub(nans);
    }
    let ranking = Ranking { map, of_nan: K::TYPE.all_ones() - nans.saturating_sub(1) };
    let job = Extremum { ranking, length, key_bytes: size_of::<K>(), index_bytes: size_of::<I>() };
    stream.submit(job, [Operand::read("keys", keys), Operand::write("index", index), stored])
}

/// Maps a key to a word that is less the better the key is, and the same for all NaNs.
#[derive(Clone, Copy, bytemuck::NoUninit)]
#[repr(C)]
struct Ranking {
    map: KeyMap,
    of_nan: u64,
}

impl Ranking {
    #[inline(always)]
    fn rank<W: Word>(&self, key: W) -> W {
        self.map.image(key).min(W::from_low_bits(self.of_nan))
    }
}

struct Extremum {
    ranking: Ranking,
    length: Length,
    key_bytes: usize,
    index_bytes: usize,
}

impl Job<3> for Extremum {
    const NAME: &str = "argmin or argmax";

    unsafe fn run_on_cpu(&self, cpu: &mut Cpu, [keys, index, stored]: [*mut u8; 3]) -> Result<()> {
        // SAFETY: the operands are those that the job was made for.
        unsafe {
            write_index(
                index,
                self.index_bytes,
                0,
                cpu::find(cpu, self, keys, self.length.read(stored)),
            )
        };
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [keys, index, stored]: [Address; 3]) -> Result<()> {
        // SAFETY: as above.
        unsafe { cuda::find(gpu, self, [keys, index], DeviceLength::new(self.length, stored)) }
    }
}
