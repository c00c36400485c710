//! The commands that change values.

use std::sync::Arc;

use serde_json::{Map, Value as Json};

use super::metronome::Metronome;
use super::{Clock, Command, Error, Playground, Reply};
use crate::params::{self, Misfit, Snapshots, Store, Transition, Update, segments};
use crate::project::MAX_LOOP_BUDGET;
use crate::texture::Source;

/// Fills in the effect of a command that names none.
pub fn address(command: &mut Command, active: &str, store: &Store, is_effect: impl Fn(&str) -> bool) {
    match command {
        Command::Update { effect, path, .. } if effect.is_empty() => {
            let is_parameter =
                |path: &str| store.snapshot(active).and_then(|now| now.schema.at(segments(path)));
            let (first, rest) = Update::split_address(path);
            let names_it =
                is_effect(first) && is_parameter(if first == active { path } else { first }).is_none();
            *effect = if names_it { first } else { active }.to_owned();
            if names_it {
                *path = rest.to_owned();
            }
        }
        Command::Preset { effect, .. } | Command::Drive { effect, .. } | Command::Save { effect, .. }
            if effect.is_empty() =>
        {
            active.clone_into(effect);
        }
        _ => {}
    }
}

/// Does nothing for a command that changes no values.
pub fn change(store: &mut Store, command: Command) -> Result<Reply, params::Error> {
    Ok(match command {
        Command::Update { effect, method, path, value, over, ease } => {
            let transition = Transition::requested(over, ease)?;
            Reply::Written(store.write(&effect, &Update { method, path, value, transition })?)
        }
        Command::Preset { effect, values, over, ease } => {
            Reply::Skipped(store.replace(&effect, &values, Transition::requested(over, ease)?)?)
        }
        Command::Restore { effect, values } => {
            store.restore(&effect, &values);
            Reply::Done
        }
        Command::Drive { effect, path, formula } => {
            store.drive(&effect, &path, &formula)?;
            Reply::Done
        }
        _ => Reply::Done,
    })
}

impl Command {
    /// Changes the values of one effect with no playground, and gives those of a preset that were skipped.
    pub fn apply_to(mut self, store: &mut Store, effect: &str) -> Result<Vec<Misfit>, Error> {
        address(&mut self, effect, store, |name| name == effect);
        Ok(if let Reply::Skipped(misfits) = change(store, self)? { misfits } else { Vec::new() })
    }
}

/// Tries a command on a copy, to refuse now what the clock, the beat or a schema would refuse later.
pub fn rehearse(command: Command, values: &Snapshots) -> Result<(), Error> {
    match command {
        Command::Clock(change) => Clock::default().change(change),
        Command::Tempo { bpm, beats } => Metronome::default().set(bpm, beats.unwrap_or_default()),
        command => {
            let mut store = Store::default();
            if let Some((effect, now)) =
                command.effect().and_then(|effect| Some((effect, values.of(effect)?)))
            {
                store.declare(effect, now.schema.clone(), Arc::new(|_| Ok(())));
                store.restore(effect, &serde_json::json!(now.destination));
            }
            Ok(change(&mut store, command).map(drop)?)
        }
    }
}

/// The effects that a command's values name as `effect:NAME`.
pub fn effects_in(command: &Command) -> Vec<String> {
    fn gather(json: &Json, found: &mut Vec<String>) {
        match json {
            Json::String(text) if let Source::Effect(effect) = Source::parse(text) => found.push(effect),
            Json::Object(members) => members.values().for_each(|member| gather(member, found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    match command {
        Command::Update { value, .. } => gather(value, &mut found),
        Command::Preset { values, .. } => gather(values, &mut found),
        _ => {}
    }
    found
}

impl Playground {
    pub(super) fn change_values(&mut self, command: Command) -> Result<Reply, Error> {
        self.check_effects(&self.store, &command)?;
        let effect = command.effect().unwrap_or_default().to_owned();
        let drivers = |store: &Store| store.snapshot(&effect).map(|now| now.drivers.clone());
        let before = drivers(&self.store);
        let reply = change(&mut self.store, command)?;
        // Drivers can bring warnings.
        self.revision +=
            u64::from(before.zip(drivers(&self.store)).is_some_and(|(a, b)| !Arc::ptr_eq(&a, &b)));
        Ok(reply)
    }

    /// Refuses a change to an effect that has no values, or one that would make a circle of effects.
    pub(super) fn check_effects(&self, store: &Store, command: &Command) -> Result<(), Error> {
        let needs_schema = !matches!(command, Command::Restore { .. } | Command::Loading { .. });
        if let Some(effect) =
            command.effect().filter(|effect| needs_schema && store.snapshot(effect).is_none())
        {
            return Err(self.why_not_running(effect));
        }
        if let Command::Update { effect, path, .. } = command
            && let Some(reason) =
                effects_in(command).iter().find_map(|inner| self.why_not_inside(store, inner, effect))
        {
            let path = format!("/{effect}/{path}").trim_end_matches('/').to_owned();
            return Err(params::Error::Invalid { path, reason }.into());
        }
        Ok(())
    }

    pub(super) fn configure(&mut self, params: Map<String, Json>, loop_budget: u32) -> Result<(), Error> {
        if !(1..=MAX_LOOP_BUDGET).contains(&loop_budget) {
            return Err(Error::Invalid(format!("`loop_budget` must be from 1 to {MAX_LOOP_BUDGET}")));
        }
        self.store.configure(&params);
        self.configured = params;
        if std::mem::replace(&mut self.loop_budget, loop_budget) != loop_budget {
            let loaded = self.instances.values_mut();
            loaded
                .filter(|instance| instance.loaded.is_some() || instance.source.is_running())
                .for_each(super::Instance::load_afresh);
        }
        self.revision += 1;
        Ok(())
    }
}
