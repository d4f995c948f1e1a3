//! TPC-H's first query on generated rows, checked against a plain loop. Every device prints the same.
//!
//! ```sql
//! SELECT flag, status, SUM(quantity), SUM(cents), SUM(cents * (1 - discount)),
//!        SUM(cents * (1 - discount) * (1 + tax)), AVG(quantity), AVG(cents), AVG(discount), COUNT(*)
//! FROM lineitem WHERE shipped <= :day GROUP BY flag, status ORDER BY flag, status
//! ```

use std::ops::Range;

use upsweep::expr::{Expr, func, select};
use upsweep::group::{self, Grouping};
use upsweep::random::{Engine, Generator};
use upsweep::{Buffer, Device, Op, Reduction, Result, map};

const ROWS: usize = 6_000_000;
const LAST_DAY: u64 = 2436;
/// Three flags by two statuses. One more group takes the rows that ship too late.
const GROUPS: usize = 6;

fn main() -> Result<()> {
    let stream = Device::best().stream()?;
    let mut generator = Generator::new(&stream, Engine::Philox, 42)?;
    let mut column = |range: Range<u64>| {
        let mut column = stream.zeros(ROWS)?;
        generator.fill(&stream, &mut column, range).map(|()| column)
    };
    let (flag, status, shipped) = (column(0..3)?, column(0..2)?, column(0..2526)?);
    let (quantity, cents) = (column(1..51)?, column(90_000..10_000_000)?);
    // Both are percentages.
    let (discount, tax) = (column(0..11)?, column(0..9)?);

    let group_of = func(|flag: Expr<u64>, status: Expr<u64>, shipped: Expr<u64>| {
        select(shipped.le(LAST_DAY), flag * 2 + status, GROUPS as u64)
    });
    let prices = func(|cents: Expr<u64>, discount: Expr<u64>, tax: Expr<u64>| {
        (cents * (100 - discount), cents * (100 - discount) * (100 + tax))
    });
    let [mut groups, mut discounted, mut charged] =
        [stream.zeros(ROWS)?, stream.zeros(ROWS)?, stream.zeros(ROWS)?];
    map::evaluate(
        &stream,
        group_of.of((&flag, &status, &shipped)),
        &mut groups,
        Default::default(),
    )?;
    map::evaluate(
        &stream,
        prices.of((&cents, &discount, &tax)),
        (&mut discounted, &mut charged),
        Default::default(),
    )?;

    // The rows are sorted out once, for all eight aggregates.
    let grouping = Grouping::new(&stream, &groups, GROUPS + 1)?;
    let (mut sums, mut means, mut counts) =
        ([[0u64; GROUPS + 1]; 4], [[0f64; GROUPS + 1]; 3], [0u64; GROUPS + 1]);
    for (column, sums) in [&quantity, &cents, &discounted, &charged].into_iter().zip(&mut sums) {
        group::reduce(&stream, &grouping, column, sums, Op::Add)?;
    }
    for (column, means) in [&quantity, &cents, &discount].into_iter().zip(&mut means) {
        group::reduce(&stream, &grouping, column, means, Reduction::Mean)?;
    }
    group::count(&stream, &grouping, &mut counts)?;

    let expected = by_a_plain_loop([&flag, &status, &shipped, &quantity, &cents, &discount, &tax])?;
    for (group, [quantity, cents, discounted, charged, discount, count]) in
        expected.into_iter().enumerate()
    {
        let row = (sums.map(|it| it[group]), means.map(|it| it[group]), counts[group]);
        let means = [quantity, cents, discount].map(|sum| sum as f64 / count as f64);
        assert_eq!(row, ([quantity, cents, discounted, charged], means, count));
        println!("{} {} {row:.2?}", ["A", "N", "R"][group / 2], ["F", "O"][group % 2]);
    }
    Ok(())
}

fn by_a_plain_loop(columns: [&Buffer<u64>; 7]) -> Result<[[u64; 6]; GROUPS]> {
    let columns = columns.into_iter().map(Buffer::to_vec).collect::<Result<Vec<_>>>()?;
    let mut totals = [[0; 6]; GROUPS];
    for row in (0..ROWS).map(|row| std::array::from_fn(|column| columns[column][row])) {
        let [flag, status, shipped, quantity, cents, discount, tax] = row;
        if shipped <= LAST_DAY {
            let discounted = cents * (100 - discount);
            let terms = [quantity, cents, discounted, discounted * (100 + tax), discount, 1];
            totals[(flag * 2 + status) as usize]
                .iter_mut()
                .zip(terms)
                .for_each(|(total, term)| *total += term);
        }
    }
    Ok(totals)
}
