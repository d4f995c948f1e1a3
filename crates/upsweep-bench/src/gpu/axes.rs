//! Scans, reductions and transposes of matrices, against the driver's copy of as many bytes as they read
//! and write. The answers must have the CPU's bits.

use anyhow::Result;
use upsweep::axis::{self, Layout};
use upsweep::sort::FloatOrder;
use upsweep::{Buffer, Device, Element, Op, Reduction, Stream, bf16};

use super::Gpu;
use crate::case::{Case, Peer, Race, Target, length_name};
use crate::real_keys::normals;
use crate::timing::median;

const NEAR_A_COPY: Target = Target::ratio(0.55, 0.9);

#[derive(Clone, Copy)]
enum Work {
    Scan(usize),
    Reduce(usize, Reduction),
    Transpose,
}

pub fn cases() -> Vec<Case<Gpu>> {
    let mut cases = Vec::new();
    let shapes = [[1 << 23, 4], [4096, 4096], [4, 1 << 23], [10_000_001, 3], [5001, 7001]];
    for (shape, target) in
        shapes.into_iter().zip([NEAR_A_COPY, NEAR_A_COPY, NEAR_A_COPY, Target::None, Target::None])
    {
        for axis in [0, 1] {
            cases.push(case::<f32, f32>("scan", shape, Work::Scan(axis), target));
            cases.push(case::<f32, f32>("sum", shape, Work::Reduce(axis, Op::Add.into()), target));
        }
        cases.push(case::<f32, f32>("transpose", shape, Work::Transpose, target));
    }
    let (activations, argmax) = ([1 << 16, 768], Reduction::ArgMax(FloatOrder::NanLast));
    for axis in [0, 1] {
        cases.extend([
            case::<bf16, bf16>(
                "mean",
                activations,
                Work::Reduce(axis, Reduction::Mean),
                Target::None,
            ),
            case::<f32, f32>(
                "variance",
                activations,
                Work::Reduce(axis, Reduction::Variance { correction: 1 }),
                Target::None,
            ),
            case::<f32, i64>("argmax", activations, Work::Reduce(axis, argmax), Target::None),
        ]);
    }
    cases.push(case::<bf16, bf16>("transpose", activations, Work::Transpose, Target::None));
    cases
}

fn case<T: Element, U: Element>(
    what: &str,
    shape: [usize; 2],
    work: Work,
    target: Target,
) -> Case<Gpu> {
    let ([rows, columns], len) = (shape.map(length_name), shape[0] * shape[1]);
    let (along, results) = match work {
        Work::Scan(axis) => (format!(" along {axis}"), len),
        Work::Reduce(axis, _) => (format!(" along {axis}"), len / shape[axis]),
        Work::Transpose => (String::new(), len),
    };
    Case::race(
        format!("axis {what} {} {rows} x {columns}{along}", T::TYPE),
        target,
        move |gpu: &Gpu| {
            let (cpu, layout, items) =
                (Device::cpu().stream()?, Layout::dense(&shape)?, normals(len));
            let prepare = |stream: &Stream| -> Result<(Buffer<T>, Buffer<U>)> {
                let mut input = stream.zeros(len)?;
                upsweep::map::cast(stream, &items, &mut input, Default::default())?;
                Ok((input, stream.zeros(results)?))
            };
            let call = |stream: &Stream, (input, output): &mut (Buffer<T>, Buffer<U>)| match work {
                Work::Scan(axis) => {
                    axis::inclusive(stream, (&*input, &layout), axis, (output, &layout), Op::Add)
                }
                Work::Reduce(axis, reduction) => {
                    axis::reduce(stream, (&*input, &layout), axis, output, reduction)
                }
                Work::Transpose => {
                    axis::transpose(stream, &*input, shape, output.slice_mut(..)?.cast::<T>()?)
                }
            };
            let (mut ours, mut expected) = (prepare(&gpu.stream)?, prepare(&cpu)?);
            call(&cpu, &mut expected)?;
            let our_seconds = median(|| gpu.clock(|| call(&gpu.stream, &mut ours)))?;
            gpu.require_equal("results", &ours.1, &gpu.stream.upload(&expected.1.read()?)?)?;

            let half_the_bytes =
                gpu.stream.zeros::<u8>((len * size_of::<T>() + results * size_of::<U>()) / 2)?;
            let peer = Peer { name: "a copy".into(), seconds: gpu.time_copy(&half_the_bytes)? };
            Ok(Race { our_seconds, peer, floor_seconds: None })
        },
    )
}
