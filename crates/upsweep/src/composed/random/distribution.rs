//! The distributions that a generator fills arrays with, and the checks of their parameters.

use std::ops::{Range, RangeInclusive};

use super::options::Layout;
use super::sampler::{Format, Method, Parameters, Sampler, integers, poisson};
use crate::base::{Element, Error, ItemType, Result};

/// What an array of `T` can be filled with.
///
/// | Distribution | `T` |
/// |---|---|
/// | [`Bits`], [`Poisson`] | `u32`, `u64` |
/// | [`Uniform`], [`Normal`], [`LogNormal`] | `f32`, `f64` |
/// | `low..high`, `low..=high`: integers, each exactly as likely | `u32`, `i32`, `u64`, `i64` |
pub trait Distribution<T: Element>: sealed::Sealed {}

pub(super) mod sealed {
    pub trait Sealed {
        fn erase(&self) -> super::AnyDistribution;
    }
}
use sealed::Sealed;

/// A [`Distribution`] for [`Generator::dynamic_fill`](super::Generator::dynamic_fill), which checks
/// that it suits the output. Bits and Poisson values may go to signed integers, as unsigned.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum AnyDistribution {
    /// See [`Bits`].
    Bits,
    /// See [`Uniform`].
    Uniform(Uniform),
    /// See [`Normal`].
    Normal(Normal),
    /// See [`LogNormal`].
    LogNormal(LogNormal),
    /// See [`Poisson`].
    Poisson(Poisson),
    /// Integers, each exactly as likely. The output's type must hold both ends.
    Integers {
        /// The least that may be drawn.
        least: i128,
        /// The greatest.
        greatest: i128,
    },
}

/// The engine's own words.
///
/// A `u64` of a pseudo-random engine is two of its `u32`s, the low half first. A `u32` of a 64-bit
/// Sobol engine is the high half of its word, and the 32-bit Sobol engines have no `u64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits;

/// Floats spread evenly between 0 and 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Uniform {
    /// On (0, 1], as in cuRAND.
    #[default]
    OpenClosed,
    /// On [0, 1).
    ClosedOpen,
}

/// The normal distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normal {
    mean: f64,
    stddev: f64,
    is_checked: bool,
}

impl Normal {
    /// A mean of 0 and a standard deviation of 1.
    pub const STANDARD: Self = Self::new(0.0, 1.0);

    /// A fill rounds both numbers to its own type. They must be finite, and `stddev` not negative.
    pub const fn new(mean: f64, stddev: f64) -> Self {
        Self { mean, stddev, is_checked: true }
    }

    /// `mean + stddev * z` for any two numbers, for the cuRAND look-alike.
    #[doc(hidden)]
    pub const fn unchecked(mean: f64, stddev: f64) -> Self {
        Self { mean, stddev, is_checked: false }
    }

    fn parameters(self, wide: bool) -> Result<Parameters> {
        let Self { mean, stddev, is_checked } = self;
        let parameters = Parameters { mean, stddev, ..Parameters::default() };
        if !is_checked {
            return Ok(parameters);
        }
        for (argument, value) in [("mean", mean), ("stddev", stddev)] {
            if !value.is_finite() || !(wide || (value as f32).is_finite()) {
                let problem = format!("is {value:?}, but must be finite in the output's type");
                return Err(Error::invalid(argument, problem));
            }
        }
        if stddev < 0.0 {
            return Err(Error::invalid("stddev", format!("is {stddev}, but must not be negative")));
        }
        Ok(parameters)
    }
}

/// The distribution whose logarithm is normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogNormal(Normal);

impl LogNormal {
    /// `mean` and `stddev` are those of the logarithm, as for [`Normal::new`].
    pub const fn new(mean: f64, stddev: f64) -> Self {
        Self(Normal::new(mean, stddev))
    }

    /// The exponential of [`Normal::unchecked`].
    #[doc(hidden)]
    pub const fn unchecked(mean: f64, stddev: f64) -> Self {
        Self(Normal::unchecked(mean, stddev))
    }
}

/// The Poisson distribution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Poisson {
    lambda: f64,
    method: PoissonMethod,
}

/// How Poisson values are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PoissonMethod {
    /// Poisson at every lambda, up to 4e9 in `u32` and 1e15 in `u64`, by the fastest way.
    ///
    /// For `u32` and a lambda of up to 2^20, a value is a word's place in a table, so each
    /// probability is right to about 2^-32. The generator keeps the last table, and a fill that
    /// needs another waits for its upload. Where cuRAND uses a table, the values are cuRAND's.
    /// Otherwise they are those of [`PoissonMethod::Exact`].
    #[default]
    Default,
    /// The values of `curandGeneratePoisson`: `u32` only, for a lambda of up to 400,000. From a
    /// lambda of 2000 or 8000 on, by engine, they are rounded normals, which lack Poisson's skew.
    Curand,
    /// Poisson to the precision of `f64`, with no table, so it suits a lambda that often changes.
    /// It rejects and draws again, so quasi-random points lose some of their evenness.
    Exact,
}

impl Poisson {
    /// A mean of `lambda`, which must be above 0.
    pub const fn new(lambda: f64) -> Self {
        Self { lambda, method: PoissonMethod::Default }
    }

