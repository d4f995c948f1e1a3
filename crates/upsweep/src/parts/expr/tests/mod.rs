//! The typed surface, against plain Rust.

mod folds;
mod programs;

use super::*;
use crate::dynamic::expr::AnyArgument;
use crate::dynamic::{self, AnyView, AnyViewMut};
use crate::scan::Direction;
use crate::sort::Order;
use crate::testing::{Guarded, assert_same, on_every_device, random, refusal, through_a_graph};
use crate::{Op, Pitched, Stream, bf16, compact, f16, histogram, map, reduce, scan, sort, split};

/// Both sides of a group, a batch and a warp's share, and enough for several tiles and workers.
const LENGTHS: [usize; 8] = [0, 1, 31, 33, 512, 1025, 20_001, 150_000];

/// Floats from 0 to 1.
fn fractions(len: usize, seed: u64) -> Vec<f32> {
    random::<u16>(len, seed).into_iter().map(|bits| f32::from(bits) / 65536.0).collect()
}

fn maps_columns_to_several_outputs(stream: &Stream) {
    let function =
        func(|count: Expr<u8>, price: Expr<f32>, flag: Expr<bool>, [a, b]: [Expr<i64>; 2]| {
            let cost = 1.5 + count.cast::<f32>() * price;
            (select(flag, cost, -cost), [b, a ^ b, a / constant(7)], cost.gt(100.0) & !flag)
        });
    for (shift, len) in LENGTHS.into_iter().enumerate() {
        let (counts, prices, pairs) =
            (random::<u8>(len, 1), fractions(len, 2), random::<[i64; 2]>(len, 3));
        let flags = Vec::from_iter(counts.iter().map(|count| count % 3));
        let on_device = Guarded::new(stream, &prices, shift);
        let mut outputs =
            (Guarded::poisoned(stream, len, 1), Guarded::poisoned(stream, len, 0), vec![9; len]);
        let input = function.of((&counts, on_device.view(), &flags, &pairs));
        let views = (outputs.0.view_mut(), outputs.1.view_mut(), &mut outputs.2);
        map::evaluate(stream, input, views, Default::default()).unwrap();

        let (costs, triples) = (outputs.0.items(), outputs.1.items());
        for (i, &[a, b]) in pairs.iter().enumerate() {
            let (cost, flag) = (1.5 + f32::from(counts[i]) * prices[i], flags[i] != 0);
            let expected = (
                if flag { cost } else { -cost },
                [b, a ^ b, a / 7],
                u8::from(cost > 100.0 && !flag),
            );
            assert_eq!((costs[i], triples[i], outputs.2[i]), expected, "item {i} of {len}");
        }
    }
}

fn works_in_place_and_up_to_a_stored_length(stream: &Stream) {
    let swap = func(|(a, b): (Expr<u32>, Expr<u32>), step: Expr<u32>| (b, a + step));
    for len in LENGTHS {
        let (first, second, taken) = (random::<u32>(len, 1), random::<u32>(len, 2), len * 2 / 3);
        let (mut a, mut b, count) =
            (first.clone(), Guarded::new(stream, &second, 3), [taken as u32]);
        let options = map::Options::default().length(&count);
        map::evaluate(stream, swap.of((InPlace, scalar(&[5]))), (&mut a, b.view_mut()), options)
            .unwrap();
        assert_eq!(a, [&second[..taken], &first[taken..]].concat());
        let stepped = Vec::from_iter(first[..taken].iter().map(|item| item.wrapping_add(5)));
        assert_eq!(b.items(), [&stepped, &second[taken..]].concat());
    }
}

/// The builder turns these into chains of steps, so the scalar evaluator cannot judge them.
fn halves_and_bools_convert_as_in_rust(stream: &Stream) {
    let function = func(|x: Expr<f16>, y: Expr<f64>| {
        let scaled = x * y.cast() + f16::ONE;
        (scaled, x.cast::<bf16>(), x.cast::<i8>(), y.cast::<bool>().cast::<f16>(), x.ge(scaled))
    });
    let halves = random::<f16>(5000, 1);
    let doubles = Vec::from_iter(random::<i8>(5000, 2).into_iter().map(|it| f64::from(it) / 7.0));
    let mut out = (
        vec![f16::ZERO; 5000],
        vec![bf16::ZERO; 5000],
        vec![0; 5000],
        vec![f16::ZERO; 5000],
        vec![0; 5000],
    );
    let outputs = (&mut out.0, &mut out.1, &mut out.2, &mut out.3, &mut out.4);
    map::evaluate(stream, function.of((&halves, &doubles)), outputs, Default::default()).unwrap();
    for (i, (&x, &y)) in halves.iter().zip(&doubles).enumerate() {
        let scaled = x * f16::from_f32(y as f32) + f16::ONE;
        assert_same(&[out.0[i], out.3[i]], &[scaled, u8::from(y != 0.0).into()], (x, y));
        assert_same(&[out.1[i]], &[bf16::from_f32(x.into())], x);
        assert_eq!((out.2[i], out.4[i]), (x.to_f32() as i8, (x >= scaled).into()), "{x} {y}");
    }
}

