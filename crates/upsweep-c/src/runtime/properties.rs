//! A device's memory, attributes and settings.

use upsweep::properties::{BankSize, CachePreference};

use super::device::upsweep_device;
use crate::handle;
use crate::memory::{Text, answer, choice, required};
use crate::status::*;

/// A device's memory, in bytes.
#[repr(C)]
pub struct upsweep_memory {
    /// What the device has.
    total: usize,
    /// What anyone could allocate now.
    free: usize,
    /// What Upsweep holds in this process: buffers, tables and scratch memory.
    live: usize,
    /// The most that it held at once.
    peak: usize,
    /// The most that it may hold, or `SIZE_MAX`.
    limit: usize,
}

/// Reads the device's memory and counters.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_memory(
    device: *const upsweep_device,
    memory: Option<&mut upsweep_memory>,
) -> upsweep_status {
    answer(memory, || {
        let device = &handle::get(device)?.0;
        let (info, usage) = (device.memory()?, device.memory_usage());
        let limit = usage.limit.unwrap_or(usize::MAX);
        Ok(upsweep_memory {
            total: info.total,
            free: info.free,
            live: usage.live,
            peak: usage.peak,
            limit,
        })
    })
}

/// Lowers the peak to what is held now.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_reset_peak_memory(
    device: *const upsweep_device,
) -> upsweep_status {
    guard(|| handle::get(device).map(|device| device.0.reset_peak_memory()))
}

/// Makes an allocation that would pass `bytes` fail. `SIZE_MAX` lifts the limit.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_set_memory_limit(
    device: *const upsweep_device,
    bytes: usize,
) -> upsweep_status {
    let limit = Some(bytes).filter(|&bytes| bytes != usize::MAX);
    guard(|| handle::get(device).map(|device| device.0.set_memory_limit(limit)))
}

/// The priorities that streams can have. Lower numbers are more urgent.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_stream_priorities(
    device: *const upsweep_device,
    most_urgent: Option<&mut i32>,
    least_urgent: Option<&mut i32>,
) -> upsweep_status {
    answer(most_urgent, || {
        let priorities = handle::get(device)?.0.stream_priorities()?;
        *required("least_urgent", least_urgent)? = *priorities.end();
        Ok(*priorities.start())
    })
}

/// Reads an attribute of a GPU, such as "multiprocessors" or "capability-major". The error for an
/// unknown name lists them all.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_attribute(
    device: *const upsweep_device,
    name: Text,
    value: Option<&mut i32>,
) -> upsweep_status {
    answer(value, || Ok(handle::get(device)?.0.attribute(name.get("name")?.parse()?)?))
}

/// Reads a limit: "stack-bytes", "printf-bytes", "heap-bytes", "sync-depth", "pending-launches",
/// "l2-fetch-bytes" or "persisting-l2-bytes".
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_limit(
    device: *const upsweep_device,
    name: Text,
    value: Option<&mut usize>,
) -> upsweep_status {
    answer(value, || Ok(handle::get(device)?.0.limit(name.get("name")?.parse()?)?))
}

/// Sets a limit, which the driver may round or clamp.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_set_limit(
    device: *const upsweep_device,
    name: Text,
    value: usize,
) -> upsweep_status {
    guard(|| Ok(handle::get(device)?.0.set_limit(name.get("name")?.parse()?, value).map(drop)?))
}

/// How a GPU divides its on-chip memory: a hint. The numbers are the driver's.
pub type upsweep_cache_preference = u32;
/// No preference.
pub const UPSWEEP_PREFER_NONE: upsweep_cache_preference = 0;
/// More shared memory.
pub const UPSWEEP_PREFER_SHARED: upsweep_cache_preference = 1;
/// More first-level cache.
pub const UPSWEEP_PREFER_L1: upsweep_cache_preference = 2;
/// As much of each.
pub const UPSWEEP_PREFER_EQUAL: upsweep_cache_preference = 3;

pub(super) fn cache_preference(preference: upsweep_cache_preference) -> Result<CachePreference> {
    let preferences = [
        (UPSWEEP_PREFER_NONE, CachePreference::None),
        (UPSWEEP_PREFER_SHARED, CachePreference::Shared),
        (UPSWEEP_PREFER_L1, CachePreference::L1),
        (UPSWEEP_PREFER_EQUAL, CachePreference::Equal),
    ];
    choice("preference", preference, &preferences)
}

/// The preference for kernels that state none of their own.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_cache_preference(
    device: *const upsweep_device,
    preference: Option<&mut upsweep_cache_preference>,
) -> upsweep_status {
    answer(preference, || Ok(handle::get(device)?.0.cache_preference()? as u32))
}

/// Sets that preference.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_set_cache_preference(
    device: *const upsweep_device,
    preference: upsweep_cache_preference,
) -> upsweep_status {
    guard(|| Ok(handle::get(device)?.0.set_cache_preference(cache_preference(preference)?)?))
}

/// The width of shared memory's banks. The numbers are the driver's.
pub type upsweep_bank_size = u32;
/// The card's own.
pub const UPSWEEP_BANK_DEFAULT: upsweep_bank_size = 0;
/// Four bytes, which is what every supported card has.
pub const UPSWEEP_BANK_FOUR_BYTES: upsweep_bank_size = 1;
/// Eight bytes.
pub const UPSWEEP_BANK_EIGHT_BYTES: upsweep_bank_size = 2;

/// The width in effect.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_bank_size(
    device: *const upsweep_device,
    size: Option<&mut upsweep_bank_size>,
) -> upsweep_status {
    answer(size, || Ok(handle::get(device)?.0.bank_size()? as u32))
}

/// Asks for a width, which no supported card can change.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_set_bank_size(
    device: *const upsweep_device,
    size: upsweep_bank_size,
) -> upsweep_status {
    let sizes = [
        (UPSWEEP_BANK_DEFAULT, BankSize::Default),
        (UPSWEEP_BANK_FOUR_BYTES, BankSize::FourBytes),
        (UPSWEEP_BANK_EIGHT_BYTES, BankSize::EightBytes),
    ];
    guard(|| Ok(handle::get(device)?.0.set_bank_size(choice("size", size, &sizes)?).map(drop)?))
}

/// Whether this GPU could reach the memory of `peer` without the host.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_can_access_peer(
    device: *const upsweep_device,
    peer: *const upsweep_device,
    can: Option<&mut u32>,
) -> upsweep_status {
    answer(can, || Ok(handle::get(device)?.0.can_access_peer(&handle::get(peer)?.0)?.into()))
}

/// Lets this GPU reach the memory of `peer`, or with 0 stops that. Copies work either way.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_set_peer_access(
    device: *const upsweep_device,
    peer: *const upsweep_device,
    enabled: u32,
) -> upsweep_status {
    guard(|| Ok(handle::get(device)?.0.set_peer_access(&handle::get(peer)?.0, enabled != 0)?))
}
