//! The counters and the limit are the process's, so these tests have a process to themselves.

use std::sync::{Mutex, MutexGuard, Once};

use upsweep::sort::{self, Order};
use upsweep::{Device, Error, Op, Stream, reduce, scan, select, text};

const MIB: usize = 1 << 20;

fn alone_with_a_limit() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    static SET: Once = Once::new();
    // SAFETY: every test comes here first, so no other thread reads the environment yet.
    SET.call_once(|| unsafe { std::env::set_var("UPSWEEP_MEMORY_LIMIT", "64MiB") });
    TURN.lock().unwrap()
}

fn counts_and_caps(device: &Device) {
    device.reset_peak_memory();
    let stream = device.stream().unwrap();
    let live = || device.memory_usage().live;
    assert_eq!((live(), device.memory_usage().limit), (0, Some(64 * MIB)));
    let mut buffer = stream.zeros::<u32>(10 * MIB).unwrap();
    assert_eq!(live(), 40 * MIB);

    let error = stream.zeros::<u8>(25 * MIB).unwrap_err();
    assert!(error.to_string().ends_with("26214400 bytes within the limit of 67108864"), "{error}");
    assert!(matches!(
        stream.reserve_scratch(25 * MIB),
        Err(Error::OutOfMemory { limit: Some(_), .. })
    ));
    drop(stream.zeros::<u8>(24 * MIB).unwrap());
    device.set_memory_limit(None);
    assert!(matches!(stream.zeros::<u8>(1 << 60), Err(Error::OutOfMemory { limit: None, .. })));
    assert_eq!((live(), device.memory_usage().peak), (40 * MIB, 64 * MIB));
    device.reset_peak_memory();
    assert_eq!(device.memory_usage().peak, 40 * MIB);

    let capture = device.capture().unwrap();
    sort::keys(&capture, &mut buffer, Order::Ascending).unwrap();
    let mut executable = capture.finish().instantiate().unwrap();
    drop(buffer);
    executable.replay(&stream).unwrap();
    assert!(live() > 40 * MIB);
    drop((executable, stream));
    assert_eq!(live(), 0);

    device.set_memory_limit(Some(64 * MIB));
    let pinned = device.stream().unwrap().pinned::<u8>(MIB).unwrap();
    assert_eq!(Device::cpu().memory_usage().live, pinned.len());
}

#[test]
fn cpu_memory_is_counted_and_capped() {
    let _turn = alone_with_a_limit();
    counts_and_caps(&Device::cpu());
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_memory_is_counted_and_capped() {
    let _turn = alone_with_a_limit();
    counts_and_caps(&Device::cuda(0).unwrap());
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_takes_host_arrays_beyond_the_limit() {
    let _turn = alone_with_a_limit();
    let gpu = Device::cuda(0).unwrap();
    let hashed = |index: u32| (index.wrapping_mul(0x9E37_79B9) >> 10) as f32 / 7.0;
    let items = Vec::from_iter((0..40_000_003).map(hashed));
    let results = |stream: &Stream| {
        let (mut sums, mut keys, mut top) = (items.clone(), items.clone(), vec![0u32; 1000]);
        let mut positions = vec![0u32; items.len()];
        scan::inclusive_in_place(stream, &mut sums, Op::Add).unwrap();
        select::top_k_indices(stream, &items, 1000, &mut top, Order::Descending).unwrap();
        sort::indices(stream, &items, &mut positions, Order::Descending).unwrap();
        sort::keys(stream, &mut keys, Order::Ascending).unwrap();
        (sums, keys, top, positions, reduce::all(stream, &items, Op::Add).unwrap())
    };
    let stream = gpu.stream().unwrap();
    let on_gpu = results(&stream);

    let (bytes, mut suffixes) = (vec![7u8; 20 * MIB], vec![9u32; 20 * MIB]);
    let error = text::suffix_array(&stream, &bytes, &mut suffixes).unwrap_err();
    assert!(matches!(error, Error::OutOfMemory { limit: Some(_), .. }), "{error}");
    assert!(suffixes.iter().all(|&suffix| suffix == 9));

    let cpu = Device::cpu();
    cpu.set_memory_limit(None);
    let on_cpu = results(&cpu.stream().unwrap());
    cpu.set_memory_limit(Some(64 * MIB));
    assert!(on_gpu == on_cpu);
}
