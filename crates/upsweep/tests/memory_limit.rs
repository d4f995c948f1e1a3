//! The counters and the limit are the process's, so these tests have a process to themselves.

use std::sync::{Mutex, MutexGuard, Once};

use upsweep::sort::{self, Order};
use upsweep::{Device, Error};

const MIB: usize = 1 << 20;

fn alone_with_a_limit() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    static SET: Once = Once::new();
    // SAFETY: every test comes here first, so no other thread reads the environment yet.
    SET.call_once(|| unsafe { std::env::set_var("UPSWEEP_MEMORY_LIMIT", "64MiB") });
    TURN.lock().unwrap()
}

fn counts_and_caps(device: &Device) {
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
