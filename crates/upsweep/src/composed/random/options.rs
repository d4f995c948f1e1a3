//! What selects a stream of numbers, and the layout of lanes that follows from it.

use std::fmt;

use super::header::Header;
use super::sampler::poisson::CURAND_MOST_TABLED;
use super::sampler::{Format, Method};
use super::{lanes, mt19937, mtgp32, philox, sobol};
use crate::base::error::check_length;
use crate::base::{Error, Result};

/// A generator's algorithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Philox4x32-10 (Salmon et al., 2011). The one to choose unless old results must be matched.
    Philox,
    /// XORWOW (Marsaglia, 2003), cuRAND's default.
    Xorwow,
    /// MRG32k3a (L'Ecuyer, 1999).
    Mrg32k3a,
    /// The Mersenne Twister for graphics processors (Saito and Matsumoto, 2013). It has no offset.
    Mtgp32,
    /// The Mersenne Twister (Matsumoto and Nishimura, 1998). It has no offset, and is slow to seed.
    Mt19937,
    /// Sobol's quasi-random points in 32 bits, with Joe and Kuo's direction numbers. There are
    /// 2^32 of them, and a fill past the last is an error.
    Sobol32,
    /// Sobol's points in 64 bits.
    Sobol64,
    /// [`Engine::Sobol32`] under a linear scramble and a digital shift that the seed chooses.
    ScrambledSobol32,
    /// [`Engine::Sobol64`], scrambled in the same way.
    ScrambledSobol64,
}

impl Engine {
    /// Whether it makes evenly spread points of several dimensions, not pseudo-random numbers.
    pub fn is_quasi_random(self) -> bool {
        self.is_scrambled() || matches!(self, Self::Sobol32 | Self::Sobol64)
    }

    pub(super) fn is_scrambled(self) -> bool {
        matches!(self, Self::ScrambledSobol32 | Self::ScrambledSobol64)
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Philox => "Philox",
            Self::Xorwow => "XORWOW",
            Self::Mrg32k3a => "MRG32k3a",
            Self::Mtgp32 => "MTGP32",
            Self::Mt19937 => "MT19937",
            Self::Sobol32 => "Sobol32",
            Self::Sobol64 => "Sobol64",
            Self::ScrambledSobol32 => "scrambled Sobol32",
            Self::ScrambledSobol64 => "scrambled Sobol64",
        })
    }
}

/// How a generator's independent subsequences, its *lanes*, take turns in the output. Most names
/// are cuRAND's. The ordering changes the numbers, not their quality.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ordering {
    /// cuRAND's default. Quasi-random points then come by dimension.
    #[default]
    Default,
    /// The same as the default.
    Best,
    /// The same as the default, whatever the card. cuRAND's own depends on the card.
    Dynamic,
    /// That of older cuRAND releases: 4096 lanes for MRG32k3a and 64 for MTGP32, and otherwise the
    /// default.
    Legacy,
    /// For XORWOW only: each lane has a seed of its own, so nothing keeps two from overlapping.
    Seeded,
    /// For the quasi-random engines only: each point's coordinates lie together, so that a fill is a matrix
    /// with a row for each point. It takes as much scratch memory as it writes.
    ///
    /// ```
    /// # use upsweep::random::{Engine, Generator, Options, Ordering, Uniform};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let options = Options::new(Engine::Sobol32).dimensions(2).offset(2).ordering(Ordering::ByPoint);
    /// let mut points = [0f32; 4];
    /// Generator::new(&stream, options, 0)?.fill(&stream, &mut points, Uniform::ClosedOpen)?;
    /// assert_eq!(points, [0.75, 0.25, 0.25, 0.75]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    ByPoint,
}

/// How to set up a [`Generator`](super::Generator). A bare [`Engine`] stands for the defaults.
///
/// ```
/// # use upsweep::{random::{Bits, Engine, Generator, Options, Ordering}};
/// # let stream = upsweep::Device::best().stream()?;
/// Generator::new(&stream, Options::new(Engine::Xorwow).ordering(Ordering::Seeded), 1)?;
///
/// // The second point of Sobol's sequence, in dimensions 5 and 6.
/// assert!(Engine::Sobol32.is_quasi_random());
/// let options = Options::new(Engine::Sobol32).first_dimension(5).dimensions(2).offset(1);
/// let mut point = [0u32; 2];
/// Generator::new(&stream, options, 0)?.fill(&stream, &mut point, Bits)?;
/// assert_eq!(point, [1 << 31; 2]);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub(super) settings: Settings,
    /// The caller's direction vectors and shifts.
    pub(super) scramble: Option<(&'a [u64], &'a [u64])>,
}

