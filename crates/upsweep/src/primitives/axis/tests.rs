use fastrand::Rng;

use super::*;
use crate::sort::FloatOrder;
use crate::testing::*;
use crate::{bf16, f16};

/// Where each item lies, with the last axis running fastest.
fn places(layout: &Layout) -> Vec<usize> {
    let axes = layout.shape().iter().zip(layout.strides());
    let places = axes.fold(vec![layout.origin()], |places, (&len, &stride)| {
        places
            .iter()
            .flat_map(|place| (0..len as isize).map(move |index| place + index * stride))
            .collect()
    });
    places.into_iter().map(|place| place as usize).collect()
}

/// The places of each line along `axis`.
fn lines(layout: &Layout, axis: usize) -> Vec<Vec<usize>> {
    let others = (0..layout.shape().len()).filter(|&other| other != axis);
    let places = places(&layout.permuted(&Vec::from_iter(others.chain([axis]))).unwrap());
    let len = layout.shape()[axis];
    (0..layout.reduced(axis).len()).map(|line| places[line * len..][..len].to_vec()).collect()
}

/// Axes in any order, some with gaps or backward. An input's may repeat an item.
fn any_layout(shape: &[usize], is_input: bool, rng: &mut Rng) -> Layout {
    let (mut axes, mut strides, mut span) =
        (Vec::from_iter(0..shape.len()), vec![0; shape.len()], 1);
    rng.shuffle(&mut axes);
    for axis in axes {
        let stride = span + [0, 0, 0, 1, 4][rng.usize(..5)];
        strides[axis] = stride * [1, 1, 1, 1, -1, isize::from(!is_input)][rng.usize(..6)];
        span = stride * shape[axis].max(1) as isize;
    }
    Layout::strided(shape, &strides).unwrap()
}

fn any_shape(most_items: usize, rng: &mut Rng) -> Vec<usize> {
    loop {
        let lens = [0, 1, 2, 3, 4, 4, 5, 8, 12, 17, 32, 33, 64, 100, 257, 1000, 1028, 8200];
        let shape = Vec::from_iter((0..rng.usize(1..5)).map(|_| lens[rng.usize(..lens.len())]));
        if shape.iter().map(|&len| len.max(1)).product::<usize>() <= most_items {
            return shape;
        }
    }
}

fn check_reduce<T: Sample, U: Computed>(
    stream: &Stream,
    layout: &Layout,
    axis: usize,
    reduction: Reduction,
    items: &[T],
    shift: usize,
) {
    let (lines, steps) = (lines(layout, axis), Vec::from_iter(0..layout.shape()[axis]));
    let of_line = |line: &Vec<usize>| {
        reduced(reduction, &Vec::from_iter(line.iter().map(|&it| items[it])), &steps, None)
    };
    let (input, mut output) =
        (Guarded::new(stream, items, shift), Guarded::<U>::poisoned(stream, lines.len(), shift));
    reduce(stream, (input.view(), layout), axis, output.view_mut(), reduction).unwrap();
    assert_same(
        &output.items(),
        &Vec::from_iter(lines.iter().map(of_line)),
        (layout, axis, reduction),
    );
}

/// The `kind` picks the direction, the prefix and whether there is an initial value.
fn check_scan<T: Sample, U: Computed>(
    stream: &Stream,
    [from, to]: [&Layout; 2],
    axis: usize,
    op: Op,
    kind: usize,
) {
    let (items, initial) =
        (fold_items::<T>(op, from.span(), 5), (kind & 4 != 0).then(|| U::from_f64(3.0)));
    let (backward, is_exclusive) = (kind & 1 != 0, kind & 2 != 0);
    let seed = initial.map(U::converted).or(is_exclusive.then(|| U::In::of_nothing(op)));
    let mut expected = vec![Guarded::<U>::poison(); to.span()];
    for (mut sources, mut targets) in lines(from, axis).into_iter().zip(lines(to, axis)) {
        if backward {
            [&mut sources, &mut targets].into_iter().for_each(|line| line.reverse());
        }
        let values = Vec::from_iter(sources.iter().map(|&it| U::converted(items[it])));
        let results = seed.filter(|_| is_exclusive).into_iter().chain(prefixes(op, seed, &values));
        targets.iter().zip(results).for_each(|(&place, value)| expected[place] = U::rounded(value));
    }
    let options = ScanOptions {
        op,
        initial,
        direction: if backward { Direction::Backward } else { Direction::Forward },
    };
    let (input, mut output) =
        (Guarded::new(stream, &items, kind / 8), Guarded::<U>::poisoned(stream, to.span(), 0));
    match is_exclusive {
        true => {
            exclusive(stream, (input.view(), from), axis, (output.view_mut(), to), options).unwrap()
        }
        false => {
            inclusive(stream, (input.view(), from), axis, (output.view_mut(), to), options).unwrap()
        }
    }
    assert_same(&output.items(), &expected, (from, to, axis, op, kind));
}

