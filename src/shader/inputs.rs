//! The uniform members that the engine fills in, under the names that people give them.

use crate::params::Layout;

/// What the engine fills in. A vector takes as many of the listed numbers as it has room for, and a scalar the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Time,
    Milliseconds,
    DeltaTime,
    Frame,
    FrameRate,
    /// The width and height of the pass's target (of the picture, in a compute pass), then 1.
    Resolution,
    Height,
    /// Width over height.
    Aspect,
    /// Pixels from the top left, then 1 while the button is down, then 0.
    Mouse,
    MouseY,
    /// `iMouse`: pixels from the bottom left, where the drag is or ended; then where it began, negated once over.
    ShadertoyMouse,
    /// `iDate`: a fixed year, month and day, then the clock's time, so that renders repeat.
    Date,
    /// 1 in a render that keeps alpha, where the background is to be left out.
    WantsAlpha,
    /// Inputs with no meaning here, such as `iSampleRate`.
    Zero,
}

const PICTURE: &[&str] =
    &["window", "win", "screen", "canvas", "viewport", "surface", "display", "framebuffer", "resolution"];
const SIZE: &[&str] =
    &["size", "dim", "dims", "dimension", "dimensions", "extent", "res", "resolution", "wh"];
const TIME: &[&str] =
    &["time", "elapsed", "elapsedtime", "timeelapsed", "globaltime", "totaltime", "currenttime"];
const SECONDS: &[&str] = &["", "s", "sec", "secs", "seconds", "inseconds"];
const POINTER: &[&str] = &["mouse", "cursor"];

impl Input {
    /// What a name can only mean. Case, underscores and a leading `i` or `u` make no difference; the type does.
    pub(super) fn named(name: &str, layout: &Layout) -> Option<Self> {
        by_spelling(name, |name| match (name, layout) {
            ("isamplerate" | "ichanneltime" | "ichannelresolution", _) => Some(Self::Zero),
            (_, Layout::Scalar(_)) => Self::scalar(name),
            (_, Layout::Vector(..)) => Self::vector(name),
            _ => None,
        })
    }

    /// What a name usually means, though it would also suit a parameter.
    pub fn guessed(name: &str, layout: &Layout) -> Option<Self> {
        by_spelling(name, |name| match (name, layout) {
            ("t" | "seconds" | "secs" | "clock" | "now", Layout::Scalar(_)) => Some(Self::Time),
            ("dt", Layout::Scalar(_)) => Some(Self::DeltaTime),
            ("width" | "w", Layout::Scalar(_)) => Some(Self::Resolution),
            ("height" | "h", Layout::Scalar(_)) => Some(Self::Height),
            ("aspect" | "aspectratio", Layout::Scalar(_)) => Some(Self::Aspect),
            (_, Layout::Vector(_, 2)) => {
                let is_size = joins(name, &["", "view", "output", "render", "target", "frame"], SIZE);
                (is_size || PICTURE.contains(&name)).then_some(Self::Resolution)
            }
            _ => None,
        })
    }

    fn scalar(name: &str) -> Option<Self> {
        Some(match name {
            "deltatime" | "timedelta" => Self::DeltaTime,
            "frame" | "framecount" | "framecounter" | "frameindex" | "framenumber" | "framenum" => {
                Self::Frame
            }
            "wantsalpha" => Self::WantsAlpha,
            "framerate" => Self::FrameRate,
            _ if joins(name, TIME, SECONDS) => Self::Time,
            _ if joins(name, TIME, &["ms", "millis", "milliseconds"]) => Self::Milliseconds,
            _ if joins(name, PICTURE, &["width", "w"]) || name == "resolutionx" => Self::Resolution,
            _ if joins(name, PICTURE, &["height", "h"]) || name == "resolutiony" => Self::Height,
            _ if joins(name, PICTURE, &["aspect", "aspectratio"]) => Self::Aspect,
            _ if joins(name, POINTER, &["x"]) => Self::Mouse,
            _ if joins(name, POINTER, &["y"]) => Self::MouseY,
            _ => return None,
        })
    }

    fn vector(name: &str) -> Option<Self> {
        Some(match name {
            "imouse" => Self::ShadertoyMouse,
            "idate" => Self::Date,
            _ if joins(name, PICTURE, SIZE) || name == "resolution" => Self::Resolution,
            _ if joins(name, POINTER, &["", "pos", "position", "xy"]) => Self::Mouse,
            _ => return None,
        })
    }
}

fn by_spelling(name: &str, meaning: impl Fn(&str) -> Option<Input>) -> Option<Input> {
    let name = name.replace('_', "").to_lowercase();
    meaning(&name).or_else(|| meaning(name.strip_prefix(['i', 'u'])?))
}

/// Whether `name` is one of `firsts` followed by one of `seconds`.
fn joins(name: &str, firsts: &[&str], seconds: &[&str]) -> bool {
    firsts.iter().filter_map(|first| name.strip_prefix(first)).any(|rest| seconds.contains(&rest))
}

/// `_anything`, `pad`, `pad0`, `padding_2` and the like.
pub fn is_padding(name: &str) -> bool {
    name.starts_with('_')
        || matches!(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_'), "pad" | "padding")
}
