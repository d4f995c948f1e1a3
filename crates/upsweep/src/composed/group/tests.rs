use fastrand::Rng;

use super::*;
use crate::sort::FloatOrder;
use crate::testing::*;
use crate::{Op, bf16, f16};

#[derive(Clone, Copy, Debug)]
enum Spread {
    Even,
    /// Nine tenths in one group.
    Dominant,
    /// As the words of a text.
    Skewed,
    Sorted,
}

fn indices(spread: Spread, len: usize, groups: usize) -> Vec<i64> {
    let mut rng = Rng::with_seed(len as u64);
    let index = |place: usize| match spread {
        Spread::Dominant if rng.usize(..10) > 0 => groups / 2,
        Spread::Even | Spread::Dominant => rng.usize(..groups),
        Spread::Skewed => ((groups as f64).powf(rng.f64()) as usize - 1).min(groups - 1),
        Spread::Sorted => place * groups / len,
    };
    (0..len).map(index).map(|it| it as i64).collect()
}

fn lists(indices: &[i64], groups: usize) -> Vec<Vec<usize>> {
    let mut lists = vec![Vec::new(); groups];
    indices.iter().enumerate().for_each(|(row, &index)| lists[index as usize].push(row));
    lists
}

/// The definition: each column of each group, reduced as an array by itself.
fn expected<T: Sample, U: Computed>(
    lists: &[Vec<usize>],
    values: &[T],
    before: &[U],
    options: Options,
) -> Vec<U> {
    let result = |(place, &before): (usize, &U)| {
        let (rows, column) = (&lists[place / options.width], place % options.width);
        let items = Vec::from_iter(rows.iter().map(|row| values[row * options.width + column]));
        reduced(options.reduction, &items, rows, options.onto_output.then_some(before))
    };
    before.iter().enumerate().map(result).collect()
}

/// By the indices, and by a grouping of them.
fn check<T: Sample, U: Computed>(
    stream: &Stream,
    (spread, len, groups): (Spread, usize, usize),
    options: Options,
    op: Op,
) {
    let (indices, values) =
        (indices(spread, len, groups), fold_items::<T>(op, len * options.width, 1));
    let before = fold_items::<U>(op, groups * options.width, 2);
    let expected = expected(&lists(&indices, groups), &values, &before, options);
    let (indices, values) =
        (Guarded::new(stream, &indices, 1), Guarded::new(stream, &values, len % 2));
    let grouping = Grouping::new(stream, indices.view(), groups).unwrap();
    for by in [Groups::from(indices.view()), Groups::from(&grouping)] {
        let mut output = Guarded::new(stream, &before, 0);
        reduce(stream, by, values.view(), output.view_mut(), options).unwrap();
        assert_same(&output.items(), &expected, (spread, len, groups, options));
    }
}

fn of_every_kind<T: Sample, U: Computed>(stream: &Stream) {
    for (number, (reduction, op)) in every_reduction::<U>().into_iter().enumerate() {
        for (round, (groups, width)) in [(5, 1), (700, 1), (40, 8)].into_iter().enumerate() {
            let onto_output = matches!(reduction, Reduction::Op(_)) && (number + round) % 2 == 1;
            check::<T, U>(
                stream,
                (Spread::Skewed, 3000, groups),
                Options { reduction, width, onto_output },
                op,
            );
        }
    }
}

fn of_every_spread(stream: &Stream, cases: &[(usize, usize, usize)]) {
    for (number, &(len, groups, width)) in cases.iter().enumerate() {
        for spread in [Spread::Even, Spread::Dominant, Spread::Skewed, Spread::Sorted] {
            let sums =
                Options { onto_output: number % 2 == 1, ..Options::new(Op::Add).width(width) };
            check::<f32, f32>(stream, (spread, len, groups), sums, Op::Add);
        }
        let (dominant, variance) =
            ((Spread::Dominant, len, groups), Reduction::Variance { correction: 0 });
        check::<f32, f32>(stream, dominant, Options::new(variance).width(width), Op::Add);
        check::<f32, u64>(
            stream,
            dominant,
            Options::new(Reduction::ArgMin(FloatOrder::NanLast)).width(width),
            Op::Min,
        );
    }
}

/// One group of each length, on both sides of every chunk and hand, starting anywhere among the others.
fn of_every_length(stream: &Stream) {
    let lengths = boundary_lengths(14);
    let mut indices = Vec::from_iter(
        (0..).zip(&lengths).flat_map(|(group, &len)| std::iter::repeat_n(group, len)),
    );
    Rng::with_seed(3).shuffle(&mut indices);
    let values = fold_items::<f64>(Op::Add, indices.len(), 4);
    for groups in [lengths.len(), 100_000] {
        let mut sums = vec![1.0f64; groups];
        let expected = expected(&lists(&indices, groups), &values, &sums, Op::Add.into());
        reduce(stream, &indices, &values, &mut sums, Op::Add).unwrap();
        assert_same(&sums, &expected, groups);
    }
}

