//! The sort's own paths, against the standard library's stable sort of the images.

use fastrand::Rng;

use super::words::{UnsortedWords, Word};
use super::*;
use crate::ElementType::{self, *};
use crate::backend::cpu::testing::{device, devices};
use crate::backend::cpu::{CpuDevice, CpuStream, Simd};
use crate::base::key_map::KeyMap;
use crate::sort::{FloatOrder, Order};

/// Makes a few thousand items take many workers, full blocks and several levels of splits.
const TINY: Tuning = Tuning { bucket_bytes: 4096, leaf_bytes: 8192, worker_bytes: 4096 };

type Distribution = fn(&mut Rng, usize) -> u64;

const DISTRIBUTIONS: [(&str, Distribution); 13] = [
    ("uniform", |rng, _| rng.u64(..)),
    ("all equal", |_, _| 0x5555_5555_5555_5555),
    ("ascending", |_, index| index as u64),
    ("descending", |_, index| !(index as u64)),
    ("one out of order", |_, index| if index == 4096 { 0 } else { index as u64 }),
    ("few distinct", |rng, _| rng.u64(..5).wrapping_mul(0x9E37_79B9_7F4A_7C15)),
    ("two neighbours", |rng, _| rng.u64(..2)),
    ("every magnitude", |rng, _| rng.u64(..) >> rng.u32(..64)),
    ("every magnitude around a centre", |rng, _| {
        let distance = rng.u64(..) >> rng.u32(1..64);
        0x8000_0000_8000_8080u64.wrapping_add(if rng.bool() { distance } else { !distance })
    }),
    ("half of them common", |rng, _| match rng.bool() {
        true => rng.u64(..20).wrapping_mul(0x9E37_79B9_7F4A_7C15),
        false => rng.u64(..),
    }),
    ("powers of two", |rng, _| 1 << rng.u32(..64)),
    ("rare extremes", |rng, _| if rng.u16(..2000) == 0 { rng.u64(..) } else { 7 }),
    ("far clusters", |rng, _| (rng.u64(..3) << 62) | rng.u64(..4096)),
];

fn plan(key: ElementType, order: Order, payload: Payload) -> SortPlan {
    let map = if payload == Payload::None { KeyMap::one_to_one } else { KeyMap::new };
    let map = map(key, order, FloatOrder::NanGreatest);
    SortPlan { key_bytes: key.size(), map, payload, keys_lie_far_apart: false }
}

fn image(plan: &SortPlan, key: u64) -> u64 {
    let map = plan.map;
    let ones = u64::MAX >> (64 - 8 * plan.key_bytes);
    let negative = if key & ones > ones / 2 { u64::MAX } else { 0 };
    let rank =
        ((key ^ map.flip ^ negative & map.negative_flip) & map.mask).wrapping_add(map.offset);
    (rank.wrapping_add(negative & map.negative_step) & ones).min(map.ceiling) ^ map.reversal
}

/// Bytes at an address that suits any key.
fn aligned(bytes: &[u8]) -> Vec<u64> {
    bytemuck::pod_collect_to_vec(bytes)
}

/// Sorts `len` items of every distribution on each device, in place and not.
fn check(devices: &[CpuDevice], plan: SortPlan, len: usize, tuning: Tuning) {
    let mut rng = Rng::with_seed(len as u64);
    let (key_size, value_size) = (plan.key_bytes, plan.payload.bytes());
    let numbered = matches!(plan.payload, Payload::Indices { .. });
    for (name, distribution) in DISTRIBUTIONS {
        let numbers: Vec<u64> = (0..len).map(|index| distribution(&mut rng, index)).collect();
        let mut order: Vec<usize> = (0..len).collect();
        order.sort_by_cached_key(|&index| image(&plan, numbers[index]));
        let columns = |order: &[usize]| {
            let (mut keys, mut values) = (Vec::new(), Vec::new());
            for &index in order {
                let value = index as u128 * (1 + (0x0123_4567 << 64));
                keys.extend_from_slice(&numbers[index].to_le_bytes()[..key_size]);
                values.extend_from_slice(&value.to_le_bytes()[..value_size]);
            }
            [aligned(&keys), aligned(&values)]
        };
        let (unsorted, expected) = (columns(&Vec::from_iter(0..len)), columns(&order));

        for device in devices {
            let in_place = !numbered && rng.bool();
            let mut input = unsorted.clone();
            let mut output = input.each_ref().map(|column| vec![0u64; column.len()]);
            let [keys, values] = input.each_mut().map(|column| column.as_mut_ptr().cast());
            let [sorted_keys, sorted_values] = match in_place {
                true => [keys, values],
                false => output.each_mut().map(|column| column.as_mut_ptr().cast()),
            };
            let arrays = Arrays { keys, sorted_keys, values, sorted_values };
            let stream = CpuStream::new(device.clone());
            // SAFETY: each array has `len` items of the plan's sizes.
            stream.run(|cpu| unsafe { sort_tuned(cpu, &plan, arrays, len, tuning) }).unwrap();

            let case = format!("{len} {name}, {plan:?}, in place {in_place}, {}", device.name());
            let sorted = if in_place { &input } else { &output };
            assert!(numbered || sorted[0] == expected[0], "keys of {case}");
            assert!(sorted[1] == expected[1], "values of {case}");
            assert!(in_place || input == unsorted, "input of {case}");
        }
    }
}

