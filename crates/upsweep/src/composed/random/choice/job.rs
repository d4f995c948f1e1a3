//! The untyped entry of the weighted choice, and its job.

use super::{ChoiceOptions, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::element::Kind;
use crate::base::error::{Fault, check_length};
use crate::base::length::Length;
use crate::base::{ElementType, Error, Result};
use crate::parts::segments::Segmentation;
use crate::primitives::select::steps::resolve_segments;
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

pub(super) const BAD_WEIGHT: Fault =
    Fault::numbered("a segment has a weight that is negative, infinite or NaN");
pub(super) const NO_WEIGHT: Fault = Fault::numbered("a segment has no weight above zero");
pub(super) const BAD_UNIFORM: Fault =
    Fault::numbered("a segment's uniform number does not lie from 0 to 1");

/// [`random::choose_with`](super::choose_with).
pub fn choose_with(
    stream: &Stream,
    weights: AnyView,
    uniforms: AnyView,
    choices: AnyViewMut,
    options: ChoiceOptions,
) -> Result<()> {
    let (job, bounds) = Choice::new(weights, &choices, options)?;
    uniforms.item().number_that("uniforms", "f64", |it| it == ElementType::F64)?;
    check_length("uniforms", uniforms.len(), job.segments.count)?;
    let (weights, uniforms) = (weights.to_read("weights"), uniforms.to_read("uniforms"));
    stream.submit(job, [weights, bounds, uniforms, choices.into_write("choices")])
}

pub(super) struct Choice {
    pub weight_bytes: usize,
    /// The bits of a weight below its exponent.
    pub fraction_bits: u32,
    pub length: Length,
    pub segments: Segmentation,
    /// The greatest `usize`, and 1, keep all.
    pub top_k: usize,
    pub top_p: f64,
    pub index_bytes: usize,
}

impl Choice {
    /// The job, and the operand that holds its stored length or offsets.
    pub fn new<'a>(
        weights: AnyView,
        choices: &AnyViewMut,
        options: ChoiceOptions<'a>,
    ) -> Result<(Self, Operand<'a>)> {
        let weight =
            weights.item().number_that("weights", "a float", |it| it.kind() == Kind::Float)?;
        let (length, segments, bounds) =
            resolve_segments(("weights", weights.len()), options.length, options.segments)?;
        check_length("choices", choices.len(), segments.count)?;
        let (top_k, top_p) = (options.top_k.unwrap_or(usize::MAX), options.top_p.unwrap_or(1.0));
        if top_k == 0 {
            return Err(Error::invalid("top_k", "is 0, which leaves nothing to choose"));
        }
        if !(top_p > 0.0 && top_p <= 1.0) {
            return Err(Error::invalid(
                "top_p",
                format!("is {top_p}, but must be above 0 and at most 1"),
            ));
        }
        let digits = match weight {
            ElementType::F16 => half::f16::MANTISSA_DIGITS,
            ElementType::BF16 => half::bf16::MANTISSA_DIGITS,
            ElementType::F32 => f32::MANTISSA_DIGITS,
            _ => f64::MANTISSA_DIGITS,
        };
        let index_bytes =
            choices.item().index_up_to("choices", segments.longest.saturating_sub(1))?;
        let (weight_bytes, fraction_bits) = (weight.size(), digits - 1);
        Ok((
            Self { weight_bytes, fraction_bits, length, segments, top_k, top_p, index_bytes },
            bounds,
        ))
    }
}

impl Job<4> for Choice {
    const NAME: &str = "weighted choice";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; 4]) -> Result<()> {
        let [weights, bounds, uniforms, choices] = operands;
        cpu::choose(cpu, self, [weights.read(), bounds.read()], uniforms.read(), choices.write())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 4]) -> Result<()> {
        // SAFETY: the operands have the types and lengths that the job records.
        unsafe { cuda::choose(gpu, self, operands) }
    }
}
