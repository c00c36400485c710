//! `cutwater profile`: where a frame's time goes.

use std::time::{Duration, Instant};

use anyhow::Result;
use indexmap::IndexMap;
use serde_json::json;

use super::print;
use super::stage::Staging;
use crate::diagnostic::Diagnostic;
use crate::engine::PassTime;
use crate::export::{Moments, Stage};

const STEP_SECONDS: f64 = 1.0 / 60.0;
/// Drivers compile at the first draw, and caches and clocks take a few frames more.
const WARM_UP_FRAMES: u64 = 3;
/// Without `--frames`: this many of each kind, or fewer once `USUAL_TIME` has passed.
const USUAL_FRAMES: u64 = 100;
const FEWEST_FRAMES: u64 = 5;
const USUAL_TIME: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Profile {
    #[command(flatten)]
    staging: Staging,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

struct Frames {
    stage: Stage,
    time: f64,
}

impl Frames {
    /// The wall time of the next frame with the timeline's updates for it, in milliseconds, and each pass's.
    fn next(&mut self, timed: bool) -> Result<(f64, Vec<PassTime>)> {
        let start = Instant::now();
        self.time += STEP_SECONDS;
        while self.stage.script.next_by(self.time).is_some() {
            self.stage.script.play_next()?;
        }
        let passes = self.stage.offline.frame(timed)?;
        Ok((start.elapsed().as_secs_f64() * 1e3, passes))
    }
}

impl Profile {
    pub fn run(self) -> Result<()> {
        let moments = self.staging.moments(self.staging.fps.unwrap_or(60.0));
        let time = moments.as_ref().and_then(|moments| moments.iter().next()).map_or(0.0, |(_, time)| time);
        let asked =
            moments.filter(|moments| matches!(moments, Moments::Frames { .. })).map(|frames| frames.count());
        let mut frames = Frames { stage: self.staging.open()?, time };
        frames.stage.advance_to(time)?;
        for frame in 0..WARM_UP_FRAMES {
            frames.next(frame % 2 == 1)?;
        }

        // Timing the passes slows a frame, so the two kinds take turns.
        let (start, mut whole, mut passes) = (Instant::now(), Vec::new(), IndexMap::<_, Vec<_>>::new());
        for round in 0..asked.map_or(USUAL_FRAMES, |count| count.div_ceil(2)) {
            if asked.is_none() && round >= FEWEST_FRAMES && start.elapsed() > USUAL_TIME {
                break;
            }
            whole.push(frames.next(false)?.0);
            frames
                .next(true)?
                .1
                .into_iter()
                .for_each(|pass| passes.entry(pass.name).or_default().push(pass.ms));
        }

        let offline = frames.stage.offline;
        offline.warnings().iter().for_each(Diagnostic::log);
        let passes: Vec<_> =
            passes.into_iter().map(|(name, times)| PassTime { name, ms: median(times) }).collect();
        let (adapter, frame_ms) = (offline.adapter(), median(whole));
        if self.json {
            return print(&json!({ "adapter": adapter, "frame_ms": frame_ms, "passes": passes }).to_string());
        }
        print(&format!("{} on {adapter}\n\n{}", self.staging.effect, table(&passes, frame_ms)))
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
