use std::iter;

use super::slots::{SHARE_SLOTS, TILE_SLOTS};
use super::strips::Strips;
use super::*;
use crate::Error;
use crate::backend::cpu::testing;
use crate::testing::{
    Guarded, Sample, assert_same, boundary_lengths, check_huge, gpu_stream, on_every_device,
    random, refusal, repeat_on_device, through_a_graph,
};

/// A type with serial arithmetic that is exact, or far more precise than its own.
trait Checked: Value + Sample {
    fn draw(len: usize, seed: u64) -> Vec<Self>;

    /// Whether it is the sum of the products of these triples.
    fn is_sum_of(self, terms: impl Iterator<Item = [Self; 3]>) -> bool;
}

macro_rules! checked {
    ($($integer:ty)*; $($float:ty: $bits:literal)*) => {
        $(impl Checked for $integer {
            fn draw(len: usize, seed: u64) -> Vec<Self> {
                random(len, seed)
            }

            fn is_sum_of(self, terms: impl Iterator<Item = [Self; 3]>) -> bool {
                let products = terms.map(|[a, b, c]| a.wrapping_mul(b).wrapping_mul(c));
                self == products.fold(0, Self::wrapping_add)
            }
        })*
        // The items are whole numbers, too long for exact products, so `i128` is the reference.
        $(impl Checked for $float {
            fn draw(len: usize, seed: u64) -> Vec<Self> {
                random::<i64>(len, seed).iter().map(|word| (word >> (64 - $bits)) as Self).collect()
            }

            fn is_sum_of(self, terms: impl Iterator<Item = [Self; 3]>) -> bool {
                let (mut sum, mut magnitude, mut count) = (0, 0, 0);
                for product in terms.map(|term| term.iter().map(|&it| it as i128).product::<i128>()) {
                    (sum, magnitude, count) = (sum + product, magnitude + product.abs(), count + 1);
                }
                // A long row's errors mostly cancel, and the promised bound would hide a lost entry.
                let roundings = (count + 1).min(64);
                self.is_finite()
                    && (self as i128 - sum).abs() <= (roundings * magnitude) >> Self::MANTISSA_DIGITS
            }
        })*
    };
}
checked!(i32 u32 i64 u64; f32: 20 f64: 40);

struct Csr<T> {
    width: usize,
    offsets: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<T>,
}

impl<T: Checked> Csr<T> {
    /// Columns are random, so they come unsorted and repeat.
    fn new(width: usize, lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut offsets = vec![0];
        lengths.into_iter().for_each(|len| offsets.push(offsets[offsets.len() - 1] + len as u32));
        let entries = offsets[offsets.len() - 1] as usize;
        let columns = random::<u32>(entries, 1).iter().map(|word| word % width as u32).collect();
        Self { width, offsets, columns, values: T::draw(entries, 2) }
    }

    fn matrix(&self, stream: &Stream) -> Matrix<T> {
        Matrix::from_csr(stream, self.width, &self.offsets, &self.columns, &self.values).unwrap()
    }

    /// Checks both forms of the product in misaligned buffers, and gives the second.
    fn check(&self, stream: &Stream, matrix: &Matrix<T>) -> Vec<T> {
        let (height, one) = (self.offsets.len() - 1, T::from(1));
        assert_eq!((matrix.height(), matrix.width()), (height, self.width));
        let (x, before) = (T::draw(self.width, 3), T::draw(height, 4));
        let check = |y: Guarded<T>, alpha: T, beta: T| {
            let y = y.items();
            for (row, ends) in self.offsets.windows(2).enumerate() {
                let terms = (ends[0] as usize..ends[1] as usize)
                    .map(|entry| [alpha, self.values[entry], x[self.columns[entry] as usize]]);
                let is_right = y[row].is_sum_of(terms.chain([[beta, before[row], one]]));
                assert!(is_right, "row {row}, {ends:?}, is {:?}: {} {matrix:?}", y[row], T::TYPE);
            }
            y
        };
        let on_device = Guarded::new(stream, &x, 1);
        let mut y = Guarded::poisoned(stream, height, 3);
        multiply(stream, matrix, on_device.view(), y.view_mut()).unwrap();
        check(y, one, 0.into());

        let mut y = Guarded::new(stream, &before, 2);
        multiply_add(stream, 3.into(), matrix, on_device.view(), 7.into(), y.view_mut()).unwrap();
        check(y, 3.into(), 7.into())
    }

