//! Columns as a job keeps them, and their sort as a step of another job.

use arrayvec::ArrayVec;

pub(crate) use super::cpu::{BATCH, HostTable, ROWS_PER_WORKER};
pub(crate) use super::cuda::{DeviceColumn, DeviceTable, RowKernel};
use super::{Column, MOST_COLUMNS, MOST_ROWS, Options, strings};
use crate::base::error::check_length;
use crate::base::key_map::KeyMap;
use crate::base::length::Length;
use crate::base::{Error, Result};
use crate::runtime::{AnyView, Operand, Stream};

/// The operands that a job on columns starts with: one for each, and then the stored length.
pub(crate) const OPERANDS: usize = MOST_COLUMNS + 1;

#[derive(Clone, Copy)]
pub(crate) struct Keys {
    pub bytes: usize,
    pub map: KeyMap,
}

/// Columns without their arrays.
///
/// A row's *code* is one long number that has, for each column, the image of its key less the column's
/// least, in as many bits as the greatest needs. The first column has the highest bits. A code of
/// several words ends in zeros, so that its highest word tells as much as it can.
#[derive(Clone)]
pub(crate) struct Table {
    pub columns: ArrayVec<Keys, MOST_COLUMNS>,
    pub length: Length,
}

impl Table {
    /// Calls `submit` with the table and its operands. Strings are first replaced by their ranks.
    pub fn with(
        stream: &Stream,
        columns: &[Column],
        options: Options,
        submit: impl FnOnce(Self, [Operand; OPERANDS]) -> Result<()>,
    ) -> Result<()> {
        if !(1..=MOST_COLUMNS).contains(&columns.len()) {
            let problem = format!("number {}, but must be 1 to {MOST_COLUMNS}", columns.len());
            return Err(Error::invalid("columns", problem));
        }
        let rows = columns[0].rows();
        if rows > MOST_ROWS {
            return Err(Error::invalid(
                "columns",
                format!("have {rows} rows; the most is {MOST_ROWS}"),
            ));
        }
        columns.iter().try_for_each(|column| check_length("a column", column.rows(), rows))?;
        let ranks = columns
            .iter()
            .map(|it| it.text.map(|text| strings::ranks(stream, text, it.keys)).transpose());
        let ranks: ArrayVec<_, MOST_COLUMNS> = ranks.collect::<Result<_>>()?;

        let (mut operands, mut list) = ([Operand::ABSENT; OPERANDS], ArrayVec::new());
        for ((column, ranks), operand) in columns.iter().zip(&ranks).zip(&mut operands) {
            let keys = ranks.as_ref().map_or(column.keys, AnyView::new);
            let key = keys.item().number("a column")?;
            list.push(Keys {
                bytes: key.size(),
                map: KeyMap::new(key, column.order, column.float_order),
            });
            *operand = keys.to_read("a column");
        }
        let length;
        (length, operands[MOST_COLUMNS]) = options.length.resolve(rows)?;
        submit(Self { columns: list, length }, operands)
    }

    /// The most bytes that a code can need.
    pub fn code_bytes(&self) -> usize {
        self.columns.iter().map(|it| it.bytes).sum()
    }
}

/// The operands of a table, and then those of its job.
pub(crate) fn followed_by<'a, const N: usize>(
    table: [Operand<'a>; OPERANDS],
    own: &[Operand<'a>],
) -> [Operand<'a>; N] {
    std::array::from_fn(|index| if index < OPERANDS { table[index] } else { own[index - OPERANDS] })
}
