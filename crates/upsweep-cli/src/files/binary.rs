//! NumPy's `.npy` files and raw `.bin` files. `npyz` handles the header; the items move as bytes.

use std::fs::File;
use std::io::{ErrorKind, Seek, Write};
use std::os::unix::fs::FileExt;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};
use rayon::prelude::*;

use crate::array::{Array, Dtype};

/// A type's kind and size as NumPy spells them, without the byte order.
fn numpy_code(dtype: Dtype) -> Option<String> {
    let kind = match dtype {
        Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64 => 'i',
        Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64 => 'u',
        Dtype::F16 | Dtype::F32 | Dtype::F64 => 'f',
        Dtype::Bf16 => return None,
    };
    Some(format!("{kind}{}", dtype.size()))
}

/// Booleans are read as `boolean`, or refused without it.
pub fn read_npy(mut file: &File, boolean: Option<Dtype>) -> Result<Array> {
    let size = size_of_file(file)?;
    ensure!(header_end(file, size)? <= size, "the file is truncated: it ends inside its header");
    let header = NpyHeader::from_reader(file).map_err(|error| match error.kind() {
        ErrorKind::InvalidData => {
            // The parser's message may go on to draw the header over several lines.
            let message = error.to_string();
            anyhow!("not a valid .npy header: {}", message.lines().next().unwrap_or_default())
        }
        _ => error.into(),
    })?;
    let (dtype, endianness) = element_type(&header.dtype(), boolean)?;
    let shape = header.shape();
    let (length, rows) = match *shape {
        [length] => (length, None),
        [height, width] => {
            let length = height.checked_mul(width).with_context(|| {
                format!("not a valid .npy header: shape {shape:?} is too large")
            })?;
            (length, Some([height.try_into()?, width.try_into()?]))
        }
        _ => bail!("unsupported shape {shape:?}: the array must have one or two dimensions"),
    };

    // Checked before allocating, so that a damaged header cannot ask for all the memory.
    let start = file.stream_position()?;
    let held = u128::from(size.saturating_sub(start));
    let claimed = u128::from(length) * dtype.size() as u128;
    ensure!(
        held >= claimed,
        "the file is truncated: its header claims {length} items ({claimed} bytes), \
         but {held} bytes follow"
    );
    ensure!(
        held == claimed,
        "{} bytes follow the array; the file must hold one array only",
        held - claimed
    );

    let mut array = read_items(file, start, dtype, length)?.with_rows(rows);
    if endianness != Endianness::of_machine() {
        array.swap_bytes();
    }
    if header.order() == Order::Fortran { array.columns_to_rows() } else { Ok(array) }
}

/// Where the header says that it ends. `npyz` would allocate that much unchecked.
fn header_end(file: &File, size: u64) -> Result<u64> {
    const MAGIC: &[u8] = b"\x93NUMPY";
    let mut start = [0; 12];
    let held = size.min(start.len() as u64) as usize;
    file.read_exact_at(&mut start[..held], 0)?;
    ensure!(
        MAGIC.starts_with(&start[..held.min(MAGIC.len())]),
        "not a valid .npy header: the file was not written by numpy.save"
    );
    Ok(match start {
        [.., 1, _, a, b, _, _] => 10 + u64::from(u16::from_le_bytes([a, b])),
        [.., a, b, c, d] => 12 + u64::from(u32::from_le_bytes([a, b, c, d])),
    })
}

fn element_type(descriptor: &DType, boolean: Option<Dtype>) -> Result<(Dtype, Endianness)> {
    if let DType::Plain(plain) = descriptor {
        let code = Some(format!("{}{}", plain.type_char(), plain.size_field()));
        let number = Dtype::value_variants().iter().copied().find(|&it| numpy_code(it) == code);
        if let Some(dtype) = number.or(boolean.filter(|_| plain.type_char() == TypeChar::Bool)) {
            return Ok((dtype, plain.endianness()));
        }
    }
    bail!("unsupported type {}: use integers or floats of up to 64 bits", descriptor.descr())
}

pub fn read_raw(file: &File, dtype: Dtype) -> Result<Array> {
    let (size, item_size) = (size_of_file(file)?, dtype.size() as u64);
    ensure!(
        size.is_multiple_of(item_size),
        "{size} bytes are no whole number of {dtype} items: the file is truncated or of another type"
    );
    read_items(file, 0, dtype, size / item_size)
}

fn size_of_file(file: &File) -> Result<u64> {
    let metadata = file.metadata()?;
    ensure!(metadata.is_file(), "binary input must be a regular file");
    Ok(metadata.len())
}

/// Reads on every thread, because one cannot fault pages in as fast as the page cache fills them.
fn read_items(file: &File, start: u64, dtype: Dtype, length: u64) -> Result<Array> {
    const PIECE: usize = 8 << 20;
    let mut array = Array::zeros(dtype, length.try_into()?)?;
    let pieces = array.items_mut().par_chunks_mut(PIECE).enumerate();
    pieces
        .try_for_each(|(index, piece)| file.read_exact_at(piece, start + (index * PIECE) as u64))?;
    Ok(array)
}

pub fn write_npy_header(dtype: Dtype, shape: &[usize], writer: &mut dyn Write) -> Result<()> {
    let code = numpy_code(dtype)
        .with_context(|| format!("NumPy has no {dtype} type; write a .bin or text file"))?;
    let order = if dtype.size() == 1 { Endianness::Irrelevant } else { Endianness::of_machine() };
    WriteOptions::new_header_only()
        .dtype(DType::Plain(format!("{order}{code}").parse()?))
        .shape(&shape.iter().map(|&length| length as u64).collect::<Vec<_>>())
        .writer(writer)
        .write_header_only()?;
    Ok(())
}

pub fn write_raw(array: &Array, writer: &mut dyn Write) -> Result<()> {
    Ok(writer.write_all(array.items())?)
}
