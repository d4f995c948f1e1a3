//! Fast copies to and from ordinary host memory.
//!
//! Copy engines reach only pinned memory, and the driver's own detour through it runs at the speed
//! of one thread's `memcpy`. Here several threads take chunks in turn, each through a *lane* of two
//! pinned slots, filling or draining one while the engine works on the other.

use std::ptr::with_exposed_provenance_mut;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, mpsc};
use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};
use upsweep_cuda::{Event, PinnedMemory, Stream};

use super::Address;
use super::timeline::Timeline;
use crate::backend::cpu::{Simd, finish_streaming, stream_bytes};
use crate::base::{Result, lock};

/// The driver takes as long to queue and to report a copy as to make one of half a megabyte.
const CHUNK_BYTES: usize = 2 << 20;
const MOST_LANES: usize = 8;
/// With less than this to a lane, its thread costs more than it saves.
const LEAST_LANE_BYTES: usize = 2 * CHUNK_BYTES;

/// The threads that help a copy each way. They stay, since a call in chunks would otherwise spend
/// much of its time starting them. They are not rayon's usual ones, whose other tasks might want the
/// caller's locks.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let builder = ThreadPoolBuilder::new().thread_name(|_| "upsweep-staging".into());
    builder.num_threads(cores.min(2 * MOST_LANES)).build().ok()
});

#[derive(Clone, Copy)]
pub(super) enum Direction {
    ToDevice,
    ToHost,
}

/// A device's idle lanes.
#[derive(Default)]
pub(super) struct Staging {
    idle: Mutex<Vec<Lane>>,
}

/// Bytes to copy.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub from: Address,
    pub to: Address,
    pub bytes: usize,
}

impl Stretch {
    fn chunks(self) -> impl Iterator<Item = Self> {
        (0..self.bytes).step_by(CHUNK_BYTES).map(move |offset| Self {
            from: self.from + offset as Address,
            to: self.to + offset as Address,
            bytes: CHUNK_BYTES.min(self.bytes - offset),
        })
    }
}

/// A copy that several lanes share.
struct Copying {
    timeline: Arc<Timeline>,
    direction: Direction,
    chunks: Vec<Stretch>,
    taken: AtomicUsize,
}

impl Copying {
    /// Takes chunks through `lane` until none is left.
    ///
    /// # Safety
    /// The chunks are valid, and lie on the sides that the direction says.
    unsafe fn help(&self, lane: &Lane) -> upsweep_cuda::Result<()> {
        let stream = &self.timeline.stream;
        let _current = stream.context().enter()?;
        let take = || self.chunks.get(self.taken.fetch_add(1, Ordering::Relaxed)).copied();
        // SAFETY: the caller's contract, and no two lanes take one chunk.
        unsafe {
            match self.direction {
                Direction::ToDevice => lane.upload(stream, std::iter::from_fn(take)),
                Direction::ToHost => lane.download(stream, std::iter::from_fn(take)),
            }
        }
    }
}

impl Staging {
    /// Copies in the order of the timeline's stream. The copy may or may not be over when this returns.
    ///
    /// # Safety
    /// The ranges must stay valid, and free of conflicting use, until the stream is waited for.
    pub unsafe fn copy(
        &self,
        timeline: &Arc<Timeline>,
        direction: Direction,
        stretches: &[Stretch],
    ) -> Result<()> {
        let stream = &timeline.stream;
        let mut lanes = self.take_lanes(stream, stretches.iter().map(|it| it.bytes).sum());
        let Some(own) = lanes.pop() else {
            // SAFETY: both ranges last until the stream is waited for.
            let copy = |it: &Stretch| unsafe { stream.copy(it.from, it.to, it.bytes) };
            return Ok(stretches.iter().try_for_each(copy)?);
        };
        let chunks = stretches.iter().flat_map(|it| it.chunks()).collect();
        let copying =
            Arc::new(Copying { timeline: timeline.clone(), direction, chunks, taken: 0.into() });
        let (sender, outcomes) = mpsc::channel();
        for (lane, helpers) in lanes.into_iter().zip(HELPERS.iter().cycle()) {
            let (copying, sender) = (copying.clone(), sender.clone());
            helpers.spawn(move || {
                // SAFETY: the ranges are the caller's, and it waits below until every sender is gone.
                let outcome = unsafe { copying.help(&lane) };
                drop(copying);
                let _ = sender.send((outcome, lane));
            });
        }
        drop(sender);
        // SAFETY: the ranges are the caller's.
        let own = (unsafe { copying.help(&own) }, own);
        let (outcomes, mut lanes): (Vec<_>, Vec<_>) = outcomes.into_iter().chain([own]).unzip();
        // The engines must be done with the slots before anyone else gets them.
        let drained = stream.synchronize();
        lock(&self.idle).append(&mut lanes);
        Ok(outcomes.into_iter().fold(drained, |all, outcome| outcome.and(all))?)
    }

