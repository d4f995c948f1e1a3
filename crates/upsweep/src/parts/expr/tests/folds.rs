//! A fused scan or reduction has the bits of one over the stored items, and an operator those of a
//! closure.

use std::fmt::Debug;

use bytemuck::Pod;

use super::*;
use crate::{Custom, Device, Operator, Segments};

/// Every scan and reduction of `len` items, whose input `make` gives anew for each call.
fn all_folds<'a, T: Pod, U: Pod, O: Operator<T, U>, I: Input<'a, T>>(
    stream: &Stream,
    len: usize,
    make: impl Fn() -> I,
    op: O,
) -> Vec<Vec<u8>> {
    let heads = Vec::from_iter(random::<u8>(len, 5).into_iter().map(|it| u8::from(it < 3)));
    let mut offsets =
        Vec::from_iter(random::<u32>(9, 6).into_iter().map(|it| it % (len as u32 + 1)));
    offsets.sort();
    let rows = [(4, 4), (5, 7), (3, 9), (100, 101), (len / 2, len / 2)]
        .map(|(width, pitch)| Pitched::new(width, len / pitch.max(1), pitch).unwrap().into());
    let segments = Vec::from_iter(rows.into_iter().chain([Segments::offsets(&offsets)]));

    let mut results = Vec::new();
    let mut run = |len, call: &dyn Fn(AnyViewMut) -> crate::Result<()>| {
        let mut output = Guarded::<U>::poisoned(stream, len, 1);
        call(AnyViewMut::new(output.view_mut())).unwrap();
        results.push(bytemuck::cast_slice(&output.items()).to_vec());
    };
    let (whole, count) = (scan::Options::new(op.erase()), [len as u64 / 2]);
    let scans = [whole, whole.length(&count), whole.heads(&heads)].into_iter();
    for (turn, options) in scans.chain(segments.iter().map(|&it| whole.segments(it))).enumerate() {
        for (direction, turn) in [(Direction::Forward, turn), (Direction::Backward, turn + 1)] {
            let prefix = [dynamic::Prefix::Inclusive, dynamic::Prefix::Exclusive][turn % 2];
            let options = options.direction(direction);
            run(len, &|output| match Resolved::new(make()) {
                Resolved::Stored(it) => {
                    dynamic::scan(stream, Some(AnyView::new(it)), output, prefix, options)
                }
                Resolved::Fused(it) => dynamic::scan_fused(stream, &it, output, prefix, options),
            });
        }
    }
    let whole = reduce::Options::new(op.erase());
    let reductions = [(None, whole), (None, whole.length(&count))].into_iter();
    for (segments, options) in reductions.chain(segments.iter().map(|&it| (Some(it), whole))) {
        run(segments.map_or(1, Segments::count), &|output| match Resolved::new(make()) {
            Resolved::Stored(it) => {
                dynamic::reduce(stream, AnyView::new(it), segments, output, options)
            }
            Resolved::Fused(it) => dynamic::reduce_fused(stream, &it, segments, output, options),
        });
    }
    results
}

#[track_caller]
fn assert_all_same(actual: &[Vec<u8>], expected: &[Vec<u8>], case: impl Debug) {
    let wrong = actual.iter().zip(expected).position(|(actual, expected)| actual != expected);
    assert_eq!(
        (wrong, actual.len()),
        (None, expected.len()),
        "the fold of this number, for {case:?}"
    );
}

/// The stored items go through the CPU, whose folds have tests of their own.
fn check_fused<I: Item, U: Pod>(stream: &Stream, input: Fused<I>, items: &[I::Stored], op: Op)
where
    Op: Operator<I::Stored, U>,
{
    let expected =
        all_folds::<_, U, _, _>(&Device::cpu().stream().unwrap(), items.len(), || items, op);
    let actual = all_folds::<_, U, _, _>(stream, items.len(), || input.clone(), op);
    assert_all_same(&actual, &expected, items.len());
}

fn float_sums(stream: &Stream) {
    let function = func(|x: Expr<f32>, y: Expr<f32>, shift: Expr<f32>| {
        (x - shift) * y + column::<u32>().cast::<f32>()
    });
    for (turn, len) in LENGTHS.into_iter().enumerate() {
        let (xs, ys, shifts) =
            (fractions(len, 1), fractions(len, 2), fractions(len.div_ceil(3), 3));
        let items =
            Vec::from_iter((0..len).map(|i| (xs[i] - shifts[i / 3]) * ys[i] + (i % 3) as f32));
        let xs = Guarded::new(stream, &xs, usize::from(turn == 6));
        let input = function.of((xs.view(), &ys, per_row(&shifts))).in_rows_of(3);
        check_fused::<_, f32>(stream, input, &items, Op::Add);
    }
}

