use std::fmt::Debug;

use super::*;
use crate::Error;
use crate::testing::*;

const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
enum Shape {
    Random,
    Ascending,
    Descending,
    /// Every 32nd node, then every 32nd from the second on, and so on.
    Strided,
}

/// The nodes in the order of the list.
fn order_of(shape: Shape, len: usize) -> Vec<u32> {
    let mut order: Vec<u32> = (0..len as u32).collect();
    match shape {
        Shape::Random => fastrand::Rng::with_seed(len as u64).shuffle(&mut order),
        Shape::Ascending => {}
        Shape::Descending => order.reverse(),
        Shape::Strided => order.sort_by_key(|node| node % 32),
    }
    order
}

fn successors_of(order: &[u32]) -> Vec<u32> {
    let mut successors = vec![END; order.len()];
    order.windows(2).for_each(|pair| successors[pair[0] as usize] = pair[1]);
    successors
}

fn widened(successors: &[u32]) -> Vec<u64> {
    successors.iter().map(|&next| i64::from(next as i32) as u64).collect()
}

fn head_of(order: &[u32]) -> usize {
    order.first().map_or(77, |&head| head as usize)
}

fn check_ranks<I: Index + Into<u64>>(stream: &Stream, order: &[u32], successors: &[I]) {
    let (input, mut output) =
        (Guarded::new(stream, successors, 1), Guarded::poisoned(stream, order.len(), 3));
    ranks(stream, input.view(), head_of(order), output.view_mut()).unwrap();
    let ranks = output.items();
    let wrong = order.iter().zip(0..).find(|&(&node, rank)| ranks[node as usize].into() != rank);
    assert_eq!(wrong, None, "of {}", order.len());
}

fn check_values<T: Pod + PartialEq>(stream: &Stream, order: &[u32], shift: usize) {
    let values = random::<T>(order.len(), 5);
    let (input, mut output) =
        (Guarded::new(stream, &values, 0), Guarded::poisoned(stream, order.len(), shift));
    values_in_order(stream, &successors_of(order), head_of(order), input.view(), output.view_mut())
        .unwrap();
    assert!(output.items().into_iter().eq(order.iter().map(|&node| values[node as usize])));
}

fn every_length(stream: &Stream) {
    for len in boundary_lengths(16) {
        let order = order_of(Shape::Random, len);
        check_ranks(stream, &order, &successors_of(&order));
    }
}

fn every_shape(stream: &Stream) {
    for shape in [Shape::Random, Shape::Ascending, Shape::Descending, Shape::Strided] {
        let order = order_of(shape, 300_001);
        check_ranks(stream, &order, &widened(&successors_of(&order)));
        check_values::<u32>(stream, &order, 1);
    }
    let order = order_of(Shape::Random, (1 << 21) + 77);
    check_ranks(stream, &order, &successors_of(&order));
}

fn every_value(stream: &Stream) {
    for len in [0, 1, 700, 33_001] {
        let order = order_of(Shape::Random, len);
        check_ranks(stream, &order, &widened(&successors_of(&order)));
        check_values::<u8>(stream, &order, 1);
        check_values::<[u16; 3]>(stream, &order, 0);
        check_values::<u64>(stream, &order, 0);
        check_values::<[u8; 8]>(stream, &order, 1);
        check_values::<[u64; 6]>(stream, &order, 0);
    }
}

#[track_caller]
fn assert_refused<I: Index>(
    stream: &Stream,
    successors: &[I],
    head: usize,
    cause: &str,
    case: impl Debug,
) {
    let successors = Guarded::new(stream, successors, 0);
    let mut output = Guarded::poisoned(stream, successors.view().len(), 0);
    let results = [
        ranks(stream, successors.view(), head, output.view_mut())
            .and_then(|()| stream.synchronize()),
        values_in_order(stream, successors.view(), head, successors.view(), output.view_mut())
            .and_then(|()| stream.synchronize()),
    ];
    for result in results {
        let is_named =
            matches!(&result, Err(Error::InvalidData { problem, .. }) if problem.contains(cause));
        assert!(is_named, "{case:?}: {result:?}");
    }
    output.items();
}

