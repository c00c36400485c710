//! What the config asks of a stream.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::destination::Destination;
use crate::export::ffmpeg;
use crate::project::Config;

/// Packets a second.
pub const RATE: u32 = 60;

/// What H.264's decoders commonly take.
const MAX_SIDE: u32 = 4096;

/// In kilobits a second. A lower number is more likely meant as megabits.
const BITRATES: RangeInclusive<u32> = 100..=1_000_000;

/// Where a stream goes, and in which form.
pub struct Settings {
    pub(super) destination: Destination,
    /// Even, as colour at half resolution needs.
    pub(super) size: [u32; 2],
    /// The most kilobits a second.
    pub(super) bitrate: Option<u32>,
}

impl Settings {
    /// `None` if the config asks for no stream.
    pub fn of(config: &Config) -> Result<Option<Self>> {
        let Some(to) = &config.stream.to else { return Ok(None) };
        let (size, bitrate) = (config.window.picture_size(), config.stream.bitrate);
        ensure!(
            bitrate.is_none_or(|bitrate| BITRATES.contains(&bitrate)),
            "a stream's bitrate must be from {} to {} kilobits a second",
            BITRATES.start(),
            BITRATES.end()
        );
        ensure!(ffmpeg::is_installed(), "a stream needs ffmpeg, which is not on the PATH; install it");
        ensure!(
            size.iter().all(|side| *side <= MAX_SIDE),
            "cannot stream {}x{}: each side must be at most {MAX_SIDE}",
            size[0],
            size[1]
        );
        Ok(Some(Self {
            destination: Destination::open(to)?,
            size: size.map(|side| side.next_multiple_of(2)),
            bitrate,
        }))
    }
}
