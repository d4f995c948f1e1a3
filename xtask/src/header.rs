//! Makes `upsweep.h` from the C API's source, and Java's native declarations from that.

use anyhow::{Context, Result, anyhow, bail, ensure};
use xshell::Shell;

const CRATE: &str = "crates/upsweep-c";
pub const HEADER: &str = "crates/upsweep-c/include/upsweep.h";
const JAVA_API: &str = "java/upsweep/src/main/java/org/upsweep/Api.java";

const JAVA_OPENING: &str = r#"// Made by `cargo xtask header` from upsweep.h.
package org.upsweep;

import com.sun.jna.Native;

/** Every pointer is a {@code long}, so that JNA converts nothing; {@link Call} lays out the rest. */
final class Api {
  static {
    Native.register("libupsweep.so.1");
  }

  private Api() {}

"#;

pub fn write(shell: &Shell) -> Result<()> {
    files(shell)?.into_iter().try_for_each(|(path, text)| Ok(shell.write_file(path, text)?))
}

pub fn check(shell: &Shell) -> Result<()> {
    for (path, text) in files(shell)? {
        ensure!(shell.read_file(path)? == text, "{path} is out of date; run `cargo xtask header`");
    }
    Ok(())
}

fn files(shell: &Shell) -> Result<[(&'static str, String); 2]> {
    let header = generate(shell)?;
    Ok([(JAVA_API, java_api(&header)?), (HEADER, header)])
}

fn java_api(header: &str) -> Result<String> {
    let is_code =
        |line: &&str| !["//", "#", "extern"].iter().any(|it| line.trim_start().starts_with(it));
    let code = Vec::from_iter(header.lines().filter(is_code)).join(" ");
    let mut api = JAVA_OPENING.to_owned();
    for statement in code.split(';').map(str::trim) {
        let Some((function, parameters)) = statement.trim_end_matches(')').split_once('(') else {
            continue;
        };
        // Java lays arrays out itself.
        if !function.starts_with("typedef") && !function.starts_with("struct upsweep_array ") {
            let parameters = parameters.split(',').filter(|&it| it != "void").map(in_java);
            let parameters = parameters.collect::<Result<Vec<_>>>()?.join(", ");
            api += &format!("  static native {}({parameters});\n", in_java(function)?);
        }
    }
    Ok(api + "}\n")
}

/// A C type and the name that follows it.
fn in_java(declaration: &str) -> Result<String> {
    let split = declaration.rfind([' ', '*']).context("a declaration lacks its type")?;
    let (c_type, name) = declaration.split_at(split + 1);
    let java_type = match c_type.trim() {
        "size_t" | "int64_t" | "uint64_t" | "upsweep_release" => "long",
        pointer if pointer.ends_with('*') || pointer.ends_with("_callback") => "long",
        "uint8_t" => "byte",
        same @ ("void" | "double") => same,
        "int32_t" | "uint32_t" => "int",
        // The header's other type names are those of sets of constants.
        constants if constants.starts_with("upsweep_") => "int",
        other => bail!("Java has no type for {other}"),
    };
    Ok(format!("{java_type} {name}"))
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
