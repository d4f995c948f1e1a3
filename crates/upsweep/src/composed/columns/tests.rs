use fastrand::Rng;

use super::*;
use crate::sort::Order;
use crate::testing::*;

/// All the rows, and the top few.
fn check(stream: &Stream, table: &[TestColumn], rows: usize) {
    let columns = Vec::from_iter(table.iter().map(TestColumn::column));
    let expected = Vec::from_iter(sorted_rows(table, rows).into_iter().map(|it| it as i64));
    for wanted in [rows, rows.min(10), rows / 100] {
        let mut indices = Guarded::<i64>::poisoned(stream, wanted, 1);
        sort_indices(stream, &columns, indices.view_mut(), Options::default()).unwrap();
        assert_same(&indices.items(), &expected[..wanted], &columns);
    }
}

fn of_any_tables(stream: &Stream, lengths: &[usize], rounds: usize) {
    let mut rng = Rng::with_seed(rounds as u64);
    for &rows in lengths.iter().cycle().take(rounds) {
        let count = [1, 2, 2, 3, 3, 5, MOST_COLUMNS][rng.usize(..7)];
        check(
            stream,
            &Vec::from_iter((0..count).map(|_| TestColumn::any(stream, rows, &mut rng))),
            rows,
        );
    }
}

fn with_strings(stream: &Stream) {
    let mut rng = Rng::with_seed(1);
    for (rows, order) in [(0, Order::Ascending), (700, Order::Ascending), (701, Order::Descending)]
    {
        let mut table =
            [TestColumn::of_strings(stream, rows, order), TestColumn::any(stream, rows, &mut rng)];
        check(stream, &table, rows);
        table.reverse();
        check(stream, &table, rows);
    }
}

fn captured_with_a_stored_length(stream: &Stream) {
    let wide = |seed| {
        TestColumn::of(
            stream,
            tied_floats::<f64>(9000, seed),
            Order::Descending,
            Default::default(),
        )
    };
    let (table, length, mut indices) = (
        [wide(1), wide(2)],
        stream.upload(&[5000u32]).unwrap(),
        Guarded::<u32>::poisoned(stream, 9000, 0),
    );
    let columns = table.each_ref().map(TestColumn::column);
    through_a_graph(stream, |stream| {
        sort_indices(stream, &columns, indices.view_mut(), Options::default().length(&length))
    });
    let mut expected = Vec::from_iter(sorted_rows(&table, 5000).into_iter().map(|it| it as u32));
    expected.resize(9000, Guarded::poison());
    assert_same(&indices.items(), &expected, ());
}

fn refusals(stream: &Stream) {
    let two = Column::new(&[1, 2]);
    for (columns, wanted, words) in [
        (&[][..], 0, "1 to 16"),
        (&[two; 17], 2, "1 to 16"),
        (&[two, Column::new(&[1.0])], 2, "must have length 2"),
        (&[two], 3, "there are 2 rows"),
        (&[Column::strings(b"ab", &[0u32, 3])], 1, "offsets"),
    ] {
        let message = refusal(
            stream,
            sort_indices(stream, columns, &mut vec![0u32; wanted], Options::default()),
        );
        assert!(message.contains(words), "{message}");
    }
}

on_every_device! {
    small_of_any_tables: |stream| of_any_tables(stream, &[0, 1, 2, 300, 2049], 20);
    of_long_tables: |stream| of_any_tables(stream, &[20_000, 140_000], 12);
    small_with_strings: with_strings;
    small_captured_with_a_stored_length: captured_with_a_stored_length;
    small_refusals: refusals;
}
