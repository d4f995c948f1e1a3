//! The tree over more rows than a tile holds, on one thread or on several.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Values;
use crate::backend::cpu::{CACHE_LINE, Cpu, Team};
use crate::base::{Result, lock};

/// A tile of four-byte values fits any L1 cache.
pub(crate) const TILE_VALUES: usize = 8 << 10;
/// Rows of a page keep the prefetcher going.
pub(crate) const MOST_LANES: usize = 1 << 10;
const VALUES_PER_WORKER: usize = 1 << 16;
/// Enough pieces of one sequence to even out the workers' shares.
const CHUNKS_PER_WORKER: usize = 8;

/// The totals of the tiles so far, as a binary counter: a row for each set bit of their number.
pub(crate) struct Blocks<'a> {
    rows: &'a mut [u8],
    tiles: usize,
}

impl Blocks<'_> {
    pub fn clear(&mut self) {
        self.tiles = 0;
    }

    /// Adds the `total` of 2^level tiles, and spoils it.
    pub fn push(&mut self, values: &Values, level: u32, total: &mut [u8]) {
        let (bytes, carries) = (total.len(), (self.tiles >> level).trailing_ones() as usize);
        let mut rows = self.rows.chunks_exact_mut(bytes).skip(level as usize);
        rows.by_ref().take(carries).for_each(|row| values.join(row, total));
        rows.next().expect("there is a row for each bit").copy_from_slice(total);
        self.tiles += 1 << level;
    }

    /// Joins the blocks to each row of `tile`, smallest first.
    pub fn join_to(&self, values: &Values, tile: &mut [u8], row_bytes: usize) {
        let rows = self
            .rows
            .chunks_exact(row_bytes)
            .take((usize::BITS - self.tiles.leading_zeros()) as usize);
        for (_, row) in rows.enumerate().filter(|(level, _)| self.tiles >> level & 1 == 1) {
            values.join(row, tile);
        }
    }
}

/// One worker's memory.
pub(crate) struct Workspace<'a> {
    /// For a tile of the input's or the output's items.
    pub items: &'a mut [u8],
    /// For a tile of values and one row more.
    pub tile: &'a mut [u8],
    /// For a tile of values.
    pub spare: &'a mut [u8],
    pub blocks: Blocks<'a>,
}

/// Rows that are combined lane by lane.
pub(crate) struct Sequence<'a> {
    pub len: usize,
    pub lanes: usize,
    /// Writes the values of some rows to its last argument. The one before is a workspace's `items`.
    #[allow(clippy::type_complexity, reason = "a name would only hide the arguments")]
    pub fetch: &'a (dyn Fn(Range<usize>, &mut [u8], &mut [u8]) + Sync),
}

impl Sequence<'_> {
    /// A power of two, so that a tile is a block of the tree.
    pub fn tile_rows(&self) -> usize {
        TILE_VALUES / self.lanes.next_power_of_two()
    }

    /// Leaves the total of `rows`, which start a block of the tree, in the first row of the tile.
    pub fn total(&self, values: &Values, rows: Range<usize>, work: &mut Workspace) {
        let row_bytes = self.lanes * values.size;
        work.blocks.clear();
        for start in rows.clone().step_by(self.tile_rows()) {
            let end = rows.end.min(start + self.tile_rows());
            let tile = &mut work.tile[..(end - start) * row_bytes];
            (self.fetch)(start..end, work.items, tile);
            values.total(tile, self.lanes);
            if end == rows.end {
                return work.blocks.join_to(values, &mut tile[..row_bytes], row_bytes);
            }
            work.blocks.push(values, 0, &mut tile[..row_bytes]);
        }
        values.fill_with_nothing(&mut work.tile[..row_bytes]);
    }
}

/// A team, and its memory.
pub(crate) struct Workers<'a> {
    team: Team<'a>,
    memory: &'a mut [u8],
    sizes: [usize; 4],
    chunk_totals: &'a mut [u8],
}

impl<'a> Workers<'a> {
    /// For so many values in all, in sequences of at most these rows and lanes.
    pub fn new(
        cpu: &mut Cpu<'a>,
        values: &Values,
        all: usize,
        [len, lanes]: [usize; 2],
    ) -> Result<Self> {
        let team = cpu.team(cpu.workers(all / VALUES_PER_WORKER));
        let (tile, row) = (TILE_VALUES * values.size, lanes * values.size);
        let levels = len.max(1).ilog2() as usize + 1;
        let sizes = [TILE_VALUES * size_of::<u64>(), tile + row, tile, levels * row]
            .map(|bytes| bytes.next_multiple_of(CACHE_LINE));
        let [memory, chunk_totals] = cpu.scratch([
            team.len() * sizes.iter().sum::<usize>(),
            team.len() * CHUNKS_PER_WORKER * row,
        ])?;
        Ok(Self { team, memory, sizes, chunk_totals })
    }

    pub fn len(&self) -> usize {
        self.team.len()
    }

    /// Calls `step` for each task below `tasks`, on whichever worker is free.
    pub fn for_each(&mut self, tasks: usize, step: &(dyn Fn(usize, &mut Workspace) + Sync)) {
        let (next, sizes) = (AtomicUsize::new(0), self.sizes);
        let team = if tasks > 1 { self.team } else { Team::alone(0) };
        team.for_each_part(self.memory.chunks_mut(sizes.iter().sum()), &|mut memory| {
            let [items, tile, spare, rows] =
                sizes.map(|bytes| memory.split_off_mut(..bytes).expect("the sizes add up"));
            let mut work = Workspace { items, tile, spare, blocks: Blocks { rows, tiles: 0 } };
            let tickets = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            tickets.take_while(|&task| task < tasks).for_each(|task| step(task, &mut work));
        });
    }

    /// Cuts a sequence into *chunks* of a power of two of tiles, and totals each. Then it calls
    /// `then` with the rows of a chunk and those totals.
    pub fn with_chunk_totals(
        &mut self,
        values: &Values,
        sequence: &Sequence,
        then: &mut dyn FnMut(&mut Self, usize, &mut [u8]),
    ) {
        let rows = sequence.len.div_ceil(self.len() * CHUNKS_PER_WORKER);
        let (rows, row_bytes) =
            (rows.next_power_of_two().max(sequence.tile_rows()), sequence.lanes * values.size);
        let (chunks, totals) =
            (sequence.len.div_ceil(rows), std::mem::take(&mut self.chunk_totals));
        let shared = Mutex::new(&mut *totals);
        self.for_each(chunks, &|chunk, work| {
            sequence.total(values, chunk * rows..sequence.len.min((chunk + 1) * rows), work);
            lock(&shared)[chunk * row_bytes..][..row_bytes]
                .copy_from_slice(&work.tile[..row_bytes]);
        });
        then(self, rows, &mut totals[..chunks * row_bytes]);
        self.chunk_totals = totals;
    }

    /// [`Sequence::total`] of all its rows, of which there are some, by all workers. Then it calls
    /// `finish` with the workspace that holds it.
    pub fn total(
        &mut self,
        values: &Values,
        sequence: &Sequence,
        finish: &(dyn Fn(&mut Workspace) + Sync),
    ) {
        self.with_chunk_totals(values, sequence, &mut |workers, _, totals| {
            values.total(totals, sequence.lanes);
            let total = &totals[..sequence.lanes * values.size];
            workers.for_each(1, &|_, work| {
                work.tile[..total.len()].copy_from_slice(total);
                finish(work);
            });
        });
    }
}
