//! The steps of the inverse BWT that are its own, on the CPU.

use super::Links;
use crate::backend::cpu::Cpu;
use crate::composed::text::BwtOrder;

const ROWS_PER_WORKER: usize = 1 << 16;
const END: u32 = u32::MAX;

pub(super) fn repeats(bytes: &[u8]) -> u32 {
    let mut divisor = bytes.len();
    for run in bytes.chunk_by(u8::eq) {
        let mut rest = run.len();
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        if divisor == 1 {
            break;
        }
    }
    divisor as u32
}

pub(super) fn link(
    cpu: &Cpu,
    links: Links,
    bytes: &[u8],
    sources: &[u32],
    successors: &mut [u32],
    firsts: &mut [u8],
) {
    let Links { rows, repeats, index, order } = links;
    let (workers, last_byte) =
        (cpu.workers(rows as usize / ROWS_PER_WORKER), bytes[index as usize]);
    let tasks = successors.chunks_mut(ROWS_PER_WORKER).zip(firsts.chunks_mut(ROWS_PER_WORKER));
    cpu.team(workers).for_each_part(tasks.enumerate(), &|(task, (successors, firsts))| {
        for ((successor, own_first), row) in
            successors.iter_mut().zip(firsts).zip(task * ROWS_PER_WORKER..)
        {
            let source = sources[row * repeats as usize];
            let first = bytes[source as usize];
            *successor = match order {
                BwtOrder::Rotations if source / repeats == index / repeats => END,
                BwtOrder::Rotations => source / repeats,
                BwtOrder::Suffixes if first == last_byte && source <= index => {
                    let above = sources[..row].last().copied();
                    above.filter(|&above| bytes[above as usize] == first).unwrap_or(END)
                }
                BwtOrder::Suffixes => source,
            };
            *own_first = first;
        }
    });
}
