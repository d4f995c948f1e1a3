//! The jobs that lay a matrix out.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::backend::cpu::{Cpu, HostArray, Team, prefetch};
use crate::base::element::{read_index, write_index};
use crate::composed::sparse::slots::{ENDS_ROW, Measure, NO_COLUMN, Pack, SHARE_SLOTS};
use crate::composed::sparse::strips::Relink;

/// The rows or slots that are worth waking a thread for.
const WORKER_ITEMS: usize = 1 << 15;
/// How many places ahead the slot that one names is asked for.
const PLACES_AHEAD: usize = 32;

fn team<'a>(cpu: &Cpu<'a>, len: usize) -> Team<'a> {
    cpu.team(cpu.workers(len / WORKER_ITEMS))
}

/// Gives one more than the last row whose offsets fall, or 0.
pub fn measure(cpu: &Cpu, job: &Measure, offsets: &[u8], widths: &mut [u64]) -> u64 {
    let last_fall = AtomicU64::new(0);
    team(cpu, job.rows).fill_stripes(job.rows, [(widths, 1)], |rows, [widths]| {
        let mut fall = 0;
        for (width, row) in widths.iter_mut().zip(rows) {
            let [start, end] = [row, row + 1].map(|at| read_index(offsets, job.offset_bytes, at));
            if end < start {
                fall = row as u64 + 1;
            }
            *width = end.wrapping_sub(start).max(1);
        }
        last_fall.fetch_max(fall, Relaxed);
    });
    last_fall.into_inner()
}

/// Gives the greatest column.
pub fn pack(
    cpu: &Cpu,
    job: &Pack,
    [inputs @ .., row_starts, slot_columns, slot_values, first_rows]: [HostArray; 7],
) -> u64 {
    let ([offsets, columns, values], row_starts) =
        (inputs.map(HostArray::read), row_starts.read::<u64>());
    let (used, size) = (row_starts[job.rows] as usize, job.arithmetic.size());
    let offset = |row| read_index(offsets, job.offset_bytes, row) as usize;
    // A share's record is the first row of the one after it.
    let outputs = [
        (slot_columns.write(), SHARE_SLOTS),
        (slot_values.write(), SHARE_SLOTS * size / size_of::<u32>()),
        (&mut first_rows.write::<u32>()[1..], 1),
    ];
    let greatest = AtomicU64::new(0);
    team(cpu, job.slots).fill_stripes(job.slots / SHARE_SLOTS, outputs, |shares, outputs| {
        let ([slot_columns, slot_values, next_rows], first) = (outputs, shares.start * SHARE_SLOTS);
        let slot_values = bytemuck::cast_slice_mut(slot_values);
        let mut row = row_starts.partition_point(|&start| start <= first as u64) - 1;
        let mut greatest_here = 0;
        for (place, column) in slot_columns.iter_mut().enumerate() {
            *column = NO_COLUMN;
            if first + place < used {
                let (entry, end) =
                    (offset(row) + first + place - row_starts[row] as usize, offset(row + 1));
                if entry < end {
                    let given = read_index(columns, job.column_bytes, entry);
                    (*column, greatest_here) = (given as u32, greatest_here.max(given));
                    write_index(slot_values, size, place, read_index(values, size, entry) as usize);
                }
                if entry + 1 >= end {
                    (*column, row) = (*column | ENDS_ROW, row + 1);
                }
            }
            next_rows[place / SHARE_SLOTS] = row as u32;
        }
        greatest.fetch_max(greatest_here, Relaxed);
    });
    greatest.into_inner()
}

pub fn number_slots(cpu: &Cpu, numbers: &mut [u32]) {
    team(cpu, numbers.len()).fill_stripes(numbers.len(), [(numbers, 1)], |slots, [numbers]| {
        numbers.iter_mut().zip(slots).for_each(|(number, slot)| *number = slot as u32);
    });
}

/// # Safety
/// The grouped slots must name each slot once.
pub unsafe fn relink(
    cpu: &Cpu,
    job: &Relink,
    [grouped @ .., slot_columns, strip_columns]: [HostArray; 4],
) {
    let [grouped_columns, grouped_slots] = grouped.map(HostArray::read::<u32>);
    let slot_columns = slot_columns.shared(job.slots * size_of::<u32>());
    let slot_at =
        |place: usize| slot_columns.get().cast::<u32>().wrapping_add(grouped_slots[place] as usize);
    team(cpu, job.slots).fill_stripes(
        job.slots,
        [(strip_columns.write(), 1)],
        |places, [in_strips]| {
            for (in_strip, place) in in_strips.iter_mut().zip(places) {
                prefetch(slot_at((place + PLACES_AHEAD).min(job.slots - 1)).cast());
                let column = grouped_columns[place];
                if column & !ENDS_ROW != NO_COLUMN {
                    // SAFETY: the slot exists, and no other place names it.
                    unsafe { slot_at(place).write(place as u32 | column & ENDS_ROW) };
                    *in_strip = (column & job.strip_mask) as u16;
                }
            }
        },
    );
}
