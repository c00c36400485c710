//! The adapter knows no types, but some of naga's complaints tell it one, for another try.

use std::ops::Range;

use naga::front::glsl::Error;

use super::host::CHANNELS;

#[derive(Clone, PartialEq)]
pub enum TypeHint {
    /// This channel is a cube map. Nothing in a pasted shader says so, but for how it is read.
    Cube(String),
    /// The swizzle that ends at this byte of the source is of a scalar, as desktop GLSL allows.
    ScalarSwizzle(usize),
}

impl TypeHint {
    /// `error` is about `text`, at what was written at `origin`.
    pub fn of(error: &Error, text: &str, origin: Range<usize>) -> Option<Self> {
        let message = error.kind.to_string();
        if let Some(member) = message.strip_prefix("Can't lookup field on this type") {
            let is_first = member.trim_matches([' ', '"']).chars().all(|component| "xrs".contains(component));
            return is_first.then_some(Self::ScalarSwizzle(origin.end));
        }
        let (_, arguments) = text.get(error.meta.to_range()?)?.split_once('(')?;
        let channel = arguments.split([' ', ',']).find(|word| CHANNELS.contains(word))?;
        message.starts_with("Unknown function").then(|| Self::Cube(channel.to_owned()))
    }
}
