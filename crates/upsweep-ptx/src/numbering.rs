//! Makes the numbers of PTX's registers and labels relative, and back again. Repeated code then has
//! the same text wherever it stands, and compresses to a third of the size.

use std::collections::HashMap;
use std::fmt::Write;

/// What follows a name's stem in place of its number, before a count. PTX has no such characters.
/// A known name gives how many of its stem have been new since, and a new one the step from the last.
const KNOWN: char = '\u{1}';
const NEW: char = '\u{2}';

pub fn to_relative(ptx: &str) -> String {
    let mut stems = HashMap::<&str, (HashMap<u32, usize>, u32)>::new();
    rewrite_numbers(ptx, |stem, number, output| {
        let (ranks, last_new) = stems.entry(stem).or_default();
        let count = ranks.len();
        match *ranks.entry(number).or_insert(count) {
            rank if rank < count => write!(output, "{stem}{KNOWN}{}", count - rank).ok(),
            _ => {
                let step = number.wrapping_sub(std::mem::replace(last_new, number));
                write!(output, "{stem}{NEW}{}", zigzag(step)).ok()
            }
        }
    })
    .expect("a string takes every write")
}

/// `None` unless [`to_relative`] can have made `text`.
pub fn to_absolute(text: &str) -> Option<String> {
    let mut stems = HashMap::<&str, Vec<u32>>::new();
    rewrite_numbers(text, |marked, count, output| {
        let stem = marked.strip_suffix([KNOWN, NEW])?;
        let numbers = stems.entry(stem).or_default();
        let number = if marked.ends_with(KNOWN) {
            *numbers.get(numbers.len().checked_sub(count as usize)?)?
        } else {
            numbers.push(numbers.last().unwrap_or(&0).wrapping_add(from_zigzag(count)));
            *numbers.last()?
        };
        write!(output, "{stem}{number}").ok()
    })
}

/// Small steps either way get small numbers.
fn zigzag(step: u32) -> u32 {
    step << 1 ^ (step as i32 >> 31) as u32
}

fn from_zigzag(count: u32) -> u32 {
    count >> 1 ^ (count & 1).wrapping_neg()
}

/// Copies `text`, but leaves to `write(stem, number, output)` each name that starts with `%` or `$`
/// and ends in a number.
fn rewrite_numbers<'a>(
    mut text: &'a str,
    mut write: impl FnMut(&'a str, u32, &mut String) -> Option<()>,
) -> Option<String> {
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || ['_', KNOWN, NEW].contains(&it);
    let mut output = String::with_capacity(text.len());
    while let Some(start) = text.find(['%', '$']) {
        let end = text.len() - text[start + 1..].trim_start_matches(is_in_name).len();
        let name = &text[start..end];
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
        let digits = &name[stem.len()..];
        output.push_str(&text[..start]);
        match digits.parse() {
            Ok(number) if digits == "0" || !digits.starts_with('0') => {
                write(stem, number, &mut output)?
            }
            _ => output.push_str(name),
        }
        text = &text[end..];
    }
    Some(output + text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_comes_back() {
        let ptx = ".reg .b32 %r<9>; $L__BB0_7: @%p0 shfl %r8|%p1, %r3, %r8, %tid.x, %clock64; \
                   // é %é $ %5 %r007 %r4294967295 %r0 %r99999999999 bra $L__BB0_7 %";
        assert_eq!(to_absolute(&to_relative(ptx)).unwrap(), ptx);
    }

    #[test]
    fn repeated_code_has_the_same_text() {
        let line = |at: u32| format!("add %r{}, %r{at}, %r{};\n", at + 1, at - 1);
        let text = to_relative(&(1..200).map(line).collect::<String>());
        assert_eq!(text.lines().nth(5), text.lines().last());
    }

    #[test]
    fn a_name_that_was_never_new_is_refused() {
        for text in ["%r\u{1}1", "%r\u{2}4 %r\u{1}0", "%r\u{2}4 %r\u{1}2", "%r4"] {
            assert_eq!(to_absolute(text), None);
        }
    }
}
