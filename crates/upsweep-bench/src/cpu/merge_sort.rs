//! Stable sorts by a custom comparison, against rayon's `par_sort_by`.

use anyhow::{Result, ensure};
use bytemuck::Pod;
use rayon::prelude::*;
use upsweep::Custom;
use upsweep::sort::{self, Order};

use super::{Cpu, random_bits};
use crate::case::{Case, Peer, Race, Target};
use crate::timing::{median, wall_clock};

pub fn cases() -> Vec<Case<Cpu>> {
    vec![
        Case::race("merge sort u32 2^24", Target::ratio(1.0, 1.5), |cpu| {
            race(cpu, &random_bits::<u32>(1 << 24), |key| key)
        }),
        Case::race("merge sort 16-byte records 2^22", Target::None, |cpu| {
            let words = random_bits::<u32>(4 << 22);
            race(cpu, bytemuck::cast_slice(&words), |record: [u32; 4]| record[1])
        }),
    ]
}

fn race<T: Pod + PartialEq + Send>(
    cpu: &Cpu,
    unsorted: &[T],
    field: impl Fn(T) -> u32 + Copy + Send + Sync + 'static,
) -> Result<Race> {
    let less = Custom::new(move |left, right| field(left) < field(right));
    let (mut keys, mut expected) = (unsorted.to_vec(), unsorted.to_vec());
    let our_seconds = median(|| {
        keys.copy_from_slice(unsorted);
        wall_clock(|| sort::keys_by(&cpu.stream, &mut keys, &less, Order::Ascending))
    })?;
    let seconds = median(|| {
        expected.copy_from_slice(unsorted);
        wall_clock(|| {
            expected.par_sort_by(|&left, &right| field(left).cmp(&field(right)));
            Ok(())
        })
    })?;
    ensure!(keys == expected, "the keys differ from rayon's");
    Ok(Race {
        our_seconds,
        peer: Peer { name: "rayon, stable".into(), seconds },
        floor_seconds: None,
    })
}
