//! Poisson values: cuRAND's three methods with their tables, and an exact one.

use std::f64::consts::TAU;

use super::floats::{fine_bits, fine_centre, open_closed};
use super::math::{exp, log, polynomial};
use super::{Format, Method, Parameters, SideStream};

/// cuRAND has no table for a greater lambda.
pub const CURAND_MOST_TABLED: f64 = 8000.0;

/// The logarithm of the probability of `k`, in Loader's form, which does not cancel when lambda is
/// large ("Fast and accurate computation of binomial probabilities", 2000).
#[inline(always)]
pub fn log_probability(k: f64, lambda: f64) -> f64 {
    if k < 16.0 {
        let factorial: f64 = (2..=k as u32).map(f64::from).product();
        return k * log(lambda) - lambda - log(factorial);
    }
    let (excess, ratio) = (k - lambda, (k - lambda) / (k + lambda));
    let deviance = if ratio.abs() < 0.1 {
        const SERIES: [f64; 8] =
            [1. / 17., 1. / 15., 1. / 13., 1. / 11., 1. / 9., 1. / 7., 1. / 5., 1. / 3.];
        let square = ratio * ratio;
        ratio * (excess + 2.0 * k * square * polynomial(&SERIES, square))
    } else {
        k * log(k / lambda) - excess
    };
    const STIRLING: [f64; 5] = [1. / 1188., -1. / 1680., 1. / 1260., -1. / 360., 1. / 12.];
    -deviance - 0.5 * log(TAU * k) - polynomial(&STIRLING, 1.0 / (k * k)) / k
}

/// The least value of a table, and its entries. It has a column for every value that can occur:
/// the distribution function there, or a cut-off and an alias.
pub fn table(method: Method, lambda: f64) -> (u64, Vec<f64>) {
    // cuRAND's tables run on until `f64` underflows, far past what any uniform can select.
    let negligible = if lambda <= CURAND_MOST_TABLED { 0.0 } else { 1e-20 };
    let probability = |k: u64| exp(log_probability(k as f64, lambda));
    let mode = lambda as u64;
    let least = (0..mode).rev().take_while(|&k| probability(k) > negligible).last().unwrap_or(mode);
    let mut probabilities: Vec<f64> =
        (least..).map(probability).take_while(|&p| p > negligible).collect();
    if method == Method::AliasTable {
        return (least, alias_table(&probabilities));
    }
    let mut sum = 0.0;
    for entry in &mut probabilities {
        sum += *entry;
        *entry = sum;
    }
    // Ending at exactly 1 keeps a uniform of 1 from running on to the last column.
    (least, probabilities.iter().map(|partial| partial / sum).collect())
}

/// The low bits of a packed column, which hold its alias.
const ALIAS_BITS: u32 = 16;

/// [`table`] as fills read it. A GPU's nearest cache is too small for a large alias table, so the first
/// half has each column in one word: the leading bits of the greatest number below its cut-off, and
/// then its alias. The second half has the whole cut-offs.
pub fn packed_table(method: Method, lambda: f64) -> (u64, Vec<f64>) {
    let (least, entries) = table(method, lambda);
    if method != Method::AliasTable {
        return (least, entries);
    }
    let columns = entries.as_chunks().0;
    assert!(columns.len() <= 1 << ALIAS_BITS);
    let packed = columns.iter().map(|&[cut_off, alias]| {
        f64::from_bits(
            cut_off.to_bits().saturating_sub(1) >> ALIAS_BITS << ALIAS_BITS | alias as u64,
        )
    });
    (least, packed.chain(columns.iter().map(|&[cut_off, _]| cut_off)).collect())
}

/// The columns of a table of so many entries.
pub fn columns(method: Method, entries: usize) -> u64 {
    (if method == Method::AliasTable { entries / 2 } else { entries }) as u64
}

