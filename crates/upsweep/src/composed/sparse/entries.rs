//! A matrix as a list of entries: making one of such a list, replacing its values, and turning it over.

use super::job::AnyMatrix;
use super::slots::{ENDS_ROW, NO_COLUMN};
use crate::base::error::check_length;
use crate::base::{Error, Op, Result};
use crate::parts::AnyOp;
use crate::parts::expr::{Expr, InPlace, Numeric, Table, func, select};
use crate::primitives::sort::Order;
use crate::primitives::{compact, histogram, map, permute, reduce, scan, search, sort};
use crate::runtime::{AnyBuffer, AnyView, AnyViewMut, Buffer, Stream, View};

fn column_of(slot: Expr<u32>) -> Expr<u32> {
    slot & !ENDS_ROW
}

fn has_entry(slot: Expr<u32>) -> Expr<bool> {
    column_of(slot).ne(NO_COLUMN)
}

impl AnyMatrix {
    /// [`Matrix::from_coordinates`](super::Matrix::from_coordinates).
    pub fn from_coordinates(
        stream: &Stream,
        height: usize,
        width: usize,
        [rows, columns, values]: [AnyView; 3],
    ) -> Result<Self> {
        stream.refuse_capture("making a sparse matrix")?;
        check_length("columns", columns.len(), rows.len())?;
        check_length("values", values.len(), rows.len())?;
        let _held = stream.hold(&[rows.to_read("rows")])?;
        check_rows(stream, rows, height)?;

        let mut offsets = stream.for_overwriting::<u32>(height + 1)?;
        histogram::job::histogram(stream, rows, AnyViewMut::new(&mut offsets), Default::default())?;
        scan::exclusive_in_place(stream, &mut offsets, Op::Add)?;
        let order = stream.output::<u32>(rows.len(), |order| {
            sort::job::sort_indices(stream, rows, AnyViewMut::new(order), Default::default())
        })?;
        let in_order = |items: AnyView| {
            let mut moved = AnyBuffer::for_overwriting(stream, items.item(), items.len())?;
            let order = AnyView::new(&order);
            permute::job::gather(stream, items, order, moved.view_mut(), Default::default())
                .map(|()| moved)
        };
        let (columns, values) = (in_order(columns)?, in_order(values)?);
        let matrix =
            Self::from_csr(stream, width, AnyView::new(&offsets), columns.view(), values.view())?;
        Ok(Self { order: Some(order), ..matrix })
    }

    /// [`Matrix::set_values`](super::Matrix::set_values).
    pub fn set_values(&mut self, stream: &Stream, values: AnyView) -> Result<()> {
        values.item().like("values", "the matrix", self.item())?;
        check_length("values", values.len(), self.entries)?;
        match self.item().size() {
            4 => self.set_words::<u32>(stream, values.bytes().cast()?),
            _ => self.set_words::<u64>(stream, values.bytes().cast()?),
        }
    }

    /// Values are only moved, so their bits will do.
    fn set_words<T: Numeric>(&mut self, stream: &Stream, values: View<T>) -> Result<()> {
        let (entries, slots) = (self.entries, &mut self.slots);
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

    /// [`Matrix::transposed`](super::Matrix::transposed).
    pub fn transposed(&self, stream: &Stream) -> Result<Self> {
        match self.item().size() {
            4 => self.transposed_words::<u32>(stream),
            _ => self.transposed_words::<u64>(stream),
        }
    }

    fn transposed_words<T: Numeric>(&self, stream: &Stream) -> Result<Self> {
        stream.refuse_capture("making a sparse matrix")?;
        let slots = &self.slots;
        let mut rows = stream.for_overwriting::<u32>(slots.columns.len())?;
        let ends_row = func(|slot: Expr<u32>| slot.ge(ENDS_ROW));
        scan::exclusive(stream, ends_row.of(&slots.columns), &mut rows, Op::Add)?;
        let rows = self.of_entries(stream, (&rows).into())?;
        let values = self.of_entries(stream, slots.values.view().bytes().cast::<T>()?)?;
        let columns = self.entry_columns(stream)?;
        let values = AnyView::from_bytes(AnyView::new(&values).bytes(), self.item())?;
        let entries = [AnyView::new(&columns), AnyView::new(&rows), values];
        let mut turned = Self::from_coordinates(stream, self.width, self.height, entries)?;
        if let (Some(own), Some(turning)) = (&self.order, &turned.order) {
            turned.order = Some(permute::gathered(stream, own, turning)?);
        }
        stream.synchronize().map(|()| turned)
    }

    /// Of an item for each slot, those of the slots that have an entry.
    fn of_entries<U: Numeric>(&self, stream: &Stream, items: View<U>) -> Result<Buffer<U>> {
        let kept = func(|item: Expr<U>, slot: Expr<u32>| (item, has_entry(slot)));
        stream.output(self.entries, |output| {
            let input = kept.of((items, &self.slots.columns));
            compact::filter(stream, input, output, compact::Options::default()).map(drop)
        })
    }

    fn entry_columns(&self, stream: &Stream) -> Result<Buffer<u32>> {
        let mut columns = self.of_entries(stream, (&self.slots.columns).into())?;
        map::evaluate(stream, func(column_of).of(InPlace), &mut columns, Default::default())?;
        let Some(strips) = &self.strips else { return Ok(columns) };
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

fn check_rows(stream: &Stream, rows: AnyView, height: usize) -> Result<()> {
    let index = rows.item().index("rows")?;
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
        let mut bytes = [0u64];
        let bytes = &mut bytemuck::cast_slice_mut(&mut bytes)[..index.size()];
        let (output, options) =
            (AnyViewMut::from_bytes(&mut *bytes, index)?, reduce::Options::new(AnyOp::BuiltIn(op)));
        reduce::job::reduce(stream, rows, None, output, options)?;
        let row = index.integer(bytes).expect("an index is an integer");
        if !(0..height as i128).contains(&row) {
            return Err(Error::invalid(
                "rows",
                format!("include {row}, but the height is {height}"),
            ));
        }
    }
    Ok(())
}
