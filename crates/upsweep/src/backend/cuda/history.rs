//! The work that streams have queued on one allocation.

use std::mem::ManuallyDrop;
use std::sync::{Arc, LazyLock, mpsc};
use std::thread;

use smallvec::SmallVec;
use upsweep_cuda::{Event, Lender};

use super::timeline::Timeline;
use super::{CudaStream, DeviceMemory};
use crate::base::Result;

#[derive(Default)]
pub(crate) struct History {
    /// The latest last.
    users: SmallVec<[User; 1]>,
    /// Whether each use gets an event at once. The host then waits for no later work than that,
    /// so it can fill one pinned buffer while another is being copied.
    marks_each_use: bool,
}

struct User {
    timeline: Arc<Timeline>,
    last_use: u64,
    /// 0 if the stream has only read.
    last_write: u64,
    mark: Option<Arc<Event>>,
}

impl User {
    /// The last call that a new use conflicts with, or 0.
    fn conflict(&self, writes: bool) -> u64 {
        if writes { self.last_use } else { self.last_write }
    }
}

impl History {
    /// The history of memory that the work queued on `stream` so far may write.
    pub fn starting_on(stream: &CudaStream) -> Self {
        let mut history = Self::default();
        history.record(&stream.timeline, stream.timeline.advance(), true);
        history
    }

    pub fn of_pinned_memory() -> Self {
        Self { users: SmallVec::new(), marks_each_use: true }
    }

    /// Makes `timeline` wait for the work that its next call conflicts with.
    #[inline]
    pub fn hold_back(&self, timeline: &Arc<Timeline>, writes: bool) -> Result<()> {
        self.users
            .iter()
            .try_for_each(|user| timeline.wait_for(&user.timeline, user.conflict(writes)))
    }

    /// What the host must wait for before a use, apart from the work on `except`.
    pub fn conflicts(
        &self,
        writes: bool,
        except: Option<&Arc<Timeline>>,
    ) -> Result<Vec<Arc<Event>>> {
        let matters = |user: &&User| {
            user.conflict(writes) != 0
                && !except.is_some_and(|other| Arc::ptr_eq(other, &user.timeline))
        };
        let event = |user: &User| match &user.mark {
            Some(mark) => Ok(mark.clone()),
            None => Ok(user.timeline.fence_after(user.conflict(writes))?.0),
        };
        self.users.iter().filter(matters).map(event).collect()
    }

    /// Drops `used` when all recorded work has run, and waits for that. If it cannot wait, the
    /// work may still be running, so `used` is leaked.
    pub fn drop_after_all<T>(&self, used: T) {
        let wait = |events: Vec<Arc<Event>>| {
            Ok(events.iter().try_for_each(|event| event.synchronize())?)
        };
        if self.conflicts(true, None).and_then(wait).is_err() {
            std::mem::forget(used);
        }
    }

    /// Drops `owner` when all recorded work has run, without waiting: now if that is so already, and
    /// otherwise on a thread that serves all such owners in turn. If it cannot tell, `owner` is leaked.
    pub fn release_later(&self, owner: Lender) {
        type Release = (Vec<Arc<Event>>, ManuallyDrop<Lender>);
        fn release((events, owner): Release) {
            if events.iter().all(|event| event.synchronize().is_ok()) {
                drop(ManuallyDrop::into_inner(owner));
            }
        }
        static RELEASES: LazyLock<mpsc::Sender<Release>> = LazyLock::new(|| {
            let (sender, receiver) = mpsc::channel();
            // Without the thread, sending fails.
            let _ = thread::Builder::new().spawn(move || receiver.into_iter().for_each(release));
            sender
        });

        let owner = ManuallyDrop::new(owner);
        let Ok(events) = self.conflicts(true, None) else { return };
        if events.iter().all(|event| matches!(event.is_done(), Ok(true))) {
            drop(ManuallyDrop::into_inner(owner));
        } else if let Err(mpsc::SendError(unsent)) = RELEASES.send((events, owner)) {
            release(unsent);
        }
    }

    /// Notes that call number `sequence` of `timeline`, its latest, uses the memory.
    #[inline]
    pub fn record(&mut self, timeline: &Arc<Timeline>, sequence: u64, writes: bool) {
        if !self.users.last().is_some_and(|user| Arc::ptr_eq(&user.timeline, timeline)) {
            self.make_latest(timeline);
        }
        let Some(user) = self.users.last_mut() else { return };
        user.last_use = sequence;
        if writes {
            user.last_write = sequence;
        }
        if self.marks_each_use {
            let stream = &timeline.stream;
            let mark = user.mark.take().or_else(|| Event::new(stream.context()).ok().map(Arc::new));
            user.mark = mark.filter(|mark| stream.record(mark).is_ok());
        }
    }

    fn make_latest(&mut self, timeline: &Arc<Timeline>) {
        let user = match self.users.iter().position(|user| Arc::ptr_eq(&user.timeline, timeline)) {
            Some(index) => self.users.remove(index),
            None => {
                // Without this, short-lived streams would pile up here.
                self.users.retain(|user| !user.timeline.has_run(user.last_use));
                User { timeline: timeline.clone(), last_use: 0, last_write: 0, mark: None }
            }
        };
        self.users.push(user);
    }

    /// Queues the free of `memory` behind all recorded work, or leaks it if that cannot be done.
    pub fn free(&self, mut memory: DeviceMemory) {
        // The pool can reuse memory at once on the stream that freed it, so the latest user is best.
        let context = &memory.device.context;
        let can_free = |timeline: &&Arc<Timeline>| {
            let stream = &timeline.stream;
            !stream.is_borrowed()
                && Arc::ptr_eq(stream.context(), context)
                && matches!(timeline.is_captured(), Ok(false))
        };
        let latest = self.users.last().map(|user| &user.timeline).filter(can_free).cloned();
        match latest.map_or_else(|| Timeline::private(context), Ok) {
            Ok(timeline) if self.hold_back(&timeline, true).is_ok() => memory.timeline = timeline,
            _ => std::mem::forget(memory),
        }
    }
}
