use std::ops::Range;

use super::*;
use crate::testing::*;
use crate::{Pitched, bf16, f16};

#[track_caller]
fn check<F: Sample + Into<f64>>(stream: &Stream, items: &[F], bins: Bins, edges: &[f64]) {
    let last = edges.len() - 1;
    let mut expected = vec![0u64; last];
    for item in items.iter().map(|&item| item.into()) {
        if (edges[0]..=edges[last]).contains(&item) {
            expected[edges[..last].partition_point(|&edge| edge <= item) - 1] += 1;
        }
    }
    let (items, mut counts) = (Guarded::new(stream, items, 1), Guarded::poisoned(stream, last, 1));
    count_floats(stream, items.view(), bins, counts.view_mut(), Options::default()).unwrap();
    assert_same(&counts.items(), &expected, (F::TYPE, last));
}

/// With items at each edge, beside it, between the edges and outside them.
fn check_even<F: Sample + Into<f64>>(
    stream: &Stream,
    [first, last]: [f64; 2],
    bins: usize,
    more: usize,
) {
    let step = (last - first) / bins as f64;
    let exact = (0..bins).map(|number| number as f64 * step + first).chain([last]);
    let edges = Vec::from_iter(exact.map(|edge| F::from_f64(edge).into()));
    let nudges = [0.0, 1e-16, -1e-16, 1e-7, -1e-7, 1e-3, -1e-3, 8e-3, -8e-3];
    let near = edges.iter().flat_map(|edge| nudges.map(|nudge| edge + edge * nudge));
    let mut rng = fastrand::Rng::with_seed(1);
    let between = (0..more).map(|_| first + (last - first) * (1.2 * rng.f64() - 0.1));
    let mut items = Vec::from_iter(near.chain(between).map(F::from_f64));
    items.extend(tied_floats::<F>(100, 2));
    check(stream, &items, Bins::even(first..=last), &edges);
}

fn even_bins(stream: &Stream) {
    for (range, bins) in
        [([0.0, 1.0], 10), ([-3.3, 7.1], 1), ([-1e-6, 2e-5], 37), ([0.1, 900.7], 400)]
    {
        check_even::<f16>(stream, range, bins, 1000);
        check_even::<bf16>(stream, range, bins, 1000);
        check_even::<f32>(stream, range, bins, 70_001);
        check_even::<f64>(stream, range, bins, 1000);
    }
    for bins in [4095, 4096, 6143, 6144, 20_000] {
        check_even::<f32>(stream, [-1.0, 2.0], bins, 1000);
        check_even::<f64>(stream, [-1.0, 2.0], bins, 1000);
    }
}

fn given_edges_and_refusals(stream: &Stream) {
    let infinity = f64::INFINITY;
    let mut items = tied_floats::<f32>(9000, 3);
    items.extend([0.1, 0.3, 0.7, 0.7f32.next_up(), 1.0]);
    for edges in
        [&[-infinity, -1.0, 0.0, 0.0, 0.1, 1e30, infinity][..], &[0.1, 0.3, 0.7], &[1.0, 1.0]]
    {
        check(stream, &items, Bins::edges(edges), edges);
        let narrow = Vec::from_iter(edges.iter().map(|&edge| edge as f32));
        check(
            stream,
            &items,
            Bins::edges(&narrow),
            &Vec::from_iter(narrow.iter().map(|&edge| edge.into())),
        );
    }
    check(stream, &items, Bins::even(1.0..=1.0), &[0.5, 1.0, 1.5]);

    let (stored, mut counts) =
        (stream.upload(&[0.9, 0.1, 0.2]).unwrap(), stream.zeros::<u32>(2).unwrap());
    let two = stream.upload(&[2u32]).unwrap();
    through_a_graph(stream, |stream| {
        count_floats(
            stream,
            &stored,
            Bins::even(0.0..=1.0),
            &mut counts,
            Options::default().length(&two),
        )
    });
    assert_eq!(counts.to_vec().unwrap(), [1, 1]);

    let mut refused = |bins| {
        refusal(stream, count_floats(stream, &stored, bins, &mut counts, Options::default()))
    };
    assert!(refused(Bins::edges(&[0.0, 2.0, 1.0])).contains("edges fall"));
    assert!(refused(Bins::edges(&[0.0, 1.0, f64::NAN])).contains("edges fall"));
    assert_eq!(refused(Bins::edges(&[0.0, 1.0])), "edges has length 2, but must have length 3");
    assert!(refused(Bins::even(1.0..=0.0)).starts_with("the range from 1 to 0 must rise"));
    assert!(refused(Bins::even(0.0..=infinity)).ends_with("a finite width"));
}

