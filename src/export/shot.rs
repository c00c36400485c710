//! Which moments are drawn, and how each frame is made of them.

use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::engine::{Drawing, Offline, View};
use crate::gpu::{Exposure, ExposureFormat, Pixels};
use crate::sound::RATE;

pub const MAX_SUPERSAMPLE: u32 = 16;
pub const MAX_MOTION_BLUR: u32 = 1024;

/// Which moments of the clock to draw.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Moments {
    One { time: f64, fps: f64 },
    Frames { range: Range<u64>, fps: f64 },
}

impl Moments {
    pub fn count(&self) -> u64 {
        match self {
            Self::One { .. } => 1,
            Self::Frames { range, .. } => range.end - range.start,
        }
    }

    pub fn fps(&self) -> f64 {
        let (Self::One { fps, .. } | Self::Frames { fps, .. }) = self;
        *fps
    }

    /// What a frame's file is numbered, by its place among these.
    pub fn number(&self, index: u64) -> u64 {
        match self {
            Self::One { .. } => index,
            Self::Frames { range, .. } => range.start + index,
        }
    }

    pub fn time(&self, index: u64) -> f64 {
        let start = if let Self::One { time, .. } = self { *time } else { 0.0 };
        start + self.number(index) as f64 / self.fps()
    }
}

/// What a render has that the live picture lacks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Quality {
    pub alpha: bool,
    /// Samples along each side of a pixel.
    pub supersample: u32,
    /// Samples in time.
    pub motion_blur: u32,
    /// The share of a frame's time over which those are spread, from its start.
    pub shutter: f64,
    /// For this many seconds, a clip's start fades in from what would follow its end.
    pub seamless: f64,
}

impl Default for Quality {
    fn default() -> Self {
        Self { alpha: false, supersample: 1, motion_blur: 1, shutter: 1.0, seamless: 0.0 }
    }
}

impl Quality {
    pub fn drawing(self) -> Drawing {
        Drawing { wants_alpha: self.alpha, supersample: self.supersample }
    }

    /// The length of the seam, in frames.
    pub(super) fn seam(self, moments: &Moments) -> u64 {
        (self.seamless * moments.fps()).round() as u64
    }
}

/// What is drawn, and which of its pictures is taken.
pub struct Subject {
    pub offline: Offline,
    pub view: View,
}

/// Draws the frames of some moments, in order.
pub struct Shot<'a> {
    subject: &'a mut Subject,
    moments: &'a Moments,
    quality: Quality,
    format: ExposureFormat,
    /// For a seam: a second run, one clip's length ahead. That costs its steps again, and no frame has to be kept.
    sequel: Option<Offline>,
    exposure: Option<Exposure>,
}

impl<'a> Shot<'a> {
    pub fn new(
        subject: &'a mut Subject,
        moments: &'a Moments,
        quality: Quality,
        is_raw: bool,
    ) -> Result<Self> {
        let sequel = (quality.seam(moments) > 0).then(|| subject.offline.open_again()).transpose()?;
        let format = ExposureFormat { size: subject.offline.size(), keeps_alpha: quality.alpha, is_raw };
        Ok(Self { subject, moments, quality, format, sequel, exposure: None })
    }

    /// Of every frame. A target's is not known until it is drawn.
    pub fn size(&self) -> Option<[u32; 2]> {
        self.subject.view.is_finished().then_some(self.format.size)
    }

    /// Tells `on_progress` how many frames are done, in fractions too, before each moment.
    pub fn draw(&mut self, index: u64, on_progress: &dyn Fn(f64)) -> Result<Pixels> {
        if !self.subject.view.is_finished() {
            self.subject.offline.advance_to(self.moments.time(index))?;
            return self.subject.offline.capture(&self.subject.view);
        }
        let (count, sequel_share) = (self.quality.motion_blur, self.sequel_share(index as f64));
        let mut runs = vec![(&mut self.subject.offline, index, 1.0 - sequel_share)];
        runs.extend(self.sequel.as_mut().map(|sequel| (sequel, index + self.moments.count(), sequel_share)));
        runs.retain(|(.., share)| *share > 0.0);
        for part in (0..count).map(|moment| f64::from(moment) / f64::from(count)) {
            on_progress(index as f64 + part);
            for (offline, index, share) in &mut runs {
                offline.advance_to(
                    self.moments.time(*index) + part * self.quality.shutter / self.moments.fps(),
                )?;
                let offsets = offline.offsets();
                let weight = *share / f64::from(count) / offsets.len() as f64;
                for offset in offsets {
                    let frame = offline.draw(offset)?;
                    if weight == 1.0 && frame.size() == self.format.size {
                        return Ok(frame.pixels(None)?);
                    }
                    let exposure = match &mut self.exposure {
                        Some(exposure) => exposure,
                        none => none.insert(Exposure::new(&frame, self.format)?),
                    };
                    exposure.add(&frame, weight)?;
                }
            }
        }
        Ok(self.exposure.as_mut().expect("a frame has a sample").finish()?)
    }

    /// It eases out, since in linear light the last hundredth of a bright picture still shows on a dark one.
    fn sequel_share(&self, index: f64) -> f64 {
        let seam = self.quality.seam(self.moments) as f64;
        let left = if index < seam { 1.0 - index / seam } else { 0.0 };
        left * left * (3.0 - 2.0 * left)
    }

    /// Left and right at `RATE`, once every frame is drawn.
    pub fn sound(&self) -> Option<impl Iterator<Item = [i16; 2]>> {
        let [start, end] = [0, self.moments.count()].map(|index| self.moments.time(index));
        let sound = self.subject.offline.soundtrack()?.frames([start, end]);
        let seam_end = self.moments.time(self.moments.count() + self.quality.seam(self.moments));
        let sequel = self.sequel.iter().filter_map(Offline::soundtrack);
        let mut sequel = sequel.flat_map(move |track| track.frames([end, seam_end]));
        Some(sound.enumerate().map(move |(place, own)| {
            let Some(next) = sequel.next() else { return own };
            let share = self.sequel_share(place as f64 * self.moments.fps() / f64::from(RATE));
            [0, 1].map(|side| {
                (f64::from(own[side]) * (1.0 - share) + f64::from(next[side]) * share).round() as i16
            })
        }))
    }
}
