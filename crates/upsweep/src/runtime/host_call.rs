//! The user's host code, run in a stream's order.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{NonNull, with_exposed_provenance_mut};
use std::sync::{Arc, Mutex};

use bytemuck::Pod;

use super::{Job, Operand, Stream, ViewMut};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::{Error, Result, lock};

impl Stream {
    /// Calls `function` on the host when the work queued so far has run, and holds later work back
    /// until it returns.
    ///
    /// On a GPU it runs on a thread of the driver's. There it may drop buffers, but any other use
    /// of a GPU gives [`Error::Unsupported`], and it must not wait for a thread that uses one.
    /// A panic is caught, and the stream's next [`synchronize`](Stream::synchronize) reports it.
    pub fn on_host(&self, function: impl FnMut() + Send + 'static) -> Result<()> {
        self.submit(HostCall::plain(function, &self.faults), [Operand::ABSENT])
    }

    /// [`Stream::on_host`] for a function that reads or writes `items`, which must be part of a
    /// [pinned](Stream::pinned) buffer.
    ///
    /// ```
    /// # let stream = upsweep::Device::best().stream()?;
    /// let mut items = stream.pinned::<u32>(2)?;
    /// stream.on_host_with(&mut items, |items| items[1] = 5)?;
    /// assert_eq!(items.to_vec()?, [0, 5]);
    /// # Ok::<(), upsweep::Error>(())
    /// ```
    pub fn on_host_with<'a, T: Pod>(
        &self,
        items: impl Into<ViewMut<'a, T>>,
        function: impl FnMut(&mut [T]) + Send + 'static,
    ) -> Result<()> {
        let (job, operand) = HostCall::with_items(items.into(), function, &self.faults)?;
        self.submit(job, [operand])
    }
}

/// The first failure of a stream's work that has not been reported yet.
#[derive(Default)]
pub(super) struct Faults(Mutex<Option<Error>>);

impl Faults {
    pub fn take(&self) -> Result<()> {
        lock(&self.0).take().map_or(Ok(()), Err)
    }
}

#[derive(Clone)]
pub(super) struct HostCall(Arc<Shared>);

struct Shared {
    /// Takes the operand's address.
    function: Mutex<Box<dyn FnMut(*mut u8) + Send>>,
    faults: Mutex<Arc<Faults>>,
}

impl HostCall {
    fn new(function: impl FnMut(*mut u8) + Send + 'static, faults: &Arc<Faults>) -> Self {
        Self(Arc::new(Shared {
            function: Mutex::new(Box::new(function)),
            faults: Mutex::new(faults.clone()),
        }))
    }

    pub fn plain(mut function: impl FnMut() + Send + 'static, faults: &Arc<Faults>) -> Self {
        Self::new(move |_| function(), faults)
    }

    pub fn with_items<'a, T: Pod>(
        items: ViewMut<'a, T>,
        mut function: impl FnMut(&mut [T]) + Send + 'static,
        faults: &Arc<Faults>,
    ) -> Result<(Self, Operand<'a>)> {
        if !items.region.owner.is_some_and(|owner| owner.is_on_host()) {
            return Err(Error::invalid("items", "must be part of a pinned buffer"));
        }
        let len = items.len();
        let call = move |start: *mut u8| {
            let start = NonNull::new(start.cast()).unwrap_or(NonNull::dangling());
            // SAFETY: the job runs with its operand, which no other work uses meanwhile.
            function(unsafe { NonNull::slice_from_raw_parts(start, len).as_mut() });
        };
        Ok((Self::new(call, faults), Operand::update("items", items)))
    }

    /// Sends later panics to another stream.
    pub fn report_to(&self, faults: &Arc<Faults>) {
        *lock(&self.0.faults) = faults.clone();
    }

    fn run(&self, operand: *mut u8) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| lock(&self.0.function)(operand))) {
            let error = Error::Panicked { message: panic_message(&*panic).to_owned() };
            lock(&lock(&self.0.faults).0).get_or_insert(error);
            discard(panic);
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        discard(std::mem::replace(&mut *lock(&self.function), Box::new(|_| {})));
    }
}

/// Drops the user's value. A panic must not unwind into the driver even from there.
fn discard<T>(value: T) {
    std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(value))));
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| panic.downcast_ref().copied()).unwrap_or("no message")
}

impl Job<1> for HostCall {
    const NAME: &str = "host function";

    fn run_on_cpu(&self, _: &mut Cpu, [items]: [HostArray; 1]) -> Result<()> {
        self.run(items.address(0));
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [items]: [Address; 1]) -> Result<()> {
        let call = self.clone();
        gpu.call(Box::new(move || call.run(with_exposed_provenance_mut(items as usize))))
    }
}
