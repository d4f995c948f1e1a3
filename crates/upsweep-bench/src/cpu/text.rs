//! `.bz2` against lbzip2 and pbz2, with as many threads.

use std::io::Write;
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;

use super::Cpu;
use crate::case::{Case, Outcome, Target};
use crate::{bz2, python_source};

/// A second or two of work.
fn text() -> Result<Vec<u8>> {
    python_source::read(rayon::current_num_threads().max(2) * (16 << 20))
}

pub fn cases() -> Vec<Case<Cpu>> {
    vec![
        Case::new("bz2 against lbzip2", against_lbzip2),
        Case::race("bz2 against pbz2", Target::None, |cpu: &Cpu| {
            let text = text()?;
            bz2::race(cpu.stream.device(), &text, "pbz2", || bz2::pbz2(&text))
        }),
    ]
}

fn against_lbzip2(cpu: &Cpu) -> Result<Outcome> {
    if Command::new("lbzip2").arg("--version").output().is_err() {
        return Ok(Outcome::Skipped { reason: "lbzip2 is not installed".into() });
    }
    let (text, mut file) = (text()?, NamedTempFile::new()?);
    file.write_all(&text)?;
    let threads = format!("-n{}", rayon::current_num_threads());
    let race = bz2::race(cpu.stream.device(), &text, "lbzip2", || {
        let run =
            Command::new("lbzip2").args(["-9", "--stdout", &threads]).arg(file.path()).output()?;
        ensure!(run.status.success(), "lbzip2 failed");
        Ok(run.stdout)
    })?;
    Ok(Target::ratio(1.0, 1.2).judge(race))
}