    /// Checks the product with and without strips, which must give the same bits.
    fn check_both_ways(&self, stream: &Stream) {
        let mut matrix = self.matrix(stream);
        assert!(matrix.any.strips.is_none());
        let direct = self.check(stream, &matrix);
        matrix.any.strips = Some(Strips::new(stream, &mut matrix.any.slots, self.width).unwrap());
        matrix.any.is_scattered = true;
        assert_same(&self.check(stream, &matrix), &direct, "in strips");
    }
}

/// Mostly short or empty, and now and then thousands long.
fn skewed_lengths(rows: usize) -> impl Iterator<Item = usize> {
    let mut rng = fastrand::Rng::with_seed(5);
    (0..rows).map(move |_| (0.7 / (rng.f64() + 5e-5)) as usize)
}

fn every_shape<T: Checked>(stream: &Stream) {
    let check = |csr: Csr<T>| csr.check(stream, &csr.matrix(stream));
    for len in boundary_lengths(15) {
        check(Csr::new(50, iter::repeat_n(len, 2 + 9000 / (len + 1))));
        check(Csr::new(1, iter::repeat_n(1, len)));
    }
    check(Csr::new(0, [0; 5]));
    check(Csr::new(0, []));
    let empty_rows = iter::repeat_n(0, 2 * TILE_SLOTS);
    check(Csr::new(999, empty_rows.clone().chain([1, 300_001, 0, 2]).chain(empty_rows)));
    // With so many tiles, a GPU joins their rows in a second launch.
    check(Csr::new(999, [300_001, 0].into_iter().chain(skewed_lengths(3000)).chain([800_000, 1])));
    Csr::<T>::new(300_001, skewed_lengths(30_000)).check_both_ways(stream);
}

fn few_shapes(stream: &Stream) {
    let lengths = || skewed_lengths(300).chain([3 * TILE_SLOTS, SHARE_SLOTS, 0]);
    Csr::<f32>::new(70_001, lengths()).check_both_ways(stream);
    Csr::<i64>::new(3, lengths()).check_both_ways(stream);
}

fn choice_of_strips(stream: &Stream) {
    let mut csr = Csr::<f64>::new(1 << 20, iter::repeat_n(5, 850_000));
    let scattered = csr.matrix(stream);
    assert!(scattered.any.strips.is_some());
    csr.check(stream, &scattered);

    csr.columns.sort_unstable();
    assert!(!csr.matrix(stream).any.is_scattered);
    let wide = Csr::<f64>::new(1 << 20, iter::repeat_n(5, 20_000));
    let matrix = wide.matrix(stream);
    assert!(matrix.any.is_scattered && matrix.any.strips.is_none());
    wide.check(stream, &matrix);
}

fn wide_indices_on_the_device(stream: &Stream) {
    let csr = Csr::<i32>::new(100, skewed_lengths(20_000));
    let widened = |words: &[u32]| words.iter().map(|&word| u64::from(word)).collect::<Vec<_>>();
    let offsets = Guarded::new(stream, &widened(&csr.offsets), 1);
    let columns = Guarded::new(stream, &widened(&csr.columns), 1);
    let values = Guarded::new(stream, &csr.values, 1);
    let matrix =
        Matrix::from_csr(stream, 100, offsets.view(), columns.view(), values.view()).unwrap();
    assert_eq!(matrix.entries(), csr.values.len());
    csr.check(stream, &matrix);
}

