//! Sorts of each row, against the standard library's sort on rayon's chunks.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use upsweep::Pitched;
use upsweep::sort::{self, Options};

use super::{Cpu, random_bits};
use crate::case::{Case, Peer, Race, Target, length_name};
use crate::timing::{median, wall_clock};

const LENGTH: usize = 1 << 24;

pub fn cases() -> Vec<Case<Cpu>> {
    let case = |width| {
        let name = format!("segmented sort u32 rows of {width} {}", length_name(LENGTH));
        Case::race(name, Target::None, move |cpu| race(cpu, width))
    };
    [4, 32, 1024, 131_072].map(case).into()
}

fn race(cpu: &Cpu, width: usize) -> Result<Race> {
    let unsorted = random_bits::<u32>(LENGTH);
    let options = Options::default().segments(Pitched::new(width, LENGTH / width, width)?);
    let (mut keys, mut expected) = (unsorted.clone(), unsorted.clone());
    let our_seconds = median(|| {
        keys.copy_from_slice(&unsorted);
        wall_clock(|| sort::keys(&cpu.stream, &mut keys, options))
    })?;
    let seconds = median(|| {
        expected.copy_from_slice(&unsorted);
        wall_clock(|| {
            expected.par_chunks_mut(width).for_each(<[u32]>::sort_unstable);
            Ok(())
        })
    })?;
    ensure!(keys == expected, "the keys differ from the standard library's");
    Ok(Race {
        our_seconds,
        peer: Peer { name: "rayon and std".into(), seconds },
        floor_seconds: None,
    })
}
