use fastrand::Rng;

use super::*;
use crate::f16;
use crate::sort::{FloatOrder, Order};
use crate::testing::*;

/// The rows of each distinct key, among the first `rows`.
fn distinct(table: &[TestColumn], rows: usize) -> Vec<Vec<usize>> {
    sorted_rows(table, rows)
        .chunk_by(|&a, &b| compare_rows(table, a, b).is_eq())
        .map(Vec::from)
        .collect()
}

/// What an output of this length holds, if it was poisoned.
fn padded<T: Sample>(items: impl Iterator<Item = T>, len: usize) -> Vec<T> {
    items.chain(std::iter::repeat(Guarded::poison())).take(len).collect()
}

/// The outputs have `room`, and the stored length takes the first `taken` of the `rows`.
fn check(
    stream: &Stream,
    table: &[TestColumn],
    [rows, taken, room]: [usize; 3],
    is_captured: bool,
) {
    let (columns, groups) =
        (Vec::from_iter(table.iter().map(TestColumn::column)), distinct(table, taken));
    let (mut firsts, mut counts) =
        (Guarded::<u64>::poisoned(stream, room, 1), Guarded::<i32>::poisoned(stream, room, 0));
    let (mut inverse, mut count) =
        (Guarded::<i64>::poisoned(stream, rows, 1), Guarded::<u32>::poisoned(stream, 1, 0));
    let length = stream.upload(&[taken as u32]).unwrap();
    let mut call = |stream: &Stream| {
        let outputs = Outputs::default()
            .firsts(firsts.view_mut())
            .counts(counts.view_mut())
            .inverse(inverse.view_mut());
        find_into(stream, &columns, outputs, count.view_mut(), Options::default().length(&length))
    };
    if is_captured {
        through_a_graph(stream, call)
    } else {
        call(stream).unwrap()
    }

    let mut numbers = vec![Guarded::poison(); rows];
    (0..)
        .zip(&groups)
        .for_each(|(number, rows)| rows.iter().for_each(|&row| numbers[row] = number));
    assert_eq!(count.items(), [groups.len() as u32], "{columns:?}");
    assert_same(&firsts.items(), &padded(groups.iter().map(|it| it[0] as u64), room), &columns);
    assert_same(&counts.items(), &padded(groups.iter().map(|it| it.len() as i32), room), &columns);
    assert_same(&inverse.items(), &numbers, &columns);
}

fn of_any_tables(stream: &Stream, lengths: &[usize], rounds: usize) {
    let mut rng = Rng::with_seed(rounds as u64);
    for (round, &rows) in lengths.iter().cycle().take(rounds).enumerate() {
        let table =
            Vec::from_iter((0..1 + round % 3).map(|_| TestColumn::any(stream, rows, &mut rng)));
        let (taken, room) =
            ([rows, rows, rows / 2][rng.usize(..3)], [rows, rows + 1, 2][rng.usize(..3)]);
        check(stream, &table, [rows, taken, room], round % 4 == 0);
    }
    let table = [
        TestColumn::of_strings(stream, 500, Order::Descending),
        TestColumn::any(stream, 500, &mut rng),
    ];
    check(stream, &table[..1], [500; 3], false);
    check(stream, &table, [500; 3], false);
}

/// The keys and their counts alone, and which of `items` are among every third.
fn check_keys<K: Sample>(stream: &Stream, items: Vec<K>) {
    for order in [Order::Ascending, Order::Descending] {
        let table = [TestColumn::of(stream, items.clone(), order, FloatOrder::default())];
        let (groups, len) = (distinct(&table, items.len()), items.len());
        let (mut keys, mut counts) =
            (Guarded::<K>::poisoned(stream, len, 1), Guarded::<u32>::poisoned(stream, len, 0));
        let outputs = Outputs::default().keys(keys.view_mut()).counts(counts.view_mut());
        assert_eq!(
            find(stream, &[table[0].column()], outputs, Options::default()).unwrap(),
            groups.len()
        );
        let expected = padded(groups.iter().map(|rows| items[rows[0]]), len);
        assert!(
            bytemuck::cast_slice::<_, u8>(&keys.items()) == bytemuck::cast_slice(&expected),
            "{}",
            K::TYPE
        );
        assert_same(
            &counts.items(),
            &padded(groups.iter().map(|it| it.len() as u32), len),
            K::TYPE,
        );

        let members = if order == Order::Ascending { len / 3 } else { len.min(4) };
        let mut expected = vec![0; len];
        groups.iter().filter(|rows| rows[0] < members).flatten().for_each(|&row| expected[row] = 1);
        let mut flags = Guarded::<u8>::poisoned(stream, len, 1);
        contains(stream, &items[..members], &items, flags.view_mut(), Options::default()).unwrap();
        assert_same(&flags.items(), &expected, (K::TYPE, members));
    }
}

fn of_keys(stream: &Stream, len: usize) {
    let words = || random::<u64>(len, 1).into_iter();
    check_keys(stream, random::<i8>(len, 2));
    check_keys(stream, tied_floats::<f16>(len, 3));
    check_keys(stream, tied_floats::<f64>(len, 4));
    check_keys(stream, random::<u32>(len, 5));
    check_keys(stream, words().map(|it| (it >> 48 >> (it % 16)) as i64 - 9).collect());
    check_keys(
        stream,
        words().map(|it| (it % 300).wrapping_mul(0x9e37_79b9_7f4a_7c15) as i64).collect(),
    );
    check_keys(stream, vec![u64::MAX; len]);
}

/// An inverse that is too large for a GPU to scatter.
fn with_a_long_inverse(stream: &Stream) {
    let keys = Vec::from_iter(random::<u16>(1 << 23, 6).into_iter().map(|it| u32::from(it) << 12));
    let mut inverse = vec![0u64; keys.len()];
    let count = find(
        stream,
        &[Column::new(&keys)],
        Outputs::default().inverse(&mut inverse),
        Options::default(),
    );
    assert_eq!(count.unwrap(), 1 << 16);
    assert!(keys.iter().zip(inverse).all(|(&key, number)| u64::from(key >> 12) == number));
}

fn refusals(stream: &Stream) {
    let (two, mut keys, mut short) = (Column::new(&[1, 2]), [0; 2], [0u32]);
    let refuses = |columns: &[Column], outputs: Outputs, words: &str| {
        let message = refusal(stream, find(stream, columns, outputs, Options::default()));
        assert!(message.contains(words), "{message}");
    };
    refuses(&[two, two], Outputs::default().keys(&mut keys), "one column");
    refuses(&[two], Outputs::default().keys(&mut short), "like the column");
    refuses(&[two], Outputs::default().inverse(&mut short), "must have length 2");
}

on_every_device! {
    small_of_any_tables: |stream| of_any_tables(stream, &[0, 1, 2, 300, 2049], 30);
    of_long_tables: |stream| of_any_tables(stream, &[20_000, 270_000], 18);
    small_of_keys: |stream| [0, 2, 1000].into_iter().for_each(|len| of_keys(stream, len));
    of_many_keys: |stream| of_keys(stream, 270_000);
    small_refusals: refusals;
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_sorts_a_long_inverse_back() {
    with_a_long_inverse(&gpu_stream(false));
}
