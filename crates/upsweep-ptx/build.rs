//! Copies the pack that `UPSWEEP_KERNEL_PACK` names, or an empty one, to where the crate includes it.

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-env-changed=UPSWEEP_KERNEL_PACK");
    let mut pack = Vec::new();
    if let Some(path) = env::var_os("UPSWEEP_KERNEL_PACK").filter(|path| !path.is_empty()) {
        // Cargo runs this in the crate's folder, but is itself run from the workspace's.
        let path = PathBuf::from("../..").join(path);
        println!("cargo::rerun-if-changed={}", path.display());
        match fs::read(&path) {
            Ok(bytes) => pack = bytes,
            Err(error) => {
                println!(
                    "cargo::error=cannot read UPSWEEP_KERNEL_PACK, {}: {error}",
                    path.display()
                )
            }
        }
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo names the output's folder"));
    fs::write(folder.join("kernels.pack"), pack).expect("the output's folder is writable");
}
