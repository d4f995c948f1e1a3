//! A saved [`Report`](crate::report::Report), read back for the chart and the tables.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::case::Peer;

#[derive(Deserialize)]
pub struct Results {
    pub device: String,
    pub is_gpu: bool,
    pub rows: Vec<Row>,
}

/// It has the fields of one kind of [`Outcome`](crate::case::Outcome).
#[derive(Deserialize)]
pub struct Row {
    pub name: String,
    pub verdict: String,
    pub our_seconds: Option<f64>,
    pub peer: Option<Peer>,
    pub floor_seconds: Option<f64>,
    pub ratio: Option<f64>,
    pub must: Option<f64>,
    pub value: Option<f64>,
    pub unit: Option<String>,
    pub at_most: Option<f64>,
    pub at_least: Option<f64>,
}

impl Results {
    pub fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
        serde_json::from_str(&text).with_context(|| format!("{} holds no results", path.display()))
    }
}
