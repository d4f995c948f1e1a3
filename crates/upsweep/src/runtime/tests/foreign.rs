use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::LazyLock;

use libloading::Library;

use super::*;

type Handle = *mut c_void;

static DRIVER: LazyLock<Library> = LazyLock::new(|| {
    // SAFETY: the driver's initialisers have no preconditions.
    unsafe { Library::new(if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" }) }.unwrap()
});

/// Calls the driver as another library would, and requires success.
macro_rules! driver {
    ($name:ident($($argument:expr => $type:ty),*)) => {{
        // SAFETY: each use gives the signature of `cuda.h`, and valid arguments.
        let status = unsafe {
            DRIVER.get::<unsafe extern "C" fn($($type),*) -> i32>(stringify!($name)).unwrap()($($argument),*)
        };
        assert_eq!(status, 0, stringify!($name));
    }};
}

fn current_context() -> Handle {
    let mut context = null_mut();
    driver!(cuCtxGetCurrent(&mut context => *mut Handle));
    context
}

/// Runs `test` with a context from `cuCtxCreate` current, and checks that it stays so.
pub(super) fn in_new_context(test: impl FnOnce(&Device)) {
    Device::cuda(0).unwrap();
    let mut context = null_mut();
    driver!(cuCtxCreate_v2(&mut context => *mut Handle, 0 => u32, 0 => i32));
    // SAFETY: all that the test makes is gone when it returns.
    test(&unsafe { Device::from_raw_context(context) }.unwrap());
    assert_eq!(current_context(), context);
    driver!(cuCtxDestroy_v2(context => Handle));
}

fn sorted(mut items: Vec<u32>) -> Vec<u32> {
    items.sort_unstable();
    items
}

/// Sorts that fill the card with blocks which wait for each other, queued and replayed.
fn check_large_sorts(device: &Device) {
    let (stream, items) = (device.stream().unwrap(), random::<u32>(1 << 23, 5));
    let (unsorted, expected) = (stream.upload(&items).unwrap(), sorted(items));
    let [mut keys, mut values] = [(); 2].map(|()| stream.zeros::<u32>(expected.len()).unwrap());
    sort::keys_into(&stream, &unsorted, &mut keys, Order::Ascending).unwrap();
    assert!(keys.to_vec().unwrap() == expected);
    let one_row = sort::Options::default().segments(Pitched::new(1 << 23, 1, 1 << 23).unwrap());
    crate::testing::through_a_graph(&stream, |stream| {
        sort::pairs_into(stream, &unsorted, &unsorted, &mut keys, &mut values, one_row)
    });
    assert!(values.to_vec().unwrap() == expected);
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_sorts_whatever_the_context_prefers() {
    use crate::properties::{CachePreference, Limit};
    for at_first in [CachePreference::Shared, CachePreference::L1] {
        in_new_context(|device| {
            device.set_limit(Limit::StackBytes, 0).unwrap();
            for &preference in [at_first].iter().chain(CachePreference::ALL) {
                device.set_cache_preference(preference).unwrap();
                check_large_sorts(device);
            }
        });
    }
}

#[test]
#[ignore = "needs a GPU, with driver 550"]
fn gpu_sorts_on_some_of_the_multiprocessors() {
    type Resource = [u64; 18];
    let primary = Device::cuda(0).unwrap();
    let (mut whole, mut part, mut parts) = ([0; 18], [0; 18], 1);
    let [mut description, mut green, mut context] = [null_mut(); 3];
    driver!(cuDeviceGetDevResource(0 => i32, &mut whole => *mut Resource, 1 => i32));
    driver!(cuDevSmResourceSplitByCount(
        &mut part => *mut Resource, &mut parts => *mut u32, &whole => *const Resource,
        null_mut() => *mut Resource, 0 => u32, 8 => u32
    ));
    driver!(cuDevResourceGenerateDesc(&mut description => *mut Handle, &mut part => *mut Resource, 1 => u32));
    driver!(cuGreenCtxCreate(&mut green => *mut Handle, description => Handle, 0 => i32, 1 => u32));
    driver!(cuCtxFromGreenCtx(&mut context => *mut Handle, green => Handle));
    // SAFETY: the device is gone before its context.
    let device = unsafe { Device::from_raw_context(context) }.unwrap();
    assert!(device != primary);
    check_large_sorts(&device);
    drop(device);
    driver!(cuGreenCtxDestroy(green => Handle));
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_turns_to_the_pack_when_a_kernel_does_not_compile() {
    use crate::backend::cuda::{Address, Gpu, KernelSpec, Source};
    use crate::runtime::{Job, Operand};

    static PICKY: Source = Source::new::<Address>(
        c"picky",
        &[(
            "picky.cu",
            r#"static_assert(PACKED); extern "C" __global__ void picky(int* item) { *item += 1; }"#,
        )],
    );
    struct Increment;
    impl Job<1> for Increment {
        const NAME: &str = "test";

        fn run_on_cpu(
            &self,
            _: &mut crate::backend::cpu::Cpu,
            _: [crate::backend::cpu::HostArray; 1],
        ) -> Result<()> {
            unreachable!("only a GPU has kernels")
        }

        unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [item]: [Address; 1]) -> Result<()> {
            let spec = KernelSpec::new(&PICKY, gpu.target, 1);
            let [kernel] = gpu.kernels([spec.number("PACKED", gpu.target.packed.into())])?;
            // SAFETY: the operand is one `int`.
            unsafe { gpu.launch(&kernel, 1, &item) }
        }
    }

    // The suite's own pack comes first, if it has one. What a pack lacks is compiled.
    drop(crate::testing::gpu_stream(false));
    upsweep_cuda::KernelPack::install(|_| None);
    if upsweep_cuda::Nvrtc::get().is_err() {
        return;
    }
    in_new_context(|device| {
        let (stream, mut item) = (device.stream().unwrap(), [5]);
        for _ in 0..2 {
            stream.submit(Increment, [Operand::update("item", (&mut item).into())]).unwrap();
        }
        assert_eq!(item, [7]);
    });
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_works_in_a_created_context() {
    in_new_context(|device| {
        // SAFETY: the contexts are alive, and so are the default streams.
        let (again, primary, streams) = unsafe {
            let primary =
                Device::from_raw_context(Device::cuda(0).unwrap().raw_context().unwrap()).unwrap();
            let defaults =
                [0, 1, 2].map(|handle| device.stream_from_raw(handle as Handle).unwrap());
            (Device::from_raw_context(current_context()).unwrap(), primary, defaults)
        };
        assert!(again == *device && primary != *device && primary == Device::cuda(0).unwrap());

        let items = random::<u32>(1 << 20, 8);
        for stream in streams.into_iter().chain([device.stream().unwrap()]) {
            let mut keys = stream.upload(&items).unwrap();
            sort::keys(&stream, &mut keys, Order::Ascending).unwrap();
            assert!(keys.to_vec().unwrap() == sorted(items.clone()));

            // Two contexts stand in for two GPUs.
            let elsewhere = primary.stream().unwrap();
            let error = reduce::all(&elsewhere, &keys, Op::Max).unwrap_err();
            assert_eq!(
                error.to_string(),
                "input belongs to another context of cuda:0, but is used on cuda:0"
            );
            let mut copy = elsewhere.zeros::<u32>(keys.len()).unwrap();
            sort::keys(&stream, &mut keys, Order::Descending).unwrap();
            elsewhere.copy(&keys, &mut copy).unwrap();
            drop(keys);
            assert!(copy.to_vec().unwrap().iter().rev().eq(&sorted(items.clone())));
            // SAFETY: the stream is alive.
            let refused = unsafe { device.stream_from_raw(elsewhere.raw_handle().unwrap()) };
            assert!(matches!(refused, Err(Error::InvalidArgument { .. })));
        }
    });
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_memory_and_streams_are_borrowed_and_lent() {
    in_new_context(|device| {
        const LEN: usize = 1 << 22;
        let (mut raw, mut address) = (null_mut(), 0);
        driver!(cuStreamCreate(&mut raw => *mut Handle, 1 => u32));
        driver!(cuMemAlloc_v2(&mut address => *mut u64, 4 * LEN => usize));
        driver!(cuMemsetD32Async(address => u64, 1 => u32, LEN => usize, raw => Handle));
        // SAFETY: the stream outlives its wrapper, and the memory its buffer.
        let (theirs, mut borrowed) = unsafe {
            let theirs = device.stream_from_raw(raw).unwrap();
            let borrowed = theirs.buffer_from_raw::<u32>(address, LEN).unwrap();
            (theirs, borrowed)
        };
        let ours = device.stream().unwrap();
        scan::inclusive_in_place(&ours, &mut borrowed, Op::Add).unwrap();
        let mut lent = theirs.zeros::<u32>(LEN).unwrap();
        {
            let (from, to) = (theirs.lend(&borrowed).unwrap(), theirs.lend_mut(&mut lent).unwrap());
            driver!(cuMemcpyAsync(to.address() => u64, from.address() => u64, 4 * LEN => usize, raw => Handle));
        }
        sort::keys(&theirs, &mut lent, Order::Descending).unwrap();
        // The buffer outlives the stream that made it and used it last.
        drop(theirs);
        driver!(cuStreamDestroy_v2(raw => Handle));
        assert!(lent.to_vec().unwrap().into_iter().eq((1..=LEN as u32).rev()));
        drop(borrowed);
        driver!(cuMemFree_v2(address => u64));
    });
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_calls_join_the_callers_capture() {
    const THREAD_LOCAL: i32 = 1;
    let (stream, items) = (gpu_stream(false), random::<u32>(1 << 20, 9));
    let (device, raw) = (stream.device().clone(), stream.raw_handle().unwrap());
    let input = device.stream().unwrap().upload(&items).unwrap();
    let mut output = stream.zeros::<u32>(items.len()).unwrap();
    let (mut graph, mut executable) = (null_mut(), null_mut());

    driver!(cuCtxSetCurrent(device.raw_context().unwrap() => Handle));
    driver!(cuStreamBeginCapture_v2(raw => Handle, THREAD_LOCAL => i32));
    let mut temporary = stream.zeros::<u32>(items.len()).unwrap();
    sort::keys_into(&stream, &input, &mut temporary, Order::Descending).unwrap();
    let refused = [stream.synchronize(), reduce::all(&stream, &temporary, Op::Add).map(drop)];
    assert!(refused.iter().all(|result| matches!(result, Err(Error::NotCapturable { .. }))));
    sort::keys(&stream, &mut temporary, Order::Ascending).unwrap();
    scan::inclusive(&stream, &temporary, &mut output, Op::Add).unwrap();
    drop((input, temporary));
    driver!(cuStreamEndCapture(raw => Handle, &mut graph => *mut Handle));
    driver!(cuGraphInstantiateWithFlags(&mut executable => *mut Handle, graph => Handle, 0 => u64));
    driver!(cuGraphDestroy(graph => Handle));

    let expected = prefixes(Op::Add, None, &sorted(items));
    for _ in 0..3 {
        stream.trim_scratch().unwrap();
        let _squatter = stream.zeros::<u32>(4 << 20).unwrap();
        stream.fill(&mut output, 0).unwrap();
        let loan = stream.lend_mut(&mut output).unwrap();
        driver!(cuGraphLaunch(executable => Handle, raw => Handle));
        drop(loan);
        assert_same(&output.to_vec().unwrap(), &expected, "a replay");
    }
    driver!(cuGraphExecDestroy(executable => Handle));
}

#[test]
fn the_cpu_borrows_and_lends_host_memory() {
    let (stream, mut items) = (Device::cpu().stream().unwrap(), [3u32, 1, 2]);
    let address = items.as_mut_ptr().expose_provenance() as u64;
    // SAFETY: the array is not used while the buffer lives, and bad addresses are refused.
    unsafe {
        let mut buffer = stream.buffer_from_raw::<u32>(address, 3).unwrap();
        sort::keys(&stream, &mut buffer, Order::Ascending).unwrap();
        assert_eq!(stream.lend(buffer.slice(1..).unwrap()).unwrap().address(), address + 4);
        for bad in [0, address + 1, u64::MAX - 3] {
            assert!(matches!(
                stream.buffer_from_raw::<u32>(bad, 3),
                Err(Error::InvalidArgument { .. })
            ));
        }
        assert!(matches!(
            stream.device().stream_from_raw(null_mut()),
            Err(Error::Unsupported { .. })
        ));
    }
    assert_eq!(items, [1, 2, 3]);
}
