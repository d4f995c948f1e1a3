//! NumPy as a peer, in a Python process that takes one sample at a time.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use upsweep::Element;

use crate::case::Peer;
use crate::timing::Heat;

/// NumPy's names for AVX-512, before version 2.4 and since. It ignores those that it does not know.
const AVX512: &str =
    "AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL X86_V4 AVX512_ICL AVX512_SPR";

/// A call that takes longer runs once.
const MOST_REPEATED_SECONDS: f64 = 2.0;

pub fn is_installed() -> bool {
    let import = Command::new("python3").args(["-c", "import numpy"]).output();
    import.is_ok_and(|import| import.status.success())
}

pub fn time_sort<K: Element>(unsorted: &[K]) -> Result<Peer> {
    time(include_str!("../../peers/numpy_sort.py"), &[], unsorted)
}

/// Times `partition` or `argpartition` of each of so many rows.
pub fn time_selection<K: Element>(
    keys: &[K],
    function: &str,
    rows: usize,
    rank: usize,
) -> Result<Peer> {
    let arguments = [function.to_owned(), rows.to_string(), rank.to_string()];
    time(include_str!("../../peers/numpy_select.py"), &arguments, keys)
}

/// Times `bincount` with weights, or `unique` with the inverse and counts.
pub fn time_grouping(indices: &[i64], function: &str) -> Result<Peer> {
    time(include_str!("../../peers/numpy_groups.py"), &[function.to_owned()], indices)
}

/// Times a script at its best: on Zen 4, NumPy's AVX2 code beats its AVX-512 code.
fn time<K: Element>(script: &str, arguments: &[String], unsorted: &[K]) -> Result<Peer> {
    let mut heat = Heat::default();
    for (setting, disabled) in [("", ""), (" without AVX-512", AVX512)] {
        let mut python = Command::new("python3")
            .args(["-c", script])
            .args([
                format!("{}{}", &K::TYPE.to_string()[..1], size_of::<K>()),
                unsorted.len().to_string(),
            ])
            .args(arguments)
            .env("NPY_DISABLE_CPU_FEATURES", disabled)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (mut input, output) =
            python.stdin.take().zip(python.stdout.take()).context("python3 has no pipes")?;
        let mut answers = BufReader::new(output).lines();
        let mut ask = move |request: &[u8]| -> Result<String> {
            input.write_all(request)?;
            Ok(answers.next().context("NumPy failed")??)
        };
        let version = ask(bytemuck::cast_slice(unsorted))?;
        let mut seconds = 0.0;
        // The sample owns the pipe, so Python ends with it.
        heat.enter(&format!("NumPy {version}{setting}"), move || {
            if seconds < MOST_REPEATED_SECONDS {
                seconds = ask(b"\n")?.parse()?;
            }
            Ok(seconds)
        })?;
        python.wait()?;
    }
    heat.winner()
}
