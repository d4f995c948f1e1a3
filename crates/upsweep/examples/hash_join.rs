//! Joins orders to their customers and sums the revenue of each region, on the best device:
//!
//! ```sql
//! SELECT region, SUM(cents) FROM orders JOIN customers ON customer = id GROUP BY region
//! ```
//!
//! It then joins the other way, from a few customers to all their orders.

use std::collections::HashMap;

use upsweep::hash::{Lookup, MultiTable, Options, Span, Table};
use upsweep::random::{Bits, Engine, Generator};
use upsweep::scan::Direction::Forward;
use upsweep::{Device, Op, Result, Segments, Stream, compact, reduce, split};

const CUSTOMERS: u64 = 1 << 20;
const ORDERS: usize = 1 << 23;
const REGION_BITS: u32 = 3;
const REGIONS: usize = 1 << REGION_BITS;

struct Customers {
    ids: Vec<u64>,
    regions: Vec<u32>,
}

struct Orders {
    customers: Vec<u64>,
    cents: Vec<u64>,
}

/// A fifth of the orders are those of guests, who are not among the customers.
fn make_tables(stream: &Stream) -> Result<(Customers, Orders)> {
    let id = |number: u64| 7_000_000_000 + 1024 * number;
    let mut words = vec![0u32; 2 * ORDERS];
    Generator::new(stream, Engine::Philox, 42)?.fill(stream, &mut words, Bits)?;
    let (who, how_much) = words.split_at(ORDERS);
    let customers = Customers {
        ids: (0..CUSTOMERS).map(id).collect(),
        regions: (0..CUSTOMERS).map(|number| number.isqrt() as u32 % REGIONS as u32).collect(),
    };
    let orders = Orders {
        customers: who.iter().map(|&word| id(u64::from(word) % (CUSTOMERS * 5 / 4))).collect(),
        cents: how_much.iter().map(|&word| u64::from(word % 20_000)).collect(),
    };
    Ok((customers, orders))
}

fn revenue_by_region(stream: &Stream, customers: &Customers, orders: &Orders) -> Result<Vec<u64>> {
    let table = Table::new(stream, &customers.ids, &customers.regions, Options::default())?;
    let (mut regions, mut matched) = (stream.zeros(ORDERS)?, stream.zeros::<u8>(ORDERS)?);
    table.lookup(stream, &orders.customers, &mut regions, Lookup::new(0).found(&mut matched))?;

    let (mut joined_regions, mut joined_cents) = (stream.zeros(ORDERS)?, stream.zeros(ORDERS)?);
    let rows = compact::by_flags(stream, &regions, &matched, &mut joined_regions, Forward)?;
    compact::by_flags(stream, &orders.cents, &matched, &mut joined_cents, Forward)?;

    let (mut cents, mut offsets) = (stream.zeros(rows)?, stream.zeros::<u32>(REGIONS + 1)?);
    split::pairs(
        stream,
        joined_regions.slice(..rows)?,
        joined_cents.slice(..rows)?,
        regions.slice_mut(..rows)?,
        &mut cents,
        &mut offsets,
        0..REGION_BITS,
    )?;
    let mut revenue = vec![0; REGIONS];
    reduce::each(stream, &cents, Segments::offsets(&offsets), &mut revenue, Op::Add)?;
    Ok(revenue)
}

fn orders_of(stream: &Stream, ids: &[u64], orders: &Orders) -> Result<Vec<Vec<u64>>> {
    let table = MultiTable::new(stream, &orders.customers, &orders.cents, Options::default())?;
    let mut spans = vec![Span::EMPTY; ids.len()];
    table.lookup(stream, ids, &mut spans, Span::EMPTY)?;
    spans.iter().map(|span| table.values().slice(span.range())?.to_vec()).collect()
}

fn main() -> Result<()> {
    let stream = Device::best().stream()?;
    let (customers, orders) = make_tables(&stream)?;
    let rows = || orders.customers.iter().zip(orders.cents.iter().copied());

    let revenue = revenue_by_region(&stream, &customers, &orders)?;
    let region_of: HashMap<_, _> = customers.ids.iter().zip(&customers.regions).collect();
    let mut expected = vec![0; REGIONS];
    for (&&region, cents) in rows().filter_map(|(id, cents)| Some((region_of.get(id)?, cents))) {
        expected[region as usize] += cents;
    }
    assert_eq!(revenue, expected, "the join differs from a plain loop's");
    println!("{}", stream.device().name());
    for (region, cents) in revenue.iter().enumerate() {
        println!("region {region}: {}.{:02}", cents / 100, cents % 100);
    }

    let ids = &customers.ids[..3];
    for (id, cents) in ids.iter().zip(orders_of(&stream, ids, &orders)?) {
        assert!(rows().filter(|row| row.0 == id).map(|row| row.1).eq(cents.iter().copied()));
        println!("customer {id}: {cents:?}");
    }
    Ok(())
}
