pub(super) mod chunks;
mod long;
mod misleading;
mod segmented;

use std::cmp::Ordering;
use std::fmt::Debug;

use bytemuck::{bytes_of, cast_slice};

use super::*;
use crate::Error;
use crate::base::element::Kind;
use crate::testing::*;
use crate::{bf16, f16};

/// Shapes of input that take different paths through a radix sort.
#[derive(Clone, Copy, Debug)]
enum Shape {
    Uniform,
    Normal,
    Zipf,
    ScatteredZipf,
    Distinct(usize),
    LowBits(u32),
    /// Tight clusters, far apart, that split again at every digit.
    Nested,
    /// Keys that span every bit, of which many differ only in the last few.
    Twins,
    Ascending,
    Descending,
    EqualButOne,
    /// As many keys of each length in bits, up from zero or down from the greatest.
    Magnitudes(Order),
    /// Letters, as in a text: a few are common, and so are some words.
    Letters,
    /// Of floats only: zeros and NaNs, one key in so many.
    Tied(usize),
}

const SHAPES: [Shape; 17] = {
    use Shape::*;
    [
        Uniform,
        Normal,
        Zipf,
        ScatteredZipf,
        Distinct(1),
        Distinct(16),
        Distinct(5000),
        LowBits(5),
        LowBits(16),
        Nested,
        Twins,
        Ascending,
        Descending,
        EqualButOne,
        Magnitudes(Order::Ascending),
        Magnitudes(Order::Descending),
        Letters,
    ]
};

fn keys_of<K: Sample>(shape: Shape, len: usize) -> Vec<K> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    let scatter = |word: u64| fastrand::Rng::with_seed(word).u64(..);
    let key = |index: usize| {
        let word = match shape {
            Shape::Uniform => rng.u64(..),
            Shape::Tied(rarity) if rng.usize(..rarity) == 0 => {
                return tied_floats(1, rng.u64(..))[0];
            }
            Shape::Normal | Shape::Tied(_) => {
                return K::from_f64(60.0 * (rng.f64() + rng.f64() + rng.f64() - 1.5));
            }
            Shape::Zipf => (len as f64).powf(rng.f64()) as u64,
            Shape::ScatteredZipf => scatter((len as f64).powf(rng.f64()) as u64),
            Shape::Distinct(count) => scatter(rng.usize(..count) as u64),
            Shape::LowBits(bits) => rng.u64(..1 << bits),
            Shape::Nested => rng.u64(..) & rng.u64(..) & 0x8181_8181_8181_818f,
            Shape::Twins => scatter(rng.usize(..=len / 9) as u64) ^ rng.u64(..4) << rng.u32(..15),
            Shape::Ascending => index as u64 * 3,
            Shape::Descending => (len - index) as u64 / 5,
            Shape::EqualButOne => 7 + u64::from(index == len / 3) * (u64::MAX / 3),
            Shape::Magnitudes(order) => {
                let word = rng.u64(..) >> (63 - rng.usize(..8 * size_of::<K>()));
                if order == Order::Ascending { word } else { !word }
            }
            Shape::Letters => {
                let mut word = fastrand::Rng::with_seed((len as f64).powf(rng.f64()) as u64);
                u64::from_le_bytes([(); 8].map(|()| b"    eeetaoinsh.Z"[word.usize(..16)]))
            }
        };
        bytemuck::pod_read_unaligned(&word.to_le_bytes()[..size_of::<K>()])
    };
    (0..len).map(key).collect()
}

fn compare<K: Sample>(options: &Options, a: K, b: K) -> Ordering {
    let Some([start, end]) = options.bits else {
        return compare_keys(options.order, options.float_order, a, b);
    };
    let field = |key| ((u128::from(total_rank(key)) % (1 << end)) >> start) as u64;
    compare_keys(options.order, options.float_order, field(a), field(b))
}