/// Each segment's counts must be those that it has by itself.
#[track_caller]
fn check_segments(stream: &Stream, segments: Segments, ranges: &[Range<usize>], bins: usize) {
    let len = ranges.last().map_or(0, |range| range.end) + 5;
    let words = random::<u32>(len, 1).into_iter().map(|word| word as usize % (bins + 1));
    let (own_bins, mut expected) = (Vec::from_iter(words), vec![0u32; ranges.len() * bins]);
    for (counts, range) in expected.chunks_mut(bins).zip(ranges) {
        own_bins[range.clone()].iter().filter(|&&bin| bin < bins).for_each(|&bin| counts[bin] += 1);
    }
    let items =
        Guarded::new(stream, &Vec::from_iter(own_bins.iter().map(|&bin| bin as f32 + 0.5)), 1);
    let (mut counts, each) = (
        Guarded::poisoned(stream, expected.len(), 1),
        Bins::even(0.0..=bins as f64).in_each(segments),
    );
    count_floats(stream, items.view(), each, counts.view_mut(), Options::default()).unwrap();
    assert_same(&counts.items(), &expected, (ranges.len(), bins));
}

fn check_lengths(stream: &Stream, lengths: &[usize], bins: usize) {
    let mut offsets = vec![2u64];
    lengths.iter().for_each(|&len| offsets.push(offsets[offsets.len() - 1] + len as u64));
    let ranges = Vec::from_iter(offsets.windows(2).map(|pair| pair[0] as usize..pair[1] as usize));
    check_segments(stream, Segments::offsets(&offsets), &ranges, bins);
}

fn long_segments(stream: &Stream) {
    for bins in [3, 256, 1000, 20_000] {
        check_lengths(stream, &[5, 3_000_000, 0, 20_000, 17_000, 1, 2_000_000, 900], bins);
    }
}

fn rows_and_short_segments(stream: &Stream) {
    for bins in [1, 40, 7000] {
        check_lengths(stream, &Vec::from_iter((0..70).map(|number| number * number % 700)), bins);
    }
    check_lengths(stream, &[], 4);
    for (width, height, pitch) in [(7, 3000, 9), (0, 3, 0), (20_000, 1, 20_000)] {
        let ranges = Vec::from_iter((0..height).map(|row| row * pitch..row * pitch + width));
        check_segments(stream, Pitched::new(width, height, pitch).unwrap().into(), &ranges, 4);
    }
    let refused = |offsets: &[u32], counts: &mut [u32]| {
        let bins = Bins::even(0.0..=1.0).in_each(Segments::offsets(offsets));
        refusal(stream, count_floats(stream, &[0.5; 9], bins, counts, Options::default()))
    };
    assert!(refused(&[0, 5, 4], &mut [0; 2]).contains("offsets fall"));
    assert!(refused(&[0, 4, 5], &mut [0; 3]).ends_with("for each of 2 segments"));
}

on_every_device! {
    of_long_segments: long_segments;
    small_with_rows_and_segments: rows_and_short_segments;
    of_even_bins: even_bins;
    small_with_given_edges_and_refusals: given_edges_and_refusals;
}
