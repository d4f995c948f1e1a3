//! `upsweep random`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use upsweep::Stream;
use upsweep::dynamic::AnyDistribution;
use upsweep::random::{
    Engine, Generator, LogNormal, Normal, Options, Poisson, PoissonMethod, Uniform,
};

use crate::data::{Array, Dtype};
use crate::files::{Output, publish};

/// The values that are held at once. It is even, as normals may come in pairs.
const PART: usize = 1 << 22;

#[derive(clap::Args)]
pub struct Arguments {
    /// How many values, or with --dimensions how many points
    #[arg(short = 'n', value_name = "N")]
    count: usize,
    /// A .npy, .bin or text file [default: standard output, as text]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The algorithm; the Sobol ones are quasi-random
    #[arg(long, default_value = "philox")]
    generator: EngineName,
    /// What the values follow
    #[arg(long, default_value = "uniform")]
    distribution: Distribution,
    /// u32 or u64 for bits and poisson, else f32 or f64 [default: 32 bits, but for a 64-bit
    /// generator's bits]
    #[arg(long, value_name = "T", hide_possible_values = true)]
    dtype: Option<Dtype>,
    /// Selects the stream [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Leave out the first K values, or quasi-random points
    #[arg(long, value_name = "K", default_value_t = 0)]
    offset: u64,
    /// Write quasi-random points, as an array of shape (D, N)
    #[arg(long, value_name = "D")]
    dimensions: Option<usize>,
    /// The mean of a normal, or of a log-normal's logarithm [default: 0]
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    mean: Option<f64>,
    /// Its standard deviation [default: 1]
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    stddev: Option<f64>,
    /// The mean of a Poisson distribution
    #[arg(long, value_name = "L", allow_hyphen_values = true)]
    lambda: Option<f64>,
    /// Draw Poisson values by rejection at every lambda, never from a table
    #[arg(long)]
    exact: bool,
    /// Draw Poisson values as cuRAND does, which rounds normals for a large lambda
    #[arg(long, conflicts_with = "exact")]
    curand: bool,
    /// Draw uniforms from [0, 1), not from cuRAND's (0, 1]
    #[arg(long)]
    closed_open: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    Philox,
    Xorwow,
    Mrg32k3a,
    Mtgp32,
    Mt19937,
    Sobol32,
    Sobol64,
    ScrambledSobol32,
    ScrambledSobol64,
}

