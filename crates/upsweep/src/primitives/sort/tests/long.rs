//! The paths that a GPU takes only for long arrays: previews, deferred bits and full tiles.

use super::*;

/// Uniform keys, and shapes that look so to a block's first tiles or to the first digit.
fn nearly_uniform(len: usize) -> [Vec<u64>; 5] {
    let uniform = random::<u64>(len, 1);
    let changed = |change: fn(usize, u64) -> u64| {
        uniform.iter().enumerate().map(|(index, &key)| change(index, key)).collect()
    };
    [
        // These overflow a block's counter, but not the sum of all blocks'.
        changed(|index, key| if index < 30_000 && index % 64 == 0 { 0x1234 << 48 } else { key }),
        changed(|index, key| if index % 1_000_000 > 900_000 { key >> 9 } else { key }),
        changed(|_, key| key & !(0xff << 48)),
        changed(|_, key| key >> 1),
        uniform,
    ]
}

fn check_keys<K: Sample + Ord>(stream: &Stream, mut unsorted: Vec<K>) {
    let mut array = Guarded::new(stream, &unsorted, 1);
    keys(stream, array.view_mut(), Order::Ascending).unwrap();
    unsorted.sort_unstable();
    assert!(array.items() == unsorted);
}

/// Checks in one pass that the indices are those of a stable sort.
fn check_order<K: Sample + Ord>(unsorted: &[K], order: &[u32]) {
    assert_eq!(order.len(), unsorted.len());
    let items = order.iter().map(|&index| (unsorted[index as usize], index));
    assert!(items.is_sorted_by(|earlier, later| earlier < later));
}

fn check_pairs<K: Sample + Ord>(stream: &Stream, unsorted: &[K]) {
    let mut array = Guarded::new(stream, unsorted, 1);
    let mut values = Guarded::new(stream, &Vec::from_iter(0..unsorted.len() as u32), 2);
    pairs(stream, array.view_mut(), values.view_mut(), Order::Ascending).unwrap();
    let order = values.items();
    check_order(unsorted, &order);
    assert!(order.iter().map(|&index| unsorted[index as usize]).eq(array.items()));
}

fn leading_halves(keys: &[u64]) -> Vec<u32> {
    keys.iter().map(|key| (key >> 32) as u32).collect()
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_previewed_keys() {
    let stream = gpu_stream(false);
    for keys in nearly_uniform((1 << 24) + 77) {
        check_keys(&stream, leading_halves(&keys));
        check_keys(&stream, bytemuck::cast_vec::<u64, i64>(keys));
    }
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_full_tiles() {
    let (stream, len) = (gpu_stream(false), (1 << 23) + 77);
    check_pairs(&stream, &keys_of::<u32>(Shape::ScatteredZipf, len));
    check_pairs(&stream, &keys_of::<u64>(Shape::Uniform, len));
    check_pairs(&stream, &keys_of::<u8>(Shape::Uniform, len));
    let (unsorted, mut order) = (keys_of::<i32>(Shape::Uniform, len), vec![0u32; len]);
    indices(&stream, &unsorted, &mut order, Order::Ascending).unwrap();
    check_order(&unsorted, &order);
}

/// Scratch memory has room for the digits of only some of these tiles.
#[test]
#[ignore = "needs a GPU"]
fn gpu_digits_kept_in_part() {
    let stream = gpu_stream(false);
    let lumpy = |key: &u32| key.rotate_left(9) >> (key % 20);
    check_keys(&stream, Vec::from_iter(random::<u32>((1 << 25) + 77, 1).iter().map(lumpy)));
}

/// The arrays' length picks the path, and a stored one keeps the work small.
#[test]
#[ignore = "needs a GPU"]
fn gpu_small_on_the_long_paths() {
    let (stream, len, room) = (gpu_stream(false), 100_001, (1 << 27) + 1);
    let stored = stream.upload(&[len as u32]).unwrap();
    let options = Options::default().length(&stored);
    // Eight first digits, so that each has more than a leaf.
    let unsorted = Vec::from_iter(random::<u32>(len, 1).iter().map(|key| key & 0xe0ff_ffff));
    let padded = |items: &[u32]| stream.upload(&[items, &vec![0; room - len]].concat()).unwrap();
    let first = |array: &crate::Buffer<u32>| array.to_vec().unwrap()[..len].to_vec();

    let (mut array, mut values) = (padded(&unsorted), padded(&Vec::from_iter(0..len as u32)));
    pairs(&stream, &mut array, &mut values, options).unwrap();
    check_order(&unsorted, &first(&values));
    let mut bare = padded(&unsorted);
    keys(&stream, &mut bare, options).unwrap();
    assert!(first(&bare) == first(&array) && first(&bare).is_sorted());
}
