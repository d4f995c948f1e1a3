//! What `reduce` and `quantile` share: a few results for each row of an array, or group of a table.

use anyhow::Result;
use upsweep::Stream;

use super::input::{Axis, Input};
use super::keys::{self, Key};
use super::warn_of_missing;
use crate::data::groups::Groups;
use crate::data::parts::Parts;
use crate::data::{Array, Dtype};
use crate::files::{KeyUse, Positions, publish};

#[derive(clap::Args)]
pub struct Summary {
    /// Give a result for each group of rows that agree in this column; may be repeated
    #[arg(long, value_name = "COLUMN[:text]", conflicts_with = "axis")]
    by: Vec<Key>,
    #[command(flatten)]
    axis: Axis,
    #[command(flatten)]
    input: Input,
}

impl Summary {
    /// `summarize` gives, for each of `labels` in turn, a result for each part. In a heading, a
    /// label follows the column's name.
    pub fn run(
        &self,
        stream: &Stream,
        labels: &[String],
        summarize: impl FnOnce(Parts) -> Result<Array>,
    ) -> Result<()> {
        let output = self.input.open_output()?;
        let left_out;
        if self.by.is_empty() {
            let array = self.axis.to_rows(self.input.read(Positions::Ignored)?)?;
            let mut shape = array.outer_shape().to_vec();
            if labels.len() > 1 || shape.is_empty() {
                shape.insert(0, labels.len());
            }
            let parts = Parts::rows(stream, array)?;
            left_out = parts.left_out;
            output.write(&summarize(parts)?.with_shape(shape))?;
        } else {
            let table = keys::read_table(&self.input, &self.by, Positions::Ignored)?;
            let keys = self.by.iter().map(|key| key.read(&table, KeyUse::Group));
            let (columns, keys): (Vec<_>, _) = keys.collect::<Result<_>>()?;
            let (column, values) =
                table.values(&self.input.request(Positions::Ignored), &columns)?;
            let mut groups = Groups::new(stream, keys)?;
            let keys = std::mem::take(&mut groups.keys);
            let parts = Parts::groups(stream, groups, values)?;
            let count = parts.len();
            left_out = parts.left_out;
            let results = summarize(parts)?;

            let mut report = table.report(&columns, keys);
            for (index, label) in labels.iter().enumerate() {
                let own =
                    Array::from_fn(Dtype::I64, count, |group| (index * count + group) as u64)?;
                report
                    .push([table.name_of(column), label.as_bytes()].concat(), results.take(&own)?);
            }
            publish([output.fill_report(&report)?])?;
        }
        warn_of_missing(left_out);
        Ok(())
    }
}
