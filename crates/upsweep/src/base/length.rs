//! A job's number of items.

use super::element::read_index;

/// A job's number of items: its arrays' length, or a smaller count that is stored on the device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Length {
    pub capacity: usize,
    /// The size of the stored count, or 0 if there is none.
    pub stored_bytes: usize,
}

impl Length {
    pub fn is_stored(self) -> bool {
        self.stored_bytes != 0
    }

    /// The number of items, on the CPU. `stored` is the operand that came with this length.
    #[inline]
    pub fn read(self, stored: &[u8]) -> usize {
        match self.stored_bytes {
            0 => self.capacity,
            bytes => read_index(stored, bytes, 0).min(self.capacity as u64) as usize,
        }
    }
}
