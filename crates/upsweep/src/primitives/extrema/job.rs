//! The untyped entry of argmin and argmax, and its job.

use super::{Options, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::Result;
use crate::base::element::{with_word, write_index};
use crate::base::error::check_length;
use crate::base::key_map::KeyMap;
use crate::base::length::Length;
use crate::base::order::Order;
use crate::parts::chunks::Footprint;
use crate::primitives::select::job::{Selected, top_k};
use crate::primitives::select::{self, steps::first_of_least};
use crate::runtime::{AnyView, AnyViewMut, Job, Stream};

const ITEMS_PER_WORKER: usize = 1 << 17;

/// Where the key lies that comes first in `order`: [`argmin_into`](super::argmin_into) if that is
/// ascending, and [`argmax_into`](super::argmax_into) if not.
pub fn extremum(
    stream: &Stream,
    keys: AnyView,
    index: AnyViewMut,
    order: Order,
    options: Options,
) -> Result<()> {
    // A selection also takes segments, and host arrays that do not fit.
    if options.segments.is_some()
        || Footprint::of(keys.len()).input(keys).split(stream, options.length, None)?.is_some()
    {
        let each = select::Options::new(order).float_order(options.float_order);
        let each = options.segments.into_iter().fold(each, select::Options::segments);
        let selected = Selected { indices: Some(index), ..Selected::default() };
        return top_k(stream, keys, 1, selected, each.dynamic_length(options.length.0).or_fewer());
    }
    check_length("index", index.len(), 1)?;
    let (key, index_bytes) =
        (keys.item().number("keys")?, index.item().index_up_to("index", keys.len())?);
    let (length, stored) = options.length.resolve(keys.len())?;
    let map = KeyMap::new(key, order, options.float_order);
    let job = Extremum { map, length, key_bytes: key.size(), index_bytes };
    stream.submit(job, [keys.to_read("keys"), index.into_write("index"), stored])
}

pub(super) struct Extremum {
    pub map: KeyMap,
    pub length: Length,
    pub key_bytes: usize,
    pub index_bytes: usize,
}

impl Job<3> for Extremum {
    const NAME: &str = "argmin or argmax";

    fn run_on_cpu(&self, cpu: &mut Cpu, [keys, index, stored]: [HostArray; 3]) -> Result<()> {
        let len = self.length.read(stored.read());
        let team = cpu.team(cpu.workers(len / ITEMS_PER_WORKER));
        let found = with_word!(self.key_bytes, W => {
            first_of_least(cpu.simd, team, self.map, &keys.read::<W>()[..len])
        });
        write_index(index.write(), self.index_bytes, 0, found.unwrap_or(usize::MAX));
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [keys, index, stored]: [Address; 3]) -> Result<()> {
        // SAFETY: the keys and the one index have the widths that the job records.
        unsafe { cuda::find(gpu, self, [keys, index], DeviceLength::new(self.length, stored)) }
    }
}