/// Each reduction and scan along a long axis, a short one and rows.
fn of_every_kind<T: Sample, U: Computed>(stream: &Stream) {
    for (kind, (reduction, op)) in every_reduction::<U>().into_iter().enumerate() {
        for (shape, axis) in [([1100, 12], 0), ([3, 501], 0), ([9, 300], 1), ([5, 1040], 1)] {
            let layout = Layout::dense(&shape).unwrap();
            check_reduce::<T, U>(
                stream,
                &layout,
                axis,
                reduction,
                &fold_items(op, layout.len(), 1),
                0,
            );
            if let Reduction::Op(op) = reduction {
                check_scan::<T, U>(stream, [&layout; 2], axis, op, (kind + shape[0]) % 8);
            }
        }
    }
}

fn of_any_layouts(stream: &Stream, rounds: usize, most_items: usize) {
    let mut rng = Rng::with_seed(most_items as u64);
    for round in 0..rounds {
        let shape = any_shape(most_items, &mut rng);
        let [from, to] = [true, false].map(|is_input| any_layout(&shape, is_input, &mut rng));
        let (axis, to) = (
            rng.usize(..shape.len()),
            if round % 3 == 0 { Layout::dense(&shape).unwrap() } else { to },
        );
        let from = if round % 2 == 0 { to } else { from };
        let reduction = [Op::Add.into(), Reduction::Variance { correction: 0 }][rng.usize(..2)];
        check_reduce::<f32, f32>(
            stream,
            &from,
            axis,
            reduction,
            &fold_items(Op::Add, from.span(), 2),
            round % 5 / 4,
        );
        let argmin = Reduction::ArgMin(FLOAT_ORDERS[round % FLOAT_ORDERS.len()]);
        check_reduce::<f32, i64>(stream, &from, axis, argmin, &tied_floats(from.span(), 3), 0);
        check_scan::<f32, f32>(stream, [&from, &to], axis, Op::Add, rng.usize(..10));
    }
}

fn of_long_axes(stream: &Stream) {
    for (shape, axis) in [
        (&[200_003, 4][..], 0),
        (&[150_001, 3], 0),
        (&[3, 150_001], 1),
        (&[4100, 72], 0),
        (&[2, 40_000, 5], 1),
        (&[70, 2500], 0),
    ] {
        let layout = Layout::dense(shape).unwrap();
        let items = fold_items::<f32>(Op::Add, layout.len(), 4);
        check_reduce::<_, f32>(
            stream,
            &layout,
            axis,
            Reduction::Variance { correction: 1 },
            &items,
            0,
        );
        check_reduce::<_, u32>(
            stream,
            &layout,
            axis,
            Reduction::ArgMax(FloatOrder::NanLast),
            &items,
            0,
        );
        check_scan::<f32, f32>(stream, [&layout; 2], axis, Op::Add, shape[0] % 8);
        check_scan::<bf16, bf16>(stream, [&layout; 2], axis, Op::Add, 2);
    }
}

fn check_copy<T: Pod + PartialEq>(stream: &Stream, [from, to]: [&Layout; 2], shift: usize) {
    let (items, mut expected) =
        (random::<T>(from.span(), 6), vec![Guarded::<T>::poison(); to.span()]);
    places(from).into_iter().zip(places(to)).for_each(|(from, to)| expected[to] = items[from]);
    let (input, mut output) =
        (Guarded::new(stream, &items, shift), Guarded::poisoned(stream, to.span(), 0));
    copy(stream, (input.view(), from), (output.view_mut(), to)).unwrap();
    assert!(output.items() == expected, "{} bytes from {from:?} to {to:?}", size_of::<T>());
}

fn copies(stream: &Stream, rounds: usize, most_items: usize) {
    let checks = [
        check_copy::<u8>,
        check_copy::<u16>,
        check_copy::<u32>,
        check_copy::<u64>,
        check_copy::<u128>,
        check_copy::<[u16; 3]>,
    ];
    let mut rng = Rng::with_seed(7);
    for (round, check) in checks.iter().cycle().take(rounds).enumerate() {
        let shape = any_shape(most_items, &mut rng);
        let [from, to] = [true, false].map(|is_input| any_layout(&shape, is_input, &mut rng));
        check(stream, [&from, &to], round % 5 / 4);
        let [rows, columns] = [[130, 67], [3, 2100], [2100, 2]][round / checks.len() % 3];
        check(
            stream,
            [
                &Layout::dense(&[rows, columns]).unwrap().transposed(),
                &Layout::dense(&[columns, rows]).unwrap(),
            ],
            0,
        );
    }
}