impl<'a> Options<'a> {
    /// The default ordering, no offset and one dimension.
    pub fn new(engine: Engine) -> Self {
        let ordering = Ordering::Default;
        let settings = Settings { engine, ordering, offset: 0, first_dimension: 0, dimensions: 1 };
        Self { settings, scramble: None }
    }

    /// Sets the ordering.
    pub fn ordering(mut self, ordering: Ordering) -> Self {
        self.settings.ordering = ordering;
        self
    }

    /// Starts at the value, or quasi-random point, of index `offset`: the first fill that is not
    /// empty gives the tail of one that is `offset` longer, whatever its distribution and type.
    /// Its size costs nothing. MTGP32 and MT19937 take none.
    ///
    /// ```
    /// # use upsweep::{random::{Engine, Generator, Normal, Options}};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let (mut all, mut tail) = ([0f64; 8], [0f64; 3]);
    /// Generator::new(&stream, Engine::Philox, 1)?.fill(&stream, &mut all, Normal::STANDARD)?;
    /// let from_five = Options::new(Engine::Philox).offset(5);
    /// Generator::new(&stream, from_five, 1)?.fill(&stream, &mut tail, Normal::STANDARD)?;
    /// assert_eq!(all[5..], tail);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn offset(mut self, offset: u64) -> Self {
        self.settings.offset = offset;
        self
    }

    /// Sets the number of dimensions of a quasi-random engine, from 1 to 20000.
    pub fn dimensions(mut self, dimensions: usize) -> Self {
        self.settings.dimensions = dimensions;
        self
    }

    /// Leaves out the dimensions before `first`, so that several generators can share out those of
    /// one sequence.
    pub fn first_dimension(mut self, first: usize) -> Self {
        self.settings.first_dimension = first;
        self
    }

    /// Gives a scrambled engine its tables, in place of those that the seed would choose: 64
    /// direction vectors and one shift for each of its dimensions. The 32-bit engine uses the high
    /// halves. With the tables of `curandGetDirectionVectors64` and `curandGetScrambleConstants64`,
    /// both engines give cuRAND's points.
    ///
    /// ```
    /// # use upsweep::{random::{Bits, Engine, Generator, Options}};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let directions: Vec<u64> = (0..64).map(|bit| 1 << (63 - bit)).collect();
    /// let options = Options::new(Engine::ScrambledSobol64).scramble(&directions, &[7]);
    /// let mut points = [0u64; 2];
    /// Generator::new(&stream, options, 0)?.fill(&stream, &mut points, Bits)?;
    /// assert_eq!(points, [7, 7 | 1 << 63]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn scramble(self, directions: &'a [u64], shifts: &'a [u64]) -> Self {
        Self { scramble: Some((directions, shifts)), ..self }
    }

    pub(super) fn check(&self) -> Result<Layout> {
        let layout = self.settings.layout()?;
        let Settings { engine, dimensions, .. } = self.settings;
        if let Some((directions, shifts)) = self.scramble {
            if !engine.is_scrambled() {
                return Err(Error::invalid("scramble", format!("does not apply to {engine}")));
            }
            check_length("directions", directions.len(), sobol::DIRECTIONS * dimensions)?;
            check_length("shifts", shifts.len(), dimensions)?;
        }
        Ok(layout)
    }
}

impl From<Engine> for Options<'_> {
    fn from(engine: Engine) -> Self {
        Self::new(engine)
    }
}

/// The options that a generator keeps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub engine: Engine,
    pub ordering: Ordering,
    pub offset: u64,
    pub first_dimension: usize,
    pub dimensions: usize,
}

