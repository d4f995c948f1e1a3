use std::cmp::Ordering;

use bytemuck::cast_slice;

use super::SetOperation::*;
use super::*;
use crate::testing::*;
use crate::{Pitched, bf16, f16};

fn naive_set<K: Sample>(inputs: [&[K]; 2], operation: SetOperation, options: Options) -> Vec<K> {
    let ([mut lefts, mut rights], mut result) = (inputs, Vec::new());
    loop {
        let way = match (lefts.first(), rights.first()) {
            (None, None) => return result,
            (Some(&a), Some(&b)) => compare_keys(options.order, options.float_order, a, b),
            (left, right) => left.is_none().cmp(&right.is_none()),
        };
        let right = if way.is_ge() { rights.split_off_first() } else { None };
        let key = if way.is_le() { lefts.split_off_first() } else { right };
        let keeps = match way {
            Ordering::Less => operation != Intersection,
            Ordering::Equal => matches!(operation, Union | Intersection),
            Ordering::Greater => matches!(operation, Union | SymmetricDifference),
        };
        result.extend(key.filter(|_| keeps));
    }
}

/// Sorts the two parts of `all`, and checks every call on them.
#[track_caller]
fn check<K: Sample>(stream: &Stream, mut all: Vec<K>, left_len: usize, options: Options) {
    let (len, case) = (all.len(), (K::TYPE, all.len(), left_len));
    let compare = |a: &K, b: &K| compare_keys(options.order, options.float_order, *a, *b);
    all[..left_len].sort_by(compare);
    all[left_len..].sort_by(compare);
    let mut origins = Vec::from_iter(0..len as u32);
    let (left_values, right_values) = origins.split_at(left_len);
    let values = [left_values, right_values].map(|values| Guarded::new(stream, values, 1));
    origins.sort_by(|&a, &b| compare(&all[a as usize], &all[b as usize]));
    let expected = Vec::from_iter(origins.iter().map(|&origin| all[origin as usize]));
    let inputs = [&all[..left_len], &all[left_len..]];
    let [lefts, rights] = inputs.map(|keys| Guarded::new(stream, keys, keys.len() % 7));
    let same_bits = |a: &[K], b: &[K]| cast_slice::<K, u8>(a) == cast_slice(b);

    let mut merged = Guarded::poisoned(stream, len, len % 2);
    keys(stream, lefts.view(), rights.view(), merged.view_mut(), options).unwrap();
    assert!(same_bits(&merged.items(), &expected), "{case:?}");
    let (mut merged, mut moved) =
        (Guarded::poisoned(stream, len, 0), Guarded::poisoned(stream, len, 3));
    let (left, right) = ((lefts.view(), values[0].view()), (rights.view(), values[1].view()));
    pairs(stream, left, right, (merged.view_mut(), moved.view_mut()), options).unwrap();
    assert_same(&moved.items(), &origins, case);
    assert!(same_bits(&merged.items(), &expected), "{case:?}");

    for operation in [Union, Intersection, Difference, SymmetricDifference] {
        let result = sets(stream, lefts.view(), rights.view(), operation, options).unwrap();
        let expected = naive_set(inputs, operation, options);
        assert!(same_bits(&result.to_vec().unwrap(), &expected), "{case:?} {operation:?}");
    }
}

fn below(len: usize, limit: u32) -> Vec<u32> {
    random::<u32>(len, len as u64).iter().map(|word| word % limit).collect()
}

fn every_length(stream: &Stream) {
    for len in boundary_lengths(13).into_iter().chain([5887, 5888, 5889, 7935, 7936, 7937]) {
        check(stream, below(len, 1 + len as u32), len / 2, Options::default());
    }
    for (left_len, limit) in
        [(0, 99), (200_000, 99), (7, 3), (120_000, 1), (80_000, 5), (90_000, 70_000)]
    {
        check(stream, below(200_000, limit), left_len, Options::default());
    }
    check(stream, Vec::from_iter((0..50_000).rev()), 20_000, Options::default());
}

fn every_type(stream: &Stream) {
    let descending = Options::new(Order::Descending);
    check::<i8>(stream, random(20_000, 1), 9000, descending);
    check::<u16>(stream, random(20_000, 2), 11_000, descending);
    check::<i64>(stream, random(9000, 3), 4000, Options::default());
    check::<f16>(stream, random(20_000, 4), 5000, Options::default());
    check::<bf16>(stream, tied_floats(900, 5), 500, descending);
    check::<f64>(stream, tied_floats(9000, 6), 5000, Options::default());
    for float_order in FLOAT_ORDERS {
        check::<f32>(stream, tied_floats(9000, 7), 4000, descending.float_order(float_order));
    }
}

