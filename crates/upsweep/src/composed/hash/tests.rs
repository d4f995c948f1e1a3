use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::hash::Hash;

use super::layout::Word;
use super::*;
use crate::parts::regions::PRETENDED_CACHE_BYTES;
use crate::testing::*;

trait TestKey: Key + Ord + Hash + Debug {}
impl<K: Key + Ord + Hash + Debug> TestKey for K {}

fn from_bits<T: Pod>(bits: u64) -> T {
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Uniform,
    /// From just below zero on, so that the keys with no bit and with every bit set are there.
    Consecutive,
    Multiples(u32),
    Distinct(u64),
    Zipf,
}

const SHAPES: [Shape; 8] = {
    use Shape::*;
    [
        Uniform,
        Consecutive,
        Multiples(12),
        Multiples(40),
        Distinct(1),
        Distinct(3),
        Distinct(20_000),
        Zipf,
    ]
};

fn keys_of<K: Pod>(shape: Shape, len: usize) -> Vec<K> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    let key = |index: u64| match shape {
        Shape::Uniform => rng.u64(..),
        Shape::Consecutive => index.wrapping_sub(2),
        Shape::Multiples(bits) => index << bits,
        Shape::Distinct(count) => fastrand::Rng::with_seed(rng.u64(..count)).u64(..),
        Shape::Zipf => (len as f64).powf(rng.f64()) as u64,
    };
    (0..len as u64).map(key).map(from_bits).collect()
}

/// The keys, and others, which are mostly missing.
fn queries<K: Pod>(keys: &[K]) -> Vec<K> {
    [keys, &random(keys.len() / 2 + 3, 7), &[0, u64::MAX].map(from_bits)].concat()
}

#[track_caller]
fn assert_holds<K: TestKey, V: Value + PartialEq + Debug>(
    stream: &Stream,
    table: &Table<K, V>,
    expected: &HashMap<K, V>,
    queries: &[K],
) {
    assert_eq!(table.len(), expected.len());
    let (len, missing) = (queries.len(), from_bits(0x0123_4567_89ab_cdef));
    let keys = Guarded::new(stream, queries, 1);
    let (mut values, mut found) =
        (Guarded::poisoned(stream, len, 3), Guarded::poisoned(stream, len, 5));
    let options = Lookup::new(missing).found(found.view_mut());
    table.lookup(stream, keys.view(), values.view_mut(), options).unwrap();
    for ((key, value), found) in queries.iter().zip(values.items()).zip(found.items()) {
        let expected = expected.get(key).map_or((missing, 0), |&value| (value, 1));
        assert_eq!((value, found), expected, "key {key:?} of {len}");
    }
}

fn firsts<K: TestKey, V: Copy>(keys: &[K], values: &[V]) -> HashMap<K, V> {
    keys.iter().copied().zip(values.iter().copied()).rev().collect()
}

fn check_basic<K: TestKey, V: Value + PartialEq + Debug>(stream: &Stream, keys: &[K], space: f64) {
    let mut values = random::<V>(keys.len(), 1);
    values.iter_mut().step_by(5).for_each(|value| *value = from_bits(u64::MAX));
    let (on_device, its_values) = (Guarded::new(stream, keys, 1), Guarded::new(stream, &values, 3));
    let options = Options::default().space(space);
    let table = Table::new(stream, on_device.view(), its_values.view(), options).unwrap();
    assert_holds(stream, &table, &firsts(keys, &values), &queries(keys));
    assert!(on_device.items() == keys && its_values.items() == values);

    let slots = table.bytes() / 64 * (64 / (size_of::<K>() + size_of::<V>()));
    let most = table.len() as f64 * space * 16.0 / 15.0 + 1100.0;
    assert!(slots as f64 <= most, "{slots} slots for {} keys", table.len());
}

fn every_shape<K: TestKey, V: Value + PartialEq + Debug>(stream: &Stream) {
    for (shape, space) in SHAPES.into_iter().zip([1.05, 2.0, 1.25].into_iter().cycle()) {
        check_basic::<K, V>(stream, &keys_of(shape, 70_001), space);
    }
}

fn every_length(stream: &Stream) {
    for len in boundary_lengths(14) {
        check_basic::<u32, u32>(stream, &keys_of(Shape::Uniform, len), [1.05, 2.0][len % 2]);
    }
    for len in [0, 1, 4, 5, 6, 1024, 2048, 2049] {
        check_basic::<u64, i32>(stream, &keys_of(Shape::Uniform, len), 1.05);
    }
}

