//! What a cell's text stands for, and what to say if that is no number.

use std::borrow::Cow;

use crate::data::Dtype;
use crate::files::number::Problem;
use crate::files::text::excerpt;

/// How numbers are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Decimals {
    Point,
    Comma,
    /// Semicolons suggest a country where `1.234` is a whole number, and no option has settled it.
    Unsure,
}

/// Why a cell is not an item.
#[derive(Clone, Copy)]
pub enum Refusal {
    Number(Problem),
    /// A point that may separate thousands.
    Point,
    NotAFlag,
}

impl Decimals {
    /// The cell as Rust writes numbers.
    #[inline]
    pub fn standardize(self, cell: &[u8]) -> Result<Cow<'_, str>, Refusal> {
        let text = if cell.is_ascii() {
            // SAFETY: ASCII is UTF-8. Checking for that takes as long as parsing a short number.
            unsafe { str::from_utf8_unchecked(cell) }.trim_ascii()
        } else {
            str::from_utf8(cell).or(Err(Refusal::Number(Problem::NotANumber)))?.trim()
        };
        match self {
            Self::Comma if text.contains('.') => Err(Refusal::Point),
            Self::Comma if text.contains(',') => Ok(text.replace(',', ".").into()),
            Self::Unsure if text.contains('.') && is_grouped(text, '.', ',') => Err(Refusal::Point),
            _ => Ok(text.into()),
        }
    }

    pub fn is_number(self, cell: &[u8]) -> bool {
        self.standardize(cell).is_ok_and(|text| text.parse::<f64>().is_ok())
    }
}

pub fn is_missing(cell: &[u8]) -> bool {
    matches!(cell, b"" | b"NA" | b"N/A" | b"n/a" | b"#N/A" | b"NULL" | b"null")
}

/// Whether a line starts as `#N/A` or `#DIV/0!` does, which is no comment.
pub fn is_sheet_error(line: &[u8]) -> bool {
    let first = line.split(|byte| b",;\t ".contains(byte)).next().unwrap_or_default();
    let is_marked = matches!(first, [b'#', b'A'..=b'Z', .., b'!' | b'?'] | b"#N/A" | b"#NV");
    is_marked && !first.iter().any(u8::is_ascii_lowercase)
}

/// Whether it was meant as a number, as `12 kg`, `$5` and `#DIV/0!` were and `Q1` was not.
pub fn looks_numeric(cell: &[u8]) -> bool {
    let first = String::from_utf8_lossy(cell).chars().find(|c| c.is_alphanumeric());
    first.is_some_and(char::is_numeric) || is_sheet_error(cell) || Decimals::Point.is_number(cell)
}

/// Whether it starts as `2024-01` or `09:30` does, which sort as text.
pub fn is_iso_time(cell: &[u8]) -> bool {
    let starts_like = |pattern: &[u8]| {
        let fits =
            |(own, &wanted): (&u8, &u8)| *own == wanted || wanted == b'0' && own.is_ascii_digit();
        cell.len() >= pattern.len() && cell.iter().zip(pattern).all(fits)
    };
    starts_like(b"0000-00") || starts_like(b"00:00")
}

/// Whether `text` is one number, if `separator` marks thousands and `mark` the decimals.
pub fn is_grouped(text: &str, separator: char, mark: char) -> bool {
    let are_digits = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let mantissa = mantissa.trim_start_matches(['+', '-']);
    if exponent.parse::<i32>().is_err() {
        return false;
    }
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, "0"));
    let Some((first, rest)) = whole.split_once(separator) else {
        return are_digits(whole) && are_digits(fraction);
    };
    let mut groups = rest.split(separator);
    (are_digits(first) && first.len() <= 3 && !first.starts_with('0') && are_digits(fraction))
        && groups.all(|group| group.len() == 3 && are_digits(group))
}

/// A line without the spaces and separators that end it.
#[inline]
pub fn without_padding(line: &[u8]) -> &[u8] {
    let is_padding = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b',' | b';');
    &line[..line.iter().rposition(|byte| !is_padding(byte)).map_or(0, |last| last + 1)]
}

/// `prefix` is what comes before `dtype` in the name of that option.
pub fn explain(cell: &[u8], refusal: Refusal, dtype: Dtype, prefix: &str) -> String {
    let text = String::from_utf8_lossy(cell);
    let cause = match refusal {
        Refusal::NotAFlag => "is not true, false or a number".into(),
        Refusal::Point => "has a point, which may separate thousands; remove it, or if it is the \
                           decimal mark give --delimiter and no --decimal-comma"
            .into(),
        Refusal::Number(Problem::NotWhole) => format!("is not a whole number, which {dtype} needs"),
        Refusal::Number(Problem::OutOfRange) => {
            format!("does not fit {dtype}; choose another type with {prefix}dtype")
        }
        Refusal::Number(Problem::WouldRound) => format!(
            "would be rounded, because other lines make the array f64; allow it with {prefix}dtype f64"
        ),
        _ if text.contains(['\0', char::REPLACEMENT_CHARACTER]) => "is not UTF-8 text".into(),
        _ if text.contains(',') && is_grouped(&text, '.', ',') => {
            "is not a number; remove thousands separators, or give --decimal-comma if the comma \
             is the decimal mark"
                .into()
        }
        _ if !text.is_ascii() && text.contains(char::is_numeric) => {
            "is not a number; use only ASCII digits and signs, as in -1234.5".into()
        }
        _ if is_sheet_error(cell) => "is a spreadsheet's error".into(),
        _ if text.contains(|c: char| c.is_ascii_digit()) => {
            "is not a number; write it as in -1234.5, without separators or units".into()
        }
        _ => "is not a number".into(),
    };
    format!("{} {cause}", excerpt(cell))
}
