//! Printing a program as CUDA C++, for NVRTC with `-default-device` and `--fmad=false`.
//!
//! The text is meant to be included in a namespace of its own. It depends on the program's shape and
//! constants, but not on its parameters' values.

mod symbol;

use std::fmt::Write;

use self::symbol::Symbol;
use crate::math::{self, TWO_OVER_PI};
use crate::program::{Node, Source};
use crate::{Operation, Port, Position, Program, Type, Value};

/// The name and the text of the header that printed code includes.
pub const HEADER: (&str, &str) = ("operations.cuh", include_str!("operations.cuh"));

/// Appends a line to a `String`, which cannot fail.
macro_rules! line {
    ($text:expr, $($format:tt)*) => { _ = writeln!($text, $($format)*) };
}

/// The program, as these definitions:
///
/// ```text
/// struct Operands { Input0 input0; ... };     // without the tables
/// struct Results { Output0 output0; ... };
/// template <class Call> Results compute(const Call&, const Operands&, Place);
/// ```
///
/// A `Call` has the `words` of the parameters, and for tables `arrays` and `lengths`, by input.
pub fn function(program: &Program) -> String {
    let mut text = format!("#include \"{}\"\n", HEADER.0);
    print_math(program, &mut text);
    print_struct(["Operands", "Input", "input"], &program.inputs, &mut text);
    print_struct(["Results", "Output", "output"], &program.outputs, &mut text);
    line!(text, "template <class Call>");
    line!(
        text,
        "__forceinline__ Results compute(const Call& call, const Operands& in, Place place) {{"
    );
    for (index, node) in program.nodes.iter().enumerate() {
        line!(text, "{} v{index} = {};", node.ty, expression(node));
    }
    line!(text, "Results out;");
    for (Value(value), output, lane) in program.placed_results() {
        line!(text, "out.output{output}.lanes[{lane}] = canonical(v{value});");
    }
    text + "return out;\n}\n"
}

/// [`function`], and the macros `FOR_EACH_INPUT(DO)` and `FOR_EACH_OUTPUT(DO)`, which call `DO` with the
/// number of each field of `Operands` and of `Results`.
pub fn function_with_lists(program: &Program) -> String {
    let mut text = function(program);
    for (name, ports) in [("INPUT", &program.inputs), ("OUTPUT", &program.outputs)] {
        let calls: String = fields(ports).map(|(number, _)| format!(" DO({number})")).collect();
        line!(text, "#define FOR_EACH_{name}(DO){calls}");
    }
    text
}

fn fields(ports: &[Port]) -> impl Iterator<Item = (usize, &Port)> {
    ports.iter().enumerate().filter(|(_, port)| !port.is_table)
}

fn print_struct([name, type_name, field]: [&str; 3], ports: &[Port], text: &mut String) {
    let mut members = String::new();
    for (number, port) in fields(ports) {
        line!(text, "using {type_name}{number} = Lanes<{}, {}>;", port.ty.stored(), port.lanes);
        line!(members, "{type_name}{number} {field}{number};");
    }
    line!(text, "struct {name} {{\n{members}}};");
}

fn expression(node: &Node) -> String {
    let operands = Vec::from_iter(node.operands().iter().map(|Value(it)| format!("v{it}")));
    let (ty, operands) = (node.ty, operands.join(", "));
    match node.source {
        Source::Input { input, lane } => format!("in.input{input}.lanes[{lane}]"),
        Source::Parameter { word } => format!("parameter<{ty}>(call.words + {word})"),
        Source::Constant { bits } => format!("from_bits<{ty}>({bits:#x}ull)"),
        Source::Position(Position::Index) => "place.index".into(),
        Source::Position(Position::Row) => "place.row".into(),
        Source::Position(Position::Column) => "place.column".into(),
        Source::Lookup { table } => {
            format!("look_up(call.arrays[{table}], call.lengths[{table}], {operands})")
        }
        Source::Cast => format!("cast<{ty}>({operands})"),
        Source::Bits => format!("from_bits<{ty}>(to_bits(canonical({operands})))"),
        Source::Apply(Operation::Sin) => format!("sine<Angles_{ty}>({operands}, 0)"),
        Source::Apply(Operation::Cos) => format!("sine<Angles_{ty}>({operands}, 1)"),
        Source::Apply(operation) => format!("{operation}_({operands})"),
    }
}

/// Defines the functions of `math` that the program uses, by running them on symbols.
fn print_math(program: &Program, text: &mut String) {
    for ty in [Type::F32, Type::F64] {
        let uses = |operation| {
            program.nodes.iter().any(|it| (it.ty, it.source) == (ty, Source::Apply(operation)))
        };
        type Unary = for<'a> fn([Symbol<'a>; 1]) -> Symbol<'a>;
        let unary: [(_, Unary); 3] = [
            (Operation::Exp, |[x]| math::exp(x)),
            (Operation::Log, |[x]| math::log(x)),
            (Operation::Tanh, |[x]| math::tanh(x)),
        ];
        for (operation, body) in unary.into_iter().filter(|&(operation, _)| uses(operation)) {
            *text += &symbol::define(&format!("{operation}_"), ty, body);
        }
        if uses(Operation::Pow) {
            *text += &symbol::define("pow_", ty, |[x, y]| math::pow(x, y));
        }
        if uses(Operation::Sin) || uses(Operation::Cos) {
            let words = TWO_OVER_PI.map(|word| format!("{word:#x}ull")).join(", ");
            line!(text, "__constant__ u64 TWO_OVER_PI_{ty}[] = {{{words}}};");
            line!(text, "struct Angles_{ty} {{");
            line!(text, "static const u64* two_over_pi() {{ return TWO_OVER_PI_{ty}; }}");
            *text += &symbol::define("is_far", ty, |[x]| math::is_far(x));
            *text += &symbol::define("near_sine", ty, |[x, turns]| math::near_sine(x, turns));
            line!(text, "}};");
        }
    }
}
