//! The CPU's suffix sorting, by Ilya Grebnov's libsais. Rotations become suffixes when the text is
//! turned to start at its least rotation and cut to one period, which makes it a Lyndon word.

use super::{BwtOrder, Goal};
use crate::backend::cpu::{self, Cpu, HostArray, Team};
use crate::base::{Error, Result};

const BYTES_PER_WORKER: usize = 1 << 16;
/// How many suffixes ahead their bytes are asked for.
const LEAD: usize = 32;

/// Gives the BWT's index, or 0 for a suffix array. The text is not empty.
pub(super) fn sort(cpu: &mut Cpu, text: &[u8], output: HostArray, goal: Goal) -> Result<usize> {
    let len = text.len();
    if goal == (Goal::Suffixes { bytes: 4 }) {
        return sort_suffixes(text, output.write()).map(|()| 0);
    }
    let turned_len = if goal == Goal::Bwt(BwtOrder::Rotations) { len } else { 0 };
    let [suffixes, turned] = cpu.scratch([4 * len, turned_len])?;
    let suffixes: &mut [u32] = bytemuck::cast_slice_mut(suffixes);
    let team = cpu.team(cpu.workers(len / BYTES_PER_WORKER));
    match goal {
        Goal::Suffixes { .. } => {
            sort_suffixes(text, suffixes)?;
            let pairs = output.write::<u64>().iter_mut().zip(&*suffixes);
            pairs.for_each(|(wide, &suffix)| *wide = suffix.into());
            Ok(0)
        }
        Goal::Bwt(BwtOrder::Suffixes) => transform(team, text, 0, suffixes, output.write()),
        Goal::Bwt(BwtOrder::Rotations) => {
            transform_rotations(team, text, turned, suffixes, output.write())
        }
    }
}

fn sort_suffixes(text: &[u8], suffixes: &mut [u32]) -> Result<()> {
    assert_eq!(text.len(), suffixes.len());
    let len = i32::try_from(text.len()).expect("texts are checked against `MOST_BYTES`");
    // SAFETY: both arrays have this length, with no room to spare, and no counts are asked for.
    let status = unsafe {
        let (text, suffixes) = (text.as_ptr(), suffixes.as_mut_ptr().cast());
        libsais_sys::libsais::libsais(text, suffixes, len, 0, std::ptr::null_mut())
    };
    // With sound arguments only an allocation fails, whose size it does not tell.
    if status == 0 { Ok(()) } else { Err(Error::out_of_host_memory(size_of_val(suffixes))) }
}

/// The BWT in suffix order, and the index of the suffix at `origin`. `suffixes` is scratch memory.
fn transform(
    team: Team,
    text: &[u8],
    origin: usize,
    suffixes: &mut [u32],
    output: &mut [u8],
) -> Result<usize> {
    sort_suffixes(text, suffixes)?;
    let (suffixes, last) = (&*suffixes, text[text.len() - 1]);
    team.fill_stripes(text.len(), [(output, 1)], |stripe, [own]| {
        for (byte, row) in own.iter_mut().zip(stripe) {
            let upcoming = suffixes.get(row + LEAD).map_or(0, |&suffix| suffix as usize);
            cpu::prefetch(text.as_ptr().wrapping_add(upcoming));
            *byte = *text.get((suffixes[row] as usize).wrapping_sub(1)).unwrap_or(&last);
        }
    });
    // In two steps, since only the first is vectorised.
    const CHUNK: usize = 1024;
    let origin = origin as u32;
    let start = CHUNK * suffixes.chunks(CHUNK).take_while(|chunk| !chunk.contains(&origin)).count();
    Ok(start + suffixes[start..].iter().take_while(|&&suffix| suffix != origin).count())
}

/// The BWT in rotation order, and its index. `turned` and `suffixes` are scratch memory, with at
/// least as many items as the text, which is not empty.
pub(in crate::composed::text) fn transform_rotations(
    team: Team,
    text: &[u8],
    turned: &mut [u8],
    suffixes: &mut [u32],
    output: &mut [u8],
) -> Result<usize> {
    let (start, period) = least_rotation(text);
    let turned = &mut turned[..period];
    turned[..period - start].copy_from_slice(&text[start..period]);
    turned[period - start..].copy_from_slice(&text[..start]);
    let index =
        transform(team, turned, (period - start) % period, &mut suffixes[..period], output)?;
    let repeats = text.len() / period;
    if repeats > 1 {
        for row in (0..period).rev() {
            let byte = output[row];
            output[row * repeats..][..repeats].fill(byte);
        }
    }
    Ok(index * repeats)
}

/// Where the first least rotation starts, and the shortest rotation that leaves the text as it is.
///
/// Two starts compete, and the loser takes with it as many starts as bytes were compared, so the
/// time is linear.
fn least_rotation(text: &[u8]) -> (usize, usize) {
    let len = text.len();
    let least = text.iter().copied().fold(u8::MAX, u8::min);
    let candidate = |from: usize| Some(from + memchr::memchr(least, text.get(from..)?)?);
    let byte = |index: usize| text[if index < len { index } else { index - len }];
    let (mut best, mut next) = (candidate(0).unwrap_or(0), 0);
    while let Some(rival) = candidate(next.max(best + 1)) {
        let Some(shared) = (0..len).find(|step| byte(best + step) != byte(rival + step)) else {
            return (best, rival - best);
        };
        if byte(best + shared) < byte(rival + shared) {
            next = rival + shared + 1;
        } else {
            best = candidate(rival.max(best + shared + 1)).expect("the least rotation never loses");
        }
    }
    (best, len)
}
