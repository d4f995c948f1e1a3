//! `.bz2` at level 9, from memory to memory, on either device.

use std::io::{Read, Write};

use anyhow::{Result, ensure};
use upsweep::Device;
use upsweep::text::bzip2::Encoder;

use crate::case::{Peer, Race};
use crate::timing::median_of_three;

pub fn ours(device: &Device, text: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = Encoder::new(device, Vec::new(), 9)?;
    encoder.write_all(text)?;
    Ok(encoder.finish()?)
}

pub fn pbz2(text: &[u8]) -> Result<Vec<u8>> {
    let threads = rayon::current_num_threads();
    let mut encoder = pbz2::ParallelEncoder::with_threads(Vec::new(), pbz2::Level::BEST, threads);
    encoder.expect_input_bytes(text.len() as u64);
    encoder.write_all(text)?;
    Ok(encoder.finish()?)
}

pub fn restores(compressed: &[u8], text: &[u8]) -> Result<bool> {
    let mut restored = Vec::with_capacity(text.len());
    pbz2::ParallelDecoder::new(std::io::Cursor::new(compressed.to_vec()))
        .read_to_end(&mut restored)?;
    Ok(restored == text)
}

pub fn race(
    device: &Device,
    text: &[u8],
    name: &str,
    peer: impl Fn() -> Result<Vec<u8>>,
) -> Result<Race> {
    let compressed = ours(device, text)?;
    ensure!(restores(&compressed, text)?, "the stream does not restore the text");
    let (our_seconds, _) = median_of_three(|| ours(device, text))?;
    let (seconds, theirs) = median_of_three(peer)?;
    let size = compressed.len() as f64 / theirs.len() as f64;
    let peer = Peer { name: format!("{name}; our size is {size:.4} of its"), seconds };
    Ok(Race { our_seconds, peer, floor_seconds: None })
}
