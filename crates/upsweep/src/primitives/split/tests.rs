use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::{bytes_of, cast_slice};

use super::*;
use crate::Device;
use crate::Error;
use crate::testing::{Guarded, boundary_lengths, on_every_device, random};

/// Splits `input`, alone or with values of type `V`, and holds the result to a stable sort.
#[track_caller]
fn check<K: Pod, V: Pod, I: Index + Into<u64>>(
    stream: &Stream,
    input: &[K],
    with_values: bool,
    (buckets, count): (Buckets<K>, usize),
    bucket_of: impl Fn(K) -> u32,
) {
    let (len, case) = (input.len(), format!("{} keys, {count} {buckets:?}", input.len()));
    let values = random::<V>(len, 9);
    let (keys_in, values_in) = (Guarded::new(stream, input, 1), Guarded::new(stream, &values, 2));
    let (mut keys_out, mut values_out) =
        (Guarded::<K>::poisoned(stream, len, 3), Guarded::<V>::poisoned(stream, len, 1));
    let mut offsets = Guarded::<I>::poisoned(stream, count + 1, 1);
    let (from, to) = (keys_in.view(), keys_out.view_mut());
    match with_values {
        true => pairs(
            stream,
            from,
            values_in.view(),
            to,
            values_out.view_mut(),
            offsets.view_mut(),
            buckets,
        ),
        false => keys(stream, from, to, offsets.view_mut(), buckets),
    }
    .unwrap();
    stream.synchronize().unwrap();

    let mut order: Vec<(u32, usize)> = input.iter().map(|&key| bucket_of(key)).zip(0..).collect();
    order.sort_unstable();
    let expected: Vec<K> = order.iter().map(|&(_, index)| input[index]).collect();
    assert!(
        cast_slice::<K, u8>(&keys_out.items()) == cast_slice::<K, u8>(&expected),
        "keys: {case}"
    );
    if with_values {
        let expected: Vec<V> = order.iter().map(|&(_, index)| values[index]).collect();
        assert!(
            cast_slice::<V, u8>(&values_out.items()) == cast_slice::<V, u8>(&expected),
            "values: {case}"
        );
    }
    let starts = (0..=count)
        .map(|next| order.partition_point(|&(bucket, _)| (bucket as usize) < next) as u64);
    assert!(offsets.items().into_iter().map(Into::into).eq(starts), "offsets: {case}");
}

#[track_caller]
fn check_bits<K: Element, V: Pod>(
    stream: &Stream,
    input: &[K],
    with_values: bool,
    bits: Range<u32>,
) {
    if crate::testing::pack_lacks::<V>() {
        return;
    }
    let count = 1 << bits.len();
    check::<K, V, u32>(stream, input, with_values, (bits.clone().into(), count), |key| {
        let word = bytes_of(&key).iter().rfold(0u128, |word, &byte| word << 8 | u128::from(byte));
        ((word >> bits.start) % count as u128) as u32
    });
}

fn remainder(divisor: u32) -> Buckets<u32> {
    const SNIPPET: &str = "
        using Item = unsigned;
        struct Function {
            unsigned divisor;
            unsigned operator()(Item key) const { return key % divisor; }
        };";
    // SAFETY: the snippet reads only its item and its field.
    (&unsafe { Custom::new(move |key: u32| key % divisor).with_cuda(SNIPPET, divisor) }).into()
}

fn every_length(stream: &Stream) {
    let tile_ends =
        [1, 2].into_iter().flat_map(|tiles| (16..=20).map(move |rows| tiles * rows * 256));
    for len in boundary_lengths(14).into_iter().chain(tile_ends) {
        check_bits::<u32, u8>(stream, &random(len, 1), false, 27..32);
    }
}

fn bit_ranges(stream: &Stream) {
    let input = random::<u32>(20_011, 2);
    for bits in [0..0, 32..32, 31..32, 3..6, 0..8, 5..14, 19..32, 4..21] {
        check_bits::<u32, u32>(stream, &input, true, bits);
    }
    check_bits::<u32, u32>(stream, &[], true, 0..13);
}

fn widths(stream: &Stream) {
    const LEN: usize = 30_001;
    check_bits::<i8, [u8; 3]>(stream, &random(LEN, 3), true, 6..8);
    check_bits::<u16, u8>(stream, &random(LEN, 4), false, 0..16);
    check_bits::<f64, u128>(stream, &random(LEN, 5), true, 52..64);
}

fn long_and_skewed(stream: &Stream) {
    // On a GPU, long enough for several tiles in a stripe.
    let len = if stream.device().cuda_ordinal().is_none() { 200_003 } else { 6_000_011 };
    let uniform = random::<u32>(len, 6);
    let skewed = uniform.iter().map(|key| key.leading_zeros()).collect();
    for input in [uniform, skewed, vec![31; len]] {
        check_bits::<u32, u32>(stream, &input, true, 0..5);
    }
}

fn any_bucket_count(stream: &Stream) {
    let input = random::<u32>(70_001, 7);
    for count in [1, 3, 33, 256, 257, 2049, 100_003] {
        let buckets = (remainder(count), count as usize);
        check::<u32, u32, u64>(stream, &input, true, buckets, |key| key % count);
    }
    // Three passes on either device, and most buckets empty.
    let buckets = (remainder(4_200_000), 4_200_001);
    check::<u32, u32, u32>(stream, &input[..99], true, buckets, |key| key % 4_200_000);
}

