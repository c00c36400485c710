//! What is heard, as data that a command can carry.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Signals {
    pub audio: Audio,
    pub beat: Beat,
}

/// Each from 0 to 1, where 1 is the loudest of the last few seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Audio {
    pub level: f64,
    /// Below 250 Hz.
    pub bass: f64,
    pub mid: f64,
    /// Above 4 kHz.
    pub high: f64,
    /// Jumps to 1 when a sound starts, and dies away.
    pub onset: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Beat {
    /// From 0 on a beat to 1 just before the next.
    pub phase: f64,
    /// Beats so far.
    pub count: u32,
    /// Beats a minute; 0 while there is no beat.
    pub bpm: f64,
}

impl Signals {
    /// As formulas write them, in the order of `numbers`.
    pub const NAMES: [&str; 8] = [
        "audio.level",
        "audio.bass",
        "audio.mid",
        "audio.high",
        "audio.onset",
        "beat.phase",
        "beat.count",
        "beat.bpm",
    ];

    pub fn numbers(&self) -> [f64; 8] {
        let Self { audio: Audio { level, bass, mid, high, onset }, beat: Beat { phase, count, bpm } } = *self;
        [level, bass, mid, high, onset, phase, count.into(), bpm]
    }
}

impl Beat {
    /// After this many beats and parts of one.
    pub fn at(beats: f64, bpm: f64) -> Self {
        Self { phase: beats.fract(), count: beats as u32, bpm }
    }

    pub fn beats(&self) -> f64 {
        f64::from(self.count) + self.phase
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Heard {
    pub signals: Signals,
    /// For the panel's meter. It changes no picture, so recordings leave it out.
    #[serde(skip)]
    pub profile: Profile,
    /// Those since the last that were heard, for the textures.
    #[serde(skip_serializing_if = "<[i16]>::is_empty")]
    pub samples: Samples,
}

/// A coarse spectrum from the lowest band up, in which 255 is the loudest of late and 0 is 60 dB below that.
pub type Profile = Arc<[u8]>;

/// In JSON, little-endian and in Base64.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples(pub Vec<i16>);

impl std::ops::Deref for Samples {
    type Target = [i16];

    fn deref(&self) -> &[i16] {
        &self.0
    }
}

impl Serialize for Samples {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes: Vec<u8> = self.iter().flat_map(|sample| sample.to_le_bytes()).collect();
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }
}

impl<'de> Deserialize<'de> for Samples {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes =
            BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)?;
        Ok(Self(bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect()))
    }
}
