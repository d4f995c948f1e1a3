//! `cargo xtask`: the checks and builds that need more than Cargo.

mod bundle;
mod c;
mod check;
mod compat;
mod dist;
mod header;
mod java;
mod layers;
mod lint;
mod peers;
mod platforms;
mod python;
mod tools;

use std::path::Path;

use anyhow::Result;
use clap::Parser;
use xshell::Shell;

use crate::tools::Tools;

/// The checks and builds that need more than Cargo. None needs a GPU or a CUDA toolkit.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install NVRTC, nvcc, cuRAND and NumPy under target/tools
    Tools,
    /// Compile the kernels, hold the library to NumPy and cuRAND, and run the C and Java tests
    Check(check::Options),
    /// Build the Python package without optimisation, and run its tests
    Python(python::Options),
    /// Run the formatters, linters and type checkers of every language
    Lint,
    /// Test 64-bit Arm Linux under qemu, and check that macOS would compile
    Platforms(platforms::Options),
    /// Make upsweep.h from the C API's source
    Header,
    /// Build target/dist: the command, and the C libraries with their headers and packages
    Dist(dist::Options),
    /// Build the benchmark's CUDA peers into target/release/peers
    Peers {
        /// The GPU's compute capability, without the dot
        #[arg(long, default_value_t = 90)]
        architecture: u32,
    },
    /// Build target/gpu-bundle: the tests, the command and the benchmark, for a host without Rust
    GpuBundle(bundle::Options),
}

fn main() -> Result<()> {
    let task = Task::parse();
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask has a parent"));
    match task {
        Task::Tools => {
            let nvrtc = Tools::install(&shell)?.nvrtc();
            println!("UPSWEEP_NVRTC={}", nvrtc.display());
            println!("UPSWEEP_CURAND={}", tools::curand(&shell)?.display());
            Ok(())
        }
        Task::Check(options) => check::run(&shell, &options),
        Task::Python(options) => python::test(&shell, &options),
        Task::Lint => lint::run(&shell),
        Task::Platforms(options) => platforms::check(&shell, &options),
        Task::Header => header::write(&shell),
        Task::Dist(options) => dist::build(&shell, &options).map(drop),
        Task::Peers { architecture } => {
            peers::build(&shell, &Tools::install(&shell)?, architecture).map(drop)
        }
        Task::GpuBundle(options) => bundle::build(&shell, &options),
    }
}
