//! Gives the library the soname of NVIDIA's, and each symbol that name as its version, which is what
//! existing programs ask the loader for.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // rustc passes a version script of its own, which no second one may join. Only GNU ld has
        // an option that needs none.
        for argument in ["-fuse-ld=bfd", "-Wl,-soname,libcurand.so.10", "-Wl,--default-symver"] {
            println!("cargo::rustc-cdylib-link-arg={argument}");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
