//! How samples become one figure. A sample is a closure that prepares its input, untimed, and
//! returns the seconds that the work took.

use std::time::Instant;

use anyhow::{Context, Result};

use crate::case::Peer;

const REPETITIONS: usize = 11;

/// Slow work varies less, so this many samples are enough once they have taken [`LONG_SECONDS`].
const FEW_REPETITIONS: usize = 5;
const LONG_SECONDS: f64 = 0.2;

/// The median of [`REPETITIONS`] samples, or of fewer long ones, after one to warm up.
pub fn median(sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    median_unless_beaten(f64::INFINITY, sample)
}

/// As [`median`], but stops early when the first samples all take clearly longer than `rival`.
fn median_unless_beaten(rival: f64, mut sample: impl FnMut() -> Result<f64>) -> Result<f64> {
    const AUDITION: usize = 3;
    const CLEARLY: f64 = 1.1;
    sample()?;
    let mut samples = Vec::new();
    while samples.len() < REPETITIONS {
        samples.push(sample()?);
        let beaten =
            samples.len() == AUDITION && samples.iter().all(|&time| time > CLEARLY * rival);
        let long = samples.len() == FEW_REPETITIONS && samples.iter().sum::<f64>() > LONG_SECONDS;
        if beaten || long {
            break;
        }
    }
    samples.sort_by(f64::total_cmp);
    Ok(samples[samples.len() / 2])
}

/// The medians of two sides that take turns, so that a machine whose speed drifts slows both alike.
pub fn medians_in_turn(
    mut ours: impl FnMut() -> Result<f64>,
    mut peer: impl FnMut() -> Result<f64>,
) -> Result<[f64; 2]> {
    let mut of_peer = Vec::new();
    let of_ours = median(|| {
        of_peer.push(peer()?);
        ours()
    })?;
    let of_peer = &mut of_peer[1..];
    of_peer.sort_by(f64::total_cmp);
    Ok([of_ours, of_peer[of_peer.len() / 2]])
}

/// The fastest of several peers, or of one peer's settings.
#[derive(Default)]
pub struct Heat {
    leader: Option<Peer>,
}

impl Heat {
    pub fn enter(&mut self, name: &str, sample: impl FnMut() -> Result<f64>) -> Result<()> {
        let lead = self.leader.as_ref().map_or(f64::INFINITY, |leader| leader.seconds);
        let seconds = median_unless_beaten(lead, sample)?;
        if seconds < lead {
            self.leader = Some(Peer { name: name.into(), seconds });
        }
        Ok(())
    }

    pub fn winner(self) -> Result<Peer> {
        self.leader.context("no peer ran")
    }
}

/// The seconds that `work` takes by the wall clock.
pub fn wall_clock(work: impl FnOnce() -> upsweep::Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

/// The median seconds of work that takes too long for more runs, and its result. Work that
/// takes many seconds runs once.
pub fn median_of_three<T>(work: impl Fn() -> Result<T>) -> Result<(f64, T)> {
    let run = || -> Result<(f64, T)> {
        let start = Instant::now();
        let result = work()?;
        Ok((start.elapsed().as_secs_f64(), result))
    };
    let (first, result) = run()?;
    if first > 4.0 {
        return Ok((first, result));
    }
    let (second, third) = (run()?.0, run()?.0);
    Ok((third.clamp(first.min(second), first.max(second)), result))
}
