//! Runs the `upsweep` command as a user does. The files in `numpy/` were written by NumPy 2.4.

mod algorithms;
mod binary_files;
mod compression;
mod devices;
mod flags;
mod floats;
mod fuzz;
mod groups;
mod lines;
mod memory;
mod missing;
mod names;
mod outputs;
mod overflow;
mod pieces;
mod random;
mod rows;
mod signals;
mod spmv;
mod tables;
mod text;
mod top;
mod unique;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// A folder in which to run shell commands, with `upsweep` on the path and on the CPU.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    fn with_numpy(self, name: &str) -> Self {
        self.with(name, numpy_file(name))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, script: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_upsweep")).parent().unwrap();
        let mut command = Command::new("bash");
        command
            .args(["-o", "pipefail", "-c", script])
            .current_dir(self.0.path())
            .env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()))
            .env("UPSWEEP_DEVICE", "cpu");
        command
    }

    fn run(&self, script: &str) -> Output {
        self.command(script).output().unwrap()
    }

    /// The standard output of a script that must succeed silently.
    #[track_caller]
    fn output(&self, script: &str) -> String {
        let Output { status, stdout, stderr } = self.run(script);
        let stderr = String::from_utf8_lossy(&stderr);
        assert!(status.success() && stderr.is_empty(), "`{script}` gave {status}: {stderr}");
        String::from_utf8(stdout).unwrap()
    }

    /// The same, with its lines joined by spaces.
    #[track_caller]
    fn numbers(&self, script: &str) -> String {
        self.output(script).lines().collect::<Vec<_>>().join(" ")
    }

    /// Requires status 1, one line that holds `message`, no output, and no file made or left.
    #[track_caller]
    fn assert_fails(&self, script: &str, message: &str) {
        let names = self.names();
        let Output { status, stdout, stderr } = self.run(script);
        let stderr = String::from_utf8_lossy(&stderr);
        assert_eq!(status.code(), Some(1), "`{script}`: {stderr}");
        assert!(
            stderr.starts_with("upsweep: ") && stderr.contains(message),
            "`{script}`: {stderr}"
        );
        assert_eq!(stderr.lines().count(), 1, "`{script}`: {stderr}");
        assert_eq!(stdout, b"");
        assert_eq!(self.names(), names);
    }
}

fn numpy_file(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command/numpy").join(name)).unwrap()
}

/// A folder with `in.txt`, which holds each word of `numbers` on a line.
fn folder_with(numbers: &str) -> Folder {
    Folder::new().with("in.txt", numbers.replace(' ', "\n"))
}
