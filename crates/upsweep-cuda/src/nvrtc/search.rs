//! Where NVRTC gets installed: on the loader's path, in a toolkit, or in a Python environment.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use glob::{Pattern, glob};
use libloading::Library;

pub(super) static FIRST_FOLDERS: OnceLock<Vec<PathBuf>> = OnceLock::new();

pub(super) fn file_name(major: u32) -> String {
    if cfg!(windows) { format!("nvrtc64_{major}0_0.dll") } else { format!("libnvrtc.so.{major}") }
}

/// The library in the folder `path`, or else `path` itself.
pub(super) fn within(path: &Path, majors: &[u32]) -> PathBuf {
    let mut files = majors.iter().map(|&major| path.join(file_name(major)));
    files.find(|file| file.is_file()).unwrap_or_else(|| path.to_owned())
}

/// Candidates for one major version, the likeliest first.
pub(super) fn usual_places(major: u32) -> impl Iterator<Item = PathBuf> {
    let name = file_name(major);
    let first = FIRST_FOLDERS.get().into_iter().flatten().filter_map(|folder| pattern(folder));
    let on_loader_path = PathBuf::from(&name);
    installed(name.clone(), first.collect())
        .chain([on_loader_path])
        .chain(installed(name, folders(&|name| env::var_os(name))))
}

fn installed(name: String, folders: Vec<String>) -> impl Iterator<Item = PathBuf> {
    let matches = move |folder| glob(&format!("{folder}/{name}")).ok();
    folders.into_iter().filter_map(matches).flatten().flatten()
}

/// The folders to look in, as glob patterns, for these environment variables.
fn folders(variable: &dyn Fn(&str) -> Option<OsString>) -> Vec<String> {
    const IN_PREFIX: [&str; 6] = [
        "lib64",
        "lib",
        "bin",
        "bin/x64",
        "[lL]ib/site-packages/nvidia/*/bin/**",
        "lib/python3*/*-packages/nvidia/*/lib",
    ];
    let list = |name| env::split_paths(&variable(name).unwrap_or_default()).collect::<Vec<_>>();
    let named = ["CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONUSERBASE"];
    let named =
        named.into_iter().filter_map(variable).filter_map(|prefix| pattern(prefix.as_ref()));
    let prefixes = named
        .chain(list("PATH").into_iter().flat_map(|commands| prefixes_behind(&commands)))
        .chain(dirs::home_dir().and_then(|home| pattern(&home.join(".local"))))
        .chain(["/usr/local/cuda*".to_owned(), "/opt/cuda".to_owned()]);
    let packages = list("PYTHONPATH").into_iter().filter_map(|packages| pattern(&packages));
    prefixes
        .flat_map(|prefix| IN_PREFIX.map(|folder| format!("{prefix}/{folder}")))
        .chain(packages.map(|packages| format!("{packages}/nvidia/*/lib")))
        .collect()
}

/// The installations whose commands a folder of `PATH` offers.
fn prefixes_behind(commands: &Path) -> Vec<String> {
    let Some(parent) = commands.parent().and_then(pattern) else { return Vec::new() };
    if commands.ends_with("shims") {
        // Those of pyenv; and of asdf and mise.
        return vec![format!("{parent}/versions/*"), format!("{parent}/installs/python/*")];
    }
    let python = commands.join("python3").canonicalize().ok();
    let linked = python.and_then(|python| pattern(python.parent()?.parent()?));
    let elsewhere = linked.filter(|linked| *linked != parent);
    [parent].into_iter().chain(elsewhere).collect()
}

/// A relative path gives none: it would load code from whichever folder the program runs in.
fn pattern(path: &Path) -> Option<String> {
    path.to_str().filter(|_| path.is_absolute()).map(Pattern::escape)
}

/// NVRTC opens its companion library by bare name, which fails off the loader's path unless that
/// library is loaded already.
pub(super) fn load_builtins_beside(nvrtc: &Path, (major, minor): (u32, u32)) {
    let name = if cfg!(windows) {
        format!("nvrtc-builtins64_{major}{minor}.dll")
    } else {
        format!("libnvrtc-builtins.so.{major}.{minor}")
    };
    // SAFETY: the library holds only data. If it is missing, the compiler's log will say so.
    std::mem::forget(unsafe { Library::new(nvrtc.with_file_name(name)) });
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn wheels_are_found_wherever_pip_puts_them() {
        const WHEEL: &str = "lib/python3.12/site-packages/nvidia/cu13/lib";
        for (variable, value, library) in [
            ("VIRTUAL_ENV", "venv", format!("venv/{WHEEL}")),
            ("PATH", "env/bin", format!("env/{WHEEL}")),
            ("PATH", ".pyenv/shims", format!(".pyenv/versions/3.12.1/{WHEEL}")),
            ("PATH", ".asdf/shims", format!(".asdf/installs/python/3.12.1/{WHEEL}")),
            ("PATH", "links", format!("linked/{WHEEL}")),
            ("PYTHONUSERBASE", "base", format!("base/{WHEEL}")),
            ("PYTHONPATH", "target", "target/nvidia/cuda_nvrtc/lib".to_owned()),
        ] {
            let home = tempfile::Builder::new().prefix("[home]").tempdir().unwrap();
            let home = home.path().canonicalize().unwrap();
            let library = home.join(library).join("libsought.so");
            for file in [&library, &home.join("linked/bin/python3")] {
                fs::create_dir_all(file.parent().unwrap()).unwrap();
                fs::write(file, "").unwrap();
            }
            fs::create_dir(home.join("links")).unwrap();
            std::os::unix::fs::symlink("../linked/bin/python3", home.join("links/python3"))
                .unwrap();

            let folders = folders(&|name| (name == variable).then(|| home.join(value).into()));
            let found: Vec<_> = installed("libsought.so".to_owned(), folders).collect();
            assert_eq!(found, [library], "{variable}={value}");
        }
    }

    #[test]
    fn the_callers_folders_come_first() {
        let folder = tempfile::tempdir().unwrap();
        let library = folder.path().join(file_name(99));
        fs::write(&library, "").unwrap();
        crate::Nvrtc::look_first_in(vec![folder.path().to_owned()]);
        assert_eq!(usual_places(99).next(), Some(library));
    }

    #[test]
    fn no_folder_depends_on_where_the_program_runs() {
        let folders = folders(&|_| Some("relative/bin:.::shims".into()));
        assert!(folders.iter().all(|folder| folder.starts_with('/')), "{folders:?}");
    }
}