fn counts(stream: &Stream, len: usize) {
    for spread in [Spread::Even, Spread::Dominant, Spread::Skewed] {
        let (indices, groups) = (indices(spread, len, 20_000), 20_000);
        let expected = Vec::from_iter(lists(&indices, groups).iter().map(|list| list.len() as u64));
        let grouping = Grouping::new(stream, &indices, groups).unwrap();
        for by in [Groups::from(&indices), Groups::from(&grouping)] {
            let mut counts = Guarded::<u64>::poisoned(stream, groups, 1);
            count(stream, by, counts.view_mut()).unwrap();
            assert_same(&counts.items(), &expected, spread);
        }
    }
}

fn captured_with_a_stored_length(stream: &Stream) {
    let (indices, values) =
        (indices(Spread::Skewed, 30_000, 200), fold_items::<f32>(Op::Add, 30_000, 5));
    let narrow = stream.upload(&Vec::from_iter(indices.iter().map(|&it| it as u8))).unwrap();
    let (items, length) = (stream.upload(&values).unwrap(), stream.upload(&[20_001u64]).unwrap());
    let [mut order, mut offsets] = [30_000, 301].map(|len| stream.zeros::<u32>(len).unwrap());
    let [mut sums, mut means] = [300; 2].map(|len| stream.zeros::<f32>(len).unwrap());
    through_a_graph(stream, |stream| {
        let by = Groups::first_indices(&narrow, &length);
        reduce(stream, by, &items, &mut sums, Op::Add)?;
        arrange(stream, by, &mut order, &mut offsets)?;
        reduce(stream, Groups::arranged(&order, &offsets), &items, &mut means, Reduction::Mean)
    });
    for (output, reduction) in [(sums, Op::Add.into()), (means, Reduction::Mean)] {
        let expected =
            expected(&lists(&indices[..20_001], 300), &values, &[0.0; 300], reduction.into());
        assert_same(&output.to_vec().unwrap(), &expected, reduction);
    }
}

fn bad_input(stream: &Stream) {
    let refuses = |result: Result<()>, words: &str| {
        let message = refusal(stream, result);
        assert!(message.contains(words), "{message}");
    };
    let (values, mut sums) = (vec![1.0f32; 5000], vec![0.0f32; 300]);
    for (len, bad) in [(5000, -1), (5000, 300), (9, 1 << 32), (9, i64::MIN)] {
        let mut indices = indices(Spread::Even, len, 300);
        indices[7] = bad;
        refuses(
            reduce(stream, &indices, &values[..len], &mut sums, Op::Add),
            "an index is negative",
        );
    }
    refuses(reduce(stream, &[-1i8], &values[..1], &mut sums, Op::Add), "an index is negative");
    for bad in [0, 299_999] {
        let mut indices = vec![1u8; 300_000];
        indices[bad] = 6;
        refuses(
            reduce(stream, &indices, &indices, &mut sums[..6], Op::Add),
            "an index is negative",
        );
    }
    let order = Vec::from_iter(0..5000u32);
    refuses(
        reduce(stream, Groups::arranged(&order, &[0, 5000]), &values[1..], &mut sums[..1], Op::Add),
        "an order",
    );
    for offsets in [[0, 5000, 0, 5000], [0, 1, 2, u32::MAX]] {
        refuses(
            reduce(stream, Groups::arranged(&order, &offsets), &values, &mut sums[..3], Op::Add),
            "offsets fall",
        );
        refuses(count(stream, Groups::arranged(&order, &offsets), &mut [0u32; 3]), "offsets fall");
    }
    refuses(reduce(stream, &[0u8; 2], &values[..3], &mut sums, Op::Add), "must have length 2");
    refuses(
        reduce(stream, &[0u8], &values[..1], &mut sums, Options::new(Op::Add).width(0)),
        "width 0",
    );
    refuses(
        reduce(
            stream,
            &[0u8],
            &values[..1],
            &mut sums,
            Options::new(Reduction::Mean).onto_output(),
        ),
        "needs an Op",
    );
    refuses(reduce(stream, &[0u8], &values[..1], &mut sums[..0], Op::Add), "an index is negative");
}

on_every_device! {
    small_of_f32: of_every_kind::<f32, f32>;
    of_f64: of_every_kind::<f64, f64>;
    of_bf16: of_every_kind::<bf16, bf16>;
    of_f16_as_f64: of_every_kind::<f16, f64>;
    of_u8: of_every_kind::<u8, u8>;
    of_i16_as_i64: of_every_kind::<i16, i64>;
    of_u32_as_f32: of_every_kind::<u32, f32>;
    small_of_every_spread: |stream| of_every_spread(stream, &[(0, 3, 1), (1, 1, 1), (9000, 9000, 1), (700, 6, 3), (300, 9, 132)]);
    of_long_groups: |stream| of_every_spread(stream, &[(400_001, 6, 1), (700_000, 40, 1), (300_000, 20_000, 1), (70_000, 50, 4), (600, 7, 1027)]);
    with_every_length: of_every_length;
    small_counts: |stream| counts(stream, 5000);
    many_counts: |stream| counts(stream, 1_000_000);
    small_captured_with_a_stored_length: captured_with_a_stored_length;
    small_bad_input: bad_input;
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_casts_first_where_a_pack_lacks_the_types() {
    of_every_kind::<i16, f32>(&packed_gpu_stream());
}
