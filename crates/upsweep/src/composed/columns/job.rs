//! The untyped entry of the sort by columns, and its job.

use super::steps::{DeviceTable, HostTable, OPERANDS, Table, followed_by};
use super::{Column, MOST_COLUMNS, Options};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, DeviceLength, Gpu};
use crate::base::length::Length;
use crate::base::{ElementType, Error, Result};
use crate::primitives::map::steps::{cast_on_cpu, cast_on_gpu};
use crate::runtime::{AnyViewMut, Job, Stream};

/// [`columns::sort_indices`](super::sort_indices).
pub fn sort_by_columns(
    stream: &Stream,
    columns: &[Column],
    indices: AnyViewMut,
    options: Options,
) -> Result<()> {
    let (rows, wanted) = (columns.first().map_or(indices.len(), Column::rows), indices.len());
    if wanted > rows {
        return Err(Error::invalid(
            "indices",
            format!("has length {wanted}, but there are {rows} rows"),
        ));
    }
    indices.item().index_up_to("indices", rows.saturating_sub(1))?;
    let index = indices.item().index("indices")?.unsigned();
    Table::with(stream, columns, options, |table, operands| {
        let indices = indices.into_write_up_to("indices", table.length);
        stream.submit(Sort { table, index, wanted }, followed_by(operands, &[indices]))
    })
}

struct Sort {
    table: Table,
    index: ElementType,
    wanted: usize,
}

impl Job<{ OPERANDS + 1 }> for Sort {
    const NAME: &str = "sort by columns";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [operands @ .., indices]: [HostArray; OPERANDS + 1],
    ) -> Result<()> {
        let table = HostTable::measure(cpu, &self.table, operands);
        let wanted = self.wanted.min(table.len);
        let order = table.first_rows(cpu, wanted)?;
        let indices = &mut indices.write()[..wanted * self.index.size()];
        cast_on_cpu(
            (ElementType::U32, bytemuck::cast_slice(&order[..wanted])),
            (self.index, indices),
        );
        Ok(())
    }

    unsafe fn run_on_cuda(
        &self,
        gpu: &mut Gpu,
        [operands @ .., indices]: [Address; OPERANDS + 1],
    ) -> Result<()> {
        let wanted = DeviceLength::new(
            Length { capacity: self.wanted, ..self.table.length },
            operands[MOST_COLUMNS],
        );
        // SAFETY: the operands are the table's, and the order has a row for each index that is wanted.
        gpu.compose(|gpu| unsafe {
            let table = DeviceTable::sort(gpu, &self.table, operands, true, None)?;
            cast_on_gpu(gpu, (ElementType::U32, table.order), (self.index, indices), wanted)
        })
    }
}
