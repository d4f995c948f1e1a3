//! The untyped entries of distinct keys and of membership, and their jobs.

use super::{Options, Outputs, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::element::Kind;
use crate::base::error::check_length;
use crate::base::length::Length;
use crate::base::{Error, Result};
use crate::composed::columns::Column;
use crate::composed::columns::steps::{HostTable, OPERANDS, Table, followed_by};
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

/// A tally of 2^22 codes stays in the last cache of a CPU or a GPU.
const MOST_TALLIED_BITS: u32 = 22;

/// Codes of up to so many bits are tallied: there are at most twice as many as rows.
pub(super) fn tallied_bits(rows: usize) -> u32 {
    (rows.max(128).ilog2() + 1).min(MOST_TALLIED_BITS)
}

/// [`unique::find_into`](super::find_into).
pub fn unique(
    stream: &Stream,
    columns: &[Column],
    outputs: Outputs,
    count: AnyViewMut,
    options: Options,
) -> Result<()> {
    let (Outputs { keys, firsts, counts, inverse }, rows) =
        (outputs, columns.first().map_or(0, Column::rows));
    check_length("count", count.len(), 1)?;
    inverse.as_ref().map(|it| check_length("inverse", it.len(), rows)).transpose()?;
    let mut has_float_keys = false;
    if let Some(keys) = &keys {
        let [Column { keys: column, text: None, .. }] = columns else {
            return Err(Error::invalid("keys", "can be written only for one column of numbers"));
        };
        keys.item().like("keys", "the column", column.item())?;
        has_float_keys = keys.item().number("keys")?.kind() == Kind::Float;
    }
    let indices = |name, view: &Option<AnyViewMut>| -> Result<Output> {
        let Some(view) = view else { return Ok(Output::default()) };
        Ok(Output { bytes: view.item().index_up_to(name, rows)?, len: view.len() })
    };
    let outputs = [
        keys.as_ref()
            .map_or(Output::default(), |it| Output { bytes: it.item().size(), len: it.len() }),
        indices("firsts", &firsts)?,
        indices("counts", &counts)?,
        indices("inverse", &inverse)?,
        Output { bytes: count.item().index_up_to("count", rows)?, len: 1 },
    ];
    let finds_firsts = has_float_keys || firsts.is_some();
    Table::with(stream, columns, options, |table, operands| {
        let own = [
            keys.map_or(Operand::ABSENT, |it| it.into_update("keys")),
            firsts.map_or(Operand::ABSENT, |it| it.into_update("firsts")),
            counts.map_or(Operand::ABSENT, |it| it.into_update("counts")),
            inverse.map_or(Operand::ABSENT, |it| it.into_write_up_to("inverse", table.length)),
            count.into_write("count"),
        ];
        stream.submit(Unique { table, outputs, finds_firsts }, followed_by(operands, &own))
    })
}

/// [`unique::contains`](super::contains). The flags may be any integers of one byte.
pub fn contains(
    stream: &Stream,
    keys: AnyView,
    items: AnyView,
    flags: AnyViewMut,
    options: Options,
) -> Result<()> {
    keys.item().number("keys")?;
    items.item().like("items", "keys", keys.item())?;
    flags.item().number_that("flags", "an integer of 8 bits", |it| it.size() == 1)?;
    check_length("flags", flags.len(), items.len())?;
    let (length, stored) = options.length.resolve(items.len())?;
    Table::with(stream, &[Column::dynamic(keys)], Options::default(), |table, operands| {
        let own = [items.to_read("items"), flags.into_write_up_to("flags", length), stored];
        stream.submit(Contains { table, length }, followed_by(operands, &own))
    })
}

/// The size of an output's items, and their number: 0 if it is absent.
#[derive(Clone, Copy, Default)]
pub(super) struct Output {
    pub bytes: usize,
    pub len: usize,
}

pub(super) struct Unique {
    pub table: Table,
    /// The keys, firsts, counts, inverse and count.
    pub outputs: [Output; 5],
    /// Otherwise any keys are integers, which their codes give back.
    pub finds_firsts: bool,
}

impl Unique {
    /// Whether a sort has to keep each code's row.
    pub fn needs_order(&self) -> bool {
        let [.., inverse, _] = self.outputs;
        self.finds_firsts || inverse.len > 0
    }
}

impl Job<{ OPERANDS + 5 }> for Unique {
    const NAME: &str = "unique";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; OPERANDS + 5]) -> Result<()> {
        let [table @ .., keys, firsts, counts, inverse, count] = operands;
        let table = HostTable::measure(cpu, &self.table, table);
        cpu::unique(cpu, self, &table, [keys, firsts, counts, inverse, count])
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; OPERANDS + 5]) -> Result<()> {
        let [table @ .., keys, firsts, counts, inverse, count] = operands;
        // SAFETY: the operands have the sizes and lengths that the job records.
        gpu.compose(|gpu| unsafe {
            cuda::unique(gpu, self, table, [keys, firsts, counts, inverse, count])
        })
    }
}

pub(super) struct Contains {
    pub table: Table,
    /// Of the items.
    pub length: Length,
}

impl Job<{ OPERANDS + 3 }> for Contains {
    const NAME: &str = "membership";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [table @ .., items, flags, stored]: [HostArray; OPERANDS + 3],
    ) -> Result<()> {
        let table = HostTable::measure(cpu, &self.table, table);
        cpu::contains(
            cpu,
            &table,
            items.read(),
            &mut flags.write()[..self.length.read(stored.read())],
        )
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [table @ .., items, flags, stored]: [Address; OPERANDS + 3],
    ) -> Result<()> {
        // SAFETY: the items have the keys' type, and there is a flag for each.
        gpu.compose(|gpu| unsafe { cuda::contains(gpu, self, table, [items, flags, stored]) })
    }
}
