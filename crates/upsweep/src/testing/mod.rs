//! What the suite is built from. Each test is written once, over a stream, and runs on the CPU at
//! every instruction set and on the GPU's native and portable paths.
//!
//! Names carry meaning for the tools: `gpu` needs a GPU, `small` is quick enough for
//! compute-sanitizer, and `huge` needs tens of GiB.

mod arrays;
mod fuzz;
mod order;
mod reductions;
mod reference;
mod tables;

use std::sync::{Arc, LazyLock};

pub(crate) use arrays::{
    Guarded, Sample, assert_same, check_huge, random, repeat_on_device, tied_floats,
};
pub(crate) use fuzz::{fuzz_rounds, harm_a_word};
pub(crate) use order::{FLOAT_ORDERS, compare_keys, total_rank};
pub(crate) use reductions::{Computed, every_reduction, reduced};
pub(crate) use reference::{Arithmetic, fold_items, prefixes, segment_prefixes};
pub(crate) use tables::{TestColumn, compare_rows, sorted_rows};

use crate::backend::cpu::{CpuDevice, Simd};
use crate::backend::cuda::Target;
use crate::runtime::Backend;
use crate::{Device, Stream};

/// Declares `name::cpu`, `name::gpu_native` and `name::gpu_portable`, which call `test(&stream)`.
macro_rules! on_every_device {
    ($($name:ident: $test:expr;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn cpu() {
                $crate::testing::cpu_streams().iter().for_each($test);
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu_native() {
                $test(&$crate::testing::gpu_stream(false));
            }

            #[test]
            #[ignore = "needs a GPU"]
            fn gpu_portable() {
                $test(&$crate::testing::gpu_stream(true));
            }
        }
    )*};
}
pub(crate) use on_every_device;

/// A stream for each instruction set, each with another number of threads.
pub(crate) fn cpu_streams() -> Vec<Stream> {
    let stream = |(simd, threads)| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let device = Device(Backend::Cpu(CpuDevice::new(simd, Some(Arc::new(pool)))));
        device.stream().unwrap()
    };
    Simd::supported().zip([2, 1, 5]).map(stream).collect()
}

pub(crate) fn gpu_stream(portable: bool) -> Stream {
    install_pack();
    let Backend::Cuda(gpu, target) = Device::cuda(0).unwrap().0 else { unreachable!() };
    Device(Backend::Cuda(gpu, Target { portable, ..target })).stream().unwrap()
}

/// A stream that asks only for the kernels that a pack holds.
pub(crate) fn packed_gpu_stream() -> Stream {
    install_pack();
    let Backend::Cuda(gpu, target) = Device::cuda(0).unwrap().0 else { unreachable!() };
    Device(Backend::Cuda(gpu, Target::packed(target.architecture))).stream().unwrap()
}

/// The pack that `UPSWEEP_TEST_PACK` names, which serves where there is no NVRTC.
static PACK: LazyLock<Option<Vec<u8>>> = LazyLock::new(|| {
    std::env::var_os("UPSWEEP_TEST_PACK").map(|path| std::fs::read(path).unwrap())
});

/// Whether a pack is under test, and need not be able to move items of this type.
pub(crate) fn pack_lacks<T>() -> bool {
    PACK.is_some() && size_of::<T>() != align_of::<T>()
}

fn install_pack() {
    if PACK.is_some() {
        upsweep_cuda::KernelPack::install(|wanted| upsweep_ptx::pack::find(PACK.as_ref()?, wanted));
    }
}

/// Lengths on both sides of each power of two up to `2^bits`, where vectors, warps and tiles end.
pub(crate) fn boundary_lengths(bits: u32) -> Vec<usize> {
    let mut lengths: Vec<usize> =
        (0..=bits).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1]).collect();
    lengths.sort();
    lengths.dedup();
    lengths
}

#[test]
fn a_required_gpu_is_present() {
    let required = std::env::var("UPSWEEP_REQUIRE_GPU").is_ok_and(|value| value == "1");
    install_pack();
    let missing = required.then(|| Device::cuda(0).err()).flatten();
    assert!(missing.is_none(), "UPSWEEP_REQUIRE_GPU is set, but: {missing:?}");
}

/// Makes the calls of `work` through a graph, replayed twice, as their capture must allow.
pub(crate) fn through_a_graph(stream: &Stream, work: impl FnOnce(&Stream) -> crate::Result<()>) {
    let capture = stream.device().capture().unwrap();
    work(&capture).unwrap();
    let mut graph = capture.finish().instantiate().unwrap();
    (0..2).for_each(|_| graph.replay(stream).unwrap());
}

/// The message of the error that a call gives, or that the next wait gives for it.
#[track_caller]
pub(crate) fn refusal<T>(stream: &Stream, result: crate::Result<T>) -> String {
    result.and_then(|_| stream.synchronize()).unwrap_err().to_string()
}
