//! One operation over many values, compiled for each instruction set.

/// The values that a kernel takes at a time. Whole groups need no loop for the values left over.
pub(super) const GROUP: usize = 32;

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    /// What every processor of the architecture has.
    Baseline,
    /// AVX2, BMI1, BMI2, FMA, LZCNT and POPCNT.
    Avx2,
    /// Those, and AVX-512's BW, DQ and VL.
    Avx512,
}

/// Writes so many groups of results. The operands have as many of the kernel's types, and lie where
/// the results do or apart from them. The processor has the kernel's instructions.
pub(super) type Loop = unsafe fn(*const u8, *const u8, *const u8, *mut u8, usize);

/// The loops of one operation, by [`Isa`].
#[derive(Clone, Copy)]
pub(super) struct Kernel([Loop; 3]);

/// An operation on single values. The operands that it lacks are `()`.
pub(super) trait Lanewise {
    type A: Copy;
    type B: Copy;
    type C: Copy;
    type Result: Copy;

    fn apply(a: Self::A, b: Self::B, c: Self::C) -> Self::Result;

    /// Whether `apply` is wrong for `a`, which then takes a path that would not vectorise. Such an
    /// operation never works in place.
    #[inline(always)]
    fn is_rare(_: Self::A) -> bool {
        false
    }

    fn apply_to_rare(a: Self::A, b: Self::B, c: Self::C) -> Self::Result {
        Self::apply(a, b, c)
    }
}

impl Kernel {
    pub fn of<L: Lanewise>() -> Self {
        #[cfg(target_arch = "x86_64")]
        return Self([baseline::<L>, avx2::<L>, avx512::<L>]);
        #[cfg(not(target_arch = "x86_64"))]
        Self([baseline::<L>; 3])
    }

    #[inline]
    pub fn for_isa(&self, isa: Isa) -> Loop {
        self.0[isa as usize]
    }
}

/// Defines a [`Loop`] for each instruction set.
macro_rules! loops {
    ($($(#[$features:meta])* $name:ident;)*) => {$(
        $(#[$features])*
        unsafe fn $name<L: Lanewise>(
            a: *const u8,
            b: *const u8,
            c: *const u8,
            results: *mut u8,
            groups: usize,
        ) {
            // SAFETY: the arrays are those of a `Loop`.
            unsafe { run::<L>((a.cast(), b.cast(), c.cast()), results.cast(), groups * GROUP) }
        }
    )*};
}

loops! {
    baseline;
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2,fma,lzcnt,popcnt")]
    avx2;
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
    avx512;
}

/// # Safety
/// Each array has `len` values.
#[inline(always)]
unsafe fn run<L: Lanewise>(
    (a, b, c): (*const L::A, *const L::B, *const L::C),
    results: *mut L::Result,
    len: usize,
) {
    let mut has_rare = false;
    // SAFETY: every index is below `len`.
    unsafe {
        for index in 0..len {
            has_rare |= L::is_rare(*a.add(index));
            *results.add(index) = L::apply(*a.add(index), *b.add(index), *c.add(index));
        }
        for index in 0..if has_rare { len } else { 0 } {
            if L::is_rare(*a.add(index)) {
                *results.add(index) = L::apply_to_rare(*a.add(index), *b.add(index), *c.add(index));
            }
        }
    }
}
