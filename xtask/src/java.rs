//! Tests and lints the Maven modules.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::tools::Tools;

pub fn check(shell: &Shell, tools: &Tools, dist: &Path) -> Result<()> {
    maven(shell, Path::new("java"))
        .arg("install")
        .arg(format!("-Dupsweep.dist={}", dist.display()))
        .env("UPSWEEP_NVRTC", tools.nvrtc())
        .run()?;
    builds_elsewhere(shell)
}

/// The compiler is the type checker, and needs no native library.
pub fn lint(shell: &Shell) -> Result<()> {
    let goals = ["spotless:check", "test-compile", "checkstyle:check"];
    Ok(maven(shell, Path::new("java")).args(goals).run()?)
}

/// Builds and runs the example outside the checkout, against the installed jar.
fn builds_elsewhere(shell: &Shell) -> Result<()> {
    let outside = shell.create_temp_dir()?;
    let outside = outside.path();
    cmd!(shell, "cp --archive examples/maven {outside}").run()?;
    let output = maven(shell, &outside.join("maven")).args(["compile", "exec:java"]).read()?;
    ensure!(output.contains("[-1, 2, 3]"), "the example printed {output:?}");
    Ok(())
}

/// A repository under `target` keeps these unoptimised jars out of the user's own.
fn maven<'a>(shell: &'a Shell, project: &Path) -> Cmd<'a> {
    let repository = shell.current_dir().join("target/tools/maven");
    cmd!(shell, "mvn --batch-mode --quiet --file {project} -Dmaven.repo.local={repository}")
}