impl Settings {
    pub fn layout(&self) -> Result<Layout> {
        let Self { engine, ordering, offset, first_dimension, dimensions } = *self;
        let quasi = engine.is_quasi_random();
        let seeded = ordering == Ordering::Seeded;
        let applies = match ordering {
            Ordering::Default => true,
            Ordering::Seeded => engine == Engine::Xorwow,
            Ordering::ByPoint => quasi,
            Ordering::Best | Ordering::Dynamic | Ordering::Legacy => !quasi,
        };
        if !applies {
            let problem = format!("{ordering:?} does not apply to {engine}");
            return Err(Error::invalid("the ordering", problem));
        }
        if offset != 0 && matches!(engine, Engine::Mtgp32 | Engine::Mt19937) {
            return Err(Error::invalid("offset", format!("is {offset}, but {engine} takes none")));
        }
        let most = if quasi { sobol::MOST_DIMENSIONS } else { 1 };
        if first_dimension >= most {
            let problem = format!("is {first_dimension}, but the last of {engine} is {}", most - 1);
            return Err(Error::invalid("first_dimension", problem));
        }
        let left = most - first_dimension;
        if !(1..=left).contains(&dimensions) {
            let allowed = if left == 1 { "only 1".into() } else { format!("1 to {left}") };
            let problem = format!("is {dimensions}, but {engine} takes {allowed}");
            return Err(Error::invalid("dimensions", problem));
        }
        let legacy = ordering == Ordering::Legacy;
        let sobol = |wide| Layout::Sobol(sobol::Shape { wide, first_dimension, dimensions });
        Ok(match engine {
            Engine::Philox => Layout::Philox,
            Engine::Xorwow => Layout::Lanes(lanes::Shape::xorwow(seeded)),
            Engine::Mrg32k3a => Layout::Lanes(lanes::Shape::mrg32k3a(legacy)),
            Engine::Mtgp32 => Layout::Mtgp32 { lanes: if legacy { 64 } else { 192 } },
            Engine::Mt19937 => Layout::Mt19937,
            Engine::Sobol32 | Engine::ScrambledSobol32 => sobol(false),
            Engine::Sobol64 | Engine::ScrambledSobol64 => sobol(true),
        })
    }
}

/// What the back ends need to know of an engine and its ordering.
#[derive(Clone, Copy, Debug)]
pub(super) enum Layout {
    Philox,
    Lanes(lanes::Shape),
    Mtgp32 { lanes: usize },
    Mt19937,
    Sobol(sobol::Shape),
}

/// Up to here a table, of some 18 columns for each standard deviation, fits a GPU's first cache.
const MOST_TABLED: f64 = (1 << 20) as f64;

impl Layout {
    pub fn first_header(self, seed: u64, offset: u64) -> Header {
        // Every quasi-random value takes one point, and the position alone selects that.
        let is_reached = offset == 0 || matches!(self, Self::Sobol(_));
        let owed = if is_reached { Header::NOTHING } else { Header::OFFSET };
        Header { seed, position: offset, cursor: 0, last_draw: 0, owed }
    }

    /// The method that cuRAND chooses for Poisson values.
    pub fn curand_poisson(self, lambda: f64) -> Method {
        let (alias_below, rounds) = match self {
            Self::Mtgp32 { .. } => (32.0, lambda > CURAND_MOST_TABLED),
            Self::Sobol(shape) if shape.wide => (0.0, lambda >= 2000.0),
            Self::Sobol(_) => (10.0, lambda > CURAND_MOST_TABLED),
            _ => (2000.0, lambda >= 2000.0),
        };
        match () {
            () if rounds => Method::RoundedNormal,
            () if lambda < alias_below => Method::AliasTable,
            () => Method::Inversion,
        }
    }

    /// cuRAND's method where that is right.
    pub fn default_poisson(self, lambda: f64) -> Method {
        match self.curand_poisson(lambda) {
            _ if lambda > MOST_TABLED => Method::ExactPoisson,
            // Inversion keeps the points' order, and so their evenness.
            Method::RoundedNormal if matches!(self, Self::Sobol(_)) => Method::Inversion,
            Method::RoundedNormal => Method::AliasTable,
            tabled => tabled,
        }
    }

    /// The number of items after which the cursor is back at the first lane.
    pub fn period(self) -> usize {
        match self {
            Self::Philox => philox::ROW_VALUES,
            Self::Lanes(shape) => shape.lanes,
            Self::Mtgp32 { lanes } => lanes * mtgp32::CHUNK,
            Self::Mt19937 => mt19937::ROUND_VALUES,
            Self::Sobol(_) => 1,
        }
    }

    /// The size of all lanes' state.
    pub fn lane_words(self) -> usize {
        match self {
            Self::Philox => 2 * philox::LANES,
            Self::Lanes(shape) => lanes::PLANES * shape.lanes,
            Self::Mtgp32 { lanes } => lanes * mtgp32::STATE_WORDS,
            Self::Mt19937 => mt19937::LANES * mt19937::STATE_WORDS,
            Self::Sobol(_) => 0,
        }
    }

    pub fn format(self) -> Format {
        match self {
            Self::Philox => Format::Paired,
            Self::Lanes(shape) => shape.format(),
            Self::Mt19937 => Format::Centred,
            Self::Sobol(shape) if shape.wide => Format::Wide,
            Self::Mtgp32 { .. } | Self::Sobol(_) => Format::Single,
        }
    }
}
