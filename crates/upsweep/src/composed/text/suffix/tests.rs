use super::*;
use crate::parts::regions::PRETENDED_CACHE_BYTES;
use crate::testing::*;
use crate::text::inverse_bwt;
use crate::text::testing::*;
use crate::{Device, Error};

const ORDERS: [BwtOrder; 2] = [BwtOrder::Suffixes, BwtOrder::Rotations];

fn suffixes_of<I: Index>(stream: &Stream, text: &[u8]) -> Vec<I> {
    let (input, mut output) =
        (Guarded::new(stream, text, 3), Guarded::poisoned(stream, text.len(), 1));
    suffix_array(stream, input.view(), output.view_mut()).unwrap();
    output.items()
}

/// Also holds the inverse to the text.
fn transformed(stream: &Stream, text: &[u8], order: BwtOrder) -> (Vec<u8>, usize) {
    let (input, mut output) =
        (Guarded::new(stream, text, 1), Guarded::poisoned(stream, text.len(), 5));
    let index = bwt(stream, input.view(), output.view_mut(), order).unwrap();
    let mut restored = Guarded::poisoned(stream, text.len(), 7);
    inverse_bwt(stream, output.view(), index, restored.view_mut(), order).unwrap();
    assert!(restored.items() == text, "{order:?} of {} bytes", text.len());
    (output.items(), index)
}

/// The starts in their order, by comparing them whole.
fn naive_order(text: &[u8], order: BwtOrder) -> Vec<usize> {
    let (twice, len) = (text.repeat(2), text.len());
    let mut starts: Vec<usize> = (0..len).collect();
    starts.sort_by_key(|&start| {
        &twice[start..if order == BwtOrder::Suffixes { len } else { start + len }]
    });
    starts
}

fn naive_bwt(text: &[u8], order: BwtOrder) -> (Vec<u8>, usize) {
    let starts = naive_order(text, order);
    let bytes = starts.iter().map(|&start| text[(start + text.len() - 1) % text.len()]).collect();
    (bytes, starts.iter().position(|&start| start == 0).unwrap_or(0))
}

fn check_against_naive(stream: &Stream, text: &[u8]) {
    let case = &text[..text.len().min(20)];
    let suffixes = suffixes_of::<u32>(stream, text).into_iter().map(|start| start as usize);
    assert!(suffixes.eq(naive_order(text, BwtOrder::Suffixes)), "{case:?} of {}", text.len());
    for order in ORDERS {
        assert!(
            transformed(stream, text, order) == naive_bwt(text, order),
            "{order:?} {case:?} of {}",
            text.len()
        );
    }
}

fn known_answers(stream: &Stream) {
    assert_eq!(suffixes_of::<u64>(stream, b"banana"), [5, 3, 1, 0, 4, 2]);
    assert_eq!(transformed(stream, b"banana", BwtOrder::Suffixes), (b"nnbaaa".into(), 3));
    assert_eq!(transformed(stream, b"bab", BwtOrder::Suffixes), (b"bab".into(), 2));
    assert_eq!(transformed(stream, b"bab", BwtOrder::Rotations), (b"bba".into(), 1));
    check_against_naive(stream, b"");
    check_against_naive(stream, &text_of(Shape::Periodic(25), 50));
    check_against_naive(stream, &text_of(Shape::Runs, 10_000));
}

fn every_short_text(stream: &Stream) {
    short_texts(9).for_each(|text| check_against_naive(stream, &text));
}

fn every_shape_and_length(stream: &Stream) {
    for shape in SHAPES {
        for len in [7, 8, 9, 17, 255, 256, 257, 1025, 2047, 2048, 2049, 5000] {
            check_against_naive(stream, &text_of(shape, len));
        }
    }
}

fn by_regions(stream: &Stream) {
    PRETENDED_CACHE_BYTES.set(Some(4 << 10));
    for shape in [Shape::Dna, Shape::Periodic(25), Shape::Runs] {
        check_against_naive(stream, &text_of(shape, 5001));
    }
}

/// The oracle is libsais, through the CPU. On the CPU itself, the inverse is the check.
fn long_texts(stream: &Stream) {
    let cpu = Device::cpu().stream().unwrap();
    let len = if stream.device().is_cpu() { 150_000 } else { 3_000_000 };
    for shape in SHAPES {
        let text = text_of(shape, len);
        assert!(suffixes_of::<u64>(stream, &text) == suffixes_of::<u64>(&cpu, &text), "{shape:?}");
        for order in ORDERS {
            let mut expected = vec![0; len];
            let index = bwt(&cpu, &text, &mut expected, order).unwrap();
            assert!(transformed(stream, &text, order) == (expected, index), "{shape:?} {order:?}");
        }
    }
}

