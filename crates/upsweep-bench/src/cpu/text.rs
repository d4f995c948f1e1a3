//! `.bz2` against lbzip2 and pbz2, with as many threads.

use std::io::{self, BufRead, Write};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use tempfile::NamedTempFile;
use upsweep::text::bzip2::Decoder;

use super::Cpu;
use crate::case::{Case, Outcome, Peer, Race, Target};
use crate::timing::median_of_three;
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
        Case::new("bz2 decompression against lbzip2", decompression),
    ]
}

fn without_lbzip2() -> Option<Outcome> {
    let is_missing = Command::new("lbzip2").arg("--version").output().is_err();
    is_missing.then(|| Outcome::Skipped { reason: "lbzip2 is not installed".into() })
}

fn against_lbzip2(cpu: &Cpu) -> Result<Outcome> {
    if let Some(skipped) = without_lbzip2() {
        return Ok(skipped);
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

/// Both read one stream from a file, and discard the text.
fn decompression(cpu: &Cpu) -> Result<Outcome> {
    if let Some(skipped) = without_lbzip2() {
        return Ok(skipped);
    }
    let (device, text) = (cpu.stream.device(), python_source::read(256 << 20)?);
    let mut file = NamedTempFile::new()?;
    file.write_all(&bz2::ours(device, &text)?)?;
    let mut restored = Vec::new();
    io::copy(&mut Decoder::new(device, file.reopen()?), &mut restored)?;
    ensure!(restored == text, "the decoder does not restore the text");

    let (our_seconds, ()) = median_of_three(|| {
        let mut decoder = Decoder::new(device, file.reopen()?);
        while let len @ 1.. = decoder.fill_buf()?.len() {
            decoder.consume(len);
        }
        Ok(())
    })?;
    let threads = format!("-n{}", rayon::current_num_threads());
    let (seconds, ()) = median_of_three(|| {
        let mut lbzip2 = Command::new("lbzip2");
        lbzip2.args(["-d", &threads]).stdin(file.reopen()?).stdout(Stdio::null());
        ensure!(lbzip2.status()?.success(), "lbzip2 failed");
        Ok(())
    })?;
    let peer = Peer { name: "lbzip2".into(), seconds };
    Ok(Target::ratio(0.9, 1.5).judge(Race { our_seconds, peer, floor_seconds: None }))
}
