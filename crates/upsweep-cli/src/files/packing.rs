//! `.gz` and `.bz2` around a file's contents.

use std::io::{self, BufReader, Cursor, Read, Write};

use anyhow::Result;
use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use upsweep::Device;
use upsweep::text::bzip2::{Decoder, Encoder};

use super::format::Packing;

pub struct Contents<'a> {
    pub reader: Box<dyn Read + 'a>,
    /// The first bytes that the reader will give, which are enough to tell a format by.
    pub start: Vec<u8>,
    pub was_packed: bool,
}

impl<'a> Contents<'a> {
    /// Unpacks `reader`, if it starts as a packed file does and `may_be_packed`.
    pub fn of(reader: impl Read + 'a, may_be_packed: bool) -> io::Result<Self> {
        let plain = Self::peek(reader, false)?;
        match plain.start[..] {
            _ if !may_be_packed => Ok(plain),
            [0x1f, 0x8b, 8, ..] => Self::peek(
                MultiGzDecoder::new(BufReader::with_capacity(1 << 16, plain.reader)),
                true,
            ),
            // A block follows, or the stream's end.
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', b'&', ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, ..] => {
                Self::peek(Decoder::new(&Device::cpu(), plain.reader), true)
            }
            _ => Ok(plain),
        }
    }

    fn peek(mut reader: impl Read + 'a, was_packed: bool) -> io::Result<Self> {
        let mut start = Vec::new();
        (&mut reader).take(8).read_to_end(&mut start)?;
        Ok(Self { reader: Box::new(Cursor::new(start.clone()).chain(reader)), start, was_packed })
    }

    pub fn into_bytes(mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader.read_to_end(&mut bytes)?;
        bytes.shrink_to_fit();
        Ok(bytes)
    }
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
