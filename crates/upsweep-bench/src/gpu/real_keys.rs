//! The radix sort on real keys, against CUB's: bare keys, pairs with `u32` values, and an argsort
//! into `u64` indices.

use anyhow::Result;
use upsweep::Element;

use super::Gpu;
use super::harness::Pattern::Indices;
use super::sort::{self, Column};
use crate::case::{Case, Race, Target, length_name};
use crate::real_keys::{Keys, MISLEADING, SHAPES, Series, with_keys};

#[derive(Clone, Copy)]
enum Form {
    Keys,
    Pairs,
    Argsort,
}

pub fn cases() -> Vec<Case<Gpu>> {
    const LONGEST: usize = 1 << 27;
    const WORST: Target = Target::ratio(1.0, 1.3);
    let forms = [
        ("keys", Form::Keys, [Target::ratio(1.6, 2.2), WORST]),
        ("pairs", Form::Pairs, [Target::ratio(1.4, 1.9), WORST]),
        ("argsort", Form::Argsort, [Target::None; 2]),
    ];
    let (series, mut cases) = (Series::default(), Vec::new());
    for length in [1 << 20, 1 << 24, LONGEST] {
        let group = |kind: &str, form: &str| format!("{kind} {form} {}", length_name(length));
        for (kind, shapes) in [("real", &SHAPES[..]), ("misleading", &MISLEADING)] {
            for &shape in shapes {
                for (name, form, _) in forms {
                    let has_target = length == LONGEST || kind != "real";
                    let target = shape.targets.get(form as usize).filter(|_| has_target);
                    let target = target.copied().unwrap_or(Target::None);
                    let race = move |gpu: &Gpu, keys: &Keys| with_keys!(keys, keys => race(gpu, form, keys));
                    cases.push(series.case(&group(kind, name), shape, length, target, race));
                }
            }
        }
        for (name, _, targets) in forms {
            cases.extend(series.summary(&group("real", name), targets));
        }
    }
    cases
}

fn race<K: Element>(gpu: &Gpu, form: Form, keys: &[K]) -> Result<Race> {
    let (length, keys) = (keys.len(), gpu.stream.upload(keys)?);
    match form {
        Form::Keys => sort::race_keys(gpu, Column::of(gpu, keys)?),
        Form::Pairs => {
            sort::race_pairs(gpu, Column::of(gpu, keys)?, Column::<u32>::new(gpu, Indices, length)?)
        }
        Form::Argsort => sort::race_indices::<K, u64>(gpu, &keys),
    }
}
