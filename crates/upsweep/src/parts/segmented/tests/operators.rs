//! The user's own operators.

use std::array;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;
use crate::Custom;

fn with_cuda<F: Send + Sync + 'static>(function: F, source: &str) -> Custom<F> {
    // SAFETY: these tests' snippets read only their operands.
    unsafe { Custom::new(function).with_cuda(source, ()) }
}

fn check_custom<T: Pod + Debug + Send + Sync, F: Fn(T, T) -> T + Send + Sync + 'static>(
    stream: &Stream,
    function: &Custom<F>,
    identity: T,
    items: &[T],
    mixes: &[usize],
) {
    let op = Op::custom(function, identity);
    let (combine, brackets) = (function.code.closure::<F>(), Brackets::LargestFirst);
    let oracle = Oracle { op, combine, brackets, of_nothing: identity, initial: items[0] };
    let mut rng = fastrand::Rng::with_seed(1);
    for &mix in mixes {
        for len in [0, 1, items.len() / 2] {
            oracle.check(stream, mix.into(), &Cut::Whole, &items[..len]);
        }
        let [flags, _, offsets, rows] =
            Cut::of_every_kind(items.len() / 2, [5, 900][mix % 2], &mut rng);
        for (cut, len) in [flags, offsets, rows] {
            oracle.check(stream, mix.into(), &cut, &items[..len]);
        }
    }
}

/// Neither commutes nor, for its rounding, associates.
fn recurrence(stream: &Stream, len: usize, mixes: &[usize]) {
    let then = with_cuda(
        |f: [f32; 2], g: [f32; 2]| [f[0] * g[0], f[1] * g[0] + g[1]],
        "struct Item { float a, b; };
         struct Function { Item operator()(Item f, Item g) const { return {f.a * g.a, f.b * g.a + g.b}; } };",
    );
    let (factors, terms) = (fold_items::<f32>(Op::Mul, len, 2), fold_items::<f32>(Op::Add, len, 3));
    let steps: Vec<[f32; 2]> = factors.into_iter().zip(terms).map(Into::into).collect();
    check_custom(stream, &then, [1.0, 0.0], &steps, mixes);
}

/// Items of an odd size, and a parameter.
fn three_bytes(stream: &Stream) {
    const SOURCE: &str = "
        struct Item { unsigned char a, b, c; };
        struct Function {
            unsigned char weight;
            Item operator()(Item x, Item y) const {
                x.c += y.c + weight * x.a * y.b;
                x.a += y.a;
                x.b += y.b;
                return x;
            }
        };";
    for weight in [1u8, 7] {
        let product = move |x: [u8; 3], y: [u8; 3]| {
            let twist = weight.wrapping_mul(x[0]).wrapping_mul(y[1]);
            [
                x[0].wrapping_add(y[0]),
                x[1].wrapping_add(y[1]),
                x[2].wrapping_add(y[2]).wrapping_add(twist),
            ]
        };
        // SAFETY: the snippet reads only its operands and its field.
        let product = unsafe { Custom::new(product).with_cuda(SOURCE, weight) };
        check_custom(stream, &product, [0; 3], &random(40_000, 4), &[0, 13]);
    }
}

/// The widest items, against a plain loop.
fn matrices(stream: &Stream) {
    type Matrix = [[u64; 4]; 4];
    let product = |x: Matrix, y: Matrix| -> Matrix {
        let entry = |i: usize, j| {
            (0..4).fold(0u64, |sum, k| sum.wrapping_add(x[i][k].wrapping_mul(y[k][j])))
        };
        array::from_fn(|i| array::from_fn(|j| entry(i, j)))
    };
    let function = with_cuda(
        product,
        "struct Item { unsigned long long at[4][4]; };
         struct Function {
             Item operator()(Item x, Item y) const {
                 Item z = {};
                 for (int n = 0; n < 64; ++n) z.at[n / 16][n / 4 % 4] += x.at[n / 16][n % 4] * y.at[n % 4][n / 4 % 4];
                 return z;
             }
         };",
    );
    let identity: Matrix = array::from_fn(|i| array::from_fn(|j| (i == j).into()));
    // Odd on the diagonal alone, so that no product vanishes.
    let invertible =
        |bits: Matrix| array::from_fn(|i| array::from_fn(|j| bits[i][j] << 1 | identity[i][j]));
    let items: Vec<Matrix> = random(9001, 5).into_iter().map(invertible).collect();
    let mut expected = items.clone();
    (0..items.len() - 1)
        .rev()
        .for_each(|index| expected[index] = product(items[index], expected[index + 1]));
    let mut results = items;
    let options =
        scan::Options::new(Op::custom(&function, identity)).direction(Direction::Backward);
    scan::inclusive_in_place(stream, &mut results, options).unwrap();
    assert_bits(&results, &expected, "matrices");
}

on_every_device! {
    small_recurrence: |stream| recurrence(stream, 30_000, &[0, 3, 13, 6]);
    long_recurrence: |stream| recurrence(stream, 2_200_000, &[9]);
    of_three_bytes: three_bytes;
    of_matrices: matrices;
}

#[test]
fn a_panic_releases_the_other_workers() {
    let add = Custom::new(|a: u32, b: u32| {
        assert!(a != u32::MAX && b != u32::MAX);
        a + b
    });
    for stream in cpu_streams() {
        for place in [0, 300_000, 999_999] {
            let mut items = vec![1u32; 1_000_000];
            items[place] = u32::MAX;
            let scan = || scan::inclusive_in_place(&stream, &mut items, Op::custom(&add, 0));
            assert!(catch_unwind(AssertUnwindSafe(scan)).is_err());
        }
        assert_eq!(reduce::all(&stream, &[1, 2, 3], Op::custom(&add, 0)).unwrap(), 6);
    }
}

#[test]
fn items_past_the_limit_are_refused() {
    let (stream, first) = (Device::cpu().stream().unwrap(), Custom::new(|a: [u8; 129], _| a));
    let error = reduce::all(&stream, &[[0; 129]], Op::custom(&first, [0; 129])).unwrap_err();
    assert_eq!(error.to_string(), "input has items of 129 bytes; the most is 128");
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_snippets_that_are_missing_or_wrong_are_refused() {
    let (stream, or) = (gpu_stream(false), |a: u32, b: u32| a | b);
    let refusal = |function| reduce::all(&stream, &[1u32], Op::custom(&function, 0)).unwrap_err();
    assert!(matches!(refusal(Custom::new(or)), Error::Unsupported { .. }));
    let error = refusal(with_cuda(or, "using Item = unsinged;"));
    assert!(
        matches!(error, Error::Compile { .. }) && error.to_string().contains("unsinged"),
        "{error}"
    );
}
