//! Making a program, and checking it on the way.

use std::collections::HashMap;

use crate::program::{Node, Source};
use crate::{
    MOST_INPUTS, MOST_LANES, MOST_OUTPUTS, MOST_PARAMETER_WORDS, MOST_VALUES, Operation, Port,
    Position, Program, Type, Value,
};

/// Why a step of a program was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{operation} {problem}")]
pub struct Error {
    /// The step's name, such as `add` or `output`.
    pub operation: &'static str,
    /// What is wrong with it.
    pub problem: String,
}

type Result<T> = std::result::Result<T, Error>;

fn refuse<T>(operation: &'static str, problem: String) -> Result<T> {
    Err(Error { operation, problem })
}

fn check_limit(what: &str, count: usize, most: usize) -> Result<()> {
    if count > most {
        return refuse("the expression", format!("may have at most {most} {what}"));
    }
    Ok(())
}

/// A program in the making. Each step checks its types, and after a refusal more can follow.
///
/// Nothing converts by itself, so a language that promotes mixed operands adds its own
/// [casts](Self::cast), by [`Self::type_of`]. Equal steps are computed once.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    program: Program,
    known: HashMap<Node, Value>,
}

impl Builder {
    /// Declares the next input, whose items are `lanes` values side by side, and gives those. An
    /// array of `bool` has bytes, which hold unless they are zero.
    pub fn input(&mut self, ty: Type, lanes: usize) -> Result<Vec<Value>> {
        let input = self.declare("input", Port { ty: ty.stored(), lanes, is_table: false })?;
        let load = |lane| {
            let stored = self.push(ty.stored(), Source::Input { input, lane }, &[])?;
            self.cast(stored, ty)
        };
        (0..lanes).map(load).collect()
    }

    /// Declares the next input as a table of numbers, and gives its place among the inputs.
    pub fn table(&mut self, ty: Type) -> Result<usize> {
        if ty == Type::Bool {
            return refuse("table", "holds numbers, not bool".into());
        }
        self.declare("table", Port { ty, lanes: 1, is_table: true })
    }

    /// A value that reaches a kernel as an argument, so that another compiles nothing new. Its bits
    /// are the low ones of `bits`.
    pub fn parameter(&mut self, ty: Type, bits: u64) -> Result<Value> {
        let (word, words) = (self.program.parameters.len(), ty.size().div_ceil(4));
        check_limit("32-bit words of parameters", word + words, MOST_PARAMETER_WORDS)?;
        let value = self.push(ty, Source::Parameter { word }, &[])?;
        let bits = bits & ty.mask();
        self.program.parameters.extend(&[bits as u32, (bits >> 32) as u32][..words]);
        Ok(value)
    }

