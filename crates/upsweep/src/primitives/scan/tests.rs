use super::*;
use crate::testing::*;
use crate::{Error, WidensTo, bf16, f16};

#[derive(Clone, Copy, Debug)]
struct Case<T> {
    op: Op,
    exclusive: bool,
    direction: Direction,
    initial: Option<T>,
    /// How far the input and the output are from aligned addresses.
    shifts: [usize; 2],
}

impl<T: Arithmetic> Case<T> {
    /// One of the sixteen mixes of settings.
    fn new(op: Op, mix: usize) -> Self {
        Self {
            op,
            exclusive: mix & 1 != 0,
            direction: if mix & 2 != 0 { Direction::Backward } else { Direction::Forward },
            initial: (mix & 4 != 0).then(|| T::from_f64(3.3)),
            shifts: if mix & 8 != 0 { [mix % 3, 1 + mix % 5] } else { [0, 0] },
        }
    }

    fn options(&self) -> Options<'static, T> {
        let options = Options::new(self.op).direction(self.direction);
        self.initial.map_or(options, |value| options.initial(value))
    }

    fn expected(&self, mut items: Vec<T>) -> Vec<T> {
        let orient = |items: &mut [T]| {
            if self.direction == Direction::Backward {
                items.reverse();
            }
        };
        orient(&mut items);
        let initial = self.initial.or(self.exclusive.then(|| T::of_nothing(self.op)));
        let mut results = prefixes(self.op, initial, &items);
        if self.exclusive {
            results.insert(0, initial.unwrap());
            results.pop();
        }
        orient(&mut results);
        results
    }

    fn check<I: Sample + WidensTo<T> + Into<T>>(&self, stream: &Stream, items: &[I]) {
        let input = Guarded::new(stream, items, self.shifts[0]);
        let mut output = Guarded::poisoned(stream, items.len(), self.shifts[1]);
        let scan = if self.exclusive { exclusive } else { inclusive };
        scan(stream, input.view(), output.view_mut(), self.options()).unwrap();
        let expected = self.expected(items.iter().map(|&item| item.into()).collect());
        assert_same(&output.items(), &expected, self);
        assert_same(&input.items(), items, "the input");
    }

    fn check_in_place(&self, stream: &Stream, items: &[T]) {
        let mut array = Guarded::new(stream, items, self.shifts[1]);
        let scan = if self.exclusive { exclusive_in_place } else { inclusive_in_place };
        scan(stream, array.view_mut(), self.options()).unwrap();
        assert_same(&array.items(), &self.expected(items.to_vec()), ("in place", self));
    }
}

fn every_operator<T: Arithmetic>(stream: &Stream) {
    let mut rng = fastrand::Rng::with_seed(1);
    for op in Op::all(T::TYPE) {
        for len in boundary_lengths(16) {
            let items = fold_items::<T>(op, len, len as u64);
            Case::<T>::new(op, rng.usize(..16)).check(stream, &items);
            Case::new(op, rng.usize(..16)).check_in_place(stream, &items);
        }
        let items = fold_items::<T>(op, 600_011, 2);
        Case::<T>::new(op, rng.usize(..16)).check(stream, &items);
    }
}

fn every_setting(stream: &Stream) {
    for mix in 0..16 {
        for len in [70_001, 1 << 16] {
            Case::<f32>::new(Op::Add, mix).check(stream, &fold_items::<f32>(Op::Add, len, 3));
        }
        Case::new(Op::Add, mix).check_in_place(stream, &random::<u8>(70_000, 4));
        Case::new(Op::Add, mix).check_in_place(stream, &fold_items::<f64>(Op::Add, 20_002, 5));
    }
}

/// Enough tiles for three levels of the GPU's tree, and for the CPU's streaming stores.
fn many_tiles(stream: &Stream) {
    let items = fold_items::<f32>(Op::Add, (1 << 24) + (1 << 19) + 4, 6);
    Case::<f32>::new(Op::Add, 4).check(stream, &items);
    Case::new(Op::Add, 11).check_in_place(stream, &items);
}

/// Long enough for the GPU's large tiles.
fn large_tiles<I: Sample + WidensTo<T> + Into<T>, T: Arithmetic>(stream: &Stream) {
    let items = fold_items::<I>(Op::Add, (8 << 20) / size_of::<T>() + 1008, 11);
    for mix in [0, 3, 14] {
        Case::<T>::new(Op::Add, mix).check(stream, &items);
    }
}

fn widening(stream: &Stream) {
    fn check<I: Sample + WidensTo<T> + Into<T>, T: Arithmetic>(stream: &Stream, op: Op) {
        for (mix, len) in [(0, 300_000), (2, 65_536), (9, 33), (15, 70_001)] {
            Case::<T>::new(op, mix).check(stream, &fold_items::<I>(op, len, 7));
        }
    }
    check::<u8, u32>(stream, Op::Add);
    check::<u8, i16>(stream, Op::Max);
    check::<i8, i64>(stream, Op::Add);
    check::<i16, i32>(stream, Op::Min);
    check::<u32, u64>(stream, Op::Mul);
    check::<f16, f32>(stream, Op::Add);
    check::<bf16, f32>(stream, Op::Add);
    check::<f16, f64>(stream, Op::Max);
    check::<f32, f64>(stream, Op::Add);
}

