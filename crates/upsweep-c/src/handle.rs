//! Handles. One is a number that is never used twice, dressed as a pointer, so a stale or wrong one
//! is found out. A call holds the objects that it uses, so a racing destroy cannot harm it.

use std::any::Any;
use std::collections::BTreeMap;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, TryLockError, TryLockResult};

use upsweep_cuda::fork;

use crate::memory::required;
use crate::status::*;

type Objects = BTreeMap<usize, Arc<dyn Any + Send + Sync>>;

static OBJECTS: RwLock<Objects> = RwLock::new(BTreeMap::new());
static NEXT: AtomicUsize = AtomicUsize::new(0x1000);

fn change_objects<T>(change: impl FnOnce(&mut Objects) -> T) -> T {
    let _fork = fork::postpone();
    change(&mut OBJECTS.write().unwrap_or_else(PoisonError::into_inner))
}

/// What a handle stands for.
pub(crate) trait Object: Any + Send + Sync {
    /// Its name in messages.
    const KIND: &str;
}

/// Makes an object, and writes its handle, or null if that fails.
pub(crate) fn create<T: Object>(
    handle: Option<&mut *mut T>,
    make: impl FnOnce() -> Result<T>,
) -> upsweep_status {
    guard(|| {
        let handle = required("the place for the handle", handle)?;
        *handle = ptr::null_mut();
        *handle = register(make()?);
        Ok(())
    })
}

pub(crate) fn register<T: Object>(object: T) -> *mut T {
    // Steps of 16, for languages that expect pointers to be aligned.
    let number = NEXT.fetch_add(16, Ordering::Relaxed);
    change_objects(|objects| objects.insert(number, Arc::new(object)));
    ptr::without_provenance_mut(number)
}

pub(crate) fn get<T: Object>(handle: *const T) -> Result<Arc<T>> {
    let object = {
        let _fork = fork::postpone();
        OBJECTS.read().unwrap_or_else(PoisonError::into_inner).get(&handle.addr()).cloned()
    };
    object.and_then(|object| object.downcast().ok()).ok_or_else(|| {
        let problem = if handle.is_null() { "is null" } else { "is destroyed, or is none" };
        Failure::new(UPSWEEP_ERROR_INVALID_HANDLE, format!("the {} {problem}", T::KIND))
    })
}

pub(crate) fn destroy<T: Object>(handle: *mut T) -> upsweep_status {
    guard(|| {
        if !handle.is_null() {
            // Held until the lock is free again: dropping it may wait, or call the user.
            let _object = get(handle)?;
            change_objects(|objects| objects.remove(&handle.addr()));
        }
        Ok(())
    })
}

/// Destroys the handle and gives its object, unless a call is using it.
pub(crate) fn take<T: Object>(handle: *mut T) -> Result<T> {
    let object = get(handle)?;
    change_objects(|objects| {
        let was_present = objects.remove(&handle.addr()).is_some();
        Arc::try_unwrap(object).map_err(|object| {
            if was_present {
                objects.insert(handle.addr(), object);
            }
            in_use::<T>()
        })
    })
}

/// The state of an object that one call at a time may use. Waiting instead could deadlock a host
/// function that calls back.
pub(crate) fn exclusive<T: Object, S>(state: &Mutex<S>) -> Result<MutexGuard<'_, S>> {
    locked::<T, _>(state.try_lock())
}

/// The guard of a try to lock an object's state.
pub(crate) fn locked<T: Object, G>(attempt: TryLockResult<G>) -> Result<G> {
    match attempt {
        Ok(state) => Ok(state),
        Err(TryLockError::Poisoned(state)) => Ok(state.into_inner()),
        Err(TryLockError::WouldBlock) => Err(in_use::<T>()),
    }
}

fn in_use<T: Object>() -> Failure {
    Failure::new(UPSWEEP_ERROR_IN_USE, format!("the {} is in use by another call", T::KIND))
}
