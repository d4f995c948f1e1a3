//! `upsweep unique`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use upsweep::Stream;

use super::input::Input;
use crate::data::Column;
use crate::data::groups::{Distinct, Groups};
use crate::files::{self, Data, KeyUse, Output, Positions, Report};

#[derive(clap::Args)]
pub struct Arguments {
    /// Give a table of each item and how often it occurs
    #[arg(long)]
    counts: bool,
    /// Give the input's distinct lines, as `LC_ALL=C sort -u` does
    #[arg(long, conflicts_with_all = ["dtype", "column", "TableOptions"])]
    lines: bool,
    /// Where to write each input item's position, from 0, among the distinct ones
    #[arg(long, value_name = "FILE")]
    ids: Option<PathBuf>,
    #[command(flatten)]
    pub input: Input,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let output = arguments.input.open_output()?;
    let ids_output = arguments.ids.as_deref().map(|path| Output::open(Some(path))).transpose()?;
    let collide = ids_output.as_ref().is_some_and(|ids| ids.is_same_as(&output));
    ensure!(!collide, "the items and their ids need different outputs");

    let mut report = read(arguments)?;
    let (items, shape) = match report.columns.remove(0) {
        Column::Numbers(array) => {
            let (shape, len) = (array.shape().to_vec(), array.len());
            (Column::Numbers(array.with_shape([len])), shape)
        }
        Column::Text(strings) => {
            let shape = vec![strings.len()];
            (Column::Text(strings), shape)
        }
    };
    let (counts, ids) = match items {
        Column::Numbers(array) if array.missing().is_none() => {
            let Distinct { keys, counts, ids } =
                Distinct::new(stream, array, ids_output.is_some())?;
            report.columns = vec![Column::Numbers(keys)];
            (counts, ids)
        }
        items => {
            let groups = Groups::new(stream, vec![items])?;
            report.columns = groups.keys;
            (groups.counts, Some(groups.ids))
        }
    };
    if arguments.counts {
        report.push("count".into(), counts);
    } else {
        report.heading = None;
    }

    let fill = |output: Output| match &report.columns[..] {
        [Column::Numbers(array)] => output.fill(array),
        [Column::Text(lines)] if arguments.lines => {
            output.fill_lines(lines.len(), |at| lines.get(at))
        }
        _ => output.fill_report(&report),
    };
    match ids_output.zip(ids) {
        Some((ids_output, ids)) => {
            files::write_both((output, fill), (ids_output, &ids.with_shape(shape)))
        }
        None => files::publish([fill(output)?]),
    }
}

/// The items, as a table's one column. One that is asked for by name may hold text.
fn read(Arguments { input, lines, ids, .. }: &Arguments) -> Result<Report> {
    let alone = |column| Report { columns: vec![column], is_of_lines: *lines, ..Report::default() };
    if *lines {
        return Ok(alone(Column::Text(files::read_lines(&input.path)?)));
    }
    let request = input.request(Positions::matter_if(ids.is_some()));
    Ok(match files::read(&input.path, &request)? {
        Data::Array(array) => alone(Column::Numbers(array)),
        Data::Table(table) => {
            let column = request.column.map(|name| table.find(name)).transpose()?;
            let items = match column {
                Some(column) if request.dtype.is_none() => table.key(column, KeyUse::Group)?,
                _ => Column::Numbers(table.array(&request)?),
            };
            table.report(&[column.unwrap_or(0)], vec![items])
        }
    })
}
