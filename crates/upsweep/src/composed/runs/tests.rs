use super::*;
use crate::reduce;
use crate::sort::{FloatOrder, Order};
use crate::testing::*;
use crate::{Custom, Op, Segments};

/// Keys in runs of up to `longest`, and those runs' offsets.
fn runs_of<K: Element>(len: usize, longest: usize) -> (Vec<K>, Vec<u32>) {
    let (mut rng, mut keys, mut offsets) =
        (fastrand::Rng::with_seed(len as u64), Vec::new(), vec![0]);
    while keys.len() < len {
        // Neighbours differ in one bit, the highest.
        let bits = (offsets.len() as u64 % 2) << (8 * size_of::<K>() - 1)
            | (offsets.len() / 2 % 100 + 1) as u64;
        let key = bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<K>()]);
        keys.resize(len.min(keys.len() + rng.usize(1..=longest)), key);
        offsets.push(keys.len() as u32);
    }
    (keys, offsets)
}

/// The first of `results` that fit, and then poison.
fn fitted<T: Pod>(results: impl Iterator<Item = T>, room: usize) -> Vec<T> {
    results.chain(std::iter::repeat(Guarded::poison())).take(room).collect()
}

fn check<K: Sample>(stream: &Stream, len: usize, longest: usize, room_of: fn(usize) -> usize) {
    let (keys, offsets) = runs_of::<K>(len, longest);
    let (runs, input, case) =
        (offsets.len() - 1, Guarded::new(stream, &keys, longest % 2), (len, longest));
    let room = room_of(runs);
    let expected_keys = fitted(offsets[..runs].iter().map(|&start| keys[start as usize]), room);
    let expected_lengths: Vec<u32> = offsets.windows(2).map(|run| run[1] - run[0]).collect();

    let (mut run_keys, mut lengths) =
        (Guarded::poisoned(stream, room, 1), Guarded::poisoned(stream, room, 3));
    assert_eq!(
        encode(stream, input.view(), run_keys.view_mut(), lengths.view_mut(), Options::default())
            .unwrap(),
        runs
    );
    assert_same(&run_keys.items(), &expected_keys, case);
    assert_same(&lengths.items(), &fitted(expected_lengths.iter().copied(), room), case);

    let values: Vec<f32> =
        random::<i16>(len, 2).into_iter().map(|word| f32::from(word) / 7.0).collect();
    let mut expected_sums = vec![0f32; runs];
    reduce::each(stream, &values, Segments::offsets(&offsets), &mut expected_sums, Op::Add)
        .unwrap();
    let (mut run_keys, mut sums) =
        (Guarded::poisoned(stream, room, 0), Guarded::poisoned(stream, room, 1));
    assert_eq!(
        reduce_by_key(stream, input.view(), &values, run_keys.view_mut(), sums.view_mut(), Op::Add)
            .unwrap(),
        runs
    );
    assert_same(&run_keys.items(), &expected_keys, case);
    assert_same(&sums.items(), &fitted(expected_sums.into_iter(), room), case);

    check_expand(stream, &expected_lengths, room_of(len));
}

fn check_expand<I: Index + Sample + From<u32>>(stream: &Stream, lengths: &[I], room: usize) {
    let length = |length: &I| crate::base::element::Scalar::new(*length).0 as u32;
    let pairs = || {
        lengths
            .iter()
            .zip(0..)
            .flat_map(|(own, item)| (0..length(own)).map(move |rank| [item, rank].map(I::from)))
    };
    let (mut items, mut ranks) =
        (Guarded::poisoned(stream, room, 1), Guarded::poisoned(stream, room, 0));
    assert_eq!(
        expand(stream, lengths, items.view_mut(), ranks.view_mut(), Options::default()).unwrap(),
        pairs().count()
    );
    assert_same(&items.items(), &fitted(pairs().map(|pair| pair[0]), room), room);
    assert_same(&ranks.items(), &fitted(pairs().map(|pair| pair[1]), room), room);
}

fn every_length(stream: &Stream) {
    for len in boundary_lengths(16) {
        check::<u32>(stream, len, [1, 5, 3000][len % 3], |runs| runs);
    }
    for longest in [1, 2, 6, 41, 100_000] {
        check::<u8>(stream, 2_100_001, longest, |runs| runs + 9);
        check::<i16>(stream, 70_001, longest, |_| 0);
        check::<f32>(stream, 2_200_001, longest, |runs| runs - 1);
        check::<u64>(stream, 70_001, longest, |runs| runs / 2);
    }
    let mostly_empty: Vec<u64> =
        (0..90_000).map(|item| if item % 9001 == 7 { 20_000 } else { 0 }).collect();
    check_expand(stream, &mostly_empty, 200_003);
}