fn in_place_and_captured(stream: &Stream) {
    let (layout, items) =
        (Layout::dense(&[3000, 8]).unwrap(), fold_items::<f32>(Op::Add, 24_000, 8));
    let (input, mut sums) = (stream.upload(&items).unwrap(), stream.zeros::<f32>(24_000).unwrap());
    let (mut columns, mut totals) =
        (stream.zeros::<f32>(24_000).unwrap(), stream.zeros::<f32>(8).unwrap());
    through_a_graph(stream, |stream| {
        copy(stream, (&input, &layout), (&mut sums, &layout))?;
        inclusive_in_place(stream, (&mut sums, &layout), 0, Op::Add)?;
        transpose(stream, &sums, [3000, 8], &mut columns)?;
        reduce(stream, (&input, &layout), 0, &mut totals, Op::Add)
    });
    for (lane, column) in columns.to_vec().unwrap().chunks(3000).enumerate() {
        let mut row = Vec::from_iter(items.iter().copied().skip(lane).step_by(8));
        crate::scan::inclusive_in_place(stream, &mut row, Op::Add).unwrap();
        assert_same(column, &row, lane);
        assert_eq!(totals.to_vec().unwrap()[lane], row[2999]);
    }
}

fn a_variance_survives_a_large_mean(stream: &Stream) {
    let (items, mut variance) =
        (Vec::from_iter((0..4096).map(|it| 1e6 + (it % 2) as f32)), [0.0f32]);
    let layout = Layout::dense(&[4096]).unwrap();
    reduce(stream, (&items, &layout), 0, &mut variance, Reduction::Variance { correction: 0 })
        .unwrap();
    assert_eq!(variance, [0.25]);
}

fn refusals(stream: &Stream) {
    let (square, items, mut four) = (Layout::dense(&[2, 2]).unwrap(), [1i32; 4], [0i32; 4]);
    let refuses = |result: Result<()>, words: &str| {
        let message = refusal(stream, result);
        assert!(message.contains(words), "{message}");
    };
    refuses(reduce(stream, (&items, &square), 2, &mut four[..2], Op::Add), "axis is 2");
    refuses(reduce(stream, (&items[..3], &square), 0, &mut four[..2], Op::Add), "spans 4");
    refuses(reduce(stream, (&items, &square), 0, &mut four, Op::Add), "must have length 2");
    refuses(reduce(stream, (&items, &square), 0, &mut four[..2], Reduction::Mean), "f32 or f64");
    refuses(reduce(stream, (&[1f64; 4], &square), 0, &mut [0f32; 2], Op::Add), "must be f64");
    for strides in [[1, 1], [0, 1]] {
        refuses(
            copy(
                stream,
                (&items, &square),
                (&mut four, &Layout::strided(&[2, 2], &strides).unwrap()),
            ),
            "overlap",
        );
    }
    refuses(
        inclusive(
            stream,
            (&items, &square),
            0,
            (&mut four, &Layout::dense(&[4]).unwrap()),
            Op::Add,
        ),
        "shape",
    );
    refuses(Layout::dense(&[usize::MAX / 2, 0, 4]).map(drop), "overflows");
    refuses(Layout::dense(&[1; 17]).map(drop), "17 axes");
    refuses(square.permuted(&[0, 0]).map(drop), "once");
}

on_every_device! {
    small_of_f32: of_every_kind::<f32, f32>;
    of_f64: of_every_kind::<f64, f64>;
    of_f16: of_every_kind::<f16, f16>;
    of_bf16_as_f32: of_every_kind::<bf16, f32>;
    of_i8: of_every_kind::<i8, i8>;
    of_u16_as_u32: of_every_kind::<u16, u32>;
    of_i64: of_every_kind::<i64, i64>;
    of_i64_as_f32: of_every_kind::<i64, f32>;
    small_of_any_layouts: |stream| of_any_layouts(stream, 30, 10_000);
    of_many_layouts: |stream| of_any_layouts(stream, 150, 70_000);
    with_long_axes: of_long_axes;
    small_copies: |stream| copies(stream, 18, 5_000);
    many_copies: |stream| copies(stream, 120, 300_000);
    small_in_place_and_captured: in_place_and_captured;
    small_variance_with_a_large_mean: a_variance_survives_a_large_mean;
    small_refusals: refusals;
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_casts_first_where_a_pack_lacks_the_types() {
    of_every_kind::<i16, f32>(&packed_gpu_stream());
}
