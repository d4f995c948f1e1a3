//! Makes `upsweep.h` from the C API's source.

use anyhow::{Result, anyhow, ensure};
use xshell::Shell;

const CRATE: &str = "crates/upsweep-c";
pub const HEADER: &str = "crates/upsweep-c/include/upsweep.h";

pub fn write(shell: &Shell) -> Result<()> {
    Ok(shell.write_file(HEADER, generate(shell)?)?)
}

pub fn check(shell: &Shell) -> Result<()> {
    let is_current = shell.read_file(HEADER)? == generate(shell)?;
    ensure!(is_current, "{HEADER} is out of date; run `cargo xtask header`");
    Ok(())
}

fn generate(shell: &Shell) -> Result<String> {
    let folder = shell.current_dir().join(CRATE);
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml"));
    let builder = cbindgen::Builder::new().with_config(config.map_err(|error| anyhow!(error))?);
    let mut header = Vec::new();
    builder.with_src(folder.join("src/lib.rs")).generate()?.write(&mut header);
    // cbindgen takes the renamed pointer types for plain names.
    Ok(String::from_utf8(header)?
        .replace("const const char * *", "const char *const *")
        .replace("char * ", "char *")
        .replace("options * ", "options *"))
}
