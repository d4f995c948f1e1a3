//! A pack's format: the number of kernels, a record for each, and then blocks of Brotli.
//!
//! Instantiations of one source differ little, so neighbours share a block.

use std::io::{self, Read, Write};

use bytemuck::{Pod, Zeroable};
use upsweep_cuda::Fingerprint;

use crate::numbering::{to_absolute, to_relative};

/// Finding a kernel decompresses up to this much before it, which takes a few milliseconds.
const BLOCK_BYTES: usize = 2 << 20;
const WINDOW_BITS: u32 = 22;
/// The two higher ones take thirty times as long.
const QUALITY: u32 = 9;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    fingerprint: Fingerprint,
    /// Where its block starts, counted from the first.
    block: u32,
    /// Its place in what the block decompresses to.
    start: u32,
    end: u32,
}

/// Packs the kernels, which is tightest if similar ones are neighbours.
pub fn write(kernels: &[(Fingerprint, String)], mut output: impl Write) -> io::Result<()> {
    let (mut records, mut blocks, mut text) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (fingerprint, ptx)) in kernels.iter().enumerate() {
        let (block, start) = (blocks.len() as u32, text.len() as u32);
        text.extend(to_relative(ptx).as_bytes());
        records.push(Record { fingerprint: *fingerprint, block, start, end: text.len() as u32 });
        if text.len() >= BLOCK_BYTES || index + 1 == kernels.len() {
            brotli::CompressorReader::new(&text[..], BUFFER_BYTES, QUALITY, WINDOW_BITS)
                .read_to_end(&mut blocks)?;
            text.clear();
        }
    }
    output.write_all(&(records.len() as u32).to_ne_bytes())?;
    output.write_all(bytemuck::cast_slice(&records))?;
    output.write_all(&blocks)
}

/// The PTX of one kernel, if `pack` has it and is whole.
pub fn find(pack: &[u8], fingerprint: &Fingerprint) -> Option<Vec<u8>> {
    let (count, rest) = pack.split_first_chunk()?;
    let (records, blocks) =
        rest.split_at_checked(u32::from_ne_bytes(*count) as usize * size_of::<Record>())?;
    let mut records = records.chunks(size_of::<Record>()).map(bytemuck::pod_read_unaligned);
    let Record { block, start, end, .. } =
        records.find(|record: &Record| record.fingerprint == *fingerprint)?;
    let mut text = vec![0; end as usize];
    let mut block = brotli::Decompressor::new(blocks.get(block as usize..)?, BUFFER_BYTES);
    block.read_exact(&mut text).ok()?;
    to_absolute(str::from_utf8(text.get(start as usize..)?).ok()?).map(String::into_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_is_found_in_its_block() {
        let kernel = |number| ([number; 32], format!("add.u32 %r{number};\n").repeat(60_000));
        let kernels: Vec<_> = (0..7).map(kernel).collect();
        let mut pack = Vec::new();
        write(&kernels, &mut pack).unwrap();
        assert!(pack.len() < 1000, "{} bytes", pack.len());
        for (fingerprint, ptx) in &kernels {
            assert!(find(&pack, fingerprint).unwrap() == ptx.as_bytes());
        }
        assert_eq!(find(&pack, &[7; 32]), None);
        for cut in [0, 3, 100, pack.len() - 20] {
            assert_eq!(find(&pack[..cut], &[6; 32]), None);
        }
    }
}
