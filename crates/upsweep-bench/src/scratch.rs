//! The scratch memory that a large call leaves with its stream, on either device.

use anyhow::Result;
use upsweep::scan::Direction;
use upsweep::sort::Order;
use upsweep::{Element, Op, Stream, compact, reduce, scan, sort, split, text};

use crate::case::{Case, Limit, Outcome, Rig, length_name};
use crate::corpus::{self, Corpus};

const MIB: f64 = (1 << 20) as f64;
const TEXT_BYTES: usize = 1 << 24;
const STRINGS: usize = 1 << 22;

pub fn cases<R: Rig>() -> Vec<Case<R>> {
    let case = |name: &str, measure: fn(&R) -> Result<Outcome>| {
        Case::new(format!("scratch {name} {}", length_name(R::LARGE)), measure)
    };
    vec![
        case("scan f32", |rig| {
            let mut items = rig.uniform::<f32>(R::LARGE)?;
            let limit = 0.01 * mib::<R, f32>() + 1.0;
            scratch(rig, limit, |stream| scan::inclusive_in_place(stream, &mut items, Op::Add))
        }),
        case("reduce f32", |rig| {
            let items = rig.uniform::<f32>(R::LARGE)?;
            let limit = 0.01 * mib::<R, f32>() + 1.0;
            scratch(rig, limit, |stream| reduce::all(stream, &items, Op::Add).map(drop))
        }),
        case("segmented scan u8", |rig| {
            let (mut items, flags) = (rig.uniform::<u8>(R::LARGE)?, rig.uniform::<u8>(R::LARGE)?);
            let options = scan::Options::new(Op::Add).heads(&flags);
            scratch(rig, 0.01 * mib::<R, u8>() + 1.0, |stream| {
                scan::inclusive_in_place(stream, &mut items, options)
            })
        }),
        case("compact u32", |rig| {
            let (items, flags) = (rig.uniform::<u32>(R::LARGE)?, rig.uniform::<u8>(R::LARGE)?);
            let mut kept = rig.stream().zeros::<u32>(R::LARGE)?;
            scratch(rig, 0.01 * mib::<R, u32>() + 1.0, |stream| {
                compact::by_flags(stream, &items, &flags, &mut kept, Direction::Forward).map(drop)
            })
        }),
        case("sort u32", sort_keys::<R, u32>),
        case("sort u64", sort_keys::<R, u64>),
        case("pairs u32+u32", |rig| {
            let mut keys = rig.uniform::<u32>(R::LARGE)?;
            let mut values = rig.stream().zeros::<u32>(R::LARGE)?;
            scratch(rig, 1.15 * 2.0 * mib::<R, u32>() + 16.0, |stream| {
                sort::pairs(stream, &mut keys, &mut values, Order::Ascending)
            })
        }),
        case("argsort u32", |rig| {
            let keys = rig.uniform::<u32>(R::LARGE)?;
            let mut indices = rig.stream().zeros::<u32>(R::LARGE)?;
            scratch(rig, 2.15 * 2.0 * mib::<R, u32>(), |stream| {
                sort::indices(stream, &keys, &mut indices, Order::Ascending)
            })
        }),
        case("split u32 65536 buckets", |rig| {
            let (keys, mut output) = (rig.uniform::<u32>(R::LARGE)?, rig.stream().zeros(R::LARGE)?);
            let mut offsets = rig.stream().zeros::<u32>((1 << 16) + 1)?;
            scratch(rig, 1.15 * mib::<R, u32>() + 16.0, |stream| {
                split::keys(stream, &keys, &mut output, &mut offsets, 0..16)
            })
        }),
        Case::new(format!("scratch bwt {}", length_name(TEXT_BYTES)), |rig: &R| {
            let (bytes, mut output) = (rig.uniform::<u8>(TEXT_BYTES)?, vec![0; TEXT_BYTES]);
            scratch(rig, (32 * TEXT_BYTES) as f64 / MIB, |stream| {
                text::bwt(stream, &bytes, &mut output, text::BwtOrder::Rotations).map(drop)
            })
        }),
        Case::new(format!("scratch strings {}", length_name(STRINGS)), |rig| {
            let (Corpus { bytes, offsets }, mut order) =
                (Corpus::new(corpus::word, STRINGS), vec![0u32; STRINGS]);
            scratch(rig, (40 * STRINGS) as f64 / MIB, |stream| {
                sort::strings(stream, &bytes, &offsets, &mut order, Order::Ascending)
            })
        }),
    ]
}

fn sort_keys<R: Rig, K: Element>(rig: &R) -> Result<Outcome> {
    let mut keys = rig.uniform::<K>(R::LARGE)?;
    scratch(rig, 1.15 * mib::<R, K>() + 16.0, |stream| {
        sort::keys(stream, &mut keys, Order::Ascending)
    })
}

/// The size of a large array of `T`.
fn mib<R: Rig, T>() -> f64 {
    (R::LARGE * size_of::<T>()) as f64 / MIB
}

fn scratch(
    rig: &impl Rig,
    limit_mib: f64,
    call: impl FnOnce(&Stream) -> upsweep::Result<()>,
) -> Result<Outcome> {
    let stream = rig.stream();
    stream.trim_scratch()?;
    call(stream)?;
    stream.synchronize()?;
    let value = stream.scratch_bytes() as f64 / MIB;
    Ok(Outcome::Quantity { value, unit: "MiB", limit: Limit::AtMost(limit_mib) })
}
