use std::cmp::Ordering;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytemuck::cast_slice;

use super::*;
use crate::Error;
use crate::sort::Order;
use crate::testing::*;

/// Compares arrays of `N` words by the bits of their first word that `mask` keeps, so that a
/// narrow mask gives many equal keys which can be told apart.
fn by_masked<W: Pod + Into<u64>, const N: usize>(
    mask: u64,
) -> Custom<impl Fn([W; N], [W; N]) -> bool + Send + Sync> {
    let source = format!(
        "struct Item {{ u{} words[{N}]; }};
         struct Function {{
             u64 mask;
             bool operator()(const Item& a, const Item& b) const {{
                 return (a.words[0] & mask) < (b.words[0] & mask);
             }}
         }};",
        8 * size_of::<W>()
    );
    let less = move |a: [W; N], b: [W; N]| a[0].into() & mask < b[0].into() & mask;
    // SAFETY: the snippet reads only its items and its field, which have the Rust types.
    unsafe { Custom::new(less).with_cuda(&source, mask) }
}

fn check<W: Pod + Into<u64>, const N: usize, V: Pod>(
    stream: &Stream,
    original: &[[W; N]],
    mask: u64,
    order: Order,
) {
    let (len, less) = (original.len(), by_masked::<W, N>(mask));
    let mut expected: Vec<_> = original.iter().copied().zip(random::<V>(len, 2)).collect();
    expected.sort_by(|a, b| -> Ordering {
        let ascending = (a.0[0].into() & mask).cmp(&(b.0[0].into() & mask));
        if order == Order::Ascending { ascending } else { ascending.reverse() }
    });
    let (sorted_keys, sorted_values): (Vec<_>, Vec<_>) = expected.into_iter().unzip();
    let same = |what, actual: &[u8], expected| assert_same(actual, expected, (what, len, mask));

    let mut keys = Guarded::new(stream, original, len % 3);
    keys_by(stream, keys.view_mut(), &less, order).unwrap();
    same("keys", cast_slice(&keys.items()), cast_slice(&sorted_keys));

    let mut keys = Guarded::new(stream, original, 0);
    let mut values = Guarded::new(stream, &random::<V>(len, 2), len % 3);
    pairs_by(stream, keys.view_mut(), values.view_mut(), &less, order).unwrap();
    same("pairs' keys", cast_slice(&keys.items()), cast_slice(&sorted_keys));
    same("pairs' values", cast_slice(&values.items()), cast_slice(&sorted_values));
}

fn every_length(stream: &Stream) {
    let run_ends =
        [8415, 8670, 16_830, 4 * 8670, 4 * 16_830].into_iter().flat_map(|end| [end, end + 1]);
    for len in boundary_lengths(14).into_iter().chain(run_ends) {
        check::<u32, 1, u32>(stream, &random(len, 1), 0xfff0, Order::Ascending);
    }
}

fn every_shape(stream: &Stream) {
    const LEN: u32 = 300_001;
    for mask in [0, 0x11, u64::MAX] {
        check::<u32, 1, u32>(stream, &random(LEN as usize, 1), mask, Order::Ascending);
    }
    let shapes: [fn(u32) -> u32; 3] = [|index| index, |index| LEN - index, |index| index % 20_011];
    for shape in shapes {
        let keys: Vec<_> = (0..LEN).map(|index| [shape(index)]).collect();
        check::<u32, 1, u32>(stream, &keys, !7, Order::Ascending);
    }
}

fn structs<W: Pod + Into<u64>, const N: usize, V: Pod>(stream: &Stream) {
    for len in [100, 40_003] {
        check::<W, N, V>(stream, &random(len, 1), 0x3ff, Order::Descending);
    }
}

fn every_path(stream: &Stream) {
    check::<u32, 1, u32>(stream, &random(70_001, 1), 0xffff, Order::Ascending);
}

