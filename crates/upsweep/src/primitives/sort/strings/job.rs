//! The string sort's untyped entry, and its job.

use super::{cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::error::check_length;
use crate::base::key_map::KeyMap;
use crate::base::order::{FloatOrder, Order};
use crate::base::{ElementType, Error, Result};
use crate::primitives::sort::{Payload, SortPlan};
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream, View};

/// [`sort::strings`](super::strings). With a `terminator` it is
/// [`sort::terminated_strings`](super::terminated_strings), whose starts are the `offsets`.
pub fn sort_strings(
    stream: &Stream,
    bytes: View<u8>,
    terminator: Option<u8>,
    offsets: AnyView,
    indices: AnyViewMut,
    order: Order,
) -> Result<()> {
    let (name, count) = (if terminator.is_some() { "starts" } else { "offsets" }, indices.len());
    check_length(name, offsets.len(), count + usize::from(terminator.is_none()))?;
    if u32::try_from(count).is_err() {
        let problem = format!("has length {count}, but the most strings are 2^32 - 1");
        return Err(Error::invalid("indices", problem));
    }
    stream.refuse_capture("a string sort")?;
    let job = StringSort {
        count,
        byte_count: bytes.len(),
        terminator,
        order,
        offset_bytes: offsets.item().index_into(name, bytes.len())?,
        index_bytes: indices.item().index_up_to("indices", count.saturating_sub(1))?,
    };
    stream.submit(
        job,
        [Operand::read("bytes", bytes), offsets.to_read(name), indices.into_write("indices")],
    )?;
    stream.synchronize()
}

/// A string sort without its types and arrays.
pub(super) struct StringSort {
    pub count: usize,
    pub byte_count: usize,
    pub terminator: Option<u8>,
    pub order: Order,
    pub offset_bytes: usize,
    pub index_bytes: usize,
}

/// The radix sort of `u64` keys, each with the `u32` number of its string.
pub(super) fn key_plan(order: Order) -> Result<SortPlan> {
    let map = KeyMap::new(ElementType::U64, order, FloatOrder::default());
    Ok(SortPlan {
        keys_lie_far_apart: false,
        key_bytes: size_of::<u64>(),
        map,
        payload: Payload::Values { bytes: size_of::<u32>() },
    })
}

impl Job<3> for StringSort {
    const NAME: &str = "string sort";

    fn run_on_cpu(&self, cpu: &mut Cpu, [bytes, offsets, indices]: [HostArray; 3]) -> Result<()> {
        match self.offset_bytes {
            4 => cpu::sort::<u32>(cpu, self, bytes.read(), offsets.read(), indices.write()),
            _ => cpu::sort::<u64>(cpu, self, bytes.read(), offsets.read(), indices.write()),
        }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 3]) -> Result<()> {
        // SAFETY: the operands have the lengths and widths that the job records.
        unsafe { cuda::sort(gpu, self, operands) }
    }
}
