//! `upsweep-bench`: checks each answer, then times Upsweep, its peer and the hardware's floor in
//! one run, and prints the ratio beside its target.
//!
//! An algorithm adds a file with a `cases` function under `gpu/` and `cpu/`, and names it in that
//! folder's `mod.rs`.

mod bz2;
mod case;
mod chart;
mod corpus;
mod cpu;
mod curand;
mod gpu;
mod index_sets;
mod key_sets;
mod lengths;
mod linked_list;
mod matrices;
mod price;
mod python_source;
mod real_keys;
mod report;
mod results;
mod scratch;
mod sweep;
mod systems;
mod tables;
mod timing;

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, ensure};
use clap::Parser;
use upsweep::Device;

use crate::case::Rig;
use crate::report::Report;
use crate::results::Results;

/// Times Upsweep against its peers. A ratio is the peer's time over ours.
///
/// The status is non-zero if a case fails or gives a wrong answer; a missed target is only reported.
#[derive(Parser)]
struct Arguments {
    /// auto, cpu or cuda[:N]
    #[arg(long, default_value = "auto")]
    device: String,
    /// CPU threads, for both sides [default: every core]
    #[arg(long)]
    threads: Option<usize>,
    /// Run the cases whose names contain this; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Leave out the cases whose names contain this; may be repeated
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// Print the names of the cases, and run none
    #[arg(long)]
    list: bool,
    /// Also write the results to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Print a chart, as SVG, of the results that --json wrote to this file, and run nothing
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Write those results into the tables of this Markdown page, and run nothing
    #[arg(long, num_args = 2, value_names = ["FILE", "PAGE"])]
    tables: Vec<PathBuf>,
    /// Print the seconds that this process's first call takes; the start-up cases use it
    #[arg(long, hide = true)]
    first_call: Option<String>,
}

impl Arguments {
    fn selects(&self, name: &str) -> bool {
        let matches = |texts: &[String]| texts.iter().any(|text| name.contains(text));
        (self.filter.is_empty() || matches(&self.filter)) && !matches(&self.skip)
    }
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("upsweep-bench: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<()> {
    if let Some(results) = &arguments.chart {
        print!("{}", chart::draw(Results::read(results)?));
        return Ok(());
    }
    if let [results, page] = &arguments.tables[..] {
        return tables::rewrite(page, &Results::read(results)?);
    }
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0)).build_global()?;
    let device: Device = arguments.device.parse()?;
    if let Some(algorithm) = &arguments.first_call {
        println!("{}", gpu::startup::time_first_call(&device, algorithm)?);
        return Ok(());
    }
    match device.cuda_ordinal() {
        Some(ordinal) => run_cases(arguments, &device, || gpu::Gpu::open(&device, ordinal)),
        None => run_cases(arguments, &device, || cpu::Cpu::open(&device)),
    }
}

fn run_cases<R: Rig>(
    arguments: &Arguments,
    device: &Device,
    open: impl FnOnce() -> Result<R>,
) -> Result<()> {
    let mut cases = R::cases();
    cases.retain(|case| arguments.selects(&case.name));
    ensure!(!cases.is_empty(), "no case matches; --list gives their names");
    if arguments.list {
        cases.iter().for_each(|case| println!("{}", case.name));
        return Ok(());
    }

    let rig = open()?;
    let mut report = Report::start(device, rayon::current_num_threads());
    for case in &cases {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| case.run(&rig)))
            .unwrap_or_else(|_| Err(anyhow!("the case panicked")));
        report.add(&case.name, outcome);
        // Written after each case, so that a run that is cut short leaves what it measured.
        if let Some(path) = &arguments.json {
            report.save(path)?;
        }
    }
    report.finish()
}
