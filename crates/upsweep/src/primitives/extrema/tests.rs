use super::*;
use crate::testing::*;
use crate::{bf16, f16};

fn both<K: Element>(stream: &Stream, keys: &[K]) -> [Option<usize>; 2] {
    let keys = Guarded::new(stream, keys, 1);
    [
        argmin(stream, keys.view(), Options::default()).unwrap(),
        argmax(stream, keys.view(), Options::default()).unwrap(),
    ]
}

fn check<K: Sample>(stream: &Stream, len: usize) {
    let mut keys = random::<K>(len, len as u64);
    keys.extend_from_within(..len / 2);
    let numbers = || keys.iter().enumerate().filter(|(_, key)| !key.is_nan());
    let least = numbers().reduce(|best, next| if next.1 < best.1 { next } else { best });
    let greatest = numbers().reduce(|best, next| if next.1 > best.1 { next } else { best });
    assert_eq!(
        both(stream, &keys),
        [least, greatest].map(|best| best.map(|best| best.0)),
        "{} {len}",
        K::TYPE
    );
}

fn every_length(stream: &Stream) {
    boundary_lengths(17).into_iter().for_each(|len| check::<i32>(stream, len));
    for len in [300, 400_001] {
        check::<u8>(stream, len);
        check::<f16>(stream, len);
        check::<bf16>(stream, len);
        check::<f32>(stream, len);
        check::<u64>(stream, len);
        check::<f64>(stream, len);
    }
}

/// A GPU reads aligned packs, and the keys before and after those one by one.
fn at_every_place(stream: &Stream) {
    for place in 0..50 {
        let mut keys = [5u8; 50];
        keys[place..].fill(4);
        keys[49] = 4 + 2 * u8::from(place < 49);
        let greatest = if place < 49 { 49 } else { 0 };
        assert_eq!(both(stream, &keys), [Some(place), Some(greatest)]);
    }
}

fn special_keys(stream: &Stream) {
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    assert_eq!(both(stream, &[-nan, 0.0, -0.0, nan, 0.0, -0.0]), [Some(1); 2]);
    assert_eq!(both(stream, &[-0.0f64, 0.0]), [Some(0); 2]);
    assert_eq!(both(stream, &[nan, -nan, infinity]), [Some(2); 2]);
    assert_eq!(both(stream, &[nan, -nan, -infinity]), [Some(2); 2]);
    assert_eq!(both(stream, &[f32::from_bits(0x7fff_ffff), nan, -nan]), [Some(0); 2]);
    assert_eq!(both(stream, &[u32::MAX; 40_000]), [Some(0); 2]);
    let mut long = vec![1.0; 100_000];
    (long[5], long[6], long[70_001], long[90_000]) = (infinity, -infinity, nan, -nan);
    for (float_order, expected) in [
        (FloatOrder::NanLast, [6, 5]),
        (FloatOrder::NanFirst, [70_001; 2]),
        (FloatOrder::NanGreatest, [6, 70_001]),
        (FloatOrder::Total, [90_000, 70_001]),
    ] {
        let options = Options::default().float_order(float_order);
        let found = [argmin(stream, &long, options), argmax(stream, &long, options)];
        assert_eq!(found.map(Result::unwrap), expected.map(Some), "{float_order:?}");
    }

    let (keys, mut indices) =
        (stream.upload(&[2u32, 5, 9, 0]).unwrap(), stream.zeros::<u32>(2).unwrap());
    through_a_graph(stream, |stream| {
        argmax_into(
            stream,
            &keys,
            indices.slice_mut(..1)?,
            Options::default().length(keys.slice(..1)?),
        )?;
        argmin_into(
            stream,
            &keys,
            indices.slice_mut(1..)?,
            Options::default().length(keys.slice(3..)?),
        )
    });
    assert_eq!(indices.to_vec().unwrap(), [1, u32::MAX]);
}

on_every_device! {
    of_every_length: every_length;
    small_at_every_place: at_every_place;
    small_with_special_keys: special_keys;
}
