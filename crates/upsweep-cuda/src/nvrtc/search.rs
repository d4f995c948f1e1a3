//! Where NVRTC gets installed: on the loader's path, in a toolkit, or in a Python environment.

use std::env;
use std::path::{Path, PathBuf};

use glob::{Pattern, glob};
use libloading::Library;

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
    const FOLDERS: [&str; 6] = [
        "lib64",
        "lib",
        "bin",
        "bin/x64",
        "[lL]ib/site-packages/nvidia/*/bin/**",
        "lib/python3*/*-packages/nvidia/*/lib",
    ];
    let name = file_name(major);
    let on_loader_path = PathBuf::from(&name);
    let installed = prefixes().into_iter().flat_map(move |prefix| {
        let patterns = FOLDERS.map(|folder| format!("{prefix}/{folder}/{name}"));
        patterns.into_iter().filter_map(|pattern| glob(&pattern).ok()).flatten().flatten()
    });
    std::iter::once(on_loader_path).chain(installed)
}

/// Installation prefixes, as glob patterns.
fn prefixes() -> Vec<String> {
    let named = ["CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"];
    let mut folders: Vec<PathBuf> = named.iter().filter_map(env::var_os).map(Into::into).collect();
    let commands = env::var_os("PATH").unwrap_or_default();
    folders.extend(env::split_paths(&commands).filter_map(|bin| bin.parent().map(Into::into)));
    folders.extend(dirs::home_dir().map(|home| home.join(".local")));
    // A relative entry would load code from whichever folder the program runs in.
    let absolute = folders.iter().filter(|folder| folder.is_absolute());
    let escaped = absolute.filter_map(|folder| folder.to_str()).map(Pattern::escape);
    escaped.chain(["/usr/local/cuda*".to_owned(), "/opt/cuda".to_owned()]).collect()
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
