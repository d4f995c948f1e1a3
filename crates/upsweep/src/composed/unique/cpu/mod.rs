//! Distinct keys on the CPU: a tally of the codes if they are few, and otherwise the runs of a sort.

mod contains;

use bytemuck::{cast_slice, cast_slice_mut};

pub(super) use self::contains::contains;
use super::job::{Output, Unique, tallied_bits};
use crate::backend::cpu::{CACHE_LINE, Cpu, HostArray, SharedPtr, fallible};
use crate::base::Result;
use crate::base::element::{Word, read_index, with_word};
use crate::composed::columns::steps::{HostTable, ROWS_PER_WORKER};

/// An output that workers share.
#[derive(Clone, Copy)]
struct Sink {
    start: SharedPtr,
    shape: Output,
}

impl Sink {
    /// Does nothing beyond the output's end.
    ///
    /// # Safety
    /// No other worker sets this place.
    #[inline(always)]
    unsafe fn set(self, place: usize, value: u64) {
        if place < self.shape.len {
            // SAFETY: the place lies within an aligned array of such words, and is the caller's alone.
            with_word!(self.shape.bytes, W => unsafe { *self.start.get().cast::<W>().add(place) = W::from_low_bits(value) })
        }
    }
}

struct Writer<'a> {
    job: &'a Unique,
    table: &'a HostTable<'a>,
    keys: Sink,
    firsts: Sink,
    counts: Sink,
    inverse: Sink,
}

pub(super) fn unique(
    cpu: &mut Cpu,
    job: &Unique,
    table: &HostTable,
    arrays: [HostArray; 5],
) -> Result<()> {
    let mut shapes = job.outputs.into_iter();
    let [keys, firsts, counts, inverse, count] = arrays.map(|array| {
        let shape = shapes.next().unwrap_or_default();
        Sink { start: array.shared(shape.len * shape.bytes), shape }
    });
    let writer = Writer { job, table, keys, firsts, counts, inverse };
    let distinct = if table.bits <= tallied_bits(table.len) {
        writer.by_tally(cpu)
    } else {
        writer.by_sort(cpu)
    }?;
    // SAFETY: the workers are done.
    unsafe { count.set(0, distinct as u64) };
    Ok(())
}

impl Writer<'_> {
    /// Writes what is known of a distinct key. `first` matters only if the job finds those.
    ///
    /// # Safety
    /// No other worker has this key.
    #[inline(always)]
    unsafe fn describe(&self, number: usize, code: u64, first: usize, count: usize) {
        let field = &self.table.fields[0];
        let key = match self.job.finds_firsts && number < self.keys.shape.len {
            true => with_word!(field.bytes, W => widened(cast_slice::<_, W>(field.keys)[first])),
            false => code.wrapping_add(field.least) ^ field.map.flip,
        };
        // SAFETY: these places are the key's.
        unsafe {
            self.keys.set(number, key);
            self.firsts.set(number, first as u64);
            self.counts.set(number, count as u64);
        }
    }

    /// Each worker tallies a stripe by itself, and has more rows than there are codes.
    fn by_tally(&self, cpu: &mut Cpu) -> Result<usize> {
        let (table, codes) = (self.table, 1usize << self.table.bits);
        let team = cpu.team(cpu.workers(table.len / ROWS_PER_WORKER.max(2 * codes)));
        let (pitch, finds_firsts) = (codes.next_multiple_of(CACHE_LINE), self.job.finds_firsts);
        let own_len = pitch << u32::from(finds_firsts);
        let [tallies] =
            cpu.scratch([team.len() * own_len * size_of::<u32>()])?.map(cast_slice_mut::<_, u32>);
        team.for_each_part(tallies.chunks_mut(own_len).enumerate(), &|(worker, own)| {
            let (counts, firsts) = own.split_at_mut(pitch);
            counts.fill(0);
            table.for_each_batch(team.stripe(table.len, worker), &mut |first, batch| {
                for (row, &code) in (first..).zip(batch) {
                    if finds_firsts && counts[code as usize] == 0 {
                        firsts[code as usize] = row as u32;
                    }
                    counts[code as usize] += 1;
                }
            });
        });

        // The first worker's counts become the codes' numbers.
        let mut distinct = 0;
        for code in 0..codes {
            let mut owns = tallies.chunks(own_len).filter(|own| own[code] > 0).peekable();
            let Some(first) =
                owns.peek().map(|own| own.get(pitch + code).map_or(0, |&it| it as usize))
            else {
                continue;
            };
            // SAFETY: this is the only thread.
            unsafe {
                self.describe(
                    distinct,
                    code as u64,
                    first,
                    owns.map(|own| own[code] as usize).sum(),
                )
            };
            (tallies[code], distinct) = (distinct as u32, distinct + 1);
        }
        let (numbers, rows) = (&tallies[..codes], table.len.min(self.inverse.shape.len));
        cpu.team(cpu.workers(rows / ROWS_PER_WORKER)).for_each_stripe(0..rows, &|_, stripe| {
            let inverse = self.inverse;
            table.for_each_batch(stripe, &mut |first, batch| {
                // SAFETY: the rows are this worker's.
                (first..).zip(batch).for_each(|(row, &code)| unsafe {
                    inverse.set(row, numbers[code as usize].into())
                });
            });
        });
        Ok(distinct)
    }

    /// Each worker marks the runs that start in its stripe, and once they are numbered, describes them.
    fn by_sort(&self, cpu: &mut Cpu) -> Result<usize> {
        let (table, team) = (self.table, cpu.team(cpu.workers(self.table.len / ROWS_PER_WORKER)));
        let [heads] = cpu.scratch([table.len])?;
        let mut runs = fallible::zeros::<usize>(team.len())?;
        let sorted = table.sort(cpu, self.job.needs_order())?;
        let word = |place: usize| read_index(sorted.words, sorted.word_bytes, place);
        let row = |place: usize| sorted.order.get(place).copied().unwrap_or(0);
        team.fill_stripes(table.len, [(&mut *heads, 1)], |stripe, [heads]| {
            for (head, place) in heads.iter_mut().zip(stripe) {
                let lower_words_differ =
                    || table.bits > u64::BITS && !table.are_equal([row(place - 1), row(place)]);
                *head =
                    (place == 0 || word(place) != word(place - 1) || lower_words_differ()).into();
            }
        });
        let heads = &*heads;
        team.for_each_part(runs.iter_mut().enumerate(), &|(worker, runs)| {
            *runs =
                heads[team.stripe(table.len, worker)].iter().map(|&head| usize::from(head)).sum();
        });
        team.for_each_stripe(0..table.len, &|worker, stripe| {
            let mut next: usize = runs[..worker].iter().sum();
            for place in stripe {
                // SAFETY: a run is described where it starts, and the order has each row once.
                unsafe {
                    if heads[place] == 1 {
                        let count =
                            1 + heads[place + 1..].iter().take_while(|&&head| head == 0).count();
                        self.describe(next, word(place), row(place) as usize, count);
                        next += 1;
                    }
                    self.inverse.set(row(place) as usize, next as u64 - 1);
                }
            }
        });
        Ok(runs.iter().sum())
    }
}

fn widened<W: Word>(key: W) -> u64 {
    key.into()
}
