//! Columns on the CPU: measure their ranges, and then sort by each word of the codes, from the lowest.

use std::ops::Range;
use std::sync::Mutex;

use arrayvec::ArrayVec;
use bytemuck::{cast_slice, cast_slice_mut};

use super::MOST_COLUMNS;
use super::steps::{Keys, OPERANDS, Table};
use crate::backend::cpu::{Cpu, HostArray, Simd, Team};
use crate::base::element::{Word, with_word};
use crate::base::key_map::KeyMap;
use crate::base::{Result, lock};
use crate::primitives::sort::steps::{Moved, sort_words_on_cpu};

pub(crate) const ROWS_PER_WORKER: usize = 1 << 16;
/// The rows whose codes are made at a time.
pub(crate) const BATCH: usize = 512;

/// A column, and its bits of the codes.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub keys: &'a [u8],
    pub bytes: usize,
    pub map: KeyMap,
    /// Of the images. With no rows, it is above the greatest.
    pub least: u64,
    pub greatest: u64,
    shift: u32,
}

impl Field<'_> {
    fn bits(&self) -> u32 {
        u64::BITS - self.greatest.saturating_sub(self.least).leading_zeros()
    }

    /// Writes the images of as many keys, from `first` on.
    pub fn images(&self, simd: Simd, first: usize, images: &mut [u64]) {
        let map = self.map;
        with_word!(self.bytes, W => simd.vectorize(
            #[inline(always)]
            move || {
                let keys = &cast_slice::<_, W>(self.keys)[first..];
                images.iter_mut().zip(keys).for_each(|(image, &key)| *image = image_of(map, key));
            },
        ))
    }

    fn image(&self, row: u32) -> u64 {
        with_word!(self.bytes, W => image_of(self.map, cast_slice::<_, W>(self.keys)[row as usize]))
    }
}

#[inline(always)]
fn image_of<W: Word>(map: KeyMap, key: W) -> u64 {
    map.image(key).into()
}

/// The rows in order.
pub(crate) struct Sorted<'a> {
    /// The highest word of each one's code.
    pub words: &'a [u8],
    pub word_bytes: usize,
    /// Empty unless it was asked for, or the codes have several words.
    pub order: &'a [u32],
}

pub(crate) struct HostTable<'a> {
    pub fields: ArrayVec<Field<'a>, MOST_COLUMNS>,
    pub len: usize,
    /// Of a code.
    pub bits: u32,
    simd: Simd,
}