fn non_finite_items(stream: &Stream) {
    let (offsets, columns) = ([0u32, 0, 1, 2, 3, 3], [0u32, 1, 2]);
    let matrix = Matrix::from_csr(stream, 3, &offsets, &columns, &[1.0f32, 2.0, 3.0]).unwrap();
    let mut y = [f32::NAN; 5];
    multiply(stream, &matrix, &[f32::NAN, 5.0, f32::INFINITY], &mut y).unwrap();
    assert_same(&y, &[0.0, f32::NAN, 10.0, f32::INFINITY, 0.0], "each stays in its row");
}

fn malformed_matrices(stream: &Stream) {
    let message = |width, offsets: &[u64], columns: &[u64]| {
        Matrix::from_csr(stream, width, offsets, columns, &[1u32; 2]).unwrap_err().to_string()
    };
    let cases: [(usize, &[u64], &[u64], &str); 9] = [
        (2, &[], &[0, 1], "offsets are empty"),
        (
            2,
            &[1, 3],
            &[0, 1],
            "offsets go from 1 to 3, but must go from 0 to the number of entries, 2",
        ),
        (2, &[0, 1], &[0, 1], "offsets go from 0 to 1,"),
        (2, &[0, 1 << 40, 1, 2], &[0, 1], "offsets fall from 1099511627776 to 1 in row 1"),
        (2, &[0, 2], &[2, 1], "columns reach 2, but must be below the width of 2"),
        (2, &[0, 2], &[0, 1 << 32], "columns reach 4294967296,"),
        (0, &[0, 2], &[0, 0], "columns reach 0,"),
        (2, &[0, 1], &[0], "values has length 2, but must have length 1"),
        (1 << 31, &[0, 2], &[0, 1], "width is 2147483648; the most is 2147483647"),
    ];
    for (width, offsets, columns, expected) in cases {
        let actual = message(width, offsets, columns);
        assert!(actual.starts_with(expected), "{actual}");
    }
    stream.synchronize().unwrap();
}

fn replays(stream: &Stream) {
    let csr = Csr::<u32>::new(9000, skewed_lengths(9000));
    let mut matrix = csr.matrix(stream);
    matrix.any.strips = Some(Strips::new(stream, &mut matrix.any.slots, csr.width).unwrap());
    let mut expected = u32::draw(9000, 6);
    let (mut x, mut y) = (stream.upload(&expected).unwrap(), stream.zeros(9000).unwrap());

    let capture = stream.device().capture().unwrap();
    let refusal = Matrix::from_csr(&capture, 1, &x, &x, &x).unwrap_err();
    assert!(matches!(refusal, Error::NotCapturable { .. }));
    multiply(&capture, &matrix, &x, &mut y).unwrap();
    multiply_add(&capture, 1, &matrix, &y, 1, &mut x).unwrap();
    let mut executable = capture.finish().instantiate().unwrap();
    drop(matrix);

    let (matrix, mut between) = (csr.matrix(stream), vec![0; 9000]);
    for replay in 0..2 {
        executable.replay(stream).unwrap();
        multiply(stream, &matrix, &expected, &mut between).unwrap();
        multiply_add(stream, 1, &matrix, &between, 1, &mut expected).unwrap();
        assert_same(&x.to_vec().unwrap(), &expected, replay);
    }
}

