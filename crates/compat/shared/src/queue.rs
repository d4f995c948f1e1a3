//! The stream of a plan or a generator, which holds its scratch memory from call to call.

use std::ptr::with_exposed_provenance_mut;
use std::thread::{self, ThreadId};

use upsweep::{Device, Stream};

use crate::failure::Result;
use crate::place::Tied;

/// A `cudaStream_t`. Zero is the default stream.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct RawStream(pub usize);

impl RawStream {
    /// `cudaStreamPerThread`, which names another stream on each thread.
    const PER_THREAD: Self = Self(2);
}

/// The stream of the last call, for the next to reuse.
#[derive(Default)]
pub struct Queue {
    stream: Option<Tied<Stream>>,
    name: (RawStream, Option<ThreadId>),
}

impl Queue {
    /// A stream of `device`, which on a GPU queues its work on `raw`.
    ///
    /// # Safety
    /// On a GPU, `raw` must be a stream that lives while the result is used.
    pub unsafe fn stream(&mut self, device: &Device, raw: RawStream) -> Result<&Stream> {
        let name = (raw, (raw == RawStream::PER_THREAD).then(|| thread::current().id()));
        let fits = |kept: &Tied<Stream>| self.name == name && kept.live_device() == Some(device);
        let stream = match self.stream.take().filter(fits) {
            Some(kept) => kept,
            None if device.cuda_ordinal().is_none() => Tied::new(device, device.stream()?),
            None => {
                let raw = with_exposed_provenance_mut(raw.0);
                // SAFETY: `raw` is a live stream of the device, and another thread's `name` differs where it must.
                Tied::new(device, unsafe { device.stream_from_raw(raw) }?)
            }
        };
        self.name = name;
        Ok(self.stream.insert(stream))
    }
}
