mod cuts;
mod operators;

use std::fmt::Debug;

use bytemuck::Pod;

use self::cuts::Cut;
use crate::backend::cpu::fold::Brackets;
use crate::scan::{self, Direction};
use crate::testing::*;
use crate::{Device, Error, Op, Operator, Pitched, Segments, Stream, WidensTo, bf16, reduce};

/// An operator, with the same in plain Rust.
#[derive(Clone, Copy)]
struct Oracle<'a, T, O> {
    op: O,
    combine: &'a dyn Fn(T, T) -> T,
    brackets: Brackets,
    of_nothing: T,
    initial: T,
}

const ADD: Oracle<f32, Op> = Oracle {
    op: Op::Add,
    combine: &|a, b| a + b,
    brackets: Brackets::SmallestFirst,
    of_nothing: 0.0,
    initial: 3.3,
};

/// The settings that the bits of a number name.
#[derive(Clone, Copy, Debug)]
struct Mix {
    exclusive: bool,
    backward: bool,
    has_initial: bool,
    /// How far arrays are from aligned addresses.
    shift: usize,
}

impl From<usize> for Mix {
    fn from(bits: usize) -> Self {
        let shift = if bits & 8 != 0 { 1 + bits % 3 } else { 0 };
        Self {
            exclusive: bits & 1 != 0,
            backward: bits & 2 != 0,
            has_initial: bits & 4 != 0,
            shift,
        }
    }
}

#[track_caller]
fn assert_bits<T: Pod + Debug>(actual: &[T], expected: &[T], case: impl Debug) {
    assert_eq!(actual.len(), expected.len(), "{case:?}");
    let differ = |(a, b)| bytemuck::bytes_of(a) != bytemuck::bytes_of(b);
    if let Some(index) = actual.iter().zip(expected).position(differ) {
        let (len, actual, expected) = (actual.len(), actual[index], expected[index]);
        panic!("item {index} of {len} is {actual:?}, not {expected:?}: {case:?}");
    }
}

impl<T: Pod + Debug, O: Copy> Oracle<'_, T, O> {
    /// One tree's results, over `items` whose segments start where `starts` says.
    fn scanned(&self, mix: Mix, items: &[T], starts: &[bool]) -> Vec<T> {
        let len = items.len();
        let index = |place: usize| if mix.backward { len - 1 - place } else { place };
        let heads: Vec<bool> = (0..len)
            .map(|place| place == 0 || starts[index(place) + usize::from(mix.backward)])
            .collect();
        let items: Vec<T> = (0..len).map(|place| items[index(place)]).collect();
        let initial = if mix.has_initial {
            Some(self.initial)
        } else {
            mix.exclusive.then_some(self.of_nothing)
        };
        let combine = |a, b| if mix.backward { (self.combine)(b, a) } else { (self.combine)(a, b) };
        let prefixes = segment_prefixes(combine, self.brackets, initial, &items, &heads);
        let result = |place: usize| match (mix.exclusive, heads[place]) {
            (false, _) => prefixes[place],
            (true, true) => initial.unwrap(),
            (true, false) => prefixes[place - 1],
        };
        (0..len).map(|at| result(index(at))).collect()
    }

    /// Writes the results of a scan over those of `output` that lie in a segment.
    fn expect(&self, mix: Mix, cut: &Cut, items: &[T], output: &mut [T]) {
        let starts = cut.starts(items.len());
        let of_one_tree = self.scanned(mix, items, &starts);
        for range in cut.ranges(items.len()) {
            if let Cut::Rows(_) = cut {
                let row = self.scanned(mix, &items[range.clone()], &starts[range.clone()]);
                output[range].copy_from_slice(&row);
            } else {
                output[range.clone()].copy_from_slice(&of_one_tree[range]);
            }
        }
    }

    fn options(&self, mix: Mix) -> scan::Options<'static, T, O> {
        let direction = if mix.backward { Direction::Backward } else { Direction::Forward };
        let options = scan::Options::new(self.op).direction(direction);
        if mix.has_initial { options.initial(self.initial) } else { options }
    }

    /// Scans into another array, and reduces if the cut allows.
    fn check<I: Pod + Debug + Into<T>>(&self, stream: &Stream, mix: Mix, cut: &Cut, items: &[I])
    where
        O: Operator<I, T>,
    {
        let case = (mix, cut.name(), std::any::type_name::<T>());
        let wide: Vec<T> = items.iter().map(|&item| item.into()).collect();
        let (input, placed) =
            (Guarded::new(stream, items, mix.shift), cut.place(stream, mix.shift));
        let mut output = Guarded::poisoned(stream, items.len(), mix.shift * 2 % 5);
        let scan = if mix.exclusive { scan::exclusive } else { scan::inclusive };
        scan(stream, input.view(), output.view_mut(), placed.add_to(self.options(mix))).unwrap();
        let mut expected = vec![Guarded::poison(); items.len()];
        self.expect(mix, cut, &wide, &mut expected);
        assert_bits(&output.items(), &expected, &case);

        let (ranges, options) = (cut.ranges(items.len()), reduce::Options::new(self.op));
        let options = if mix.has_initial { options.initial(self.initial) } else { options };
        let mut totals = Guarded::poisoned(stream, ranges.len(), mix.shift);
        match (placed.segments(), cut) {
            (Some(segments), _) => {
                reduce::each(stream, input.view(), segments, totals.view_mut(), options)
            }
            (None, Cut::Whole) => {
                reduce::all_into(stream, input.view(), totals.view_mut(), options)
            }
            _ => return,
        }
        .unwrap();
        self.expect(Mix { exclusive: false, backward: false, ..mix }, cut, &wide, &mut expected);
        let of_nothing = if mix.has_initial { self.initial } else { self.of_nothing };
        let total = |mut range: std::ops::Range<usize>| {
            range.next_back().map_or(of_nothing, |last| expected[last])
        };
        let expected: Vec<T> = ranges.into_iter().map(total).collect();
        assert_bits(&totals.items(), &expected, ("totals", &case));
        assert_bits(&input.items(), items, "the input");
    }

    fn check_in_place(&self, stream: &Stream, mix: Mix, cut: &Cut, items: &[T])
    where
        O: Operator<T>,
    {
        let (mut array, placed) = (Guarded::new(stream, items, mix.shift), cut.place(stream, 0));
        let scan = if mix.exclusive { scan::exclusive_in_place } else { scan::inclusive_in_place };
        scan(stream, array.view_mut(), placed.add_to(self.options(mix))).unwrap();
        let mut expected = items.to_vec();
        self.expect(mix, cut, items, &mut expected);
        assert_bits(&array.items(), &expected, ("in place", mix, cut.name()));
    }
}

