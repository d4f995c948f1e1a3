//! Reducing groups whose items are listed one group after another.

use std::ops::Range;
use std::slice;

use bytemuck::{cast_slice, cast_slice_mut};

use super::finish;
use crate::backend::cpu::{Cpu, SharedPtr, prefetch};
use crate::base::Result;
use crate::base::element::with_word;
use crate::composed::group::job::Reduce;
use crate::primitives::reduction::cpu::{
    MOST_LANES, Sequence, TILE_VALUES, Values, Workers, Workspace,
};

const TASKS_PER_WORKER: usize = 8;
/// How many rows ahead to ask memory for.
const AHEAD: usize = 8;

/// The offsets ascend, and every place between them has its row of items.
pub(super) struct Lists<'a> {
    pub job: &'a Reduce,
    pub items: &'a [u8],
    /// The row at each place, unless the items are in that order.
    pub order: Option<&'a [u32]>,
    pub offsets: &'a [u32],
}

impl Lists<'_> {
    /// `means` is empty unless this is the second pass of a variance.
    pub fn reduce(
        &self,
        cpu: &mut Cpu,
        values: &Values,
        means: &[u8],
        output: &mut [u8],
    ) -> Result<()> {
        let Reduce { groups, width, .. } = *self.job;
        assert_eq!(output.len(), groups * width * values.plan.output.size());
        if groups == 0 {
            return Ok(());
        }
        // A group costs as much as an item, so that a task cannot get all the empty ones.
        let work_before = |group: usize| (self.offsets[group] - self.offsets[0]) as usize + group;
        let (all, output) = (work_before(groups), SharedPtr::from(output));
        let mut workers =
            Workers::new(cpu, values, all.saturating_mul(width), [all, width.min(MOST_LANES)])?;
        let tasks = if workers.len() > 1 { workers.len() * TASKS_PER_WORKER } else { 1 };
        let share = all.div_ceil(tasks);
        let first_group =
            |task: usize| partition_point(0..groups, |it| work_before(it) < task * share);
        let band = |start: usize| Band {
            lists: self,
            values,
            means,
            output,
            start,
            lanes: MOST_LANES.min(width - start),
        };
        let bands = width.div_ceil(MOST_LANES);

        // Only a task's last group can be longer than a share. All workers then take that together.
        let parts = |task: usize| {
            let (first, end) = (first_group(task), first_group(task + 1));
            let is_long = tasks > 1 && first < end && self.places(end - 1).len() > share;
            (first..end - usize::from(is_long), is_long.then(|| end - 1))
        };
        workers.for_each(tasks * bands, &|task, work| {
            band(task % bands * MOST_LANES).reduce(parts(task / bands).0, work)
        });
        for group in (0..tasks).filter_map(|task| parts(task).1) {
            for band in (0..width).step_by(MOST_LANES).map(band) {
                band.with_sequence(group, &mut |it| {
                    workers.total(values, it, &|work| band.finish(group, work))
                });
            }
        }
        Ok(())
    }

    fn places(&self, group: usize) -> Range<usize> {
        self.offsets[group] as usize..self.offsets[group + 1] as usize
    }
}

fn partition_point(
    Range { mut start, mut end }: Range<usize>,
    is_before: impl Fn(usize) -> bool,
) -> usize {
    while start < end {
        let middle = start.midpoint(end);
        if is_before(middle) { start = middle + 1 } else { end = middle }
    }
    start
}

/// Some columns of the values and of the output. No two workers have the same group of a band.
struct Band<'a> {
    lists: &'a Lists<'a>,
    values: &'a Values,
    means: &'a [u8],
    output: SharedPtr,
    start: usize,
    lanes: usize,
}

