//! Each language's formatter, linter and type checker, with warnings as errors.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::header::{self, HEADER};
use crate::tools::{self, Tools};
use crate::{java, layers};

pub fn run(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --workspace --all-targets -- --deny warnings").run()?;
    cmd!(shell, "cargo clippy --package upsweep --no-default-features -- --deny warnings").run()?;
    header::check(shell)?;
    layers::check(shell)?;

    let linters = tools::linters(shell)?;
    // mypy reads NumPy's type annotations from the second folder.
    let python_path = std::env::join_paths([&linters, &Tools::install(shell)?.python_path])?;
    let _python_path = shell.push_env("PYTHONPATH", python_path);
    let bin = linters.join("bin");

    let python = sources(shell, &["*.py", "*.pyi"])?;
    let python = python.as_slice();
    cmd!(shell, "{bin}/ruff format --check {python...}").run()?;
    cmd!(shell, "{bin}/ruff check {python...}").run()?;
    let typed = sources(shell, &["*.py", "*.pyi", ":!python/tests"])?;
    cmd!(shell, "{bin}/mypy --strict --cache-dir target/mypy {typed...}").run()?;

    let scripts = sources(shell, &["*.sh", ".ci/run"])?;
    cmd!(shell, "{bin}/shellcheck {scripts...}").run()?;

    let c =
        sources(shell, &["*.cu", "*.cuh", "*.c", "*.cpp", "*.h", "*.hpp", &format!(":!{HEADER}")])?;
    cmd!(shell, "{bin}/clang-format --dry-run --Werror {c...}").run()?;

    java::lint(shell)
}

/// The files that match `patterns` and that Git does not ignore.
fn sources(shell: &Shell, patterns: &[&str]) -> Result<Vec<String>> {
    let listing = cmd!(shell, "git ls-files --cached --others --exclude-standard {patterns...}");
    Ok(listing.read()?.lines().map(String::from).collect())
}
