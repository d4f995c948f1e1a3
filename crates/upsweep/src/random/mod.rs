//! Random numbers: cuRAND's streams, with the same bits on every device.
//!
//! ```
//! use upsweep::Device;
//! use upsweep::random::{Engine, Generator, Normal, Uniform};
//!
//! let stream = Device::best().stream()?;
//! let mut generator = Generator::new(&stream, Engine::Xorwow, 1234)?;
//!
//! // What `curandGenerateUniform` gives for this seed.
//! let mut first = [0f32; 1];
//! generator.fill(&stream, &mut first, Uniform::OpenClosed)?;
//! assert_eq!(first, [0.14546764]);
//!
//! // Each fill goes on where the last one stopped. On a buffer it only queues its work.
//! let mut heights = stream.zeros::<f64>(1 << 20)?;
//! generator.fill(&stream, &mut heights, Normal::new(170.0, 8.0))?;
//! let mut dice = [0u32; 5];
//! generator.fill(&stream, &mut dice, 1..=6)?;
//! # Ok::<(), upsweep::Error>(())
//! ```
//!
//! # Results
//!
//! Every value has the same bits on every device, thread count, instruction set, alignment and
//! release. From the same seed, ordering and offset, and through any sequence of fills that cuRAND
//! accepts, words and uniforms equal cuRAND's. Standard normals and log-normals agree with it
//! within 4e-6 (`f32`) and 1e-14 (`f64`), as difference / max(1, |value|), and Poisson values are
//! equal but for rare ties.
//!
//! Two fills of one type give what one longer fill would, with two exceptions. A quasi-random fill
//! is laid out by dimension. XORWOW and MRG32k3a make normals in pairs, and drop the last value of
//! a fill of odd length.
//!
//! Philox makes values in groups of four. If a fill stops within a group and the next has another
//! distribution or type, the rest of the group may reuse bits that the first fill used, as in
//! cuRAND. Lengths that are multiples of four avoid that.
//!
//! None of these generators is fit for cryptography.

pub(crate) mod cuda;
mod distribution;
mod generator;
mod job;
mod lanes;
mod md5;
mod mt19937;
mod mtgp32;
mod options;
mod philox;
mod sampler;
mod saved;
mod sobol;
#[cfg(test)]
mod tests;

pub use distribution::{Bits, Distribution, LogNormal, Normal, Poisson, PoissonMethod, Uniform};
pub use generator::Generator;
pub use md5::cudpp_md5;
pub use options::{Engine, Options, Ordering};
pub use philox::PhiloxRng;
pub use rand_core;