fn inconsistent_comparisons(stream: &Stream) {
    const SOURCE: &str = "
        using Item = u32;
        struct Function {
            u32 rarity;
            bool operator()(Item a, Item b) const {
                return (a < b) != (((a * 31 + b) * 2654435761u >> 8 & rarity) == 0);
            }
        };";
    // The answer is wrong always, for half of the pairs, or now and then.
    for rarity in [0u32, 1, 0xff, 0xffff] {
        let less = move |a: u32, b: u32| {
            let hash = a.wrapping_mul(31).wrapping_add(b).wrapping_mul(2_654_435_761) >> 8;
            (a < b) != (hash & rarity == 0)
        };
        // SAFETY: the snippet reads only its items and its field, which have the Rust types.
        let less = unsafe { Custom::new(less).with_cuda(SOURCE, rarity) };
        let original = random::<u32>(80_001, 1);
        let positions: Vec<u32> = (0..original.len() as u32).collect();
        let mut keys = Guarded::new(stream, &original, 1);
        let mut values = Guarded::new(stream, &positions, 0);
        pairs_by(stream, keys.view_mut(), values.view_mut(), &less, Order::Ascending).unwrap();

        let mut sources = values.items();
        let moved: Vec<u32> = sources.iter().map(|&source| original[source as usize]).collect();
        assert_same(&keys.items(), &moved, rarity);
        sources.sort();
        assert_same(&sources, &positions, rarity);
    }
}

fn replays_with_a_stored_length(stream: &Stream) {
    let original = random::<[u32; 1]>(80_000, 1);
    let mut keys = stream.upload(&original).unwrap();
    let mut stored = stream.zeros::<u32>(1).unwrap();
    let capture = stream.device().capture().unwrap();
    let less = by_masked::<u32, 1>(u64::MAX);
    keys_by(&capture, &mut keys, &less, Options::default().length(&stored)).unwrap();
    let mut executable = capture.finish().instantiate().unwrap();
    for count in [0, 500, 20_001, u32::MAX] {
        stream.copy(&original, &mut keys).unwrap();
        stream.copy(&[count], &mut stored).unwrap();
        executable.replay(stream).unwrap();
        let mut expected = original.clone();
        expected[..original.len().min(count as usize)].sort();
        assert!(keys.to_vec().unwrap() == expected, "{count}");
    }
}

on_every_device! {
    of_every_length: every_length;
    of_every_shape: every_shape;
    of_bytes: structs::<u8, 1, u8>;
    of_three_bytes: structs::<u8, 3, u128>;
    of_twelve_bytes: structs::<u32, 3, [u16; 3]>;
    of_sixteen_bytes: structs::<u64, 2, u64>;
    of_the_largest_keys: structs::<u64, 32, u32>;
    replayed_with_a_stored_length: replays_with_a_stored_length;
    small_on_every_path: every_path;
    small_with_inconsistent_comparisons: inconsistent_comparisons;
}

#[test]
fn a_panic_in_the_comparison_reaches_the_caller() {
    for stream in cpu_streams() {
        let mut keys: Vec<u32> = (0..100_000).rev().collect();
        let fussy = Custom::new(|a: u32, b: u32| if a == 7 { panic!("seven") } else { a < b });
        let sort = || keys_by(&stream, &mut keys, &fussy, Order::Ascending);
        assert!(catch_unwind(AssertUnwindSafe(sort)).is_err());
        keys_by(&stream, &mut keys, &Custom::new(|a: u32, b| a < b), Order::Ascending).unwrap();
        assert!(keys.is_sorted());
    }
}

#[test]
fn bad_arguments_are_refused() {
    let stream = crate::Device::cpu().stream().unwrap();
    let message = |result: Result<()>| result.unwrap_err().to_string();
    let less = by_masked::<u8, 1>(1);
    assert_eq!(
        message(pairs_by(&stream, &mut [[1u8]; 3], &mut [0u8; 2], &less, Order::Ascending)),
        "values has length 2, but must have length 3"
    );
    assert_eq!(
        message(keys_by(&stream, &mut [[1u8]], &less, Options::default().bits(0..4))),
        "bits cannot be set for a sort by a comparison"
    );
    assert_eq!(
        message(keys_by(&stream, &mut [[0u8; 257]], &by_masked::<u8, 257>(1), Order::Ascending)),
        "keys has items of 257 bytes; the most is 256"
    );
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_needs_a_snippet_that_compiles() {
    let stream = gpu_stream(false);
    let less = Custom::new(|a: u32, b| a < b);
    let sort = |less| keys_by(&stream, &mut [2u32, 1], less, Order::Ascending);
    assert!(matches!(sort(&less), Err(Error::Unsupported { .. })));
    // SAFETY: the snippet does not compile.
    let broken = unsafe { less.clone().with_cuda("using Item = no_such_type;", ()) };
    let message = sort(&broken).unwrap_err().to_string();
    assert!(message.contains("no_such_type"), "{message}");
}
