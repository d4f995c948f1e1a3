//! Ordering between streams.
//!
//! A stream numbers the calls queued on it, and an allocation remembers, for each stream, the
//! numbers of the last calls that used and wrote it. An event is recorded only when another stream
//! must wait for one of them, so work that stays on one stream pays for none.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use upsweep_cuda::{Context, Event, Stream};

use super::DeviceMemory;
use crate::Result;
use crate::runtime::lock;

/// A stream and the numbering of its calls. It outlives its `CudaStream` while memory refers to it.
pub(crate) struct Timeline {
    pub stream: Stream,
    /// The number of the last call that is wholly queued. Calls count from 1.
    queued: AtomicU64,
    fence: Mutex<Fence>,
    /// For other streams, the last of their calls that this one has waited for.
    awaited: Mutex<Vec<(Weak<Timeline>, u64)>>,
}

/// An event that happens after call number `covers`.
struct Fence {
    event: Event,
    covers: u64,
}

impl Timeline {
    pub(super) fn new(context: &Arc<Context>) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            stream: Stream::new(context)?,
            queued: AtomicU64::new(0),
            fence: Mutex::new(Fence { event: Event::new(context)?, covers: 0 }),
            awaited: Mutex::default(),
        }))
    }

    /// Numbers the work that was just queued.
    pub fn advance(&self) -> u64 {
        self.queued.fetch_add(1, Ordering::AcqRel) + 1
    }

    /// Holds later work on this stream back until `other` has run its call number `sequence`.
    fn wait_for(self: &Arc<Self>, other: &Arc<Self>, sequence: u64) -> Result<()> {
        if sequence == 0 || Arc::ptr_eq(self, other) {
            return Ok(());
        }
        let is_other = |timeline: &Weak<Self>| timeline.as_ptr() == Arc::as_ptr(other);
        let mut awaited = lock(&self.awaited);
        if awaited.iter().any(|(timeline, reached)| is_other(timeline) && *reached >= sequence) {
            return Ok(());
        }
        let covered = other.with_fence(sequence, |event| Ok(self.stream.wait(event)?))?.1;
        awaited.retain(|(timeline, _)| !is_other(timeline) && timeline.strong_count() > 0);
        awaited.push((Arc::downgrade(other), covered));
        Ok(())
    }

    fn has_run(&self, sequence: u64) -> bool {
        matches!(self.with_fence(sequence, |event| Ok(event.is_done()?)), Ok((true, _)))
    }

    /// Passes `action` an event that happens after call number `sequence`. Also returns the last
    /// call that the event covers.
    fn with_fence<R>(
        &self,
        sequence: u64,
        action: impl FnOnce(&Event) -> Result<R>,
    ) -> Result<(R, u64)> {
        let mut fence = lock(&self.fence);
        if fence.covers < sequence {
            let queued = self.queued.load(Ordering::Acquire);
            self.stream.record(&fence.event)?;
            fence.covers = queued;
        }
        Ok((action(&fence.event)?, fence.covers))
    }
}

/// The work that streams have queued on one allocation, the latest user last.
#[derive(Default)]
pub(crate) struct History {
    users: Vec<User>,
}

struct User {
    timeline: Arc<Timeline>,
    last_use: u64,
    /// 0 if the stream has only read.
    last_write: u64,
}

impl History {
    /// The history of new memory, whose allocation counts as a write.
    pub fn starting_at(memory: &DeviceMemory) -> Self {
        let mut history = Self::default();
        history.record(&memory.timeline, memory.timeline.advance(), true);
        history
    }

    /// Makes `timeline` wait for the work that its next call conflicts with.
    pub fn hold_back(&self, timeline: &Arc<Timeline>, writes: bool) -> Result<()> {
        self.users.iter().try_for_each(|user| {
            timeline.wait_for(&user.timeline, if writes { user.last_use } else { user.last_write })
        })
    }

    /// Notes that call number `sequence` of `timeline` uses the memory.
    pub fn record(&mut self, timeline: &Arc<Timeline>, sequence: u64, writes: bool) {
        let known = self.users.iter().position(|user| Arc::ptr_eq(&user.timeline, timeline));
        let mut user = match known {
            Some(index) => self.users.remove(index),
            None => {
                // Without this, short-lived streams would pile up here.
                self.users.retain(|user| !user.timeline.has_run(user.last_use));
                User { timeline: timeline.clone(), last_use: 0, last_write: 0 }
            }
        };
        user.last_use = sequence;
        if writes {
            user.last_write = sequence;
        }
        self.users.push(user);
    }

    /// Moves the free of `memory` behind all recorded work, on the stream that used it last.
    pub fn defer_free(&self, memory: &mut DeviceMemory) {
        if let Some(latest) = self.users.last() {
            memory.timeline = latest.timeline.clone();
            // A failure means a broken context, in which nothing runs any more.
            let _ = self.hold_back(&memory.timeline, true);
        }
    }
}
