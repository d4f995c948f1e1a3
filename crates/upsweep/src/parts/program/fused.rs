//! A function together with its arrays, and the checks of one against the other.

use arrayvec::ArrayVec;
use upsweep_expr::{Access, MOST_INPUTS, Position, Program};

use super::bound::{BoundExpression, Origin};
use super::{AnyFunc, check_holds, holds, item_type};
use crate::base::error::check_length;
use crate::base::{Error, ItemType, Result};
use crate::runtime::{AnyView, Operand};

/// The operands that a job keeps for an expression's inputs, after its own.
pub(crate) const INPUTS: usize = MOST_INPUTS;

/// No array bounds the length of an expression without columns, and its bytes must not overflow a size.
const MOST_ITEMS: u64 = 1 << 48;

const NAMES: [&str; INPUTS] = [
    "input 0", "input 1", "input 2", "input 3", "input 4", "input 5", "input 6", "input 7",
    "input 8", "input 9", "input 10", "input 11", "input 12", "input 13", "input 14", "input 15",
];

/// What one input of an [`AnyFunc`] gets.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum AnyArgument<'a> {
    /// A column, or for a table the whole array.
    Array(AnyView<'a>),
    /// As [`expr::scalar`](crate::expr::scalar).
    Scalar(AnyView<'a>),
    /// As [`expr::per_row`](crate::expr::per_row).
    PerRow(AnyView<'a>),
    /// The item that the map is about to replace, in the output of this number.
    InPlace(usize),
}

/// A [`Fused`](crate::expr::Fused) whose types are run-time values, which [`AnyFunc::of`] makes.
#[derive(Clone, Debug)]
pub struct AnyFused<'a> {
    function: &'a AnyFunc,
    pub(super) arguments: ArrayVec<AnyArgument<'a>, INPUTS>,
    /// How many were given, even if that is too many to keep.
    given: usize,
    len: Option<usize>,
    pub(super) width: Option<usize>,
    /// The index of its first item, if it is a chunk.
    pub(super) first: usize,
}

impl AnyFunc {
    /// Gives each input its argument. The call that takes the result checks them.
    pub fn of<'a>(&'a self, arguments: impl IntoIterator<Item = AnyArgument<'a>>) -> AnyFused<'a> {
        let mut fused = AnyFused {
            function: self,
            arguments: ArrayVec::new(),
            given: 0,
            len: None,
            width: None,
            first: 0,
        };
        arguments.into_iter().for_each(|argument| fused.push(argument));
        fused
    }
}

impl<'a> AnyFused<'a> {
    /// As [`Fused::with_len`](crate::expr::Fused::with_len).
    pub fn with_len(self, len: usize) -> Self {
        Self { len: Some(len), ..self }
    }

    /// As [`Fused::in_rows_of`](crate::expr::Fused::in_rows_of).
    pub fn in_rows_of(self, width: usize) -> Self {
        Self { width: Some(width), ..self }
    }

    pub(crate) fn push(&mut self, argument: AnyArgument<'a>) {
        self.given += 1;
        _ = self.arguments.try_push(argument);
    }

    pub(crate) fn program(&self) -> Result<&'a Program> {
        self.function.compiled().program()
    }

    /// The type of its items, if it has one output.
    pub(crate) fn item(&self) -> Result<ItemType> {
        match *self.program()?.outputs() {
            [port] => Ok(item_type(port)),
            ref ports => {
                let problem = format!("has {} outputs, but this call takes one", ports.len());
                Err(Error::invalid("the expression", problem))
            }
        }
    }

    /// [`Self::item`] for a fold into `output`. Plain items may be described with any alignment that holds
    /// them, so those take the output's description.
    pub(crate) fn item_for(&self, output: ItemType) -> Result<ItemType> {
        let own = self.item()?;
        let is_alike = output.element().is_none() && holds(output, self.program()?.outputs()[0]);
        Ok(if is_alike { output } else { own })
    }

    /// The number of items: the stated one, or that of the first column, or else `fallback`.
    pub(crate) fn len_or(&self, fallback: Option<usize>) -> Result<usize> {
        let mut pairs = self.arguments.iter().zip(self.program()?.inputs());
        let of_column = pairs.find_map(|(argument, port)| match argument {
            AnyArgument::Array(view) if !port.is_table => Some(view.len()),
            _ => None,
        });
        let unknown =
            || Error::invalid("the expression", "has no column, so it needs a stated length");
        self.len.or(of_column).or(fallback).ok_or_else(unknown)
    }

    /// Checks the arguments for `len` items. `pitch` is that of the call's own rows, and `outputs` are
    /// the items of the arrays that it can work in place on.
    pub(crate) fn bind(
        &self,
        len: usize,
        pitch: Option<usize>,
        outputs: &[ItemType],
    ) -> Result<(BoundExpression, [Operand<'a>; INPUTS])> {
        let program = self.program()?;
        if self.given != program.inputs().len() {
            let problem =
                format!("has {} inputs, but was given {}", program.inputs().len(), self.given);
            return Err(Error::invalid("the expression", problem));
        }
        if len as u64 > MOST_ITEMS {
            return Err(Error::invalid(
                "the expression",
                format!("has {len} items; the most is {MOST_ITEMS}"),
            ));
        }
        let width = self.width(program, len, pitch)?;
        let (mut origins, mut operands) = (ArrayVec::new(), [Operand::ABSENT; INPUTS]);
        for (input, (&argument, &port)) in self.arguments.iter().zip(program.inputs()).enumerate() {
            let name = NAMES[input];
            let (view, access, len) = match argument {
                AnyArgument::Array(view) if port.is_table => (view, Access::Scalar, view.len()),
                _ if port.is_table => {
                    return Err(Error::invalid(name, "is a table, and takes a plain array"));
                }
                AnyArgument::Array(view) => (view, Access::Column, len),
                AnyArgument::Scalar(view) => (view, Access::Scalar, 1),
                AnyArgument::PerRow(view) => {
                    (view, Access::PerRow, (self.first + len).div_ceil(width))
                }
                AnyArgument::InPlace(output) => {
                    let absent = || {
                        Error::invalid(
                            name,
                            format!("is in place, but this call has no output {output} to read"),
                        )
                    };
                    check_holds(name, *outputs.get(output).ok_or_else(absent)?, port)?;
                    origins.push(Origin { access: Access::Column, len, output: Some(output) });
                    continue;
                }
            };
            check_holds(name, view.item(), port)?;
            check_length(name, view.len(), len)?;
            origins.push(Origin { access, len, output: None });
            operands[input] = view.to_read(name);
        }
        Ok((
            BoundExpression { function: self.function.clone(), origins, width, first: self.first },
            operands,
        ))
    }

    /// The items in a row: at least one.
    fn width(&self, program: &Program, len: usize, pitch: Option<usize>) -> Result<usize> {
        let has_rows = || {
            self.arguments.iter().any(|argument| matches!(argument, AnyArgument::PerRow(_)))
                || program.uses(Position::Row)
                || program.uses(Position::Column)
        };
        match self.width.or(pitch) {
            Some(width) if width > 0 || len == 0 => Ok(width.max(1)),
            _ if !has_rows() => Ok(1),
            _ => Err(Error::invalid(
                "the expression",
                "uses rows, so it needs their width, of at least 1",
            )),
        }
    }
}

/// A job's own operands, and then those of its expression.
pub(crate) fn joined<'a, const OWN: usize, const ALL: usize>(
    own: [Operand<'a>; OWN],
    inputs: [Operand<'a>; INPUTS],
) -> [Operand<'a>; ALL] {
    const { assert!(ALL == OWN + INPUTS) };
    std::array::from_fn(|index| if index < OWN { own[index] } else { inputs[index - OWN] })
}