    /// A value that is compiled into a kernel, which can then simplify a division by it, say.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Result<Value> {
        self.push(ty, Source::Constant { bits: bits & ty.mask() }, &[])
    }

    /// Where the item lies, as an integer of 32 or 64 bits, which wraps.
    pub fn position(&mut self, position: Position, ty: Type) -> Result<Value> {
        if !ty.is_integer() || ty.size() < 4 {
            return refuse("position", format!("is an integer of 32 or 64 bits, not {ty}"));
        }
        self.push(ty, Source::Position(position), &[])
    }

    /// The item of a [table](Self::table) at `index`, or `missing` if it has none there.
    pub fn lookup(&mut self, table: usize, index: Value, missing: Value) -> Result<Value> {
        let Some(&Port { ty, is_table: true, .. }) = self.program.inputs.get(table) else {
            return refuse("lookup", format!("needs a table, but input {table} is none"));
        };
        let [index_type, missing_type] =
            [self.operand("lookup", index)?, self.operand("lookup", missing)?];
        if !index_type.is_integer() {
            return refuse("lookup", format!("takes an integer index, not {index_type}"));
        }
        if missing_type != ty {
            return refuse("lookup", format!("in {ty} cannot fall back on {missing_type}"));
        }
        // A negative index becomes too great for any table.
        let index = self.cast(index, Type::U64)?;
        self.push(ty, Source::Lookup { table }, &[index, missing])
    }

    /// The result of an operation.
    pub fn apply(&mut self, operation: Operation, operands: &[Value]) -> Result<Value> {
        let ty = self.check(operation, operands)?;
        let result = if operation.compares() { Type::Bool } else { ty };
        match (operation, operands) {
            (Operation::Gt, &[a, b]) => self.apply(Operation::Lt, &[b, a]),
            (Operation::Ge, &[a, b]) => self.apply(Operation::Le, &[b, a]),
            _ if ty.is_half() && operation != Operation::Select => {
                let widened = operands.iter().map(|&operand| self.cast(operand, Type::F32));
                let widened = widened.collect::<Result<Vec<_>>>()?;
                let value = self.apply(operation, &widened)?;
                self.cast(value, result)
            }
            _ => self.push(result, Source::Apply(operation), operands),
        }
    }

    /// Converts as Rust's `as` does, with `f16` and `bf16` going through `f32`. A number becomes the
    /// `bool` that says whether it differs from zero.
    pub fn cast(&mut self, value: Value, to: Type) -> Result<Value> {
        let through = match self.operand("cast", value)? {
            from if from == to => return Ok(value),
            from if to == Type::Bool => {
                let zero = self.constant(from, 0)?;
                return self.apply(Operation::Ne, &[value, zero]);
            }
            Type::Bool => self.push(Type::U8, Source::Bits, &[value])?,
            from if (from.is_half() || to.is_half()) && from != Type::F32 && to != Type::F32 => {
                self.cast(value, Type::F32)?
            }
            _ => return self.push(to, Source::Cast, &[value]),
        };
        self.cast(through, to)
    }

    /// The same bits as another number of that size. Those of a NaN are the canonical one's.
    pub fn bit_cast(&mut self, value: Value, to: Type) -> Result<Value> {
        let from = self.operand("bit_cast", value)?;
        if from.size() != to.size() || from == Type::Bool || to == Type::Bool {
            return refuse("bit_cast", format!("needs numbers of one size, not {from} and {to}"));
        }
        self.push(to, Source::Bits, &[value])
    }

    /// Declares the next output, whose items are these values of one type side by side.
    pub fn output(&mut self, lanes: &[Value]) -> Result<()> {
        check_lanes("output", lanes.len())?;
        let ty = self.common_type("output", lanes)?;
        check_limit("outputs", self.program.outputs.len() + 1, MOST_OUTPUTS)?;
        self.program.outputs.push(Port { ty, lanes: lanes.len(), is_table: false });
        self.program.results.extend(lanes);
        Ok(())
    }

    /// The type of a value, or `None` if it is not this builder's.
    pub fn type_of(&self, value: Value) -> Option<Type> {
        self.program.nodes.get(value.index()).map(|node| node.ty)
    }

    /// The program so far, which must have an output.
    pub fn finish(&self) -> Result<Program> {
        if self.program.outputs.is_empty() {
            return refuse("the expression", "has no output".into());
        }
        Ok(self.program.clone().pruned())
    }

    /// Gives the type that the operation works on.
    fn check(&self, operation: Operation, operands: &[Value]) -> Result<Type> {
        let (name, arity, domain) = (operation.name(), operation.arity(), operation.domain());
        if operands.len() != arity {
            return refuse(name, format!("takes {arity} operands, not {}", operands.len()));
        }
        let (condition, alike) = operands.split_at((operation == Operation::Select).into());
        if let [condition] = *condition
            && let ty = self.operand(name, condition)?
            && ty != Type::Bool
        {
            return refuse(name, format!("takes a bool as its condition, not {ty}"));
        }
        let ty = self.common_type(name, alike)?;
        if !domain.has(ty) {
            return refuse(name, format!("takes {}, not {ty}", domain.in_words()));
        }
        Ok(ty)
    }

    /// There is at least one value.
    fn common_type(&self, name: &'static str, values: &[Value]) -> Result<Type> {
        let first = self.operand(name, values[0])?;
        for &value in &values[1..] {
            let ty = self.operand(name, value)?;
            if ty != first {
                return refuse(name, format!("takes values of one type, not {first} and {ty}"));
            }
        }
        Ok(first)
    }

    fn operand(&self, name: &'static str, value: Value) -> Result<Type> {
        let unknown = || refuse(name, format!("was given value {}, which does not exist", value.0));
        self.type_of(value).map_or_else(unknown, Ok)
    }

    fn declare(&mut self, name: &'static str, port: Port) -> Result<usize> {
        check_lanes(name, port.lanes)?;
        check_limit("inputs", self.program.inputs.len() + 1, MOST_INPUTS)?;
        self.program.inputs.push(port);
        Ok(self.program.inputs.len() - 1)
    }

    fn push(&mut self, ty: Type, source: Source, operands: &[Value]) -> Result<Value> {
        let mut node = Node { ty, source, operands: [*operands.first().unwrap_or(&Value(0)); 3] };
        node.operands[..operands.len()].copy_from_slice(operands);
        if let Some(&value) = self.known.get(&node) {
            return Ok(value);
        }
        let value = Value(self.program.nodes.len() as u32);
        check_limit("values", value.index() + 1, MOST_VALUES)?;
        self.program.nodes.push(node);
        self.known.insert(node, value);
        Ok(value)
    }
}

