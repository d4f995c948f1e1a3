//! Where a CPU engine sends its words. Engines make them in runs that fit the first-level cache,
//! and the loops here turn a run into values, so neither side is compiled once for each other.

use std::slice;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::floats::{bits, box_muller, closed_open, open_closed};
use super::inversion::invert;
use super::math::{Real, exp};
use super::{Format, Method, Sampler, SideStream, integers, poisson};
use crate::backend::cpu::{Cpu, SharedPtr, Simd, Team, prefetch_range};
use crate::composed::random::header::Header;

/// The most values in a run.
pub const MOST_VALUES: usize = 1024;

/// With fewer values to a thread, waking it costs more than it saves.
const VALUES_PER_WORKER: usize = 1 << 16;

/// An output array, or one dimension of it, and the sampler that fills it.
#[derive(Clone, Copy)]
pub struct Sink<'a> {
    pub simd: Simd,
    pub sampler: &'a Sampler,
    /// The number of values.
    pub len: usize,
    table: &'a [f64],
    /// That of the first value.
    side: SideStream,
    output: SharedPtr,
}

impl<'a> Sink<'a> {
    /// `table` is the one that `sampler` describes, if any.
    pub(in crate::composed::random) fn new(
        simd: Simd,
        sampler: &'a Sampler,
        table: &'a [f64],
        header: &Header,
        output: &'a mut [u8],
        len: usize,
    ) -> Self {
        let columns = sampler.parameters.span as usize;
        let table = match sampler.method {
            Method::AliasTable => &table[..2 * (columns + 1)],
            Method::Inversion => &table[..columns + 1],
            _ => &[],
        };
        let side = SideStream { seed: header.seed, index: header.position, dimension: 0 };
        let output = SharedPtr::from(&mut output[..len * sampler.value_bytes()]);
        Self { simd, sampler, len, table, side, output }
    }

    /// As many workers as the array is worth.
    pub(in crate::composed::random) fn team<'c>(&self, cpu: &'c Cpu) -> Team<'c> {
        cpu.team(cpu.workers(self.len / VALUES_PER_WORKER))
    }

    /// The `len` values from `start` on, as those of one quasi-random dimension.
    pub fn dimension(&self, dimension: usize, start: usize, len: usize) -> Self {
        assert!(start + len <= self.len);
        let output = SharedPtr::new(self.address(start));
        Self { len, output, side: SideStream { dimension: dimension as u32, ..self.side }, ..*self }
    }

    fn address(&self, index: usize) -> *mut u8 {
        self.output.get().wrapping_add(index * self.sampler.value_bytes())
    }

    /// Writes the values of the draws in `words` from index `start` on, except those that fall
    /// outside the array.
    ///
    /// # Safety
    /// No other thread may be writing the same indices.
    pub unsafe fn emit(&self, words: &[u32], start: isize) {
        let count = words.len() / self.sampler.words() * self.sampler.values();
        let (first, end) = (start.max(0), (start + count as isize).min(self.len as isize));
        if first >= end {
            return;
        }
        let value_words = self.sampler.value_bytes() / 4;
        let kept = (end - first) as usize * value_words;
        // SAFETY: the range lies in the array, and the caller keeps other threads from it.
        let output =
            unsafe { slice::from_raw_parts_mut(self.address(first as usize).cast(), kept) };
        if kept == count * value_words {
            return self.convert(words, output, start);
        }
        let mut run = [0u64; MOST_VALUES];
        let run = &mut cast_slice_mut(&mut run)[..count * value_words];
        self.convert(words, run, start);
        output.copy_from_slice(&run[(first - start) as usize * value_words..][..kept]);
    }

    /// Asks for the lines of values that are soon to be written, if they start within the array.
    /// The processor foresees no run that begins far from the last.
    pub fn prefetch(&self, start: isize, count: usize) {
        if (start as usize) < self.len {
            prefetch_range(self.address(start as usize), count * self.sampler.value_bytes());
        }
    }

    /// Writes finished 32-bit values from index `start` on.
    ///
    /// # Safety
    /// As for [`Sink::emit`].
    pub unsafe fn write(&self, values: &[u32], start: usize) {
        assert!(start + values.len() <= self.len);
        // SAFETY: the range lies in the array, and the caller keeps other threads from it.
        unsafe { self.address(start).cast::<u32>().copy_from(values.as_ptr(), values.len()) };
    }

    /// A draw's normals as [`Method::RoundedNormal`] takes them, for the draws in `words`.
    pub fn normals(&self, words: &[u32], normals: &mut [f32]) {
        let parameters = super::Parameters { stddev: 1.0, ..Default::default() };
        let sampler = Sampler { method: Method::Normal, parameters, ..*self.sampler };
        Sink { sampler: &sampler, ..*self }.convert(words, cast_slice_mut(normals), 0);
    }

    /// Replaces the bits of standard normals with [`Method::RoundedNormal`]'s values.
    pub fn round_normals(&self, values: &mut [u32]) {
        let Sampler { format, parameters, .. } = *self.sampler;
        self.simd.vectorize(
            #[inline(always)]
            || {
                for value in values {
                    *value = poisson::round_normal(format, f32::from_bits(*value), &parameters);
                }
            },
        );
    }

    fn convert(&self, words: &[u32], output: &mut [u32], start: isize) {
        if self.sampler.method == Method::RoundedNormal {
            self.normals(words, cast_slice_mut(output));
            return self.round_normals(output);
        }
        let side = SideStream { index: self.side.index.wrapping_add(start as u64), ..self.side };
        let run = Draws { sampler: self.sampler, table: self.table, side, words, output };
        // Each arm gets loops of its own, in which the format is a constant.
        macro_rules! by_format {
            ($($format:ident)*) => {
                match self.sampler.format {
                    $(Format::$format => self.simd.vectorize(
                        #[inline(always)]
                        || run.convert(Format::$format),
                    ),)*
                }
            };
        }
        by_format!(Paired Modular Single Centred Wide);
    }
}

