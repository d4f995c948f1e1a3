//! Synthetic strings for the string sort's cases, the same in every run.

use fastrand::Rng;
use rayon::prelude::*;

/// Strings in Arrow's layout.
pub struct Corpus {
    pub bytes: Vec<u8>,
    pub offsets: Vec<u32>,
}

/// Appends a random string.
pub type Shape = fn(&mut Rng, &mut Vec<u8>);

impl Corpus {
    pub fn new(shape: Shape, count: usize) -> Self {
        const PART: usize = 1 << 14;
        let part = |index: usize| {
            let (mut rng, mut bytes) = (Rng::with_seed(index as u64).fork(), Vec::new());
            let append = |_| {
                shape(&mut rng, &mut bytes);
                bytes.len() as u32
            };
            let ends: Vec<u32> = (0..PART.min(count - index * PART)).map(append).collect();
            (bytes, ends)
        };
        let parts: Vec<_> = (0..count.div_ceil(PART)).into_par_iter().map(part).collect();
        let mut corpus = Self { bytes: Vec::new(), offsets: vec![0] };
        for (bytes, ends) in parts {
            corpus.offsets.extend(ends.iter().map(|end| corpus.bytes.len() as u32 + end));
            corpus.bytes.extend(bytes);
        }
        corpus
    }

    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }
}

/// A rank below `2^bits`, whose chance is inversely proportional to it.
fn zipf(rng: &mut Rng, bits: u32) -> u64 {
    (f64::from(bits) * rng.f64()).exp2() as u64
}

/// The word of this rank. Rarer words are longer, and letters are skewed as in English.
fn spell(rank: u64, text: &mut Vec<u8>) {
    const LETTERS: &[u8] = b"eeeeeeettttttaaaaaoooooiiiinnnnsssshhhrrrrdddlllccuummwfgypbvkjxqz";
    let mut rng = Rng::with_seed(rank).fork();
    let len = 2 + rank.ilog2() / 4 + rng.u32(..7);
    text.extend((0..len).map(|_| LETTERS[rng.usize(..LETTERS.len())]));
}

/// As in running text: 2 to 13 letters, from a vocabulary of four million.
pub fn word(rng: &mut Rng, text: &mut Vec<u8>) {
    spell(zipf(rng, 22), text);
}

/// About 55 bytes. Popular hosts and paths make long common prefixes.
pub fn url(rng: &mut Rng, text: &mut Vec<u8>) {
    let host = zipf(rng, 17);
    text.extend(["https://www.", "https://", "http://www."][host as usize % 3].bytes());
    spell(host + (1 << 16), text);
    text.extend([".com", ".org", ".com", ".co.uk"][host as usize % 4].bytes());
    for level in 1..=rng.u32(1..=4) {
        text.push(b'/');
        spell(host + zipf(rng, 4 * level), text);
    }
    text.extend(format!("?id={}", rng.u32(..1_000_000)).bytes());
}