fn unsorted_inputs(stream: &Stream) {
    for (len, sorted_len) in [(50, 0), (5000, 0), (150_000, 0), (30_000, 29_000)] {
        let mut all = below(2 * len, 1000);
        all.chunks_mut(len).for_each(|input| input[..sorted_len].sort());
        let numbers = Vec::from_iter(0..2 * len as u64);
        let (left, right) = ((&all[..len], &numbers[..len]), (&all[len..], &numbers[len..]));
        let (mut merged, mut moved) =
            (Guarded::poisoned(stream, 2 * len, 0), Guarded::poisoned(stream, 2 * len, 0));
        pairs(stream, left, right, (merged.view_mut(), moved.view_mut()), Order::Ascending)
            .unwrap();
        let mut items = Vec::from_iter(moved.items().into_iter().zip(merged.items()));
        items.sort();
        assert!(items.into_iter().eq((0..).zip(all.iter().copied())), "{len}");

        let (mut output, mut count) = (Guarded::poisoned(stream, len, 0), [0u64]);
        sets_into(stream, left.0, right.0, Union, output.view_mut(), &mut count, Order::Ascending)
            .unwrap();
        assert!(output.items().iter().take(count[0] as usize).all(|&key| key < 1000));
    }
}

fn lengths_graphs_and_refusals(stream: &Stream) {
    check(stream, below(20_000, 9000), 9000, Options::default());
    let lefts = stream.upload(&Vec::from_iter(0..20_000u32)).unwrap();
    let (rights, mut count) =
        (stream.upload(&[1u32, 2, 9]).unwrap(), stream.zeros::<u32>(1).unwrap());
    let (mut common, mut merged) = (stream.zeros(1).unwrap(), stream.zeros(20_003).unwrap());
    through_a_graph(stream, |stream| {
        let first_three = Options::default().left_length(lefts.slice(3..4)?);
        sets_into(stream, &lefts, &rights, Intersection, &mut common, &mut count, first_three)?;
        keys(stream, &lefts, &rights, &mut merged, first_three.right_length(&count))
    });
    assert_eq!((common.to_vec().unwrap(), count.to_vec().unwrap()), (vec![1], vec![2]));
    assert_eq!(merged.to_vec().unwrap()[..7], [0, 1, 1, 2, 2, 0, 0]);
    let none = Options::default().left_length(&[0u32]).right_length(&[0u32]);
    assert!(sets(stream, &lefts, &rights, Union, none).unwrap().is_empty());

    let (mut merged, mut triples) = ([0; 3], [[0; 3]; 3]);
    let (left, right) = ((&[1, 3], &[*b"one", *b"six"]), (&[2], &[*b"two"]));
    pairs(stream, left, right, (&mut merged, &mut triples), Order::Ascending).unwrap();
    assert_eq!(triples, [*b"one", *b"two", *b"six"]);
    assert_eq!(
        refusal(stream, keys(stream, &[1], &[2], &mut merged, Order::Ascending)),
        "merged_keys has length 3, but must have length 2"
    );
}

/// Sorts segments of these lengths, which start after three keys, and checks every call on them.
#[track_caller]
fn check_segments<K: Sample>(stream: &Stream, key: impl Fn(u32) -> K, lengths: &[[usize; 2]]) {
    let options = Options::new(Order::Descending);
    let compare = |a: &K, b: &K| compare_keys(options.order, options.float_order, *a, *b);
    let (mut inputs, mut offsets) = ([vec![key(0); 3], vec![key(1); 3]], [vec![3u32], vec![3]]);
    let (mut origins, mut rng) = (Vec::new(), fastrand::Rng::with_seed(1));
    for lengths in lengths {
        let first = origins.len();
        for side in 0..2 {
            let mut own = Vec::from_iter((0..lengths[side]).map(|_| key(rng.u32(..))));
            own.sort_by(compare);
            origins.extend((inputs[side].len()..).take(own.len()).map(|at| [side, at]));
            inputs[side].extend(own);
            offsets[side].push(inputs[side].len() as u32);
        }
        origins[first..].sort_by(|a, b| compare(&inputs[a[0]][a[1]], &inputs[b[0]][b[1]]));
    }
    inputs.iter_mut().for_each(|keys| keys.push(key(2)));
    let options = options.segments(Segments::offsets(&offsets[0]), Segments::offsets(&offsets[1]));
    let (len, case) = (inputs[0].len() + inputs[1].len(), (K::TYPE, lengths.len()));
    let [lefts, rights] = inputs.each_ref().map(|keys| Guarded::new(stream, keys, 1));
    let same_bits = |actual: Vec<K>, mut expected: Vec<K>| {
        expected.resize(len, Guarded::poison());
        cast_slice::<K, u8>(&actual) == cast_slice(&expected)
    };

    let values = [0, 1].map(|side| Vec::from_iter((0..inputs[side].len()).map(|at| [side, at])));
    let (mut merged, mut moved) = (Guarded::poisoned(stream, len, 1), vec![[0; 2]; len]);
    let (left, right) = ((lefts.view(), &values[0]), (rights.view(), &values[1]));
    pairs(stream, left, right, (merged.view_mut(), &mut moved), options).unwrap();
    assert!(moved[..origins.len()] == origins, "{case:?}");
    let expected = Vec::from_iter(origins.iter().map(|&[side, at]| inputs[side][at]));
    assert!(same_bits(merged.items(), expected.clone()), "{case:?}");
    let mut merged = Guarded::poisoned(stream, len, 0);
    keys(stream, lefts.view(), rights.view(), merged.view_mut(), options).unwrap();
    assert!(same_bits(merged.items(), expected), "{case:?}");

    for operation in [Union, Intersection, Difference, SymmetricDifference] {
        let (mut expected, mut ends) = (Vec::new(), vec![0]);
        for number in 0..lengths.len() {
            let range =
                |side: usize| offsets[side][number] as usize..offsets[side][number + 1] as usize;
            expected.extend(naive_set(
                [0, 1].map(|side| &inputs[side][range(side)]),
                operation,
                options,
            ));
            ends.push(expected.len() as u64);
        }
        let mut output = Guarded::poisoned(stream, len, 0);
        let mut found = Guarded::poisoned(stream, ends.len(), 1);
        sets_into(
            stream,
            lefts.view(),
            rights.view(),
            operation,
            output.view_mut(),
            found.view_mut(),
            options,
        )
        .unwrap();
        assert_same(&found.items(), &ends, (case, operation));
        assert!(same_bits(output.items(), expected), "{case:?} {operation:?}");
    }
}

