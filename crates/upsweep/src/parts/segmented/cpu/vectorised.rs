//! The inner loops of a built-in operator, which are a [`Folder`]'s.

use super::Combiner;
use crate::backend::cpu::Simd;
use crate::backend::cpu::fold::{Brackets, Combine, Folder, ScanPiece};
use crate::base::op::BuiltIn;

/// Its values are items in the folder's encoding.
pub(in crate::parts::segmented) struct Vectorised {
    folder: Folder,
    initial: u64,
    of_nothing: u64,
}

impl Vectorised {
    pub fn new(simd: Simd, built_in: &BuiltIn) -> Self {
        let folder = Folder::new(simd, built_in.fold);
        let [initial, of_nothing] =
            [built_in.seed, built_in.of_nothing].map(|value| folder.encode(value));
        Self { folder, initial, of_nothing }
    }
}

impl Combine for Vectorised {
    type Value = u64;

    #[inline(always)]
    fn brackets(&self) -> Brackets {
        self.folder.brackets()
    }

    #[inline(always)]
    fn combine(&self, earlier: u64, later: u64) -> u64 {
        self.folder.combine(earlier, later)
    }
}

impl Combiner for Vectorised {
    fn input_size(&self) -> usize {
        self.folder.input_size()
    }

    fn size(&self) -> usize {
        self.folder.output_size()
    }

    fn initial(&self) -> u64 {
        self.initial
    }

    fn of_nothing(&self) -> u64 {
        self.of_nothing
    }

    #[inline(always)]
    unsafe fn write(&self, value: u64, to: *mut u8) {
        // SAFETY: `to` is one aligned item of the output's type.
        unsafe { self.folder.write(value, to) }
    }

    unsafe fn widened(&self, items: *const u8, len: usize, buffer: *mut u8) -> *const u8 {
        // SAFETY: the input has `len` items, and the buffer takes as many of the output's type.
        unsafe { self.folder.widened(items, len, buffer) }
    }

    unsafe fn total(&self, items: *const u8, len: usize) -> u64 {
        // SAFETY: there are `len` aligned items of the output's type.
        unsafe { self.folder.total(items, len) }
    }

    unsafe fn scan(&self, run: ScanPiece) {
        // SAFETY: the folder has this combiner's types, so the piece is valid for it too.
        unsafe { self.folder.run(run) }
    }
}
