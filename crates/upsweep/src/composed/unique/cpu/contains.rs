//! Membership on the CPU: a bit for each code if they are few, and otherwise a search of the sorted codes.

use bytemuck::cast_slice_mut;

use crate::backend::cpu::Cpu;
use crate::base::Result;
use crate::base::element::read_index;
use crate::composed::columns::steps::{BATCH, HostTable, ROWS_PER_WORKER};

/// The bitmap has at most so many bits for each key and item, which is no more memory than a sort takes.
const BITS_PER_ITEM: usize = 32;
/// Searches that go on side by side, so that their loads overlap.
const SEARCHES: usize = 16;

/// `table` has the keys, and there are as many `items` as `flags`, or more.
pub(in crate::composed::unique) fn contains(
    cpu: &mut Cpu,
    table: &HostTable,
    items: &[u8],
    flags: &mut [u8],
) -> Result<()> {
    if table.len == 0 {
        flags.fill(0);
        return Ok(());
    }
    let mut field = table.fields[0];
    field.keys = items;
    let (span, len) = (field.greatest - field.least, flags.len());
    let (simd, team) = (cpu.simd, cpu.team(cpu.workers(len / ROWS_PER_WORKER)));
    // An item below the least key gets a code above the greatest.
    let mut answer = |look_up: &(dyn Fn(&[u64], &mut [u8]) + Sync)| {
        team.fill_stripes(len, [(&mut *flags, 1)], |stripe, [flags]| {
            let mut codes = [0; BATCH];
            for (first, flags) in stripe.step_by(BATCH).zip(flags.chunks_mut(BATCH)) {
                let codes = &mut codes[..flags.len()];
                field.images(simd, first, codes);
                codes.iter_mut().for_each(|code| *code = code.wrapping_sub(field.least));
                look_up(codes, flags);
            }
        })
    };

    if span < ((table.len + len) * BITS_PER_ITEM) as u64 {
        let [bitmap] = cpu.scratch([(span as usize / 64 + 1) * 8])?.map(cast_slice_mut::<_, u64>);
        bitmap.fill(0);
        table.for_each_batch(0..table.len, &mut |_, codes| {
            codes.iter().for_each(|code| bitmap[*code as usize / 64] |= 1 << (code % 64));
        });
        answer(&|codes, flags| {
            for (flag, &code) in flags.iter_mut().zip(codes) {
                *flag = u8::from(code <= span)
                    & (bitmap[code.min(span) as usize / 64] >> (code % 64)) as u8;
            }
        });
        return Ok(());
    }
    let sorted = table.sort(cpu, false)?;
    let key = |place: usize| read_index(sorted.words, sorted.word_bytes, place);
    answer(&|codes, flags| {
        for (codes, flags) in codes.chunks(SEARCHES).zip(flags.chunks_mut(SEARCHES)) {
            let (mut places, mut left) = ([0; SEARCHES], table.len);
            while left > 1 {
                let half = left / 2;
                for (place, &code) in places.iter_mut().zip(codes) {
                    *place += std::hint::select_unpredictable(key(*place + half) <= code, half, 0);
                }
                left -= half;
            }
            flags
                .iter_mut()
                .zip(codes)
                .zip(places)
                .for_each(|((flag, &code), place)| *flag = (key(place) == code).into());
        }
    });
    Ok(())
}