fn widened(stream: &Stream) {
    let (is_low, as_half) = (func(|x: Expr<f32>| x.lt(0.3)), func(|x: Expr<f32>| x.cast::<bf16>()));
    let negated = func(|x: Expr<i16>| -x);
    for len in [33, 70_001] {
        let (xs, shorts) = (fractions(len, 1), random::<i16>(len, 2));
        let flags = Vec::from_iter(xs.iter().map(|&x| u8::from(x < 0.3)));
        check_fused::<_, u64>(stream, is_low.of(&xs), &flags, Op::Add);
        check_fused::<_, f64>(
            stream,
            as_half.of(&xs),
            &Vec::from_iter(xs.iter().copied().map(bf16::from_f32)),
            Op::Add,
        );
        check_fused::<_, i32>(
            stream,
            negated.of(&shorts),
            &Vec::from_iter(shorts.iter().map(|it| it.wrapping_neg())),
            Op::Min,
        );
    }
}

fn operators(stream: &Stream) {
    let then = func(|[a, b]: [Expr<f32>; 2], [c, d]: [Expr<f32>; 2]| [a * c, b * c + d]);
    let plain = Custom::new(|[a, b]: [f32; 2], [c, d]: [f32; 2]| [a * c, b * c + d]);
    let step = func(|x: Expr<f32>, y: Expr<f32>| [1.0 - x / 1024.0, y]);
    let cpu = Device::cpu().stream().unwrap();
    for len in [0, 1, 33, 1025, 70_001] {
        let (xs, ys) = (fractions(len, 1), fractions(len, 2));
        let steps = Vec::from_iter(xs.iter().zip(&ys).map(|(x, &y)| [1.0 - x / 1024.0, y]));
        let expected = all_folds(&cpu, len, || &steps, Op::custom(&plain, [1.0, 0.0]));
        assert_all_same(
            &all_folds(stream, len, || step.of((&xs, &ys)), then.operator([1.0, 0.0])),
            &expected,
            len,
        );
    }
}

fn stored_items_with_an_operator(stream: &Stream) {
    let modulus = 251;
    let add = func(|a: Expr<u8>, b: Expr<u8>| {
        ((a.cast::<u16>() + b.cast::<u16>()) % modulus).cast::<u8>()
    });
    let mut items = random::<u8>(50_000, 1);
    let sums = Vec::from_iter(items.iter().scan(0, |sum, &item| {
        *sum = (*sum + u16::from(item)) % modulus;
        Some(*sum as u8)
    }));
    assert_eq!(reduce::all(stream, &items, add.operator(0)).unwrap(), sums[sums.len() - 1]);
    scan::inclusive_in_place(stream, &mut items, add.operator(0)).unwrap();
    assert_eq!(items, sums);
}

/// An array of one value is no number, though the expression's item is one.
fn items_of_one_lane(stream: &Stream) {
    let (wrap, xor) =
        (func(|x: Expr<u8>| [x]), func(|[a]: [Expr<u8>; 1], [b]: [Expr<u8>; 1]| [a ^ b]));
    assert_eq!(reduce::all(stream, wrap.of(&[1, 3, 4]), xor.operator([0])).unwrap(), [6]);
}

fn rows_come_from_the_call(stream: &Stream) {
    let (place, mut sums) = (func(|| 10 * row::<u32>() + column::<u32>()), [0u32; 3]);
    reduce::each(stream, place.of(()), Pitched::new(2, 3, 5).unwrap(), &mut sums, Op::Add).unwrap();
    assert_eq!(sums, [1, 21, 41]);
}

/// Past the size at which a GPU's tiles grow.
fn long_inputs(stream: &Stream) {
    const LEN: usize = 2_200_003;
    let mut sums = stream.zeros::<u32>(LEN).unwrap();
    scan::exclusive(stream, func(|| 2 * index::<u32>() + 1).of(()), &mut sums, Op::Add).unwrap();
    let is_square =
        func(|sum: Expr<u32>| (index::<u32>(), sum.eq(index::<u32>() * index::<u32>())));
    let mut kept = vec![0; LEN];
    assert_eq!(
        compact::filter(stream, is_square.of(&sums), &mut kept, Direction::Forward).unwrap(),
        LEN
    );
    assert!(kept.into_iter().eq(0..LEN as u32));
}

on_every_device! {
    small_float_sums: float_sums;
    widened_folds: widened;
    operators_keep_the_brackets: operators;
    small_stored_items_with_an_operator: stored_items_with_an_operator;
    small_items_of_one_lane: items_of_one_lane;
    small_rows_come_from_the_call: rows_come_from_the_call;
    long_scans_and_filters: long_inputs;
}
