//! Choosing and listing devices, and the demo.

use serde_json::Value;

use crate::{Folder, folder_with};

/// Hides any GPU, so that these tests see the same on every machine.
const NO_GPU: &str = "UPSWEEP_DEVICE= CUDA_VISIBLE_DEVICES=";

#[test]
fn without_a_gpu_auto_takes_the_cpu_and_cuda_gives_the_reason() {
    let folder = folder_with("2 1");
    let listing = folder.output(&format!("{NO_GPU} upsweep devices --json"));
    let listing: Value = serde_json::from_str(&listing).unwrap();
    assert_eq!(listing["selected"], "cpu");
    assert_eq!(listing["devices"][0]["device"], "cpu");

    let reason = listing["unusable"][0]["reason"].as_str().unwrap();
    assert!(folder.output(&format!("{NO_GPU} upsweep devices")).contains(reason));
    assert_eq!(folder.numbers(&format!("{NO_GPU} upsweep sort in.txt")), "1 2");
    folder.assert_fails(&format!("{NO_GPU} upsweep --device cuda sort in.txt"), reason);
}

#[test]
fn an_unknown_device_is_refused() {
    folder_with("1").assert_fails("upsweep sort in.txt --device tpu", "`tpu`");
}

#[test]
fn the_cpu_gets_the_threads_asked_for() {
    let listing = Folder::new().output("upsweep --threads 7 devices");
    assert!(listing.contains("7 threads"), "{listing}");
}

#[test]
fn the_demo_checks_and_times_both_algorithms() {
    let report = Folder::new().output("upsweep demo");
    for expected in ["sort  upsweep", "scan  upsweep", "Both answers equal std's"] {
        assert!(report.contains(expected), "{report}");
    }
}

#[test]
#[cfg_attr(not(target_env = "gnu"), ignore = "it asks glibc's loader")]
fn auto_looks_for_a_gpu_only_for_a_long_job() {
    let folder = folder_with("2 1").with("long", vec![0; 11 << 20]);
    let looks = |arguments: &str| {
        let output = folder.run(&format!("{NO_GPU} LD_DEBUG=libs upsweep --threads 1 {arguments}"));
        assert!(output.status.success(), "{arguments}");
        String::from_utf8_lossy(&output.stderr).contains("libcuda")
    };
    for short in ["sort in.txt", "scan in.txt", "suffix-array in.txt", "compress < <(cat in.txt)"] {
        assert!(!looks(short), "{short}");
    }
    assert!(looks("compress long") && looks("compress < <(cat long)"));
}
