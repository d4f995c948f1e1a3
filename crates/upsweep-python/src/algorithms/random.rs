//! Random numbers.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use upsweep::dynamic::AnyDistribution;
use upsweep::random::{self, ChoiceOptions, Engine, LogNormal, Normal, Poisson, Uniform};

use crate::array::Array;
use crate::call::Cuts;
use crate::error::{Result, choice};
use crate::queue::Queue;

const ENGINES: [(&str, Engine); 5] = [
    ("philox", Engine::Philox),
    ("xorwow", Engine::Xorwow),
    ("mrg32k3a", Engine::Mrg32k3a),
    ("mtgp32", Engine::Mtgp32),
    ("mt19937", Engine::Mt19937),
];

#[pyclass(frozen, module = "upsweep._native")]
pub(super) struct Generator(Mutex<random::Generator>);

impl Generator {
    fn lock(&self) -> MutexGuard<'_, random::Generator> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fill(&self, queue: &Bound<Queue>, output: &Array, distribution: AnyDistribution) -> Result {
        queue.get().run(queue.py(), |call| {
            Ok(self.lock().dynamic_fill(call.stream, call.write(output)?, distribution)?)
        })
    }
}

#[pymethods]
impl Generator {
    #[new]
    fn new(queue: &Bound<Queue>, engine: &str, seed: u64, offset: u64) -> Result<Self> {
        let options = random::Options::new(choice("engine", engine, &ENGINES)?).offset(offset);
        queue.get().run(queue.py(), |call| {
            Ok(Self(random::Generator::new(call.stream, options, seed)?.into()))
        })
    }

    #[staticmethod]
    fn restore(queue: &Bound<Queue>, saved: &[u8]) -> Result<Self> {
        queue.get().run(queue.py(), |call| {
            Ok(Self(random::Generator::restore(call.stream, saved)?.into()))
        })
    }

    fn save(&self, py: Python) -> Result<Vec<u8>> {
        Ok(py.detach(|| self.lock().save())?)
    }

    fn uniform(&self, queue: &Bound<Queue>, output: &Array) -> Result {
        self.fill(queue, output, AnyDistribution::Uniform(Uniform::ClosedOpen))
    }

    fn normal(&self, queue: &Bound<Queue>, output: &Array, mean: f64, stddev: f64) -> Result {
        self.fill(queue, output, AnyDistribution::Normal(Normal::new(mean, stddev)))
    }

    fn lognormal(&self, queue: &Bound<Queue>, output: &Array, mean: f64, stddev: f64) -> Result {
        self.fill(queue, output, AnyDistribution::LogNormal(LogNormal::new(mean, stddev)))
    }

    fn poisson(&self, queue: &Bound<Queue>, output: &Array, mean: f64) -> Result {
        self.fill(queue, output, AnyDistribution::Poisson(Poisson::new(mean)))
    }

    fn integers(
        &self,
        queue: &Bound<Queue>,
        output: &Array,
        least: i128,
        greatest: i128,
    ) -> Result {
        self.fill(queue, output, AnyDistribution::Integers { least, greatest })
    }

    fn choose(
        &self,
        queue: &Bound<Queue>,
        weights: &Array,
        choices: &Array,
        top_k: Option<usize>,
        top_p: f64,
        cuts: Option<Cuts>,
    ) -> Result {
        queue.get().run(queue.py(), |call| {
            let options = ChoiceOptions::default().top_k(top_k.unwrap_or(usize::MAX)).top_p(top_p);
            let options = call.cut(options, &cuts, ChoiceOptions::segments)?;
            let (weights, choices) = (call.read(weights)?, call.write(choices)?);
            Ok(self.lock().dynamic_choose(call.stream, weights, choices, options)?)
        })
    }
}
