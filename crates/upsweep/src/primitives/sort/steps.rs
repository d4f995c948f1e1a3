//! Sorts as steps of another algorithm's job.

use super::{Arrays, Payload, SortPlan, cpu, cuda};
use crate::backend::cpu::Cpu;
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::Result;
use crate::base::key_map::KeyMap;
use crate::base::length::Length;
use crate::parts::segments::{Cuts, Segmentation};

fn plan(key_bytes: usize, map: KeyMap, payload: Payload) -> SortPlan {
    SortPlan { key_bytes, map, payload, keys_lie_far_apart: false }
}

/// Queues a stable sort, in place, of each of `count` dense rows of `width` keys. Any `values` are
/// `u32`s that move with them.
///
/// # Safety
/// The arrays hold that many items.
pub(crate) unsafe fn sort_rows(
    gpu: &mut Gpu,
    (keys, key_bytes, map): (Address, usize, KeyMap),
    values: Option<Address>,
    [count, width]: [usize; 2],
) -> Result<()> {
    let payload = values.map_or(Payload::None, |_| Payload::Values { bytes: size_of::<u32>() });
    let (plan, values, len) = (plan(key_bytes, map, payload), values.unwrap_or(0), count * width);
    let arrays = Arrays { keys, sorted_keys: keys, values, sorted_values: values };
    let length = DeviceLength::new(Length { capacity: len, stored_bytes: 0 }, 0);
    let rows =
        Segmentation { count, len, longest: width, cuts: Cuts::Rows { width, pitch: width } };
    // SAFETY: the caller's contract.
    gpu.step(|gpu| unsafe {
        match count {
            1 => cuda::sort(gpu, &plan, arrays, length),
            _ => cuda::sort_segments(gpu, &plan, arrays, length, rows, 0),
        }
    })
}

/// Writes the argsort of each segment of `keys` to the same places of `indices`. `offsets` is the
/// operand that came with the segments.
pub(crate) fn rank_segments(
    cpu: &mut Cpu,
    (keys, key_bytes, map): (&[u8], usize, KeyMap),
    (segments, offsets): (Segmentation, &[u8]),
    indices: &mut [u32],
) -> Result<()> {
    assert!(keys.len() >= segments.len * key_bytes && indices.len() >= segments.len);
    assert!(keys.as_ptr().addr().is_multiple_of(key_bytes));
    let plan = plan(key_bytes, map, Payload::Indices { bytes: size_of::<u32>() });
    let arrays = Arrays {
        keys: keys.as_ptr().cast_mut(),
        sorted_keys: std::ptr::null_mut(),
        values: std::ptr::null_mut(),
        sorted_values: indices.as_mut_ptr().cast(),
    };
    // SAFETY: both arrays are long enough and aligned, and an argsort only reads its keys.
    unsafe { cpu::sort_segments(&mut cpu.step(), &plan, arrays, segments, offsets) }
}

/// An array that a sort reads, and where it goes. Either both keys and values stay in place, or neither.
#[derive(Clone, Copy)]
pub(crate) struct Moved<P> {
    pub bytes: usize,
    pub from: P,
    pub to: P,
}

impl<P: Copy> Moved<P> {
    pub fn in_place(bytes: usize, items: P) -> Self {
        Self { bytes, from: items, to: items }
    }
}

fn of_words<P: Copy>(keys: Moved<P>, values: Option<Moved<P>>, null: P) -> (SortPlan, Arrays<P>) {
    let payload = values.map_or(Payload::None, |it| Payload::Values { bytes: it.bytes });
    let Moved { from: values, to: sorted_values, .. } = values.unwrap_or(Moved::in_place(0, null));
    let arrays = Arrays { keys: keys.from, sorted_keys: keys.to, values, sorted_values };
    (plan(keys.bytes, KeyMap::identity(keys.bytes), payload), arrays)
}

/// Queues a stable sort of unsigned words.
///
/// # Safety
/// The arrays hold `length.capacity` items of their sizes.
pub(crate) unsafe fn sort_words_on_gpu(
    gpu: &mut Gpu,
    keys: Moved<Address>,
    values: Option<Moved<Address>>,
    length: DeviceLength,
) -> Result<()> {
    let (plan, arrays) = of_words(keys, values, 0);
    // SAFETY: the plan has the arrays' sizes.
    gpu.step(|gpu| unsafe { cuda::sort(gpu, &plan, arrays, length) })
}

/// A stable sort of unsigned words.
///
/// # Safety
/// The arrays hold `len` items of their sizes, and the keys are aligned.
pub(crate) unsafe fn sort_words_on_cpu(
    cpu: &mut Cpu,
    keys: Moved<*mut u8>,
    values: Option<Moved<*mut u8>>,
    len: usize,
) -> Result<()> {
    let (plan, arrays) = of_words(keys, values, std::ptr::null_mut());
    // SAFETY: the plan has the arrays' sizes.
    unsafe { cpu::sort(&mut cpu.step(), &plan, arrays, len) }
}
