use std::panic::{AssertUnwindSafe, catch_unwind};

use bytemuck::{Zeroable, cast_slice};

use super::*;
use crate::Custom;
use crate::sort::{self, Order};
use crate::testing::*;
use crate::{Device, Error, Op, reduce};

const DIRECTIONS: [Direction; 2] = [Direction::Forward, Direction::Backward];

fn selected<T: Pod>(items: &[T], stays: impl Fn(usize) -> bool, direction: Direction) -> Vec<T> {
    let mut kept: Vec<T> =
        (0..items.len()).filter(|&index| stays(index)).map(|index| items[index]).collect();
    if direction == Direction::Backward {
        kept.reverse();
    }
    kept
}

#[track_caller]
fn assert_kept<T: Pod>(
    output: &Guarded<T>,
    count: usize,
    mut expected: Vec<T>,
    case: impl std::fmt::Debug,
) {
    assert_eq!(count, expected.len(), "{case:?}");
    let output = output.items();
    expected.resize(output.len(), Guarded::poison());
    assert!(cast_slice::<T, u8>(&output) == cast_slice::<T, u8>(&expected), "{case:?}");
}

/// `turn` varies the share that stays, the direction, the alignments and the output's length.
fn check<T: Pod, F: Flag>(stream: &Stream, len: usize, turn: usize) {
    if crate::testing::pack_lacks::<T>() {
        return;
    }
    let mut rng = fastrand::Rng::with_seed(turn as u64);
    let (items, percent) = (random::<T>(len, 1), [50, 100, 3, 0, 90][turn % 5]);
    let mut flags = vec![F::zeroed(); len];
    for flag in &mut flags {
        // One bit, anywhere in the flag.
        bytemuck::bytes_of_mut(flag)[rng.usize(..size_of::<F>())] =
            u8::from(rng.u8(..100) < percent) << rng.u8(..8);
    }
    let (direction, room) = (DIRECTIONS[turn % 2], if turn % 7 == 6 { len / 3 } else { len });
    let (input, on_device) =
        (Guarded::new(stream, &items, turn % 3), Guarded::new(stream, &flags, turn % 4));
    let mut output = Guarded::poisoned(stream, room, turn % 11);
    let count =
        by_flags(stream, input.view(), on_device.view(), output.view_mut(), direction).unwrap();
    let stays = |index: usize| bytemuck::bytes_of(&flags[index]).iter().any(|&byte| byte != 0);
    assert_kept(&output, count, selected(&items, stays, direction), (size_of::<T>(), len, turn));
}

fn every_length<T: Pod, F: Flag>(stream: &Stream) {
    let large = (9 << 20) / size_of::<T>();
    for (turn, len) in boundary_lengths(15).into_iter().chain([large, large + 1]).enumerate() {
        check::<T, F>(stream, len, turn);
    }
}

fn few_lengths(stream: &Stream) {
    for (turn, len) in [0, 1, 33, 5001, 70_000, 20_003, 9000].into_iter().enumerate() {
        check::<u32, u8>(stream, len, turn);
        check::<[u8; 3], u32>(stream, len, turn);
    }
    check::<u32, u8>(stream, (2 << 20) + 77, 5);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
    id: u32,
}

fn right_of(limit: f32) -> Custom<impl Fn(Point) -> bool + Send + Sync + 'static> {
    const SOURCE: &str = "
        struct Item { float x, y; unsigned id; };
        struct Function { float limit; bool operator()(Item point) const { return point.x > limit; } };";
    // SAFETY: the snippet reads only its item and its field.
    unsafe { Custom::new(move |point: Point| point.x > limit).with_cuda(SOURCE, limit) }
}

fn predicates(stream: &Stream) {
    let points = random::<Point>(100_001, 2);
    for (limit, direction) in [0.0, 1e20].into_iter().zip(DIRECTIONS) {
        let mut output = Guarded::poisoned(stream, points.len(), 1);
        let count =
            by_predicate(stream, &points, &right_of(limit), output.view_mut(), direction).unwrap();
        assert_kept(
            &output,
            count,
            selected(&points, |index| points[index].x > limit, direction),
            limit,
        );
    }
}

