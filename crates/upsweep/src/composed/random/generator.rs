//! A generator: its settings on the host, and all that a fill changes on the device.

use std::fmt;

use bytemuck::cast_slice;

use super::by_point::DrawByPoint;
use super::distribution::AnyDistribution;
use super::header::{HEADER_WORDS, Header};
use super::options::{Layout, Settings};
use super::philox::GroupEnds;
use super::sampler::{Method, Sampler, poisson};
use super::work::{DrawValues, SeedLanes};
use super::{Distribution, Engine, Options, Ordering, mt19937, mtgp32, sobol};
use crate::base::{Element, Error, ItemType, Result};
use crate::parts::chunks::Footprint;
use crate::runtime::Pitched;
use crate::runtime::{AnyViewMut, Buffer, Device, Operand, Stream, ViewMut};

/// A stream of random numbers, with its state on one device.
///
/// Its methods take any stream of that device, and are ordered like calls on a [`Buffer`].
///
/// ```
/// # use upsweep::{random::{Bits, Engine, Generator}};
/// # let stream = upsweep::Device::best().stream()?;
/// let mut generator = Generator::new(&stream, Engine::Philox, 1)?;
/// assert_eq!((generator.engine(), generator.device()), (Engine::Philox, stream.device()));
/// generator.set_seed(&stream, 2)?;
/// let mut skipping = generator.try_clone(&stream)?;
/// skipping.set_offset(&stream, 3)?;
///
/// let (mut all, mut later) = ([0u32; 4], [0u32; 1]);
/// generator.fill(&stream, &mut all, Bits)?;
/// skipping.fill(&stream, &mut later, Bits)?;
/// assert_eq!(all[3..], later);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub struct Generator {
    pub(super) settings: Settings,
    pub(super) layout: Layout,
    pub(super) seed: u64,
    /// Whether `constants` holds the caller's scramble, which no seed replaces.
    pub(super) has_own_scramble: bool,
    pub(super) header: Buffer<u64>,
    pub(super) lanes: Buffer<u32>,
    /// The engine's table: jumps, parameters or direction vectors.
    pub(super) constants: Buffer<u32>,
    poisson_table: Option<PoissonTable>,
    /// Where a choice has its numbers drawn. It is kept, so that a warm call allocates nothing.
    pub(super) uniforms: Option<Buffer<f64>>,
    /// False once a fill that was not captured has skipped the offset.
    may_owe_offset: bool,
    /// See [`Generator::into_curands`].
    repeats_as_curand: bool,
}

struct PoissonTable {
    lambda: f64,
    least: u64,
    entries: Buffer<f64>,
}

