//! Choosing items by their weights.

use upsweep::dynamic::{self, AnyView, AnyViewMut};
use upsweep::random::ChoiceOptions;

use super::random::{upsweep_generator, with_generator};
use crate::array::upsweep_array;
use crate::call::{Call, on_stream};
use crate::objects::upsweep_stream;
use crate::options::{GivenOptions, Takes};
use crate::status::*;

/// Writes to `choices` the index of one item of each segment, each as likely as its weight, a float.
/// Only the `top_k` heaviest are kept, and of those only as many as make up the share `top_p` of their
/// weight; `SIZE_MAX` and 1 keep all. Each segment takes the next uniform `f64` of the generator.
/// A weight that is negative, infinite or NaN is invalid data, and so is a segment without weight.
///
/// Options: `length`, segments.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_random_choose(
    stream: *const upsweep_stream,
    generator: *const upsweep_generator,
    weights: Option<&upsweep_array>,
    top_k: usize,
    top_p: f64,
    choices: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        with_generator(generator, |generator| {
            choose(
                call,
                [weights, choices],
                (top_k, top_p),
                options,
                |weights, choices, options| {
                    generator.dynamic_choose(stream, weights, choices, options)
                },
            )
        })
    })
}

/// `upsweep_random_choose`, with an `f64` from 0 to 1 for each segment in place of a generator.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_choose_with(
    stream: *const upsweep_stream,
    weights: Option<&upsweep_array>,
    uniforms: Option<&upsweep_array>,
    top_k: usize,
    top_p: f64,
    choices: Option<&upsweep_array>,
    options: GivenOptions,
) -> upsweep_status {
    on_stream(stream, |stream, call| {
        let uniforms = call.input("uniforms", uniforms)?;
        choose(call, [weights, choices], (top_k, top_p), options, |weights, choices, options| {
            dynamic::choose_with(stream, weights, uniforms.view(), choices, options)
        })
    })
}

fn choose(
    call: &Call,
    [weights, choices]: [Option<&upsweep_array>; 2],
    (top_k, top_p): (usize, f64),
    options: GivenOptions,
    draw: impl FnOnce(AnyView, AnyViewMut, ChoiceOptions) -> upsweep::Result<()>,
) -> Result {
    let given = options.check(call, &[Takes::Length, Takes::Segments])?;
    let options = ChoiceOptions::default().top_k(top_k).top_p(top_p).dynamic_length(given.length());
    let options = given.segments().into_iter().fold(options, ChoiceOptions::segments);
    let (weights, mut choices) =
        (call.input("weights", weights)?, call.output("choices", choices)?);
    Ok(draw(weights.view(), choices.view_mut(), options)?)
}