fn check_lanes(name: &'static str, lanes: usize) -> Result<()> {
    if !(1..=MOST_LANES).contains(&lanes) {
        return refuse(name, format!("has items of 1 to {MOST_LANES} values, not {lanes}"));
    }
    Ok(())
}

#[test]
fn a_refusal_names_the_operation_and_the_types() {
    let mut builder = Builder::default();
    let [x, n] = [Type::F32, Type::I16].map(|ty| builder.input(ty, 1).unwrap()[0]);
    let table = builder.table(Type::F64).unwrap();
    let refusals = [
        (builder.apply(Operation::Add, &[x, n]), "add takes values of one type, not f32 and i16"),
        (builder.apply(Operation::Exp, &[n]), "exp takes floats, not i16"),
        (builder.apply(Operation::Xor, &[x, x]), "xor takes integers or bools, not f32"),
        (builder.apply(Operation::Fma, &[x]), "fma takes 3 operands, not 1"),
        (
            builder.apply(Operation::Select, &[n, x, x]),
            "select takes a bool as its condition, not i16",
        ),
        (builder.cast(Value(9), Type::U8), "cast was given value 9, which does not exist"),
        (builder.bit_cast(x, Type::U64), "bit_cast needs numbers of one size, not f32 and u64"),
        (builder.lookup(0, n, x), "lookup needs a table, but input 0 is none"),
        (builder.lookup(table, x, x), "lookup takes an integer index, not f32"),
        (builder.lookup(table, n, x), "lookup in f64 cannot fall back on f32"),
    ];
    for (result, message) in refusals {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
    assert_eq!(builder.finish().unwrap_err().to_string(), "the expression has no output");
}

#[test]
fn a_program_past_a_limit_is_refused() {
    let limit_of = |step: &dyn Fn(&mut Builder, Value) -> Result<Value>| {
        let mut builder = Builder::default();
        let first = builder.input(Type::F64, 1).unwrap()[0];
        (0..).try_fold(first, |last, _: u32| step(&mut builder, last)).unwrap_err().problem
    };
    assert_eq!(limit_of(&|it, x| it.apply(Operation::Neg, &[x])), "may have at most 1024 values");
    assert_eq!(limit_of(&|it, _| Ok(it.input(Type::U8, 1)?[0])), "may have at most 16 inputs");
    assert_eq!(limit_of(&|it, x| it.output(&[x]).map(|()| x)), "may have at most 8 outputs");
    assert!(limit_of(&|it, _| it.parameter(Type::F64, 0)).contains("256 32-bit words"));
}
