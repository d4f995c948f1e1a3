use super::*;
use crate::scan::{self, Direction};
use crate::testing::*;
use crate::{Segments, reduce};

/// Of many magnitudes, so that any other brackets show.
fn floats(len: usize) -> Vec<f32> {
    random::<i32>(len, 1).iter().map(|&word| (word >> (word & 15)) as f32 / 3.0).collect()
}

fn cuts_of(len: usize, seed: u64) -> Vec<Range<usize>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut ends =
        Vec::from_iter((0..6).map(|_| rng.usize(..=len) >> rng.u32(..6)).chain([0, len]));
    ends.sort();
    ends.windows(2).map(|ends| ends[0]..ends[1]).collect()
}

#[track_caller]
fn check<T: Sample + WidensTo<U>, U: Sample + Number>(
    stream: &Stream,
    items: &[T],
    op: Op,
    initial: Option<U>,
) {
    let (len, stored) = (items.len(), stream.upload(items).unwrap());
    for (seed, (exclusive, backward)) in
        (0..).zip([(false, false), (true, false), (false, true), (true, true)])
    {
        let direction = if backward { Direction::Backward } else { Direction::Forward };
        let options = initial
            .into_iter()
            .fold(scan::Options::new(op).direction(direction), scan::Options::initial);
        let (mut expected, mut output) =
            (vec![U::zeroed(); len], Guarded::poisoned(stream, len, 1));
        match exclusive {
            true => scan::exclusive(stream, items, &mut expected, options).unwrap(),
            false => scan::inclusive(stream, items, &mut expected, options).unwrap(),
        }

        let fresh = initial.into_iter().fold(Carry::new(op), Carry::initial);
        let fresh = if backward { fresh.backward() } else { fresh };
        let (mut carry, mut joined) = (fresh.clone(), fresh.clone());
        for cut in cuts_of(len, seed) {
            let places = if backward { len - cut.end..len - cut.start } else { cut.clone() };
            let (piece, mut all) = (stored.slice(places.clone()).unwrap(), output.view_mut());
            let own = all.slice_mut(places.clone()).unwrap();
            match exclusive {
                true => carry.exclusive(stream, piece, own).unwrap(),
                false => carry.inclusive(stream, piece, own).unwrap(),
            }
            let mut apart = fresh.clone().starting_at(cut.start as u64).unwrap();
            apart.reduce(stream, &items[places]).unwrap();
            joined.join(&Carry::restore(&apart.save()).unwrap()).unwrap();
        }
        assert_same(&output.items(), &expected, (op, len, seed));
        if !backward {
            let options =
                initial.into_iter().fold(reduce::Options::new(op), reduce::Options::initial);
            let total: U = reduce::all_widened(stream, items, options).unwrap();
            assert_same(&[carry.total(), joined.total()], &[total; 2], (op, len));
        }
        assert_same(&[joined.total()], &[carry.total()], (op, len, seed));
    }
}

fn short_pieces(stream: &Stream) {
    for len in [0, 1, 7, 64, 3001] {
        check::<f32, f32>(stream, &floats(len), Op::Add, None);
    }
    check::<f32, f64>(stream, &floats(999), Op::Add, Some(0.1));
    check::<f32, f32>(stream, &[-0.0; 9], Op::Add, None);
    check::<f32, f32>(
        stream,
        &Vec::from_iter(floats(500).iter().map(|it| 1.0 + it * 1e-11)),
        Op::Mul,
        Some(3.0),
    );
    check::<u8, u32>(stream, &random(999, 2), Op::Add, Some(7));
    check::<i16, i16>(stream, &random(999, 3), Op::Min, None);
    for op in [Op::Min, Op::MaxOrNan] {
        check::<f32, f32>(stream, &[f32::NAN, f32::NAN, 2.0, -0.0, f32::NAN, 0.0], op, None);
    }
}

fn a_late_start_is_a_segment(stream: &Stream) {
    let (items, mut expected, mut sums) = (floats(700), [0.0; 700], [0.0; 700 - 37]);
    let options = scan::Options::new(Op::Add).segments(Segments::offsets(&[37u32, 700]));
    scan::inclusive(stream, &items, &mut expected, options).unwrap();
    let mut carry = Carry::<f32>::new(Op::Add).starting_at(37).unwrap();
    carry.inclusive(stream, &items[37..], &mut sums).unwrap();
    assert_same(&sums, &expected[37..], ());
}

on_every_device! {
    small_of_short_pieces: short_pieces;
    small_from_a_late_start: a_late_start_is_a_segment;
    of_long_pieces: |stream: &Stream| check::<f32, f32>(stream, &floats(1_300_001), Op::Add, Some(0.3));
}

#[test]
fn misfits_are_refused() {
    let (mut carry, later) =
        (Carry::<f32>::new(Op::Add), Carry::new(Op::Add).starting_at(3).unwrap());
    let message = |result: Result<()>| result.unwrap_err().to_string();
    assert_eq!(
        message(carry.join(&later)),
        "the later carry starts at item 3, but the earlier one ends before item 0"
    );
    assert!(message(carry.join(&Carry::new(Op::Mul))).contains("another operator"));
    assert!(message(Carry::<u32>::restore(&carry.save()).map(drop)).contains("f32"));
    assert!(message(carry.starting_at(u64::MAX).map(drop)).contains("2^62"));
}

/// The sum of 1.5, 2 and 4 from item 1 on, in version 1.
const SAVED: &[u8] =
    b"UPSWCARY\x01\0\0\0\0\0\0\0f32\0\0\0\0\0\0\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\x04\0\0\0\0\0\0\0\
    \0\0\xc0\x3f\0\0\0\0\0\0\xc0\x40\0\0\0\0";

#[test]
fn a_saved_carry_opens_unless_it_is_damaged() {
    let carry = Carry::<f32>::restore(SAVED).unwrap();
    assert_eq!((carry.items(), carry.total()), (1..4, 7.5));
    assert!((0..SAVED.len()).all(|len| AnyCarry::restore(&SAVED[..len]).is_err()));
    for (_, mut rng) in fuzz_rounds(3000) {
        let mut bytes = SAVED.to_vec();
        bytes[rng.usize(..SAVED.len())] = rng.u8(..);
        assert!(
            AnyCarry::restore(&bytes)
                .map_or(true, |carry| carry.save() == bytes && carry.total().len() >= 4)
        );
    }
}
