//! The product. Workers take chunks of the slots, and finish each row that ends in theirs but the
//! first. One thread then joins those to their earlier parts. Chunks have a fixed length, so the
//! result does not depend on the number of threads.

use std::num::Wrapping;
use std::ops::Range;
use std::slice;

use super::share::{Ring, STEP_SLOTS, Share};
use crate::backend::cpu::{
    CACHE_LINE, Cpu, HostArray, SharedPtr, Simd, Team, prefetch, prefetch_range,
};
use crate::base::element::Scalar;
use crate::base::{ElementType, Result};
use crate::composed::sparse::job::Product;
use crate::composed::sparse::slots::{ENDS_ROW, SHARE_SLOTS};

const CHUNK_SHARES: usize = 64;
/// The fewest chunks for a worker: less is over before another thread has woken.
const WORKER_CHUNKS: usize = 2;
/// How far ahead each stream of copies is asked for.
const COPIES_AHEAD_BYTES: usize = 192;
/// How many slots ahead scattered items of `x` are asked for.
const X_AHEAD: usize = 64;

/// # Safety
/// The operands must be the job's: a valid matrix, and vectors that fit it.
pub unsafe fn multiply(cpu: &mut Cpu, job: &Product, operands: [HostArray; 7]) -> Result<()> {
    let multiply = match job.arithmetic {
        ElementType::F32 => multiply_as::<f32>,
        ElementType::F64 => multiply_as::<f64>,
        ElementType::U32 => multiply_as::<Wrapping<u32>>,
        _ => multiply_as::<Wrapping<u64>>,
    };
    // SAFETY: the matrix is valid, and the type has the layout of the operands' items.
    unsafe { multiply(cpu, job, operands) }
}

unsafe fn multiply_as<T: Ring>(
    cpu: &mut Cpu,
    job: &Product,
    operands: [HostArray; 7],
) -> Result<()> {
    let [columns, values, first_rows, strip_starts, strip_columns, x, y] = operands;
    let shares = job.slots.div_ceil(SHARE_SLOTS);
    let chunks = shares.div_ceil(CHUNK_SHARES);
    let sizes = [job.copy_bytes(), chunks * size_of::<Margins<T>>()];
    let [copies, margins] = cpu.scratch(sizes)?;
    let team = cpu.team(cpu.workers(chunks / WORKER_CHUNKS));
    let scalar =
        |scalar: Scalar| bytemuck::pod_read_unaligned(&scalar.0.to_le_bytes()[..size_of::<T>()]);

    let mut x = &x.read::<T>()[..job.width];
    if let Some(bits) = job.strip_bits {
        let starts = &strip_starts.read::<u32>()[..=x.len().div_ceil(1 << bits)];
        let copies = &mut bytemuck::cast_slice_mut(copies)[..starts[starts.len() - 1] as usize];
        // SAFETY: in a valid matrix, each column lies in its strip of `x`.
        unsafe { gather(team, x, bits, starts, strip_columns.read(), copies) };
        x = copies;
    }
    let rows = Rows::<T> {
        job,
        columns: &columns.read().as_chunks().0[..shares],
        values: &values.read().as_chunks().0[..shares],
        first_rows: &first_rows.read()[..=shares],
        x,
        y: y.shared(0),
        alpha: scalar(job.alpha),
        beta: scalar(job.beta),
    };
    let margins = SharedPtr::from(margins);
    let margins_of = |chunk| margins.get().cast::<Margins<T>>().wrapping_add(chunk);
    let simd = cpu.simd;
    team.for_each(chunks, &|_, chunk| {
        let shares = chunk * CHUNK_SHARES..shares.min((chunk + 1) * CHUNK_SHARES);
        // SAFETY: a chunk has its own rows and margins.
        unsafe { margins_of(chunk).write(rows.sum_chunk(simd, shares)) };
    });

    let mut open = T::zeroed();
    for chunk in 0..chunks {
        // SAFETY: the margins are written, and a row that ends lies in `y`.
        unsafe {
            let Margins { head, tail } = margins_of(chunk).read();
            if let Some(head) = head {
                rows.finish(rows.first_rows[chunk * CHUNK_SHARES] as usize, &[open + head]);
                open = T::zeroed();
            }
            open = open + tail;
        }
    }
    Ok(())
}