    /// The lanes for a copy of `bytes`: none if it is small, and fewer if memory cannot be pinned.
    fn take_lanes(&self, stream: &Stream, bytes: usize) -> Vec<Lane> {
        if bytes < 2 * LEAST_LANE_BYTES {
            return Vec::new();
        }
        let threads = HELPERS.as_ref().map_or(1, ThreadPool::current_num_threads);
        let count = (bytes / LEAST_LANE_BYTES).min(threads).min(MOST_LANES);
        let take = |_| lock(&self.idle).pop().or_else(|| Lane::new(stream).ok());
        (0..count).map_while(take).collect()
    }
}

struct Lane {
    slots: PinnedMemory,
    /// For each slot, when the engine is done with it.
    released: [Event; 2],
}

impl Lane {
    fn new(stream: &Stream) -> upsweep_cuda::Result<Self> {
        let context = stream.context();
        let slots = PinnedMemory::new(context, 2 * CHUNK_BYTES)?;
        Ok(Self { slots, released: [Event::new(context)?, Event::new(context)?] })
    }

    fn slot(&self, turn: usize) -> (*mut u8, &Event) {
        (self.slots.as_ptr().wrapping_add(turn % 2 * CHUNK_BYTES), &self.released[turn % 2])
    }

    /// # Safety
    /// Each chunk must go from valid host memory to valid device memory.
    unsafe fn upload(
        &self,
        stream: &Stream,
        chunks: impl Iterator<Item = Stretch>,
    ) -> upsweep_cuda::Result<()> {
        for (turn, Stretch { from, to, bytes }) in chunks.enumerate() {
            let (slot, released) = self.slot(turn);
            released.synchronize()?;
            // SAFETY: the slot is free and holds a chunk; the caller vouches for the other ends.
            unsafe {
                slot.copy_from_nonoverlapping(with_exposed_provenance_mut(from as usize), bytes);
                stream.copy(slot as Address, to, bytes)?;
            }
            stream.record(released)?;
        }
        Ok(())
    }

    /// # Safety
    /// Each chunk must go from valid device memory to valid host memory.
    unsafe fn download(
        &self,
        stream: &Stream,
        chunks: impl Iterator<Item = Stretch>,
    ) -> upsweep_cuda::Result<()> {
        let mut in_flight = None;
        for next in chunks.enumerate().map(Some).chain([None]) {
            if let Some((turn, Stretch { from, bytes, .. })) = next {
                let (slot, released) = self.slot(turn);
                // SAFETY: the slot was drained a turn ago; the caller vouches for the source.
                unsafe { stream.copy(from, slot as Address, bytes) }?;
                stream.record(released)?;
            }
            if let Some((turn, Stretch { to, bytes, .. })) = std::mem::replace(&mut in_flight, next)
            {
                let (slot, released) = self.slot(turn);
                released.synchronize()?;
                // SAFETY: the slot is filled; the caller vouches for the destination.
                unsafe { copy_past_cache(slot, with_exposed_provenance_mut(to as usize), bytes) };
            }
        }
        Ok(())
    }
}

/// Memory's bandwidth limits copies in both directions at once, and this does not first read `to`.
///
/// # Safety
/// Both have so many bytes, and do not overlap.
unsafe fn copy_past_cache(from: *const u8, to: *mut u8, bytes: usize) {
    // SAFETY: the caller's contract, and the stores are finished below.
    unsafe { stream_bytes(Simd::Portable, from, to, bytes) };
    finish_streaming();
}
