//! `cutwater profile`: where a frame's time goes.

use std::time::{Duration, Instant};

use anyhow::Result;
use indexmap::IndexMap;
use serde_json::json;

use super::offline::{OfflineArgs, OfflineJob};
use super::terminal::print;
use crate::diagnostic::Diagnostic;
use crate::engine::{Drawing, Offline, PassTime};
use crate::export::Moments;

/// Drivers compile at the first draw, and caches and clocks take a few frames more.
const WARM_UP_FRAMES: u64 = 3;
/// Without `--frames`: this many of each kind, or fewer once `USUAL_TIME` has passed.
const USUAL_FRAMES: u64 = 100;
const FEWEST_FRAMES: u64 = 5;
const USUAL_TIME: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct ProfileArgs {
    #[command(flatten)]
    args: OfflineArgs,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

/// The wall time of the next frame with the timeline's commands for it, in milliseconds.
fn time_frame(offline: &mut Offline) -> Result<f64> {
    let start = Instant::now();
    offline.frame(false)?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

impl ProfileArgs {
    pub fn run(self) -> Result<()> {
        let OfflineJob { setup, end, .. } = self.args.read(Drawing::default())?;
        let moments = self.args.moments(self.args.fps.unwrap_or(60.0), end)?;
        let time = moments.as_ref().map_or(0.0, |moments| moments.time(0));
        let asked =
            moments.filter(|moments| matches!(moments, Moments::Frames { .. })).map(|frames| frames.count());
        let effect = setup.effect.clone();
        let mut offline = Offline::open(setup)?;
        offline.advance_to(time)?;
        for frame in 0..WARM_UP_FRAMES {
            offline.frame(frame % 2 == 1)?;
        }

        // Timing the passes slows a frame, so the two kinds take turns.
        let (start, mut whole, mut passes) = (Instant::now(), Vec::new(), IndexMap::<_, Vec<_>>::new());
        for round in 0..asked.map_or(USUAL_FRAMES, |count| count.div_ceil(2)) {
            if asked.is_none() && round >= FEWEST_FRAMES && start.elapsed() > USUAL_TIME {
                break;
            }
            whole.push(time_frame(&mut offline)?);
            for pass in offline.frame(true)? {
                passes.entry(pass.name).or_default().push(pass.ms);
            }
        }

        offline.diagnostics().iter().for_each(Diagnostic::log);
        let passes: Vec<_> =
            passes.into_iter().map(|(name, times)| PassTime { name, ms: median(times) }).collect();
        let (adapter, frame_ms) = (offline.adapter(), median(whole));
        if self.json {
            return print(&json!({ "adapter": adapter, "frame_ms": frame_ms, "passes": passes }).to_string());
        }
        print(&format!("{effect} on {adapter}\n\n{}", table(&passes, frame_ms)))
    }
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn table(passes: &[PassTime], frame_ms: f64) -> String {
    const WHOLE: &str = "whole frame";
    const BAR: f64 = 30.0;
    let width = passes.iter().map(|pass| pass.name.chars().count()).fold(WHOLE.len(), usize::max);
    let total: f64 = passes.iter().map(|pass| pass.ms).sum();
    let rows = passes.iter().map(|PassTime { name, ms }| {
        format!("{name:width$} {ms:9.3} ms  {}\n", "━".repeat((BAR * ms / total).round() as usize))
    });
    format!(
        "{}\n{WHOLE:width$} {frame_ms:9.3} ms  {:.0} frames a second",
        rows.collect::<String>(),
        1e3 / frame_ms
    )
}