/// Bare keys that are equal are in total order, but for the NaNs from its other end, which go
/// furthest out.
fn compare_bare<K: Sample>(options: &Options, a: K, b: K) -> Ordering {
    if options.bits.is_some() {
        return compare(options, a, b);
    }
    let total = |a, b| compare_keys(options.order, FloatOrder::Total, a, b);
    let side = |key| total(key, K::from_f64(0.0));
    let sides = if a.is_nan() { side(b).cmp(&side(a)) } else { Ordering::Equal };
    compare(options, a, b).then(sides).then(total(a, b))
}

fn permutation<K: Sample>(keys: &[K], compare: impl Fn(K, K) -> Ordering) -> Vec<usize> {
    let mut pairs: Vec<(K, usize)> = keys.iter().copied().zip(0..).collect();
    pairs.sort_by(|a, b| compare(a.0, b.0));
    pairs.into_iter().map(|pair| pair.1).collect()
}

/// Where each of the sorted pairs comes from, and each of the sorted bare keys.
fn permutations<K: Sample>(keys: &[K], options: &Options) -> [Vec<usize>; 2] {
    let of_pairs = permutation(keys, |a, b| compare(options, a, b));
    match K::TYPE.kind() {
        Kind::Float => [of_pairs, permutation(keys, |a, b| compare_bare(options, a, b))],
        _ => [of_pairs.clone(), of_pairs],
    }
}

#[track_caller]
fn assert_permuted<T: Pod>(actual: &[T], source: &[T], order: &[usize], case: &dyn Debug) {
    assert_eq!(actual.len(), order.len());
    let wrong = (0..order.len()).find(|&i| bytes_of(&actual[i]) != bytes_of(&source[order[i]]));
    assert_eq!(wrong, None, "of {} {}: {case:?}", order.len(), std::any::type_name::<T>());
}

/// One input and its answer, for each form of the sort.
struct Case<'a, K> {
    stream: &'a Stream,
    keys: Vec<K>,
    options: Options<'static>,
    order: Vec<usize>,
    bare_order: Vec<usize>,
    shift: usize,
    label: String,
}

impl<'a, K: Sample> Case<'a, K> {
    fn new(
        stream: &'a Stream,
        shape: Shape,
        len: usize,
        options: impl Into<Options<'static>>,
    ) -> Self {
        Self::of(stream, keys_of(shape, len), &shape, options.into())
    }

    fn of(stream: &'a Stream, keys: Vec<K>, name: &dyn Debug, options: Options<'static>) -> Self {
        let (len, label) = (keys.len(), format!("{name:?} {options:?}"));
        let [order, bare_order] = permutations(&keys, &options);
        Self { stream, keys, options, order, bare_order, shift: len % 3, label }
    }

    fn keys(&self) -> &Self {
        let mut array = Guarded::new(self.stream, &self.keys, self.shift);
        let mut sorted = Guarded::poisoned(self.stream, self.keys.len(), 0);
        keys_into(self.stream, array.view(), sorted.view_mut(), self.options).unwrap();
        assert_permuted(&sorted.items(), &self.keys, &self.bare_order, &("keys_into", &self.label));
        assert!(cast_slice::<K, u8>(&array.items()) == cast_slice::<K, u8>(&self.keys));
        keys(self.stream, array.view_mut(), self.options).unwrap();
        assert_permuted(&array.items(), &self.keys, &self.bare_order, &("keys", &self.label));
        self
    }

    fn pairs<V: Pod>(&self) -> &Self {
        if crate::testing::pack_lacks::<V>() {
            return self;
        }
        let (stream, len) = (self.stream, self.keys.len());
        let original = random::<V>(len, 1);
        let mut keys = Guarded::new(stream, &self.keys, 0);
        let mut values = Guarded::new(stream, &original, self.shift);
        let mut sorted_keys = Guarded::poisoned(stream, len, self.shift);
        let mut sorted_values = Guarded::poisoned(stream, len, 0);
        let (to_keys, to_values) = (sorted_keys.view_mut(), sorted_values.view_mut());
        pairs_into(stream, keys.view(), values.view(), to_keys, to_values, self.options).unwrap();
        pairs(stream, keys.view_mut(), values.view_mut(), self.options).unwrap();
        for (form, keys, values) in
            [("pairs_into", sorted_keys, sorted_values), ("pairs", keys, values)]
        {
            assert_permuted(&keys.items(), &self.keys, &self.order, &(form, "keys", &self.label));
            assert_permuted(
                &values.items(),
                &original,
                &self.order,
                &(form, "values", &self.label),
            );
        }
        self
    }

