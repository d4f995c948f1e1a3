//! Which device does a job. Opening a GPU takes longer than most jobs do, so `auto` opens one only for
//! a job that is longer still.

use std::path::Path;

use upsweep::{Device, Stream};

use crate::files::Source;

/// About how long the driver takes to start, and to load the kernels.
const OPENING_SECONDS: f64 = 0.5;

/// About how many bytes of input a CPU thread gets through in a second.
#[derive(Clone, Copy)]
pub enum Pace {
    Sorting = 200_000_000,
    Compressing = 20_000_000,
    SortingSuffixes = 10_000_000,
}

impl Pace {
    /// What the CPU does while a GPU opens.
    pub fn head_start(self) -> u64 {
        (self as u64 as f64 * rayon::current_num_threads() as f64 * OPENING_SECONDS) as u64
    }
}

/// The user's `--device`.
pub struct Choice(pub String);

impl Choice {
    /// The named device, or else a GPU if one is usable.
    pub fn best(&self) -> upsweep::Result<Device> {
        self.0.parse()
    }

    /// The named device, or else a GPU if the job `is_long`.
    pub fn device(&self, is_long: bool) -> upsweep::Result<Device> {
        let variable = std::env::var("UPSWEEP_DEVICE").unwrap_or_default();
        let is_named = self.0 != "auto" || !matches!(&*variable, "" | "auto");
        if is_named || is_long { self.best() } else { Ok(Device::cpu()) }
    }

    /// For a job that the CPU does in less time than its data takes to reach a GPU, or the disk.
    pub fn for_one_pass(&self) -> upsweep::Result<Stream> {
        self.device(false)?.stream()
    }

    /// For a job on this file. A pipe's length is unknown, and counts as short.
    pub fn for_file(&self, path: &Path, pace: Pace) -> upsweep::Result<Stream> {
        self.device(Source::len_at(path) > pace.head_start())?.stream()
    }
}
