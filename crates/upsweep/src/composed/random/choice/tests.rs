use super::*;
use crate::random::Engine;
use crate::testing::*;
use crate::{Pitched, bf16, f16};

/// The documented choice, by a sort. Its sums must be exact.
fn naive(weights: &[f64], uniform: f64, options: ChoiceOptions) -> u32 {
    let mut kept = Vec::from_iter((0..weights.len()).filter(|&index| weights[index] > 0.0));
    let total = |kept: &[usize]| kept.iter().map(|&index| weights[index]).sum::<f64>();
    let first_past = |kept: &[usize], is_past: &dyn Fn(f64) -> bool| {
        let sums = kept
            .iter()
            .scan(0.0, |sum, &index| Some(*sum + weights[index]).inspect(|it| *sum = *it));
        sums.take_while(|&sum| !is_past(sum)).count().min(kept.len() - 1)
    };
    let (k, p) = (options.top_k.unwrap_or(usize::MAX), options.top_p.unwrap_or(1.0));
    if k < weights.len() || p < 1.0 {
        kept.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        kept.truncate(k);
        let wanted = p * total(&kept);
        kept.truncate(1 + first_past(&kept, &|sum| sum >= wanted));
        let lightest = weights[kept[kept.len() - 1]];
        kept.sort_by_key(|&index| (weights[index] == lightest, index));
    }
    let point = uniform * total(&kept);
    kept[first_past(&kept, &|sum| sum > point)] as u32
}

fn check<W: Sample + Into<f64>>(stream: &Stream, [width, height]: [usize; 2], most: u32) {
    let (rows, mut rng) =
        (Pitched::new(width, height, width + 1).unwrap(), fastrand::Rng::with_seed(1));
    let mut weight = |index: usize| match rng.u8(..4) {
        0 if index % (width + 1) != width / 2 => {
            if rng.bool() {
                0.0
            } else {
                -0.0
            }
        }
        _ => f64::from(1 + (rng.u32(..most) >> rng.u32(..8))) / 64.0,
    };
    let weights = Vec::from_iter((0..rows.span()).map(|index| W::from_f64(weight(index))));
    let mut uniforms = Vec::from_iter((0..height).map(|_| rng.f64()));
    uniforms[..2].copy_from_slice(&[0.0, 1.0]);
    let (stored, all) =
        (Guarded::new(stream, &weights, 1), ChoiceOptions::default().segments(rows));
    let exact = Vec::from_iter(weights.iter().map(|&weight| weight.into()));
    for options in
        [all, all.top_k(1), all.top_k(50), all.top_p(0.9), all.top_k(width - width / 9).top_p(0.5)]
    {
        let mut choices = Guarded::<u32>::poisoned(stream, height, 0);
        choose_with(stream, stored.view(), &uniforms, choices.view_mut(), options).unwrap();
        let expected =
            (0..height).map(|row| naive(&exact[rows.row(row).unwrap()], uniforms[row], options));
        assert_same(&choices.items(), &Vec::from_iter(expected), (W::TYPE, width, options));
    }
}

fn every_shape(stream: &Stream) {
    for shape in [[1, 3], [5, 200], [33, 50], [700, 20], [2049, 9], [40_000, 4]] {
        check::<f32>(stream, shape, 1 << 20);
        check::<bf16>(stream, shape, 3);
    }
    for shape in [[100, 20], [5000, 5]] {
        check::<f16>(stream, shape, 2000);
        check::<f64>(stream, shape, 1 << 30);
    }
}

fn extreme_weights_and_refusals(stream: &Stream) {
    check::<bf16>(stream, [3000, 3], 200);
    let all = ChoiceOptions::default();
    let choice = |weights: &[f64], uniform: f64, options| {
        let mut choice = [0u64];
        choose_with(stream, weights, &[uniform], &mut choice, options).map(|()| choice[0])
    };
    let least = f64::from_bits(1);
    assert_eq!(choice(&[0.0, least, 0.0, least], 0.5, all).unwrap(), 3);
    assert_eq!(choice(&[f64::MAX, f64::MAX, least, 0.0], 1.0, all.top_k(3)).unwrap(), 1);
    assert_eq!(choice(&[1.0, 9.0], 1.0, all.top_p(0.9)).unwrap(), 1);
    assert_eq!(choice(&[1.0, 1.0, 9.0], 0.9, all.length(&[2u32])).unwrap(), 1);

    let refused = |weights, uniform, options| refusal(stream, choice(weights, uniform, options));
    for weights in [&[1.0, -1.0], &[f64::NAN, 1.0], &[1.0, f64::INFINITY]] {
        assert!(refused(weights, 0.5, all).contains("negative, infinite or NaN: number 0"));
    }
    assert!(refused(&[0.0, -0.0], 0.5, all).contains("no weight above zero"));
    assert!(refused(&[], 0.5, all).contains("no weight above zero"));
    assert!(refused(&[1.0], f64::NAN, all).contains("does not lie from 0 to 1"));
    assert!(
        refused(&[1.0], 0.5, all.segments(Segments::offsets(&[0u32, 2]))).contains("offsets fall")
    );
    assert_eq!(refused(&[1.0], 0.5, all.top_k(0)), "top_k is 0, which leaves nothing to choose");
    assert_eq!(
        refused(&[1.0], 0.5, all.top_p(1.5)),
        "top_p is 1.5, but must be above 0 and at most 1"
    );
}

fn from_a_generator(stream: &Stream) {
    const ROWS: usize = 4000;
    let weights = stream.upload(&[1f32, 0.0, 3.0, 4.0].repeat(ROWS)).unwrap();
    let rows = |count| ChoiceOptions::default().segments(Pitched::dense(4, count).unwrap());
    let mut generator = Generator::new(stream, Engine::Philox, 7).unwrap();
    let (mut in_parts, mut together) = (generator.try_clone(stream).unwrap(), vec![0u32; ROWS]);
    generator.choose(stream, &weights, &mut together, rows(ROWS)).unwrap();
    for (item, expected) in [(0, 500), (2, 1500), (3, 2000)] {
        let count = together.iter().filter(|&&choice| choice == item).count();
        assert!(count.abs_diff(expected) < 130 && !together.contains(&1), "{item}: {count}");
    }

    let mut part = stream.zeros::<u32>(100).unwrap();
    through_a_graph(stream, |stream| in_parts.choose(stream, &weights, &mut part, rows(100)));
    assert_eq!(part.to_vec().unwrap(), together[100..200]);
}

on_every_device! {
    of_every_shape: every_shape;
    small_with_extreme_weights_and_refusals: extreme_weights_and_refusals;
    small_from_a_generator: from_a_generator;
}
