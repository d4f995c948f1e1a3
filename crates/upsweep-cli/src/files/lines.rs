//! Lines of any bytes, as `sort` reads them in the C locale.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::is_standard;
use crate::array::{Array, Dtype};

/// The lines that a thread gathers at a time, and how many such parts are held at once.
const PART_LINES: usize = 1 << 12;
const PARTS: usize = 64;

pub struct Lines {
    /// The last line may lack its line feed.
    pub bytes: Vec<u8>,
    /// Where each line starts, as `u64`.
    pub starts: Array,
}

impl Lines {
    pub const END: u8 = b'\n';

    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        if is_standard(path) {
            io::stdin().read_to_end(&mut bytes).context("standard input")?;
        } else {
            bytes = fs::read(path).with_context(|| path.display().to_string())?;
        }
        // A line feed starts another line, unless it is the last byte.
        let inner_ends = || memchr::memchr_iter(Self::END, &bytes[..bytes.len().saturating_sub(1)]);
        let mut starts =
            Array::zeros(Dtype::U64, inner_ends().count() + usize::from(!bytes.is_empty()))?;
        for (start, end) in starts.items_mut::<u64>().iter_mut().skip(1).zip(inner_ends()) {
            *start = end as u64 + 1;
        }
        Ok(Self { bytes, starts })
    }

    /// Writes the lines that `order` numbers, each with a line feed.
    pub fn write(&self, order: &[u64], writer: &mut dyn Write) -> Result<()> {
        let starts = self.starts.items::<u64>();
        let last_end = self.bytes.len() - usize::from(self.bytes.ends_with(&[Self::END]));
        let line = |&number: &u64| {
            let end = starts.get(number as usize + 1).map_or(last_end, |&next| next as usize - 1);
            &self.bytes[starts[number as usize] as usize..end]
        };
        let gather = |numbers: &[u64]| -> Result<Vec<u8>> {
            let mut text = Vec::new();
            text.try_reserve_exact(numbers.iter().map(|number| line(number).len() + 1).sum())?;
            for number in numbers {
                text.extend_from_slice(line(number));
                text.push(Self::END);
            }
            Ok(text)
        };
        for numbers in order.chunks(PARTS * PART_LINES) {
            let parts: Vec<_> =
                numbers.par_chunks(PART_LINES).map(gather).collect::<Result<_>>()?;
            parts.iter().try_for_each(|part| writer.write_all(part))?;
        }
        Ok(())
    }
}
