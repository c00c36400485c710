//! What is heard.
//!
//! Sound only ever changes through `Command::Hear`, whether a device, a track or a recording gives it.

use std::sync::Arc;

use super::Command;
use super::metronome::Metronome;
use crate::sound::{Heard, Profile, Signals, Spectra, Track};

#[derive(Clone, Default)]
pub enum Sound {
    #[default]
    None,
    /// It plays on the clock.
    Track(Arc<Track>),
    /// `Playground::hear` is called before each step.
    Live,
}

/// The sound as it is now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sounding {
    pub signals: Signals,
    pub profile: Profile,
    /// Whether the beat is tapped or given, and not heard.
    pub is_tempo_set: bool,
}

#[derive(Default)]
pub struct Hearing {
    pub sound: Sound,
    /// Set if a timeline brings sound of its own, which takes the place of any other while that plays.
    pub is_replayed: bool,
    /// The steps of the track up to which the signals, and the spectra, have got.
    pub heard_step: Option<u64>,
    pub sampled_step: Option<u64>,
    signals: Signals,
    pub profile: Profile,
    pub spectra: Spectra,
    /// Grows whenever the spectra change.
    pub revision: u64,
    pub metronome: Metronome,
}

impl Hearing {
    pub fn take(&mut self, Heard { signals, profile, samples }: Heard) {
        self.signals = signals;
        self.profile = profile;
        if !samples.is_empty() {
            self.spectra.hear(&samples);
            self.revision += 1;
        }
    }

    pub fn signals(&self) -> Signals {
        Signals { beat: self.metronome.beat().unwrap_or(self.signals.beat), ..self.signals }
    }

    /// Forgets what no recording could hold, and gives the commands that bring back the rest.
    pub fn begin_afresh(&mut self) -> [Option<Command>; 2] {
        self.spectra = Spectra::default();
        self.sampled_step = None;
        self.revision += 1;
        let tempo = self
            .metronome
            .beat()
            .map(|beat| Command::Tempo { bpm: Some(beat.bpm), beats: Some(beat.beats()) });
        [self.is_on().then(|| Command::Hear(Heard { signals: self.signals, ..Heard::default() })), tempo]
    }

    pub fn is_on(&self) -> bool {
        self.is_replayed || !matches!(self.sound, Sound::None)
    }
}
