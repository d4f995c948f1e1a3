//! What a terminal shows on standard error while work takes long. It goes when it is dropped.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn of_bytes(len: Option<u64>) -> Result<ProgressBar> {
    match len {
        Some(len) => shown(ProgressBar::new(len), "{wide_bar} {bytes}/{total_bytes} {elapsed}"),
        None => shown(ProgressBar::new_spinner(), "{spinner} {bytes} {elapsed}"),
    }
}

/// For work that cannot tell how far it is.
pub fn spinner() -> Result<ProgressBar> {
    shown(ProgressBar::new_spinner(), "{spinner} working {elapsed}")
}

fn shown(bar: ProgressBar, template: &str) -> Result<ProgressBar> {
    let bar = bar.with_style(ProgressStyle::with_template(template)?);
    let bar = bar.with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        // The bar's own ticker would panic if memory is too short for a thread.
        let shown = bar.downgrade();
        thread::Builder::new().spawn(move || {
            thread::sleep(Duration::from_millis(500));
            while shown.upgrade().map(|bar| bar.tick()).is_some() {
                thread::sleep(Duration::from_millis(200));
            }
        })?;
    }
    Ok(bar)
}
