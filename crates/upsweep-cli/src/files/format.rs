//! What a file's name says that it holds.

use std::path::Path;

use anyhow::{Result, bail};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Npy,
    /// Items alone, in this machine's byte order.
    Raw,
    Csv,
    Tsv,
    /// Text whose name says no more.
    Text,
    /// Text with a grammar of its own. Its lines can be sorted, but no array is written as such.
    Structured,
    /// Neither read nor written. It holds what to do instead.
    Foreign(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Gzip,
    Bzip2,
}

pub struct Name {
    pub format: Format,
    pub packing: Option<Packing>,
    /// That which gave the format.
    extension: String,
}

impl Name {
    pub const PLAIN: Self = Self { format: Format::Text, packing: None, extension: String::new() };

    pub fn of(path: &Path) -> Self {
        let extension_of =
            |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let packing = match &*extension_of(path) {
            "gz" => Some(Packing::Gzip),
            "bz2" => Some(Packing::Bzip2),
            _ => None,
        };
        let stem = Path::new(path.file_stem().unwrap_or_default());
        let extension = extension_of(if packing.is_some() { stem } else { path });
        let format = match &*extension {
            "npy" => Format::Npy,
            "bin" => Format::Raw,
            "csv" => Format::Csv,
            "tsv" | "tab" => Format::Tsv,
            "mtx" | "json" | "jsonl" | "ndjson" | "xml" | "html" | "yaml" => Format::Structured,
            "parquet" | "pq" | "arrow" | "arrows" | "feather" | "ipc" | "orc" => Format::Foreign(
                "read and write them with PyArrow, and pass its arrays to the Python package upsweep",
            ),
            "npz" | "h5" | "hdf5" | "mat" | "pkl" | "pt" | "safetensors" => {
                Format::Foreign("use a .npy file")
            }
            "xls" | "xlsx" | "ods" | "sqlite" | "duckdb" => Format::Foreign("use a .csv file"),
            "zip" | "xz" | "zst" | "lz4" | "7z" | "tar" | "tgz" | "tbz" | "tbz2" => {
                Format::Foreign("use one file, plain or as .gz or .bz2")
            }
            _ => Format::Text,
        };
        Self { format, packing, extension }
    }

    /// Refuses a name that promises what the command cannot read or write.
    pub fn require_known(&self) -> Result<()> {
        let Format::Foreign(advice) = self.format else { return Ok(()) };
        bail!(".{} files are not supported; {advice}", self.extension)
    }

    /// The same, for an output of numbers or cells.
    pub fn require_plain(&self) -> Result<()> {
        if self.format == Format::Structured {
            bail!(".{} files are not written; use .csv, .npy or .txt", self.extension);
        }
        self.require_known()
    }
}
