//! The saved form of a generator, which `docs/random.md` specifies. Every release must open every
//! earlier version, so a change of layout needs a new version number and a reader beside this one.

use bytemuck::{
    Pod, Zeroable, bytes_of, bytes_of_mut, cast_slice, cast_slice_mut, pod_read_unaligned,
};

use super::header::Header;
use super::options::{Layout, Settings};
use super::philox::GroupEnds;
use super::{Engine, Generator, Ordering, sobol};
use crate::backend::cpu::fallible;
use crate::base::{Error, Result};
use crate::runtime::Stream;

const MAGIC: [u8; 8] = *b"UPSWPRNG";
const VERSION: u32 = 2;

/// Version 1 ends its preamble before the header's last two fields.
const VERSION_1_PREAMBLE_BYTES: usize = 64;

/// An engine's code is its place here.
const ENGINES: [Engine; 9] = [
    Engine::Philox,
    Engine::Xorwow,
    Engine::Mrg32k3a,
    Engine::Mtgp32,
    Engine::Mt19937,
    Engine::Sobol32,
    Engine::Sobol64,
    Engine::ScrambledSobol32,
    Engine::ScrambledSobol64,
];

/// An ordering's code is its place here.
const ORDERINGS: [Ordering; 6] = [
    Ordering::Default,
    Ordering::Best,
    Ordering::Dynamic,
    Ordering::Legacy,
    Ordering::Seeded,
    Ordering::ByPoint,
];

/// What comes before the lanes. A CRC-32 of all the other bytes comes last.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Preamble {
    magic: [u8; 8],
    version: u32,
    engine: u32,
    ordering: u32,
    first_dimension: u32,
    dimensions: u32,
    has_own_scramble: u32,
    offset: u64,
    header: Header,
}

const HEADER_FIELDS: usize = size_of::<Header>() / size_of::<u64>();

fn code<T: PartialEq>(known: &[T], value: T) -> u32 {
    known.iter().take_while(|&other| *other != value).count() as u32
}

fn invalid(problem: impl Into<String>) -> Error {
    Error::invalid("the saved state", problem)
}

fn aligned<T: Pod>(bytes: &[u8]) -> Result<Vec<T>> {
    let mut items = fallible::zeros(bytes.len() / size_of::<T>())?;
    cast_slice_mut(&mut items).copy_from_slice(bytes);
    Ok(items)
}