    /// Sets the method.
    ///
    /// ```
    /// # use upsweep::{random::{Engine, Generator, Poisson, PoissonMethod}};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let (mut generator, mut arrivals) = (Generator::new(&stream, Engine::Philox, 1)?, [0u32; 8]);
    /// generator.fill(&stream, &mut arrivals, Poisson::new(3.0).method(PoissonMethod::Exact))?;
    /// assert!(arrivals.iter().all(|&count| count < 30));
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub const fn method(self, method: PoissonMethod) -> Self {
        Self { method, ..self }
    }

    /// The least value of cuRAND's alias table, and each column's cut-off and alias, for the
    /// cuRAND look-alike. Lambda must be positive and finite.
    #[doc(hidden)]
    pub fn alias_table(self) -> (u64, Vec<f64>) {
        poisson::table(Method::AliasTable, self.lambda.max(f64::MIN_POSITIVE))
    }

    fn resolve(self, layout: Layout, wide: bool) -> Result<(Method, Parameters)> {
        let lambda = self.lambda;
        let (method, most, limited) = match (self.method, wide) {
            (PoissonMethod::Curand, true) => {
                let problem = "must be u32 for cuRAND's Poisson method; the others give u64";
                return Err(Error::invalid("output", problem));
            }
            (PoissonMethod::Curand, false) => {
                (layout.curand_poisson(lambda), 4e5, "cuRAND's method")
            }
            (PoissonMethod::Default, false) => (layout.default_poisson(lambda), 4e9, "u32"),
            (PoissonMethod::Exact, false) => (Method::ExactPoisson, 4e9, "u32"),
            (_, true) => (Method::ExactPoisson, 1e15, "u64"),
        };
        if !(lambda > 0.0 && lambda <= most) {
            let problem =
                format!("is {lambda:?}, but must be above 0 and, for {limited}, at most {most}");
            return Err(Error::invalid("lambda", problem));
        }
        // Our logarithm takes no subnormals, and every value is 0 either way.
        let mean = lambda.max(f64::MIN_POSITIVE);
        Ok((method, Parameters { mean, stddev: mean.sqrt(), ..Parameters::default() }))
    }
}

macro_rules! distributions {
    ($($name:ty, for $($type:ty)*: |$this:ident| $request:expr;)*) => {$(
        impl Sealed for $name {
            fn erase(&self) -> AnyDistribution {
                let $this = self;
                $request
            }
        }
        $(impl Distribution<$type> for $name {})*
    )*};
}

distributions! {
    Bits, for u32 u64: |_bits| AnyDistribution::Bits;
    Uniform, for f32 f64: |uniform| AnyDistribution::Uniform(*uniform);
    Normal, for f32 f64: |normal| AnyDistribution::Normal(*normal);
    LogNormal, for f32 f64: |log_normal| AnyDistribution::LogNormal(*log_normal);
    Poisson, for u32 u64: |poisson| AnyDistribution::Poisson(*poisson);
}

macro_rules! ranges {
    ($($type:ty)*) => {$(distributions! {
        Range<$type>, for $type: |range| {
            AnyDistribution::Integers { least: range.start.into(), greatest: i128::from(range.end) - 1 }
        };
        RangeInclusive<$type>, for $type: |range| {
            AnyDistribution::Integers { least: (*range.start()).into(), greatest: (*range.end()).into() }
        };
    })*};
}
ranges!(u32 i32 u64 i64);

impl AnyDistribution {
    /// The sampler for an output of such items. It may make each item as two values.
    pub(super) fn resolve(self, layout: Layout, output: ItemType) -> Result<Sampler> {
        let element = match self {
            Self::Uniform(_) | Self::Normal(_) | Self::LogNormal(_) => output.real("output"),
            Self::Bits | Self::Poisson(_) | Self::Integers { .. } => output.index("output"),
        }?;
        let holds = |end| element.integers().is_some_and(|all| all.contains(&end));
        let mut wide = element.size() == 8;
        let format = layout.format();
        let none = Parameters::default();
        let (method, parameters) = match self {
            Self::Bits => {
                if wide && matches!(layout, Layout::Sobol(shape) if !shape.wide) {
                    let problem = "must be u32 for the bits of a 32-bit Sobol engine";
                    return Err(Error::invalid("output", problem));
                }
                wide &= format == Format::Wide;
                (Method::Bits, none)
            }
            Self::Uniform(Uniform::OpenClosed) => (Method::OpenClosed, none),
            Self::Uniform(Uniform::ClosedOpen) => (Method::ClosedOpen, none),
            Self::Normal(normal) => (Method::Normal, normal.parameters(wide)?),
            Self::LogNormal(LogNormal(normal)) => (Method::LogNormal, normal.parameters(wide)?),
            Self::Poisson(poisson) => poisson.resolve(layout, wide)?,
            Self::Integers { least, greatest } if least > greatest => {
                let problem = format!("from {least} to {greatest} holds no integer");
                return Err(Error::invalid("the range", problem));
            }
            Self::Integers { least, greatest } if !holds(least) || !holds(greatest) => {
                return Err(
                    output.refusal("output", &format!("one that holds {least} and {greatest}"))
                );
            }
            Self::Integers { least, greatest } => {
                (Method::Integers, integers::parameters(format, wide, least, greatest))
            }
        };
        Ok(Sampler { format, method, wide, parameters })
    }
}
