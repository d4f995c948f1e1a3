//! Writing a selection's results, from any worker.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::backend::cpu::{HostArray, SharedPtr};
use crate::base::Result;
use crate::base::element::with_item_size;
use crate::primitives::select::job::{Selection, TOO_SHORT};

pub(super) struct Output<'a> {
    job: &'a Selection,
    keys: &'a [u8],
    values: &'a [u8],
    /// The results, the indices and the values, each with its items' bytes.
    arrays: [(SharedPtr, usize); 3],
    is_short: AtomicBool,
}

/// One segment's part of the output.
pub(super) struct Row<'a> {
    output: &'a Output<'a>,
    first_place: usize,
    first_item: usize,
}

impl<'a> Output<'a> {
    pub fn new(
        job: &'a Selection,
        [keys, values]: [&'a [u8]; 2],
        arrays: [HostArray<'a>; 3],
    ) -> Self {
        let places = job.segments.count * job.per_segment;
        let mut sizes = [job.result_bytes, job.index_bytes, job.value_bytes].into_iter();
        let arrays = arrays.map(|array| {
            let bytes = sizes.next().unwrap_or(0);
            (array.shared(places * bytes), bytes)
        });
        Self { job, keys, values, arrays, is_short: AtomicBool::new(false) }
    }

    /// That of a segment which starts at `first_item`.
    ///
    /// # Safety
    /// The job has this segment, and no other thread has its row at the same time.
    pub unsafe fn row(&self, segment: usize, first_item: usize) -> Row<'_> {
        Row { output: self, first_place: segment * self.job.per_segment, first_item }
    }

    pub fn finish(self) -> Result<()> {
        let is_refused = self.is_short.into_inner() && !self.job.allows_short;
        if is_refused { Err(TOO_SHORT.into()) } else { Ok(()) }
    }
}

impl Row<'_> {
    /// Writes the item of this index within the segment, or one that is missing.
    #[inline]
    pub fn put(&mut self, column: usize, index: Option<usize>) {
        let Output { keys, values, arrays: [(_, key_bytes), _, (_, value_bytes)], .. } =
            *self.output;
        let Some(index) = index else {
            self.output.is_short.store(true, Relaxed);
            return self.write(column, [&[0; 8], &[u8::MAX; 8], &[0; 16]]);
        };
        let item = self.first_item + index;
        let index = (index as u64).to_le_bytes();
        self.write(column, [&keys[item * key_bytes..], &index, &values[item * value_bytes..]]);
    }

    pub fn put_quantile(&mut self, column: usize, quantile: f64) {
        match self.output.job.result_bytes {
            4 => self.write(column, [&(quantile as f32).to_le_bytes(), &[], &[]]),
            _ => self.write(column, [&quantile.to_le_bytes(), &[], &[]]),
        }
    }

    /// Writes the first bytes of each item to its array.
    #[inline]
    fn write(&mut self, column: usize, items: [&[u8]; 3]) {
        assert!(column < self.output.job.per_segment);
        for (&(array, bytes), item) in self.output.arrays.iter().zip(items) {
            if bytes > 0 {
                // SAFETY: the place lies in this row, which is this thread's alone.
                with_item_size!(bytes, BYTES => unsafe {
                    let place = array.get().add((self.first_place + column) * BYTES);
                    place.copy_from_nonoverlapping(item[..BYTES].as_ptr(), BYTES);
                });
            }
        }
    }
}
