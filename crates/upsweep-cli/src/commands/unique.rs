//! `upsweep unique`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use upsweep::dynamic::{self, AnyBuffer, AnyViewMut, Bound};
use upsweep::{ElementType, Stream};

use super::Input;
use crate::array::{Array, Dtype};
use crate::files::{self, Output, Positions};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// A .npy, .bin or text file, which may be the input [default: standard output, as text]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Where to write each input item's position, from 0, among the distinct ones
    #[arg(long, value_name = "FILE")]
    ids: Option<PathBuf>,
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    let output = Output::open(arguments.output.as_deref())?;
    let ids_output = arguments.ids.as_deref().map(|path| Output::open(Some(path))).transpose()?;
    let collide = ids_output.as_ref().is_some_and(|ids| ids.is_same_as(&output));
    ensure!(!collide, "the items and their ids need different outputs");

    let positions = if ids_output.is_some() { Positions::Matter } else { Positions::Ignored };
    let items = arguments.input.read(positions)?;
    let distinct = distinct(stream, &items)?;
    let Some(ids_output) = ids_output else { return output.write(&distinct) };
    let mut ids = Array::zeros(Dtype::I64, items.len())?.with_rows(items.rows());
    dynamic::search(
        stream,
        distinct.view(),
        items.view(),
        ids.view_mut(),
        Bound::Lower,
        Default::default(),
    )?;
    files::write_all(vec![(output, &distinct), (ids_output, &ids)])
}

/// The first of each run of equal items, once they are sorted.
fn distinct(stream: &Stream, items: &Array) -> Result<Array> {
    let (dtype, len) = (items.dtype(), items.len());
    let mut sorted = AnyBuffer::zeros(stream, dtype.element(), len)?;
    stream.copy(items.view().bytes(), sorted.view_mut().bytes())?;
    // Zeros and NaNs keep their order only if values move with them.
    let is_float = dtype.element().integers().is_none();
    let mut values = is_float.then(|| stream.zeros::<u8>(len)).transpose()?;
    dynamic::sort(
        stream,
        sorted.view_mut(),
        values.as_mut().map(AnyViewMut::new),
        Default::default(),
    )?;

    let first_keys = |most: usize| -> Result<(Array, usize)> {
        let (mut firsts, mut count) = (Array::zeros(dtype, most)?, [0u64]);
        let mut lengths = AnyBuffer::zeros(stream, ElementType::U64, most)?;
        let (keys, counted) = ((sorted.view(), firsts.view_mut()), AnyViewMut::new(&mut count));
        dynamic::encode_runs(stream, keys, lengths.view_mut(), counted, Default::default())?;
        Ok((firsts, count[0] as usize))
    };
    Ok(first_keys(first_keys(0)?.1)?.0)
}