fn check<I: Sample + WidensTo<T> + Into<T>, T: Arithmetic>(
    stream: &Stream,
    op: Op,
    mix: usize,
    (cut, len): &(Cut, usize),
) {
    let combine = |left, right| T::combine(op, left, right);
    let oracle = Oracle {
        op,
        combine: &combine,
        brackets: Brackets::SmallestFirst,
        of_nothing: T::of_nothing(op),
        initial: T::from_f64(3.3),
    };
    oracle.check(stream, mix.into(), cut, &fold_items::<I>(op, *len, mix as u64));
}

/// On a GPU, operators take turns at the kinds of cut, since each pair is a kernel to compile.
fn every_operator<T: Arithmetic>(stream: &Stream) {
    let mut rng = fastrand::Rng::with_seed(size_of::<T>() as u64);
    for (number, op) in Op::all(T::TYPE).enumerate() {
        for (len, mean) in [(1, 1), (777, 3), (70_001, 40), (300_000, 50_000)] {
            let cuts = Cut::of_every_kind(len, mean, &mut rng);
            let on_gpu = stream.device().cuda_ordinal().is_some();
            let turn = (number + T::TYPE as usize) % cuts.len();
            for cut in if on_gpu { &cuts[turn..=turn] } else { &cuts } {
                check::<T, T>(stream, op, rng.usize(..16), cut);
            }
        }
    }
}

fn every_setting(stream: &Stream) {
    let mut rng = fastrand::Rng::with_seed(2);
    for mix in 0..16 {
        for (cut, len) in Cut::of_every_kind(20_000 + mix, [2, 30, 6000][mix % 3], &mut rng) {
            let items = fold_items::<f32>(Op::Add, len, 3);
            ADD.check(stream, mix.into(), &cut, &items);
            ADD.check_in_place(stream, mix.into(), &cut, &items);
        }
    }
}

fn every_length(stream: &Stream) {
    let mut rng = fastrand::Rng::with_seed(4);
    for len in boundary_lengths(15) {
        for cut in Cut::of_every_kind(len, 1 << rng.u32(..16), &mut rng) {
            check::<f32, f32>(stream, Op::Add, rng.usize(..16), &cut);
        }
    }
}

fn every_width(stream: &Stream) {
    let mut rng = fastrand::Rng::with_seed(5);
    for width in boundary_lengths(14).into_iter().chain([6, 13, 100, 1000]) {
        for (height, padding) in [(0, 0), (1, 5), (3 + 20_000 / (width + 1), 0), (5, 1 + width % 7)]
        {
            let rows = Pitched::new(width, height, width + padding).unwrap();
            check::<f32, f32>(stream, Op::Add, rng.usize(..16), &(Cut::Rows(rows), rows.span()));
        }
    }
}

