//! A program as a predicate, a bucket function or an operator, in the slot of `custom.cuh`.

use std::fmt::Write;

use upsweep_expr::{Port, Position, Program};

use crate::base::{Error, Result};
use crate::parts::custom::{Parameters, Snippet};

/// Refuses what that slot cannot give a program. The CPU has the same rules, so that code which runs
/// there runs on a GPU.
pub(super) fn check(program: &Program) -> Result<()> {
    let positions = [Position::Index, Position::Row, Position::Column];
    let (bytes, most) = (size_of_val(program.parameters()), size_of::<Parameters>());
    let problem = if program.inputs().iter().any(|port| port.is_table) {
        "takes a table, which only an expression that is a call's input can".into()
    } else if positions.into_iter().any(|position| program.uses(position)) {
        "uses the item's position, which only an expression that is a call's input can".into()
    } else if bytes > most {
        format!("has {bytes} bytes of parameters, but may have {most} here; make some constants")
    } else {
        return Ok(());
    };
    Err(Error::invalid("the function", problem))
}

/// The program has one or two inputs and one output.
pub(super) fn print(program: &Program) -> Result<Snippet> {
    check(program)?;
    let mut text = upsweep_expr::cuda::function(program);
    let names = ["Item", "Other"].into_iter().zip(program.inputs());
    for (name, &Port { ty, lanes, .. }) in names.chain([("Output", &program.outputs()[0])]) {
        _ = match (ty.stored(), lanes) {
            (ty, 1) => writeln!(text, "using {name} = {ty};"),
            (ty, lanes) => writeln!(text, "using {name} = Lanes<{ty}, {lanes}>;"),
        };
    }
    let field = match program.parameters().len() {
        0 => String::new(),
        words => format!("u32 words[{words}];"),
    };
    let (declared, operands) = match program.inputs().len() {
        1 => ("Item a", "Input0{a}"),
        _ => ("Item a, Other b", "Input0{a}, Input1{b}"),
    };
    let lane = if program.outputs()[0].lanes == 1 { ".lanes[0]" } else { "" };
    _ = writeln!(
        text,
        "struct Function {{ {field}\n__forceinline__ Output operator()({declared}) const {{\n\
         return compute(*this, {{{operands}}}, {{}}).output0{lane};\n}}\n}};"
    );
    Ok(Snippet::sample(&text).with_parameters(bytemuck::cast_slice(program.parameters())))
}