/// Copies items of `x` strip by strip, as `strips.rs` describes.
///
/// # Safety
/// Each column must lie in its strip of `x`.
unsafe fn gather<T: Ring>(
    team: Team,
    x: &[T],
    strip_bits: u32,
    starts: &[u32],
    columns: &[u16],
    copies: &mut [T],
) {
    team.fill_stripes(copies.len(), [(copies, 1)], |stripe, [copies]| {
        for (strip, bounds) in x.chunks(1 << strip_bits).zip(starts.windows(2)) {
            let places = stripe.start.max(bounds[0] as usize)..stripe.end.min(bounds[1] as usize);
            if places.len() * CACHE_LINE > size_of_val(strip) {
                prefetch_range(strip.as_ptr().cast(), size_of_val(strip));
            }
            if places.is_empty() {
                continue;
            }
            for (copy, &column) in
                copies[places.start - stripe.start..].iter_mut().zip(&columns[places])
            {
                // SAFETY: the column lies in this strip.
                *copy = unsafe { *strip.get_unchecked(usize::from(column)) };
            }
        }
    });
}

/// The parts of a chunk's sum that belong to rows which other chunks may have a part of.
struct Margins<T> {
    /// Up to the first end of a row.
    head: Option<T>,
    /// After the last end of a row, or else everything.
    tail: T,
}

/// A valid matrix, and vectors that fit it.
#[derive(Clone, Copy)]
struct Rows<'a, T> {
    job: &'a Product,
    columns: &'a [[u32; SHARE_SLOTS]],
    values: &'a [[T; SHARE_SLOTS]],
    first_rows: &'a [u32],
    x: &'a [T],
    y: SharedPtr,
    alpha: T,
    beta: T,
}

impl<T: Ring> Rows<'_, T> {
    /// # Safety
    /// No other thread may work on these shares.
    unsafe fn sum_chunk(self, simd: Simd, shares: Range<usize>) -> Margins<T> {
        // SAFETY: the caller's contract, and `simd` names only what the processor has.
        unsafe {
            match simd {
                #[cfg(target_arch = "x86_64")]
                Simd::Avx512 if super::avx512::pays() => crate::backend::cpu::with_avx512(
                    #[inline(always)]
                    move || self.sum_shares::<true>(shares),
                ),
                _ => self.sum_shares::<false>(shares),
            }
        }
    }

    #[inline(always)]
    unsafe fn sum_shares<const AVX512: bool>(self, shares: Range<usize>) -> Margins<T> {
        let (mut head, mut open) = (None, T::zeroed());
        let mut sums = [T::zeroed(); SHARE_SLOTS + STEP_SLOTS];
        for index in shares {
            let share =
                Share { columns: &self.columns[index], values: &self.values[index], x: self.x };
            let rows = self.first_rows[index] as usize..self.first_rows[index + 1] as usize;
            let prefetch_x = |slot| self.prefetch_x(index * SHARE_SLOTS + slot);
            // SAFETY: the share is valid, and these rows end in it.
            unsafe {
                open = match AVX512 {
                    #[cfg(target_arch = "x86_64")]
                    true => super::avx512::sum(share, open, &mut sums, prefetch_x),
                    _ => {
                        (0..SHARE_SLOTS).step_by(STEP_SLOTS).for_each(prefetch_x);
                        share.sum_portably(rows.len(), open, &mut sums)
                    }
                };
                match &sums[..rows.len()] {
                    [first, rest @ ..] if head.is_none() => {
                        head = Some(*first);
                        self.finish(rows.start + 1, rest);
                    }
                    all => self.finish(rows.start, all),
                }
            }
        }
        Margins { head, tail: open }
    }

    /// Asks for the items of `x` that a later step than that at `slot` will read.
    #[inline(always)]
    fn prefetch_x(self, slot: usize) {
        if !self.job.is_scattered {
            return;
        }
        let columns = self.columns.as_flattened();
        let Some(later) = columns.get(slot + X_AHEAD..slot + X_AHEAD + STEP_SLOTS) else { return };
        let item =
            |column: &u32| self.x.as_ptr().wrapping_add((column & !ENDS_ROW) as usize).cast::<u8>();
        if self.job.strip_bits.is_some() {
            // Each line of copies is read by many slots, so a sample of them finds nearly all.
            let sample = later.iter().step_by(16 / size_of::<T>());
            sample.for_each(|column| prefetch(item(column).wrapping_add(COPIES_AHEAD_BYTES)));
        } else {
            later.iter().for_each(|column| prefetch(item(column)));
        }
    }

    #[inline(always)]
    unsafe fn finish(self, first_row: usize, sums: &[T]) {
        // SAFETY: the caller vouches that the rows lie in `y`, and are its own.
        let y = unsafe {
            slice::from_raw_parts_mut(self.y.get().cast::<T>().add(first_row), sums.len())
        };
        for (y, &sum) in y.iter_mut().zip(sums) {
            let scaled = self.alpha * sum;
            *y = if self.beta == T::zeroed() { scaled } else { scaled + self.beta * *y };
        }
    }
}
