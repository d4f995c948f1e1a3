use fastrand::Rng;

use super::*;
use crate::Device;
use crate::Error;
use crate::testing::{Guarded, boundary_lengths, on_every_device};

/// In no test's strings, and greater than some of their bytes.
const TERMINATOR: u8 = b'\n';

/// Sorts in both layouts, one in each direction, and holds the results to the standard library's.
#[track_caller]
fn check(stream: &Stream, list: &[Vec<u8>]) {
    let ascending = |&a: &usize, &b: &usize| list[a].cmp(&list[b]);
    let mut expected: Vec<usize> = (0..list.len()).collect();

    // Arrow's offsets need not start at zero.
    let (mut bytes, mut offsets) = (vec![b'z'; 3], vec![3u32]);
    for string in list {
        bytes.extend(string);
        offsets.push(bytes.len() as u32);
    }
    let (bytes, offsets) = (Guarded::new(stream, &bytes, 1), Guarded::new(stream, &offsets, 1));
    let mut indices = Guarded::<u32>::poisoned(stream, list.len(), 1);
    strings(stream, bytes.view(), offsets.view(), indices.view_mut(), Order::Ascending).unwrap();
    expected.sort_by(ascending);
    let actual = indices.items().into_iter().map(|index| index as usize);
    assert!(actual.eq(expected.iter().copied()), "{} strings by offsets", list.len());

    // The strings lie in reverse, and the last in memory has no terminator.
    let (mut bytes, mut starts) = (Vec::new(), vec![0u64; list.len()]);
    for (string, start) in list.iter().zip(&mut starts).rev() {
        *start = bytes.len() as u64;
        bytes.extend(string);
        bytes.push(TERMINATOR);
    }
    bytes.pop();
    let mut indices = vec![u64::MAX; list.len()];
    terminated_strings(stream, &bytes, TERMINATOR, &starts, &mut indices, Order::Descending)
        .unwrap();
    expected.sort_by(|a, b| ascending(b, a));
    let actual = indices.into_iter().map(|index| index as usize);
    assert!(actual.eq(expected), "{} terminated strings", list.len());
}

fn string(rng: &mut Rng, alphabet: &[u8], most_len: usize) -> Vec<u8> {
    (0..rng.usize(..=most_len)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect()
}

/// Each string extends a part of an earlier one, so ties of every size occur at every depth.
fn family(count: usize, seed: u64) -> Vec<Vec<u8>> {
    let mut rng = Rng::with_seed(seed);
    let mut list = vec![vec![b'a'; 40]];
    while list.len() < count {
        let parent = &list[rng.usize(..list.len())];
        let kept = parent.len().saturating_sub(rng.usize(..6));
        list.push([&parent[..kept], &string(&mut rng, b"\0\x01\x0ba\xff", 8)].concat());
    }
    list
}

fn every_count(stream: &Stream) {
    let mut rng = Rng::with_seed(1);
    for count in boundary_lengths(9) {
        check(stream, &(0..count).map(|_| string(&mut rng, b"\0a\xff", 9)).collect::<Vec<_>>());
    }
}

fn zeros_and_ends(stream: &Stream) {
    for copies in [1, 2, 32, 33] {
        let list: Vec<_> = (0..copies * 31).map(|index| vec![0; index * 7 % 31]).collect();
        check(stream, &list);
    }
    check(stream, &vec![Vec::new(); 100]);
    check(stream, &vec![b"the very same string".to_vec(); 3000]);
}

fn many(stream: &Stream) {
    let count = if stream.device().cuda_ordinal().is_none() { 120_000 } else { 500_000 };
    check(stream, &family(count, 3));
    let mut rng = Rng::with_seed(4);
    let stems: Vec<_> = (0..count / 40).map(|_| string(&mut rng, b"abcdefgh", 24)).collect();
    let word = |_| [stems[rng.usize(..stems.len())].clone(), string(&mut rng, b"\0s", 2)].concat();
    check(stream, &(0..count).map(word).collect::<Vec<_>>());
}

fn long_prefixes(stream: &Stream) {
    let mut rng = Rng::with_seed(5);
    let mut list: Vec<_> =
        (0..40).map(|_| [vec![b'p'; 1 << 20], string(&mut rng, b"ab", 3)].concat()).collect();
    list.push(vec![b'p'; 1000]);
    check(stream, &list);
}

/// Every key parts only a few strings from the rest.
/// Runs that are short enough to rank by comparison, but for the length of some comparisons.
fn long_twins(stream: &Stream) {
    let line = |first: u8, len: usize, end: &[u8]| [&[first], &vec![b'x'; len][..], end].concat();
    let mut list = family(40, 7);
    for (first, len) in [(b'p', 4090), (b'q', 4110), (b'r', 90_000)] {
        list.extend([&b"b"[..], b"", b"a", b"b", b"xa"].map(|end| line(first, len, end)));
        list.extend([20, len / 2].map(|len| line(first, len, b"z")));
    }
    check(stream, &list);
}

fn staircase(stream: &Stream) {
    let step = |index: usize| [vec![b'a'; index * 7 % 1500], vec![b'b']].concat();
    check(stream, &(0..1500).map(step).collect::<Vec<_>>());
}

fn bad_offsets(stream: &Stream) {
    let bytes = Guarded::new(stream, &[b'a'; 2000], 0);
    let is_refused = |result| matches!(result, Err(Error::InvalidData { problem, .. }) if problem.contains("offsets"));
    for (index, offset) in [(50, 7), (100, 2001), (0, u64::MAX), (31, u64::MAX - 3)] {
        let mut offsets: Vec<u64> = (0..=100).map(|string| 20 * string).collect();
        offsets[index] = offset;
        let mut indices = Guarded::<u32>::poisoned(stream, 100, 0);
        assert!(is_refused(strings(
            stream,
            bytes.view(),
            &offsets,
            indices.view_mut(),
            Order::Ascending
        )));
        assert_eq!(indices.items().len(), 100);
    }
    assert!(is_refused(strings(
        stream,
        bytes.view(),
        &[2001u32],
        &mut [0u32; 0],
        Order::Ascending
    )));
    let starts = [0u32, 2001];
    assert!(is_refused(terminated_strings(
        stream,
        bytes.view(),
        0,
        &starts,
        &mut [0u32; 2],
        Order::Ascending
    )));
    check(stream, &family(50, 6));
}

on_every_device! {
    small_counts: every_count;
    small_zero_bytes_are_not_ends: zeros_and_ends;
    small_families: |stream: &Stream| check(stream, &family(9000, 2));
    many_strings: many;
    megabyte_prefixes: long_prefixes;
    small_long_twins: long_twins;
    a_staircase: staircase;
    small_bad_offsets_are_errors: bad_offsets;
}

#[test]
fn bad_calls_are_refused() {
    let stream = Device::cpu().stream().unwrap();
    let short = strings(&stream, b"ab", &[0u32, 2], &mut [0u32; 2], Order::Ascending);
    assert_eq!(short.unwrap_err().to_string(), "offsets has length 2, but must have length 3");
    let (bytes, offsets) = (stream.upload(b"ab").unwrap(), stream.upload(&[0u32, 2]).unwrap());
    let (mut indices, capture) =
        (stream.zeros::<u32>(1).unwrap(), stream.device().capture().unwrap());
    let captured = strings(&capture, &bytes, &offsets, &mut indices, Order::Ascending);
    assert!(matches!(captured, Err(Error::NotCapturable { .. })));
}
