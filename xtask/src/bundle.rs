//! Builds `target/gpu-bundle`: all that a GPU host needs, so that it spends its time on the GPU.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::peers;
use crate::tools::Tools;

const BUNDLE: &str = "target/gpu-bundle";
/// All but the script travels packed, which takes a fifth of the room.
const CONTENTS: &str = "target/gpu-bundle-contents";
/// Carries over from one bundle to the next.
const KERNEL_CACHE: &str = "target/gpu-kernels";
const SIZE_LIMIT_MIB: u64 = 50;

/// Every step names the same packages, so that all share one build of the dependencies.
const RELEASE: [&str; 8] = [
    "--release",
    "--target-dir=target",
    "--package=upsweep",
    "--package=upsweep-bench",
    "--package=upsweep-cli",
    "--package=upsweep-cuda",
    "--package=upsweep-cudarc-test",
    "--package=upsweep-precompile",
];

/// The packages whose tests and examples travel. The command's tests name its path on the build machine.
const TESTED_PACKAGES: [&str; 3] = ["upsweep", "upsweep-cuda", "upsweep-cudarc-test"];

#[derive(clap::Args)]
pub struct Options {
    /// Leave the kernel cache as it is; the host then compiles what it lacks
    #[arg(long)]
    skip_kernels: bool,
    /// Fill the kernel cache with every instantiation, not a covering set
    #[arg(long, conflicts_with = "skip_kernels")]
    full: bool,
    /// Bundle the benchmark alone
    #[arg(long)]
    bench_only: bool,
    /// Bundle this pack of kernels, for `run packed`; `dist` leaves one in target/kernels.pack
    #[arg(long, value_name = "FILE", conflicts_with = "bench_only")]
    pack: Option<PathBuf>,
    /// The GPU's compute capability, without the dot
    #[arg(long, default_value_t = 90)]
    architecture: u32,
}

pub fn build(shell: &Shell, options: &Options) -> Result<()> {
    let tools = Tools::install(shell)?;
    // A stale program would report on old code.
    shell.remove_path(BUNDLE)?;
    shell.remove_path(CONTENTS)?;
    let (bundle, contents) = (shell.create_dir(BUNDLE)?, shell.create_dir(CONTENTS)?);

    for (folder, program) in compile(shell, options.bench_only)? {
        copy_stripped(shell, &program, &shell.create_dir(contents.join(folder))?)?;
    }
    copy_stripped(shell, Path::new("target/release/upsweep-bench"), &contents)?;
    if !options.bench_only {
        copy_stripped(shell, Path::new("target/release/upsweep"), &contents)?;
        copy_doctests(shell, &shell.create_dir(contents.join("doctests"))?)?;
    }

    if let Some(pack) = &options.pack {
        shell.copy_file(pack, contents.join("kernels.pack"))?;
    }

    let peer_folder = shell.create_dir(contents.join("peers"))?;
    for library in peers::build(shell, &tools, options.architecture)? {
        shell.copy_file(library, &peer_folder)?;
    }
    shell.copy_file("xtask/scripts/run.sh", bundle.join("run"))?;
    shell.copy_file("xtask/scripts/numpy_check.py", &contents)?;
    shell.copy_file("xtask/scripts/bz2_check.py", &contents)?;

    let cache = shell.create_dir(KERNEL_CACHE)?;
    if !options.skip_kernels {
        let architecture = options.architecture.to_string();
        let portable = (!options.bench_only).then_some("--portable");
        let full = options.full.then_some("--full");
        cmd!(shell, "target/release/upsweep-precompile {architecture} {portable...} {full...}")
            .env("UPSWEEP_NVRTC", tools.nvrtc())
            .env("UPSWEEP_CACHE_DIR", &cache)
            .run()?;
    }
    cmd!(shell, "tar --create --xz --file {BUNDLE}/contents.tar.xz --directory {contents} .")
        .args(["--directory", "..", "gpu-kernels"])
        .env("XZ_OPT", "--threads=0")
        .run()?;

    let mib = size(&bundle)?.div_ceil(1 << 20);
    ensure!(
        mib < SIZE_LIMIT_MIB,
        "{BUNDLE} holds {mib} MiB, over its limit of {SIZE_LIMIT_MIB}; \
         delete {KERNEL_CACHE} to drop outdated kernels"
    );
    println!("{BUNDLE}: {mib} MiB. On the GPU host, start with `{BUNDLE}/run`.");
    Ok(())
}

/// Builds everything in one release build, and returns the tests and examples with their folders.
fn compile(shell: &Shell, bench_only: bool) -> Result<Vec<(&'static str, PathBuf)>> {
    let targets: &[&str] = if bench_only {
        &["--bin", "upsweep-bench", "--bin", "upsweep-precompile"]
    } else {
        &["--bins", "--tests", "--examples"]
    };
    let cargo = cmd!(shell, "cargo build {RELEASE...} {targets...}")
        .args(["--message-format", "json-render-diagnostics"]);
    let output = Command::from(cargo).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "the release build failed");

    let mut programs = Vec::new();
    for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        let message = message?;
        let manifest = Path::new(message["manifest_path"].as_str().unwrap_or_default());
        let travels = TESTED_PACKAGES
            .iter()
            .any(|package| manifest.ends_with(Path::new(package).join("Cargo.toml")));
        if let Some(program) = message["executable"].as_str().filter(|_| travels) {
            let folder = if message["profile"]["test"] == true { "tests" } else { "examples" };
            programs.push((folder, program.into()));
        }
    }
    Ok(programs)
}

/// Rustdoc hands each program of examples to a tool, which here installs it and does not run it.
fn copy_doctests(shell: &Shell, folder: &Path) -> Result<()> {
    let target = format!("--target-directory={}", folder.display());
    let arguments = ["--strip", "--backup=numbered", &target];
    let flags = arguments.map(|argument| format!("\x1f--test-runtool-arg={argument}")).concat();
    Ok(cmd!(shell, "cargo test --quiet --doc {RELEASE...}")
        .env("CARGO_ENCODED_RUSTDOCFLAGS", format!("--test-runtool=install{flags}"))
        .run()?)
}

fn copy_stripped(shell: &Shell, program: &Path, folder: &Path) -> Result<()> {
    let copy = folder.join(program.file_name().context("a program has no file name")?);
    Ok(cmd!(shell, "strip -o {copy} {program}").quiet().run()?)
}

fn size(path: &Path) -> Result<u64> {
    if path.is_dir() {
        fs::read_dir(path)?.map(|entry| size(&entry?.path())).sum()
    } else {
        Ok(path.metadata()?.len())
    }
}
