//! Upsweep's C API. `cargo xtask header` makes `include/upsweep.h` of the public items here, so
//! their names and documentation are written for C.
//!
//! Only C can make a value of a `#[repr(C)]` struct here. That its pointers keep the header's rules
//! is thus an invariant of the type, which its safe methods rely on.

#![allow(non_camel_case_types)]
// The contract is the same for every function, and stands once, in `cbindgen.toml`.
#![allow(clippy::missing_safety_doc)]

mod algorithms;
mod array;
mod call;
mod expr;
mod function;
mod fused;
mod handle;
mod memory;
mod objects;
mod options;
mod runtime;
mod status;
mod types;

use std::ffi::c_char;

/// The version of the binary interface, which is also the library's soname number. Later releases
/// add to the interface without changing it.
pub const UPSWEEP_ABI_VERSION: u32 = 1;

/// The `UPSWEEP_ABI_VERSION` of the library that is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_abi_version() -> u32 {
    UPSWEEP_ABI_VERSION
}

/// The release of the library that is loaded, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