/// The inverse takes exactly what some text transforms to.
fn every_short_transform(stream: &Stream) {
    for order in ORDERS {
        for bytes in short_texts(6) {
            for index in 0..bytes.len() {
                let names = |text: &Vec<u8>| {
                    let row = naive_order(text, order)[index];
                    let is_whole = row == 0
                        || order == BwtOrder::Rotations
                            && *text == [&text[row..], &text[..row]].concat();
                    is_whole && naive_bwt(text, order).0 == bytes
                };
                let expected = short_texts(6).filter(|text| text.len() == bytes.len()).find(names);
                let mut text = vec![0; bytes.len()];
                let result = inverse_bwt(stream, &bytes, index, &mut text, order);
                let expected = expected.ok_or("no text has this BWT and index".to_owned());
                assert_eq!(result.map(|()| text).map_err(|error| error.to_string()), expected);
            }
        }
    }
}

on_every_device! {
    small_known_answers: known_answers;
    small_by_regions: by_regions;
    of_every_short_text: every_short_text;
    of_every_shape_and_length: every_shape_and_length;
    of_long_texts: long_texts;
    inverse_of_every_short_transform: every_short_transform;
}

#[test]
fn bad_arguments_are_refused() {
    let (stream, order) = (Device::cpu().stream().unwrap(), BwtOrder::Suffixes);
    let message = |result: Result<()>| result.unwrap_err().to_string();
    assert_eq!(
        message(suffix_array(&stream, b"ab", &mut [0u32; 3])),
        "suffixes has length 3, but must have length 2"
    );
    assert_eq!(
        message(inverse_bwt(&stream, b"ab", 2, &mut [0; 2], order)),
        "index is 2, but the text has 2 bytes"
    );
    let too_long = stream.zeros(1 << 31).unwrap();
    assert_eq!(
        message(bwt(&stream, &too_long, &mut [], order).map(drop)),
        "text has 2147483648 bytes; the most is 2147483647"
    );
    let (text, mut output) = (stream.zeros(2).unwrap(), stream.zeros(2).unwrap());
    let refusal = bwt(&Device::cpu().capture().unwrap(), &text, &mut output, order);
    assert!(matches!(refusal, Err(Error::NotCapturable { .. })));
}

/// The inverse shares no code with the sort, and only one order of the suffixes passes it.
#[test]
#[ignore = "needs a GPU"]
fn gpu_huge_text() {
    let (stream, len) = (gpu_stream(false), 1 << 30);
    let pattern = text_of(Shape::Dna, (1 << 25) + 77);
    let text = repeat_on_device(&stream, &pattern, len);
    let (mut bytes, mut restored) = (stream.zeros(len).unwrap(), stream.zeros(len).unwrap());
    let index = bwt(&stream, &text, &mut bytes, BwtOrder::Suffixes).unwrap();
    assert!(stream.scratch_bytes() <= 32 * len);
    stream.trim_scratch().unwrap();
    inverse_bwt(&stream, &bytes, index, &mut restored, BwtOrder::Suffixes).unwrap();
    check_huge(&stream, &restored, |index| pattern[index % pattern.len()]);
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_huge_suffix_array() {
    let (stream, len) = (gpu_stream(false), 1 << 30);
    let text = repeat_on_device(&stream, &text_of(Shape::Dna, (1 << 25) + 77), len);
    let mut suffixes = stream.zeros::<u32>(len).unwrap();
    suffix_array(&stream, &text, &mut suffixes).unwrap();
    stream.trim_scratch().unwrap();

    // Neighbours are in order if their first bytes are, and then the ranks of what follows.
    let (mut numbers, mut ranks) =
        (stream.zeros::<u32>(len).unwrap(), stream.zeros(len + 1).unwrap());
    crate::map::iota(&stream, &mut numbers, 1).unwrap();
    crate::permute::scatter(&stream, &numbers, &suffixes, &mut ranks, Default::default()).unwrap();
    let (mut bytes, mut next_ranks) = (stream.zeros::<u8>(len).unwrap(), numbers);
    crate::permute::gather(&stream, &text, &suffixes, &mut bytes, Default::default()).unwrap();
    let later = ranks.slice(1..).unwrap();
    crate::permute::gather(&stream, later, &suffixes, &mut next_ranks, Default::default()).unwrap();
    let (bytes, next_ranks) = (bytes.to_vec().unwrap(), next_ranks.to_vec().unwrap());
    assert!(bytes.iter().zip(&next_ranks).is_sorted_by(|one, next| one < next));
}
