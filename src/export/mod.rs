//! Frames to files: stills, numbered frames and video.
//!
//! The caller's thread draws, while others wait for the GPU and encode. Every file is written in a hidden folder
//! beside its place, and moved there once it is whole.

mod output;
mod video;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, sync_channel};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use tempfile::TempDir;

use crate::engine::{Offline, Pending, View};
use crate::picture::Picture;
use crate::project::{self, disk};
pub use output::Output;
use output::{Format, Still};
use video::Encoder;

const JPEG_QUALITY: u8 = 95;
/// Frames drawn ahead of the encoder: enough to keep both busy.
const QUEUED: usize = 2;
const MAX_STILL_ENCODERS: usize = 8;

/// Which moments of the clock to draw.
#[derive(Clone, Debug)]
pub enum Moments {
    One { time: f64 },
    Frames { range: Range<u64>, fps: f64 },
}

impl Moments {
    pub fn count(&self) -> u64 {
        match self {
            Self::One { .. } => 1,
            Self::Frames { range, .. } => range.end - range.start,
        }
    }

    /// Each frame's number and time.
    pub fn iter(&self) -> impl Iterator<Item = (u64, f64)> {
        (0..self.count()).map(move |index| match self {
            Self::One { time } => (0, *time),
            Self::Frames { range, fps } => (range.start + index, (range.start + index) as f64 / fps),
        })
    }
}

/// What is drawn, and which of its pictures is taken.
pub struct Stage {
    pub offline: Offline,
    pub view: View,
}

/// Files on their way to an output. Dropped before the end, it leaves nothing half-written.
pub struct Export {
    output: Output,
    moments: Moments,
    drafts: TempDir,
}

type Encode = Box<dyn FnOnce() -> Result<Vec<u8>> + Send>;

impl Export {
    /// Fails now, and not after the drawing, if the output cannot take the frames.
    pub fn prepare(output: Output, moments: Moments) -> Result<Self> {
        match (output.format, &moments) {
            (Format::Video(_), Moments::One { .. }) => {
                anyhow::bail!("a video needs a length, such as `--frames 0..300`")
            }
            (Format::Video(_), _) => video::find_ffmpeg()?,
            (Format::Still(_), _) => ensure!(
                output.is_numbered() || moments.count() == 1,
                "`{output}` holds one frame; for {}, name a video or a pattern such as frames/%04d.png",
                moments.count()
            ),
        }
        let first = output.path(moments.iter().next().map_or(0, |(number, _)| number));
        let drafts = disk::destination(&first).and_then(|file| disk::draft_folder(disk::folder_of(&file)));
        Ok(Self { drafts: drafts.map_err(|error| cannot_write(&first, &error))?, output, moments })
    }

    /// The folder to remove if the process must end at once.
    pub fn drafts(&self) -> &Path {
        self.drafts.path()
    }

    /// Calls `on_frame` as each frame is encoded.
    pub fn run(self, stage: &mut Stage, on_frame: &(dyn Fn() + Sync)) -> Result<()> {
        match self.output.format {
            Format::Still(still) => {
                let encoders =
                    std::thread::available_parallelism().map_or(1, usize::from).min(MAX_STILL_ENCODERS);
                self.pipeline(
                    stage,
                    |stage| still.draw(stage),
                    |frames| self.write_stills(frames, encoders, on_frame),
                )
            }
            Format::Video(format) => {
                let Moments::Frames { fps, ref range } = self.moments else {
                    unreachable!("refused by `prepare`")
                };
                let draw = |stage: &mut Stage| stage.offline.picture(&stage.view);
                let draft = self.pipeline(stage, draw, |frames: Receiver<(u64, Pending<Picture>)>| {
                    let mut encoder = Encoder::new(format, fps, self.drafts());
                    for (_, pending) in frames {
                        encoder
                            .write(&pending.wait()?)
                            .with_context(|| format!("cannot write `{}`", self.output))?;
                        on_frame();
                    }
                    Ok(encoder)
                })?;
                let seconds = [range.start, range.end].map(|frame| frame as f64 / fps);
                let draft = draft.finish(stage.offline.soundtrack().map(|sound| sound.frames(seconds)));
                let draft = draft.with_context(|| format!("cannot write `{}`", self.output))?;
                deliver(&draft, &self.output.path(0))
            }
        }
    }

    /// Draws every frame on this thread, while `consume` takes them on another.
    fn pipeline<Frame: Send, Outcome: Send>(
        &self,
        stage: &mut Stage,
        draw: impl Fn(&mut Stage) -> Result<Frame>,
        consume: impl FnOnce(Receiver<(u64, Frame)>) -> Result<Outcome> + Send,
    ) -> Result<Outcome> {
        let (sender, frames) = sync_channel(QUEUED);
        std::thread::scope(move |scope| {
            let consumer = scope.spawn(|| consume(frames));
            for (number, time) in self.moments.iter() {
                stage.offline.advance_to(time)?;
                if sender.send((number, draw(stage)?)).is_err() {
                    break;
                }
            }
            drop(sender);
            consumer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn write_stills(
        &self,
        frames: Receiver<(u64, Encode)>,
        encoders: usize,
        on_frame: &(dyn Fn() + Sync),
    ) -> Result<()> {
        let frames = Mutex::new(Some(frames));
        let next = || frames.lock().as_ref()?.recv().ok();
        let work = || {
            let written = std::iter::from_fn(next).try_for_each(|(number, encode)| {
                let (draft, path) = (self.drafts().join(number.to_string()), self.output.path(number));
                fs::write(&draft, encode()?).map_err(|error| cannot_write(&path, &error))?;
                deliver(&draft, &path).inspect(|()| on_frame())
            });
            // One failure ends the others' work, and the drawing.
            written.inspect_err(|_| *frames.lock() = None)
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..encoders).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }
}

impl Still {
    fn draw(self, Stage { offline, view, .. }: &mut Stage) -> Result<Encode> {
        if self == Self::Exr {
            let pending = offline.raw_picture(view)?;
            return Ok(Box::new(|| Ok(pending.wait()?.exr())));
        }
        let pending = offline.picture(view)?;
        let encode = move |picture: Picture| {
            if self == Self::Png { picture.png() } else { picture.jpeg(JPEG_QUALITY) }
        };
        Ok(Box::new(move || Ok(encode(pending.wait()?))))
    }
}

fn deliver(draft: &Path, path: &Path) -> Result<()> {
    let moved = disk::destination(path).and_then(|file: PathBuf| fs::rename(draft, file));
    Ok(moved.map_err(|error| cannot_write(path, &error))?)
}

fn cannot_write(path: &Path, error: &std::io::Error) -> project::Error {
    project::Error::cannot("write", path, error)
}
