//! How a matrix is stored, and the way there from compressed sparse rows.
//!
//! Each entry has a slot, in the order given, and each empty row has one without a column. A bit of
//! the column marks a row's last slot, so a product reads no offsets, and equal numbers of slots
//! are equal work whatever the rows' lengths. The slots are cut into *shares* of one length, and
//! work can begin at any share, because its first row is on record.

use super::{cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::element::Kind;
use crate::base::error::check_length;
use crate::base::{ElementType, Error, Op, Result};
use crate::primitives::scan;
use crate::runtime::{AnyBuffer, AnyView, Buffer, Job, Operand, Stream};

pub(super) const ENDS_ROW: u32 = 1 << 31;
pub(super) const NO_COLUMN: u32 = ENDS_ROW - 1;

pub(super) const SHARE_SLOTS: usize = 256;
/// What a GPU's block takes. Slots without a column or a row fill up the last tile.
pub(super) const TILE_SLOTS: usize = 16 * SHARE_SLOTS;

pub(super) fn padded(slots: usize) -> usize {
    slots.next_multiple_of(TILE_SLOTS)
}

pub(super) struct Slots {
    /// How many there are before the padding.
    pub used: usize,
    pub columns: Buffer<u32>,
    pub values: AnyBuffer,
    /// The type that computes for the values: signed integers wrap as unsigned ones do.
    pub arithmetic: ElementType,
    /// The row of each share's first slot, and of the slot after the last. That of the padding is
    /// the matrix's height.
    pub first_rows: Buffer<u32>,
}

impl Slots {
    /// Refuses a malformed matrix, so that products need no checks.
    pub fn from_csr(
        stream: &Stream,
        width: usize,
        offsets: AnyView,
        columns: AnyView,
        values: AnyView,
    ) -> Result<Self> {
        check_length("values", values.len(), columns.len())?;
        if width > NO_COLUMN as usize {
            return Err(Error::invalid("width", format!("is {width}; the most is {NO_COLUMN}")));
        }
        let entry = values
            .item()
            .number_that("values", "a number of 32 or 64 bits", |it| it.size() >= 4)?;
        let arithmetic = if entry.kind() == Kind::Float { entry } else { entry.unsigned() };
        offsets.item().index_into("offsets", columns.len())?;
        let column_bytes = columns.item().index_into("columns", width)?;
        let inputs =
            [offsets.to_read("offsets"), columns.to_read("columns"), values.to_read("values")];
        // One job checks the offsets, and a later one trusts them.
        let _held = stream.hold(&inputs)?;
        let row_starts = row_starts(stream, offsets, columns.len())?;
        let rows = offsets.len() - 1;
        let used = item(stream, AnyView::new(&row_starts), rows)? as usize;

        let mut slots = Self {
            used,
            columns: stream.zeros(padded(used))?,
            values: AnyBuffer::zeros(stream, entry, padded(used))?,
            arithmetic,
            first_rows: stream.zeros(padded(used) / SHARE_SLOTS + 1)?,
        };
        let mut greatest_column = stream.zeros::<u64>(1)?;
        let job = Pack {
            rows,
            slots: padded(used),
            offset_bytes: offsets.item().size(),
            column_bytes,
            arithmetic,
        };
        let operands = [
            inputs[0],
            inputs[1],
            inputs[2],
            Operand::read("matrix", (&row_starts).into()),
            Operand::write("matrix", (&mut slots.columns).into()),
            slots.values.view_mut().into_update("matrix"),
            Operand::update("matrix", (&mut slots.first_rows).into()),
            Operand::update("matrix", (&mut greatest_column).into()),
        ];
        stream.submit(job, operands)?;

        let greatest = item(stream, AnyView::new(&greatest_column), 0)?;
        if !columns.is_empty() && greatest >= width as u64 {
            let problem = format!("reach {greatest}, but must be below the width of {width}");
            return Err(Error::invalid("columns", problem));
        }
        Ok(slots)
    }
}

/// Checks the offsets, and gives each row's first slot, then the number of slots.
fn row_starts(stream: &Stream, offsets: AnyView, entries: usize) -> Result<Buffer<u64>> {
    let refuse = |problem| Err(Error::invalid("offsets", problem));
    let Some(rows) = offsets.len().checked_sub(1) else {
        return refuse("are empty, but must number one more than the rows".to_owned());
    };
    if rows > NO_COLUMN as usize {
        return refuse(format!("describe {rows} rows; the most is {NO_COLUMN}"));
    }
    let offset = |row| item(stream, offsets, row);
    let (first, last) = (offset(0)?, offset(rows)?);
    if (first, last) != (0, entries as u64) {
        return refuse(format!(
            "go from {first} to {last}, but must go from 0 to the number of entries, {entries}"
        ));
    }

    let (mut starts, mut last_fall) = (stream.zeros::<u64>(rows + 1)?, stream.zeros::<u64>(1)?);
    let operands = [
        offsets.to_read("offsets"),
        Operand::write("matrix", starts.slice_mut(..rows)?),
        Operand::update("matrix", (&mut last_fall).into()),
    ];
    stream.submit(Measure { rows, offset_bytes: offsets.item().size() }, operands)?;
    if let Some(row) = (item(stream, AnyView::new(&last_fall), 0)? as usize).checked_sub(1) {
        return refuse(format!("fall from {} to {} in row {row}", offset(row)?, offset(row + 1)?));
    }
    scan::exclusive_in_place(stream, &mut starts, Op::Add)?;
    Ok(starts)
}

/// Waits for one index, and reads it as unsigned.
fn item(stream: &Stream, items: AnyView, index: usize) -> Result<u64> {
    let (item, mut word) = (items.slice(index..index + 1)?.bytes(), [0; 8]);
    stream.copy(item, &mut word[..item.len()])?;
    Ok(u64::from_le_bytes(word))
}

/// Writes each row's number of slots, and raises a word of zero to the index of the last offset
/// that is less than the one before.
pub(super) struct Measure {
    pub rows: usize,
    pub offset_bytes: usize,
}

impl Job<3> for Measure {
    const NAME: &str = "measure rows";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [offsets, widths, last_fall]: [HostArray; 3],
    ) -> Result<()> {
        last_fall.write()[0] = cpu::measure(cpu, self, offsets.read(), widths.write());
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 3]) -> Result<()> {
        // SAFETY: the operands have the job's types and lengths.
        unsafe { cuda::measure(gpu, self, operands) }
    }
}

/// Fills slots of zeros, and raises a word of zero to the greatest column.
pub(super) struct Pack {
    pub rows: usize,
    /// With the padding.
    pub slots: usize,
    pub offset_bytes: usize,
    pub column_bytes: usize,
    pub arithmetic: ElementType,
}

impl Job<8> for Pack {
    const NAME: &str = "pack rows";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [operands @ .., greatest_column]: [HostArray; 8],
    ) -> Result<()> {
        greatest_column.write()[0] = cpu::pack(cpu, self, operands);
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 8]) -> Result<()> {
        // SAFETY: the operands have the job's types and lengths, and the offsets were checked.
        unsafe { cuda::pack(gpu, self, operands) }
    }
}
