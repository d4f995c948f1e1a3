//! A query over 10^8 rows, whose counts stay on the device until the result is read. Every device
//! prints the same.
//!
//! ```sql
//! SELECT store, SUM(cents) FROM sales WHERE cents >= 15000 GROUP BY store
//! ```

use upsweep::random::{Bits, Engine, Generator};
use upsweep::scan::Direction::Forward;
use upsweep::{Custom, Device, Op, Result, compact, map, reduce, runs, sort};

const ROWS: usize = 100_000_000;
const STORES: u32 = 1000;
const MOST_CENTS: u32 = 20_000;
const LEAST_CENTS: u32 = 15_000;

const REMAINDER: &str = "
    using Item = unsigned;
    using Output = unsigned;
    struct Function {
        unsigned divisor;
        Output operator()(Item word) const { return word % divisor; }
    };";

const AT_LEAST: &str = "
    using Item = unsigned;
    using Output = unsigned char;
    struct Function {
        unsigned least;
        Output operator()(Item cents) const { return cents >= least; }
    };";

fn main() -> Result<()> {
    let stream = Device::best().stream()?;
    let mut generator = Generator::new(&stream, Engine::Philox, 42)?;
    let mut column_below = |divisor: u32| {
        // SAFETY: the snippet reads only its item and its field, which have the Rust types.
        let remainder =
            unsafe { Custom::new(move |word: u32| word % divisor).with_cuda(REMAINDER, divisor) };
        let (mut words, mut column) = (stream.zeros(ROWS)?, stream.zeros(ROWS)?);
        generator.fill(&stream, &mut words, Bits)?;
        map::unary(&stream, &words, &remainder, &mut column, Default::default()).map(|()| column)
    };
    let (stores, cents) = (column_below(STORES)?, column_below(MOST_CENTS)?);

    // SAFETY: as above.
    let is_large = unsafe {
        Custom::new(|cents: u32| u8::from(cents >= LEAST_CENTS)).with_cuda(AT_LEAST, LEAST_CENTS)
    };
    let (mut wanted, mut kept) = (stream.zeros(ROWS)?, stream.zeros::<u32>(1)?);
    let (mut kept_stores, mut kept_cents) = (stream.zeros(ROWS)?, stream.zeros(ROWS)?);
    map::unary(&stream, &cents, &is_large, &mut wanted, Default::default())?;
    compact::by_flags_into(&stream, &stores, &wanted, &mut kept_stores, &mut kept, Forward)?;
    compact::by_flags_into(&stream, &cents, &wanted, &mut kept_cents, &mut kept, Forward)?;

    sort::pairs(
        &stream,
        &mut kept_stores,
        &mut kept_cents,
        sort::Options::default().length(&kept),
    )?;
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