/// Heads on both sides of each place where a run, a warp, a tile or a chunk may end, and crowds of
/// empty segments there.
fn aligned_offsets(stream: &Stream) {
    let len = 1 << 15;
    let around = boundary_lengths(14).into_iter().flat_map(|offset| [offset, len - offset]);
    let crowds = [0, 4096, 16_384, len].into_iter().flat_map(|offset| [offset; 700]);
    for mut offsets in
        [around.collect(), crowds.collect(), vec![0, len], vec![4096], vec![4096, 8192]]
    {
        offsets.sort();
        for mix in 0..4 {
            check::<f32, f32>(stream, Op::Add, mix, &(Cut::Offsets(offsets.clone()), len));
        }
    }
}

/// Long enough for the GPU's large tiles, and for the CPU's threads and streaming stores.
fn large<I: Sample + WidensTo<T> + Into<T>, T: Arithmetic>(stream: &Stream) {
    let (mut rng, len) = (
        fastrand::Rng::with_seed(6),
        (if size_of::<T>() == 4 { 16 } else { 8 } << 20) / size_of::<T>() + 1008,
    );
    for (mix, mean, kinds) in
        [(0, 8, &[0, 3][..]), (3, 700_000, &[1, 3]), (12, 1000, &[0, 2, 3]), (3, 777, &[3])]
    {
        let cuts = Cut::of_every_kind(len, mean, &mut rng);
        for &kind in kinds {
            check::<I, T>(stream, Op::Add, mix, &cuts[kind]);
        }
    }
}

/// The promise that lets a scan of weights be searched. It is checked without the oracle's tree.
fn weights(stream: &Stream) {
    let mut rng = fastrand::Rng::with_seed(12);
    for (mix, mean) in [(0, 300_000), (6, 5000), (1, 90), (15, 100_000)] {
        let cuts = Cut::of_every_kind(1_000_000, mean, &mut rng);
        for (cut, len) in cuts.into_iter().chain([(Cut::Whole, 1_000_000)]) {
            let (mix, placed) = (Mix::from(mix), cut.place(stream, 0));
            let weights: Vec<f32> = (0..len).map(|_| (rng.f32() - 0.5).max(0.0)).collect();
            let mut sums = weights.clone();
            let scan =
                if mix.exclusive { scan::exclusive_in_place } else { scan::inclusive_in_place };
            scan(stream, &mut sums, placed.add_to(ADD.options(mix))).unwrap();
            let (starts, ranges) = (cut.starts(len), cut.ranges(len).into_iter());
            for index in ranges.flat_map(|range| range.skip(1)).filter(|&index| !starts[index]) {
                let (from, to) = if mix.backward { (index, index - 1) } else { (index - 1, index) };
                let weight = weights[if mix.exclusive { from } else { to }];
                let holds =
                    if weight == 0.0 { sums[to] == sums[from] } else { sums[to] >= sums[from] };
                assert!(
                    holds,
                    "{} + {weight} is {}: {mix:?}, {}",
                    sums[from],
                    sums[to],
                    cut.name()
                );
            }
        }
    }
}

fn widening(stream: &Stream) {
    let mut rng = fastrand::Rng::with_seed(7);
    for (mix, mean) in [(0, 8), (14, 5), (3, 20_000)] {
        for cut in Cut::of_every_kind(50_000, mean, &mut rng) {
            check::<u8, u32>(stream, Op::Add, mix, &cut);
            check::<i16, i64>(stream, Op::Min, mix, &cut);
        }
    }
}

fn stored_length(stream: &Stream) {
    let items = fold_items::<f32>(Op::Add, 30_000, 8);
    let flags: Vec<u8> = random::<u8>(items.len(), 9).iter().map(|&byte| byte / 250).collect();
    for (mix, count) in [(0, 0), (2, 1), (4, 8192), (6, 20_001), (2, u32::MAX)] {
        let (len, stored) = (items.len().min(count as usize), stream.upload(&[count]).unwrap());
        let mut expected = vec![Guarded::poison(); items.len()];
        let mut output = expected.clone();
        ADD.expect(
            mix.into(),
            &Cut::ByteFlags(flags[..len].to_vec()),
            &items[..len],
            &mut expected,
        );
        let options = ADD.options(mix.into()).heads(&flags).length(&stored);
        scan::inclusive(stream, &items, &mut output, options).unwrap();
        assert_bits(&output, &expected, count);
    }
}

