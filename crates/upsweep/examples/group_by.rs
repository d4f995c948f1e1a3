//! A query over 10^8 rows, whose counts stay on the device until the result is read. Every device
//! prints the same.
//!
//! ```sql
//! SELECT store, SUM(cents * (100 - discount) / 100) FROM sales
//! WHERE cents >= 15000 AND discount BETWEEN 5 AND 25 GROUP BY store
//! ```

use upsweep::expr::{Expr, InPlace, func};
use upsweep::random::{Bits, Engine, Generator};
use upsweep::scan::Direction::Forward;
use upsweep::{Device, Op, Result, compact, map, reduce, runs, sort};

const ROWS: usize = 100_000_000;
const STORES: u32 = 1000;

fn is_wanted(cents: Expr<u32>, discount: Expr<u32>) -> Expr<bool> {
    cents.ge(15_000) & discount.ge(5) & discount.le(25)
}

fn main() -> Result<()> {
    let stream = Device::best().stream()?;
    let mut generator = Generator::new(&stream, Engine::Philox, 42)?;
    let mut column_below = |bound: u32| {
        let (mut column, remainder) = (stream.zeros(ROWS)?, func(|word: Expr<u32>| word % bound));
        generator.fill(&stream, &mut column, Bits)?;
        map::evaluate(&stream, remainder.of(InPlace), &mut column, Default::default())
            .map(|()| column)
    };
    let (stores, cents, discounts) =
        (column_below(STORES)?, column_below(20_000)?, column_below(30)?);

    // Neither the condition nor the discounted prices are stored for the rows that are dropped.
    let store = func(|store: Expr<u32>, cents, discount| (store, is_wanted(cents, discount)));
    let paid = func(|cents: Expr<u32>, discount: Expr<u32>| {
        (cents * (100 - discount) / 100, is_wanted(cents, discount))
    });
    let (mut kept_stores, mut kept_cents) = (stream.zeros(ROWS)?, stream.zeros(ROWS)?);
    let mut kept = stream.zeros::<u32>(1)?;
    compact::filter_into(
        &stream,
        store.of((&stores, &cents, &discounts)),
        &mut kept_stores,
        &mut kept,
        Forward,
    )?;
    compact::filter_into(
        &stream,
        paid.of((&cents, &discounts)),
        &mut kept_cents,
        &mut kept,
        Forward,
    )?;

    let only_kept = sort::Options::default().length(&kept);
    sort::pairs(&stream, &mut kept_stores, &mut kept_cents, only_kept)?;
    let (mut groups, mut sums) = (vec![0; STORES as usize], vec![0u64; STORES as usize]);
    let sum = reduce::Options::new(Op::Add).length(&kept);
    let count =
        runs::reduce_by_key(&stream, &kept_stores, &kept_cents, &mut groups, &mut sums, sum)?;

    println!("{count} stores, {} cents", sums.iter().sum::<u64>());
    for (store, cents) in groups[..count].iter().zip(sums).step_by(200) {
        println!("store {store}: {cents}");
    }
    Ok(())
}