fn broken(stream: &Stream, len: usize) {
    let order = order_of(Shape::Random, len);
    let (sound, head) = (successors_of(&order), head_of(&order));
    let with = |changes: &[(usize, u32)]| {
        let mut successors = sound.clone();
        changes.iter().for_each(|&(rank, next)| successors[order[rank] as usize] = next);
        successors
    };
    let (middle, last) = (len / 2, len - 1);
    let cases = [
        ("a ring", with(&[(last, order[0])])),
        ("a loop at the end", with(&[(last, order[middle])])),
        ("a node that follows itself", with(&[(middle, order[middle])])),
        ("two lists", with(&[(middle, END)])),
        ("a ring beside the list", with(&[(middle, END), (last, order[middle + 1])])),
        ("a node passed over", with(&[(middle - 1, order[middle + 1])])),
        ("all to one", vec![order[last]; len]),
        ("any links", random::<u32>(len, 9).iter().map(|word| word % len as u32).collect()),
    ];
    for (name, successors) in cases {
        assert_refused(stream, &successors, head, "a cycle, or a node", (name, len));
    }
    assert_refused(stream, &sound, order[1] as usize, "a cycle, or a node", ("a late head", len));
    for (rank, next) in [(middle, len as u32), (last, END - 1), (0, 1 << 31)] {
        assert_refused(stream, &with(&[(rank, next)]), head, "a successor", (next, len));
    }
    let mut wide = widened(&sound);
    wide[order[last] as usize] = END.into();
    assert_refused(stream, &wide, head, "a successor", ("a narrow end", len));
    check_ranks(stream, &order, &sound);
}

fn captured(stream: &Stream) {
    let (mut successors, mut output) =
        (stream.zeros::<u32>(5000).unwrap(), stream.zeros(5000).unwrap());
    let capture = stream.device().capture().unwrap();
    ranks(&capture, &successors, 0, &mut output).unwrap();
    let mut graph = capture.finish().instantiate().unwrap();
    for shape in [Shape::Ascending, Shape::Strided] {
        let order = order_of(shape, 5000);
        stream.copy(&successors_of(&order), &mut successors).unwrap();
        graph.replay(stream).unwrap();
        let ranks = output.to_vec().unwrap();
        assert!(order.iter().map(|&node| ranks[node as usize]).eq(0..5000));
    }
}

on_every_device! {
    of_every_length: every_length;
    of_every_shape: every_shape;
    that_are_long_and_broken: |stream| broken(stream, 200_003);
    small_with_every_kind_of_value: every_value;
    small_and_broken: |stream| [5, 5000].into_iter().for_each(|len| broken(stream, len));
    small_captured: captured;
}

#[test]
fn bad_arguments_are_refused() {
    let stream = crate::Device::cpu().stream().unwrap();
    let message = |result: Result<()>| result.unwrap_err().to_string();
    assert_eq!(
        message(ranks(&stream, &[1, END], 2, &mut [0; 2])),
        "head is 2, but there are 2 nodes"
    );
    assert_eq!(
        message(ranks(&stream, &[1, END], 0, &mut [0; 3])),
        "ranks has length 3, but must have length 2"
    );
    assert_eq!(
        message(values_in_order(&stream, &[1, END], 0, b"a", &mut [0; 2])),
        "values has length 1, but must have length 2"
    );
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_huge_list() {
    let stream = gpu_stream(false);
    let mut successors = repeat_on_device(&stream, &vec![1u32; 1 << 20], MOST_NODES);
    crate::scan::inclusive_in_place(&stream, &mut successors, crate::Op::Add).unwrap();
    stream.copy(&[END], successors.slice_mut(MOST_NODES - 1..).unwrap()).unwrap();
    let mut output = stream.zeros(MOST_NODES).unwrap();
    ranks(&stream, &successors, 0, &mut output).unwrap();
    check_huge(&stream, &output, |index| index as u32);
}