    fn indices<I: Index + Sample>(&self) -> &Self {
        let keys = Guarded::new(self.stream, &self.keys, self.shift);
        let mut actual = Guarded::<I>::poisoned(self.stream, self.keys.len(), self.shift);
        indices(self.stream, keys.view(), actual.view_mut(), self.options).unwrap();
        let expected: Vec<I> = self.order.iter().map(|&index| I::from_f64(index as f64)).collect();
        assert_same(&actual.items(), &expected, ("indices", &self.label));
        assert!(cast_slice::<K, u8>(&keys.items()) == cast_slice::<K, u8>(&self.keys));
        self
    }
}

fn alternating(turn: usize) -> Order {
    [Order::Ascending, Order::Descending][turn % 2]
}

fn every_shape<K: Sample>(stream: &Stream) {
    for (turn, shape) in SHAPES.into_iter().enumerate() {
        for len in [3000 + turn, 100_000 + turn] {
            Case::<K>::new(stream, shape, len, alternating(turn + len / 100_000))
                .keys()
                .pairs::<u32>()
                .indices::<u32>();
        }
    }
}

fn every_length<K: Sample>(stream: &Stream) {
    let leaf_ends = [4352, 4353, 8704, 8705, 17_408, 17_409];
    for len in boundary_lengths(15).into_iter().chain(leaf_ends) {
        Case::<K>::new(stream, Shape::Uniform, len, alternating(len)).keys().pairs::<u32>();
    }
}

/// Enough keys for two rounds of splitting even when they are uniform.
fn many_keys<K: Sample>(stream: &Stream) {
    for shape in [Shape::Uniform, Shape::ScatteredZipf, Shape::Nested, Shape::Letters] {
        Case::<K>::new(stream, shape, 2_500_001, Order::Ascending).keys().pairs::<u32>();
    }
}

fn with_values<K: Sample>(stream: &Stream, order: Order, check: fn(&Case<K>)) {
    for (shape, len) in [(Shape::Uniform, 1001), (Shape::Zipf, 70_001)] {
        check(&Case::new(stream, shape, len, order));
    }
}

fn narrow_values(stream: &Stream) {
    with_values::<u32>(stream, Order::Descending, |case| {
        case.pairs::<u8>().pairs::<u16>().pairs::<[u8; 3]>().pairs::<[u8; 4]>();
    });
}

fn middling_values(stream: &Stream) {
    with_values::<u32>(stream, Order::Descending, |case| {
        case.pairs::<[u16; 3]>().pairs::<u64>().indices::<u64>();
    });
}

fn wide_values(stream: &Stream) {
    with_values::<u32>(stream, Order::Descending, |case| {
        case.pairs::<[f32; 3]>().pairs::<[u8; 15]>().pairs::<u128>();
    });
}

fn unlike_widths(stream: &Stream) {
    with_values::<u8>(stream, Order::Ascending, |case| {
        case.pairs::<[u64; 2]>().indices::<u64>();
    });
    with_values::<u64>(stream, Order::Ascending, |case| {
        case.pairs::<u8>().pairs::<u128>();
    });
}

