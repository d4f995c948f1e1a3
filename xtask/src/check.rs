//! The tests that need more than Cargo: kernel compilation, outside oracles, and other languages.

use std::process::{Child, Command};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::tools::{self, Tools};
use crate::{c, compat, dist, java};

/// The oldest supported architecture, Hopper with its own instructions, and the one after.
const ARCHITECTURES: [&str; 3] = ["75", "90", "100"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Kernels,
    Oracles,
    C,
    Java,
    Compat,
}

#[derive(clap::Args)]
pub struct Options {
    /// What to check; by default everything
    parts: Vec<Part>,
    /// Compile every kernel instantiation, not a covering set
    #[arg(long)]
    full: bool,
}

pub fn run(shell: &Shell, options: &Options) -> Result<()> {
    let tools = Tools::install(shell)?;
    // This also builds the programs in target/debug.
    let dist = dist::build(shell, &dist::Options { debug: true, pack: None })?;
    let parts = if options.parts.is_empty() { Part::value_variants() } else { &options.parts };
    // The other parts mostly keep one core busy, so the kernels compile beside them.
    let compiler = parts.contains(&Part::Kernels).then(|| kernels(shell, &tools, options.full));
    let mut compiler = compiler.transpose()?;
    let others = parts.iter().try_for_each(|part| match part {
        Part::Kernels => Ok(()),
        Part::Oracles => oracles(shell, &tools),
        Part::C => c::check(shell, &tools, &dist),
        Part::Java => java::check(shell, &tools, &dist),
        Part::Compat => compat::check(shell, &tools, &dist),
    });
    match &mut compiler {
        Some(compiler) if others.is_err() => compiler.kill()?,
        Some(compiler) => ensure!(compiler.wait()?.success(), "a kernel does not compile"),
        None => {}
    }
    others
}

fn kernels(shell: &Shell, tools: &Tools, full: bool) -> Result<Child> {
    let full = full.then_some("--full");
    let compiler = cmd!(shell, "nice target/debug/upsweep-precompile {full...} {ARCHITECTURES...}")
        .env("UPSWEEP_NVRTC", tools.nvrtc())
        .env("UPSWEEP_CACHE_DIR", shell.current_dir().join("target/kernel-cache"));
    Ok(Command::from(compiler).spawn()?)
}

fn oracles(shell: &Shell, tools: &Tools) -> Result<()> {
    cmd!(shell, "python3 xtask/scripts/numpy_check.py target/debug/upsweep --device cpu --mib 16")
        .env("PYTHONPATH", &tools.python_path)
        .run()?;

    cmd!(shell, "python3 xtask/scripts/bz2_check.py target/debug/upsweep --device cpu").run()?;

    cmd!(shell, "cargo test --workspace --tests random::tests::oracle -- --ignored --skip gpu")
        .env("UPSWEEP_CURAND", tools::curand(shell)?)
        .run()?;
    Ok(())
}
