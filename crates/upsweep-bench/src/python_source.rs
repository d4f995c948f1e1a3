//! Real text: the `.py` files of the host's Python, its library first and then its packages.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

/// Reading more takes longer than the cases do.
const MOST_DISTINCT_BYTES: usize = 64 << 20;

/// So many bytes, of which the first 32 MiB at least come from different files. The rest may start
/// over, far beyond what a `.bz2` block sees.
pub fn read(len: usize) -> Result<Vec<u8>> {
    let script = "import sys; print(*filter(None, sys.path), sep='\\n')";
    let folders = Command::new("python3").args(["-c", script]).output().context("python3")?.stdout;
    let (mut text, mut seen) = (Vec::with_capacity(len), std::collections::HashSet::new());
    let folders = String::from_utf8(folders)?;
    let files =
        folders.lines().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()).flatten();
    for path in files.filter(|file| file.file_type().is_file()).map(|file| file.into_path()) {
        if text.len() >= len.min(MOST_DISTINCT_BYTES) {
            break;
        }
        if path.extension().is_some_and(|extension| extension == "py") && seen.insert(path.clone())
        {
            text.extend(fs::read(path)?);
        }
    }
    ensure!(text.len() >= len.min(32 << 20), "Python has only {} bytes of source", text.len());
    while text.len() < len {
        text.extend_from_within(..text.len().min(len - text.len()));
    }
    text.truncate(len);
    Ok(text)
}
