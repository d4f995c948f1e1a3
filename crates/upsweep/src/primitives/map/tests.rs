use super::*;
use crate::backend::cpu::fold::STREAMING_BYTES;
use crate::testing::*;
use crate::{bf16, f16};

fn functions(stream: &Stream, lengths: &[usize]) {
    const AFFINE: &str = "using Item = float; using Output = float;
        struct Function { float scale; Output operator()(Item x) const { return x * scale + 0.1f; } };";
    const JOIN: &str = "struct Item { unsigned char bytes[3]; }; using Other = unsigned long long;
        struct Output { Other words[3]; };
        struct Function {
            Output operator()(Item a, Other b) const { return {a.bytes[0] + b, a.bytes[1], a.bytes[2]}; }
        };";
    let affine = |x: f32| x * 1.7 + 0.1;
    let join = |a: [u8; 3], b: u64| [b.wrapping_add(a[0].into()), a[1].into(), a[2].into()];
    // SAFETY: the snippets read only their operands and fields.
    let (one, two) = unsafe {
        (Custom::new(affine).with_cuda(AFFINE, 1.7f32), Custom::new(join).with_cuda(JOIN, ()))
    };
    for &len in lengths {
        let floats = random::<f32>(len, 1);
        let mut output = Guarded::poisoned(stream, len, 1);
        unary(
            stream,
            Guarded::new(stream, &floats, 3).view(),
            &one,
            output.view_mut(),
            Options::default(),
        )
        .unwrap();
        assert_same(&output.items(), &floats.into_iter().map(affine).collect::<Vec<_>>(), len);

        let (bytes, words) = (random::<[u8; 3]>(len, 2), random::<u64>(len, 3));
        let mut output = Guarded::poisoned(stream, len, 1);
        binary(stream, &bytes, &words, &two, output.view_mut(), Options::default()).unwrap();
        assert!(
            output.items().into_iter().eq(bytes.into_iter().zip(words).map(|(a, b)| join(a, b)))
        );

        let (mut narrow, mut wide) =
            (Guarded::poisoned(stream, len, 1), Guarded::poisoned(stream, len, 1));
        iota(stream, narrow.view_mut(), u32::MAX - len as u32).unwrap();
        iota(stream, wide.view_mut(), 1u64 << 60).unwrap();
        assert!(narrow.items().into_iter().eq(u32::MAX - len as u32..u32::MAX));
        assert!(wide.items().into_iter().eq(1 << 60..(1 << 60) + len as u64));
    }
}

fn check_cast<T: Sample, U: Sample>(stream: &Stream, expected: fn(T) -> U) {
    let near_powers =
        (0..66).flat_map(|power| [-1.0, -0.5, 0.0, 0.5].map(|off| 2f64.powi(power) + off));
    let edges = near_powers
        .chain([0.0, 1e-8, 65519.9, f64::INFINITY, f64::NAN])
        .flat_map(|edge| [edge, -edge]);
    let items: Vec<T> = edges.map(T::from_f64).chain(random(3000, 4)).collect();
    let mut output = Guarded::poisoned(stream, items.len(), 1);
    cast(stream, &items, output.view_mut(), Options::default()).unwrap();
    assert_same(&output.items(), &items.into_iter().map(expected).collect::<Vec<_>>(), T::TYPE);
}

#[allow(clippy::unnecessary_cast)]
fn casts(stream: &Stream) {
    macro_rules! check {
        ($($from:ty => $($to:ty)*;)*) => { $($(check_cast(stream, |item: $from| item as $to);)*)* };
    }
    check! {
        i8 => u64 f32; u8 => i8 f64; i16 => u32; u16 => i8; i32 => u16 i64 f32; u32 => f32;
        i64 => f32 f64; u64 => i32 f32 f64; f32 => i8 u8 i32 u32 i64 u64 f64; f64 => i16 u32 i64 u64 f32;
    }
    check_cast(stream, |item: f16| item.to_f32() as i16);
    check_cast(stream, bf16::to_f64);
    check_cast(stream, |item: f16| bf16::from_f32(item.to_f32()));
    check_cast(stream, f16::from_f32);
    check_cast(stream, bf16::from_f32);
    check_cast(stream, |item: f64| f16::from_f32(item as f32));
    check_cast(stream, |item: i64| bf16::from_f32(item as f32));
}

fn captured_with_a_stored_length(stream: &Stream) {
    let (mut numbers, mut floats) =
        (stream.zeros::<u32>(4).unwrap(), stream.upload(&[9f32; 4]).unwrap());
    through_a_graph(stream, |stream| {
        iota(stream, &mut numbers, 1)?;
        cast(stream, &numbers, &mut floats, Options::default().length(numbers.slice(2..3)?))
    });
    assert_eq!(floats.to_vec().unwrap(), [1.0, 2.0, 3.0, 9.0]);
}

on_every_device! {
    of_every_length: |stream| functions(stream, &boundary_lengths(17));
    past_the_cache: |stream| functions(stream, &[STREAMING_BYTES / size_of::<u64>() + 5]);
    between_types: casts;
    small_functions: |stream| functions(stream, &[0, 2500]);
    small_captured_with_a_stored_length: captured_with_a_stored_length;
}

#[test]
fn bad_arguments_are_refused() {
    let stream = crate::Device::cpu().stream().unwrap();
    assert_eq!(
        refusal(&stream, iota(&stream, &mut [0; 2], u32::MAX)),
        "output of type u32 cannot count 2 items from 4294967295"
    );
    let add = Custom::new(|a: u8, b: u8| a + b);
    let result = binary(&stream, &[1, 2], &[1], &add, &mut [0; 2], Options::default());
    assert_eq!(refusal(&stream, result), "other has length 1, but must have length 2");
}
