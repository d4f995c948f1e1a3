//! What only run-time types can reach: wrong types, and functions over bytes. The typed functions'
//! tests cover the rest.

use bytemuck::{bytes_of, cast_slice, cast_slice_mut};

use super::*;
use crate::sort::Order;
use crate::testing::{on_every_device, random, refusal};
use crate::{Device, ElementType, Op, Result, Segments, Stream, compact, permute, runs};

fn cpu() -> Stream {
    Device::cpu().stream().unwrap()
}

#[test]
fn wrong_types_are_refused() {
    let (stream, integers, reals) = (&cpu(), AnyView::new(&[1i32]), AnyView::new(&[1f32]));
    let check =
        |result: Result<()>, message: &str| assert_eq!(result.unwrap_err().to_string(), message);
    let sum = crate::reduce::Options::new(AnyOp::BuiltIn(Op::Add));
    check(
        reduce(stream, integers, None, AnyViewMut::new(&mut [0f64]), sum),
        "output has type f64, but that must be i32 or i64, to which the i32 of input widens; \
         cast it for another",
    );
    check(
        reduce(stream, integers, None, AnyViewMut::new(&mut [0i64]), sum.initial(&[0; 4])),
        "initial has 4 bytes, but must be one i64",
    );
    check(
        gather(stream, integers, reals, AnyViewMut::new(&mut [0i32]), Default::default()),
        "indices has type f32, but that must be an integer of 32 or 64 bits",
    );
    check(
        gather(stream, reals, integers, AnyViewMut::new(&mut [0i32]), Default::default()),
        "output has type i32, but that must be f32, like input",
    );
    check(
        sort(stream, AnyViewMut::new(&mut [[0u8; 4]]), None, Default::default()),
        "keys has type 4 bytes aligned to 1, but that must be a number",
    );
    check(ItemType::plain(6, 4).map(drop), "an item cannot have 6 bytes, aligned to 4");
    check(
        AnyView::from_bytes(&bytes_of(&[0u32; 2])[1..5], ElementType::U32).map(drop),
        "the view does not start at a multiple of 4 bytes",
    );
}

fn signed_indices(stream: &Stream) {
    let gathered = |indices: &[i32]| permute::gathered(stream, b"abc", indices);
    assert_eq!(gathered(&[2, 0]).unwrap().to_vec().unwrap(), b"ca");
    assert!(refusal(stream, gathered(&[-1]).map(drop)).contains("is negative"));

    let (segments, mut sums) = (Segments::offsets(&[-1i64, 1]), [0]);
    let summed = crate::reduce::each(stream, &[5], segments, &mut sums, Op::Add);
    assert!(refusal(stream, summed).starts_with("offsets fall"));

    for lengths in [[2, -1], [-1, 0], [i32::MAX, 1]] {
        let expanded = runs::expand(stream, &lengths, &mut [0; 2], &mut [0; 2], Default::default());
        assert!(refusal(stream, expanded.map(drop)).starts_with("a length is negative"));
    }

    let mut numbers = [0i32; 3];
    crate::map::iota(stream, &mut numbers, -1).unwrap();
    assert_eq!(numbers, [-1, 0, 1]);
    let set = compact::indices::<i64, _>(stream, &[false, true, true]).unwrap();
    assert_eq!(set.to_vec().unwrap(), [1, 2]);
}

on_every_device! {
    small_signed_indices_work_unless_negative: signed_indices;
}

#[test]
fn items_of_any_size_are_compacted_and_sorted() {
    const LEN: usize = 3000;
    let less =
        Custom::new(|a: &[u8], b: &[u8], result: &mut [u8]| result[0] = (a[0] < b[0]).into());
    let is_odd = Custom::new(|item: &[u8], _: &[u8], result: &mut [u8]| result[0] = item[0] % 2);
    for size in [1, 3, 8, 12, 17, 33, 128] {
        let (item, bytes) = (ItemType::plain(size, 1).unwrap(), random::<u8>(LEN * size, 1));
        let (mut output, mut count) = (vec![0; bytes.len()], [0u32]);
        let (input, kept) =
            (AnyView::from_bytes(&bytes, item), AnyViewMut::from_bytes(&mut output, item));
        let (counted, backward) =
            (AnyViewMut::new(&mut count), crate::scan::Direction::Backward.into());
        compact_if(
            &cpu(),
            input.unwrap(),
            Function::new(&is_odd),
            kept.unwrap(),
            counted,
            backward,
        )
        .unwrap();
        let odd = Vec::from_iter(bytes.rchunks(size).filter(|item| item[0] % 2 == 1)).concat();
        assert_eq!(output[..count[0] as usize * size], odd, "{size}");

        let (mut sorted, mut origins) = (bytes.clone(), Vec::from_iter(0..LEN as u16));
        let mut expected = origins.clone();
        expected.sort_by_key(|&origin| !bytes[usize::from(origin) * size]);
        let (keys, values) =
            (AnyViewMut::from_bytes(&mut sorted, item), AnyViewMut::new(&mut origins));
        sort_by(
            &cpu(),
            keys.unwrap(),
            Some(values),
            Function::new(&less),
            Order::Descending.into(),
        )
        .unwrap();
        assert_eq!(origins, expected, "{size}");
        let moved = origins.iter().flat_map(|&origin| &bytes[usize::from(origin) * size..][..size]);
        assert!(moved.eq(&sorted), "{size}");
    }
}

#[test]
fn functions_over_bytes_scan_and_map() {
    // The casts would panic on operands that were not aligned.
    let add = Custom::new(|a: &[u8], b: &[u8], sum: &mut [u8]| {
        let pairs = cast_slice::<_, u32>(a).iter().zip(cast_slice::<_, u32>(b));
        cast_slice_mut::<_, u32>(sum).iter_mut().zip(pairs).for_each(|(sum, (a, b))| *sum = a + b);
    });
    let (function, items) = (Function::new(&add), [[1u32, 2, 3]; 20]);
    let (input, mut output) = (AnyView::new(&items), [[0u32; 3]; 20]);
    let options =
        crate::scan::Options::new(AnyOp::Custom { function, identity: bytes_of(&[0u32; 3]) });
    scan(&cpu(), Some(input), AnyViewMut::new(&mut output), Prefix::Exclusive, options).unwrap();
    assert!(output.into_iter().eq((0..20).map(|before| [before, 2 * before, 3 * before])));

    map(&cpu(), input, Some(input), function, AnyViewMut::new(&mut output), Default::default())
        .unwrap();
    assert_eq!(output, [[2, 4, 6]; 20]);
}