fn bit_ranges(stream: &Stream) {
    for (turn, len) in [700, 60_000].into_iter().enumerate() {
        let options = Options::new(alternating(turn)).float_order(FloatOrder::Total);
        for bits in [0..0, 0..1, 3..8, 5..22, 20..32, 0..32] {
            let options = options.bits(bits);
            Case::<i32>::new(stream, Shape::Uniform, len, options).keys().pairs::<u32>();
            Case::<f32>::new(stream, Shape::Uniform, len, options).keys().indices::<u32>();
        }
        Case::<u64>::new(stream, Shape::Uniform, len, options.bits(30..64)).keys();
        Case::<i8>::new(stream, Shape::Uniform, len, options.bits(2..8)).keys();
        Case::<f64>::new(stream, Shape::Uniform, len, options).keys();
    }
}

fn special_floats(stream: &Stream) {
    let (nan, infinity) = (f32::NAN, f32::INFINITY);
    let ascending =
        [-infinity, -1.0, -1e-45, -0.0, 0.0, 1e-45, infinity, nan, -nan].map(f32::to_bits);
    let sorted = |options: Options| {
        let mut items = [4, 8, 1, 3, 7, 0, 6, 2, 5].map(|index| f32::from_bits(ascending[index]));
        keys(stream, &mut items, options).unwrap();
        items.map(f32::to_bits).to_vec()
    };
    assert_eq!(sorted(Order::Ascending.into()), ascending);
    assert!(sorted(Order::Descending.into()).iter().eq(ascending.iter().rev()));
    let total = sorted(Options::default().float_order(FloatOrder::Total));
    assert_eq!(total, [&ascending[8..], &ascending[..8]].concat());

    for order in [Order::Ascending, Order::Descending] {
        for ties in [[0.0, -0.0, 0.0], [-nan, nan, -nan]] {
            let mut ranking = [9u32; 3];
            indices(stream, &ties, &mut ranking, order).unwrap();
            assert_eq!(ranking, [0, 1, 2]);
        }
    }
}

fn every_float_order() -> impl Iterator<Item = Options<'static>> {
    (0..8).map(|turn| Options::new(alternating(turn)).float_order(FLOAT_ORDERS[turn / 2]))
}

fn with_ties<K: Sample>(stream: &Stream) {
    for options in every_float_order() {
        for (rarity, len) in [(1, 700), (1, 40_001), (3000, 100_000)] {
            let case = Case::<K>::new(stream, Shape::Tied(rarity), len, options);
            case.keys().pairs::<u32>().indices::<u32>();
        }
    }
}

fn stored_length(stream: &Stream) {
    let original = keys_of::<u32>(Shape::Uniform, 30_000);
    for count in [0, 1, 500, 20_001, u32::MAX] {
        let len = count.min(30_000) as usize;
        let stored = stream.upload(&[count]).unwrap();
        let options = Options::default().length(&stored);
        let [mut order, _] = permutations(&original[..len], &options);
        order.extend(len..original.len());

        let mut array = Guarded::new(stream, &original, 0);
        keys(stream, array.view_mut(), options).unwrap();
        assert_permuted(&array.items(), &original, &order, &count);

        let mut on_host: Vec<u32> = (0..30_000).collect();
        indices(stream, &original, &mut on_host, options).unwrap();
        assert!(on_host.iter().map(|&index| index as usize).eq(order), "{count}");
    }
}

fn every_path(stream: &Stream) {
    for shape in [Shape::Uniform, Shape::ScatteredZipf, Shape::LowBits(5), Shape::EqualButOne] {
        Case::<u32>::new(stream, shape, 30_001, Order::Ascending).keys().pairs::<u32>();
    }
    Case::<u64>::new(stream, Shape::Nested, 20_002, Order::Descending).keys().indices::<u32>();
    Case::<f32>::new(stream, Shape::Normal, 20_001, Order::Ascending).keys().pairs::<u32>();
    Case::<u32>::new(stream, Shape::Letters, 30_002, Order::Ascending).keys().pairs::<u32>();
    Case::<u32>::new(stream, Shape::Distinct(16), 20_000, Order::Ascending).keys().pairs::<u32>();
    Case::<u32>::new(stream, Shape::Zipf, 17_000, Order::Ascending).keys();
    Case::<f32>::new(stream, Shape::Tied(4), 20_003, Order::Descending).pairs::<u32>();
    Case::<u64>::new(stream, Shape::Twins, 8704, Order::Ascending).pairs::<u32>();
}

