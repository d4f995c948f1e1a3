//! The operations on values of one type, and the types that each takes.

use std::fmt;

use crate::Type;

/// The types that an operation takes.
#[derive(Clone, Copy)]
pub(crate) enum Domain {
    Any,
    Numbers,
    Floats,
    Integers,
    Bits,
}

impl Domain {
    pub fn has(self, ty: Type) -> bool {
        match self {
            Self::Any => true,
            Self::Numbers => ty != Type::Bool,
            Self::Floats => ty.is_float(),
            Self::Integers => ty.is_integer(),
            Self::Bits => !ty.is_float(),
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Any => "any type",
            Self::Numbers => "numbers",
            Self::Floats => "floats",
            Self::Integers => "integers",
            Self::Bits => "integers or bools",
        }
    }
}

macro_rules! operations {
    ($($(#[$about:meta])* $variant:ident $name:literal $arity:literal $domain:ident;)*) => {
        /// An operation. Its operands have one type, but for the condition of [`Self::Select`]. So
        /// has its result, unless it compares. Integers wrap, floats round to nearest even, and
        /// `f16` and `bf16` are computed in `f32` and rounded back.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Operation {
            $($(#[$about])* $variant,)*
        }

        impl Operation {
            /// Every operation.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// What messages and other languages call it, such as `leading_zeros`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The number of its operands.
            pub const fn arity(self) -> usize {
                match self { $(Self::$variant => $arity,)* }
            }

            pub(crate) const fn domain(self) -> Domain {
                match self { $(Self::$variant => Domain::$domain,)* }
            }
        }
    };
}

operations! {
    /// `-a`.
    Neg "neg" 1 Numbers;
    /// Each bit inverted, or a `bool` negated.
    Not "not" 1 Bits;
    /// The magnitude. That of the least signed integer is itself.
    Abs "abs" 1 Numbers;
    /// The square root, correctly rounded.
    Sqrt "sqrt" 1 Floats;
    /// The nearest whole number that is not greater.
    Floor "floor" 1 Floats;
    /// The nearest whole number that is not less.
    Ceil "ceil" 1 Floats;
    /// The nearest whole number toward zero.
    Trunc "trunc" 1 Floats;
    /// The nearest whole number, and the even one of two.
    Round "round" 1 Floats;
    /// `e` to the power `a`, within 1 ulp.
    Exp "exp" 1 Floats;
    /// The natural logarithm, within 2 ulp.
    Log "log" 1 Floats;
    /// The sine of any number of radians, within 3 ulp.
    Sin "sin" 1 Floats;
    /// The cosine, within 3 ulp.
    Cos "cos" 1 Floats;
    /// The hyperbolic tangent, within 4 ulp.
    Tanh "tanh" 1 Floats;
    /// The number of bits that are set.
    CountOnes "count_ones" 1 Integers;
    /// The number of zeros above the highest set bit: all the bits, for 0.
    LeadingZeros "leading_zeros" 1 Integers;
    /// The number of zeros below the lowest set bit: all the bits, for 0.
    TrailingZeros "trailing_zeros" 1 Integers;
    /// `a + b`.
    Add "add" 2 Numbers;
    /// `a - b`.
    Sub "sub" 2 Numbers;
    /// `a * b`.
    Mul "mul" 2 Numbers;
    /// `a / b`. Integers round toward zero, and give 0 if `b` is 0.
    Div "div" 2 Numbers;
    /// `a - a / b * b`, which is `a` if `b` is 0.
    Rem "rem" 2 Integers;
    /// The lesser. A NaN loses to any number, and -0 is less than +0.
    Min "min" 2 Numbers;
    /// The greater. A NaN loses to any number, and +0 is greater than -0.
    Max "max" 2 Numbers;
    /// `a` to the power `b`, within 2 ulp, with the special values of C's `pow`.
    Pow "pow" 2 Floats;
    /// `a & b`.
    And "and" 2 Bits;
    /// `a | b`.
    Or "or" 2 Bits;
    /// `a ^ b`.
    Xor "xor" 2 Bits;
    /// `a << b`, with `b` taken modulo the type's bits.
    Shl "shl" 2 Integers;
    /// `a >> b`, with `b` taken modulo the type's bits. A signed type keeps its sign.
    Shr "shr" 2 Integers;
    /// `a == b`. Floats compare as in IEEE 754, so a NaN equals nothing.
    Eq "eq" 2 Any;
    /// `a != b`.
    Ne "ne" 2 Any;
    /// `a < b`.
    Lt "lt" 2 Numbers;
    /// `a <= b`.
    Le "le" 2 Numbers;
    /// `a > b`.
    Gt "gt" 2 Numbers;
    /// `a >= b`.
    Ge "ge" 2 Numbers;
    /// `a * b + c` with one rounding. Nothing else is ever fused.
    Fma "fma" 3 Floats;
    /// `b` if the `bool` `a` holds, and otherwise `c`.
    Select "select" 3 Any;
}

impl Operation {
    /// The one of this [name](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|operation| operation.name() == name)
    }

    pub(crate) const fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}