impl Generator {
    /// Sets up a generator's state on the stream's device.
    ///
    /// The points of the unscrambled Sobol engines do not depend on `seed`.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] for an option that the engine does not take, and for the seven
    /// seeds that would leave half of MRG32k3a's state zero for ever.
    pub fn new<'a>(stream: &Stream, options: impl Into<Options<'a>>, seed: u64) -> Result<Self> {
        let options = options.into();
        options.check()?;
        let table = options
            .scramble
            .map(|(directions, shifts)| sobol::table_of(directions, shifts))
            .transpose()?;
        let mut generator = Self::unseeded(stream, options.settings, seed, table.as_deref())?;
        generator.restart(stream, options.settings, seed)?;
        Ok(generator)
    }

    /// A generator with its tables in place, and zeros for its state.
    pub(super) fn unseeded(
        stream: &Stream,
        settings: Settings,
        seed: u64,
        own_scramble: Option<&[sobol::Dimension]>,
    ) -> Result<Self> {
        stream.refuse_capture("making a generator")?;
        let layout = settings.layout()?;
        let constants = match (layout, own_scramble) {
            (_, Some(table)) => stream.upload(cast_slice(table)),
            (Layout::Philox, _) => stream.zeros(0),
            (Layout::Lanes(shape), _) => stream.upload(shape.jumps().as_flattened()),
            (Layout::Mtgp32 { .. }, _) => stream.upload(cast_slice(&mtgp32::RECURRENCES)),
            (Layout::Mt19937, _) => stream.upload(mt19937::JUMPS.as_flattened()),
            (Layout::Sobol(shape), _) => {
                let scramble = settings.engine.is_scrambled().then_some(seed);
                stream.upload(cast_slice(&sobol::table(shape, scramble)?))
            }
        }?;
        Ok(Self {
            settings,
            layout,
            seed,
            has_own_scramble: own_scramble.is_some(),
            header: stream.zeros(HEADER_WORDS)?,
            lanes: stream.zeros(layout.lane_words())?,
            constants,
            poisson_table: None,
            uniforms: None,
            may_owe_offset: false,
            repeats_as_curand: false,
        })
    }

    /// For the cuRAND look-alike: skips the offset now, as 32-bit words, and from here on lets a
    /// Philox fill finish the last one's group even where that reuses bits, and 32-bit Sobol points
    /// start over.
    #[doc(hidden)]
    pub fn into_curands(mut self, stream: &Stream) -> Result<Self> {
        self.repeats_as_curand = true;
        if self.may_owe_offset {
            let words = AnyDistribution::Bits.resolve(self.layout, ItemType::of::<u32>())?;
            self.submit_fill(stream, words, 1, 0, Operand::ABSENT)?;
        }
        Ok(self)
    }

    /// The generator's algorithm.
    pub fn engine(&self) -> Engine {
        self.settings.engine
    }

    /// The device that holds its state.
    pub fn device(&self) -> &Device {
        self.header.device()
    }

    /// Starts the stream of `seed`, at the generator's offset. The same seed starts it again.
    pub fn set_seed(&mut self, stream: &Stream, seed: u64) -> Result<()> {
        self.restart(stream, self.settings, seed)
    }

    /// Starts the stream again, at another [offset](Options::offset).
    pub fn set_offset(&mut self, stream: &Stream, offset: u64) -> Result<()> {
        self.restart(stream, Settings { offset, ..self.settings }, self.seed)
    }

    /// Writes the next values of the stream to `output`, which may have any length and alignment.
    ///
    /// With `D` quasi-random dimensions its length must be a multiple of `D`. It gets `len / D`
    /// points: all their first coordinates, then all their second ones, and so on, unless the ordering is
    /// [`Ordering::ByPoint`].
    pub fn fill<'a, T: Element>(
        &mut self,
        stream: &Stream,
        output: impl Into<ViewMut<'a, T>>,
        distribution: impl Distribution<T>,
    ) -> Result<()> {
        self.dynamic_fill(stream, AnyViewMut::new(output), distribution.erase())
    }

    /// [`Self::fill`], as a [dynamic](crate::dynamic) call.
    pub fn dynamic_fill(
        &mut self,
        stream: &Stream,
        mut output: AnyViewMut,
        distribution: AnyDistribution,
    ) -> Result<()> {
        let sampler = distribution.resolve(self.layout, output.item())?;
        self.check_device(stream)?;
        let (len, dimensions) = (output.len(), self.settings.dimensions);
        if !len.is_multiple_of(dimensions) {
            let problem = format!("has length {len}, no multiple of the {dimensions} dimensions");
            return Err(Error::invalid("output", problem));
        }
        if len == 0 {
            return Ok(());
        }
        let item_values = output.item().size() / sampler.value_bytes();
        // Points are laid out by dimension unless asked otherwise, and that cannot be cut.
        let points =
            (dimensions > 1).then(|| Pitched::dense(dimensions, len / dimensions)).transpose()?;
        let chunks = Footprint::of(len).output(&output).split(
            stream,
            Default::default(),
            points.map(Into::into),
        )?;
        let Some(chunks) = chunks.filter(|it| {
            points.is_none() || it.has_rows() && self.settings.ordering == Ordering::ByPoint
        }) else {
            return self.submit_fill(
                stream,
                sampler,
                item_values,
                len,
                output.into_write("output"),
            );
        };
        // A fill that ends within a pair of normals drops the rest of it.
        let lead =
            usize::from(self.may_owe_offset && self.settings.offset % 2 == 1 && points.is_none());
        let ends = (1..chunks.count()).map(|number| number * chunks.step - lead).chain([len]);
        let mut start = 0;
        for end in ends {
            let part = output.part(start..end)?.into_write("output");
            self.submit_fill(stream, sampler, item_values, end - start, part)?;
            start = end;
        }
        Ok(())
    }

    fn submit_fill(
        &mut self,
        stream: &Stream,
        mut sampler: Sampler,
        item_values: usize,
        items: usize,
        output: Operand,
    ) -> Result<()> {
        // A recorded fill may never run, or may run again after a new offset.
        let is_recorded = stream.is_capturing()?;
        let table = if matches!(sampler.method, Method::AliasTable | Method::Inversion) {
            let table = PoissonTable::find(&mut self.poisson_table, stream, &sampler)?;
            sampler.parameters.least = table.least;
            sampler.parameters.span = poisson::columns(sampler.method, table.entries.len()) - 1;
            Operand::read("the generator", (&table.entries).into())
        } else {
            Operand::ABSENT
        };
        let operands = [
            Operand::update("the generator", (&mut self.header).into()),
            Operand::update("the generator", (&mut self.lanes).into()),
            Operand::read("the generator", (&self.constants).into()),
            table,
            output,
        ];
        let job = DrawValues {
            layout: self.layout,
            sampler,
            len: items * item_values,
            item_values,
            may_owe_offset: self.may_owe_offset || is_recorded,
            group_ends: match self.repeats_as_curand {
                true => GroupEnds::NEVER,
                false => GroupEnds::before(sampler.draw()),
            },
            has_last_point: !self.repeats_as_curand
                && matches!(self.layout, Layout::Sobol(shape) if !shape.wide),
        };
        match self.settings {
            Settings { ordering: Ordering::ByPoint, dimensions: dimensions @ 2.., .. } => {
                stream.submit(DrawByPoint::new(job, items, dimensions)?, operands)?
            }
            _ => stream.submit(job, operands)?,
        }
        self.may_owe_offset &= is_recorded;
        Ok(())
    }

    /// A second generator that goes on from where this one is, on the stream's device, which may
    /// be another one.
    pub fn try_clone(&self, stream: &Stream) -> Result<Self> {
        if stream.device() != self.device() {
            let repeats_as_curand = self.repeats_as_curand;
            return Ok(Self { repeats_as_curand, ..Self::restore(stream, &self.save()?)? });
        }
        fn copy<T: Element>(stream: &Stream, source: &Buffer<T>) -> Result<Buffer<T>> {
            let mut copy = stream.zeros(source.len())?;
            stream.copy(source, &mut copy)?;
            Ok(copy)
        }
        Ok(Self {
            header: copy(stream, &self.header)?,
            lanes: copy(stream, &self.lanes)?,
            constants: copy(stream, &self.constants)?,
            poisson_table: None,
            uniforms: None,
            ..*self
        })
    }

    pub(super) fn restart(&mut self, stream: &Stream, settings: Settings, seed: u64) -> Result<()> {
        self.check_device(stream)?;
        // The settings are kept on the host, where a replay could not change them.
        stream.refuse_capture("restarting a generator")?;
        let layout = settings.layout()?;
        // What is serial or small is worked out here, and the rest by the job.
        match layout {
            Layout::Lanes(shape) => shape.check_seed(seed)?,
            Layout::Mtgp32 { lanes } => {
                stream.copy(&mtgp32::seeded(seed, lanes)?, &mut self.lanes)?
            }
            Layout::Mt19937 => {
                let first_lane = self.lanes.slice_mut(..mt19937::STATE_WORDS)?;
                stream.copy(&mt19937::first_lane(seed), first_lane)?;
            }
            Layout::Sobol(shape)
                if settings.engine.is_scrambled()
                    && !self.has_own_scramble
                    && seed != self.seed =>
            {
                stream.copy(cast_slice(&sobol::table(shape, Some(seed))?), &mut self.constants)?;
            }
            Layout::Philox | Layout::Sobol(_) => {}
        }
        let header = layout.first_header(seed, settings.offset);
        let operands = [
            Operand::update("the generator", (&mut self.header).into()),
            Operand::update("the generator", (&mut self.lanes).into()),
            Operand::read("the generator", (&self.constants).into()),
        ];
        stream.submit(SeedLanes { layout, header }, operands)?;
        (self.settings, self.seed) = (settings, seed);
        self.may_owe_offset = header.owed == Header::OFFSET;
        Ok(())
    }

    pub(super) fn check_device(&self, stream: &Stream) -> Result<()> {
        stream.device().check_owns("the generator", self.device())
    }
}

impl PoissonTable {
    /// The table that `sampler` needs. A new one gets a new buffer, because recorded work may still
    /// hold the old one.
    fn find<'a>(
        kept: &'a mut Option<Self>,
        stream: &Stream,
        sampler: &Sampler,
    ) -> Result<&'a Self> {
        let lambda = sampler.parameters.mean;
        let table = match kept.take().filter(|table| table.lambda == lambda) {
            Some(table) => table,
            None => {
                let (least, entries) = poisson::packed_table(sampler.method, lambda);
                // On a stream of its own, so that the fill waits for nothing and can be captured.
                Self { lambda, least, entries: stream.device().stream()?.upload(&entries)? }
            }
        };
        Ok(kept.insert(table))
    }
}

impl fmt::Debug for Generator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Generator")
            .field("engine", &self.engine())
            .field("seed", &self.seed)
            .field("device", self.device())
            .finish_non_exhaustive()
    }
}
