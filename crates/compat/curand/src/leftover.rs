//! A quirk of MTGP32 on a device, which the host generator lacks. cuRAND makes a round of words at a
//! time, and hands out the rest of the round even after a new seed, ordering or `GenerateSeeds`.

use upsweep::random::{Distribution, Generator, Ordering};
use upsweep::{Element, Stream, ViewMut};
use upsweep_compat::{Result, Tied};

#[derive(Default)]
pub struct Leftover {
    /// A discarded state, and how many values it still owes.
    old: Option<(Tied<Generator>, usize)>,
    /// How many the current state has given.
    drawn: usize,
}

impl Leftover {
    /// Keeps a state that is being discarded, if it is within a round.
    pub fn keep(&mut self, state: Tied<Generator>, ordering: Ordering) {
        let round = 256 * if ordering == Ordering::Legacy { 64 } else { 192 };
        let used = std::mem::take(&mut self.drawn) % round;
        if used > 0 {
            self.old = Some((state, round - used));
        }
    }

    /// Fills `output` with what is left over, and then from `state`.
    pub fn fill<T: Element>(
        &mut self,
        stream: &Stream,
        state: &mut Generator,
        output: ViewMut<T>,
        distribution: impl Distribution<T> + Copy,
    ) -> Result {
        self.old.take_if(|(old, owed)| *owed == 0 || old.live_device() != Some(stream.device()));
        let owed = self.old.as_ref().map_or(0, |&(_, owed)| owed.min(output.len()));
        let (front, back) = output.split_at(owed)?;
        if let Some((old, left)) = &mut self.old {
            old.fill(stream, front, distribution)?;
            *left -= owed;
        }
        let drawn = self.drawn.wrapping_add(back.len());
        state.fill(stream, back, distribution)?;
        self.drawn = drawn;
        Ok(())
    }
}
