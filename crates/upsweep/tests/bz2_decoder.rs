//! The `.bz2` decoder, on streams that the `bzip2` crate wrote.
#![cfg(feature = "text")]

use std::io::{self, ErrorKind, Read};

use bzip2::Compression;
use bzip2::read::{BzEncoder, MultiBzDecoder};
use fastrand::Rng;
use upsweep::Device;
use upsweep::text::bzip2::Decoder;

fn packed(text: &[u8], level: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    BzEncoder::new(text, Compression::new(level)).read_to_end(&mut bytes).unwrap();
    bytes
}

/// The text, and the number of ignored bytes.
fn unpacked(input: impl Read) -> io::Result<(Vec<u8>, u64)> {
    let (mut decoder, mut text) = (Decoder::new(&Device::cpu(), input), Vec::new());
    decoder.read_to_end(&mut text)?;
    Ok((text, decoder.ignored_bytes()))
}

fn noise(len: usize, alphabet: &[u8]) -> Vec<u8> {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|_| alphabet[rng.usize(..alphabet.len())]).collect()
}

#[test]
fn streams_of_several_batches_come_back_on_any_threads() {
    let text = noise(1_300_000, &Vec::from_iter(0..=255));
    let bytes = packed(&text, 1).repeat(4);
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| unpacked(&bytes[..])).unwrap() == (text.repeat(4), 0));
    }
}

#[test]
fn streams_of_any_level_and_length_follow_each_other() {
    let long_runs = [vec![7; 5_000_000], noise(1000, b"ab"), vec![0; 259]].concat();
    let mut texts = vec![vec![], long_runs, vec![], noise(250_000, b"abcdefgh")];
    texts.extend((0..300).map(|len| noise(len, b"aaaab")));
    let levels = (1..=9).rev().cycle().skip(6);
    let bytes: Vec<u8> = texts.iter().zip(levels).flat_map(|(text, it)| packed(text, it)).collect();
    assert!(unpacked(&bytes[..]).unwrap() == (texts.concat(), 0));
}

#[test]
fn a_magic_number_inside_a_block_starts_none() {
    // A block's header has a bit for each byte value that occurs. These spell the magic number.
    let values = (0..48).filter(|bit| 0x3141_5926_5359_u64 >> (47 - bit) & 1 == 1);
    let mut text = noise(250_000, &Vec::from_iter(values));
    // A run's count would be one more value.
    text.dedup();
    let bytes = packed(&text, 1);
    let word = |window: &[u8]| u64::from_be_bytes(window.try_into().unwrap());
    let is_magic = |word: u64| (0..8).any(|shift| word << shift >> 16 == 0x3141_5926_5359);
    assert_eq!(bytes.windows(8).map(word).filter(|&it| is_magic(it)).count(), 2 * 3);
    assert!(unpacked(&bytes[..]).unwrap().0 == text);
}

#[test]
fn padding_is_counted_unless_it_hides_a_stream() {
    let bytes = packed(b"hi", 9);
    let padded = |padding: &[u8]| unpacked(bytes.chain(padding));
    assert_eq!(padded(&[0; 600_000]).unwrap(), (b"hi".into(), 0));
    assert_eq!(padded(&[1; 600_000]).unwrap(), (b"hi".into(), 600_000));
    // The later block's magic number then lies across each place where a read could end.
    for gap in ((1 << 19) - bytes.len() - 12..(1 << 19)).chain([1]) {
        let error = padded(&[&vec![0; gap], &bytes[..]].concat()).unwrap_err();
        assert!(error.to_string().contains("a later .bz2 stream"), "{gap}: {error}");
    }
}

#[test]
fn a_stream_that_is_cut_short_is_refused_for_good() {
    let bytes = packed(&noise(300, b"abc"), 9);
    for len in 0..bytes.len() {
        let mut decoder = Decoder::new(&Device::cpu(), &bytes[..len]);
        let error = decoder.read_to_end(&mut Vec::new()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidData, "{len}");
        assert!(decoder.read(&mut [0]).is_err(), "{len}");
    }
}

#[test]
fn a_block_must_fit_its_level() {
    let mut bytes = packed(&noise(150_000, b"abcdefgh"), 2);
    bytes[3] = b'1';
    assert_eq!(unpacked(&bytes[..]).unwrap_err().kind(), ErrorKind::InvalidData);
}

#[test]
fn fuzz_gives_no_wrong_byte_and_agrees_with_bzip2() {
    let factor = std::env::var("UPSWEEP_FUZZ").map_or(1, |text| text.parse().unwrap());
    let texts = [noise(2000, b"aaaaaaab \n"), noise(40, b"xyz")];
    let (sound, text) = ([packed(&texts[0], 1), packed(&texts[1], 9)].concat(), texts.concat());
    for round in 0..400 * factor {
        let (mut rng, mut bytes) = (Rng::with_seed(round).fork(), sound.clone());
        let place = rng.usize(..bytes.len());
        match rng.u8(..4) {
            0 => drop(bytes.remove(place)),
            1 => bytes.insert(place, rng.u8(..)),
            _ => bytes[place] ^= 1 << rng.u8(..8),
        }
        let mut given = Vec::new();
        let outcome = Decoder::new(&Device::cpu(), &bytes[..]).read_to_end(&mut given);
        assert!(text.starts_with(&given), "round {round}");
        assert!(outcome.is_err() || given == text, "round {round}");
        let theirs = io::copy(&mut MultiBzDecoder::new(&bytes[..]), &mut io::sink());
        assert!(outcome.is_ok() || theirs.is_err(), "round {round}");
    }
}
