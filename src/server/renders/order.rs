//! What a client may ask to have rendered, and what a worker is told.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::export::{Export, MAX_MOTION_BLUR, MAX_SUPERSAMPLE, Moments, Output, Quality};
use crate::picture::check_size;
use crate::playground::Command;
use crate::project::MAX_SECONDS;

/// For a clip, and for a run-up.
const LONGEST: f64 = 600.0;
const USUAL_RUN_UP: f64 = 10.0;
const MAX_FPS: f64 = 120.0;
/// Of all a clip's frames together, which bounds its file. A minute of 1080p at 60 frames a second just fits.
const MAX_PIXELS: u64 = 8_000_000_000;

#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = RenderFormat)]
pub enum Format {
    Png,
    Jpg,
    Exr,
    Mp4,
    Webm,
    Mov,
    Gif,
}

impl Format {
    pub fn file_name(self, stem: &str) -> String {
        format!("{stem}.{}", format!("{self:?}").to_lowercase())
    }

    fn output(self) -> Output {
        self.file_name("render").parse().expect("every format has an output")
    }
}

/// A still or a clip of an effect, with its present code and values.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = RenderRequest)]
pub struct Request {
    format: Format,
    /// The active one by default.
    #[schema(examples("lantern"))]
    pub effect: Option<String>,
    /// The live picture's by default.
    size: Option<[u32; 2]>,
    /// The clock's time at the first frame; the present by default.
    #[schema(minimum = 0, maximum = 1e12)]
    time: Option<f64>,
    /// Simulations start again this many seconds before `time`, or else at the clock's zero; 10 by default.
    #[schema(minimum = 0, maximum = 600)]
    run_up: Option<f64>,
    /// A clip's length. A still has none.
    #[schema(minimum = 0, maximum = 600)]
    seconds: Option<f64>,
    /// 60 by default, and 50 for a GIF.
    #[schema(minimum = 1, maximum = 120)]
    fps: Option<f64>,
    #[serde(default)]
    alpha: bool,
    /// N by N samples in each pixel.
    #[schema(minimum = 1)]
    supersample: Option<u32>,
    /// N moments in each frame.
    #[schema(minimum = 1)]
    motion_blur: Option<u32>,
    /// For how many seconds a clip's end blends into its start.
    #[schema(minimum = 0, maximum = 600)]
    seamless: Option<f64>,
}

/// A request with nothing left open.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub effect: String,
    pub format: Format,
    pub size: [u32; 2],
    /// The clock's time when the worker starts.
    pub start: f64,
    /// Seconds from there to the first frame.
    pub run_up: f64,
    pub fps: f64,
    /// `None` for a still.
    frames: Option<u64>,
    alpha: bool,
    supersample: u32,
    motion_blur: u32,
    seamless: f64,
    /// What brings a playground to the effect as it runs.
    pub commands: Vec<Command>,
}

impl Request {
    /// What is left out is as it is live. The error is the reason for a refusal.
    pub fn order(self, effect: String, live_size: [u32; 2], now: f64) -> Result<Order, String> {
        let (size, output) = (check_size(self.size.unwrap_or(live_size))?, self.format.output());
        let time = within("time", self.time.unwrap_or(now), 0.0, MAX_SECONDS)?;
        let run_up = within("run_up", self.run_up.unwrap_or(USUAL_RUN_UP), 0.0, LONGEST)?.min(time);
        let fps = within("fps", self.fps.unwrap_or(output.usual_fps()), 1.0, MAX_FPS)?;
        let frames = match (output.holds_many_frames(), self.seconds) {
            (true, Some(seconds)) => {
                Some((within("seconds", seconds, 0.0, LONGEST)? * fps).round().max(1.0) as u64)
            }
            (true, None) => return Err("a clip needs its length in `seconds`".into()),
            (false, None) if self.seamless.is_none() => None,
            (false, _) => return Err("a still takes neither `seconds` nor `seamless`".into()),
        };
        let most = MAX_PIXELS / (u64::from(size[0]) * u64::from(size[1]));
        if frames > Some(most) {
            let longest = (most as f64 / fps).floor();
            return Err(format!(
                "at this size and rate a clip may last {longest} s; `cutwater render` has no limit"
            ));
        }
        // A clip's frames are numbered from the worker's start.
        let run_up = if frames.is_some() { (run_up * fps).floor() / fps } else { run_up };
        let order = Order {
            effect,
            format: self.format,
            size,
            start: (time - run_up).max(0.0),
            run_up,
            fps,
            frames,
            alpha: self.alpha,
            supersample: within("supersample", self.supersample.unwrap_or(1), 1, MAX_SUPERSAMPLE)?,
            motion_blur: within("motion_blur", self.motion_blur.unwrap_or(1), 1, MAX_MOTION_BLUR)?,
            seamless: within("seamless", self.seamless.unwrap_or(0.0), 0.0, self.seconds.unwrap_or(0.0))?,
            commands: Vec::new(),
        };
        Export::check(&output, &order.moments(), &order.quality(), size)
            .map_err(|error| error.to_string())?;
        Ok(order)
    }
}

fn within<T: PartialOrd + std::fmt::Display>(name: &str, number: T, least: T, most: T) -> Result<T, String> {
    let fits = least <= number && number <= most;
    fits.then_some(number).ok_or_else(|| format!("`{name}` must be from {least} to {most}"))
}

impl Order {
    pub fn moments(&self) -> Moments {
        let (fps, first) = (self.fps, (self.run_up * self.fps).round() as u64);
        match self.frames {
            Some(frames) => Moments::Frames { range: first..first + frames, fps },
            None => Moments::One { time: self.run_up, fps },
        }
    }

    pub fn quality(&self) -> Quality {
        let Self { alpha, supersample, motion_blur, seamless, .. } = *self;
        Quality { alpha, supersample, motion_blur, seamless, ..Quality::default() }
    }
}
