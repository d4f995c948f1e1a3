//! Structs that have a twin in CUDA.
//!
//! [`mirrored!`] declares the Rust side and notes its layout. Each kernel is compiled together with
//! assertions that its parameter has that layout, so a mismatch shows without a GPU.

use bytemuck::NoUninit;

/// A value that can be a kernel's argument, or part of one.
pub(crate) trait Mirrored: NoUninit {
    /// Empty for a number or an array, of which only the size is compared.
    const FIELDS: &[Field] = &[];
}

impl Mirrored for bool {}
impl Mirrored for u8 {}
impl Mirrored for u16 {}
impl Mirrored for u32 {}
impl Mirrored for u64 {}
impl Mirrored for usize {}
impl Mirrored for f64 {}
impl<T, const N: usize> Mirrored for [T; N] where Self: NoUninit {}

pub(crate) struct Field {
    /// The twin's fields that share these bytes evenly. With none, the twin has `fields` in line.
    pub names: &'static [&'static str],
    pub offset: usize,
    pub bytes: usize,
    pub fields: &'static [Field],
}

/// Declares `repr(C)` structs that are `Copy` and `NoUninit`, or after `@Pod`, `Pod`. A field has
/// the name of its twin, unless `as [...]` gives its [`Field::names`].
macro_rules! mirrored {
    (@names $field:ident) => { &[stringify!($field)] };
    (@names $field:ident [$($twin:ident),*]) => { &[$(stringify!($twin)),*] };
    (@$bytes:ident $(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {$(
            $(#[$about:meta])* $access:vis $field:ident: $type:ty $(as [$($twin:ident),*])?
        ),* $(,)?}
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, bytemuck::$bytes)]
        #[repr(C)]
        $visibility struct $name {
            $($(#[$about])* $access $field: $type),*
        }

        impl $crate::base::mirror::Mirrored for $name {
            const FIELDS: &[$crate::base::mirror::Field] = &[$($crate::base::mirror::Field {
                names: $crate::base::mirrored!(@names $field $([$($twin),*])?),
                offset: std::mem::offset_of!($name, $field),
                bytes: size_of::<$type>(),
                fields: <$type as $crate::base::mirror::Mirrored>::FIELDS,
            }),*];
        }
    )*};
    ($($structs:tt)*) => { $crate::base::mirrored! { @NoUninit $($structs)* } };
}
pub(crate) use mirrored;

/// CUDA's assertions that the type `twin` has `fields`, which start at `base`.
pub(crate) fn assertions(twin: &str, fields: &[Field], base: usize) -> String {
    let mut text = String::new();
    for field in fields {
        if field.names.is_empty() {
            text += &assertions(twin, field.fields, base + field.offset);
        }
        for (index, name) in field.names.iter().enumerate() {
            let bytes = field.bytes / field.names.len();
            let offset = base + field.offset + index * bytes;
            text += &format!(
                "static_assert(__INTADDR__(&(({twin}*)0)->{name}) == {offset} && \
                 sizeof({twin}::{name}) == {bytes}, \"in Rust, {name} is {bytes} bytes at {offset}\");\n"
            );
            text += &assertions(&format!("decltype({twin}::{name})"), field.fields, 0);
        }
    }
    text
}

#[test]
fn every_field_of_the_twin_is_asserted() {
    mirrored! {
        struct Pair { low: u16, high: u16 }
        struct Outer { arrays: [u64; 2] as [input, output], nested: Pair, inline: Pair as [] }
    }
    let text = assertions("Twin", Outer::FIELDS, 0);
    let messages: Vec<_> = text.lines().filter_map(|line| line.split(['"', ',']).nth(3)).collect();
    let expected = [
        " input is 8 bytes at 0",
        " output is 8 bytes at 8",
        " nested is 4 bytes at 16",
        " low is 2 bytes at 0",
        " high is 2 bytes at 2",
        " low is 2 bytes at 20",
        " high is 2 bytes at 22",
    ];
    assert_eq!(messages, expected);
    assert!(text.contains("sizeof(decltype(Twin::nested)::high) == 2"));
}
