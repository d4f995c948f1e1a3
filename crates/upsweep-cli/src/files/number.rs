//! One number as text. Nothing is rounded into an integer, and nothing overflows to infinity.

use std::str::FromStr;

use bytemuck::Pod;
use half::{bf16, f16};

/// Why a text is not an item of the array's type.
#[derive(Clone, Copy)]
pub enum Problem {
    NotANumber,
    NotWhole,
    OutOfRange,
    /// An integer that the inferred float type would change.
    WouldRound,
}

pub trait Number: Pod + Send + Sync {
    fn parse(text: &str) -> Result<Self, Problem>;

    /// Appends the shortest text that reads back as this number.
    fn print(self, text: &mut String);
}

/// Whether `text` is digits alone, after an optional sign.
pub fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Parses an `f64`, unless `text` is an integer that it cannot hold.
pub fn parse_f64_keeping_integers(text: &str) -> Result<f64, Problem> {
    let value = <f64 as Number>::parse(text)?;
    let magnitude = value.abs();
    let rounded = magnitude >= (1u64 << f64::MANTISSA_DIGITS) as f64
        && is_integer(text)
        && format!("{magnitude:.0}") != text.trim_start_matches(['+', '-', '0']);
    if rounded { Err(Problem::WouldRound) } else { Ok(value) }
}

/// The exact value of a whole number in any float notation, such as `3.0` or `1.5e3`.
fn parse_whole(text: &str) -> Result<i128, Problem> {
    if !<f64 as Number>::parse(text)?.is_finite() {
        return Err(Problem::NotWhole);
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_end_matches('0');
    if !is_integer(significant) {
        return Ok(0);
    }
    let exponent: i32 = exponent.parse().map_err(|_| Problem::OutOfRange)?;
    let trailing_zeros = digits.len() - significant.len();
    let power = i64::from(exponent) + trailing_zeros as i64 - fraction.len() as i64;
    let scale = 10i128.checked_pow(u32::try_from(power).map_err(|_| Problem::NotWhole)?);
    let value = significant.parse::<i128>().ok().zip(scale);
    value.and_then(|(digits, scale)| digits.checked_mul(scale)).ok_or(Problem::OutOfRange)
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Number for $type {
            fn parse(text: &str) -> Result<Self, Problem> {
                text.parse().or_else(|_| parse_whole(text)?.try_into().or(Err(Problem::OutOfRange)))
            }

            fn print(self, text: &mut String) {
                text.push_str(itoa::Buffer::new().format(self));
            }
        }
    )*};
}
integers!(i8, u8, i16, u16, i32, u32, i64, u64);

fn parse_float<T: FromStr + Into<f64> + Copy>(text: &str) -> Result<T, Problem> {
    let value: T = text.parse().map_err(|_| Problem::NotANumber)?;
    let overflowed = value.into().is_infinite() && text.contains(|c: char| c.is_ascii_digit());
    if overflowed { Err(Problem::OutOfRange) } else { Ok(value) }
}

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Number for $type {
            fn parse(text: &str) -> Result<Self, Problem> {
                parse_float(text)
            }

            fn print(self, text: &mut String) {
                let mut buffer = ryu::Buffer::new();
                text.push_str(if self.is_nan() { "nan" } else { buffer.format(self) });
            }
        }
    )*};
}
floats!(f32, f64);

macro_rules! halves {
    ($($type:ty),*) => {$(
        impl Number for $type {
            fn parse(text: &str) -> Result<Self, Problem> {
                parse_float(text)
            }

            fn print(self, text: &mut String) {
                // As an f32, the f16 nearest to 0.1 would print as 0.099975586.
                let wide = self.to_f32();
                (0..5)
                    .filter_map(|places| format!("{wide:.places$e}").parse().ok())
                    .find(|&short| Self::from_f32(short) == self)
                    .unwrap_or(wide)
                    .print(text);
            }
        }
    )*};
}
halves!(f16, bf16);
