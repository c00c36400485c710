//! The uniform members that the engine fills in, under the names that people give them.

use crate::params::Layout;

/// What the engine fills in. A vector takes as many of the listed numbers as it has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Time,
    DeltaTime,
    Frame,
    FrameRate,
    /// The width and height of the pass's target (of the picture, in a compute pass), then 1.
    Resolution,
    /// Pixels from the top left, then 1 while the button is down, then 0.
    Mouse,
    /// `iMouse`: pixels from the bottom left, where the drag is or ended; then where it began, negated once over.
    ShadertoyMouse,
    /// `iDate`: a fixed year, month and day, then the clock's time, so that renders repeat.
    Date,
    /// Inputs with no meaning here, such as `iSampleRate`.
    Zero,
}

impl Input {
    /// Case, underscores and a leading `i` or `u` make no difference; a type that cannot hold the input does.
    pub(super) fn named(name: &str, layout: &Layout) -> Option<Self> {
        let name = name.replace('_', "").to_lowercase();
        let input = Self::spelled(&name).or_else(|| Self::spelled(name.strip_prefix(['i', 'u'])?))?;
        let fits = match input {
            Self::Time | Self::DeltaTime | Self::Frame | Self::FrameRate => {
                matches!(layout, Layout::Scalar(_))
            }
            Self::Resolution | Self::Mouse | Self::ShadertoyMouse | Self::Date => {
                matches!(layout, Layout::Vector(..))
            }
            Self::Zero => true,
        };
        fits.then_some(input)
    }

    fn spelled(name: &str) -> Option<Self> {
        Some(match name {
            "time" | "elapsed" | "elapsedtime" | "timeelapsed" | "globaltime" => Self::Time,
            "deltatime" | "timedelta" => Self::DeltaTime,
            "frame" | "framecount" | "frameindex" | "framenumber" => Self::Frame,
            "framerate" => Self::FrameRate,
            "resolution" | "windowsize" | "screensize" | "canvassize" | "viewportsize" => Self::Resolution,
            "mouse" | "mousepos" | "mouseposition" | "cursor" | "cursorpos" | "cursorposition" => Self::Mouse,
            "imouse" => Self::ShadertoyMouse,
            "idate" => Self::Date,
            "isamplerate" | "ichanneltime" | "ichannelresolution" => Self::Zero,
            _ => return None,
        })
    }
}

/// `_anything`, `pad`, `pad0`, `padding_2` and the like.
pub fn is_padding(name: &str) -> bool {
    name.starts_with('_')
        || matches!(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_'), "pad" | "padding")
}
