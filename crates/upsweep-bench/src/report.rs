//! The table on standard output, and its JSON twin.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use upsweep::Device;

use crate::case::{Limit, Outcome, Verdict};

#[derive(Serialize)]
pub struct Report {
    device: String,
    is_gpu: bool,
    threads: usize,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    verdict: Verdict,
    #[serde(flatten)]
    outcome: Outcome,
}

impl Report {
    pub fn start(device: &Device, threads: usize) -> Self {
        let (device, is_gpu) = (device.name(), device.cuda_ordinal().is_some());
        println!("{device}; {threads} CPU threads");
        print_line(["case", "ours", "peer", "floor", "ratio", "must", "aim", "", ""]);
        Self { device, is_gpu, threads, rows: Vec::new() }
    }

    /// Prints the row at once, so that a hang shows where it happened.
    pub fn add(&mut self, name: &str, outcome: Result<Outcome>) {
        let outcome =
            outcome.unwrap_or_else(|error| Outcome::Failed { error: format!("{error:#}") });
        let row = Row { name: name.into(), verdict: outcome.verdict(), outcome };
        row.print();
        self.rows.push(row);
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        fs::write(path, serde_json::to_string_pretty(self)? + "\n")
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Prints the totals. An error if any case failed.
    pub fn finish(self) -> Result<()> {
        let count = |verdict| self.rows.iter().filter(|row| row.verdict == verdict).count();
        let met = count(Verdict::Met) + count(Verdict::Aim);
        let (missed, failed) = (count(Verdict::Missed), count(Verdict::Failed));
        println!("targets: {met} met, {missed} missed");
        ensure!(failed == 0, "{failed} of {} cases failed", self.rows.len());
        Ok(())
    }
}

impl Row {
    fn print(&self) {
        let name = self.name.as_str();
        let verdict = match self.verdict {
            Verdict::Aim => "aim",
            Verdict::Met => "ok",
            Verdict::Missed => "MISSED",
            Verdict::NoTarget => "",
            Verdict::Skipped => "skipped",
            Verdict::Failed => "FAILED",
        };
        match &self.outcome {
            Outcome::Race { race, ratio, must, aim } => {
                let two_places = |ratio: f64| format!("{ratio:.2}");
                print_line([
                    name,
                    &duration(race.our_seconds),
                    &duration(race.peer.seconds),
                    &race.floor_seconds.map(duration).unwrap_or_default(),
                    &two_places(*ratio),
                    &must.map(two_places).unwrap_or_default(),
                    &aim.map(two_places).unwrap_or_default(),
                    verdict,
                    &race.peer.name,
                ]);
            }
            Outcome::Quantity { value, unit, limit } => {
                let limit = match limit {
                    Limit::AtMost(most) => format!("at most {most:.1}"),
                    Limit::AtLeast(least) => format!("at least {least:.1}"),
                };
                println!("{name:NAME_WIDTH$} {value:7.2} {unit:<5} {limit:>34} {verdict}");
            }
            Outcome::Skipped { reason: text } | Outcome::Failed { error: text } => {
                println!("{name:NAME_WIDTH$} {verdict}: {text}");
            }
        }
    }
}

const NAME_WIDTH: usize = 32;

fn print_line([name, ours, peer, floor, ratio, must, aim, verdict, peer_name]: [&str; 9]) {
    let figures = format!("{ours:>9} {peer:>9} {floor:>9} {ratio:>6} {must:>5} {aim:>5}");
    let line = format!("{name:NAME_WIDTH$} {figures} {verdict:6} {peer_name}");
    println!("{}", line.trim_end());
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.0} ns", seconds * 1e9),
        ..1e-4 => format!("{:.2} us", seconds * 1e6),
        ..1e-2 => format!("{:.3} ms", seconds * 1e3),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}
