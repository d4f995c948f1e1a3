//! Going back to the systems for which the quick way cannot vouch, and reporting the first that has
//! no solution.

use std::ops::Range;
use std::slice;
use std::sync::Mutex;

use super::lanes::Float;
use super::system::System;
use super::tile::Outcome;
use crate::backend::cpu::SharedPtr;
use crate::base::error::Fault;
use crate::base::{Result, lock};
use crate::composed::tridiagonal::job::{BREAKDOWN, Solve};

pub(super) struct Repairs<'a> {
    pub job: &'a Solve,
    pub arrays: [SharedPtr; 5],
    first_failure: Mutex<Option<(usize, Fault)>>,
}

impl<'a> Repairs<'a> {
    #[inline]
    pub fn new(job: &'a Solve, arrays: [*mut u8; 5]) -> Self {
        let arrays = arrays.map(|array| SharedPtr::new(array));
        Self { job, arrays, first_failure: Mutex::new(None) }
    }

    /// # Safety
    /// The arrays are the job's, of type `T`, and this system's solution is the caller's own.
    #[inline]
    pub unsafe fn system<T: Float>(&self, number: usize) -> System<'_, T> {
        // SAFETY: the arrays span the systems, and no other thread has this one's solution.
        unsafe {
            System::new(self.arrays.map(|array| array.get().cast()), self.job.systems, number)
        }
    }

    #[inline]
    pub fn doubts(&self, outcome: Outcome) -> bool {
        !outcome.is_finite || (self.job.pivots && !outcome.is_plain)
    }

    /// Sees to systems among which there is a [doubt](Self::doubts).
    ///
    /// # Safety
    /// As for [`system`](Self::system). If the job pivots, `buffer` has a place for each equation of
    /// one.
    #[cold]
    pub unsafe fn make<T: Float>(&self, numbers: Range<usize>, buffer: *mut [T; 2]) {
        for number in numbers {
            let result = match self.job.pivots {
                // SAFETY: the buffer has a place for each equation, and no other thread has this
                // system.
                true => unsafe {
                    let buffer = slice::from_raw_parts_mut(buffer, self.job.systems.width());
                    self.system(number).repair(buffer)
                },
                false => Err(BREAKDOWN),
            };
            if let Err(fault) = result {
                let mut first = lock(&self.first_failure);
                *first = first.filter(|first| first.0 < number).or(Some((number, fault)));
            }
        }
    }

    #[inline]
    pub fn finish(self) -> Result<()> {
        let first = self.first_failure.into_inner().unwrap_or_else(|poison| poison.into_inner());
        first.map_or(Ok(()), |(number, fault)| Err(fault.at(number)))
    }
}
