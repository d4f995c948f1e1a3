//! The checked form.

use std::fmt;

use crate::{Operation, Type};

/// The most arrays that a program reads, tables included.
pub const MOST_INPUTS: usize = 16;
/// The most arrays that a program writes.
pub const MOST_OUTPUTS: usize = 8;
/// The most values in an item of an input or an output.
pub const MOST_LANES: usize = 16;
/// The most values that a program computes. An operation on `f16` or `bf16` takes up to five.
pub const MOST_VALUES: usize = 1024;
/// The room for parameters. One of 64 bits takes two words, and any other one.
pub const MOST_PARAMETER_WORDS: usize = 256;

/// One of a [`Builder`](crate::Builder)'s values, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub u32);

impl Value {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where the item lies for which a program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    /// Its index in the array.
    Index,
    /// Its index divided by the width of a row.
    Row,
    /// The remainder of that.
    Column,
}

/// Which item of an array an input gets. A call chooses it, so one program serves all three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// That at the index.
    Column,
    /// The only one.
    Scalar,
    /// That at the row.
    PerRow,
}

/// The items of an array that a program reads or writes: `lanes` values side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    /// The values' type. That of an input is never `bool`, but the `u8` that holds one.
    pub ty: Type,
    /// From 1 to [`MOST_LANES`].
    pub lanes: usize,
    /// Whether it is an input that the program looks items up in.
    pub is_table: bool,
}

impl Port {
    /// The bytes of an item.
    #[inline]
    pub fn size(self) -> usize {
        self.ty.size() * self.lanes
    }
}

impl fmt::Display for Port {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.lanes {
            1 => self.ty.fmt(formatter),
            lanes => write!(formatter, "[{}; {lanes}]", self.ty),
        }
    }
}

/// How a value comes about. Operands come before their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Input {
        input: usize,
        lane: usize,
    },
    Parameter {
        word: usize,
    },
    Constant {
        bits: u64,
    },
    Position(Position),
    /// Its operands are the index, a `u64`, and the value for one that is out of range.
    Lookup {
        table: usize,
    },
    /// Between any two of the ten arithmetic types, or between `f32` and a half.
    Cast,
    /// The operand's bits, after a NaN has been made canonical.
    Bits,
    /// Never `Gt` or `Ge`, and on halves only `Select`.
    Apply(Operation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub ty: Type,
    pub source: Source,
    /// Those past the arity repeat the first.
    pub operands: [Value; 3],
}

impl Node {
    pub fn operands(&self) -> &[Value] {
        &self.operands[..match self.source {
            Source::Cast | Source::Bits => 1,
            Source::Lookup { .. } => 2,
            Source::Apply(operation) => operation.arity(),
            _ => 0,
        }]
    }
}

/// A function from an item of each input to an item of each output. It holds its parameters' values.
///
/// A NaN that it gives has the same bits everywhere: positive, quiet and without a payload.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub(crate) nodes: Vec<Node>,
    pub(crate) inputs: Vec<Port>,
    pub(crate) outputs: Vec<Port>,
    /// The lanes of the first output, then those of the next.
    pub(crate) results: Vec<Value>,
    pub(crate) parameters: Vec<u32>,
}

impl Program {
    /// What it reads, in the order of their declaration.
    #[inline]
    pub fn inputs(&self) -> &[Port] {
        &self.inputs
    }

    /// What it writes: at least one.
    #[inline]
    pub fn outputs(&self) -> &[Port] {
        &self.outputs
    }

    /// The words that the printed code takes its parameters from.
    #[inline]
    pub fn parameters(&self) -> &[u32] {
        &self.parameters
    }

    /// Whether a result depends on this position.
    pub fn uses(&self, position: Position) -> bool {
        self.nodes.iter().any(|node| node.source == Source::Position(position))
    }

    /// Roughly the instructions that an item takes: at least one.
    pub fn cost(&self) -> usize {
        use Operation::{Cos, Div, Exp, Log, Pow, Rem, Sin, Sqrt, Tanh};
        let of_node = |node: &Node| match node.source {
            Source::Apply(Pow) => 100,
            Source::Apply(Exp | Log | Sin | Cos | Tanh) => 25,
            Source::Apply(Div | Rem | Sqrt) => 10,
            _ => 1,
        };
        self.nodes.iter().map(of_node).sum()
    }

    pub(crate) fn type_of(&self, value: Value) -> Type {
        self.nodes[value.index()].ty
    }

    pub(crate) fn parameter(&self, word: usize, ty: Type) -> u64 {
        let high = if ty.size() == 8 { self.parameters[word + 1] } else { 0 };
        u64::from(high) << 32 | u64::from(self.parameters[word])
    }

    /// Each result, with its output and its lane there.
    pub(crate) fn placed_results(&self) -> impl Iterator<Item = (Value, usize, usize)> {
        let outputs = self.outputs.iter().enumerate();
        let places = outputs.flat_map(|(output, port)| (0..port.lanes).map(move |it| (output, it)));
        self.results.iter().zip(places).map(|(&value, (output, lane))| (value, output, lane))
    }

    /// Drops the values that no result depends on.
    pub(crate) fn pruned(mut self) -> Self {
        let mut is_needed = vec![false; self.nodes.len()];
        self.results.iter().for_each(|result| is_needed[result.index()] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if is_needed[index] {
                node.operands().iter().for_each(|operand| is_needed[operand.index()] = true);
            }
        }
        let (mut renamed, mut kept) = (Vec::with_capacity(self.nodes.len()), Vec::new());
        for (node, is_needed) in self.nodes.iter().zip(is_needed) {
            renamed.push(Value(kept.len() as u32));
            if is_needed {
                kept.push(Node { operands: node.operands.map(|it| renamed[it.index()]), ..*node });
            }
        }
        self.results.iter_mut().for_each(|result| *result = renamed[result.index()]);
        Self { nodes: kept, ..self }
    }
}
