//! What an image's parameter, or its `file` in a manifest, can name.

use std::fmt;

use super::Generated;

const EFFECT_PREFIX: &str = "effect:";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Source {
    #[default]
    None,
    /// A file, from the project's root.
    Path(String),
    /// Another effect's picture.
    Effect(String),
    /// What is heard.
    Audio(SoundView),
    Keyboard,
    Camera,
    Generated(Generated),
}

/// The textures that are made of a sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SoundView {
    /// A spectrum in decibels, and a wave above it.
    Shadertoy,
    Wave,
    /// Linear, as ISF and Bonzomatic have it, like the two after it.
    Spectrum,
    Smoothed,
    Integrated,
}

impl SoundView {
    const ALL: [Self; 5] = [Self::Shadertoy, Self::Wave, Self::Spectrum, Self::Smoothed, Self::Integrated];

    fn name(self) -> &'static str {
        match self {
            Self::Shadertoy => "audio",
            Self::Wave => "audio:wave",
            Self::Spectrum => "audio:spectrum",
            Self::Smoothed => "audio:smoothed",
            Self::Integrated => "audio:integrated",
        }
    }
}

impl Source {
    /// Any text that is no source's name is a path.
    pub fn parse(text: &str) -> Self {
        match text {
            "" => Self::None,
            _ if let Some(effect) = text.strip_prefix(EFFECT_PREFIX) => Self::Effect(effect.to_owned()),
            _ => Self::named()
                .find(|source| source.to_string() == text)
                .unwrap_or_else(|| Self::Path(text.to_owned())),
        }
    }

    /// Whether `Request::load` has work to do for it.
    pub fn is_still(&self) -> bool {
        matches!(self, Self::Path(_) | Self::Generated(_))
    }

    /// Those that one fixed word names.
    pub fn named() -> impl Iterator<Item = Self> {
        let live = SoundView::ALL.map(Self::Audio).into_iter().chain([Self::Keyboard, Self::Camera]);
        Generated::all().map(Self::Generated).chain(live)
    }
}

/// The text that `parse` reads.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "",
            Self::Path(path) => path,
            Self::Effect(effect) => return write!(f, "{EFFECT_PREFIX}{effect}"),
            Self::Audio(view) => view.name(),
            Self::Keyboard => "keyboard",
            Self::Camera => "camera",
            Self::Generated(generated) => generated.name(),
        })
    }
}