fn special_floats<T: Arithmetic>(stream: &Stream) {
    let tiny = if size_of::<T>() == 4 { 1e-44 } else { 1e-322 };
    let stages: [&[f64]; 5] =
        [&[f64::NAN], &[-0.0], &[0.0, -0.0, f64::NAN], &[tiny, -tiny, 0.0], &[f64::INFINITY, -1.0]];
    let mut rng = fastrand::Rng::with_seed(8);
    for first in 0..stages.len() {
        let mut pick = |values: &[f64]| T::from_f64(values[rng.usize(..values.len())]);
        let items: Vec<T> = (first * 300..1500).map(|index| pick(stages[index / 300])).collect();
        for (op, mix) in Op::all(T::TYPE).flat_map(|op| [(op, 0), (op, 1), (op, 2)]) {
            Case::new(op, mix).check_in_place(stream, &items);
        }
    }
}

fn stored_length(stream: &Stream) {
    let items = fold_items::<f32>(Op::Add, 50_000, 9);
    for (mix, count) in [(0, 0), (1, 1), (2, 20_001), (3, 50_000), (0, u64::MAX)] {
        let case = Case::<f32>::new(Op::Add, mix);
        let mut expected = case.expected(items[..count.min(50_000) as usize].to_vec());
        expected.resize(items.len(), Guarded::poison());
        let scan = |input: View<f32>, output: ViewMut<f32>, options: Options<f32>| {
            let prefix = if case.exclusive { Prefix::Exclusive } else { Prefix::Inclusive };
            scan(stream, Some(Resolved::Stored(input)), output, options, prefix).unwrap();
        };

        let (input, wide) = (stream.upload(&items).unwrap(), stream.upload(&[count]).unwrap());
        let mut output = Guarded::poisoned(stream, items.len(), 0);
        scan((&input).into(), output.view_mut(), case.options().length(&wide));
        assert_same(&output.items(), &expected, count);

        let mut on_host = vec![Guarded::poison(); items.len()];
        scan((&items).into(), (&mut on_host).into(), case.options().length(&[count as u32]));
        assert_same(&on_host, &expected, count);
    }
}

/// Bits that no processor, card or release may change.
fn known_answers(stream: &Stream) {
    fn digests<T: Arithmetic>(stream: &Stream) -> [u32; 3] {
        // Made by exact operations alone, so that they are the same on every platform.
        let word = |index: u32| index.wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(index);
        let item = |index| T::from_f64(f64::from(word(index) as i32) / f64::from(word(!index) | 1));
        let items: Vec<T> = (0..300_007).map(item).collect();
        let heads: Vec<u8> = (0..300_007).map(|index| (word(index) % 1000 == 7).into()).collect();
        let add = Options::new(Op::Add);
        let backward = add.direction(Direction::Backward).initial(T::from_f64(0.1));
        [add, backward, add.heads(&heads)].map(|options| {
            let mut sums = items.clone();
            inclusive_in_place(stream, &mut sums, options).unwrap();
            crc32fast::hash(bytemuck::cast_slice(&sums))
        })
    }
    let actual = [digests::<f32>(stream), digests::<f64>(stream)];
    let expected = [[0x02e078b9, 0x93128de4, 0x9a9bc976], [0x9f9a4f4a, 0x2c0e774c, 0x64c6405d]];
    assert!(actual == expected, "{actual:#x?}");

    let mut sums = [0.0, 0.0, 0.0, 0.1, 0.0, 0.2, 0.3, 0.0];
    inclusive_in_place(stream, &mut sums, Op::Add).unwrap();
    assert_eq!(sums[5..], [0.1 + 0.2, 0.6, 0.6]);
}

on_every_device! {
    with_known_answers: known_answers;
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
    of_many_tiles: many_tiles;
    in_large_tiles_of_u8: large_tiles::<u8, u8>;
    in_large_tiles_of_i16: large_tiles::<i16, i16>;
    in_large_tiles_of_bf16: large_tiles::<bf16, f32>;
    small_in_large_tiles_of_f64: large_tiles::<f64, f64>;
    into_wider_types: widening;
    of_special_f32: special_floats::<f32>;
    of_special_f64: special_floats::<f64>;
}

#[test]
fn wrong_lengths_are_refused() {
    let stream = crate::Device::cpu().stream().unwrap();
    let error = inclusive(&stream, &[1u8; 3], &mut [0u8; 2], Op::Add).unwrap_err();
    assert_eq!(error.to_string(), "output has length 2, but must have length 3");
    let error = inclusive_in_place(&stream, &mut [1u8], Options::new(Op::Add).length(&[1u32, 2]));
    assert!(matches!(error, Err(Error::LengthMismatch { argument: "length", .. })));
}

#[test]
#[ignore = "needs a GPU with 24 GiB"]
fn gpu_huge_length() {
    let stream = gpu_stream(false);
    let pattern = random::<u8>(10_000_019, 10);
    let sums =
        prefixes(Op::Add, None, &pattern.iter().map(|&item| item.into()).collect::<Vec<u32>>());
    let input = repeat_on_device(&stream, &pattern, (1 << 32) + 1_234_567);
    let mut output = stream.zeros::<u32>(input.len()).unwrap();
    inclusive(&stream, &input, &mut output, Op::Add).unwrap();
    let (period, total) = (sums.len(), sums[sums.len() - 1]);
    check_huge(&stream, &output, |index| {
        total.wrapping_mul((index / period) as u32).wrapping_add(sums[index % period])
    });
}
