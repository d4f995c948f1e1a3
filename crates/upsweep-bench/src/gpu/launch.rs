//! What the runtime adds to a launch and to a replay, against the bare driver calls on the same
//! kernel, graph and stream.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use libloading::Library;
use upsweep::module::{Arguments, Function, Launch, Module, Program};
use upsweep::{Buffer, Stream};

use super::Gpu;
use crate::case::{Case, Peer, Race, Target};

type Handle = *mut c_void;
type LaunchKernel = unsafe extern "C" fn(
    Handle,
    c_uint,
    c_uint,
    c_uint,
    c_uint,
    c_uint,
    c_uint,
    c_uint,
    Handle,
    *mut Handle,
    *mut Handle,
) -> c_int;
type LaunchGraph = unsafe extern "C" fn(Handle, Handle) -> c_int;

const SOURCE: &str = r#"
extern "C" __global__ void empty() {}
extern "C" __global__ void count(unsigned *launches) { ++*launches; }"#;

/// Few enough that the driver's queue never fills and blocks the host.
const CALLS: u32 = 100;
const ROUNDS: usize = 101;

pub fn cases() -> Vec<Case<Gpu>> {
    const WITHIN_A_FIFTH: Target = Target::ratio(1.0 / 1.2, 1.0);
    vec![
        Case::race("launch of an empty kernel", WITHIN_A_FIFTH, empty_launch),
        Case::race("launch with a buffer", Target::None, launch_with_a_buffer),
        Case::race("replay of 4 kernels", WITHIN_A_FIFTH, replay),
    ]
}

fn driver() -> Result<Library> {
    // SAFETY: the driver is loaded already.
    Ok(unsafe { Library::new("libcuda.so.1") }?)
}

fn kernel(gpu: &Gpu, name: &str) -> Result<Function> {
    Ok(Module::compile(gpu.stream.device(), &Program::new("launch.cu", SOURCE))?.function(name)?)
}

fn one_thread() -> Launch {
    Launch::covering(1, 1)
}

fn launch_count(
    stream: &Stream,
    count: &Function,
    launches: &mut Buffer<u32>,
) -> upsweep::Result<()> {
    // SAFETY: the kernel touches one item.
    unsafe { stream.launch(count, one_thread(), Arguments::new().output(launches)) }
}

/// The host's median time for a call. The sides take turns, because their difference is less than
/// the drift of either.
fn race(
    gpu: &Gpu,
    mut ours: impl FnMut() -> upsweep::Result<()>,
    mut bare: impl FnMut() -> c_int,
) -> Result<Race> {
    let batch = |call: &mut dyn FnMut() -> Result<()>| -> Result<f64> {
        let start = Instant::now();
        (0..CALLS).try_for_each(|_| call())?;
        let seconds = start.elapsed().as_secs_f64() / f64::from(CALLS);
        gpu.stream.synchronize()?;
        Ok(seconds)
    };
    let mut bare = || {
        ensure!(bare() == 0, "the bare call failed");
        Ok(())
    };
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        samples[0].push(batch(&mut || Ok(ours()?))?);
        samples[1].push(batch(&mut bare)?);
    }
    let [our_seconds, seconds] =
        samples.map(|mut samples| *samples.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1);
    Ok(Race {
        our_seconds,
        peer: Peer { name: "the driver".to_owned(), seconds },
        floor_seconds: None,
    })
}

fn empty_launch(gpu: &Gpu) -> Result<Race> {
    let (driver, empty, stream) = (driver()?, kernel(gpu, "empty")?, gpu.raw_stream()?);
    // SAFETY: the signature is that of `cuda.h`, and the kernel does nothing.
    unsafe {
        let bare = *driver.get::<LaunchKernel>("cuLaunchKernel")?;
        race(
            gpu,
            || gpu.stream.launch(&empty, one_thread(), Arguments::new()),
            || bare(empty.raw_handle(), 1, 1, 1, 1, 1, 1, 0, stream, null_mut(), null_mut()),
        )
    }
}

fn launch_with_a_buffer(gpu: &Gpu) -> Result<Race> {
    let (driver, count, stream) = (driver()?, kernel(gpu, "count")?, gpu.raw_stream()?);
    let mut launches = gpu.stream.zeros::<u32>(1)?;
    let mut address = launches.raw_address();
    let mut values = [(&raw mut address).cast()];
    // SAFETY: the signature is that of `cuda.h`, and both sides use one stream.
    let result = unsafe {
        let bare = *driver.get::<LaunchKernel>("cuLaunchKernel")?;
        race(
            gpu,
            || launch_count(&gpu.stream, &count, &mut launches),
            || {
                bare(
                    count.raw_handle(),
                    1,
                    1,
                    1,
                    1,
                    1,
                    1,
                    0,
                    stream,
                    values.as_mut_ptr(),
                    null_mut(),
                )
            },
        )
    }?;
    require_all_ran(&launches).map(|()| result)
}

fn replay(gpu: &Gpu) -> Result<Race> {
    let (driver, count, stream) = (driver()?, kernel(gpu, "count")?, gpu.raw_stream()?);
    let mut counters =
        (0..4).map(|_| gpu.stream.zeros::<u32>(1)).collect::<upsweep::Result<Vec<_>>>()?;
    let capture = gpu.stream.device().capture()?;
    counters.iter_mut().try_for_each(|launches| launch_count(&capture, &count, launches))?;
    let mut executable = capture.finish().instantiate()?;
    let raw = executable.raw_handle().context("the graph is not a GPU's")?;
    // SAFETY: the signature is that of `cuda.h`, and both sides use one stream.
    let result = unsafe {
        let bare = *driver.get::<LaunchGraph>("cuGraphLaunch")?;
        race(gpu, || executable.replay(&gpu.stream), || bare(raw, stream))
    }?;
    counters.iter().try_for_each(require_all_ran).map(|()| result)
}

fn require_all_ran(launches: &Buffer<u32>) -> Result<()> {
    ensure!(launches.to_vec()? == [2 * CALLS * ROUNDS as u32], "some launches did not run");
    Ok(())
}
