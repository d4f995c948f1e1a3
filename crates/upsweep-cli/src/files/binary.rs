//! NumPy's `.npy` files and raw `.bin` files. `npyz` handles the header; the items move as bytes.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};
use rayon::prelude::*;

use super::packing::{Contents, read_at};
use crate::data::{Array, Dtype, Kind};

pub const NPY_MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's NaT, a missing date or duration.
const NOT_A_TIME: i64 = i64::MIN;

/// A type as NumPy spells it, without the byte order.
fn numpy_code(dtype: Dtype, kind: Kind) -> Option<String> {
    let letter = match (kind, dtype) {
        (Kind::Boolean, _) => 'b',
        (Kind::Date(unit), _) => return Some(format!("M8[{unit}]")),
        (Kind::Duration(unit), _) => return Some(format!("m8[{unit}]")),
        (_, Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64) => 'i',
        (_, Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64) => 'u',
        (_, Dtype::F16 | Dtype::F32 | Dtype::F64) => 'f',
        (_, Dtype::Bf16) => return None,
    };
    Some(format!("{letter}{}", dtype.size()))
}

/// How an array lies in a file.
pub struct Stored {
    /// Where its first item is.
    start: u64,
    pub dtype: Dtype,
    pub kind: Kind,
    endianness: Endianness,
    pub shape: Vec<usize>,
    pub order: Order,
}

impl Stored {
    pub fn npy(reader: &mut dyn Read) -> Result<Self> {
        let header_bytes = read_header(reader)?;
        let header = NpyHeader::from_reader(&header_bytes[..]).map_err(|error| {
            // The parser's message may go on to draw the header over several lines.
            let message = error.to_string();
            anyhow!("not a valid .npy header: {}", message.lines().next().unwrap_or_default())
        })?;
        let (dtype, kind, endianness) = element_type(&header.dtype())?;
        let mut shape = Vec::from_iter(header.shape().iter().map(|&side| side as usize));
        let bounded =
            shape.iter().try_fold(1usize, |product, &side| product.checked_mul(side.max(1)));
        ensure!(bounded.is_some(), "not a valid .npy header: shape {shape:?} is too large");
        if shape.is_empty() {
            shape.push(1);
        }
        let start = header_bytes.len() as u64;
        Ok(Self { start, dtype, kind, endianness, shape, order: header.order() })
    }

