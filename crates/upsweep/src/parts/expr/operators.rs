//! Rust's operators on symbolic values, with a plain one on either side.

use std::ops::*;

use half::{bf16, f16};
use upsweep_expr::Operation;

use super::{Bitwise, Expr, Numeric};
use crate::base::Integer;

impl<T: Numeric> Neg for Expr<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::apply(Operation::Neg, &[self.symbol])
    }
}

impl<T: Bitwise> Not for Expr<T> {
    type Output = Self;

    fn not(self) -> Self {
        Self::apply(Operation::Not, &[self.symbol])
    }
}

/// `$types` are all that have the bounds.
macro_rules! binary {
    ($bounds:tt $types:tt $($trait:ident $method:ident $assign:ident $assigning:ident $operation:ident;)*) => {
        $(binary!(@ $bounds $types $trait $method $assign $assigning $operation);)*
    };
    (@ [$($bounds:tt)*] [$($type:ty)*] $trait:ident $method:ident $assign:ident $assigning:ident $operation:ident) => {
        impl<T: $($bounds)*, Other: Into<Self>> $trait<Other> for Expr<T> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                Self::apply(Operation::$operation, &[self.symbol, other.into().symbol])
            }
        }

        impl<T: $($bounds)*, Other: Into<Self>> $assign<Other> for Expr<T> {
            fn $assigning(&mut self, other: Other) {
                *self = $trait::$method(*self, other);
            }
        }

        $(impl $trait<Expr<$type>> for $type {
            type Output = Expr<$type>;

            fn $method(self, other: Expr<$type>) -> Expr<$type> {
                $trait::$method(Expr::from(self), other)
            }
        })*
    };
}

binary! {
    [Numeric] [i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64]
    Add add AddAssign add_assign Add;
    Sub sub SubAssign sub_assign Sub;
    Mul mul MulAssign mul_assign Mul;
    Div div DivAssign div_assign Div;
}

binary! {
    [Numeric + Integer] [i8 u8 i16 u16 i32 u32 i64 u64]
    Rem rem RemAssign rem_assign Rem;
    Shl shl ShlAssign shl_assign Shl;
    Shr shr ShrAssign shr_assign Shr;
}

binary! {
    [Bitwise] [bool i8 u8 i16 u16 i32 u32 i64 u64]
    BitAnd bitand BitAndAssign bitand_assign And;
    BitOr bitor BitOrAssign bitor_assign Or;
    BitXor bitxor BitXorAssign bitxor_assign Xor;
}
