//! `upsweep quantile`.

use anyhow::{Result, ensure};
use upsweep::select::QuantileOptions;
use upsweep::{Stream, dynamic, sort};

use super::summary::Summary;
use crate::data::parts::Parts;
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
        let parts = parts.arranged(stream)?;
        let are_empty = parts.are_empty().repeat(q.len());
        let results = match parts.items.kind().is_time() {
            true => of_times(stream, &parts, q)?,
            false => of_numbers(stream, &parts, q)?,
        };
        let by_part = results.with_shape([parts.len(), q.len()]);
        Ok(by_part.rotate_axes(0, 1)?.with_shape([are_empty.len()]).with_missing(are_empty))
    })
}

/// Each quantile of the first part, then those of the second, and so on.
fn of_numbers(stream: &Stream, parts: &Parts, fractions: &[f64]) -> Result<Array> {
    let mut results = Array::zeros(Dtype::F64, parts.len() * fractions.len())?;
    let options =
        parts.segments()?.into_iter().fold(QuantileOptions::default(), QuantileOptions::segments);
    dynamic::quantiles(stream, parts.items.view(), fractions, results.view_mut(), options)?;
    Ok(results)
}

/// The same, to the nearest unit. A float could not hold a date's nanoseconds.
fn of_times(stream: &Stream, parts: &Parts, fractions: &[f64]) -> Result<Array> {
    let mut sorted = parts.items.zeros_like(parts.items.len())?;
    let options =
        parts.segments()?.into_iter().fold(sort::Options::default(), sort::Options::segments);
    dynamic::sort_into(stream, (parts.items.view(), sorted.view_mut()), None, options)?;
    let quantile = |index: usize| {
        let ends = &parts.offsets[index / fractions.len()..];
        let times = &sorted.items::<i64>()[ends[0] as usize..ends[1] as usize];
        let Some(last) = times.len().checked_sub(1) else { return 0 };
        let place = fractions[index % fractions.len()] * last as f64;
        let (low, high) = (times[place as usize], times[place.ceil() as usize]);
        low.saturating_add_unsigned((high.abs_diff(low) as f64 * place.fract()).round() as u64)
            .min(high)
    };
    let results = Array::from_fn(Dtype::I64, parts.len() * fractions.len(), quantile)?;
    Ok(results.with_kind(parts.items.kind()))
}
