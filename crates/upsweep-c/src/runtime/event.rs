//! Events.

use upsweep::Event;

use crate::call::on_stream;
use crate::handle::{self, Object};
use crate::memory::answer;
use crate::objects::upsweep_stream;
use crate::status::*;

/// A point in a stream.
pub struct upsweep_event(Event);

impl Object for upsweep_event {
    const KIND: &str = "event";
}

/// An event that happens when the work queued so far has run.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_event_create(
    stream: *const upsweep_stream,
    event: Option<&mut *mut upsweep_event>,
) -> upsweep_status {
    handle::create(event, || Ok(upsweep_event(handle::get(stream)?.get().event()?)))
}

/// Holds the stream's later work back until `event`, of any device, has happened.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_stream_wait_for(
    stream: *const upsweep_stream,
    event: *const upsweep_event,
) -> upsweep_status {
    on_stream(stream, |stream, _| Ok(stream.wait_for(&handle::get(event)?.0)?))
}

/// Whether it has happened.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_event_is_done(
    event: *const upsweep_event,
    is_done: Option<&mut u32>,
) -> upsweep_status {
    answer(is_done, || Ok(handle::get(event)?.0.is_done()?.into()))
}

/// Waits until it has happened.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_event_synchronize(event: *const upsweep_event) -> upsweep_status {
    guard(|| Ok(handle::get(event)?.0.synchronize()?))
}

/// Waits for two events of one device, and gives the time between them, or 0 if `later` came first.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_event_elapsed(
    earlier: *const upsweep_event,
    later: *const upsweep_event,
    nanoseconds: Option<&mut u64>,
) -> upsweep_status {
    answer(nanoseconds, || {
        Ok(handle::get(later)?.0.since(&handle::get(earlier)?.0)?.as_nanos() as u64)
    })
}

/// Destroys the event.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_event_destroy(event: *mut upsweep_event) -> upsweep_status {
    handle::destroy(event)
}
