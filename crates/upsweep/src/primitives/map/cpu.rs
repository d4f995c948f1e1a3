//! Maps on the CPU, a stripe to a worker. In a cast, an item first widens, exactly, to one of three
//! types, so that there is a loop for each type rather than for each pair.

use bytemuck::{cast_slice, cast_slice_mut};
use half::{bf16, f16};

use super::job::{Map, Operation};
use crate::backend::cpu::Cpu;
use crate::base::ElementType;
use crate::base::element::{Word, with_word};

pub(super) const ITEMS_PER_WORKER: usize = 1 << 15;
const BATCH: usize = 512;

/// An input that is absent is empty, and has items of no bytes.
pub(super) fn map(cpu: &Cpu, job: &Map, inputs: [&[u8]; 2], output: &mut [u8], len: usize) {
    let (simd, team) = (cpu.simd, cpu.team(cpu.workers(len / ITEMS_PER_WORKER)));
    team.fill_stripes(len, [(output, job.sizes[2])], |stripe, [output]| {
        let inputs =
            [0, 1].map(|it| &inputs[it][stripe.start * job.sizes[it]..stripe.end * job.sizes[it]]);
        match job.operation {
            Operation::Apply(ref function, _) => {
                (function.inner_loop)(&function.code, simd, inputs, output, stripe.len())
            }
            Operation::Cast(from, to) => cast((from, inputs[0]), (to, output)),
            Operation::Iota(index, first) => with_word!(index.size(), W => simd.vectorize(
                #[inline(always)]
                move || {
                    for (item, number) in cast_slice_mut::<u8, W>(output).iter_mut().zip(stripe) {
                        *item = W::from_low_bits(first.wrapping_add(number as u64));
                    }
                },
            )),
        }
    });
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
