//! The merge sort's untyped entry, its job, and the inner loops that a comparison brings.

use std::alloc::Layout;
use std::slice;

use bytemuck::{Pod, bytes_of, bytes_of_mut};

use super::{cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray, fallible};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::length::Length;
use crate::base::order::{FloatOrder, Order};
use crate::base::{Error, Result};
use crate::parts::function::{BoundFunction, Function, OverBytes};
use crate::primitives::sort::{Options, Payload};
use crate::runtime::{AnyViewMut, Job, Operand, Stream};

/// A tile of larger keys would not fit the oldest card's shared memory.
const MOST_KEY_BYTES: usize = 256;

/// [`sort::keys_by`](super::keys_by), or with `values` [`sort::pairs_by`](super::pairs_by). The
/// comparison writes one byte.
pub fn sort_by(
    stream: &Stream,
    keys: AnyViewMut,
    values: Option<AnyViewMut>,
    less: Function,
    options: Options,
) -> Result<()> {
    Payload::values(values.as_ref().map(|it| (it.item(), it.len())), keys.len())?;
    keys.item().at_most("keys", MOST_KEY_BYTES)?;
    let unfit = [
        ("bits", options.bits.is_some()),
        ("float_order", options.float_order != FloatOrder::default()),
        ("segments", options.segments.is_some()),
    ];
    if let Some((option, _)) = unfit.into_iter().find(|&(_, is_set)| is_set) {
        return Err(Error::invalid(option, "cannot be set for a sort by a comparison"));
    }
    let (length, count) = options.length.resolve(keys.len())?;
    let job = MergeSort {
        less: less.bind(stream)?,
        key: keys.item().layout(),
        value: values.as_ref().map_or(Layout::new::<()>(), |values| values.item().layout()),
        order: options.order,
        length,
    };
    let values = values.map_or(Operand::ABSENT, |values| values.into_update("values"));
    stream.submit(job, [keys.into_update("keys"), values, count])
}

pub(crate) struct MergeSort {
    less: BoundFunction<SortLoop>,
    key: Layout,
    /// Of no bytes for bare keys.
    value: Layout,
    order: Order,
    length: Length,
}

impl Job<3> for MergeSort {
    const NAME: &str = "merge sort";

    fn run_on_cpu(&self, cpu: &mut Cpu, [keys, values, count]: [HostArray; 3]) -> Result<()> {
        let len = self.length.read(count.read());
        let arrays = [keys.address(len * self.key.size()), values.address(len * self.value.size())];
        // SAFETY: the arrays have `len` items of the layouts that the loop was bound with.
        unsafe { (self.less.inner_loop)(self, cpu, arrays, len) }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [keys, values, count]: [Address; 3]) -> Result<()> {
        let (snippet, layouts) = (self.less.code.snippet()?, [self.key, self.value]);
        let variant = cuda::Variant::new(gpu.target, snippet, layouts, self.order);
        // SAFETY: the arrays have the variant's layouts, and whoever added the snippet vouches for it.
        unsafe { cuda::sort(gpu, &variant, keys, values, DeviceLength::new(self.length, count)) }
    }
}

/// The whole sort of so many keys and values, which must have the job's layouts.
pub(crate) type SortLoop = unsafe fn(&MergeSort, &mut Cpu, [*mut u8; 2], usize) -> Result<()>;

/// `V` is `()` for bare keys.
pub(super) unsafe fn sort_loop<K: Pod, V: Pod, F: Fn(K, K) -> bool + Sync + 'static>(
    job: &MergeSort,
    cpu: &mut Cpu,
    [keys, values]: [*mut u8; 2],
    len: usize,
) -> Result<()> {
    let (items, less) = (cpu::Items::<K, V>::new(keys, values), job.less.code.closure::<F>());
    // SAFETY: a typed function is only bound to arrays of its `K` and `V`.
    unsafe {
        match job.order {
            Order::Ascending => cpu::sort(cpu, items, len, less),
            Order::Descending => cpu::sort(cpu, items, len, &|a, b| less(b, a)),
        }
    }
}

/// Sorts copies of the keys, padded to one of three sizes, and then moves the values by where their
/// keys came from. So the sort is not compiled for each pair of sizes.
pub(crate) unsafe fn sort_bytes_loop<F: OverBytes>(
    job: &MergeSort,
    cpu: &mut Cpu,
    arrays: [*mut u8; 2],
    len: usize,
) -> Result<()> {
    let [keys, values] = [(arrays[0], job.key), (arrays[1], job.value)].map(|(array, item)| {
        match len * item.size() {
            0 => &mut [][..],
            // SAFETY: an array with any bytes is present, has so many, and is this job's alone.
            bytes => unsafe { slice::from_raw_parts_mut(array, bytes) },
        }
    });
    match job.key.size() {
        ..=8 => sort_padded::<u64, F>(job, cpu, keys, values),
        9..=32 => sort_padded::<[u128; 2], F>(job, cpu, keys, values),
        _ => sort_padded::<[u128; MOST_KEY_BYTES / 16], F>(job, cpu, keys, values),
    }
}

fn sort_padded<K: Pod, F: OverBytes>(
    job: &MergeSort,
    cpu: &mut Cpu,
    keys: &mut [u8],
    values: &mut [u8],
) -> Result<()> {
    let (function, size, value_size) =
        (job.less.code.closure::<F>(), job.key.size(), job.value.size());
    let less = |a: K, b: K| {
        let (a, b) = if job.order == Order::Ascending { (a, b) } else { (b, a) };
        let mut is_less = [0];
        function(&bytes_of(&a)[..size], &bytes_of(&b)[..size], &mut is_less);
        is_less != [0]
    };
    let len = keys.len() / size;
    let (mut padded, mut origins) = (fallible::zeros::<K>(len)?, fallible::collect(0..len)?);
    let unsorted = fallible::collect(values.iter().copied())?;
    for (slot, key) in padded.iter_mut().zip(keys.chunks_exact(size)) {
        bytes_of_mut(slot)[..size].copy_from_slice(key);
    }
    let items =
        cpu::Items::<K, usize>::new(padded.as_mut_ptr().cast(), origins.as_mut_ptr().cast());
    // SAFETY: both vectors have `len` items of these types, and are not otherwise used meanwhile.
    unsafe { cpu::sort(cpu, items, len, &less) }?;
    for (place, (slot, origin)) in padded.iter().zip(origins).enumerate() {
        keys[place * size..][..size].copy_from_slice(&bytes_of(slot)[..size]);
        values[place * value_size..][..value_size]
            .copy_from_slice(&unsorted[origin * value_size..][..value_size]);
    }
    Ok(())
}
