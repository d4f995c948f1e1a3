//! The tests that need downloads: kernel compilation and the outside oracles.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::{self, Tools};

/// The oldest supported architecture, Hopper with its own instructions, and the one after.
const ARCHITECTURES: [&str; 3] = ["75", "90", "100"];

pub fn run(shell: &Shell, full: bool) -> Result<()> {
    let tools = Tools::install(shell)?;
    cmd!(
        shell,
        "cargo build --workspace --bin upsweep --bin upsweep-precompile --target-dir target"
    )
    .run()?;

    let full = full.then_some("--full");
    cmd!(shell, "target/debug/upsweep-precompile {full...} {ARCHITECTURES...}")
        .env("UPSWEEP_NVRTC", tools.nvrtc())
        .env("UPSWEEP_CACHE_DIR", shell.current_dir().join("target/kernel-cache"))
        .run()?;

    cmd!(shell, "python3 xtask/scripts/numpy_check.py target/debug/upsweep --device cpu --mib 16")
        .env("PYTHONPATH", &tools.python_path)
        .run()?;

    cmd!(shell, "python3 xtask/scripts/bz2_check.py target/debug/upsweep --device cpu").run()?;

    cmd!(shell, "cargo test --workspace --lib random::tests::oracle -- --ignored --skip gpu")
        .env("UPSWEEP_CURAND", tools::curand(shell)?)
        .run()?;
    Ok(())
}