fn bad_offsets(stream: &Stream) {
    let len = 20_000;
    let mut one_falls: Vec<u32> = (0..=len).collect();
    one_falls.swap(12_345, 12_346);
    let shuffled = random::<u32>(5000, 10).iter().map(|word| word % len).collect();
    let input = Guarded::new(stream, &vec![1f32; len as usize], 0);
    for offsets in
        [one_falls, shuffled, random(100, 11), vec![0, len + 1], vec![len + 1], vec![len, 0]]
    {
        let on_device = stream.upload(&offsets).unwrap();
        let segments = Segments::offsets(&on_device);
        let [mut scanned, mut totals] =
            [len as usize, offsets.len() - 1].map(|len| Guarded::<f32>::poisoned(stream, len, 0));
        let assert_refused = |result: crate::Result<()>| {
            let result = result.and_then(|()| stream.synchronize());
            assert!(matches!(result, Err(Error::InvalidData { .. })), "{result:?}");
        };
        for direction in [Direction::Forward, Direction::Backward] {
            let options = scan::Options::new(Op::Add).direction(direction).segments(segments);
            assert_refused(scan::inclusive(stream, input.view(), scanned.view_mut(), options));
        }
        assert_refused(reduce::each(stream, input.view(), segments, totals.view_mut(), Op::Add));
        // Reading checks the guards.
        let _ = (scanned.items(), totals.items());
    }
}

fn replays(stream: &Stream) {
    let input = stream.upload(&vec![2u32; 40_000]).unwrap();
    let [mut offsets, mut sums] = [3, 2].map(|len| stream.zeros::<u32>(len).unwrap());
    let capture = stream.device().capture().unwrap();
    reduce::each(&capture, &input, Segments::offsets(&offsets), &mut sums, Op::Add).unwrap();
    let mut executable = capture.finish().instantiate().unwrap();
    for (cuts, expected) in [([0, 7, 40_000], [14, 79_986]), ([100, 100, 5000], [0, 9800])] {
        stream.copy(&cuts, &mut offsets).unwrap();
        executable.replay(stream).unwrap();
        assert_eq!(*sums.read().unwrap(), expected);
    }
}

on_every_device! {
    in_a_graph: replays;
    of_i8: every_operator::<i8>;
    of_u8: every_operator::<u8>;
    of_i16: every_operator::<i16>;
    of_u16: every_operator::<u16>;
    of_i32: every_operator::<i32>;
    of_u32: every_operator::<u32>;
    of_i64: every_operator::<i64>;
    of_u64: every_operator::<u64>;
    of_f32: every_operator::<f32>;
    of_f64: every_operator::<f64>;
    small_with_every_setting: every_setting;
    small_with_a_stored_length: stored_length;
    small_with_aligned_offsets: aligned_offsets;
    small_with_bad_offsets: bad_offsets;
    of_every_length: every_length;
    of_every_width: every_width;
    in_large_tiles_of_f32: large::<f32, f32>;
    in_large_tiles_of_f64: large::<f64, f64>;
    in_large_tiles_of_u8: large::<u8, u8>;
    in_large_tiles_of_bf16: large::<bf16, f64>;
    of_weights_that_never_step_down: weights;
    into_wider_types: widening;
}

#[test]
fn wrong_arguments_are_refused() {
    let stream = Device::cpu().stream().unwrap();
    let (mut items, add) = ([1u8; 6], scan::Options::new(Op::Add));
    let mut refusal =
        |options| scan::inclusive_in_place(&stream, &mut items, options).unwrap_err().to_string();
    assert_eq!(refusal(add.heads(&[0u8; 5])), "flags has length 5, but must have length 6");
    let rows = Pitched::new(3, 2, 3).unwrap();
    assert_eq!(
        refusal(add.segments(rows).length(&[1u32])),
        "length cannot be combined with segments"
    );
    assert!(refusal(add.segments(Pitched::new(3, 2, 4).unwrap())).contains("span 7 items"));
    let error = reduce::each(&stream, &items, rows, &mut [0u8; 3], Op::Add).unwrap_err();
    assert_eq!(error.to_string(), "output has length 3, but must have length 2");
}

#[test]
#[ignore = "needs a GPU with 24 GiB"]
fn gpu_huge_rows_and_offsets() {
    let stream = gpu_stream(false);
    let (width, height) = (1_000_003, 4400);
    let input = repeat_on_device(&stream, &vec![1u8; width], width * height);
    let mut output = stream.zeros::<u32>(input.len()).unwrap();
    let offsets: Vec<u64> = (0..=height).map(|row| (row * width) as u64).collect();
    let rows = Pitched::new(width, height, width).unwrap();
    for (start, segments) in [(1, rows.into()), (2, Segments::offsets(&offsets))] {
        let options = scan::Options::new(Op::Add).segments(segments).initial(start);
        scan::exclusive(&stream, &input, &mut output, options).unwrap();
        check_huge(&stream, &output, |index| start + (index % width) as u32);
        let mut totals = vec![0u32; height];
        reduce::each(&stream, &input, segments, &mut totals, Op::Add).unwrap();
        assert_eq!(totals, vec![width as u32; height]);
    }
}
