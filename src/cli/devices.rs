//! `cutwater devices`: what can be heard and seen, and the screens.

use anyhow::Result;

use super::terminal::print;
use crate::video::camera;
use crate::window::Desktop;
use crate::{control, sound};

pub fn list() -> Result<()> {
    let lines = |devices: Vec<(String, String)>| {
        devices.into_iter().map(|(name, about)| format!("{name:<28} {about}")).collect::<Vec<_>>()
    };
    section("Sound, for --audio", lines(sound::devices()))?;
    section("Cameras, for --camera", camera::list().map_or_else(|reason| vec![reason], lines))?;
    let monitors = Desktop::connect().and_then(Desktop::monitors);
    section(
        "Monitors, for --monitor",
        monitors.map_or_else(|reason| vec![format!("none: {reason}")], lines),
    )?;
    section("MIDI, all of which is listened to", control::midi_inputs())
}

fn section(title: &str, lines: Vec<String>) -> Result<()> {
    let lines = if lines.is_empty() { "none".to_owned() } else { lines.join("\n  ") };
    print(&format!("{title}:\n  {lines}"))
}