#[test]
fn words_of_every_length_up_to_several_networks() {
    fn check_words<W: Word>(simd: Simd, len: usize, rng: &mut Rng) {
        let (_, distribution) = DISTRIBUTIONS[len % DISTRIBUTIONS.len()];
        for distribution in [DISTRIBUTIONS[0].1, distribution] {
            let mut words: Vec<W> = (0..len).map(|i| W::narrow(distribution(rng, i))).collect();
            let guard = W::narrow(0xA5A5_A5A5);
            let (mut spare, mut output) = (vec![guard; len + 16], vec![guard; len + 16]);
            let mut expected = words.clone();
            expected.sort();
            expected.resize(len + 16, guard);
            let run = UnsortedWords {
                words: words.as_mut_ptr(),
                spare: spare.as_mut_ptr(),
                output: output.as_mut_ptr(),
                len,
                bounds: keys::Bounds { min: 0, max: W::MAX.to_u64() },
            };
            // SAFETY: three separate arrays of at least `len` words.
            unsafe { W::sort(simd, run, &mut |_| {}) };
            assert!(output == expected && spare[len..] == expected[len..], "{len} on {simd:?}");
        }
    }
    let mut rng = Rng::with_seed(1);
    for simd in Simd::supported() {
        for len in 1..600 {
            check_words::<u32>(simd, len, &mut rng);
            check_words::<u64>(simd, len, &mut rng);
        }
    }
}

#[test]
fn keys_through_several_levels_of_splits() {
    let devices = devices(&[1, 16]);
    for key in [I8, F16, U32, F32, U64, F64] {
        let order = if key.size() == 4 { Order::Descending } else { Order::Ascending };
        check(&devices, plan(key, order, Payload::None), 30_011, TINY);
    }
}

#[test]
fn pairs_indices_and_bit_ranges_are_stable() {
    let devices = devices(&[1, 5]);
    let indices = |bytes| Payload::Indices { bytes };
    let mut bit_range = plan(U32, Order::Ascending, Payload::None);
    bit_range.map.mask = 0x00FF_FF00;
    for plan in [
        plan(U64, Order::Ascending, Payload::Values { bytes: 3 }),
        plan(F32, Order::Descending, indices(4)),
        plan(U8, Order::Ascending, indices(8)),
        bit_range,
    ] {
        check(&devices, plan, 20_011, TINY);
    }
}

#[test]
fn values_of_every_size() {
    let devices = [device(Simd::best(), 3)];
    for bytes in 1..=16 {
        check(&devices, plan(I16, Order::Ascending, Payload::Values { bytes }), 5003, TINY);
    }
}

#[test]
fn both_sides_of_the_first_split() {
    let devices = [device(Simd::best(), 1), device(Simd::best(), 4)];
    for len in [1, 2, 1023, 1024, 2048, 2049] {
        check(&devices, plan(I64, Order::Ascending, Payload::None), len, TINY);
        check(&devices, plan(I64, Order::Ascending, Payload::Values { bytes: 8 }), len, TINY);
    }
    check(&devices, plan(U64, Order::Ascending, Payload::None), 150_001, Tuning::DEFAULT);
}

#[test]
fn scratch_stays_within_the_documented_limit() {
    let stream = CpuStream::new(device(Simd::Portable, 64));
    for (key, bytes) in [(U8, 0), (U8, 1), (U16, 0), (U32, 0), (U32, 4), (U64, 0), (U64, 16)] {
        let payload = if bytes == 0 { Payload::None } else { Payload::Values { bytes } };
        for len in (0..usize::BITS - 8).map(|log| 3 << log) {
            let plan = plan(key, Order::Ascending, payload);
            let used =
                stream.run(|cpu| Shape::new(cpu, &plan, len, Tuning::DEFAULT)).scratch_bytes();
            let limit = 1.15 * (len * (key.size() + bytes)) as f64 + f64::from(16 << 20);
            assert!(used as f64 <= limit, "{used} bytes for {len} of {plan:?}");
        }
    }
}

#[test]
fn the_scratch_limit_leaves_room_for_sixteen_workers() {
    let stream = CpuStream::new(device(Simd::Portable, 16));
    for key in [U32, U64] {
        for len in [1 << 20, 1 << 24, 1 << 28] {
            let plan = plan(key, Order::Ascending, Payload::None);
            let shape = stream.run(|cpu| Shape::new(cpu, &plan, len, Tuning::DEFAULT));
            assert_eq!(shape.workers, 16, "{len} of {key}");
        }
    }
}