impl From<EngineName> for Engine {
    fn from(name: EngineName) -> Self {
        match name {
            EngineName::Philox => Self::Philox,
            EngineName::Xorwow => Self::Xorwow,
            EngineName::Mrg32k3a => Self::Mrg32k3a,
            EngineName::Mtgp32 => Self::Mtgp32,
            EngineName::Mt19937 => Self::Mt19937,
            EngineName::Sobol32 => Self::Sobol32,
            EngineName::Sobol64 => Self::Sobol64,
            EngineName::ScrambledSobol32 => Self::ScrambledSobol32,
            EngineName::ScrambledSobol64 => Self::ScrambledSobol64,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Distribution {
    Bits,
    Uniform,
    Normal,
    LogNormal,
    Poisson,
}

impl Arguments {
    /// Refuses an option that would have no effect.
    fn check(&self) -> Result<()> {
        let is = |distribution| self.distribution == distribution;
        let normal = is(Distribution::Normal) || is(Distribution::LogNormal);
        for (option, given, applies, needed) in [
            ("--mean", self.mean.is_some(), normal, "normal or log-normal"),
            ("--stddev", self.stddev.is_some(), normal, "normal or log-normal"),
            ("--lambda", self.lambda.is_some(), is(Distribution::Poisson), "poisson"),
            ("--exact", self.exact, is(Distribution::Poisson), "poisson"),
            ("--curand", self.curand, is(Distribution::Poisson), "poisson"),
            ("--closed-open", self.closed_open, is(Distribution::Uniform), "uniform"),
        ] {
            ensure!(applies || !given, "{option} needs --distribution {needed}");
        }
        let engine = Engine::from(self.generator);
        let has_seed = !matches!(engine, Engine::Sobol32 | Engine::Sobol64);
        ensure!(
            has_seed || self.seed.is_none(),
            "{engine} has no seed; its scrambled form has one"
        );
        let end = u128::from(self.offset) + self.count as u128;
        ensure!(
            end <= 1 << 32 || !matches!(engine, Engine::Sobol32 | Engine::ScrambledSobol32),
            "{engine} repeats after 2^32 points, but these end at {end}; use a 64-bit generator"
        );
        Ok(())
    }

    fn dtype(&self) -> Dtype {
        let wide = matches!(self.generator, EngineName::Sobol64 | EngineName::ScrambledSobol64);
        self.dtype.unwrap_or(match self.distribution {
            Distribution::Bits if wide => Dtype::U64,
            Distribution::Bits | Distribution::Poisson => Dtype::U32,
            _ => Dtype::F32,
        })
    }

    fn fill(&self, generator: &mut Generator, stream: &Stream, array: &mut Array) -> Result<()> {
        let dtype = array.dtype();
        let [narrow, wide] = match self.distribution {
            Distribution::Bits | Distribution::Poisson => [Dtype::U32, Dtype::U64],
            _ => [Dtype::F32, Dtype::F64],
        };
        ensure!(
            dtype == narrow || dtype == wide,
            "--dtype is {dtype}, but this distribution gives {narrow} or {wide}"
        );
        let (mean, stddev) = (self.mean.unwrap_or(0.0), self.stddev.unwrap_or(1.0));
        let distribution = match self.distribution {
            Distribution::Bits => AnyDistribution::Bits,
            Distribution::Uniform if self.closed_open => {
                AnyDistribution::Uniform(Uniform::ClosedOpen)
            }
            Distribution::Uniform => AnyDistribution::Uniform(Uniform::OpenClosed),
            Distribution::Normal => AnyDistribution::Normal(Normal::new(mean, stddev)),
            Distribution::LogNormal => AnyDistribution::LogNormal(LogNormal::new(mean, stddev)),
            Distribution::Poisson => {
                let lambda = self.lambda.context("--distribution poisson needs --lambda")?;
                let method = match () {
                    () if self.exact => PoissonMethod::Exact,
                    () if self.curand => PoissonMethod::Curand,
                    () => PoissonMethod::Default,
                };
                AnyDistribution::Poisson(Poisson::new(lambda).method(method))
            }
        };
        Ok(generator.dynamic_fill(stream, array.view_mut(), distribution)?)
    }
}

pub fn run(stream: &Stream, arguments: &Arguments) -> Result<()> {
    arguments.check()?;
    let output = Output::open(arguments.output.as_deref())?;
    let (points, dimensions) = (arguments.count, arguments.dimensions.unwrap_or(1));
    let options = Options::new(arguments.generator.into()).offset(arguments.offset);
    let new_generator = |first, count| {
        let options = options.first_dimension(first).dimensions(count);
        Generator::new(stream, options, arguments.seed.unwrap_or(0))
    };

    // The library checks the rest of the arguments here, before anything is written.
    let mut generator = new_generator(0, dimensions)?;
    let mut part = Array::zeros(arguments.dtype(), 0)?;
    arguments.fill(&mut generator, stream, &mut part)?;

    let shape: Vec<usize> = arguments.dimensions.into_iter().chain([points]).collect();
    let filled = output.fill_in_parts(&part.zeros_like(0)?, &shape, |write| {
        // A part holds several whole dimensions, or some points of one.
        let batch = (PART / points.max(1)).max(1);
        for first in (0..dimensions).step_by(batch) {
            let count = batch.min(dimensions - first);
            if count < dimensions {
                generator = new_generator(first, count)?;
            }
            let mut done = 0;
            while done < points {
                // Parts end at even places in the stream, so that no pair of normals is cut.
                let is_odd = done == 0 && points > PART && arguments.offset % 2 == 1;
                let part_points = (PART - usize::from(is_odd)).min(points - done);
                let length = count * part_points;
                if part.len() != length {
                    part = Array::zeros(part.dtype(), length)?;
                }
                arguments.fill(&mut generator, stream, &mut part)?;
                write(&part)?;
                done += part_points;
            }
        }
        Ok(())
    })?;
    publish([filled])
}