/// Walker's table, with the columns paired as cuRAND pairs them: in upward sweeps, each short
/// column is topped up from the highest tall one.
fn alias_table(probabilities: &[f64]) -> Vec<f64> {
    let columns = probabilities.len();
    let mut heights: Vec<f64> = probabilities.iter().map(|p| p * columns as f64).collect();
    let mut aliases: Vec<usize> = (0..columns).collect();
    let mut tall: Vec<usize> = (0..columns).filter(|&column| heights[column] >= 1.0).collect();
    let mut paired = true;
    while std::mem::take(&mut paired) {
        for column in 0..columns {
            let Some(&donor) = tall.last() else { break };
            if aliases[column] == column && heights[column] < 1.0 {
                (aliases[column], paired) = (donor, true);
                heights[donor] -= 1.0 - heights[column];
                tall.pop_if(|_| heights[donor] < 1.0);
            }
        }
    }
    let cut_off = |column: usize| (column as f64 + heights[column]) / columns as f64;
    (0..columns).flat_map(|column| [cut_off(column), aliases[column] as f64]).collect()
}

#[inline(always)]
fn table_uniform(format: Format, words: &[u32]) -> f64 {
    open_closed(
        if matches!(format, Format::Modular | Format::Wide) { format } else { Format::Single },
        words,
    )
}

#[inline(always)]
pub(super) fn by_alias(format: Format, words: &[u32], table: &[f64], least: u64) -> u32 {
    let (u, (packed, cut_offs)) = (table_uniform(format, words), table.split_at(table.len() / 2));
    let column = ((u * packed.len() as f64) as u32).min(packed.len() as u32 - 1);
    let alias = packed[column as usize].to_bits() as u32 % (1 << ALIAS_BITS);
    least as u32 + std::hint::select_unpredictable(u < cut_offs[column as usize], column, alias)
}

#[inline(always)]
pub(super) fn by_inversion(format: Format, words: &[u32], table: &[f64], least: u64) -> u32 {
    let u = table_uniform(format, words);
    least as u32 + table.partition_point(|&below| below < u) as u32
}

/// Lambda is at least 2000 here, so no normal takes the sum below 0.
#[inline(always)]
pub(super) fn round_normal(format: Format, z: f32, poisson: &Parameters) -> u32 {
    let rounded = if format == Format::Centred {
        let lambda = poisson.mean as f32;
        f64::from((lambda + lambda.sqrt() * z + 0.5).floor())
    } else {
        (poisson.mean + poisson.stddev * f64::from(z) + 0.5).floor()
    };
    // Unlike a cast, which saturates, this vectorises.
    (rounded + (1u64 << 52) as f64).to_bits() as u32
}

/// Below a lambda of 10 by inversion, and from there by Hörmann's PTRS ("The transformed rejection
/// method for generating Poisson random variables", 1993). The lane's word leads the first uniform.
#[inline(always)]
pub(super) fn exact(format: Format, words: &[u32], poisson: &Parameters, side: SideStream) -> u64 {
    let (lambda, mut attempt) = (poisson.mean, 0);
    let (fraction, mut v) = side_uniforms(side, attempt);
    let mut u = (f64::from(format.digit(words)) + fraction) / format.radix() as f64;
    if lambda < 10.0 {
        let (mut k, mut term) = (0, exp(-lambda));
        let mut sum = term;
        // Rounding may leave the sum short of `u` for good.
        while sum < u && sum + term > sum {
            k += 1;
            term = term * lambda / k as f64;
            sum += term;
        }
        return k;
    }
    let b = 0.931 + 2.53 * poisson.stddev;
    let a = 0.02483 * b - 0.059;
    let squeeze = 0.9277 - 3.6224 / (b - 2.0);
    let whole = lambda.floor();
    loop {
        let centred = u - 0.5;
        let edge = 0.5 - centred.abs();
        // The whole part is added last, or a large lambda would swallow the fraction.
        let k = ((2.0 * a / edge + b) * centred + (lambda - whole + 0.43)).floor() + whole;
        if edge >= 0.07 && v <= squeeze {
            return k as u64;
        }
        if k >= 0.0 && (edge >= 0.013 || v <= edge) {
            let hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
            if log(v * hat) <= log_probability(k, lambda) {
                return k as u64;
            }
        }
        attempt += 1;
        (u, v) = side_uniforms(side, attempt);
    }
}

#[inline(always)]
fn side_uniforms(side: SideStream, attempt: u32) -> (f64, f64) {
    let words = side.block(attempt);
    let uniform = |words| fine_centre(fine_bits(Format::Wide, words));
    (uniform(&words[..2]), uniform(&words[2..]))
}
