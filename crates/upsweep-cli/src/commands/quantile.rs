//! `upsweep quantile`.

use anyhow::{Result, ensure};
use upsweep::{Segments, Stream, dynamic, sort};

use super::summary::Summary;
use crate::data::groups::Parts;
use crate::data::{Array, Dtype};

#[derive(clap::Args)]
pub struct Arguments {
    /// Which quantiles, each from 0 to 1, with commas between them
    #[arg(short, value_name = "Q", default_value = "0.5", value_delimiter = ',')]
    #[arg(value_parser = parse_fraction)]
    q: Vec<f64>,
    #[command(flatten)]
    summary: Summary,
}

fn parse_fraction(text: &str) -> Result<f64, &'static str> {
    let fraction = text.trim().parse().ok().filter(|it| (0.0..=1.0).contains(it));
    fraction.ok_or("give a number from 0 to 1, such as 0.95")
}

pub fn run(stream: &Stream, Arguments { q, summary }: &Arguments) -> Result<()> {
    let labels = Vec::from_iter(q.iter().map(|fraction| format!("_q{fraction}")));
    summary.run(stream, &labels, |parts| {
        ensure!(!parts.had_no_items(), "an empty array or row has no quantiles");
        ensure!(
            !parts.items.kind().is_time(),
            "quantiles of dates and durations are not supported"
        );
        quantiles(stream, parts, q)
    })
}

/// Each part's first quantile, then each part's second, and so on.
fn quantiles(stream: &Stream, mut parts: Parts, fractions: &[f64]) -> Result<Array> {
    parts.items = parts.items.cast(Dtype::F64)?;
    let (offsets, count) = (&parts.offsets, parts.len());
    let options = sort::Options::default();
    let options = if count == 1 { options } else { options.segments(Segments::offsets(offsets)) };
    dynamic::sort(stream, parts.items.view_mut(), None, options)?;

    let sorted = parts.items.items::<f64>();
    let results = Array::from_fn(Dtype::F64, fractions.len() * count, |index| {
        let part = offsets[index % count] as usize..offsets[index % count + 1] as usize;
        interpolate(&sorted[part], fractions[index / count])
    })?;
    Ok(results.with_missing(parts.are_empty().repeat(fractions.len())))
}

/// NumPy's default, `linear`. Any NaN, which sorts last, is passed on.
fn interpolate(sorted: &[f64], fraction: f64) -> f64 {
    if sorted.last().is_none_or(|last| last.is_nan()) {
        return f64::NAN;
    }
    let place = fraction * (sorted.len() - 1) as f64;
    let (low, high, weight) =
        (sorted[place as usize], sorted[place.ceil() as usize], place.fract());
    match high - low {
        _ if low == high => low,
        gap if gap.is_infinite() => low * (1.0 - weight) + high * weight,
        // Going from the nearer end keeps the result between the two.
        gap if weight < 0.5 => low + gap * weight,
        gap => high - gap * (1.0 - weight),
    }
}
