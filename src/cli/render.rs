//! `cutwater render`: a picture, numbered frames or a video.

use std::time::Instant;

use anyhow::Result;
use clap::value_parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::offline::{OfflineArgs, OfflineJob, seconds};
use super::signal::{abandon, on_stop};
use super::terminal::plural;
use crate::diagnostic::Diagnostic;
use crate::engine::Offline;
use crate::export::{Export, MAX_MOTION_BLUR, MAX_SUPERSAMPLE, Moments, Output, Quality, Subject};
use crate::playground::Command;

#[derive(clap::Args)]
pub struct RenderArgs {
    /// A .png, .jpg, .exr, .mp4, .webm, .mov or .gif, or a pattern such as frames/%04d.png
    #[arg(short, long, value_name = "FILE")]
    output: Output,
    #[command(flatten)]
    args: OfflineArgs,
    /// Keep transparency, in a .png, .exr, .webm or .mov. The built-in effects leave their background out
    #[arg(long)]
    alpha: bool,
    /// Average N by N samples in each pixel
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "target")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_SUPERSAMPLE)))]
    supersample: u32,
    /// Average N moments in each frame
    #[arg(long, value_name = "N", default_value_t = 1, conflicts_with = "target")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(MAX_MOTION_BLUR)))]
    motion_blur: u32,
    /// How much of a frame's time those moments span: 0.5 is a 180° shutter
    #[arg(long, value_name = "SHARE", default_value_t = 1.0, value_parser = share, requires = "motion_blur")]
    shutter: f64,
    /// Close the loop: the clip's end runs on, and fades into its start for this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "target")]
    seamless: Option<f64>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

impl RenderArgs {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        let Self { output, args, alpha, supersample, motion_blur, shutter, seamless } = self;
        let quality = Quality { alpha, supersample, motion_blur, shutter, seamless: seamless.unwrap_or(0.0) };
        let OfflineJob { setup, view, end } = args.read(quality.drawing())?;
        let fps = args.fps.unwrap_or(output.usual_fps());
        let timeline = end.filter(|_| output.holds_many_frames());
        let timeline = timeline
            .map(|end| Moments::Frames { range: 0..((end * fps).ceil() as u64).saturating_add(1), fps });
        let moments = args.moments(fps, end)?.or(timeline).unwrap_or(Moments::One { time: 0.0, fps });
        Export::check(&output, &moments, &quality, setup.size)?;
        if output.holds_sound()
            && setup.track.is_none()
            && setup.timeline.cues.iter().any(|cue| matches!(cue.command, Command::Hear(_)))
        {
            tracing::info!(
                "The take was played to sound, which it does not keep; add `--audio FILE` for a soundtrack"
            );
        }
        let mut subject = Subject { offline: Offline::open(setup)?, view };

        let (name, count) = (output.to_string(), moments.count());
        let export = Export::prepare(output, moments, quality)?;
        let bar = if count > 1 { progress_bar(count)? } else { ProgressBar::hidden() };
        let (drafts, shown) = (export.drafts().to_owned(), bar.clone());
        on_stop(move || {
            shown.finish_and_clear();
            abandon(&drafts)
        })?;
        let exported = export.run(&mut subject, &|frames| bar.set_position(frames as u64));
        bar.finish_and_clear();
        exported?;
        subject.offline.diagnostics().iter().for_each(Diagnostic::log);
        tracing::info!("Wrote {name}: {} in {:.2} s", plural(count, "frame"), start.elapsed().as_secs_f64());
        Ok(())
    }
}

fn progress_bar(frames: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:40.cyan/dim} {pos}/{len} frames, {eta} left")?
        .progress_chars("━╸─");
    Ok(ProgressBar::new(frames).with_style(style).with_finish(ProgressFinish::AndClear))
}
