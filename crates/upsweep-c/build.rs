//! Names the shared library as it is installed. The number is `UPSWEEP_ABI_VERSION`.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libupsweep.so.1");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
