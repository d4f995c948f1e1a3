//! PTX that a program carries with it, for hosts that have the driver but no NVRTC.

use std::sync::OnceLock;

use crate::{Fingerprint, Program};

static INSTALLED: OnceLock<KernelPack> = OnceLock::new();

/// Programs that were compiled to PTX ahead.
pub struct KernelPack {
    find: fn(&Fingerprint) -> Option<Vec<u8>>,
}

impl KernelPack {
    /// Makes `find` the process's pack, unless it has one.
    pub fn install(find: fn(&Fingerprint) -> Option<Vec<u8>>) {
        INSTALLED.get_or_init(|| Self { find });
    }

    /// The process's pack.
    pub fn installed() -> Option<&'static Self> {
        INSTALLED.get()
    }

    /// The PTX of exactly this source and these options, so an outdated pack gives none.
    pub fn ptx(&self, program: &Program) -> Option<Vec<u8>> {
        (self.find)(&program.fingerprint())
    }
}
