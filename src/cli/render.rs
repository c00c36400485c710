//! `cutwater render`: a picture, numbered frames or a video.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::plural;
use super::signal::{INTERRUPTED, on_stop};
use super::stage::{Staged, Staging};
use crate::diagnostic::Diagnostic;
use crate::export::{Export, Moments, Output};

#[derive(clap::Args)]
pub struct Render {
    /// A .png, .jpg, .exr, .mp4, .webm or .gif, or a pattern such as frames/%04d.png
    #[arg(short, long, value_name = "FILE")]
    output: Output,
    #[command(flatten)]
    staging: Staging,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let (start, Self { output, staging }) = (Instant::now(), self);
        let Staged { mut stage, end, .. } = staging.open()?;
        let fps = staging.fps.unwrap_or(output.usual_fps());
        let timeline = end.filter(|_| output.holds_many_frames());
        let timeline = timeline
            .map(|end| Moments::Frames { range: 0..((end * fps).ceil() as u64).saturating_add(1), fps });
        let moments = staging.moments(fps, end)?.or(timeline).unwrap_or(Moments::One { time: 0.0 });

        let (name, count) = (output.to_string(), moments.count());
        let export = Export::prepare(output, moments)?;
        let bar = if count > 1 { progress_bar(count)? } else { ProgressBar::hidden() };
        abandon_on_signal(export.drafts().to_owned(), bar.clone())?;
        let exported = export.run(&mut stage, &|| bar.inc(1));
        bar.finish_and_clear();
        exported?;
        stage.offline.diagnostics().iter().for_each(Diagnostic::log);
        tracing::info!("Wrote {name}: {} in {:.2} s", plural(count, "frame"), start.elapsed().as_secs_f64());
        Ok(())
    }
}

fn progress_bar(frames: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:40.cyan/dim} {pos}/{len} frames, {eta} left")?
        .progress_chars("━╸─");
    Ok(ProgressBar::new(frames).with_style(style).with_finish(ProgressFinish::AndClear))
}

/// Ctrl-C waits for no frame and no encoder: all that is unfinished is in `drafts`.
fn abandon_on_signal(drafts: PathBuf, bar: ProgressBar) -> Result<()> {
    Ok(on_stop(move || {
        bar.finish_and_clear();
        // Held to the end, so that the failures which this causes in other threads go unsaid.
        let _terminal = std::io::stderr().lock();
        tracing::error!("interrupted; no unfinished file was kept");
        // An encoder may add a file during the removal, or on Windows keep one open for a moment.
        for _ in 0..100 {
            if std::fs::remove_dir_all(&drafts).is_ok() || !drafts.exists() {
                break;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        std::process::exit(INTERRUPTED);
    })?)
}
