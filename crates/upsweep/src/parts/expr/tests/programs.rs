//! Every operation, and random programs, against the scalar evaluator.

use fastrand::Rng;
use upsweep_expr::testing::{every_operation, expected, random_program, random_values};
use upsweep_expr::{Access, Port, Program, Type};

use super::*;
use crate::dynamic::AnyBuffer;
use crate::parts::program::{AnyFunc, item_type};

fn check(stream: &Stream, program: Program, len: usize, rng: &mut Rng, accesses: &[Access]) {
    let width = rng.usize(1..100);
    let mut data = |port: &Port| {
        let (access, len) = match accesses[rng.usize(..accesses.len())] {
            _ if port.is_table => (Access::Column, rng.usize(..50)),
            Access::Column => (Access::Column, len),
            Access::Scalar => (Access::Scalar, 1),
            Access::PerRow => (Access::PerRow, len.div_ceil(width)),
        };
        (random_values(port.ty, len * port.lanes, rng), access)
    };
    let data = Vec::from_iter(program.inputs().iter().map(&mut data));
    let buffers = Vec::from_iter(data.iter().map(|(bytes, _)| stream.upload(bytes).unwrap()));
    let arguments = program.inputs().iter().enumerate().map(|(input, &port)| {
        let view = AnyView::from_bytes(&buffers[input], item_type(port)).unwrap();
        match data[input].1 {
            Access::Column => AnyArgument::Array(view),
            Access::Scalar => AnyArgument::Scalar(view),
            Access::PerRow => AnyArgument::PerRow(view),
        }
    });
    let function = AnyFunc::of_program(Ok(program.clone()));
    let zeros = |item| AnyBuffer::zeros(stream, item, len).unwrap();
    let mut outputs = Vec::from_iter(function.outputs().unwrap().into_iter().map(zeros));
    let (input, views) =
        (function.of(arguments).in_rows_of(width), outputs.iter_mut().map(AnyBuffer::view_mut));
    dynamic::evaluate(stream, &input, views, Default::default()).unwrap();

    let data = Vec::from_iter(data.iter().map(|(bytes, access)| (&bytes[..], *access)));
    for (output, expected) in expected(&program, &data, width, len).into_iter().enumerate() {
        let (port, actual) =
            (program.outputs()[output], outputs[output].view().bytes().to_vec().unwrap());
        let mut values =
            actual.chunks(port.ty.size()).zip(expected.chunks(port.ty.size())).enumerate();
        if let Some((place, (actual, expected))) = values.find(|(_, (a, b))| a != b) {
            let (item, lane) = (place / port.lanes, place % port.lanes);
            let of_item = |((bytes, _), port): (&(&[u8], _), &Port)| {
                bytes.chunks(port.size()).nth(item).map(<[u8]>::to_vec)
            };
            let inputs = Vec::from_iter(data.iter().zip(program.inputs()).map(of_item));
            let source = upsweep_expr::cuda::function(&program);
            panic!(
                "output {output}, lane {lane} is {actual:x?}, not {expected:x?}, for {inputs:x?} of\n{source}"
            );
        }
    }
}

fn all_operations(stream: &Stream) {
    let mut rng = Rng::with_seed(1);
    for program in Type::ALL.iter().flat_map(|&ty| every_operation(ty)) {
        check(stream, program, 6000, &mut rng, &[Access::Column]);
    }
}

fn random_programs(stream: &Stream) {
    let mut rng = Rng::with_seed(2);
    let accesses = [Access::Column, Access::Column, Access::Column, Access::Scalar, Access::PerRow];
    for _ in 0..30 {
        check(
            stream,
            random_program(rng.usize(1..120), &mut rng),
            rng.usize(..3000),
            &mut rng,
            &accesses,
        );
    }
}

on_every_device! {
    every_operation_matches_the_scalar_evaluator: all_operations;
    random_programs_match_the_scalar_evaluator: random_programs;
}