    pub fn raw(bytes: usize, dtype: Dtype) -> Result<Self> {
        ensure!(
            bytes.is_multiple_of(dtype.size()),
            "{bytes} bytes are no whole number of {dtype} items: the file is truncated or of another type"
        );
        let (endianness, shape) = (Endianness::of_machine(), vec![bytes / dtype.size()]);
        Ok(Self { start: 0, dtype, kind: Kind::Number, endianness, shape, order: Order::C })
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Refuses a file that does not end with the array.
    pub fn check_end(&self, file_bytes: u64) -> Result<()> {
        let (length, held) = (self.len(), u128::from(file_bytes.saturating_sub(self.start)));
        let claimed = length as u128 * self.dtype.size() as u128;
        ensure!(
            held >= claimed,
            "the file is truncated: its header claims {length} items ({claimed} bytes), \
             but {held} bytes follow"
        );
        let surplus = held - claimed;
        ensure!(
            surplus == 0,
            "{surplus} bytes follow the array; the file must hold one array only"
        );
        Ok(())
    }

    /// These items, in one row.
    pub fn read(&self, file: &File, items: Range<usize>) -> Result<Array> {
        let mut array = Array::zeros(self.dtype, items.len())?;
        read_at(file, self.start + (items.start * self.dtype.size()) as u64, array.items_mut())?;
        Ok(self.decode(array))
    }

    fn decode(&self, mut array: Array) -> Array {
        let size = self.dtype.size();
        if size > 1 && self.endianness != Endianness::of_machine() {
            array.items_mut::<u8>().par_chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        if self.kind.is_time() {
            let missing = array.items::<i64>().par_iter().map(|&time| time == NOT_A_TIME).collect();
            array = array.with_missing(missing);
        }
        array.with_kind(self.kind)
    }
}

pub fn read_npy(mut contents: Contents) -> Result<Array> {
    let stored = Stored::npy(&mut contents.reader)?;
    let array = if let Some(file) = contents.file {
        stored.check_end(file.metadata()?.len())?;
        stored.read(file, 0..stored.len())?
    } else {
        // Pages that are never filled cost nothing, so a damaged header does no harm.
        let mut array = Array::zeros(stored.dtype, stored.len())?;
        let mut items = (&mut contents.reader).take(array.items::<u8>().len() as u64);
        let filled = io::copy(&mut items, &mut array.items_mut::<u8>())?;
        stored
            .check_end(stored.start + filled + io::copy(&mut contents.reader, &mut io::sink())?)?;
        stored.decode(array)
    };

    let (axes, mut shape) = (stored.shape.len(), stored.shape);
    if stored.order == Order::C {
        return Ok(array.with_shape(shape));
    }
    shape.reverse();
    (0..axes - 1).try_fold(array.with_shape(shape), |array, done| array.rotate_axes(done, axes - 1))
}

/// The header's bytes, in the spelling that `npyz` takes. That would allocate whatever length a
/// damaged header claims.
fn read_header(reader: &mut dyn Read) -> Result<Vec<u8>> {
    let mut header = Vec::new();
    let mut extend_to = |header: &mut Vec<u8>, len: usize| {
        reader.take((len - header.len()) as u64).read_to_end(header)?;
        ensure!(
            header.iter().zip(NPY_MAGIC).all(|(own, magic)| own == magic),
            "not a valid .npy header: the file was not written by numpy.save"
        );
        ensure!(header.len() == len, "the file is truncated: it ends inside its header");
        Ok(())
    };
    extend_to(&mut header, 8)?;
    let start = if header[6] == 1 { 10 } else { 12 };
    extend_to(&mut header, start)?;
    let len = header[8..].iter().rev().fold(0, |len, &byte| len << 8 | usize::from(byte));
    extend_to(&mut header, start + len)?;

    for index in start + 1..header.len() {
        match header[index - 1..] {
            // Python 2 marks its long integers.
            [b'0'..=b'9', b'L', ..] => header[index] = b' ',
            [b'\'', b'=', ..] => header[index] = Endianness::of_machine().to_str().as_bytes()[0],
            _ => {}
        }
    }
    Ok(header)
}

fn element_type(descriptor: &DType) -> Result<(Dtype, Kind, Endianness)> {
    if let DType::Plain(plain) = descriptor {
        let code = Some(format!("{}{}", plain.type_char(), plain.size_field()));
        let mut numbers = Dtype::value_variants().iter().map(|&dtype| (dtype, Kind::Number));
        let found = match (plain.type_char(), plain.time_units()) {
            (TypeChar::Bool, _) => Some((Dtype::U8, Kind::Boolean)),
            (TypeChar::DateTime, Some(unit)) => Some((Dtype::I64, Kind::Date(unit))),
            (TypeChar::TimeDelta, Some(unit)) => Some((Dtype::I64, Kind::Duration(unit))),
            _ => numbers.find(|&(dtype, kind)| numpy_code(dtype, kind) == code),
        };
        if let Some((dtype, kind)) = found {
            return Ok((dtype, kind, plain.endianness()));
        }
    }
    bail!(
        "unsupported type {}: use booleans, dates, durations, or integers or floats of up to 64 bits",
        descriptor.descr()
    )
}

pub fn read_raw(contents: Contents, dtype: Dtype) -> Result<Array> {
    if let Some(file) = contents.file {
        let stored = Stored::raw(file.metadata()?.len().try_into()?, dtype)?;
        return stored.read(file, 0..stored.len());
    }
    let bytes = contents.into_bytes()?;
    let mut array = Array::zeros(dtype, Stored::raw(bytes.len(), dtype)?.len())?;
    array.items_mut().copy_from_slice(&bytes);
    Ok(array)
}

/// Describes an array of this shape, and the type of `like`.
pub fn write_npy_header(like: &Array, shape: &[usize], writer: &mut dyn Write) -> Result<()> {
    let dtype = like.dtype();
    let code = numpy_code(dtype, like.kind())
        .with_context(|| format!("NumPy has no {dtype} type; write a .bin or text file"))?;
    let order = if dtype.size() == 1 { Endianness::Irrelevant } else { Endianness::of_machine() };
    WriteOptions::new_header_only()
        .dtype(DType::Plain(format!("{order}{code}").parse()?))
        .shape(&shape.iter().map(|&length| length as u64).collect::<Vec<_>>())
        .writer(writer)
        .write_header_only()?;
    Ok(())
}

/// A missing item becomes NaN or NaT.
pub fn write_raw(array: &Array, writer: &mut dyn Write) -> Result<()> {
    let Some(missing) = array.missing() else { return Ok(writer.write_all(array.items())?) };
    let dtype = array.dtype();
    let marker = if array.kind().is_time() {
        Array::from_fn(dtype, 1, |_| NOT_A_TIME)?
    } else {
        ensure!(
            dtype.is_float(),
            "{dtype} has no missing value; write text, or read as f64 for NaNs"
        );
        Array::from_fn(Dtype::F64, 1, |_| f64::NAN)?.cast(dtype)?
    };
    let mut writer = BufWriter::new(writer);
    for (item, &is_missing) in array.items().chunks_exact(dtype.size()).zip(missing) {
        writer.write_all(if is_missing { marker.items() } else { item })?;
    }
    Ok(writer.into_inner().map(drop).map_err(|error| error.into_error())?)
}
