//! Notes each command with its stamp, after the state that it needs.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::take::{Entry, Take};
use super::{Awaited, ClockChange, Command, Error, Playground, Reply, Stamp, Texts, values};
use crate::scene::Pointer;

/// In steps. A line is written at least this often, so that a recording that is cut short has nearly its whole length.
const LONGEST_SILENCE: f64 = 30.0;

/// A whole number of bars, in threes as in fours.
const BEATS_IN_BARS: f64 = 48.0;

impl Playground {
    /// Simulations start again as it begins, since what they held is in no file.
    pub fn start_recording(&mut self) -> Result<Reply, Error> {
        if self.recording.is_some() {
            return Err(Error::Conflict("a recording is already under way".into()));
        }
        self.recording = Some(Take::default());
        let reply = self.answer_after(Awaited::Recording);
        self.reconcile();
        Ok(reply)
    }

    /// Gives its last entries.
    pub fn stop_recording(&mut self) -> Vec<Entry> {
        self.refuse(Awaited::Recording, "the recording was stopped before it had begun");
        self.record(Command::Wait);
        let entries = self.take_entries();
        self.recording = None;
        self.reconcile();
        entries
    }

    pub fn take_entries(&mut self) -> Vec<Entry> {
        self.recording.as_mut().map(|recording| std::mem::take(&mut recording.entries)).unwrap_or_default()
    }

    /// The commands that bring a new playground to an effect as it is here, with its clock at `time`.
    pub fn opening(&self, effect: &str, time: f64) -> Vec<Command> {
        let now = self.clock.reading();
        let clock = ClockChange { time: Some(time), wrap: Some(now.wrap), ..ClockChange::default() };
        let mut commands = vec![Command::Clock(clock), self.configuration()];
        commands.extend(self.hearing.metronome.beat().map(|beat| {
            let beats = beat.beats() + (time - now.time) * beat.bpm / 60.0;
            // A count from before the first beat keeps its place in the bar.
            Command::Tempo { bpm: Some(beat.bpm), beats: Some(beats.max(beats.rem_euclid(BEATS_IN_BARS))) }
        }));
        // Before any values, which then undo what a drag does to a camera.
        let movements = self.mouse.movements().into_iter();
        commands.extend(movements.map(|(client, Pointer { position, down })| Command::Pointer {
            client,
            position,
            down,
        }));
        let mut effects = Vec::new();
        self.gather(effect, &mut Vec::new(), &mut effects);
        for effect in effects {
            let instance = &self.instances[effect];
            commands.extend(instance.declared.as_ref().map(|(_, texts)| Command::Save {
                effect: effect.to_owned(),
                main: Some(instance.file.path.clone()),
                files: Texts::clone(texts),
                lifted: BTreeSet::new(),
            }));
            commands.push(self.restoration(effect));
        }
        commands
    }

    fn configuration(&self) -> Command {
        Command::Configure { params: self.configured.clone(), loop_budget: self.loop_budget }
    }

    fn restoration(&self, effect: &str) -> Command {
        Command::Restore { effect: effect.to_owned(), values: self.store.live(effect).to_patch() }
    }

    pub(super) fn is_about_to_record(&self) -> bool {
        self.recording.as_ref().is_some_and(|recording| recording.start.is_none())
    }

    /// Whether the clock is held at zero until a recording has begun, so that the recording has all of a song.
    pub fn clock_waits_for_recording(&self) -> bool {
        self.is_about_to_record() && self.clock.now() == Stamp::default()
    }

    fn begun(&mut self) -> Option<&mut Take> {
        self.recording.as_mut().filter(|recording| recording.start.is_some())
    }

    pub(super) fn record(&mut self, command: Command) {
        let now = self.clock.now();
        if let Some(recording) = self.begun() {
            recording.push(now, command);
        }
    }

    /// Notes the state that a command starts from, and gives what to `record` if it succeeds.
    pub(super) fn prepare_entry(&mut self, command: &Command) -> Option<Command> {
        self.begun()?;
        match command {
            // These are noted by what comes of them. A replay has a size of its own.
            Command::Switch { .. }
            | Command::Save { .. }
            | Command::Reload { .. }
            | Command::Gesture { .. }
            | Command::Loading { .. } => None,
            Command::Resize { .. } | Command::Tap | Command::Wait => None,
            _ => {
                let effects = values::effects_in(command);
                command
                    .effect()
                    .into_iter()
                    .chain(effects.iter().map(String::as_str))
                    .for_each(|effect| self.introduce(effect));
                Some(command.clone())
            }
        }
    }

