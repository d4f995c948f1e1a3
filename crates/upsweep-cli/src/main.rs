//! The `upsweep` command: sort, scan and reduce arrays in files, on a GPU or the CPU.

mod allocator;
mod choice;
mod commands;
mod data;
mod files;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::choice::{Choice, Pace};
use crate::commands::{
    compact, compress, demo, devices, quantile, random, reduce, scan, sort, spmv, suffix_array,
    top, unique,
};

/// Sort, scan and reduce tables and arrays in files, on a GPU or the CPU, with the same results on both.
#[derive(Parser)]
#[command(name = "upsweep", version)]
struct Arguments {
    /// auto, cpu or cuda[:N]; auto takes a usable GPU for a job that is long enough to gain
    #[arg(long, global = true, default_value = "auto")]
    device: String,
    /// CPU threads [default: every core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Sort and scan a large array, check the answers, and print the speeds beside std's
    Demo,
    /// List the devices and, with no usable GPU, say why and what to install
    Devices(devices::Arguments),
    /// Sort an array, a table's rows or lines, stably
    Sort(sort::Arguments),
    /// Give the greatest items of an array, or the rows that have them
    Top(top::Arguments),
    /// Give the median or other quantiles of an array, or of each group
    Quantile(quantile::Arguments),
    /// Give the running sums, products, minima or maxima of an array
    Scan(scan::Arguments),
    /// Print the sum, product, minimum or maximum of an array, or of each group
    Reduce(reduce::Arguments),
    /// Keep the items whose flags are set
    Compact(compact::Arguments),
    /// Give the distinct items or lines in ascending order, and how often each occurs
    Unique(unique::Arguments),
    /// Compress a file into a standard .bz2 file
    Compress(compress::Compress),
    /// Restore a .bz2 file, on every core
    Decompress(compress::Files),
    /// Give the starts of a file's suffixes, in their ascending order
    SuffixArray(suffix_array::Arguments),
    /// Multiply a sparse matrix, from a Matrix Market file, by a vector
    Spmv(spmv::Arguments),
    /// Write random numbers: cuRAND's streams, the same on every device
    Random(random::Arguments),
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref().is_some_and(files::is_closed_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            // There is nowhere left to report a failure of this write.
            let _ = writeln!(io::stderr(), "upsweep: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(Arguments { device, threads, command }: Arguments) -> Result<()> {
    allocator::spare_limited_addresses();
    upsweep_ptx::install();
    files::clean_up_on_signals().context("cannot watch for signals")?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.map_or(0, NonZeroUsize::get))
        .build_global()
        .context("cannot start the CPU threads")?;
    let choice = Choice(device);
    match command {
        Command::Demo => demo::run(&choice.best()?),
        Command::Devices(arguments) => devices::run(choice.best(), &arguments),
        Command::Sort(arguments) => {
            sort::run(&choice.for_file(&arguments.input.path, Pace::Sorting)?, &arguments)
        }
        Command::Top(arguments) => top::run(&choice.for_one_pass()?, &arguments),
        Command::Quantile(arguments) => quantile::run(&choice.for_one_pass()?, &arguments),
        Command::Scan(arguments) => scan::run(&choice.for_one_pass()?, &arguments),
        Command::Reduce(arguments) => reduce::run(&choice.for_one_pass()?, &arguments),
        Command::Compact(arguments) => compact::run(&choice.for_one_pass()?, &arguments),
        Command::Unique(arguments) => {
            unique::run(&choice.for_file(&arguments.input.path, Pace::Sorting)?, &arguments)
        }
        Command::Compress(arguments) if arguments.decompress => {
            compress::decompress(&arguments.files)
        }
        Command::Compress(arguments) => compress::compress(&choice, &arguments),
        Command::Decompress(files) => compress::decompress(&files),
        Command::SuffixArray(arguments) => suffix_array::run(&choice, &arguments),
        Command::Spmv(arguments) => spmv::run(&choice.for_one_pass()?, &arguments),
        Command::Random(arguments) => random::run(&choice.for_one_pass()?, &arguments),
    }
}