fn many_keys(stream: &Stream) {
    for shape in [Shape::Uniform, Shape::Consecutive] {
        check_basic::<u32, u32>(stream, &keys_of(shape, 700_001), 1.05);
    }
}

/// A GPU sizes a large table by a sample of the keys, which one key's repeats escape.
fn hidden_repeats(stream: &Stream) {
    let keys: Vec<u32> = (0..4_500_000).map(|index| index.min(1_000_000)).collect();
    let table = Table::new(stream, &keys, &keys, Options::default().space(1.25)).unwrap();
    assert_eq!((table.len(), table.bytes() / table.len()), (1_000_001, 10));
    let mut values = [0; 3];
    table.lookup(stream, &[7, 1_000_000, 1_000_001], &mut values, 1).unwrap();
    assert_eq!(values, [7, 1_000_000, 1]);
}

/// The CPU changes its way with the share of hits and of repeats, which here swing between none
/// and all.
fn in_stretches(stream: &Stream) {
    let (distinct, mut rng) = (random::<u64>(60_000, 4), fastrand::Rng::with_seed(5));
    let mut mix = |others: &[u64]| -> Vec<u64> {
        let is_other = |index: usize, draw| draw < [0, 1, 4, 8][index / 1700 % 4];
        let pick = |(index, &key)| match is_other(index, rng.u8(..8)) {
            true => others[rng.usize(..others.len())],
            false => key,
        };
        distinct.iter().enumerate().map(pick).collect()
    };
    let (keys, queries) = (mix(&distinct[..5]), mix(&random(9000, 6)));
    let values: Vec<u32> = (0..keys.len() as u32).collect();
    let table = Table::new(stream, &keys, &values, Options::default()).unwrap();
    assert_holds(stream, &table, &firsts(&keys, &values), &queries);
}

/// The key that has this hash under the seed 0.
fn key_with_hash<K: Word>(hash: u64) -> K {
    let inverse =
        |odd: u64| (0..6).fold(odd, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x))));
    let rounds = match size_of::<K>() {
        4 => [(0xc2b2_ae35, 13), (0x85eb_ca6b, 16)],
        _ => [(0xc4ce_b9fe_1a85_ec53, 33), (0xff51_afd7_ed55_8ccd, 33)],
    };
    let key = K::from_low_bits(rounds.into_iter().fold(hash, |word, (factor, shift)| {
        let mixed = word.wrapping_mul(inverse(factor)) & K::EMPTY.into();
        (0..2).fold(mixed, |word, _| mixed ^ word >> shift)
    }));
    assert!(key.hash(0) == K::from_low_bits(hash));
    key
}

/// What no random seed would give: every hash in one place. At the end they overflow the tail, and
/// one is the mark of an empty slot. Elsewhere they leave long gaps, and cross the CPU's parts.
fn crowded<K: TestKey + Word>(stream: &Stream, len: usize) {
    for center in [u64::MAX, 2 * len as u64, K::EMPTY.into() / 2] {
        let hashes = (0..2 * len as u64).map(|index| center - index * 7 % 3000 % (len as u64));
        let mut keys: Vec<K> = hashes.map(key_with_hash).collect();
        keys.extend(random::<K>(len, 3));
        let values: Vec<u32> = (0..keys.len() as u32).collect();
        let (all_keys, all_values) = (AnyView::new(&keys), AnyView::new(&values));
        let buckets = build::build(stream, all_keys, all_values, 1.05, 0).unwrap();
        let table = Table::of(AnyTable { buckets, key: all_keys.item(), contents: None });
        let mut queries = queries(&keys);
        queries.extend([0, u64::MAX, center - len as u64].map(key_with_hash::<K>));
        assert_holds(stream, &table, &firsts(&keys, &values), &queries);
    }
}

fn crowded_hashes(stream: &Stream) {
    crowded::<u32>(stream, 12_000);
    crowded::<u64>(stream, 12_000);
}