/// Against a loop over the coordinates, with and without empty rows and strips.
fn coordinates_new_values_and_transposes(stream: &Stream) {
    for (height, width, entries) in [(0, 3, 0), (40, 7, 5000), (9000, 200_001, 10_000)] {
        let below = |side: usize, seed| {
            Vec::from_iter(random::<u32>(entries, seed).iter().map(|it| it % side as u32))
        };
        let (rows, columns) = (below(height, 1), below(width, 2));
        let check = |matrix: &Matrix<i64>, [rows, columns]: [&[u32]; 2], values: &[i64]| {
            let (x, mut y) = (random::<i64>(matrix.width(), 3), vec![0; matrix.height()]);
            multiply(stream, matrix, &x, &mut y).unwrap();
            for ((&row, &column), value) in iter::zip(rows, columns).zip(values) {
                y[row as usize] =
                    y[row as usize].wrapping_sub(value.wrapping_mul(x[column as usize]));
            }
            assert!(y.iter().all(|&left| left == 0), "{matrix:?}");
        };
        let (first, second) = (random::<i64>(entries, 4), random::<i64>(entries, 5));
        let mut matrix =
            Matrix::from_coordinates(stream, height, width, &rows, &columns, &first).unwrap();
        check(&matrix, [&rows, &columns], &first);
        if width > entries {
            matrix.any.strips = Some(Strips::new(stream, &mut matrix.any.slots, width).unwrap());
        }
        let mut turned = matrix.transposed(stream).unwrap();
        check(&turned, [&columns, &rows], &first);

        let on_device = stream.upload(&second).unwrap();
        through_a_graph(stream, |capture| {
            matrix.set_values(capture, &on_device).and(turned.set_values(capture, &on_device))
        });
        check(&matrix, [&rows, &columns], &second);
        check(&turned, [&columns, &rows], &second);
    }
    for lengths in [[2, 1, 3], [2, 0, 3]] {
        let mut csr = Csr::<f32>::new(5, lengths);
        let mut matrix = csr.matrix(stream);
        csr.values.reverse();
        matrix.set_values(stream, &csr.values).unwrap();
        csr.check(stream, &matrix);
        csr.check(stream, &matrix.transposed(stream).unwrap().transposed(stream).unwrap());
    }
    for row in [-1, 2] {
        let result = Matrix::from_coordinates(stream, 2, 2, &[0, row], &[0, 0], &[1.0, 1.0]);
        assert_eq!(refusal(stream, result), format!("rows include {row}, but the height is 2"));
    }
}

on_every_device! {
    small_coordinates: coordinates_new_values_and_transposes;
    of_f32: every_shape::<f32>;
    of_f64: every_shape::<f64>;
    of_i32: every_shape::<i32>;
    of_u64: every_shape::<u64>;
    small_matrices: few_shapes;
    strips_are_for_scattered_columns: choice_of_strips;
    from_wide_indices: wide_indices_on_the_device;
    small_with_nans: non_finite_items;
    small_malformed_matrices_are_refused: malformed_matrices;
    in_a_graph: replays;
}

#[test]
fn threads_do_not_change_the_bits() {
    let csr = Csr::<f32>::new(1000, skewed_lengths(50_000));
    for devices in testing::devices(&[1, 3]).chunks(2) {
        let streams = [&devices[0], &devices[1]].map(testing::stream);
        let [one, three] = streams.map(|stream| csr.check(&stream, &csr.matrix(&stream)));
        assert_same(&three, &one, devices[0].name());
    }
}

#[test]
fn vectors_must_fit() {
    let stream = Device::cpu().stream().unwrap();
    let matrix = Csr::<i32>::new(3, [1, 2]).matrix(&stream);
    let message =
        |x: &[i32], y: &mut [i32]| multiply(&stream, &matrix, x, y).unwrap_err().to_string();
    assert_eq!(message(&[0; 2], &mut [0; 2]), "x has length 2, but must have length 3");
    assert_eq!(message(&[0; 3], &mut [0; 3]), "y has length 3, but must have length 2");
}

#[test]
#[ignore = "needs a GPU with 52 GiB"]
fn gpu_huge_matrix() {
    const ROW: usize = 1_000_003;
    let (stream, height) = (gpu_stream(false), 4300);
    // Three arrays of the entries are all that fit, so the values are the columns.
    let columns: Vec<u32> = (0..ROW as u32).collect();
    let entries = repeat_on_device(&stream, &columns, height * ROW);
    let offsets: Vec<u64> = (0..=height).map(|row| (row * ROW) as u64).collect();
    let matrix = Matrix::from_csr(&stream, ROW, &offsets, &entries, &entries).unwrap();

    let (x, mut y) = (random::<u32>(ROW, 7), stream.zeros(height).unwrap());
    multiply(&stream, &matrix, &x, &mut y).unwrap();
    let sum = iter::zip(columns, x).fold(0u32, |sum, (a, x)| sum.wrapping_add(a.wrapping_mul(x)));
    check_huge(&stream, &y, |_| sum);
}
