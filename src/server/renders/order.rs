//! What a client may ask to have rendered, and what a worker is told.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::export::{Export, Format, MAX_MOTION_BLUR, MAX_SUPERSAMPLE, Moments, Output, Quality};
use crate::picture::check_size;
use crate::playground::Command;
use crate::project::MAX_SECONDS;

/// For a clip, and for a run-up.
const LONGEST: f64 = 600.0;
const USUAL_RUN_UP: f64 = 10.0;
const MAX_FPS: f64 = 120.0;
/// Of all a clip's frames together, which bounds its file. A minute of 1080p at 60 frames a second just fits.
const MAX_PIXELS: u64 = 8_000_000_000;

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
    /// Counted from there. Simulations run up to the first.
    pub moments: Moments,
    pub quality: Quality,
    /// What brings a playground to the effect as it runs.
    pub commands: Vec<Command>,
}

impl Request {
    /// What is left out is as it is live. The error is the reason for a refusal.
    pub fn order(self, effect: String, live_size: [u32; 2], now: f64) -> Result<Order, String> {
        let size = check_size(self.size.unwrap_or(live_size))?;
        let output: Output = self.format.file_name("render").parse()?;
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
        let first = (run_up * fps).floor() as u64;
        let moments = match frames {
            Some(frames) => Moments::Frames { range: first..first + frames, fps },
            None => Moments::One { time: run_up, fps },
        };
        let quality = Quality {
            alpha: self.alpha,
            supersample: within("supersample", self.supersample.unwrap_or(1), 1, MAX_SUPERSAMPLE)?,
            motion_blur: within("motion_blur", self.motion_blur.unwrap_or(1), 1, MAX_MOTION_BLUR)?,
            seamless: within("seamless", self.seamless.unwrap_or(0.0), 0.0, self.seconds.unwrap_or(0.0))?,
            ..Quality::default()
        };
        Export::check(&output, &moments, &quality, size).map_err(|error| error.to_string())?;
        let start = (time - moments.time(0)).max(0.0);
        Ok(Order { effect, format: self.format, size, start, moments, quality, commands: Vec::new() })
    }
}

fn within<T: PartialOrd + std::fmt::Display>(name: &str, number: T, least: T, most: T) -> Result<T, String> {
    let fits = least <= number && number <= most;
    fits.then_some(number).ok_or_else(|| format!("`{name}` must be from {least} to {most}"))
}
