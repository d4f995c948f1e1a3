//! Maps on the CPU, in stripes. In a cast, an item first widens, exactly, to one of three
//! types, so that there is a loop for each type rather than for each pair.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use half::{bf16, f16};

use super::job::{Map, Operation};
use crate::backend::cpu::fold::STREAMING_BYTES;
use crate::backend::cpu::{CACHE_LINE, Cpu, Simd, finish_streaming, prefetch_range, stream_bytes};
use crate::base::ElementType;
use crate::base::element::{Word, with_word};

pub(super) const ITEMS_PER_WORKER: usize = 1 << 15;
const BATCH: usize = 512;
const STAGED_BYTES: usize = 2048;

/// An input that is absent is empty, and has items of no bytes.
pub(super) fn map(cpu: &Cpu, job: &Map, inputs: [&[u8]; 2], output: &mut [u8], len: usize) {
    let (simd, team) = (cpu.simd, cpu.team(cpu.workers(len / ITEMS_PER_WORKER)));
    let streams = len * job.sizes[2] >= STREAMING_BYTES && job.sizes[2] <= STAGED_BYTES;
    team.fill_stripes(len, [(output, job.sizes[2])], |stripe, [output]| match streams {
        true => map_past_cache(simd, job, inputs, stripe, output),
        false => map_range(simd, job, inputs, stripe, output),
    });
}

/// Spares the output's lines from being read first.
fn map_past_cache(
    simd: Simd,
    job: &Map,
    inputs: [&[u8]; 2],
    range: Range<usize>,
    mut output: &mut [u8],
) {
    #[repr(align(256))]
    struct Stage([u8; STAGED_BYTES]);
    let (mut stage, size, mut start) = (Stage([0; _]), job.sizes[2], range.start);
    while start < range.end {
        // A batch ends at a line if it can.
        let room = STAGED_BYTES - output.as_ptr().addr() % CACHE_LINE;
        let len = (room / size).max(1).min(range.end - start);
        let (staged, to) = (&mut stage.0[..len * size], output.split_off_mut(..len * size));
        for (input, size) in inputs.iter().zip(job.sizes) {
            prefetch_range(input.as_ptr().wrapping_add((start + 2 * len) * size), len * size);
        }
        map_range(simd, job, inputs, start..start + len, staged);
        let to = to.expect("the output spans the range");
        // SAFETY: both have this length, and the stores are finished below.
        unsafe { stream_bytes(simd, staged.as_ptr(), to.as_mut_ptr(), to.len()) };
        start += len;
    }
    finish_streaming();
}

fn map_range(simd: Simd, job: &Map, inputs: [&[u8]; 2], range: Range<usize>, output: &mut [u8]) {
    let inputs =
        [0, 1].map(|it| &inputs[it][range.start * job.sizes[it]..range.end * job.sizes[it]]);
    match job.operation {
        Operation::Apply(ref function, _) => {
            (function.inner_loop)(&function.code, simd, inputs, output, range.len())
        }
        Operation::Cast(from, to) => cast((from, inputs[0]), (to, output)),
        Operation::Iota(index, first) => with_word!(index.size(), W => simd.vectorize(
            #[inline(always)]
            move || {
                for (item, number) in cast_slice_mut::<u8, W>(output).iter_mut().zip(range) {
                    *item = W::from_low_bits(first.wrapping_add(number as u64));
                }
            },
        )),
    }
}

/// Converts all of `input`, on this thread.
pub(crate) fn cast((from, input): (ElementType, &[u8]), (to, output): (ElementType, &mut [u8])) {
    let batches = input.chunks(BATCH * from.size()).zip(output.chunks_mut(BATCH * to.size()));
    batches.for_each(|(items, results)| narrow(&widen(from, items), to, results));
}

enum Wide {
    Signed([i64; BATCH]),
    Unsigned([u64; BATCH]),
    Float([f64; BATCH]),
}

fn widen(element: ElementType, items: &[u8]) -> Wide {
    macro_rules! widen {
        ($type:ty, $variant:ident) => {{
            let mut wide = [Default::default(); BATCH];
            let items = cast_slice::<u8, $type>(items);
            wide.iter_mut().zip(items).for_each(|(wide, &item)| *wide = item.into());
            Wide::$variant(wide)
        }};
    }
    match element {
        ElementType::I8 => widen!(i8, Signed),
        ElementType::U8 => widen!(u8, Signed),
        ElementType::I16 => widen!(i16, Signed),
        ElementType::U16 => widen!(u16, Signed),
        ElementType::I32 => widen!(i32, Signed),
        ElementType::U32 => widen!(u32, Signed),
        ElementType::I64 => widen!(i64, Signed),
        ElementType::U64 => widen!(u64, Unsigned),
        ElementType::F16 => widen!(f16, Float),
        ElementType::BF16 => widen!(bf16, Float),
        ElementType::F32 => widen!(f32, Float),
        ElementType::F64 => widen!(f64, Float),
    }
}

#[allow(clippy::unnecessary_cast, reason = "one macro serves every pair of types")]
fn narrow(wide: &Wide, element: ElementType, items: &mut [u8]) {
    macro_rules! narrow {
        ($type:ty) => {
            narrow!($type, std::convert::identity::<$type>)
        };
        ($through:ty, $finish:expr) => {{
            let items = cast_slice_mut(items).iter_mut();
            match wide {
                Wide::Signed(wide) => {
                    items.zip(wide).for_each(|(item, &wide)| *item = $finish(wide as $through))
                }
                Wide::Unsigned(wide) => {
                    items.zip(wide).for_each(|(item, &wide)| *item = $finish(wide as $through))
                }
                Wide::Float(wide) => {
                    items.zip(wide).for_each(|(item, &wide)| *item = $finish(wide as $through))
                }
            }
        }};
    }
    match element {
        ElementType::I8 => narrow!(i8),
        ElementType::U8 => narrow!(u8),
        ElementType::I16 => narrow!(i16),
        ElementType::U16 => narrow!(u16),
        ElementType::I32 => narrow!(i32),
        ElementType::U32 => narrow!(u32),
        ElementType::I64 => narrow!(i64),
        ElementType::U64 => narrow!(u64),
        ElementType::F16 => narrow!(f32, f16::from_f32),
        ElementType::BF16 => narrow!(f32, bf16::from_f32),
        ElementType::F32 => narrow!(f32),
        ElementType::F64 => narrow!(f64),
    }
}
