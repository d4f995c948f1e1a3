//! Misuse that must not compile.
//!
//! A view outlives its buffer:
//! ```compile_fail,E0505
//! # let stream = upsweep::Device::cpu().stream().unwrap();
//! let buffer = stream.zeros::<u32>(4).unwrap();
//! let view = buffer.slice(..2).unwrap();
//! drop(buffer);
//! view.to_vec().unwrap();
//! ```
//!
//! A call reads what it writes:
//! ```compile_fail,E0502
//! # let stream = upsweep::Device::cpu().stream().unwrap();
//! let mut buffer = stream.zeros::<u32>(4).unwrap();
//! stream.copy(&buffer, &mut buffer).unwrap();
//! ```
//!
//! A call writes under a guard:
//! ```compile_fail,E0502
//! # let stream = upsweep::Device::cpu().stream().unwrap();
//! let mut buffer = stream.pinned::<u32>(4).unwrap();
//! let guard = buffer.read().unwrap();
//! stream.fill(&mut buffer, 1).unwrap();
//! assert_eq!(guard[0], 0);
//! ```
//!
//! A shared view is written:
//! ```compile_fail,E0277
//! # let stream = upsweep::Device::cpu().stream().unwrap();
//! let buffer = stream.zeros::<u32>(4).unwrap();
//! stream.fill(&buffer, 1u32).unwrap();
//! ```
//!
//! A buffer is used as a slice:
//! ```compile_fail,E0608
//! # let stream = upsweep::Device::cpu().stream().unwrap();
//! let first: u32 = stream.pinned::<u32>(4).unwrap()[0];
//! ```
//!
//! A kernel gets one output twice:
//! ```compile_fail,E0499
//! # let stream = upsweep::Device::cpu().stream().unwrap();
//! let mut buffer = stream.zeros::<u32>(4).unwrap();
//! upsweep::module::Arguments::new().output(&mut buffer).output(&mut buffer);
//! ```
//!
//! A kernel gets a host reference:
//! ```compile_fail,E0277
//! upsweep::module::Arguments::new().value(&1u32);
//! ```
//!
//! A kernel is launched without `unsafe`:
//! ```compile_fail,E0133
//! # use upsweep::module::{Arguments, Function, Launch};
//! fn launch(stream: &upsweep::Stream, function: &Function) {
//!     stream.launch(function, Launch::covering(1, 1), Arguments::new()).unwrap();
//! }
//! ```
//!
//! A host function borrows from its caller:
//! ```compile_fail,E0373
//! # let stream = upsweep::Device::cpu().stream().unwrap();
//! let mut calls = 0;
//! stream.on_host(|| calls += 1).unwrap();
//! ```
//!
//! A buffer drops while it is lent:
//! ```compile_fail,E0505
//! # let stream = upsweep::Device::cpu().stream().unwrap();
//! let buffer = stream.zeros::<u32>(4).unwrap();
//! let loan = stream.lend(&buffer).unwrap();
//! drop(buffer);
//! loan.address();
//! ```
//!
//! A finished capture is used:
//! ```compile_fail,E0382
//! let capture = upsweep::Device::cpu().capture().unwrap();
//! capture.finish();
//! capture.on_host(|| {}).unwrap();
//! ```