fn lengths_up_to(most: usize, count: usize) -> Vec<[usize; 2]> {
    let mut rng = fastrand::Rng::with_seed(most as u64);
    Vec::from_iter((0..count).map(|_| [rng.usize(..=most), rng.usize(..=most)]))
}

fn ragged_segments(stream: &Stream) {
    let mixed =
        [lengths_up_to(1, 40_000), vec![[90_000, 70_000], [0, 9000]], lengths_up_to(900, 99)];
    for lengths in
        [mixed.concat(), lengths_up_to(9, 30_000), vec![[3967, 3968]; 9], vec![[8, 8]; 9000]]
    {
        check_segments(stream, |word| word % 5, &lengths);
        check_segments(stream, |word| word % 3000, &lengths);
    }
    let floats = tied_floats::<f64>(99, 1);
    check_segments(stream, |word| floats[word as usize % 99], &lengths_up_to(200, 200));
}

fn few_segments_and_refusals(stream: &Stream) {
    for lengths in [vec![], vec![[0, 0]; 3], vec![[2, 0], [0, 0], [0, 1]], lengths_up_to(90, 200)] {
        check_segments(stream, |word| word % 50, &lengths);
    }

    let (unsorted, numbers) = (below(40_000, 1000), Vec::from_iter(0..40_000u32));
    let rows = Pitched::dense(10_000, 2).unwrap();
    let [lefts, rights] =
        [0, 20_000].map(|at| (&unsorted[at..][..20_000], &numbers[at..][..20_000]));
    let (mut merged, mut moved, options) =
        (vec![0; 40_000], vec![0; 40_000], Options::default().segments(rows, rows));
    pairs(stream, lefts, rights, (&mut merged, &mut moved), options).unwrap();
    assert!(moved.iter().map(|&number| unsorted[number as usize]).eq(merged));
    moved.sort();
    assert!(moved == numbers);
    assert!(
        sets(stream, lefts.0, rights.0, Union, options)
            .unwrap()
            .to_vec()
            .unwrap()
            .iter()
            .all(|&key| key < 1000)
    );

    let (two, mut four) = (stream.upload(&[2u32, 1]).unwrap(), stream.zeros(4).unwrap());
    let (column, row) = (Pitched::dense(1, 2).unwrap(), Pitched::dense(2, 1).unwrap());
    through_a_graph(stream, |stream| {
        keys(stream, &two, &two, &mut four, Options::default().segments(column, column))
    });
    assert_eq!(four.to_vec().unwrap(), [2, 2, 1, 1]);
    let mut refused =
        |options: Options| refusal(stream, keys(stream, &two, &two, &mut four, options));
    let options = Options::default();
    assert_eq!(
        refused(options.segments(column, row)),
        "the segments number 2 on the left, but 1 on the right"
    );
    assert!(refused(options.segments(row, Segments::offsets(&[2u32, 1]))).contains("offsets fall"));
    assert!(refused(options.segments(row, row).left_length(&[1u32])).contains("with segments"));
    let padded = Pitched::new(1, 2, 2).unwrap();
    let result = keys(stream, &[1, 2, 3], &[1, 2], &mut [0; 5], options.segments(padded, column));
    assert!(refusal(stream, result).contains("cannot have padding"));
}

on_every_device! {
    of_ragged_segments: ragged_segments;
    small_with_segments: few_segments_and_refusals;
    of_every_length: every_length;
    of_every_type: every_type;
    small_with_unsorted_inputs: unsorted_inputs;
    small_with_lengths_graphs_and_refusals: lengths_graphs_and_refusals;
}
