//! A matrix as a list of entries: making one of such a list, replacing its values, and turning it over.

use bytemuck::bytes_of;

use super::slots::{ENDS_ROW, NO_COLUMN};
use super::{Matrix, Value};
use crate::base::error::check_length;
use crate::base::{Error, Index, Op, Result};
use crate::parts::expr::{Expr, InPlace, Numeric, Table, func, select};
use crate::primitives::sort::Order;
use crate::primitives::{compact, histogram, map, permute, reduce, scan, search, sort};
use crate::runtime::{AnyView, Buffer, Stream, View};

fn column_of(slot: Expr<u32>) -> Expr<u32> {
    slot & !ENDS_ROW
}

fn has_entry(slot: Expr<u32>) -> Expr<bool> {
    column_of(slot).ne(NO_COLUMN)
}

impl<T: Value> Matrix<T> {
    /// Copies a matrix whose entry `i` lies at `rows[i]` and `columns[i]`, and waits. The entries may
    /// come in any order, and those at one place add up.
    ///
    /// ```
    /// # use upsweep::sparse::{self, Matrix};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let mut matrix = Matrix::from_coordinates(&stream, 2, 3, &[1u32, 0], &[0u32, 2], &[1, 1])?;
    /// matrix.set_values(&stream, &[5, 7])?;
    /// let mut y = [0; 3];
    /// sparse::multiply(&stream, &matrix.transposed(&stream)?, &[1, 10], &mut y)?;
    /// assert_eq!(y, [50, 0, 7]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InvalidArgument`], unless each entry lies within the matrix, neither side is over
    /// [`MOST_SIDE`](Self::MOST_SIDE), and there are fewer than 2^32 entries.
    pub fn from_coordinates<'a, I: Index, J: Index>(
        stream: &Stream,
        height: usize,
        width: usize,
        rows: impl Into<View<'a, I>>,
        columns: impl Into<View<'a, J>>,
        values: impl Into<View<'a, T>>,
    ) -> Result<Self> {
        let (rows, columns, values) = (rows.into(), columns.into(), values.into());
        stream.refuse_capture("making a sparse matrix")?;
        check_length("columns", columns.len(), rows.len())?;
        check_length("values", values.len(), rows.len())?;
        let _held = stream.hold(&[AnyView::new(rows).to_read("rows")])?;
        check_rows(stream, rows, height)?;

        let mut offsets = stream.for_overwriting::<u32>(height + 1)?;
        histogram::count(stream, rows, &mut offsets, Default::default())?;
        scan::exclusive_in_place(stream, &mut offsets, Op::Add)?;
        let order = sort::sorted_indices::<u32, I>(stream, rows, Order::Ascending)?;
        let columns = permute::gathered(stream, columns, &order)?;
        let values = permute::gathered(stream, values, &order)?;
        let matrix = Self::from_csr(stream, width, &offsets, &columns, &values)?;
        Ok(Self { order: Some(order), ..matrix })
    }

    /// Replaces the entries' values, which come in the order that the matrix was given them. It only
    /// queues work, and can be captured. [`Self::from_coordinates`] has an example.
    pub fn set_values<'a>(
        &mut self,
        stream: &Stream,
        values: impl Into<View<'a, T>>,
    ) -> Result<()> {
        let (values, entries, slots) = (values.into(), self.any.entries, &mut self.any.slots);
        check_length("values", values.len(), entries)?;
        let (held, _) = slots.values.view_mut().bytes().cast::<T>()?.split_at(slots.used)?;
        if slots.used == entries {
            return match &self.order {
                Some(order) => permute::gather(stream, values, order, held, Default::default()),
                None => stream.copy(values, held),
            };
        }
        // Empty rows have slots too, so a slot's entry is the number of those before it.
        let (columns, mut sources) =
            (slots.columns.slice(..slots.used)?, stream.zeros::<u64>(slots.used)?);
        scan::exclusive(stream, func(has_entry).of(columns), &mut sources, Op::Add)?;
        if let Some(order) = &self.order {
            let given =
                func(|entry: Expr<u64>, order: Table<u32>| order.get(entry, 0).cast::<u64>());
            map::evaluate(stream, given.of((InPlace, order)), &mut sources, Default::default())?;
        }
        let value = func(|slot: Expr<u32>, source: Expr<u64>, values: Table<T>| {
            select(has_entry(slot), values.get(source, T::zeroed()), T::zeroed())
        });
        map::evaluate(stream, value.of((columns, &sources, values)), held, Default::default())
    }

    /// Makes the transpose, whose products are as fast and as reproducible as any matrix's, and waits.
    /// [`Self::set_values`] takes its values in the same order as this one's. [`Self::from_coordinates`]
    /// has an example, and its limits hold.
    pub fn transposed(&self, stream: &Stream) -> Result<Self> {
        stream.refuse_capture("making a sparse matrix")?;
        let slots = &self.any.slots;
        let mut rows = stream.for_overwriting::<u32>(slots.columns.len())?;
        let ends_row = func(|slot: Expr<u32>| slot.ge(ENDS_ROW));
        scan::exclusive(stream, ends_row.of(&slots.columns), &mut rows, Op::Add)?;
        let rows = self.of_entries(stream, (&rows).into())?;
        let values = self.of_entries(stream, slots.values.view().bytes().cast::<T>()?)?;
        let columns = self.entry_columns(stream)?;
        let mut turned =
            Self::from_coordinates(stream, self.width(), self.height(), &columns, &rows, &values)?;
        if let (Some(own), Some(turning)) = (&self.order, &turned.order) {
            turned.order = Some(permute::gathered(stream, own, turning)?);
        }
        stream.synchronize().map(|()| turned)
    }

    /// Of an item for each slot, those of the slots that have an entry.
    fn of_entries<U: Numeric>(&self, stream: &Stream, items: View<U>) -> Result<Buffer<U>> {
        let kept = func(|item: Expr<U>, slot: Expr<u32>| (item, has_entry(slot)));
        stream.output(self.any.entries, |output| {
            let input = kept.of((items, &self.any.slots.columns));
            compact::filter(stream, input, output, compact::Options::default()).map(drop)
        })
    }

    fn entry_columns(&self, stream: &Stream) -> Result<Buffer<u32>> {
        let mut columns = self.of_entries(stream, (&self.any.slots.columns).into())?;
        map::evaluate(stream, func(column_of).of(InPlace), &mut columns, Default::default())?;
        let Some(strips) = &self.any.strips else { return Ok(columns) };
        // They are the places of copies, each of which lies in some strip.
        let mut next_strips = stream.for_overwriting::<u32>(columns.len())?;
        search::upper_bound(stream, &strips.starts, &columns, &mut next_strips, Order::Ascending)?;
        let column = func(|place: Expr<u32>, next_strip: Expr<u32>, in_strips: Table<u16>| {
            (next_strip - 1) << strips.bits | in_strips.get(place, 0).cast::<u32>()
        });
        let input = column.of((InPlace, &next_strips, &strips.columns));
        map::evaluate(stream, input, &mut columns, Default::default()).map(|()| columns)
    }
}

fn check_rows<I: Index>(stream: &Stream, rows: View<I>, height: usize) -> Result<()> {
    if height > NO_COLUMN as usize {
        return Err(Error::invalid("height", format!("is {height}; the most is {NO_COLUMN}")));
    }
    if u32::try_from(rows.len()).is_err() {
        return Err(Error::invalid(
            "rows",
            format!("has {} entries; the most is {}", rows.len(), u32::MAX),
        ));
    }
    for op in [Op::Min, Op::Max].into_iter().filter(|_| !rows.is_empty()) {
        let row: I = reduce::all(stream, rows, op)?;
        let row = I::TYPE.integer(bytes_of(&row)).expect("an index is an integer");
        if !(0..height as i128).contains(&row) {
            return Err(Error::invalid(
                "rows",
                format!("include {row}, but the height is {height}"),
            ));
        }
    }
    Ok(())
}
