//! Random fills and seeding, against cuRAND in its default ordering.

use anyhow::Result;
use upsweep::Buffer;
use upsweep::random::{Engine, Generator};

use super::Gpu;
use crate::case::{Case, Peer, Race, Rig, Target, length_name};
use crate::curand::{Curand, Draw, SEED};
use crate::timing::median;

pub fn cases() -> Vec<Case<Gpu>> {
    use Engine::*;
    let targets = [
        (Philox, Target::ratio(1.0, 1.07), Target::ratio(1.0, 1.4)),
        (Xorwow, Target::ratio(2.0, 2.9), Target::ratio(9.0, 12.0)),
        (Mrg32k3a, Target::ratio(1.1, 1.8), Target::ratio(1.0, 1.8)),
        (Mtgp32, Target::ratio(1.0, 3.0), Target::None),
        (Mt19937, Target::ratio(0.9, 1.2), Target::None),
        (Sobol32, Target::ratio(1.0, 1.12), Target::None),
    ];
    let mut cases = Vec::new();
    for (engine, uniform, normal) in targets {
        let sizes = [
            (Draw::Uniform, Gpu::LARGE, uniform),
            (Draw::Normal, Gpu::LARGE, normal),
            // An odd length leaves each fill at another place in its group and its cache line.
            (Draw::Uniform, Gpu::LARGE - 1, Target::None),
            (Draw::Uniform, 1 << 20, Target::None),
        ];
        cases.extend(sizes.map(|(draw, length, target)| {
            let name = draw.case_name(engine, &length_name(length));
            Case::race(name, target, move |gpu| fill(gpu, engine, draw, length))
        }));
    }
    for engine in [Philox, Xorwow] {
        cases.extend([10.0, 1000.0, 1e4, 4e5].map(Draw::Poisson).map(|draw| {
            let name = draw.case_name(engine, &length_name(Gpu::LARGE));
            Case::race(name, Target::None, move |gpu| fill(gpu, engine, draw, Gpu::LARGE))
        }));
    }
    cases.extend([Xorwow, Mrg32k3a].map(|engine| {
        let name = format!("random {engine} new seed");
        Case::race(name, Target::ratio(3.0, 10.0), move |gpu| new_seed(gpu, engine))
    }));
    cases
}

/// Our generator and cuRAND's, and an array for each.
struct Rivals<'a> {
    gpu: &'a Gpu,
    draw: Draw,
    ours: Generator,
    theirs: Curand,
    output: Buffer<f32>,
    expected: Buffer<f32>,
}

impl<'a> Rivals<'a> {
    fn new(gpu: &'a Gpu, engine: Engine, draw: Draw, length: usize) -> Result<Self> {
        let stream = &gpu.stream;
        let (ours, theirs) = (Generator::new(stream, engine, SEED)?, Curand::new(stream, engine)?);
        Ok(Self {
            gpu,
            draw,
            ours,
            theirs,
            output: stream.zeros(length)?,
            expected: stream.zeros(length)?,
        })
    }

    fn fill_ours(&mut self) -> Result<()> {
        Ok(self.draw.fill(&mut self.ours, &self.gpu.stream, &mut self.output)?)
    }

    fn fill_theirs(&mut self) -> Result<()> {
        // SAFETY: the buffer has this length, and only the stream that cuRAND shares uses it.
        unsafe { self.theirs.fill(self.draw, self.expected.raw_address(), self.expected.len()) }
    }

    /// Compares uniforms on the device, and both ends of any other array on the host.
    fn check(&self) -> Result<()> {
        const END: usize = 1 << 22;
        if matches!(self.draw, Draw::Uniform) {
            return self.gpu.require_equal("values", &self.output, &self.expected);
        }
        self.gpu.stream.synchronize()?;
        let length = self.output.len();
        [0..END.min(length), length.saturating_sub(END)..length].into_iter().try_for_each(|range| {
            let ours = self.output.slice(range.clone())?.to_vec()?;
            self.draw.check(&ours, &self.expected.slice(range)?.to_vec()?)
        })
    }

    /// Times each side's step. Both take as many, so their last answers must agree too.
    fn race(
        &mut self,
        mut ours: impl FnMut(&mut Self) -> Result<()>,
        mut theirs: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<Race> {
        let gpu = self.gpu;
        ours(self)?;
        theirs(self)?;
        self.check()?;
        let seconds = median(|| gpu.clock(|| theirs(self)))?;
        let our_seconds = median(|| gpu.clock(|| ours(self)))?;
        self.check()?;
        let floor_seconds = Some(gpu.time_memset(&mut self.output)?);
        Ok(Race { our_seconds, peer: Peer { name: "cuRAND".into(), seconds }, floor_seconds })
    }
}

fn fill(gpu: &Gpu, engine: Engine, draw: Draw, length: usize) -> Result<Race> {
    Rivals::new(gpu, engine, draw, length)?.race(Rivals::fill_ours, Rivals::fill_theirs)
}

/// Another seed each time, and then 1024 values.
fn new_seed(gpu: &Gpu, engine: Engine) -> Result<Race> {
    let (mut our_seed, mut their_seed) = (SEED, SEED);
    Rivals::new(gpu, engine, Draw::Uniform, 1024)?.race(
        |rivals| {
            our_seed += 1;
            rivals.ours.set_seed(&gpu.stream, our_seed)?;
            rivals.fill_ours()
        },
        |rivals| {
            their_seed += 1;
            rivals.theirs.set_seed(their_seed)?;
            rivals.theirs.rewind()?;
            rivals.fill_theirs()
        },
    )
}
