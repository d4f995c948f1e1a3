//! TPC-H's third query on generated rows: two joins, a group-by, and the top 10 by two columns. It is
//! checked against a plain loop.
//!
//! ```sql
//! SELECT orders.key, SUM(cents * (1 - discount)) AS revenue, ordered
//! FROM customer JOIN orders ON customer.key = buyer JOIN lineitem ON orders.key = order_key
//! WHERE segment = :segment AND ordered < :day AND shipped > :day
//! GROUP BY orders.key, ordered ORDER BY revenue DESC, ordered LIMIT 10
//! ```

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use upsweep::columns::{self, Column};
use upsweep::expr::{Expr, func, select};
use upsweep::hash::Table;
use upsweep::random::{Engine, Generator};
use upsweep::scan::Direction::Forward;
use upsweep::sort::Order::Descending;
use upsweep::{Device, Op, Result, Stream, compact, group, map, unique};

const CUSTOMERS: usize = 150_000;
const ORDERS: usize = 1_500_000;
const LINES: usize = 6_000_000;
const SEGMENT: u32 = 1;
const DAY: u32 = 1169;

/// Each has its columns in the order of the names that take them apart below.
struct Tables {
    customers: [Vec<u32>; 2],
    orders: [Vec<u32>; 3],
    lines: [Vec<u32>; 4],
}

/// An order's key, its revenue in hundredths of a cent, and its day.
type Row = (u32, u64, u32);

fn generate(stream: &Stream) -> Result<Tables> {
    let mut generator = Generator::new(stream, Engine::Philox, 42)?;
    let mut column = |len: usize, range: Range<u32>| {
        let mut column = vec![0; len];
        generator.fill(stream, &mut column, range).map(|()| column)
    };
    let sparse = |numbers: Vec<u32>| Vec::from_iter(numbers.into_iter().map(|it| 4 * it + 1));
    let keys = |len: usize| sparse((0..len as u32).collect());
    Ok(Tables {
        customers: [keys(CUSTOMERS), column(CUSTOMERS, 0..5)?],
        orders: [
            keys(ORDERS),
            sparse(column(ORDERS, 0..CUSTOMERS as u32)?),
            column(ORDERS, 0..2406)?,
        ],
        lines: [
            sparse(column(LINES, 0..ORDERS as u32)?),
            column(LINES, 90_000..10_000_000)?,
            column(LINES, 0..11)?,
            column(LINES, 0..2526)?,
        ],
    })
}

fn query(stream: &Stream, tables: &Tables) -> Result<Vec<Row>> {
    let Tables {
        customers: [customer, segment],
        orders: [order, buyer, ordered],
        lines: [order_key, cents, discount, shipped],
    } = tables;

    // The orders that the segment's customers placed before the day.
    let in_segment = func(|key: Expr<u32>, segment: Expr<u32>| (key, segment.eq(SEGMENT)));
    let (mut buyers, mut is_theirs) = (stream.zeros(CUSTOMERS)?, stream.zeros(ORDERS)?);
    let count = compact::filter(stream, in_segment.of((customer, segment)), &mut buyers, Forward)?;
    unique::contains(stream, buyers.slice(..count)?, buyer, &mut is_theirs, Default::default())?;
    let wanted = func(|item: Expr<u32>, is_theirs: Expr<u8>, day: Expr<u32>| {
        (item, is_theirs.ne(0) & day.lt(DAY))
    });
    let (mut keys, mut days) = (vec![0; ORDERS], vec![0; ORDERS]);
    let count =
        compact::filter(stream, wanted.of((order, &is_theirs, ordered)), &mut keys, Forward)?;
    compact::filter(stream, wanted.of((ordered, &is_theirs, ordered)), &mut days, Forward)?;

    // Each line's order is its group. One more group takes the lines of all other orders.
    let table =
        Table::new(stream, &keys[..count], &Vec::from_iter(0..count as u32), Default::default())?;
    let (mut groups, mut paid, mut revenue) =
        (stream.zeros(LINES)?, stream.zeros(LINES)?, vec![0u64; count + 1]);
    table.lookup(stream, order_key, &mut groups, count as u32)?;
    let price = func(|cents: Expr<u32>, discount: Expr<u32>, day: Expr<u32>| {
        select(day.gt(DAY), cents * (100 - discount), 0)
    });
    map::evaluate(stream, price.of((cents, discount, shipped)), &mut paid, Default::default())?;
    group::reduce(stream, &groups, &paid, &mut revenue, Op::Add)?;

    let (by, mut top) = (
        [Column::new(&revenue[..count]).order(Descending), Column::new(&days[..count])],
        [0u64; 10],
    );
    columns::sort_indices(stream, &by, &mut top, Default::default())?;
    Ok(top.map(|row| row as usize).map(|row| (keys[row], revenue[row], days[row])).into())
}

fn by_a_plain_loop(tables: &Tables) -> Vec<Row> {
    let Tables {
        customers: [customer, segment],
        orders: [order, buyer, ordered],
        lines: [order_key, cents, discount, shipped],
    } = tables;
    let buyers: HashSet<_> =
        (0..CUSTOMERS).filter(|&it| segment[it] == SEGMENT).map(|it| customer[it]).collect();
    let wanted = (0..ORDERS).filter(|&it| ordered[it] < DAY && buyers.contains(&buyer[it]));
    let mut rows: HashMap<_, Row> =
        wanted.map(|it| (order[it], (order[it], 0, ordered[it]))).collect();
    for line in (0..LINES).filter(|&line| shipped[line] > DAY) {
        rows.entry(order_key[line])
            .and_modify(|row| row.1 += u64::from(cents[line] * (100 - discount[line])));
    }
    let mut rows = Vec::from_iter(rows.into_values());
    rows.sort_by_key(|&(key, revenue, day)| (Reverse(revenue), day, key));
    rows[..10].into()
}

fn main() -> Result<()> {
    let stream = Device::best().stream()?;
    let tables = generate(&stream)?;
    let top = query(&stream, &tables)?;
    assert_eq!(top, by_a_plain_loop(&tables), "the query differs from a plain loop's");
    top.iter().for_each(|(key, revenue, day)| {
        println!("order {key} of day {day}: {:.2}", *revenue as f64 / 1e4)
    });
    Ok(())
}
