//! The user's own predicates, comparisons and other functions over items.

use std::alloc::Layout;
use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::{NoUninit, Pod};

use crate::backend::cuda::{KernelSpec, Source, Target, embed};
use crate::base::{Error, Result};

/// `Parameters` of `custom.cuh`: the bytes of a snippet's `Function`.
pub(crate) type Parameters = [u64; 16];

/// A function over items, for an algorithm to call: Rust for the CPU, and a CUDA snippet for a GPU.
///
/// It is for what an [expression](crate::expr) cannot say, such as a loop or a struct of mixed types.
///
/// Items are any [`Pod`] type, and are passed by value. The function may be called from any thread
/// and in any order. If it panics, so does the call, and its outputs hold unspecified items.
///
/// ```
/// use upsweep::Custom;
///
/// const BELOW: &str = "
///     using Item = float;
///     struct Function {
///         float limit;
///         bool operator()(Item item) const { return item < limit; }
///     };";
///
/// let limit = 0.5f32;
/// // SAFETY: the snippet reads only its item and its field, which have the Rust types.
/// let below = unsafe { Custom::new(move |item: f32| item < limit).with_cuda(BELOW, limit) };
/// ```
pub struct Custom<F> {
    pub(crate) code: Code,
    closure: PhantomData<fn() -> F>,
}

/// A [`Custom`] without its closure's type.
#[derive(Clone)]
pub(crate) struct Code {
    closure: Arc<dyn Any + Send + Sync>,
    snippet: Option<Snippet>,
}

#[derive(Clone)]
pub(crate) struct Snippet {
    source: Arc<str>,
    pub parameters: Parameters,
    parameter_bytes: usize,
}

impl<F: Send + Sync + 'static> Custom<F> {
    /// A function that runs on the CPU only.
    pub fn new(function: F) -> Self {
        Self { code: Code { closure: Arc::new(function), snippet: None }, closure: PhantomData }
    }

    /// Adds the same function in CUDA C++, without `__device__` marks or includes.
    ///
    /// `source` defines a type `Item`, and a struct `Function` with a `const` call operator. The
    /// struct's fields are `parameters`, of up to 128 bytes, or `()` for none. They reach the
    /// kernel as an argument, so other values compile nothing new. Sizes and alignments are
    /// checked, and a call with a snippet that does not compile gives [`Error::Compile`].
    ///
    /// It may use the names `i8` to `u64`, `f32` and `f64`. `f16` and `bf16` are structs of one `u16 bits`
    /// that convert to `float`, and have no arithmetic of their own. To give one, set its bits.
    ///
    /// # Safety
    /// The snippet must return for every item, and touch no memory but its arguments and fields.
    pub unsafe fn with_cuda<P: NoUninit>(self, source: &str, parameters: P) -> Self {
        const { assert!(size_of::<P>() <= size_of::<Parameters>(), "parameters may have 128 bytes") };
        // SAFETY: both functions ask the same of the snippet, and the parameters fit.
        unsafe { self.with_cuda_bytes(source.into(), bytemuck::bytes_of(&parameters)) }
    }

    /// [`Custom::with_cuda`] for the C API, with at most 128 bytes. Not part of the stable API.
    ///
    /// # Safety
    /// As for that function.
    #[doc(hidden)]
    pub unsafe fn with_cuda_bytes(self, source: Arc<str>, parameters: &[u8]) -> Self {
        let snippet =
            Snippet { source, parameters: [0; 16], parameter_bytes: 0 }.with_parameters(parameters);
        Self { code: Code { snippet: Some(snippet), ..self.code }, ..self }
    }
}

impl<F> Custom<F> {
    /// Compiles the snippet for items of type `T`, and checks their size and that of the parameters. That
    /// needs NVRTC but no GPU, so a test can do it anywhere. It cannot tell whether the snippet agrees
    /// with the closure.
    ///
    /// ```
    /// # use upsweep::{Custom, Error};
    /// let misspelt = "using Item = f16; struct Function { bool operator()(Item x) const { return y > 0; } };";
    /// // SAFETY: the snippet does not compile, so it never runs.
    /// let positive = unsafe { Custom::new(|x: upsweep::f16| x.to_f32() > 0.0).with_cuda(misspelt, ()) };
    /// match positive.check_cuda::<upsweep::f16>() {
    ///     Err(Error::Compile { log, .. }) => assert!(log.contains("\"y\" is undefined")),
    ///     other => assert!(matches!(other, Err(Error::Unavailable { .. })), "NVRTC is missing"),
    /// }
    /// ```
    pub fn check_cuda<T: Pod>(&self) -> Result<()> {
        self.code.snippet()?.check(Layout::new::<T>())
    }
}

impl Code {
    /// One without a snippet, whose inner loops take `value` for its closure.
    pub fn of_value(value: impl Any + Send + Sync) -> Self {
        Self { closure: Arc::new(value), snippet: None }
    }

    pub fn with_snippet(self, snippet: Snippet) -> Self {
        Self { snippet: Some(snippet), ..self }
    }

    pub fn downcast<T: 'static>(&self) -> Option<&T> {
        self.closure.downcast_ref()
    }

    /// For an inner loop, which was compiled for the closure's type.
    #[inline]
    pub fn closure<F: 'static>(&self) -> &F {
        self.downcast().expect("a function's inner loops are made with it")
    }

    pub fn snippet(&self) -> Result<&Snippet> {
        let place = "on a GPU; add one with `Custom::with_cuda`";
        self.snippet
            .as_ref()
            .ok_or(Error::Unsupported { what: "a function without a CUDA snippet", place })
    }
}

impl Snippet {
    /// One without parameters, for compiling ahead.
    pub fn sample(source: &str) -> Self {
        Self { source: source.into(), parameters: [0; 16], parameter_bytes: 0 }
    }

    pub fn with_parameters(mut self, bytes: &[u8]) -> Self {
        bytemuck::bytes_of_mut(&mut self.parameters)[..bytes.len()].copy_from_slice(bytes);
        Self { parameter_bytes: bytes.len(), ..self }
    }

    fn check(&self, item: Layout) -> Result<()> {
        static SOURCE: Source =
            Source::new::<Parameters>(c"check_snippet", embed!["check_snippet.cu"]);
        // What compiles for the oldest supported card compiles for all.
        let spec = KernelSpec::new(&SOURCE, Target::compiled(75), 32);
        self.add_for_layout(item, spec).compile().map(drop)
    }

    /// Lets the kernel of `spec` include `custom.cuh`, for items of this layout.
    pub fn add_for_layout(&self, item: Layout, spec: KernelSpec) -> KernelSpec {
        spec.snippet(self.source.clone())
            .number("ITEM_BYTES", item.size())
            .number("ITEM_ALIGNMENT", item.align())
            .number("PARAMETER_BYTES", self.parameter_bytes)
    }
}

impl<F> Clone for Custom<F> {
    fn clone(&self) -> Self {
        Self { code: self.code.clone(), closure: PhantomData }
    }
}

impl<F> fmt::Debug for Custom<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.code.fmt(formatter)
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let source = self.snippet.as_ref().map(|snippet| &snippet.source);
        formatter.debug_struct("Custom").field("cuda", &source).finish_non_exhaustive()
    }
}
