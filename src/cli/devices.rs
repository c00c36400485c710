//! `cutwater devices`: what can be listened to.

use anyhow::Result;

use super::print;
use crate::{control, sound};

pub fn list() -> Result<()> {
    let sounds = sound::devices().into_iter().map(|(name, about)| format!("{name:<28} {about}"));
    section("Sound, for --audio", sounds.collect())?;
    section("MIDI, all of which is listened to", control::midi_inputs())
}

fn section(title: &str, lines: Vec<String>) -> Result<()> {
    let lines = if lines.is_empty() { "none".to_owned() } else { lines.join("\n  ") };
    print(&format!("{title}:\n  {lines}"))
}