fn struct_keys(stream: &Stream) {
    const SNIPPET: &str = "
        struct Item { int x, y, z; };
        struct Function {
            unsigned operator()(Item p) const { return (p.x < 0) + 2 * (p.y < 0) + 4 * (p.z < 0); }
        };";
    let octant =
        |[x, y, z]: [i32; 3]| u32::from(x < 0) + 2 * u32::from(y < 0) + 4 * u32::from(z < 0);
    // SAFETY: the snippet reads only its item.
    let custom = unsafe { Custom::new(octant).with_cuda(SNIPPET, ()) };
    check::<_, u16, u32>(stream, &random(9001, 8), true, ((&custom).into(), 8), octant);
}

fn out_of_range(stream: &Stream) {
    for count in [3, 32, 3000] {
        let mut input: Vec<u32> = (0..20_000).map(|key| key % count).collect();
        input[12_345] = count;
        let mut output = Guarded::<u32>::poisoned(stream, input.len(), 0);
        let mut offsets = Guarded::<u32>::poisoned(stream, count as usize + 1, 0);
        let result =
            keys(stream, &input, output.view_mut(), offsets.view_mut(), remainder(count + 1));
        assert!(
            matches!(&result, Err(Error::InvalidData { problem, .. }) if problem.contains("bucket")),
            "{result:?}"
        );
        stream.synchronize().unwrap();
        // Reading checks the guards.
        assert_eq!(
            (output.items().len(), offsets.items().len()),
            (input.len(), count as usize + 1)
        );
    }
}

fn inconsistent(stream: &Stream) {
    const SNIPPET: &str = "
        using Item = unsigned;
        struct Function { unsigned operator()(Item) const { return clock() / 4096 % 4; } };";
    let calls = AtomicU32::new(0);
    let drifting = move |_: u32| calls.fetch_add(1, Relaxed) / 50_000 % 4;
    // SAFETY: the snippet touches no memory.
    let custom = unsafe { Custom::new(drifting).with_cuda(SNIPPET, ()) };
    let (mut output, mut offsets) = (Guarded::<u32>::poisoned(stream, 70_000, 0), [0u32; 5]);
    keys(stream, &vec![1u32; 70_000], output.view_mut(), &mut offsets, &custom).unwrap();
    assert!(output.items().iter().all(|key| [1, Guarded::poison()].contains(key)));
    assert!(offsets.is_sorted() && offsets[4] == 70_000);
}

fn captured(stream: &Stream) {
    const LEN: usize = 50_000;
    let (mut input, mut output) = (stream.zeros::<u32>(LEN).unwrap(), stream.zeros(LEN).unwrap());
    let mut offsets = stream.zeros::<u32>(3001).unwrap();
    let capture = stream.device().capture().unwrap();
    keys(&capture, &input, &mut output, &mut offsets, remainder(3000)).unwrap();
    let mut executable = capture.finish().instantiate().unwrap();
    for mut items in [random::<u32>(LEN, 10), vec![7; LEN]] {
        stream.copy(&items, &mut input).unwrap();
        executable.replay(stream).unwrap();
        items.sort_by_key(|key| key % 3000);
        assert!(output.to_vec().unwrap() == items);
        assert_eq!(
            offsets.to_vec().unwrap()[8] as usize,
            items.partition_point(|key| key % 3000 < 8)
        );
    }
}

on_every_device! {
    small_lengths: every_length;
    small_bit_ranges: bit_ranges;
    small_widths: widths;
    long_and_skewed_keys: long_and_skewed;
    functions_take_any_bucket_count: any_bucket_count;
    small_struct_keys: struct_keys;
    small_buckets_out_of_range_are_errors: out_of_range;
    small_inconsistent_functions_stay_in_bounds: inconsistent;
    a_captured_split_replays_on_other_keys: captured;
}

#[test]
fn bad_arguments_are_named() {
    let stream = Device::cpu().stream().unwrap();
    let message = |len: usize, offsets: usize, buckets: Buckets<u32>| {
        let result =
            keys(&stream, &[1u32, 2], &mut vec![0; len], &mut vec![0u32; offsets], buckets);
        result.unwrap_err().to_string()
    };
    assert_eq!(message(3, 3, (0..1).into()), "split_keys has length 3, but must have length 2");
    assert_eq!(message(2, 4, (0..2).into()), "offsets has length 4, but must have length 5");
    assert_eq!(message(2, 5, (31..33).into()), "bits 31..33 must be at most 32 of a key's 32 bits");
    assert!(message(2, 1, remainder(1)).starts_with("offsets has length 1"));
    let wide = pairs(&stream, &[1u8], &[[0u8; 17]], &mut [0], &mut [[0; 17]], &mut [0u32; 2], 0..0);
    assert_eq!(wide.unwrap_err().to_string(), "values has items of 17 bytes; the most is 16");
}

#[test]
fn a_panic_reaches_the_caller() {
    let stream = Device::cpu().stream().unwrap();
    let input: Vec<u32> = (0..200_000).collect();
    let failing = Custom::new(|key: u32| if key == 150_000 { panic!("no bucket") } else { 0 });
    let call = || keys(&stream, &input, &mut vec![0; input.len()], &mut [0u32; 2], &failing);
    assert!(catch_unwind(AssertUnwindSafe(call)).is_err());
    check_bits::<u32, u8>(&stream, &input, false, 0..3);
}
