//! A [`Real`] that prints each step instead of taking it.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use crate::Type;
use crate::math::Real;

#[derive(Default)]
struct Body {
    text: RefCell<String>,
    variables: Cell<usize>,
}

/// A variable of the function that is being printed.
#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    body: &'a Body,
    number: usize,
    ty: Type,
}

/// The definition of a function of `N` operands of type `ty`.
pub(super) fn define<const N: usize>(
    name: &str,
    ty: Type,
    function: impl for<'a> FnOnce([Symbol<'a>; N]) -> Symbol<'a>,
) -> String {
    let body = Body { variables: N.into(), ..Body::default() };
    let operands = std::array::from_fn(|number| Symbol { body: &body, number, ty });
    let declared = operands.map(|operand| format!("{ty} {operand}")).join(", ");
    let result = function(operands);
    let (result_type, text) = (result.ty, body.text.borrow());
    format!("static inline {result_type} {name}({declared}) {{\n{text}return {result};\n}}\n")
}

impl fmt::Display for Symbol<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "v{}", self.number)
    }
}

impl Symbol<'_> {
    /// A new variable of this one's type.
    fn then(self, expression: fmt::Arguments) -> Self {
        let next =
            Self { number: self.body.variables.replace(self.body.variables.get() + 1), ..self };
        *self.body.text.borrow_mut() += &format!("{} {next} = {expression};\n", self.ty);
        next
    }

    fn compare(self, sign: &str, other: Self) -> Self {
        Self { ty: Type::Bool, ..self }.then(format_args!("{self} {sign} {other}"))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $sign:literal $($other:ident)?;)*) => {$(
        impl $trait for Symbol<'_> {
            type Output = Self;

            fn $method(self $(, $other: Self)?) -> Self {
                self.then(format_args!($sign, self $(, $other)?))
            }
        }
    )*};
}

operators! {
    Add add "{} + {}" other;
    Sub sub "{} - {}" other;
    Mul mul "{} * {}" other;
    Div div "{} / {}" other;
    BitAnd bitand "{} & {}" other;
    BitOr bitor "{} | {}" other;
    Neg neg "-{}";
    Not not "!{}";
}

impl Real for Symbol<'_> {
    type Mask = Self;

    fn is_double(self) -> bool {
        self.ty == Type::F64
    }

    fn number(self, value: f64) -> Self {
        let bits = if self.is_double() { value.to_bits() } else { (value as f32).to_bits().into() };
        self.then(format_args!("from_bits<{}>({bits:#x}ull)", self.ty))
    }

    fn fma(self, factor: Self, term: Self) -> Self {
        self.then(format_args!("fma_({self}, {factor}, {term})"))
    }

    fn abs(self) -> Self {
        self.then(format_args!("abs_({self})"))
    }

    fn floor(self) -> Self {
        self.then(format_args!("floor_({self})"))
    }

    fn with_sign_of(self, other: Self) -> Self {
        self.then(format_args!("copysign({self}, {other})"))
    }

    fn lt(self, other: Self) -> Self {
        self.compare("<", other)
    }

    fn eq(self, other: Self) -> Self {
        self.compare("==", other)
    }

    fn select(mask: Self, yes: Self, no: Self) -> Self {
        yes.then(format_args!("{mask} ? {yes} : {no}"))
    }

    fn power_of_two(self) -> Self {
        self.then(format_args!("Fields<{}>::power_of_two({self})", self.ty))
    }

    fn exponent(self) -> Self {
        self.then(format_args!("Fields<{}>::exponent({self})", self.ty))
    }

    fn significand(self) -> Self {
        self.then(format_args!("Fields<{}>::significand({self})", self.ty))
    }
}
