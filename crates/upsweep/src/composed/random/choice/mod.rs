//! Choosing an item of each row by its weight.
//!
//! Each weight becomes an integer *mass*, its share of the row's greatest in fixed point, so sums
//! are exact in any order. The bits of weights ascend as they do, so a top-k and a top-p are each a
//! radix search for a *cut*: the lightest weight that is kept, and how many of its ties. The draw
//! then goes through the heavier items in their order, and then through those ties.

mod cpu;
pub(crate) mod cuda;
pub(crate) mod job;
#[cfg(test)]
mod tests;

use super::{Generator, Uniform};
use crate::base::{Element, Index, Result};
use crate::parts::Segments;
use crate::parts::options::{LengthSource, length_option};
use crate::runtime::{AnyView, AnyViewMut, Stream, View, ViewMut};

/// Which items a [choice](Generator::choose) is made among: by default, all of the array.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChoiceOptions<'a> {
    top_k: Option<usize>,
    top_p: Option<f64>,
    length: LengthSource<'a>,
    segments: Option<Segments<'a>>,
}

impl<'a> ChoiceOptions<'a> {
    /// Keeps only the `k` heaviest items, or all if there are fewer. Ties go to the lower index.
    pub fn top_k(self, k: usize) -> Self {
        Self { top_k: Some(k), ..self }
    }

    /// Keeps only the heaviest items, as few as make up the share `p` of the weight that any
    /// [`top_k`](Self::top_k) has left. `p` is above 0, and at most 1.
    pub fn top_p(self, p: f64) -> Self {
        Self { top_p: Some(p), ..self }
    }

    length_option!("weights");

    /// Makes a choice in each row or segment. It cannot be combined with a [`length`](Self::length).
    pub fn segments(self, segments: impl Into<Segments<'a>>) -> Self {
        Self { segments: Some(segments.into()), ..self }
    }
}

impl Generator {
    /// Writes for each segment the index of one of its items, each as likely as its weight. Weights
    /// are floats, and need not sum to 1. Segment `i` gets the `i`-th of the next
    /// [`Uniform::ClosedOpen`] values of type `f64`, with which it does what [`choose_with`] says.
    ///
    /// The call only queues work, and can be captured.
    ///
    /// ```
    /// use upsweep::random::{ChoiceOptions, Engine, Generator};
    /// use upsweep::{Device, Pitched};
    ///
    /// let stream = Device::best().stream()?;
    /// let mut generator = Generator::new(&stream, Engine::Philox, 42)?;
    /// let (weights, mut tokens) = ([0.1f32, 5.0, 0.2, 3.0, 0.0, 3.0], [0u32; 2]);
    /// let likeliest = ChoiceOptions::default().segments(Pitched::dense(3, 2)?).top_k(2).top_p(0.9);
    /// generator.choose(&stream, &weights, &mut tokens, likeliest)?;
    /// assert!(tokens == [1, 0] || tokens == [1, 2]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn choose<'a, W: Element, I: Index>(
        &mut self,
        stream: &Stream,
        weights: impl Into<View<'a, W>>,
        choices: impl Into<ViewMut<'a, I>>,
        options: ChoiceOptions<'a>,
    ) -> Result<()> {
        self.dynamic_choose(stream, AnyView::new(weights), AnyViewMut::new(choices), options)
    }

    /// [`Self::choose`], as a [dynamic](crate::dynamic) call.
    pub fn dynamic_choose(
        &mut self,
        stream: &Stream,
        weights: AnyView,
        choices: AnyViewMut,
        options: ChoiceOptions,
    ) -> Result<()> {
        // A call that is refused draws nothing.
        let (job, _) = job::Choice::new(weights, &choices, options)?;
        self.check_device(stream)?;
        let count = job.segments.count;
        let kept = self.uniforms.take().filter(|uniforms| uniforms.len() >= count);
        let mut uniforms = kept.map_or_else(|| stream.zeros(count), Ok)?;
        self.fill(stream, uniforms.slice_mut(..count)?, Uniform::ClosedOpen)?;
        let drawn = AnyView::new(self.uniforms.insert(uniforms).slice(..count)?);
        job::choose_with(stream, weights, drawn, choices, options)
    }
}

/// [`Generator::choose`], with a number from 0 to 1 for each segment in place of a generator.
///
/// A choice depends only on its own weights and number, and is the same on every device. Without a
/// top-k or a top-p, it is the first item at which the running sum passes that share of the whole.
/// Among `n` weights, each counts to about `62 - log2(n)` bits below the greatest, and one that is
/// less than that, or zero, is never chosen.
///
/// # Errors
/// [`Error::InvalidData`](crate::Error::InvalidData), which names the segment, if a weight is
/// negative, infinite or NaN, if none is positive, or if the number lies outside its range.
///
/// ```
/// # use upsweep::random::{self, ChoiceOptions};
/// # let (stream, mut choice) = (upsweep::Device::best().stream()?, [0u32]);
/// random::choose_with(&stream, &[1.0, 0.0, 3.0], &[0.25], &mut choice, ChoiceOptions::default())?;
/// assert_eq!(choice, [2]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub fn choose_with<'a, W: Element, I: Index>(
    stream: &Stream,
    weights: impl Into<View<'a, W>>,
    uniforms: impl Into<View<'a, f64>>,
    choices: impl Into<ViewMut<'a, I>>,
    options: ChoiceOptions<'a>,
) -> Result<()> {
    let (weights, uniforms) = (AnyView::new(weights), AnyView::new(uniforms));
    job::choose_with(stream, weights, uniforms, AnyViewMut::new(choices), options)
}