impl Generator {
    /// Waits for the generator's work, and gives its state as bytes that [`Generator::restore`]
    /// opens on any device, in this release and every later one.
    ///
    /// ```
    /// # use upsweep::{random::{Bits, Engine, Generator}};
    /// # let stream = upsweep::Device::best().stream()?;
    /// let mut generator = Generator::new(&stream, Engine::Philox, 1)?;
    /// let mut twin = Generator::restore(&stream, &generator.save()?)?;
    /// let (mut ours, mut its) = ([0u32; 4], [0u32; 4]);
    /// generator.fill(&stream, &mut ours, Bits)?;
    /// twin.fill(&stream, &mut its, Bits)?;
    /// assert_eq!(ours, its);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn save(&self) -> Result<Vec<u8>> {
        let Settings { engine, ordering, offset, first_dimension, dimensions } = self.settings;
        let preamble = Preamble {
            magic: MAGIC,
            version: VERSION,
            engine: code(&ENGINES, engine),
            ordering: code(&ORDERINGS, ordering),
            first_dimension: first_dimension as u32,
            dimensions: dimensions as u32,
            has_own_scramble: self.has_own_scramble.into(),
            offset,
            header: pod_read_unaligned(cast_slice(&self.header.slice(..HEADER_FIELDS)?.read()?)),
        };
        let body = if self.has_own_scramble { &self.constants } else { &self.lanes };
        let (body, mut bytes) = (body.read()?, bytes_of(&preamble).to_vec());
        fallible::reserve(&mut bytes, size_of_val(&*body) + size_of::<u32>())?;
        bytes.extend_from_slice(cast_slice(&body));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// A generator on the stream's device that goes on from where [`Generator::save`] was called.
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `saved` is damaged, or in the format of a later release.
    pub fn restore(stream: &Stream, saved: &[u8]) -> Result<Self> {
        let (preamble, body) = unpack(saved)?;
        let settings = preamble.settings()?;
        let layout = settings.layout().map_err(|error| invalid(format!("is invalid: {error}")))?;
        let header = preamble.header;

        let has_own_scramble = preamble.has_own_scramble != 0;
        let expected = match has_own_scramble {
            true => settings.dimensions * size_of::<sobol::Dimension>(),
            false => layout.lane_words() * size_of::<u32>(),
        };
        if body.len() != expected {
            return Err(invalid(format!("holds {} bytes of lanes, not {expected}", body.len())));
        }
        let table: Option<Vec<sobol::Dimension>> =
            has_own_scramble.then(|| aligned(body)).transpose()?;
        let lanes: Vec<u32> = if has_own_scramble { Vec::new() } else { aligned(body)? };
        let may_owe = layout.first_header(header.seed, settings.offset).owed;
        let reachable = header.cursor < layout.period() as u64
            && header.last_draw <= GroupEnds::UNKNOWN_DRAW
            && [Header::NOTHING, may_owe].contains(&header.owed)
            && (settings.engine.is_scrambled() || !has_own_scramble)
            && !matches!(layout, Layout::Lanes(shape) if !shape.can_reach(&lanes));
        if !reachable {
            return Err(invalid(format!("is none that {} can reach", settings.engine)));
        }

        let mut generator = Self::unseeded(stream, settings, header.seed, table.as_deref())?;
        if header.owed == Header::OFFSET {
            generator.restart(stream, settings, header.seed)?;
            return Ok(generator);
        }
        stream.copy(&lanes, &mut generator.lanes)?;
        let fields = generator.header.slice_mut(..HEADER_FIELDS)?;
        stream.copy(cast_slice::<_, u64>(&[header]), fields)?;
        Ok(generator)
    }
}

/// Checks the envelope, and returns the preamble and what follows it.
fn unpack(saved: &[u8]) -> Result<(Preamble, &[u8])> {
    let after_magic = saved.strip_prefix(&MAGIC).ok_or_else(|| invalid("is no generator's"))?;
    let version = after_magic.first_chunk().copied().map_or(VERSION, u32::from_le_bytes);
    let preamble_bytes = match version {
        1 => VERSION_1_PREAMBLE_BYTES,
        VERSION => size_of::<Preamble>(),
        _ => {
            let problem = format!("has version {version}, but this release knows 1 to {VERSION}");
            return Err(invalid(problem));
        }
    };
    let (stored, body) = saved
        .split_last_chunk()
        .filter(|(checked, checksum)| crc32fast::hash(checked).to_le_bytes() == **checksum)
        .and_then(|(checked, _)| checked.split_at_checked(preamble_bytes))
        .ok_or_else(|| invalid("is damaged or cut short: its checksum differs"))?;
    let mut preamble = Preamble::zeroed();
    preamble.header.last_draw = GroupEnds::UNKNOWN_DRAW;
    bytes_of_mut(&mut preamble)[..preamble_bytes].copy_from_slice(stored);
    Ok((preamble, body))
}

impl Preamble {
    fn settings(&self) -> Result<Settings> {
        let unknown = |what, code| invalid(format!("names {what} {code}, unknown to this release"));
        let engine = ENGINES.get(self.engine as usize);
        let ordering = ORDERINGS.get(self.ordering as usize);
        Ok(Settings {
            engine: *engine.ok_or_else(|| unknown("engine", self.engine))?,
            ordering: *ordering.ok_or_else(|| unknown("ordering", self.ordering))?,
            offset: self.offset,
            first_dimension: self.first_dimension as usize,
            dimensions: self.dimensions as usize,
        })
    }
}
