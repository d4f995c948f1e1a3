//! The typed face of a scan or a reduction in pieces. Its state is in `parts/carry.rs`, and each of the
//! two algorithms has a `pieces.rs`.

#[cfg(test)]
mod tests;

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::{bytes_of, pod_read_unaligned};

use super::reduce::pieces::reduce_piece;
use super::scan::job::Prefix;
use super::scan::pieces::scan_piece;
use crate::base::{Number, Op, Result, WidensTo};
use crate::parts::carry::AnyCarry;
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// A scan or a reduction that is fed piece by piece, and gives **the bits of one call on the whole
/// array**, however that is cut.
///
/// ```
/// use upsweep::{Carry, Device, Op, reduce};
///
/// let (stream, items) = (Device::best().stream()?, [0.1f32, 0.2, 0.3, 0.4, 0.5]);
/// let (mut carry, mut sums) = (Carry::<f32>::new(Op::Add), [0.0; 2]);
/// carry.reduce(&stream, &items[..3])?;
/// carry.inclusive(&stream, &items[3..], &mut sums)?;
/// assert_eq!([sums[1], carry.total()], [reduce::all(&stream, &items, Op::Add)?; 2]);
///
/// // Another machine sums its piece, knowing only where that starts.
/// let mut later = Carry::<f32>::new(Op::Add).starting_at(5)?;
/// later.reduce(&stream, &[0.6f32])?;
/// carry.join(&Carry::restore(&later.save())?)?;
/// assert_eq!(carry.items(), 0..6);
/// # Ok::<(), upsweep::Error>(())
/// ```
///
/// It holds at most 1 KiB, on the host, so each piece may go to another device. Calls wait, and cannot
/// be captured. One that fails leaves the carry as it was.
#[derive(Clone, Debug)]
pub struct Carry<U> {
    any: AnyCarry,
    result: PhantomData<U>,
}

impl<U: Number> Carry<U> {
    /// One of no items yet.
    pub fn new(op: Op) -> Self {
        Self::of(AnyCarry::new(op, U::TYPE).expect("a `Number` can be a result"))
    }

    fn of(any: AnyCarry) -> Self {
        Self { any, result: PhantomData }
    }

    /// Sets what comes before the array's first item. [`Self::join`] keeps the earlier carry's.
    /// [`Self::exclusive`] has an example.
    pub fn initial(self, value: U) -> Self {
        Self::of(self.any.initial(bytes_of(&value)).expect("it has the results' type"))
    }

    /// Goes from the array's end: the last piece comes first, and indices count from the last item.
    /// [`Self::exclusive`] has an example.
    pub fn backward(self) -> Self {
        Self::of(self.any.backward())
    }

    /// Starts anew, with a piece whose first item has this index in the whole array, of at most 2^62.
    /// Until it is joined to an earlier carry, its results leave out the items before.
    pub fn starting_at(self, first: u64) -> Result<Self> {
        self.any.starting_at(first).map(Self::of)
    }

    /// Takes the next items.
    pub fn reduce<'a, T: WidensTo<U>>(
        &mut self,
        stream: &Stream,
        piece: impl Into<View<'a, T>>,
    ) -> Result<()> {
        reduce_piece(stream, &mut self.any, AnyView::new(piece))
    }

    /// Takes the next items, and writes their part of the whole array's [inclusive](crate::scan::inclusive)
    /// scan.
    pub fn inclusive<'a, T: WidensTo<U>>(
        &mut self,
        stream: &Stream,
        piece: impl Into<View<'a, T>>,
        output: impl Into<ViewMut<'a, U>>,
    ) -> Result<()> {
        scan_piece(
            stream,
            &mut self.any,
            Some(AnyView::new(piece)),
            AnyViewMut::new(output),
            Prefix::Inclusive,
        )
    }

    /// The same for the [exclusive](crate::scan::exclusive) scan.
    ///
    /// ```
    /// # use upsweep::{Carry, Op};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let (mut carry, mut sums) = (Carry::<u32>::new(Op::Add).initial(100).backward(), [0; 3]);
    /// carry.exclusive(&stream, &[2u8, 3], &mut sums[1..])?;
    /// carry.exclusive(&stream, &[1u8], &mut sums[..1])?;
    /// assert_eq!(sums, [105, 103, 100]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn exclusive<'a, T: WidensTo<U>>(
        &mut self,
        stream: &Stream,
        piece: impl Into<View<'a, T>>,
        output: impl Into<ViewMut<'a, U>>,
    ) -> Result<()> {
        scan_piece(
            stream,
            &mut self.any,
            Some(AnyView::new(piece)),
            AnyViewMut::new(output),
            Prefix::Exclusive,
        )
    }

    /// Takes the items of a carry that starts where this one ends.
    pub fn join(&mut self, later: &Self) -> Result<()> {
        self.any.join(&later.any)
    }

    /// The indices of the items so far.
    pub fn items(&self) -> Range<u64> {
        self.any.items()
    }

    /// The reduction of the items so far.
    pub fn total(&self) -> U {
        pod_read_unaligned(&self.any.total())
    }

    /// Bytes that [`Self::restore`] opens on any machine, in this release and every later one.
    pub fn save(&self) -> Vec<u8> {
        self.any.save()
    }

    /// Opens what [`Self::save`] gave, if it has this type.
    pub fn restore(saved: &[u8]) -> Result<Self> {
        let any = AnyCarry::restore(saved)?;
        any.item().like("the saved carry", "the one asked for", U::TYPE.into())?;
        Ok(Self::of(any))
    }
}
