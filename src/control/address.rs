//! Where a controller's message comes from.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const FORMS: &str = "`osc:/ADDRESS`, `midi:CHANNEL/cc/NUMBER`, `midi:CHANNEL/note/NUMBER`, \
    `midi:CHANNEL/program/NUMBER`, `midi:CHANNEL/bend` or `midi:CHANNEL/pressure`";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum ControlAddress {
    Osc(String),
    /// Channels count from 1.
    Midi(u8, Control),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Control {
    Controller(u8),
    Note(u8),
    Program(u8),
    Bend,
    Pressure,
}

impl ControlAddress {
    /// The address of a MIDI message, and its value from 0 to 1.
    pub fn of_midi(message: &[u8]) -> Option<(Self, f64)> {
        let (&status, data) = message.split_first().filter(|(_, data)| data.is_ascii())?;
        let share = |byte: u8| f64::from(byte) / 127.0;
        let (control, value) = match (status >> 4, data) {
            (0x8, &[key, _]) => (Control::Note(key), 0.0),
            (0x9, &[key, velocity]) => (Control::Note(key), share(velocity)),
            (0xB, &[number, value]) => (Control::Controller(number), share(value)),
            (0xC, &[number]) => (Control::Program(number), 1.0),
            (0xD, &[value]) => (Control::Pressure, share(value)),
            (0xE, &[low, high]) => {
                // The wheel rests at 8,192, and goes one less far up than down.
                let bend = f64::from(u16::from(high) << 7 | u16::from(low)) - 8192.0;
                (Control::Bend, 0.5 + bend / if bend > 0.0 { 16382.0 } else { 16384.0 })
            }
            _ => return None,
        };
        Some((Self::Midi((status & 0xF) + 1, control), value))
    }

    /// A key is down however softly it was struck.
    pub fn is_key(&self) -> bool {
        matches!(self, Self::Midi(_, Control::Note(_)))
    }
}

impl FromStr for ControlAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unknown = || format!("`{text:.100}` is no controller's address; the forms are {FORMS}");
        let number = |digits: &str, what: &str, range: RangeInclusive<u8>| {
            let outside =
                || format!("a MIDI {what} is from {} to {}, in `{text:.100}`", range.start(), range.end());
            digits.parse().ok().filter(|number| range.contains(number)).ok_or_else(outside)
        };
        match text.split_once(':').ok_or_else(unknown)? {
            ("osc", address) if address.starts_with('/') => Ok(Self::Osc(address.to_owned())),
            ("midi", rest) => {
                let parts: Vec<_> = rest.split('/').collect();
                let control = match parts[1..] {
                    ["cc", digits] => Control::Controller(number(digits, "controller", 0..=127)?),
                    ["note", digits] => Control::Note(number(digits, "note", 0..=127)?),
                    ["program", digits] => Control::Program(number(digits, "program", 0..=127)?),
                    ["bend"] => Control::Bend,
                    ["pressure"] => Control::Pressure,
                    _ => return Err(unknown()),
                };
                Ok(Self::Midi(number(parts[0], "channel", 1..=16)?, control))
            }
            _ => Err(unknown()),
        }
    }
}

impl fmt::Display for ControlAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Osc(address) => write!(f, "osc:{address}"),
            Self::Midi(channel, Control::Controller(number)) => write!(f, "midi:{channel}/cc/{number}"),
            Self::Midi(channel, Control::Note(number)) => write!(f, "midi:{channel}/note/{number}"),
            Self::Midi(channel, Control::Program(number)) => write!(f, "midi:{channel}/program/{number}"),
            Self::Midi(channel, Control::Bend) => write!(f, "midi:{channel}/bend"),
            Self::Midi(channel, Control::Pressure) => write!(f, "midi:{channel}/pressure"),
        }
    }
}

impl TryFrom<String> for ControlAddress {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<ControlAddress> for String {
    fn from(address: ControlAddress) -> Self {
        address.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn midi_messages_have_the_addresses_that_are_written() {
        for (message, address, value) in [
            (&[0xB0, 7, 127][..], "midi:1/cc/7", 1.0),
            (&[0x9F, 36, 0], "midi:16/note/36", 0.0),
            (&[0x80, 36, 64], "midi:1/note/36", 0.0),
            (&[0xC2, 5], "midi:3/program/5", 1.0),
            (&[0xE0, 0, 0], "midi:1/bend", 0.0),
            (&[0xE0, 0, 64], "midi:1/bend", 0.5),
            (&[0xE0, 127, 127], "midi:1/bend", 1.0),
        ] {
            assert_eq!(ControlAddress::of_midi(message), Some((address.parse().unwrap(), value)));
        }
    }

    #[test]
    fn any_bytes_give_nothing_or_an_address_that_reads_back() {
        let mut random = fastrand::Rng::with_seed(1);
        let messages = (0..20_000).map(|_| (0..random.u8(..5)).map(|_| random.u8(..)).collect::<Vec<_>>());
        let known: Vec<_> = messages.filter_map(|message| ControlAddress::of_midi(&message)).collect();
        assert!(known.len() > 100);
        for (address, value) in known {
            assert_eq!(address.to_string().parse(), Ok(address));
            assert!((0.0..=1.0).contains(&value));
        }
    }
}