impl<'a> HostTable<'a> {
    pub fn measure(
        cpu: &Cpu,
        table: &Table,
        [arrays @ .., stored]: [HostArray<'a>; OPERANDS],
    ) -> Self {
        let (len, simd) = (table.length.read(stored.read()), cpu.simd);
        let field = |(&Keys { bytes, map }, keys): (&Keys, HostArray<'a>)| {
            let field =
                Field { keys: keys.read(), bytes, map, least: u64::MAX, greatest: 0, shift: 0 };
            let measured = Mutex::new(field);
            team(cpu, len).for_each_stripe(0..len, &|_, rows| {
                let (least, greatest) = with_word!(bytes, W => extent(simd, map, &cast_slice::<_, W>(field.keys)[rows]));
                let mut all = lock(&measured);
                (all.least, all.greatest) = (all.least.min(least), all.greatest.max(greatest));
            });
            *lock(&measured)
        };
        let mut fields: ArrayVec<_, _> = table.columns.iter().zip(arrays).map(field).collect();
        let bits: u32 = fields.iter().map(Field::bits).sum();
        let mut shift = if bits > u64::BITS { bits.next_multiple_of(u64::BITS) } else { bits };
        for field in &mut fields {
            shift -= field.bits();
            field.shift = shift;
        }
        Self { fields, len, bits, simd }
    }

    /// Calls `step` with the first row and the lowest words of the codes of each batch of `rows`.
    pub fn for_each_batch(&self, rows: Range<usize>, step: &mut dyn FnMut(usize, &[u64])) {
        self.for_each_batch_of(0, rows, None, step)
    }

    /// The same for any word, and perhaps for the rows at these places of an `order`.
    fn for_each_batch_of(
        &self,
        word: u32,
        places: Range<usize>,
        order: Option<&[u32]>,
        step: &mut dyn FnMut(usize, &[u64]),
    ) {
        let (mut words, mut images, low) = ([0; BATCH], [0; BATCH], word * u64::BITS);
        let lies_in_word =
            |it: &&Field| it.bits() > 0 && it.shift < low + u64::BITS && it.shift + it.bits() > low;
        for first in places.clone().step_by(BATCH) {
            let len = BATCH.min(places.end - first);
            let (words, images) = (&mut words[..len], &mut images[..len]);
            words.fill(0);
            for field in self.fields.iter().filter(lies_in_word) {
                match order {
                    Some(order) => images
                        .iter_mut()
                        .zip(&order[first..])
                        .for_each(|(it, &row)| *it = field.image(row)),
                    None => field.images(self.simd, first, images),
                }
                let (least, up, down) =
                    (field.least, field.shift.saturating_sub(low), low.saturating_sub(field.shift));
                let pairs = words.iter_mut().zip(&*images);
                self.simd.vectorize(
                    #[inline(always)]
                    move || {
                        pairs.for_each(|(word, image)| {
                            *word |= image.wrapping_sub(least) >> down << up
                        })
                    },
                );
            }
            step(first, words);
        }
    }

    pub fn are_equal(&self, rows: [u32; 2]) -> bool {
        self.fields.iter().all(|field| field.image(rows[0]) == field.image(rows[1]))
    }

    pub fn sort<'s>(&self, cpu: &mut Cpu<'s>, keeps_order: bool) -> Result<Sorted<'s>> {
        let keeps_order = keeps_order || self.bits > u64::BITS;
        let [order] = cpu.scratch([if keeps_order { self.len * size_of::<u32>() } else { 0 }])?;
        let order: &mut [u32] = cast_slice_mut(order);
        team(cpu, order.len()).fill_stripes(order.len(), [(&mut *order, 1)], |rows, [order]| {
            order.iter_mut().zip(rows).for_each(|(it, row)| *it = row as u32);
        });
        self.sort_rows(cpu, self.len, order)
    }

    /// Sorts `len` rows: all of them, or those that `order` lists. That is empty if it is not wanted.
    fn sort_rows<'s>(
        &self,
        cpu: &mut Cpu<'s>,
        len: usize,
        order: &'s mut [u32],
    ) -> Result<Sorted<'s>> {
        let word_bytes = if self.bits <= u32::BITS { 4 } else { 8 };
        let [words] = cpu.scratch([len * word_bytes])?;
        for word in 0..self.bits.div_ceil(u64::BITS).max(1) {
            let listed = (word > 0 || len < self.len).then_some(&*order);
            team(cpu, len).fill_stripes(len, [(&mut *words, word_bytes)], |stripe, [own]| {
                self.for_each_batch_of(word, stripe.clone(), listed, &mut |first, batch| {
                    let own =
                        &mut own[(first - stripe.start) * word_bytes..][..batch.len() * word_bytes];
                    match word_bytes {
                        4 => cast_slice_mut(own)
                            .iter_mut()
                            .zip(batch)
                            .for_each(|(it, &word)| *it = word as u32),
                        _ => own.copy_from_slice(cast_slice(batch)),
                    }
                });
            });
            let rows = (!order.is_empty())
                .then(|| Moved::in_place(size_of::<u32>(), order.as_mut_ptr().cast()));
            // SAFETY: both arrays have `len` items, and scratch memory is aligned.
            unsafe {
                sort_words_on_cpu(cpu, Moved::in_place(word_bytes, words.as_mut_ptr()), rows, len)
            }?;
        }
        Ok(Sorted { words, word_bytes, order })
    }

    /// At least the first `count` rows in order. If those are few, it sorts only the rows whose highest word
    /// is among the `count` least.
    pub fn first_rows<'s>(&self, cpu: &mut Cpu<'s>, count: usize) -> Result<&'s [u32]> {
        let (team, kept) = (team(cpu, self.len), 2 * count + BATCH);
        if count == 0 {
            return Ok(&[]);
        } else if team.len() * kept > self.len / 8 {
            return self.sort(cpu, true).map(|sorted| sorted.order);
        }
        let [least, order] =
            cpu.scratch([team.len() * kept * size_of::<u64>(), self.len * size_of::<u32>()])?;
        let (least, order): (&mut [u64], &mut [u32]) =
            (cast_slice_mut(least), cast_slice_mut(order));
        let highest = self.bits.saturating_sub(1) / u64::BITS;
        team.for_each_part(least.chunks_mut(kept).enumerate(), &|(worker, own)| {
            let (mut len, mut bound) = (0, u64::MAX);
            self.for_each_batch_of(
                highest,
                team.stripe(self.len, worker),
                None,
                &mut |_, words| {
                    for &word in words {
                        own[len] = word;
                        len += usize::from(word < bound);
                    }
                    if len >= 2 * count {
                        (bound, len) = (*own[..len].select_nth_unstable(count - 1).1, count);
                    }
                },
            );
            own[len..].fill(u64::MAX);
        });
        let (bound, mut len) = (*least.select_nth_unstable(count - 1).1, 0);
        self.for_each_batch_of(highest, 0..self.len, None, &mut |first, words| {
            for (row, _) in (first..).zip(words).filter(|(_, word)| **word <= bound) {
                (order[len], len) = (row as u32, len + 1);
            }
        });
        self.sort_rows(cpu, len, &mut order[..len]).map(|sorted| sorted.order)
    }
}

fn team<'a>(cpu: &Cpu<'a>, rows: usize) -> Team<'a> {
    cpu.team(cpu.workers(rows / ROWS_PER_WORKER))
}

/// The least and the greatest image.
fn extent<W: Word>(simd: Simd, map: KeyMap, keys: &[W]) -> (u64, u64) {
    let (least, greatest) = simd.vectorize(
        #[inline(always)]
        move || {
            let images = keys.iter().map(|&key| map.image(key));
            images.fold((W::from_low_bits(u64::MAX), W::from_low_bits(0)), |all, it| {
                (all.0.min(it), all.1.max(it))
            })
        },
    );
    (least.into(), greatest.into())
}
