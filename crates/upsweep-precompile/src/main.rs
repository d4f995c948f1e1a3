//! `upsweep-precompile`: fills the kernel cache for `cargo xtask`, which needs NVRTC but no GPU.

use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use upsweep::kernels::{Coverage, precompile};

/// Compiles the library's kernels into its disk cache.
#[derive(Parser)]
struct Arguments {
    /// Compute capabilities, without the dot
    #[arg(required = true)]
    architectures: Vec<u32>,
    /// Compile the portable path as well as each architecture's own
    #[arg(long)]
    portable: bool,
    /// Compile every instantiation, not a covering set
    #[arg(long)]
    full: bool,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let coverage = if arguments.full { Coverage::Full } else { Coverage::Covering };
    let paths: &[bool] = if arguments.portable { &[false, true] } else { &[false] };
    for &architecture in &arguments.architectures {
        for &portable in paths {
            let start = Instant::now();
            let kernels = precompile(architecture, portable, coverage)?;
            let path = if portable { ", portable" } else { "" };
            println!("sm_{architecture}{path}: {kernels} kernels in {:.1?}", start.elapsed());
        }
    }
    Ok(())
}
