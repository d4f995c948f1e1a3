//! What a terminal shows on standard error while work takes long. It goes when it is dropped.

use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle, WeakProgressBar};

static LATEST: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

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

/// Ends what is shown, whose next drawing would wipe out results that go to the same terminal.
pub fn make_way() {
    let latest = LATEST.lock().expect("no holder panics").take();
    if let Some(bar) = latest.and_then(|bar| bar.upgrade()) {
        bar.finish_and_clear();
        bar.set_draw_target(ProgressDrawTarget::hidden());
    }
}

fn shown(bar: ProgressBar, template: &str) -> Result<ProgressBar> {
    let bar = bar.with_style(ProgressStyle::with_template(template)?);
    let bar = bar.with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        *LATEST.lock().expect("no holder panics") = Some(bar.downgrade());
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
