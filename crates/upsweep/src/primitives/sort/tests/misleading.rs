//! Keys of which a sample tells nothing true. It may cost time, but never change a result.

use super::*;

/// The places that `Sampler` of `quantiles.cuh` reads in a whole array, for a sample of any size.
fn sampled_places(len: usize) -> impl Iterator<Item = usize> {
    let hash = |key: u32, seed: u32| {
        let key = key ^ seed;
        let key = (key ^ key >> 16).wrapping_mul(0x85eb_ca6b);
        (key ^ key >> 13).wrapping_mul(0xc2b2_ae35)
    };
    [512, 1024, 2048, 4096].into_iter().flat_map(move |count: u32| {
        let part = (len << 16) / count as usize;
        (0..count).map(move |number| {
            let within = (hash(number, hash(len as u32, 0)) as usize * part) >> 32;
            (number as usize * part + within) >> 16
        })
    })
}

fn check(stream: &Stream, name: &str, keys: Vec<u64>) {
    let halves = keys.iter().map(|&key| (key >> 32 ^ key) as u32).collect();
    Case::<u32>::of(stream, halves, &name, Options::default()).keys().pairs::<u32>();
    Case::of(stream, keys, &name, Options::default()).keys().indices::<u32>();
}

fn planted_samples(stream: &Stream, len: usize) {
    type KeyAt = fn(usize) -> u64;
    let decoys: [(&str, KeyAt); 4] = [
        ("equal", |_| 5),
        ("even and narrow", |place| place as u64),
        ("uneven", |place| (place as u64).pow(3) >> 18),
        ("even and wide", |place| fastrand::Rng::with_seed(place as u64).u64(..)),
    ];
    for (name, decoy) in decoys {
        let mut keys = keys_of::<u64>(Shape::Letters, len);
        sampled_places(len).for_each(|place| keys[place] = decoy(place));
        check(stream, name, keys);
    }
}

fn periods_and_outliers(stream: &Stream) {
    let noise = random::<u64>(1 << 17, 3);
    for stride in [2, 256, 4096] {
        let periodic = (0..noise.len()).map(|index| noise[index % stride]);
        check(stream, "periodic", periodic.collect());
        let spiked = |(index, &key)| if index % stride == 0 { key } else { key % 1000 };
        check(stream, "an outlier in each stride", noise.iter().enumerate().map(spiked).collect());
    }
}

on_every_device! {
    small_planted_where_the_sample_falls: |stream: &Stream| planted_samples(stream, 30_001);
    planted_where_the_sample_falls: |stream: &Stream| planted_samples(stream, 300_001);
    with_periods_and_outliers: periods_and_outliers;
}
