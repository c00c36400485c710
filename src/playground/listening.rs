//! Brings sound to what follows it: drivers, and the textures of sound.

use super::hearing::{Hearing, Sound, Sounding};
use super::input::Input;
use super::{Command, Error, Playground, Scope};
use crate::diagnostic::{Diagnostic, Location};
use crate::params::{Snapshot, Value};
use crate::sound::{Heard, Samples};
use crate::texture::SoundView;

/// For each effect.
const MAX_WARNINGS: usize = 8;

const NO_SOUND: &str = "this effect reacts to sound, and hears none";
const HOW_TO_HEAR: &str = "give it `--audio FILE`, `--audio default` for the microphone, or `--audio system`";

impl Playground {
    pub fn listen(&mut self, sound: Sound) {
        self.hearing.sound = sound;
        self.revision += 1;
        self.reconcile();
    }

    /// Takes what a device has heard since the last step.
    pub fn hear(&mut self, heard: Heard) {
        if !self.is_replaying_sound() {
            // Samples are nearly all of a recording's size, and only textures need them.
            let samples = if self.reads_sound_textures() { heard.samples } else { Samples::default() };
            self.apply(Command::Hear(Heard { samples, ..heard })).expect("sound is never refused");
        }
    }

    pub(super) fn set_tempo(&mut self, bpm: Option<f64>, beats: Option<f64>) -> Result<(), Error> {
        let (now, was_set) = (self.hearing.signals().beat, self.hearing.metronome.beat().is_some());
        self.hearing.metronome.set(bpm, beats.unwrap_or(now.beats()))?;
        // An effect that follows the beat alone now does or does not need sound.
        self.revision += u64::from(was_set != bpm.is_some());
        Ok(())
    }

    pub(super) fn tap(&mut self) -> Result<(), Error> {
        let beat = self.hearing.signals().beat;
        let tempo = self.hearing.metronome.tap(self.clock.now(), beat);
        tempo.map_or(Ok(()), |tempo| self.perform(tempo).map(drop))
    }

    /// Hears the track up to the clock.
    pub(super) fn follow_track(&mut self) {
        let Hearing { sound: Sound::Track(track), heard_step, sampled_step, .. } = &self.hearing else {
            return;
        };
        if self.is_replaying_sound() {
            return;
        }
        let step = self.clock.step();
        let needs_samples = *sampled_step != Some(step) && self.reads_sound_textures();
        if needs_samples || *heard_step != Some(step) {
            let samples = if needs_samples { track.samples(*sampled_step, step) } else { Samples::default() };
            let heard = Heard { samples, ..track.heard(step) };
            self.hearing.heard_step = Some(step);
            self.hearing.sampled_step = needs_samples.then_some(step);
            self.perform(Command::Hear(heard)).expect("sound is never refused");
        }
    }

    pub fn sounding(&self) -> Sounding {
        let is_tempo_set = self.hearing.metronome.beat().is_some();
        Sounding { signals: self.hearing.signals(), profile: self.hearing.profile.clone(), is_tempo_set }
    }

    /// An effect's values as its drivers leave them.
    pub(super) fn driven(&self, snapshot: &Snapshot) -> Value {
        snapshot.drivers.apply(&snapshot.values, self.clock.time(), &self.hearing.signals())
    }

    /// A render also stays as the timeline's last sound has left it.
    fn is_replaying_sound(&self) -> bool {
        self.hearing.is_replayed && (self.cues.is_some() || self.effects_to_load == Scope::Needed)
    }

    fn drivers_read(&self, start: &str) -> bool {
        self.wanted.iter().filter_map(|effect| self.store.snapshot(effect)).any(|now| now.drivers.read(start))
    }

    fn reads_sound_textures(&self) -> bool {
        self.wanted_inputs().any(|input| input.sound_view().is_some())
    }

    /// Whether what is heard changes any picture.
    pub(super) fn reacts_to_sound(&self) -> bool {
        self.reads_sound_textures() || self.drivers_read("audio.") || self.drivers_read("beat.")
    }

    /// Whether a texture adds up what it hears, so that a long run of steps is not to be skipped.
    pub fn accumulates_sound(&self) -> bool {
        self.wanted_inputs().any(|input| input.sound_view() == Some(SoundView::Integrated))
    }

    /// Whether sound, videos or drivers move with the clock.
    pub(super) fn is_played(&self) -> bool {
        self.hearing.is_on()
            || self.hearing.metronome.beat().is_some()
            || self.wanted_inputs().any(Input::plays_file)
            || self.drivers_read("time")
    }

    /// Drivers that do nothing, and effects that wait for sound.
    pub(super) fn driver_warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for effect in self.shown() {
            let (instance, Some(Snapshot { drivers, .. })) =
                (&self.instances[effect], self.store.snapshot(effect))
            else {
                continue;
            };
            let warn = |message: String| Diagnostic {
                effect: effect.to_owned(),
                ..Location::of_file(&instance.file.path).warning(message)
            };
            let idle = drivers.misfits.iter().take(MAX_WARNINGS);
            warnings.extend(idle.map(|misfit| {
                warn(format!("the driver of `{}` does nothing: {}", misfit.path, misfit.reason))
            }));
            let wants_sound = instance.inputs.values().any(|input| input.sound_view().is_some())
                || drivers.read("audio.")
                || (drivers.read("beat.") && self.hearing.metronome.beat().is_none());
            if wants_sound && !self.hearing.is_on() {
                warnings.push(warn(NO_SOUND.to_owned()).note(HOW_TO_HEAR));
            }
        }
        warnings
    }
}