/// The table has more lines than the sample has keys, since lines that repeat would be cached.
fn check_by_regions<K: TestKey + Word, V: Value + PartialEq + Debug>(stream: &Stream) {
    PRETENDED_CACHE_BYTES.set(Some(64 << 10));
    let mut keys = random::<K>(66_000 * (64 / (size_of::<K>() + size_of::<V>())), 1);
    keys[7] = key_with_hash(K::EMPTY.into());
    let values = random::<V>(keys.len(), 2);
    let (all_keys, all_values) = (AnyView::new(&keys), AnyView::new(&values));
    let buckets = build::build(stream, all_keys, all_values, 2.0, 0).unwrap();
    let table = Table::of(AnyTable { buckets, key: all_keys.item(), contents: None });
    let (expected, pool) = (firsts(&keys, &values), queries(&keys));
    let mut queries =
        Vec::from_iter(random::<u32>(600_001, 3).iter().map(|&it| pool[it as usize % pool.len()]));
    queries[11] = keys[7];
    stream.trim_scratch().unwrap();
    assert_holds(stream, &table, &expected, &queries);
    assert!(stream.device().is_cpu() || stream.scratch_bytes() > queries.len());

    let (stored, count) = (stream.upload(&[550_003u32]).unwrap(), 550_003);
    let (wanted, missing) = (stream.upload(&queries).unwrap(), from_bits::<V>(5));
    let mut results = Guarded::new(stream, &vec![from_bits(9); queries.len()], 1);
    through_a_graph(stream, |stream| {
        table.lookup(stream, &wanted, results.view_mut(), Lookup::new(missing).length(&stored))
    });
    let found = queries[..count].iter().map(|key| *expected.get(key).unwrap_or(&missing));
    let untouched = vec![from_bits(9); queries.len() - count];
    assert!(results.items().into_iter().eq(found.chain(untouched)));

    // These go directly.
    queries.chunks_mut(4).for_each(|some| some[1..].fill(keys[0]));
    assert_holds(stream, &table, &expected, &queries);
}

fn by_regions(stream: &Stream) {
    check_by_regions::<u32, u32>(stream);
    check_by_regions::<u64, u64>(stream);
}

fn by_regions_of_mixed_widths(stream: &Stream) {
    check_by_regions::<u32, u64>(stream);
    check_by_regions::<u64, u32>(stream);
}

fn check_compacting<K: TestKey>(stream: &Stream, keys: &[K]) {
    let mut distinct = keys.to_vec();
    distinct.sort();
    distinct.dedup();
    let table = CompactingTable::new(stream, keys, Options::default()).unwrap();
    assert_eq!((table.len(), table.is_empty()), (distinct.len(), keys.is_empty()));
    assert!(table.keys().to_vec().unwrap() == distinct);
    assert_holds(stream, &table.ids, &distinct.into_iter().zip(0..).collect(), &queries(keys));
}

fn check_multi<K: TestKey, V: Pod + PartialEq>(stream: &Stream, keys: &[K]) {
    if crate::testing::pack_lacks::<V>() {
        return;
    }
    let values = random::<V>(keys.len(), 2);
    let mut groups = BTreeMap::<K, Vec<V>>::new();
    keys.iter().zip(&values).for_each(|(&key, &value)| groups.entry(key).or_default().push(value));
    let (mut grouped, mut spans) = (Vec::new(), HashMap::new());
    for (key, group) in groups {
        spans.insert(key, Span { start: grouped.len() as u32, count: group.len() as u32 });
        grouped.extend(group);
    }
    let table = MultiTable::new(stream, keys, &values, Options::default().space(1.1)).unwrap();
    assert_eq!((table.len(), table.is_empty()), (spans.len(), keys.is_empty()));
    assert!(table.values().to_vec().unwrap() == grouped);
    assert_holds(stream, &table.spans, &spans, &queries(keys));
}

fn compacting(stream: &Stream) {
    for shape in SHAPES {
        check_compacting::<i32>(stream, &keys_of(shape, 70_001));
        check_compacting::<u64>(stream, &keys_of(shape, 40_002));
    }
    for len in boundary_lengths(12) {
        check_compacting::<u32>(stream, &keys_of([Shape::Uniform, Shape::Zipf][len % 2], len));
    }
}

fn multi_value(stream: &Stream) {
    for shape in SHAPES {
        check_multi::<u32, u32>(stream, &keys_of(shape, 70_001));
        check_multi::<i64, u32>(stream, &keys_of(shape, 40_002));
    }
    for len in [0, 1, 2047, 2048, 2049, 4096] {
        check_multi::<u32, [u8; 3]>(stream, &keys_of(Shape::Distinct(3), len));
    }
}

