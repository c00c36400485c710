//! Frames to files: stills, numbered frames and video.
//!
//! The caller's thread draws, while others wait for the GPU and encode. Every file is written in a hidden folder
//! beside its place, and moved there once it is whole.

pub mod ffmpeg;
mod output;
mod shot;
mod video;

use std::fs;
use std::path::Path;
use std::sync::mpsc::{Receiver, sync_channel};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use tempfile::TempDir;

use crate::gpu::Pixels;
use crate::picture::Picture;
use crate::project::{self, disk};
pub use output::{Format, Output};
use shot::Shot;
pub use shot::{MAX_MOTION_BLUR, MAX_SUPERSAMPLE, Moments, Quality, Subject};
use video::{Clip, Encoder};

/// The largest texture of most GPUs.
const MAX_SAMPLES_PER_SIDE: u32 = 16_384;
const JPEG_QUALITY: u8 = 95;
/// Frames drawn ahead of the encoder: enough to keep both busy.
const QUEUED: usize = 2;
const MAX_STILL_ENCODERS: usize = 8;

/// Files on their way to an output. Dropped before the end, it leaves nothing half-written.
pub struct Export {
    output: Output,
    moments: Moments,
    quality: Quality,
    drafts: TempDir,
}

/// Each with its number.
type Frames = Receiver<(u64, Pixels)>;

impl Export {
    /// Whether the output can take such frames. It needs no GPU, and writes nothing.
    pub fn check(output: &Output, moments: &Moments, quality: &Quality, size: [u32; 2]) -> Result<()> {
        let count = moments.count();
        ensure!(
            !quality.alpha || output.format.can_hold_alpha(),
            "`{output}` cannot hold alpha; name a .png, .exr, .webm or .mov"
        );
        let most = MAX_SAMPLES_PER_SIDE / size[0].max(size[1]);
        ensure!(
            quality.supersample <= most,
            "samples may span {MAX_SAMPLES_PER_SIDE} pixels, so {}x{} can be supersampled by {most} at most",
            size[0],
            size[1]
        );
        ensure!(
            quality.seamless == 0.0 || quality.seam(moments) > 0,
            "a seamless blend of {} s is too short to change a frame; it is given in seconds, and a frame lasts 1/{} s",
            quality.seamless,
            moments.fps()
        );
        ensure!(
            quality.seamless == 0.0 || (count > 1 && quality.seam(moments) <= count),
            "a seamless blend of {} s needs a clip that is at least as long, such as `--frames 0..{}`",
            quality.seamless,
            2 * quality.seam(moments)
        );
        if output.format.is_video() {
            ensure!(
                matches!(moments, Moments::Frames { .. }),
                "a video needs a length, such as `--frames 0..300`"
            );
            ensure!(
                ffmpeg::is_installed(),
                "video needs ffmpeg, which is not on the PATH; install it, or write numbered frames with `-o frames/%04d.png`"
            );
        }
        ensure!(
            output.holds_many_frames() || count == 1,
            "`{output}` holds one frame; for {count}, name a video or a pattern such as frames/%04d.png"
        );
        Ok(())
    }

    /// Takes what has passed `check`. Fails now, and not after the drawing, if the output's folder cannot be written.
    pub fn prepare(output: Output, moments: Moments, quality: Quality) -> Result<Self> {
        let first = output.path(moments.number(0));
        let drafts = disk::destination(&first).and_then(|file| disk::draft_folder(disk::folder_of(&file)));
        Ok(Self { drafts: drafts.map_err(|error| cannot_write(&first, &error))?, output, moments, quality })
    }

    /// The folder to remove if the process must end at once.
    pub fn drafts(&self) -> &Path {
        self.drafts.path()
    }

