//! The paths of the API that a mapping can lead to.

use crate::params::Update;

const FORMS: &str = "`params/EFFECT/PATH`, `drivers/EFFECT/PATH`, `presets/EFFECT/NAME/apply`, `active`, `clock`, \
    `clock/paused`, `clock/speed`, `clock/time`, `clock/step`, `clock/reset`, `beat/bpm` or `beat/tap`";

pub enum Route<'a> {
    Parameter { effect: &'a str, path: &'a str },
    Driver { effect: &'a str, path: &'a str },
    Preset { effect: &'a str, name: &'a str },
    Active { effect: Option<&'a str> },
    Clock,
    Paused,
    Speed,
    Time,
    Step,
    Reset,
    Tempo,
    Tap,
}

impl<'a> Route<'a> {
    pub fn of(to: &'a str) -> Result<Self, String> {
        let (route, rest) = Update::split_address(to);
        let (effect, path) = Update::split_address(rest);
        Ok(match (route, rest) {
            ("params", _) => Self::Parameter { effect, path },
            ("drivers", _) => Self::Driver { effect, path },
            ("presets", _) => Self::Preset { effect, name: path.strip_suffix("/apply").unwrap_or(path) },
            ("active", _) => Self::Active { effect: Some(rest).filter(|name| !name.is_empty()) },
            ("clock", "") => Self::Clock,
            ("clock", "paused") => Self::Paused,
            ("clock", "speed") => Self::Speed,
            ("clock", "time") => Self::Time,
            ("clock", "step") => Self::Step,
            ("clock", "reset") => Self::Reset,
            ("beat", "bpm") => Self::Tempo,
            ("beat", "tap") => Self::Tap,
            _ => return Err(format!("a mapping cannot lead to `{to:.100}`; it can to {FORMS}")),
        })
    }

    /// Whether it can follow a control's position. The others act on a press.
    pub fn is_continuous(&self) -> bool {
        matches!(self, Self::Parameter { .. } | Self::Paused | Self::Speed | Self::Time | Self::Tempo)
    }
}