fn filters(stream: &Stream) {
    let narrow = func(|x: Expr<f32>, y: Expr<f32>| (x * y, x.lt(y)));
    let wide = func(|x: Expr<f32>| ([index::<u64>(), row(), column()], x.lt(0.1)));
    for len in LENGTHS {
        let (xs, ys) = (fractions(len, 1), fractions(len, 2));
        for direction in [Direction::Forward, Direction::Backward] {
            let order = |i| if direction == Direction::Forward { i } else { len - 1 - i };
            let kept = (0..len).map(order).filter(|&i| xs[i] < ys[i]).map(|i| xs[i] * ys[i]);
            let (kept, mut output) = (Vec::from_iter(kept), Guarded::poisoned(stream, len / 3, 1));
            let count =
                compact::filter(stream, narrow.of((&xs, &ys)), output.view_mut(), direction)
                    .unwrap();
            let fitting = kept.len().min(len / 3);
            assert_eq!((count, &output.items()[..fitting]), (kept.len(), &kept[..fitting]));

            let places = (0..len)
                .map(order)
                .filter(|&i| xs[i] < 0.1)
                .map(|i| [i, i / 7, i % 7].map(|it| it as u64));
            let mut output = vec![[0; 3]; len];
            let count = compact::filter(stream, wide.of(&xs).in_rows_of(7), &mut output, direction)
                .unwrap();
            assert_eq!(output[..count], Vec::from_iter(places));
        }
    }
}

fn counts_bins_by_rows(stream: &Stream) {
    let bin = func(|x: Expr<f32>| row::<i32>() * 10 + (x * 10.0).cast::<i32>());
    for (len, width) in LENGTHS.into_iter().flat_map(|len| [(len, 50), (len, 100_000)]) {
        let (xs, mut counts) = (fractions(len, 1), vec![9u32; 10 * len.div_ceil(width)]);
        histogram::count(stream, bin.of(&xs).in_rows_of(width), &mut counts, Default::default())
            .unwrap();
        xs.iter().enumerate().for_each(|(i, x)| counts[i / width * 10 + (x * 10.0) as usize] -= 1);
        assert!(counts.iter().all(|&count| count == 0), "{len} items in rows of {width}");
    }
    let result = histogram::count(
        stream,
        bin.of(&[-0.5]).in_rows_of(1),
        &mut [0u32; 10],
        Default::default(),
    );
    assert!(refusal(stream, result).contains("a bin is negative"));
}

fn serves_as_predicate_bucket_and_key(stream: &Stream) {
    let (points, center) = (random::<[i16; 2]>(20_001, 1), 77);
    let distance =
        |[x, y]: [Expr<i16>; 2]| (x.cast::<i32>() - center).abs() + y.cast::<i32>().abs();
    let plain = |&[x, y]: &[i16; 2]| (i32::from(x) - center).abs() + i32::from(y).abs();

    let (is_near, mut output) = (func(|point| distance(point).lt(9000)), points.clone());
    let count =
        compact::by_predicate(stream, &points, &is_near, &mut output, Direction::Forward).unwrap();
    assert_eq!(
        output[..count],
        Vec::from_iter(points.iter().copied().filter(|it| plain(it) < 9000))
    );

    let (ring, mut expected) =
        (func(|point| (distance(point) / 7000).cast::<u32>()), points.clone());
    split::keys(stream, &points, &mut output, &mut [0u32; 11], &ring).unwrap();
    expected.sort_by_key(|point| plain(point) / 7000);
    assert_eq!(output, expected);

    let order =
        sort::sorted_indices::<u32, _>(stream, func(distance).of(&points), Order::Ascending)
            .unwrap();
    let mut expected = Vec::from_iter(0..points.len() as u32);
    expected.sort_by_key(|&index| plain(&points[index as usize]));
    assert_eq!(order.to_vec().unwrap(), expected);
}

fn a_graph_reads_its_scalars_at_each_replay(stream: &Stream) {
    let mut items = stream.upload(&[1u32, 2, 3]).unwrap();
    let [mut total, mut count] = [(); 2].map(|()| stream.zeros::<u32>(1).unwrap());
    let [mut sums, mut kept, mut order, mut counts] =
        [(); 4].map(|()| stream.zeros::<u32>(3).unwrap());
    let (square, add) = (func(|x: Expr<u32>| x * x), func(|x: Expr<u32>, y: Expr<u32>| x + y));
    let (odd, residue) = (func(|x: Expr<u32>| (x, (x & 1).eq(1))), func(|x: Expr<u32>| x % 3));
    through_a_graph(stream, |capture| {
        reduce::all_into(capture, square.of(&items), &mut total, Op::Add)?;
        map::evaluate(capture, add.of((InPlace, scalar(&total))), &mut items, Default::default())?;
        scan::inclusive(capture, residue.of(&items), &mut sums, Op::Add)?;
        compact::filter_into(capture, odd.of(&items), &mut kept, &mut count, Direction::Forward)?;
        sort::indices(capture, residue.of(&items), &mut order, Order::Ascending)?;
        histogram::count(capture, residue.of(&items), &mut counts, Default::default())
    });
    // The squares add up to 14, and then to 770.
    let results = [items, sums, kept, order, counts].map(|buffer| buffer.to_vec().unwrap());
    assert_eq!(results, [[785, 786, 787], [2, 2, 3], [785, 787, 0], [1, 2, 0], [1, 1, 1]]);
}