/// Some draws, and the place for their values.
struct Draws<'a> {
    sampler: &'a Sampler,
    table: &'a [f64],
    side: SideStream,
    words: &'a [u32],
    output: &'a mut [u32],
}

/// Sets each draw's values, of type `$type`, to the first items of the array `$values`. A macro,
/// because a closure that is not inlined would lose the caller's instruction set.
macro_rules! for_each_draw {
    (
        $run:ident, $format:ident, $method:ident, $type:ty,
        |$words:ident, $side:pat_param| $values:expr
    ) => {{
        let wide = size_of::<$type>() == 8;
        let shape = Sampler { format: $format, method: Method::$method, wide, ..*$run.sampler };
        let output = cast_slice_mut::<u32, $type>($run.output).chunks_exact_mut(shape.values());
        let mut index = $run.side.index;
        for (output, $words) in output.zip($run.words.chunks_exact(shape.words())) {
            let $side = SideStream { index, ..$run.side };
            let values: &[$type] = &$values;
            output[0] = values[0];
            if shape.values() == 2 {
                output[1] = values[values.len() - 1];
            }
            index = index.wrapping_add(1);
        }
    }};
}

impl Draws<'_> {
    #[inline(always)]
    fn convert(self, format: Format) {
        let (Sampler { method, wide, parameters, .. }, table) = (*self.sampler, self.table);
        let run = self;
        match (method, wide) {
            (Method::Bits, true) => run.output.copy_from_slice(cast_slice(run.words)),
            (Method::Bits, false) => {
                for_each_draw!(run, format, Bits, u32, |words, _| [bits(format, words)]);
            }
            (Method::Integers, false) => {
                for_each_draw!(run, format, Integers, u32, |words, side| {
                    [integers::narrow(format, words, &parameters, side)]
                })
            }
            (Method::Integers, true) => {
                for_each_draw!(run, format, Integers, u64, |words, side| {
                    [integers::wide(format, words, &parameters, side)]
                })
            }
            (Method::AliasTable, _) => for_each_draw!(run, format, AliasTable, u32, |words, _| {
                [poisson::by_alias(format, words, table, parameters.least)]
            }),
            (Method::Inversion, _) => for_each_draw!(run, format, Inversion, u32, |words, _| {
                [poisson::by_inversion(format, words, table, parameters.least)]
            }),
            (Method::ExactPoisson, false) => {
                for_each_draw!(run, format, ExactPoisson, u32, |words, side| {
                    [poisson::exact(format, words, &parameters, side) as u32]
                });
            }
            (Method::ExactPoisson, true) => {
                for_each_draw!(run, format, ExactPoisson, u64, |words, side| {
                    [poisson::exact(format, words, &parameters, side)]
                });
            }
            (_, false) => run.convert_to_floats::<f32>(format),
            (_, true) => run.convert_to_floats::<f64>(format),
        }
    }

    #[inline(always)]
    fn convert_to_floats<R: Real + Pod>(self, format: Format) {
        let Sampler { method, parameters, .. } = *self.sampler;
        let (mean, stddev) = (R::of(parameters.mean), R::of(parameters.stddev));
        let run = self;
        match method {
            Method::OpenClosed => {
                for_each_draw!(run, format, OpenClosed, R, |words, _| [open_closed(format, words)]);
            }
            Method::ClosedOpen => {
                for_each_draw!(run, format, ClosedOpen, R, |words, _| [closed_open(format, words)]);
            }
            _ if format.pairs_normals() => for_each_draw!(run, format, Normal, R, |words, _| {
                let [first, second] = box_muller::<R>(format, words);
                [first.fma(stddev, mean), second.fma(stddev, mean)]
            }),
            _ => invert(format, run.words, cast_slice_mut(run.output), mean, stddev),
        }
        if method == Method::LogNormal {
            for value in cast_slice_mut::<u32, R>(run.output) {
                *value = exp(*value);
            }
        }
    }
}
