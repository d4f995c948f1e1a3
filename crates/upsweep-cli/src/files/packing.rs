//! A file's contents, which may have `.gz` or `.bz2` around them.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Write};
use std::os::unix::fs::FileExt;

use anyhow::Result;
use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use rayon::prelude::*;
use upsweep::Device;
use upsweep::text::bzip2::{Decoder, Encoder};

use super::format::Packing;

pub struct Contents<'a> {
    pub reader: Box<dyn Read + 'a>,
    /// The first bytes that the reader will give, which are enough to tell a format by.
    pub start: Vec<u8>,
    /// Where they lie as they are, if that is a file that can be read at any place.
    pub file: Option<&'a File>,
}

impl<'a> Contents<'a> {
    /// Unpacks `reader`, if it starts as a packed file does and `may_be_packed`.
    pub fn of(
        reader: impl Read + 'a,
        file: Option<&'a File>,
        may_be_packed: bool,
    ) -> io::Result<Self> {
        let plain = Self::peek(reader, file)?;
        match plain.start[..] {
            _ if !may_be_packed => Ok(plain),
            [0x1f, 0x8b, 8, ..] => Self::peek(
                MultiGzDecoder::new(BufReader::with_capacity(1 << 16, plain.reader)),
                None,
            ),
            // A block follows, or the stream's end.
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', b'&', ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, ..] => {
                Self::peek(Decoder::new(&Device::cpu(), plain.reader), None)
            }
            _ => Ok(plain),
        }
    }

    fn peek(mut reader: impl Read + 'a, file: Option<&'a File>) -> io::Result<Self> {
        let mut start = Vec::new();
        (&mut reader).take(8).read_to_end(&mut start)?;
        Ok(Self { reader: Box::new(Cursor::new(start.clone()).chain(reader)), start, file })
    }

    pub fn into_bytes(mut self) -> io::Result<Vec<u8>> {
        // Files such as those of /proc give a length that they do not have.
        const LEAST_BYTES: u64 = 1 << 20;
        let len = self.file.map(File::metadata).transpose()?.map_or(0, |metadata| metadata.len());
        if let Some(file) = self.file.filter(|_| len >= LEAST_BYTES) {
            let mut bytes = vec![0; len as usize];
            return read_at(file, 0, &mut bytes).map(|()| bytes);
        }
        let mut bytes = Vec::new();
        self.reader.read_to_end(&mut bytes)?;
        bytes.shrink_to_fit();
        Ok(bytes)
    }
}

/// Reads on every thread, because one cannot fault pages in as fast as the page cache fills them.
pub fn read_at(file: &File, start: u64, bytes: &mut [u8]) -> io::Result<()> {
    const PIECE: usize = 8 << 20;
    let pieces = bytes.par_chunks_mut(PIECE).enumerate();
    pieces.try_for_each(|(index, piece)| file.read_exact_at(piece, start + (index * PIECE) as u64))
}

/// Gives `write` a writer whose bytes reach `writer` packed.
pub fn pack(
    packing: Option<Packing>,
    writer: &mut dyn Write,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    match packing {
        None => write(writer)?,
        Some(Packing::Gzip) => {
            let mut encoder = GzEncoder::new(writer, Compression::default());
            write(&mut encoder)?;
            encoder.finish()?;
        }
        Some(Packing::Bzip2) => {
            let mut encoder = Encoder::new(&Device::cpu(), writer, 9)?;
            write(&mut encoder)?;
            encoder.finish()?;
        }
    }
    Ok(())
}