    /// `subject` was opened for the quality's `drawing`. `on_progress` hears how many frames are drawn, in fractions too.
    pub fn run(self, subject: &mut Subject, on_progress: &dyn Fn(f64)) -> Result<()> {
        let format = self.output.format;
        let mut shot = Shot::new(subject, &self.moments, self.quality, format == Format::Exr)?;
        if !format.is_video() {
            return self.pipeline(&mut shot, on_progress, |frames| self.write_stills(frames));
        }
        let (clip, size) =
            (Clip { format, fps: self.moments.fps(), has_alpha: self.quality.alpha }, shot.size());
        let encoder = self.pipeline(&mut shot, on_progress, |frames| self.encode(clip, size, frames))?;
        let draft = encoder.finish(shot.sound()).with_context(|| self.cannot_write())?;
        deliver(&draft, &self.output.path(0))
    }

    /// Draws every frame on this thread, while `consume` takes them on another.
    fn pipeline<T: Send>(
        &self,
        shot: &mut Shot,
        on_progress: &dyn Fn(f64),
        consume: impl FnOnce(Frames) -> Result<T> + Send,
    ) -> Result<T> {
        let (sender, frames) = sync_channel(QUEUED);
        std::thread::scope(move |scope| {
            let consumer = scope.spawn(|| consume(frames));
            for index in 0..self.moments.count() {
                if sender.send((self.moments.number(index), shot.draw(index, on_progress)?)).is_err() {
                    break;
                }
                on_progress(index as f64 + 1.0);
            }
            drop(sender);
            consumer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn picture(&self, pixels: Pixels) -> Result<Picture> {
        Ok(if self.quality.alpha { pixels.picture_with_alpha()? } else { pixels.picture()? })
    }

    /// One thread fetches pictures from the GPU while this one writes them. If their size is known, ffmpeg starts
    /// while the first is drawn.
    fn encode(&self, clip: Clip, size: Option<[u32; 2]>, frames: Frames) -> Result<Encoder> {
        let (sender, pictures) = sync_channel(QUEUED);
        std::thread::scope(move |scope| {
            scope.spawn(move || frames.iter().try_for_each(|(_, pixels)| sender.send(self.picture(pixels))));
            let start = |size| Encoder::start(clip, size, self.drafts());
            let mut encoder = size.map(start).transpose()?;
            for picture in pictures {
                let picture = picture?;
                let encoder = match &mut encoder {
                    Some(encoder) => encoder,
                    none => none.insert(start(picture.size)?),
                };
                encoder.write(&picture).with_context(|| self.cannot_write())?;
            }
            encoder.context("there were no frames")
        })
    }

    fn write_stills(&self, frames: Frames) -> Result<()> {
        let frames = Mutex::new(Some(frames));
        let next = || frames.lock().as_ref()?.recv().ok();
        let work = || {
            let written =
                std::iter::from_fn(next).try_for_each(|(number, pixels)| self.write_still(number, pixels));
            // One failure ends the others' work, and the drawing.
            written.inspect_err(|_| *frames.lock() = None)
        };
        let encoders = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_STILL_ENCODERS);
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..encoders).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn write_still(&self, number: u64, pixels: Pixels) -> Result<()> {
        let bytes = match self.output.format {
            Format::Exr => pixels.raw()?.exr(),
            Format::Jpg => self.picture(pixels)?.jpeg(JPEG_QUALITY),
            _ => self.picture(pixels)?.png(),
        };
        let (draft, path) = (self.drafts().join(number.to_string()), self.output.path(number));
        fs::write(&draft, bytes).map_err(|error| cannot_write(&path, &error))?;
        deliver(&draft, &path)
    }

    fn cannot_write(&self) -> String {
        format!("cannot write `{}`", self.output)
    }
}

fn deliver(draft: &Path, path: &Path) -> Result<()> {
    let moved = disk::destination(path).and_then(|file| fs::rename(draft, file));
    Ok(moved.map_err(|error| cannot_write(path, &error))?)
}

fn cannot_write(path: &Path, error: &std::io::Error) -> project::Error {
    project::Error::cannot("write", path, error)
}
