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
    Audio,
    Keyboard,
    Camera,
    Generated(Generated),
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
        Generated::all().map(Self::Generated).chain([Self::Audio, Self::Keyboard, Self::Camera])
    }
}

/// The text that `parse` reads.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "",
            Self::Path(path) => path,
            Self::Effect(effect) => return write!(f, "{EFFECT_PREFIX}{effect}"),
            Self::Audio => "audio",
            Self::Keyboard => "keyboard",
            Self::Camera => "camera",
            Self::Generated(generated) => generated.name(),
        })
    }
}
