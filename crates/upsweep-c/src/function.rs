//! The user's functions: over items, and on the host in a stream's order.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use upsweep::dynamic::Function;
use upsweep::dynamic::expr::AnyFunc;
use upsweep::{Custom, Stream};

use crate::handle::{self, Object};
use crate::memory::{Text, list};
use crate::status::*;

const MOST_PARAMETER_BYTES: usize = 128;

/// Tells the caller that Upsweep is done with a `context`. It is called once, on any thread, even if
/// the call that was given the context fails.
pub type upsweep_release = Option<unsafe extern "C" fn(context: *mut c_void)>;

/// Computes `*result` of the item `*a`, and for two operands `*b`. An operator writes an item, a
/// predicate or comparison one byte that is not zero for "true", and a bucket function a `uint32_t`.
/// Many threads call it at once.
pub type upsweep_item_callback = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        a: *const c_void,
        b: *const c_void,
        result: *mut c_void,
    ),
>;

/// Host code that runs in a stream's order. `items` is the first of the array that came with it, or
/// NULL. On a GPU it runs on a thread of the driver's, where it may not use or wait for a GPU.
pub type upsweep_host_callback =
    Option<unsafe extern "C" fn(context: *mut c_void, items: *mut c_void)>;

/// The caller's pointer, until it is released.
pub(crate) struct Context {
    pointer: *mut c_void,
    release: upsweep_release,
}

// SAFETY: the header says that callbacks run on any thread.
unsafe impl Send for Context {}
// SAFETY: the header says that many threads call one at once.
unsafe impl Sync for Context {}

impl Context {
    pub(crate) fn new(pointer: *mut c_void, release: upsweep_release) -> Self {
        Self { pointer, release }
    }

    /// The closure of a host function, which takes the address of its items.
    pub(crate) fn host_function(
        self,
        callback: upsweep_host_callback,
    ) -> Result<impl Fn(*mut c_void) + Send + 'static> {
        let callback = crate::memory::required("the callback", callback)?;
        Ok(move |items| {
            let context = &self;
            // SAFETY: the caller gave the callback for this context, which is not yet released.
            unsafe { callback(context.pointer, items) }
        })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the caller gave it for this pointer, and it is called once.
            unsafe { release(self.pointer) }
        }
    }
}

/// An operator, predicate, comparison, bucket function or map: an expression, or else C for the CPU and
/// CUDA C++ for a GPU.
pub struct upsweep_function(pub(crate) Body);

pub(crate) enum Body {
    Expression(AnyFunc),
    Written(Arc<Written>),
}

pub(crate) struct Written {
    callback: upsweep_item_callback,
    context: Context,
    snippet: Option<(Arc<str>, Vec<u8>)>,
}

impl Object for upsweep_function {
    const KIND: &str = "function";
}

/// Makes a function of a `callback`, a `snippet`, or both. What runs it needs the one for its device.
///
/// The snippet is CUDA C++ without `__device__` marks or includes, and needs NVRTC. It defines a
/// type `Item`, and a struct `Function` with a `const` call operator; for a map also the type
/// `Output`, and `Other` if there is a second array. The struct's fields are `parameters`, of up to
/// 128 bytes, which are copied; other values compile nothing new. The snippet must return for every
/// item, and touch no memory but its arguments and fields.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_function_create(
    callback: upsweep_item_callback,
    context: *mut c_void,
    release: upsweep_release,
    snippet: Text,
    parameters: *const c_void,
    parameter_bytes: usize,
    function: Option<&mut *mut upsweep_function>,
) -> upsweep_status {
    let context = Context::new(context, release);
    handle::create(function, || {
        if parameter_bytes > MOST_PARAMETER_BYTES {
            let problem =
                format!("have {parameter_bytes} bytes; the most is {MOST_PARAMETER_BYTES}");
            return Err(Failure::invalid("parameters", problem));
        }
        // SAFETY: the caller gives so many bytes.
        let parameters = unsafe { list("parameters", parameters.cast::<u8>(), parameter_bytes) }?;
        let snippet = match snippet.is_null() {
            true if callback.is_none() => {
                return Err(Failure::invalid("the function", "needs a callback or a snippet"));
            }
            true => None,
            false => Some((snippet.get("snippet")?.into(), parameters.to_vec())),
        };
        Ok(upsweep_function(Body::Written(Arc::new(Written { callback, context, snippet }))))
    })
}

/// Destroys the handle. Graphs that use the function keep it.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_function_destroy(function: *mut upsweep_function) -> upsweep_status {
    handle::destroy(function)
}

/// The function of a handle, which must be an expression.
pub(crate) fn expression(function: *const upsweep_function) -> Result<AnyFunc> {
    match &handle::get(function)?.0 {
        Body::Expression(expression) => Ok(expression.clone()),
        Body::Written(_) => {
            Err(Failure::invalid("the function", "must be an expression to be fused"))
        }
    }
}

/// A handle's function, for the length of one call. `F` is the closure that calls C.
pub(crate) enum Runnable<F> {
    Expression(AnyFunc),
    Written(Custom<F>),
}

pub(crate) trait OverBytes: Fn(&[u8], &[u8], &mut [u8]) + Send + Sync + 'static {}

impl<F: Fn(&[u8], &[u8], &mut [u8]) + Send + Sync + 'static> OverBytes for F {}

impl<F: OverBytes> Runnable<F> {
    pub(crate) fn view(&self) -> Function<'_> {
        match self {
            Self::Expression(expression) => expression.into(),
            Self::Written(custom) => Function::new(custom),
        }
    }
}

/// The function of a handle, if `stream` can run it.
pub(crate) fn custom(
    stream: &Stream,
    function: *const upsweep_function,
) -> Result<Runnable<impl OverBytes + use<>>> {
    let function = match &handle::get(function)?.0 {
        Body::Expression(expression) => return Ok(Runnable::Expression(expression.clone())),
        Body::Written(written) => written.clone(),
    };
    let lacking =
        |what| Failure::new(UPSWEEP_ERROR_UNSUPPORTED, format!("a function without {what}"));
    match stream.device().cuda_ordinal() {
        None if function.callback.is_none() => {
            Err(lacking("a callback is not supported on the CPU"))
        }
        Some(_) if function.snippet.is_none() => {
            Err(lacking("a snippet is not supported on a GPU"))
        }
        _ => Ok(()),
    }?;
    let kept = function.clone();
    let custom = Custom::new(move |a: &[u8], b: &[u8], result: &mut [u8]| {
        let b = if b.is_empty() { ptr::null() } else { b.as_ptr().cast() };
        if let Some(callback) = kept.callback {
            // SAFETY: the caller of the algorithm vouches that the callback suits its arrays.
            unsafe {
                callback(kept.context.pointer, a.as_ptr().cast(), b, result.as_mut_ptr().cast())
            }
        }
    });
    Ok(Runnable::Written(match &function.snippet {
        // SAFETY: the caller of `upsweep_function_create` vouches for the snippet.
        Some((source, parameters)) => unsafe { custom.with_cuda_bytes(source.clone(), parameters) },
        None => custom,
    }))
}