impl Band<'_> {
    fn reduce(&self, Range { mut start, end }: Range<usize>, work: &mut Workspace) {
        let (offsets, most) = (self.lists.offsets, TILE_VALUES / self.lanes);
        let takes_batches = self.lanes == self.lists.job.width;
        while start < end {
            let ends = &offsets[start + 1..=end.min(start + most)];
            let fitting = ends.partition_point(|&it| (it - offsets[start]) as usize <= most);
            if fitting > 1 && takes_batches {
                self.reduce_batch(start..start + fitting, work);
                start += fitting;
            } else {
                self.with_sequence(start, &mut |it| it.total(self.values, 0..it.len, work));
                self.finish(start, work);
                start += 1;
            }
        }
    }

    /// Groups of whole rows that fit a tile together share the cost of loading and storing it.
    fn reduce_batch(&self, groups: Range<usize>, work: &mut Workspace) {
        let (Self { lists, values, .. }, row_bytes) = (self, self.lanes * self.values.size);
        let first = lists.offsets[groups.start] as usize;
        let places = first..lists.offsets[groups.end] as usize;
        self.fetch(places.clone(), work.items, &mut work.tile[..places.len() * row_bytes]);
        let results = &mut work.spare[..groups.len() * row_bytes];
        // SAFETY: these groups are this worker's, and their rows are whole.
        let output = unsafe { self.output_of(groups.start, groups.len() * self.lanes) };
        match lists.job.onto_output {
            true => values.load_as(values.plan.output, output, results),
            false => values.fill_with_nothing(results),
        }
        for (group, result) in groups.zip(results.chunks_exact_mut(row_bytes)) {
            let own = lists.places(group);
            if !own.is_empty() {
                let tile =
                    &mut work.tile[(own.start - first) * row_bytes..(own.end - first) * row_bytes];
                self.deviate(group, tile);
                values.total(tile, self.lanes);
                match lists.job.onto_output {
                    true => values.join(&tile[..row_bytes], result),
                    false => result.copy_from_slice(&tile[..row_bytes]),
                }
            }
            values.divide(result, own.len());
        }
        values.store(results, output);
    }

    fn with_sequence(&self, group: usize, then: &mut dyn FnMut(&Sequence)) {
        let places = self.lists.places(group);
        let fetch = |rows: Range<usize>, buffer: &mut [u8], tile: &mut [u8]| {
            self.fetch(places.start + rows.start..places.start + rows.end, buffer, tile);
            self.deviate(group, tile);
        };
        then(&Sequence { len: places.len(), lanes: self.lanes, fetch: &fetch })
    }

    fn fetch(&self, places: Range<usize>, buffer: &mut [u8], tile: &mut [u8]) {
        let (Lists { job, items, order, .. }, size) = (self.lists, self.values.plan.input.size());
        let Some(order) = order else {
            return self.values.load(&items[places.start * size..places.end * size], tile);
        };
        let (rows, buffer) =
            (&order[places.clone()], &mut buffer[..places.len() * self.lanes * size]);
        if job.width == 1 {
            with_word!(size, W => {
                let (items, buffer) = (cast_slice::<_, W>(items), cast_slice_mut::<_, W>(buffer));
                buffer.iter_mut().zip(rows).for_each(|(item, &row)| *item = items[row as usize]);
            });
        } else {
            let start = |row: u32| (row as usize * job.width + self.start) * size;
            for (place, own) in places.zip(buffer.chunks_exact_mut(self.lanes * size)) {
                order
                    .get(place + AHEAD)
                    .inspect(|&&row| prefetch(items.as_ptr().wrapping_add(start(row))));
                own.copy_from_slice(&items[start(order[place])..][..own.len()]);
            }
        }
        self.values.load(buffer, tile);
        self.values.place(tile, self.lanes, rows.iter().map(|&row| row as usize));
    }

    #[inline]
    fn deviate(&self, group: usize, tile: &mut [u8]) {
        if !self.means.is_empty() {
            let (first, size) = (group * self.lists.job.width + self.start, self.values.size);
            self.values.deviate(tile, &self.means[first * size..][..self.lanes * size]);
        }
    }

    /// Writes the results for the totals in the workspace.
    fn finish(&self, group: usize, work: &mut Workspace) {
        let row = ..self.lanes * self.values.size;
        // SAFETY: the group is this worker's, and the lanes are the band's.
        let output = unsafe { self.output_of(group, self.lanes) };
        let count = self.lists.places(group).len();
        finish(
            self.lists.job,
            self.values,
            count,
            [&mut work.tile[row], &mut work.spare[row]],
            output,
        );
    }

    /// # Safety
    /// So many items, from the band's first of this group, lie within the output and are the caller's alone.
    #[allow(clippy::mut_from_ref, reason = "workers share the output, and keep to their own parts")]
    unsafe fn output_of(&self, group: usize, len: usize) -> &mut [u8] {
        let (first, size) =
            (group * self.lists.job.width + self.start, self.values.plan.output.size());
        // SAFETY: the output is borrowed for as long as the band lives, and this part is the caller's.
        unsafe { slice::from_raw_parts_mut(self.output.get().add(first * size), len * size) }
    }
}
