//! A generator as cuRAND has it: settings, from which the state is built when it is next needed.

use std::ffi::c_void;

use upsweep::random::{self, Engine, Options, Ordering};
use upsweep::{Device, Error, Stream};
use upsweep_compat::{Arrays, Handles, Queue, RawStream, Result, Tied, current_gpu, gpu_of};

use crate::leftover::Leftover;
use crate::status::{NOT_INITIALIZED, Status, status_of};

/// `curandGenerator_t`.
pub type Handle = usize;

/// Quasi-random generators take no seed, so all have the scramble of this one.
pub const SCRAMBLE_SEED: u64 = 0;

pub static GENERATORS: Handles<Generator> = Handles::none();

pub fn with_generator(handle: Handle, body: impl FnOnce(&mut Generator) -> Result) -> Status {
    status_of(|| GENERATORS.with(handle, body).unwrap_or(Err(NOT_INITIALIZED)))
}

#[derive(Clone, Copy, PartialEq)]
pub struct Settings {
    pub seed: u64,
    pub ordering: Ordering,
    pub dimensions: usize,
    /// Where a new state starts. Generating moves it, so that a new seed does not rewind.
    pub offset: u64,
}

pub struct Generator {
    /// `None` for `CURAND_RNG_TEST`.
    pub engine: Option<Engine>,
    pub is_on_host: bool,
    pub stream: RawStream,
    pub settings: Settings,
    /// How much of Philox's current group of four is used.
    phase: u64,
    state: Option<Tied<random::Generator>>,
    leftover: Leftover,
    queue: Queue,
}

impl Generator {
    pub fn new(engine: Option<Engine>, is_on_host: bool) -> Self {
        let settings =
            Settings { seed: SCRAMBLE_SEED, ordering: Ordering::Default, dimensions: 1, offset: 0 };
        let (stream, leftover, queue) = Default::default();
        Self { engine, is_on_host, stream, settings, phase: 0, state: None, leftover, queue }
    }

    pub fn is_quasi_random(&self) -> bool {
        self.engine.is_some_and(Engine::is_quasi_random)
    }

    /// Changes the settings. The same ones again leave the state as it is.
    pub fn configure(&mut self, settings: Settings) {
        if settings != self.settings {
            self.discard_state();
            self.settings = settings;
        }
    }

    pub fn set_offset(&mut self, offset: u64) {
        (self.settings.offset, self.phase, self.state) = (offset, 0, None);
    }

    pub fn discard_state(&mut self) {
        let has_rounds = self.engine == Some(Engine::Mtgp32) && !self.is_on_host;
        if let Some(state) = self.state.take().filter(|_| has_rounds) {
            self.leftover.keep(state, self.settings.ordering);
        }
    }

    /// Moves the offset past a call that gave `len` values, in `items` draws from the lanes.
    pub fn advance(&mut self, len: u64, items: u64) {
        let steps = match self.engine {
            Some(Engine::Mtgp32 | Engine::Mt19937) => 0,
            // cuRAND counts groups where it means values, so a new state replays earlier output.
            Some(Engine::Philox) => {
                let values = self.phase + len;
                self.phase = values % 4;
                values / 4
            }
            _ => items,
        };
        self.settings.offset = self.settings.offset.wrapping_add(steps);
    }

    /// Starts a call that writes to `output`, and gives the state, unless this is the counter.
    ///
    /// # Safety
    /// As for [`Arrays::new`].
    pub unsafe fn start(
        &mut self,
        output: *const c_void,
    ) -> Result<(Arrays<'_>, Option<&mut random::Generator>, &mut Leftover)> {
        let state = self.state.as_ref().and_then(Tied::live_device);
        let device = match self.is_on_host {
            true => Device::cpu(),
            false => gpu_of(&[output])?.or_else(|| state.cloned()).map_or_else(current_gpu, Ok)?,
        };
        // SAFETY: the caller of `curandSetStream` vouches for the stream.
        let stream = unsafe { self.queue.stream(&device, self.stream) }?;
        if let Some(engine) = self.engine.filter(|_| state != Some(&device)) {
            let new = match self.state.as_ref().filter(|_| state.is_some()) {
                Some(elsewhere) => elsewhere.try_clone(stream)?,
                None => {
                    let Settings { seed, ordering, dimensions, offset } = self.settings;
                    // Until Philox's offset has moved, cuRAND keeps its place in the first group.
                    let offset = if offset == 0 { self.phase } else { offset };
                    let options = Options::new(engine)
                        .ordering(ordering)
                        .dimensions(dimensions)
                        .offset(offset);
                    self.phase = if engine == Engine::Philox { offset % 4 } else { 0 };
                    seeded(stream, options, effective_seed(engine, seed))?
                }
            };
            self.state = Some(Tied::new(&device, new));
        }
        // SAFETY: a call takes only its one output, which whoever starts it vouches for.
        Ok((unsafe { Arrays::new(stream) }, self.state.as_deref_mut(), &mut self.leftover))
    }
}

/// cuRAND seeds its Mersenne Twisters with 32 bits, so many seeds share each stream.
fn effective_seed(engine: Engine, seed: u64) -> u64 {
    let (low, high) = (seed & 0xffff_ffff, seed >> 32);
    match engine {
        Engine::Mtgp32 => low ^ high,
        Engine::Mt19937 => low,
        _ => seed,
    }
}

fn seeded(stream: &Stream, options: Options, seed: u64) -> Result<random::Generator> {
    let on = |stream: &Stream| random::Generator::new(stream, options, seed)?.into_curands(stream);
    Ok(match on(stream) {
        // The caller is capturing its stream, so the seeding runs beside the graph, once.
        Err(Error::NotCapturable { .. }) => on(&stream.device().stream()?),
        result => result,
    }?)
}
