//! String sorts: on every thread against rayon's stable sort, and on one against StringZilla.

use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;
use stringzilla::sz;
use upsweep::Stream;
use upsweep::sort::{self, Order};

use super::Cpu;
use crate::case::{Case, Peer, Race, Target, length_name};
use crate::corpus::{self, Corpus, Shape};
use crate::timing::{median, wall_clock};

pub fn cases() -> Vec<Case<Cpu>> {
    const TARGET: Target = Target::ratio(1.5, 3.0);
    let cases = |(name, shape, count): (&str, Shape, usize)| {
        let length = length_name(count);
        [
            Case::race(format!("strings {name} {length}"), TARGET, move |cpu| {
                against_rayon(cpu, &Corpus::new(shape, count), count)
            }),
            Case::race(format!("strings {name} one thread {length}"), TARGET, move |cpu| {
                against_stringzilla(cpu, &Corpus::new(shape, count), count)
            }),
        ]
    };
    [("words", corpus::word as Shape, 1 << 22), ("urls", corpus::url, 1 << 20)]
        .into_iter()
        .flat_map(cases)
        .collect()
}

/// The peer sorts slices, which it is given for free, so that a comparison reads no offsets.
fn against_rayon(cpu: &Cpu, corpus: &Corpus, count: usize) -> Result<Race> {
    let mut strings = Vec::new();
    let seconds = median(|| {
        strings.splice(.., (0..count).map(|index| (corpus.get(index), index)));
        wall_clock(|| {
            strings.par_sort_by(|a, b| a.0.cmp(b.0));
            Ok(())
        })
    })?;
    let our_seconds = time_and_check(&cpu.stream, corpus, strings.iter().map(|string| string.1))?;
    Ok(Race {
        our_seconds,
        peer: Peer { name: "rayon, stable".into(), seconds },
        floor_seconds: None,
    })
}

fn against_stringzilla(cpu: &Cpu, corpus: &Corpus, count: usize) -> Result<Race> {
    let mut order = vec![0; count];
    let seconds = median(|| {
        let mut result = Ok(());
        let seconds = wall_clock(|| {
            result = sz::argsort_by(|index| corpus.get(index), &mut order, Default::default());
            Ok(())
        });
        result.map_err(|status| anyhow!("StringZilla gave {status:?}")).and(seconds)
    })?;
    let our_seconds = time_and_check(&cpu.one_thread, corpus, order.into_iter())?;
    Ok(Race {
        our_seconds,
        peer: Peer { name: "StringZilla".into(), seconds },
        floor_seconds: None,
    })
}

fn time_and_check(
    stream: &Stream,
    corpus: &Corpus,
    expected: impl ExactSizeIterator<Item = usize>,
) -> Result<f64> {
    let mut order = vec![0u32; expected.len()];
    let seconds = median(|| {
        wall_clock(|| {
            sort::strings(stream, &corpus.bytes, &corpus.offsets, &mut order, Order::Ascending)
        })
    })?;
    ensure!(
        order.iter().map(|&index| index as usize).eq(expected),
        "the indices differ from the peer's"
    );
    Ok(seconds)
}