fn scratch_limit(stream: &Stream) {
    let len = 1 << 22;
    let mut array = stream.upload(&keys_of::<u32>(Shape::Uniform, len)).unwrap();
    let mut values = stream.zeros::<u32>(len).unwrap();
    pairs(stream, &mut array, &mut values, Order::Ascending).unwrap();
    assert!(stream.scratch_bytes() <= 8 * len * 115 / 100 + (16 << 20));
    stream.trim_scratch().unwrap();
    indices(stream, &array, &mut values, Order::Ascending).unwrap();
    assert!(stream.scratch_bytes() <= 8 * len * 215 / 100);
}

on_every_device! {
    of_i8: every_shape::<i8>;
    of_u8: every_shape::<u8>;
    of_i16: every_shape::<i16>;
    of_u16: every_shape::<u16>;
    of_i32: every_shape::<i32>;
    of_u32: every_shape::<u32>;
    of_i64: every_shape::<i64>;
    of_u64: every_shape::<u64>;
    of_f16: every_shape::<f16>;
    of_bf16: every_shape::<bf16>;
    of_f32: every_shape::<f32>;
    of_f64: every_shape::<f64>;
    of_every_length_u16: every_length::<u16>;
    of_every_length_u32: every_length::<u32>;
    of_every_length_f64: every_length::<f64>;
    of_many_u32: many_keys::<u32>;
    of_many_u64: many_keys::<u64>;
    with_narrow_values: narrow_values;
    with_middling_values: middling_values;
    with_wide_values: wide_values;
    with_values_unlike_the_keys: unlike_widths;
    by_bit_ranges: bit_ranges;
    of_special_floats: special_floats;
    of_tied_f16: with_ties::<f16>;
    of_tied_bf16: with_ties::<bf16>;
    of_tied_f32: with_ties::<f32>;
    of_tied_f64: with_ties::<f64>;
    within_the_scratch_limit: scratch_limit;
    small_with_a_stored_length: stored_length;
    small_on_every_path: every_path;
}

#[test]
fn bad_arguments_are_refused() {
    let stream = crate::Device::cpu().stream().unwrap();
    let message = |result: Result<()>| result.unwrap_err().to_string();
    assert_eq!(
        message(pairs(&stream, &mut [1u8; 3], &mut [0u8; 2], Order::Ascending)),
        "values has length 2, but must have length 3"
    );
    assert_eq!(
        message(pairs(&stream, &mut [1u8], &mut [[0u8; 17]], Order::Ascending)),
        "values has items of 17 bytes; the most is 16"
    );
    assert_eq!(
        message(keys(&stream, &mut [1u16], Options::default().bits(4..17))),
        "bits 4..17 do not lie within the 16 bits of u16"
    );
    assert_eq!(
        message(keys(&stream, &mut [1f32], Options::default().bits(4..17))),
        "bits of float keys need FloatOrder::Total"
    );
}

#[test]
#[ignore = "needs a GPU with 36 GiB"]
fn gpu_huge_length() {
    let stream = gpu_stream(false);
    let mut pattern = keys_of::<u32>(Shape::Uniform, (1 << 24) + 4321);
    let mut array = repeat_on_device(&stream, &pattern, 256 * pattern.len());
    keys(&stream, &mut array, Order::Ascending).unwrap();
    pattern.sort_unstable();
    check_huge(&stream, &array, |index| pattern[index / 256]);
    drop(array);

    // More than 2^32 keys in one bucket.
    let mut pattern = keys_of::<u8>(Shape::EqualButOne, (1 << 24) + 4321);
    let mut array = repeat_on_device(&stream, &pattern, 256 * pattern.len());
    keys(&stream, &mut array, Order::Ascending).unwrap();
    pattern.sort_unstable();
    check_huge(&stream, &array, |index| pattern[index / 256]);
}
