//! Names the shared library, so that programs find it by that name rather than by a path.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcudpp.so");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
