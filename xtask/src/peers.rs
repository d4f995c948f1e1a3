//! Builds the benchmark's CUDA libraries with nvcc.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::{self, Tools};

const SOURCES: &str = "crates/upsweep-bench/peers";

/// Builds what has changed, and returns the libraries. They lie where the release build of the
/// benchmark looks for them.
pub fn build(shell: &Shell, tools: &Tools, architecture: u32) -> Result<Vec<PathBuf>> {
    let toolkit_cccl = tools.cuda().join("include/cccl");
    let recent_cccl = tools::recent_cccl(shell)?;
    let top_k_cccl = tools::top_k_cccl(shell)?;
    let folder = shell.create_dir("target/release/peers")?;
    [
        ("libharness.so", "harness.cu", &toolkit_cccl),
        ("libcub_toolkit.so", "cub.cu", &toolkit_cccl),
        ("libcub_recent.so", "cub.cu", &recent_cccl),
        ("libselect.so", "select.cu", &top_k_cccl),
    ]
    .into_iter()
    .map(|(name, source, cccl)| {
        let library = folder.join(name);
        compile(shell, tools, architecture, source, cccl, &library)?;
        Ok(library)
    })
    .collect()
}

fn compile(
    shell: &Shell,
    tools: &Tools,
    architecture: u32,
    source: &str,
    cccl: &Path,
    library: &Path,
) -> Result<()> {
    let source = Path::new(SOURCES).join(source);
    let header = Path::new(SOURCES).join("peer.cuh");

    // Contents rather than times, because a checkout touches files and nvcc takes minutes.
    let mut inputs = DefaultHasher::new();
    for file in [&source, &header, &cccl.join("cub/version.cuh")] {
        shell.read_binary_file(file)?.hash(&mut inputs);
    }
    let fingerprint = format!("sm_{architecture} {:x}", inputs.finish());
    let receipt = library.with_extension("inputs");
    if library.exists() && shell.read_file(&receipt).is_ok_and(|built| built == fingerprint) {
        return Ok(());
    }

    let nvcc = tools.cuda().join("bin/nvcc");
    let libraries = tools.cuda().join("lib");
    let target = format!("arch=compute_{architecture},code=sm_{architecture}");
    cmd!(shell, "{nvcc} -std=c++17 -O3 -DNDEBUG -gencode {target} -I {cccl} -L {libraries}")
        .args(["-shared", "-cudart=static", "-Xcompiler=-fPIC,-fvisibility=hidden", "-Xlinker=-s"])
        .arg("-o")
        .args([library, &source])
        .run()?;
    Ok(shell.write_file(receipt, fingerprint)?)
}