fn refuses_what_does_not_fit(stream: &Stream) {
    let add = func(|a: Expr<f32>, b: Expr<f32>| a + b);
    let sum = |input: Fused<Expr<f32>>| refusal(stream, reduce::all(stream, input, Op::Add));
    let (two, three) = ([0.0; 2], [0.0; 3]);
    assert_eq!(sum(add.of((&two, &three))), "input 1 has length 3, but must have length 2");
    assert_eq!(sum(add.of((&three, scalar(&two)))), "input 1 has length 2, but must have length 1");
    assert_eq!(
        sum(add.of((&three, per_row(&three))).in_rows_of(2)),
        "input 1 has length 3, but must have length 2"
    );
    assert!(sum(add.of((&three, per_row(&two)))).contains("uses rows, so it needs their width"));
    assert!(
        sum(add.of((InPlace, &two)))
            .starts_with("input 0 is in place, but this call has no output")
    );
    assert!(sum(func(|| index::<u32>().cast()).of(())).contains("needs a stated length"));
    assert!(
        sum(func(|x: Expr<f32>| (0..2000).fold(x, |x, _| x * x)).of(&two))
            .contains("at most 1024 values")
    );

    assert!(
        sum(func(|| index::<u32>().cast()).of(()).with_len(usize::MAX)).contains("the most is")
    );

    let mut leaked = None;
    func(|x: Expr<f32>| *leaked.insert(x));
    assert!(
        sum(func(|x: Expr<f32>| x + leaked.unwrap()).of(&two)).contains("from outside its closure")
    );

    let by_index = func(|_: Expr<f32>| index::<u32>().eq(0));
    let result = compact::by_predicate(stream, &two, &by_index, &mut [0.0; 2], Direction::Forward);
    assert!(refusal(stream, result).contains("uses the item's position"));

    let (input, mut output) = (AnyView::new(&[1i32, 2]), [0.0f32; 2]);
    let fused = add.any.of([AnyArgument::Array(input); 2]);
    let result =
        dynamic::evaluate(stream, &fused, [AnyViewMut::new(&mut output)], Default::default());
    assert_eq!(
        refusal(stream, result),
        "input 0 has type i32, but that must be f32, as in the expression"
    );
    let result = dynamic::map(
        stream,
        input,
        None,
        (&add.any).into(),
        AnyViewMut::new(&mut output),
        Default::default(),
    );
    assert_eq!(
        refusal(stream, result),
        "the function is from (f32, f32) to (f32), not from (i32) to (f32)"
    );
    let result = dynamic::sort_by(
        stream,
        AnyViewMut::new(&mut output),
        None,
        (&add.any).into(),
        Default::default(),
    );
    assert!(refusal(stream, result).contains("sort by a key"));
}

on_every_device! {
    small_maps_columns_to_several_outputs: maps_columns_to_several_outputs;
    small_works_in_place_and_up_to_a_stored_length: works_in_place_and_up_to_a_stored_length;
    small_halves_and_bools_convert_as_in_rust: halves_and_bools_convert_as_in_rust;
    small_filters: filters;
    small_counts_bins_by_rows: counts_bins_by_rows;
    small_serves_as_predicate_bucket_and_key: serves_as_predicate_bucket_and_key;
    small_a_graph_reads_its_scalars_at_each_replay: a_graph_reads_its_scalars_at_each_replay;
    small_refuses_what_does_not_fit: refuses_what_does_not_fit;
}

#[test]
fn a_closure_may_trace_another_or_panic() {
    let outer = func(|x: Expr<u8>| {
        let doubled = x + x;
        assert!(
            std::panic::catch_unwind(|| func(|_: Expr<f32>| -> Expr<f32> { panic!("inner") }))
                .is_err()
        );
        func(|y: Expr<f64>| y.exp());
        doubled + 1
    });
    let stream = crate::Device::cpu().stream().unwrap();
    assert_eq!(map::evaluated(&stream, outer.of(&[3])).unwrap().to_vec().unwrap(), [7]);
}

#[test]
fn only_a_constant_changes_the_kernel() {
    let printed = |parameter: f32, fixed: f32| {
        let function = func(|x: Expr<f32>| x * parameter + constant(fixed));
        upsweep_expr::cuda::function(function.any.compiled().checked())
    };
    assert_eq!(printed(1.0, 1.0), printed(2.0, 1.0));
    assert_ne!(printed(1.0, 1.0), printed(1.0, 2.0));
}