/// Filter, sort and sum in one graph, with both counts staying on the device.
fn counts_on_the_device(stream: &Stream) {
    let (items, flags) = (
        random::<u32>(50_000, 3),
        random::<u8>(50_000, 4).iter().map(|byte| byte % 2).collect::<Vec<_>>(),
    );
    let (input, on_device) = (stream.upload(&items).unwrap(), stream.upload(&flags).unwrap());
    let (mut length, mut count) =
        (stream.zeros::<u64>(1).unwrap(), stream.zeros::<u32>(1).unwrap());
    let (mut kept, mut total) =
        (stream.zeros::<u32>(items.len()).unwrap(), stream.zeros::<u64>(1).unwrap());
    let capture = stream.device().capture().unwrap();
    by_flags_into(
        &capture,
        &input,
        &on_device,
        &mut kept,
        &mut count,
        Options::new(Direction::Backward).length(&length),
    )
    .unwrap();
    sort::keys(&capture, &mut kept, sort::Options::new(Order::Ascending).length(&count)).unwrap();
    reduce::all_into(&capture, &kept, &mut total, reduce::Options::new(Op::Add).length(&count))
        .unwrap();
    let mut executable = capture.finish().instantiate().unwrap();
    for len in [u64::MAX, 0, 12_345] {
        stream.fill(&mut length, len).unwrap();
        executable.replay(stream).unwrap();
        let mut expected = selected(
            &items[..items.len().min(len as usize)],
            |index| flags[index] != 0,
            Direction::Forward,
        );
        expected.sort_unstable();
        assert_eq!(count.to_vec().unwrap(), [expected.len() as u32]);
        assert_same(&kept.to_vec().unwrap()[..expected.len()], &expected, len);
        assert_eq!(
            total.to_vec().unwrap(),
            [expected.iter().map(|&item| u64::from(item)).sum::<u64>()]
        );
    }
}

on_every_device! {
    of_bytes: every_length::<u8, u8>;
    of_halves: every_length::<u16, u32>;
    of_words: every_length::<u32, u8>;
    of_doubles: every_length::<f64, u32>;
    of_triples: every_length::<[u32; 3], u8>;
    of_the_widest_items: every_length::<[u64; 16], u32>;
    small_by_flags: few_lengths;
    small_by_predicate: predicates;
    with_counts_on_the_device: counts_on_the_device;
}

#[test]
fn bad_arguments_are_refused() {
    let stream = Device::cpu().stream().unwrap();
    let error =
        by_flags(&stream, &[1u8, 2], &[1u8], &mut [0u8; 2], Direction::Forward).unwrap_err();
    assert_eq!(error.to_string(), "flags has length 1, but must have length 2");
    let error = by_flags(&stream, &[[0u8; 129]], &[1u8], &mut [[0u8; 129]], Direction::Forward)
        .unwrap_err();
    assert_eq!(error.to_string(), "input has items of 129 bytes; the most is 128");
}

#[test]
fn a_panic_releases_the_other_workers() {
    let items: Vec<u32> = (0..2_000_000).collect();
    let fussy = Custom::new(|item: u32| if item == 100_000 { panic!("refused") } else { true });
    for stream in cpu_streams() {
        let mut output = vec![0; items.len()];
        let call = || by_predicate(&stream, &items, &fussy, &mut output, Direction::Forward);
        assert!(catch_unwind(AssertUnwindSafe(call)).is_err());
        check::<u32, u8>(&stream, items.len(), 0);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_needs_a_snippet_that_fits() {
    let (stream, plain) = (gpu_stream(false), Custom::new(|item: u32| item > 0));
    let error = |predicate| {
        by_predicate(&stream, &[1u32], &predicate, &mut [0], Direction::Forward).unwrap_err()
    };
    assert!(matches!(error(plain.clone()), Error::Unsupported { .. }));
    let sources = [
        (
            "using Item = unsigned; struct Function { bool operator()(Item) const { return lost; } };",
            r#"identifier "lost" is undefined"#,
        ),
        (
            "using Item = double; struct Function { bool operator()(Item) const { return true; } };",
            "Item must have the size of the Rust type",
        ),
    ];
    for (source, message) in sources {
        // SAFETY: the snippets do not compile.
        let error = error(unsafe { plain.clone().with_cuda(source, ()) }).to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
#[ignore = "needs a GPU with 10 GiB"]
fn gpu_huge_length() {
    let (stream, len) = (gpu_stream(false), (1 << 32) + 40_000_000);
    let pattern = random::<u8>(10_000_019, 5);
    let kept = selected(&pattern, |index| pattern[index] != 0, Direction::Forward);
    let (input, mut output) =
        (repeat_on_device(&stream, &pattern, len), stream.zeros::<u8>(len).unwrap());
    let count = by_flags(&stream, &input, &input, &mut output, Direction::Forward).unwrap();
    let in_last_part = pattern[..len % pattern.len()].iter().filter(|&&item| item != 0).count();
    assert_eq!(count, len / pattern.len() * kept.len() + in_last_part);
    check_huge(&stream, &output, |index| if index < count { kept[index % kept.len()] } else { 0 });
}
