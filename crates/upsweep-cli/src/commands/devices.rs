//! `upsweep devices`.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use upsweep::Device;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Inventory {
    /// The device that the other subcommands would use.
    selected: Option<String>,
    devices: Vec<Usable>,
    unusable: Vec<Unusable>,
}

#[derive(Serialize)]
struct Usable {
    device: String,
    name: String,
}

#[derive(Serialize)]
struct Unusable {
    device: String,
    reason: String,
}

/// Lists the devices even when `selected` is an error, since that is when the list is wanted.
pub fn run(selected: upsweep::Result<Device>, arguments: &Arguments) -> Result<()> {
    let inventory = Inventory::take(selected.as_ref().ok());
    let mut out = io::stdout().lock();
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&inventory)?)?;
    } else {
        for Usable { device, name } in &inventory.devices {
            let mark = if inventory.selected.as_ref() == Some(device) { " (selected)" } else { "" };
            writeln!(out, "{device:8}{name}{mark}")?;
        }
        for Unusable { device, reason } in &inventory.unusable {
            writeln!(out, "{device:8}unusable: {reason}")?;
        }
    }
    Ok(selected.map(drop)?)
}

impl Inventory {
    fn take(selected: Option<&Device>) -> Self {
        let describe = |device: Device| Usable { device: device.to_string(), name: device.name() };
        let mut devices = vec![describe(Device::cpu())];
        let mut unusable = Vec::new();
        // With no driver or no card, asking for the first GPU gives the reason.
        for ordinal in 0..Device::cuda_count().unwrap_or(0).max(1) {
            match Device::cuda(ordinal) {
                Ok(device) => devices.push(describe(device)),
                Err(error) => unusable.push(Unusable {
                    device: format!("cuda:{ordinal}"),
                    reason: error.to_string(),
                }),
            }
        }
        Self { selected: selected.map(Device::to_string), devices, unusable }
    }
}