fn every_path(stream: &Stream) {
    check_basic::<u32, u32>(stream, &keys_of(Shape::Uniform, 9001), 2.0);
    check_basic::<u64, u64>(stream, &keys_of(Shape::Zipf, 5001), 1.05);
    check_compacting::<u32>(stream, &keys_of(Shape::Consecutive, 4096));
    check_multi::<u64, u32>(stream, &keys_of(Shape::Zipf, 5001));
    check_multi::<u32, u32>(stream, &[]);
    crowded::<u32>(stream, 2500);
}

fn captured_with_a_stored_length(stream: &Stream) {
    let table = Table::new(stream, &[1u32, 2, 3], &[0.5f64, 1.5, 2.5], Options::default()).unwrap();
    let (keys, mut count) =
        (stream.upload(&[3, 9, 1, 2]).unwrap(), stream.zeros::<u64>(1).unwrap());
    let (mut values, mut found) =
        (stream.upload(&[7.0; 4]).unwrap(), stream.upload(&[7; 4]).unwrap());
    let capture = stream.device().capture().unwrap();
    let refusal = Table::new(&capture, &keys, &keys, Options::default()).unwrap_err();
    assert!(matches!(refusal, Error::NotCapturable { .. }), "{refusal}");
    let options = Lookup::new(-1.0).found(&mut found).length(&count);
    table.lookup(&capture, &keys, &mut values, options).unwrap();
    let mut graph = capture.finish().instantiate().unwrap();
    drop(table);
    for (length, expected, flags) in
        [(2, [2.5, -1.0, 7.0, 7.0], [1, 0, 7, 7]), (99, [2.5, -1.0, 0.5, 1.5], [1, 0, 1, 1])]
    {
        stream.copy(&[length], &mut count).unwrap();
        graph.replay(stream).unwrap();
        assert_eq!(
            (values.to_vec().unwrap(), found.to_vec().unwrap()),
            (expected.into(), flags.into())
        );
    }
}

on_every_device! {
    small_by_regions: by_regions;
    of_mixed_widths_by_regions: by_regions_of_mixed_widths;
    of_narrow_keys_and_values: every_shape::<u32, u32>;
    of_narrow_keys_and_wide_values: every_shape::<i32, u64>;
    of_wide_keys_and_narrow_values: every_shape::<i64, i32>;
    of_wide_keys_and_values: every_shape::<u64, i64>;
    of_every_length: every_length;
    of_many_keys: many_keys;
    with_hits_and_repeats_in_stretches: in_stretches;
    with_hidden_repeats: hidden_repeats;
    with_crowded_hashes: crowded_hashes;
    that_compact: compacting;
    with_many_values_a_key: multi_value;
    small_on_every_path: every_path;
    small_captured_with_a_stored_length: captured_with_a_stored_length;
}

#[test]
fn bad_arguments_are_refused() {
    let stream = crate::Device::cpu().stream().unwrap();
    let build = |values: &[u32], space| {
        Table::new(&stream, &[1u32, 2], values, Options::default().space(space))
    };
    let message = |values, space| build(values, space).unwrap_err().to_string();
    assert_eq!(message(&[1], 2.0), "values has length 1, but must have length 2");
    assert_eq!(message(&[1, 2], 1.0), "space is 1 slots a key, but must be from 1.05 to 2");
    assert!(message(&[1, 2], f64::NAN).starts_with("space is NaN"));

    let table = build(&[1, 2], 1.05).unwrap();
    let error = table.lookup(&stream, &[1, 2], &mut [0], 0).unwrap_err();
    assert_eq!(error.to_string(), "values has length 1, but must have length 2");
    let error =
        table.lookup(&stream, &[1], &mut [0], Lookup::new(0).found(&mut [0; 2])).unwrap_err();
    assert_eq!(error.to_string(), "found has length 2, but must have length 1");
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_huge_table() {
    let stream = gpu_stream(false);
    let len = (1 << 30) + 5;
    let mut keys = repeat_on_device(&stream, &vec![1u32; 1 << 20], len);
    crate::scan::exclusive_in_place(&stream, &mut keys, crate::Op::Add).unwrap();
    let table = Table::new(&stream, &keys, &keys, Options::default().space(2.0)).unwrap();
    assert_eq!(table.len(), len);
    let mut values = stream.zeros(len).unwrap();
    table.lookup(&stream, &keys, &mut values, u32::MAX).unwrap();
    check_huge(&stream, &values, |index| index as u32);
}
