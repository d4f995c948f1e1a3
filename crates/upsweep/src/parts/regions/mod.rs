//! On a GPU, indices that lie all over a large array miss the cache at every move. So each tile of
//! them is first put in the order of 256 *regions* of the array (`deal.cu`). An algorithm's own kernel
//! then makes the moves region by region (`visit.cuh`), and what it has fetched goes back into the
//! indices' order (`restore.cu`).
//!
//! Indices that are ordered, or that name few places, are quicker directly. A sample tells which way
//! they go (`choose_way.cu`), and the other way's kernels find no items. The shapes and thresholds
//! here were chosen on an H200.

use bytemuck::Zeroable;

use crate::backend::cuda::{Address, DeviceLength, Gpu, KernelSpec, Source, Status, Target, embed};
use crate::base::length::Length;
use crate::base::mirror::Mirrored;
use crate::base::{Error, Result, mirrored};

static CHOOSE_WAY: Source =
    Source::new::<DeviceRegions>(c"regions_choose_way", embed!["choose_way.cu"]);
static DEAL: Source = Source::new::<DeviceRegions>(c"regions_deal", embed!["deal.cu"]);
static RESTORE: Source = Source::new::<DeviceRegions>(c"regions_restore", embed!["restore.cu"]);

const REGIONS: usize = 256;
const LINE_BYTES: usize = 64;
const TILE_THREADS: usize = 512;
const MOST_TILE_BLOCKS: u32 = 4096;
/// With one index for more of the array's bytes, too few would share a cache line.
const MOST_BYTES_PER_INDEX: usize = 16;

mirrored! {
    /// `Regions` of `regions.cuh`.
    pub(crate) struct DeviceRegions {
        indices: Address,
        items: Address,
        dealt_places: Address,
        dealt_items: Address,
        slots: Address,
        starts: Address,
        counts: Address,
        length: DeviceLength,
        bad_index: Status,
        least_count: u64,
        places_or_seed: u64,
        region_shift: u32,
        line_shift: u32,
        most_tiles: u32,
        cached_regions: u32,
    }
}

/// What the indices are for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Gather,
    /// Its items are dealt too, and equal indices keep their order.
    Scatter {
        item_bytes: usize,
    },
    /// The indices are keys, and their hashes ascend through the array.
    Lookup,
}

/// What the kernels are compiled for.
#[derive(Clone, Copy)]
pub(crate) struct Variant {
    pub target: Target,
    pub purpose: Purpose,
    pub index_bytes: usize,
}

impl Variant {
    fn place_bytes(self) -> usize {
        if self.purpose == Purpose::Lookup { self.index_bytes } else { size_of::<u32>() }
    }

    fn dealt_item_bytes(self) -> Option<usize> {
        if let Purpose::Scatter { item_bytes } = self.purpose { Some(item_bytes) } else { None }
    }

    fn tile_items(self) -> usize {
        let thread_bytes = if self.target.has_large_shared_memory() { 96 } else { 32 };
        thread_bytes / self.place_bytes() * TILE_THREADS
    }

    fn spec(self, source: &'static Source, threads: usize) -> KernelSpec {
        KernelSpec::new(source, self.target, threads)
            .number("HASHES", (self.purpose == Purpose::Lookup).into())
            .number("INDEX_BYTES", self.index_bytes)
            .number("TILE_ITEMS", self.tile_items())
    }

    /// The kernels that come before the visit.
    pub fn dealing_specs(self) -> [KernelSpec; 2] {
        let item_bytes = self.dealt_item_bytes().unwrap_or(size_of::<u32>());
        let cursor_bytes = TILE_THREADS / 32 * REGIONS * size_of::<u32>();
        let deal = self
            .spec(&DEAL, TILE_THREADS)
            .shared_bytes(self.tile_items() * item_bytes.max(self.place_bytes()) + cursor_bytes)
            .number("SCATTERS", self.dealt_item_bytes().is_some().into())
            .number("ITEM_BYTES", item_bytes)
            .number("BLOCKS_PER_SM", 2);
        [self.spec(&CHOOSE_WAY, 1024), deal]
    }

    /// A kernel that includes `visit.cuh`.
    pub fn visit_spec(self, source: &'static Source) -> KernelSpec {
        Self { index_bytes: self.place_bytes(), ..self }.spec(source, 512)
    }

    pub fn restore_spec(self, item_bytes: usize) -> KernelSpec {
        Self { index_bytes: self.place_bytes(), ..self }
            .spec(&RESTORE, TILE_THREADS)
            .shared_bytes(self.tile_items() * item_bytes)
            .number("ITEM_BYTES", item_bytes)
    }
}

/// The array that is visited.
#[derive(Clone, Copy)]
pub(crate) enum Visited {
    Items { len: usize, item_bytes: usize, bad_index: Status },
    Table { lines: usize, seed: u64 },
}

/// A call that may go by regions, with its scratch memory.
pub(crate) struct Regions {
    pub variant: Variant,
    pub on_device: DeviceRegions,
    /// The scratch memory that the caller has asked for.
    pub own_scratch: Address,
}

