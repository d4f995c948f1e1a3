//! bzip2's first stage: 4 to 255 equal bytes become four of them and a count of the others.

use std::iter;

const SHORTEST: usize = 4;
const LONGEST: usize = 255;
const CODED_LEN: usize = SHORTEST + 1;

#[inline(always)]
fn word_at(bytes: &[u8], index: usize) -> u64 {
    u64::from_le_bytes(bytes[index..index + 8].try_into().expect("the range has eight bytes"))
}

/// How many of `bytes` are equal to the first, in a row.
#[inline(always)]
pub(super) fn run_len(bytes: &[u8]) -> usize {
    let Some(&first) = bytes.first() else { return 0 };
    let (words, rest) = bytes.as_chunks::<8>();
    for (number, &word) in words.iter().enumerate() {
        let differences = u64::from_le_bytes(word) ^ u64::from_le_bytes([first; 8]);
        if differences != 0 {
            return 8 * number + differences.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + rest.iter().take_while(|&&byte| byte == first).count()
}

/// Where the next four equal bytes start.
#[inline(always)]
fn next_run(input: &[u8], mut from: usize) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xff;
    while let Some(window) = input.get(from..from + 8 + SHORTEST - 1) {
        let differences =
            (1..SHORTEST).fold(0, |any, step| any | word_at(window, 0) ^ word_at(window, step));
        // The lowest bit that is set is in the first byte that is zero.
        let zeros = differences.wrapping_sub(ONES) & !differences & ONES << 7;
        if zeros != 0 {
            return Some(from + zeros.trailing_zeros() as usize / 8);
        }
        from += 8;
    }
    Some(from + input[from..].windows(SHORTEST).position(|window| run_len(window) == SHORTEST)?)
}

/// The start and length of each run that gets a count.
#[inline(always)]
fn runs(input: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let mut from = 0;
    iter::from_fn(move || {
        let start = next_run(input, from)?;
        let len = run_len(&input[start..input.len().min(start + LONGEST)]);
        from = start + len;
        Some((start, len))
    })
}

/// The longest start of `input` that is coded the same whatever follows `input`.
pub(super) fn settled_len(input: &[u8]) -> usize {
    let last_run = input.iter().rev().take_while(|&byte| Some(byte) == input.last()).count();
    input.len() - last_run % LONGEST
}

/// The longest start of `input` whose code fits `most_bytes` and cuts no counted run, and that code's length.
pub(super) fn fit(input: &[u8], most_bytes: usize) -> (usize, usize) {
    let (mut taken, mut coded) = (0, 0);
    let mut plain_end = input.len();
    for (start, len) in runs(input) {
        if coded + (start - taken) + CODED_LEN > most_bytes {
            plain_end = start;
            break;
        }
        (taken, coded) = (start + len, coded + (start - taken) + CODED_LEN);
    }
    let plain = (plain_end - taken).min(most_bytes - coded);
    (taken + plain, coded + plain)
}

/// `code` has the length that [`fit`] gives.
pub(super) fn encode(input: &[u8], code: &mut [u8]) {
    let (mut taken, mut coded) = (0, 0);
    for (start, len) in runs(input) {
        let plain = &input[taken..start + SHORTEST];
        code[coded..][..plain.len()].copy_from_slice(plain);
        code[coded + plain.len()] = (len - SHORTEST) as u8;
        (taken, coded) = (start + len, coded + plain.len() + 1);
    }
    code[coded..].copy_from_slice(&input[taken..]);
}