fn captured_with_a_stored_length(stream: &Stream) {
    const LAST: &str = "using Item = unsigned long long;
        struct Function { Item operator()(Item a, Item b) const { return b ? b : a; } };";
    // SAFETY: the snippet reads only its operands.
    let last =
        unsafe { Custom::new(|a: u64, b: u64| if b != 0 { b } else { a }).with_cuda(LAST, ()) };
    let (keys, values) = (
        stream.upload(&[4u32, 4, 7, 7, 7, 1]).unwrap(),
        stream.upload(&[1, 2, 3, 0, 5, 6]).unwrap(),
    );
    let (mut run_keys, mut totals) = (stream.zeros(3).unwrap(), stream.zeros::<u64>(3).unwrap());
    let (mut count, mut pairs) = (stream.zeros::<u32>(1).unwrap(), stream.zeros(1).unwrap());
    let (mut items, mut ranks) = (stream.zeros(6).unwrap(), stream.zeros(6).unwrap());
    through_a_graph(stream, |stream| {
        let options = reduce::Options::new(Op::custom(&last, 0)).length(keys.slice(..1)?);
        reduce_by_key_into(
            stream,
            &keys,
            &values,
            &mut run_keys,
            &mut totals,
            &mut count,
            options,
        )?;
        expand_into(
            stream,
            &totals,
            &mut items,
            &mut ranks,
            &mut pairs,
            Options::default().length(&count),
        )
    });
    assert_eq!(
        (run_keys.to_vec().unwrap(), totals.to_vec().unwrap()),
        (vec![4, 7, 0], vec![2, 3, 0])
    );
    assert_eq!(
        (pairs.to_vec().unwrap(), items.to_vec().unwrap()),
        (vec![5], vec![0, 0, 1, 1, 1, 0])
    );
}

fn every_path(stream: &Stream) {
    check::<u32>(stream, 0, 1, |_| 2);
    check::<u32>(stream, 20_001, 9, |runs| runs - 3);
    // Items so wide that a thread has few, with keys that are aligned.
    const ADD: &str = "struct Item { unsigned words[24]; };
        struct Function { Item operator()(Item a, Item b) const { a.words[0] += b.words[0]; return a; } };";
    let add = Custom::new(|mut a: [u32; 24], b: [u32; 24]| {
        a[0] += b[0];
        a
    });
    // SAFETY: the snippet reads only its operands.
    let add = unsafe { add.with_cuda(ADD, ()) };
    let ((keys, offsets), one) =
        (runs_of::<u64>(1000, 7), std::array::from_fn(|word| u32::from(word == 0)));
    let (mut run_keys, mut totals) = (vec![0; offsets.len() - 1], vec![one; offsets.len() - 1]);
    reduce_by_key(
        stream,
        &keys,
        &vec![one; 1000],
        &mut run_keys,
        &mut totals,
        Op::custom(&add, [0; 24]),
    )
    .unwrap();
    assert!(totals.iter().map(|total| total[0]).eq(offsets.windows(2).map(|run| run[1] - run[0])));
    let wraps = expand(stream, &[u32::MAX, 2, 1], &mut [0; 9], &mut [0; 9], Options::default());
    assert_eq!(
        refusal(stream, wraps),
        "a length is negative, or the lengths add up to more than their type holds"
    );
}

fn with_ties<K: Sample>(stream: &Stream) {
    let mut keys = tied_floats::<K>(30_011, 3);
    // Runs of ties that span many threads and tiles.
    keys[5000..].sort_by(|&a, &b| compare_keys(Order::Ascending, FloatOrder::NanLast, a, b));
    let bytes = |keys: &[K]| bytemuck::cast_slice::<K, u8>(keys).to_vec();
    for (floats, spare) in
        [(FloatOrder::NanGreatest, 3), (FloatOrder::NanLast, -999), (FloatOrder::Total, 0)]
    {
        let runs = || keys.chunk_by(|&a, &b| compare_keys(Order::Ascending, floats, a, b).is_eq());
        let room = runs().count().saturating_add_signed(spare);
        let expected = (
            runs().count(),
            bytes(&fitted(runs().map(|run| run[0]), room)),
            fitted(runs().map(|run| run.len() as u32), room),
        );
        let outputs = || (Guarded::poisoned(stream, room, 0), Guarded::poisoned(stream, room, 0));

        let ((mut firsts, mut lengths), options) =
            (outputs(), Options::default().float_order(floats));
        let count = encode(stream, &keys, firsts.view_mut(), lengths.view_mut(), options).unwrap();
        assert!((count, bytes(&firsts.items()), lengths.items()) == expected, "{floats:?}");

        let ((mut firsts, mut sums), ones) = (outputs(), vec![1u32; keys.len()]);
        let options = ReduceOptions::from(Op::Add).float_order(floats);
        let count =
            reduce_by_key(stream, &keys, &ones, firsts.view_mut(), sums.view_mut(), options);
        assert!((count.unwrap(), bytes(&firsts.items()), sums.items()) == expected, "{floats:?}");
    }
}

on_every_device! {
    small_of_tied_bf16: with_ties::<crate::bf16>;
    small_of_tied_f32: with_ties::<f32>;
    small_of_tied_f64: with_ties::<f64>;
    of_every_length: every_length;
    small_on_every_path: every_path;
    small_captured_with_a_stored_length: captured_with_a_stored_length;
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_huge_runs() {
    let (stream, len) = (gpu_stream(false), (1 << 32) + (1 << 22));
    let keys = repeat_on_device(&stream, &[vec![1u8; 1 << 21], vec![2; 1 << 21]].concat(), len);
    let (mut run_keys, mut sums) = (vec![0; len >> 21], vec![0u32; len >> 21]);
    assert_eq!(
        reduce_by_key(&stream, &keys, &keys, &mut run_keys, &mut sums, Op::Add).unwrap(),
        len >> 21
    );
    assert!(
        run_keys.chunks(2).all(|pair| pair == [1, 2])
            && sums.chunks(2).all(|pair| pair == [1 << 21, 1 << 22])
    );
}