impl Regions {
    /// `None` if the call cannot gain, or if there is no memory for it and for `own_bytes` more. Only a
    /// scatter has `items`.
    pub fn prepare(
        gpu: &mut Gpu,
        variant: Variant,
        visited: Visited,
        [indices, items]: [Address; 2],
        length: DeviceLength,
        own_bytes: usize,
    ) -> Result<Option<Self>> {
        let count = length.capacity as usize;
        let (bytes, region_bytes) = match visited {
            Visited::Items { len, .. } if u32::try_from(len).is_err() => return Ok(None),
            Visited::Items { len, item_bytes, .. } => {
                (len * item_bytes, len.div_ceil(REGIONS).next_power_of_two() * item_bytes)
            }
            Visited::Table { lines, .. } => {
                (lines * LINE_BYTES, lines.div_ceil(REGIONS) * LINE_BYTES)
            }
        };
        let cached_regions = usable_cache_bytes(gpu) / region_bytes;
        let least_count = bytes.div_ceil(MOST_BYTES_PER_INDEX);
        let gains =
            count >= least_count && cached_regions > 0 && bytes > 4 * cached_regions * region_bytes;
        if !gains || u32::try_from(count).is_err() {
            return Ok(None);
        }

        let tiles = count.div_ceil(variant.tile_items());
        let item_bytes = variant.dealt_item_bytes();
        let scratch = gpu.scratch([
            own_bytes,
            count * variant.place_bytes(),
            count * item_bytes.unwrap_or(0),
            if item_bytes.is_some() { 0 } else { count * size_of::<u16>() },
            (REGIONS + 1) * tiles * size_of::<u16>(),
            size_of::<[u64; 3]>(),
        ]);
        let [own_scratch, dealt_places, dealt_items, slots, starts, counts] = match scratch {
            Err(Error::OutOfMemory { .. }) => return Ok(None),
            scratch => scratch?,
        };
        let (places_or_seed, bad_index, [region_shift, line_shift]) = match visited {
            Visited::Items { len, item_bytes, bad_index } => {
                let shifts = [region_bytes, LINE_BYTES].map(|bytes| (bytes / item_bytes).ilog2());
                (len as u64, bad_index, shifts)
            }
            Visited::Table { lines, seed } => {
                (seed, Status::zeroed(), [REGIONS, lines].map(|parts| u32::BITS - parts.ilog2()))
            }
        };
        let on_device = DeviceRegions {
            indices,
            items,
            dealt_places,
            dealt_items,
            slots,
            starts,
            counts,
            length,
            bad_index,
            least_count: least_count as u64,
            places_or_seed,
            region_shift,
            line_shift,
            most_tiles: tiles as u32,
            cached_regions: cached_regions as u32,
        };
        Ok(Some(Self { variant, on_device, own_scratch }))
    }

    /// A scatter's items, by their numbers among the dealt places.
    pub fn dealt_items(&self) -> Address {
        self.on_device.dealt_items
    }

    /// How many indices are left for the direct way: all, or none.
    pub fn direct_length(&self) -> DeviceLength {
        let capacity = self.on_device.length.capacity as usize;
        let length = Length { capacity, stored_bytes: size_of::<u64>() };
        DeviceLength::new(length, self.on_device.counts)
    }

    /// Queues the choice of a way, the deal, and the `visit` with its `arguments`.
    ///
    /// # Safety
    /// The indices, and a scatter's items, have the length, and the visit is safe for any place.
    pub unsafe fn visit<A: Mirrored>(
        &self,
        gpu: &Gpu,
        visit: KernelSpec,
        arguments: &A,
    ) -> Result<()> {
        let [choose_way, deal] = self.variant.dealing_specs();
        let [choose_way, deal, visit] = gpu.kernels([choose_way, deal, visit])?;
        // SAFETY: the scratch memory has each tile, and bad indices become no place.
        unsafe {
            gpu.launch(&choose_way, 1, &self.on_device)?;
            gpu.launch(&deal, self.tile_blocks(), &self.on_device)?;
            gpu.launch(&visit, visit.resident_blocks, arguments)
        }
    }

    /// Puts what the visit has written to `output` in the order of the indices.
    ///
    /// # Safety
    /// It has an item for each index, and the call is no scatter.
    pub unsafe fn restore(&self, gpu: &Gpu, output: Address, item_bytes: usize) -> Result<()> {
        let [restore] = gpu.kernels([self.variant.restore_spec(item_bytes)])?;
        let arguments = DeviceRegions { dealt_items: output, ..self.on_device };
        // SAFETY: the caller's contract, and each slot lies in its tile.
        unsafe { gpu.launch(&restore, self.tile_blocks(), &arguments) }
    }

    fn tile_blocks(&self) -> u32 {
        self.on_device.most_tiles.min(MOST_TILE_BLOCKS)
    }
}

#[cfg(test)]
thread_local! {
    /// Lets small arrays go by regions.
    pub(crate) static PRETENDED_CACHE_BYTES: std::cell::Cell<Option<usize>> =
        const { std::cell::Cell::new(None) };
}

/// Large cards keep a line in each half of their L2 cache.
pub(crate) fn usable_cache_bytes(gpu: &Gpu) -> usize {
    #[cfg(test)]
    if let Some(bytes) = PRETENDED_CACHE_BYTES.get() {
        return bytes;
    }
    gpu.stream.device.cache_bytes / 2
}