    pub(super) fn follow_recording(&mut self) {
        let is_calm = || self.is_settled() && !self.has_trials() && self.clock.owed_until().is_none();
        if self.is_about_to_record() && is_calm() {
            self.begin_recording();
        }
        if self.begun().is_none() {
            return;
        }
        self.wanted.clone().iter().for_each(|effect| self.introduce(effect));
        let inputs = self.wanted.iter().flat_map(|effect| {
            let instance = &self.instances[effect];
            let loading = instance
                .inputs
                .iter()
                .filter(|(name, input)| input.is_loading() || instance.held.contains(name));
            loading.map(|(name, _)| (effect.clone(), name.clone()))
        });
        let loading: HashSet<_> = inputs.collect();
        let before = std::mem::replace(&mut self.begun().expect("it has begun").loading, loading.clone());
        for key @ (effect, input) in before.symmetric_difference(&loading) {
            self.record(Command::Loading {
                effect: effect.clone(),
                input: input.clone(),
                done: before.contains(key),
            });
        }
    }

    fn begin_recording(&mut self) {
        self.restart_simulations();
        self.has_changes = true;
        self.revision += 1;
        let head = Entry::Head { format: Entry::FORMAT, effect: self.active().to_owned(), size: self.size };
        self.recording = Some(Take { start: Some(self.clock.now()), entries: vec![head], ..Take::default() });
        self.record(Command::Reset);
        self.record(Command::Clock(self.clock.reading().into()));
        self.record(self.configuration());
        for command in self.hearing.begin_afresh().into_iter().flatten() {
            self.perform(command).expect("it was so already");
        }
        for code in self.keyboard.let_go() {
            self.perform(Command::Key { code, down: true }).expect("a key is never refused");
        }
        // Before any values, which then undo what a drag does to a camera.
        for (client, Pointer { position, down }) in std::mem::take(&mut self.mouse).movements() {
            self.mouse.point(client, position, down);
            self.record(Command::Pointer { client, position, down });
        }
    }

    /// Notes an effect's texts and values, the first time that it matters.
    fn introduce(&mut self, effect: &str) {
        let is_known = self.instances.contains_key(effect);
        let Some(recording) =
            self.begun().filter(|recording| is_known && !recording.effects.contains_key(effect))
        else {
            return;
        };
        recording.effects.insert(effect.to_owned(), Default::default());
        self.record_texts(effect);
        self.record_values(effect);
    }

    pub(super) fn record_values(&mut self, effect: &str) {
        if self.begun().is_some_and(|recording| recording.effects.contains_key(effect)) {
            self.record(self.restoration(effect));
        }
    }

    /// Notes those texts of an effect's declared version that the recording lacks, and its form.
    pub(super) fn record_texts(&mut self, effect: &str) {
        let instance = &self.instances[effect];
        // One that has never loaded must not load in the replay either.
        let texts = instance.declared.as_ref().map(|(_, texts)| texts).or(instance.loaded.as_ref());
        let Some(texts) = texts.map(Arc::clone) else { return };
        let (main, lifted) = (Some(instance.file.path.clone()), instance.declared_lifted());
        let Some((known, known_lifted)) =
            self.begun().and_then(|recording| recording.effects.get_mut(effect))
        else {
            return;
        };
        let changed = texts.iter().filter(|(path, text)| known.get(*path) != Some(text));
        let files: Texts = changed.map(|(path, text)| (path.clone(), text.clone())).collect();
        known.extend(files.clone());
        if std::mem::replace(known_lifted, lifted.clone()) != lifted || !files.is_empty() {
            self.record(Command::Save { effect: effect.to_owned(), main, files, lifted });
        }
    }

    /// The renderer has been told of all commands so far.
    pub(super) fn note_turn(&mut self) {
        let now = self.clock.now();
        if let Some(recording) = self.begun() {
            recording.turn = Some(now);
        }
    }

    pub(super) fn note_time(&mut self) {
        let now = self.clock.now();
        if self.begun().is_some_and(|recording| now.0 - recording.last.0 >= LONGEST_SILENCE) {
            self.record(Command::Wait);
        }
    }
}
