//! The search's untyped entry, and its job.

use super::{Options, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::element::with_word;
use crate::base::error::check_length;
use crate::base::key_map::KeyMap;
use crate::base::length::Length;
use crate::base::{Error, Result};
use crate::parts::chunks::{Footprint, Resident};
use crate::parts::segments::SegmentQueries;
use crate::runtime::{AnyView, AnyViewMut, Job, Stream};

/// Where a [`search`] puts a needle among the keys that equal it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Before them.
    Lower,
    /// After them.
    Upper,
}

/// [`lower_bound`](super::lower_bound) or [`upper_bound`](super::upper_bound).
pub fn search(
    stream: &Stream,
    keys: AnyView,
    needles: AnyView,
    mut places: AnyViewMut,
    bound: Bound,
    options: Options,
) -> Result<()> {
    let key = keys.item().number("keys")?;
    needles.item().like("needles", "keys", keys.item())?;
    check_length("places", places.len(), needles.len())?;
    let (length, stored) = options.length.resolve(needles.len())?;
    let (key_length, stored_keys) = options.key_length.resolve(keys.len())?;
    if key_length.is_stored() && options.segments.is_some() {
        return Err(Error::invalid("key_length", "cannot be combined with segments"));
    }
    let (queries, offsets) =
        SegmentQueries::new(options.segments, keys.len(), ("needles", needles.len()))?;
    let job = Search {
        map: KeyMap::new(key, options.order, options.float_order),
        key_bytes: key.size(),
        index_bytes: places.item().index_up_to("places", queries.segmentation.longest)?,
        passes_equal: bound == Bound::Upper,
        queries,
        length,
        key_length,
    };
    let footprint = Footprint::of(needles.len()).resident(keys).input(needles).output(&places);
    if options.segments.is_none()
        && let Some(chunks) = footprint.split(stream, options.length, None)?
    {
        let (keys, options) = (Resident::new(stream, keys)?, options.dynamic_length(None));
        return chunks.for_each(stream, &[needles], &mut |range, own| {
            search(stream, keys.view(), own[0], places.part(range)?, bound, options)
        });
    }
    let (keys, needles) = (keys.to_read("keys"), needles.to_read("needles"));
    let places = places.into_write_up_to("places", length);
    stream.submit(job, [keys, needles, places, offsets, stored, stored_keys])
}

pub(super) struct Search {
    pub map: KeyMap,
    pub key_bytes: usize,
    pub index_bytes: usize,
    pub passes_equal: bool,
    pub queries: SegmentQueries,
    pub length: Length,
    pub key_length: Length,
}

impl Job<6> for Search {
    const NAME: &str = "search";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [keys, needles, places, offsets, stored, stored_keys]: [HostArray; 6],
    ) -> Result<()> {
        let segments = self.queries.segmentation.on_host(offsets.read())?;
        let (key_count, count) =
            (self.key_length.read(stored_keys.read()), self.length.read(stored.read()));
        with_word!(self.key_bytes, W => {
            let (keys, needles) = (&keys.read::<W>()[..key_count], &needles.read()[..count]);
            cpu::search(cpu, self, segments, [keys, needles], places.write())
        });
        Ok(())
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [arrays @ .., stored, stored_keys]: [Address; 6],
    ) -> Result<()> {
        let lengths = [
            DeviceLength::new(self.key_length, stored_keys),
            DeviceLength::new(self.length, stored),
        ];
        // SAFETY: the arrays have the widths and lengths that the job records.
        unsafe { cuda::search(gpu, self, arrays, lengths) }
    }
}
