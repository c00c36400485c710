//! Keeps the project's mappings, and applies them to what controllers send.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexMap;
use parking_lot::Mutex;
use tokio::sync::broadcast;

use super::activity::Activity;
use super::address::ControlAddress;
use super::mapping::{Mapping, Movement};
use crate::diagnostic::{Diagnostic, Location};
use crate::engine::{Engine, Error, Event, Part};
use crate::files::is_among;
use crate::playground::Command;
use crate::project::{self, MAPPINGS, Project};

const MAX_MAPPINGS: usize = 4096;

/// Those in the project's file, where each has to name its control.
pub fn stored_mappings(project: &Project) -> Result<Vec<Mapping>, Diagnostic> {
    let mappings: Vec<Mapping> = project.mappings()?;
    check(&mappings).map_err(|reason| Location::of_file(MAPPINGS).error(reason))?;
    Ok(mappings)
}

fn check(mappings: &[Mapping]) -> Result<(), String> {
    match mappings.iter().find(|mapping| mapping.from.is_none()) {
        Some(Mapping { to, .. }) => Err(format!("the mapping to `{to}` has no `from`")),
        None if mappings.len() > MAX_MAPPINGS => Err(format!("there can be at most {MAX_MAPPINGS} mappings")),
        None => Ok(()),
    }
}

#[derive(Default)]
struct Problems {
    file: Option<Diagnostic>,
    /// The controls that failed when they were last used, the latest last.
    controls: IndexMap<ControlAddress, Diagnostic>,
}

pub struct Mapper {
    pub(super) engine: Engine,
    mappings: Mutex<Arc<[Mapping]>>,
    /// Held from reading the file to writing it.
    editing: Mutex<()>,
    /// The last position of each control that is mapped.
    positions: Mutex<HashMap<ControlAddress, f64>>,
    activity: Mutex<Activity>,
    moved: broadcast::Sender<ControlAddress>,
    problems: Mutex<Problems>,
}

impl Mapper {
    /// Reads the mappings, and follows their file.
    pub fn open(engine: Engine) -> Arc<Self> {
        let mut events = engine.events();
        let mapper = Arc::new(Self {
            engine,
            mappings: Mutex::default(),
            editing: Mutex::default(),
            positions: Mutex::default(),
            activity: Mutex::default(),
            moved: broadcast::Sender::new(1),
            problems: Mutex::default(),
        });
        mapper.reload();
        let follower = mapper.clone();
        std::thread::spawn(move || {
            loop {
                match events.blocking_recv() {
                    Ok(Event::Files(paths)) if is_among(MAPPINGS, &paths) => follower.reload(),
                    Ok(_) => {}
                    Err(broadcast::error::RecvError::Lagged(_)) => follower.reload(),
                    Err(broadcast::error::RecvError::Closed) => return,
                }
            }
        });
        mapper
    }

    /// A broken file leaves the last good mappings in use.
    fn reload(&self) {
        let _editing = self.editing.lock();
        let read = stored_mappings(self.engine.project());
        let file = read.map(|mappings| *self.mappings.lock() = mappings.into()).err();
        let mut problems = self.problems.lock();
        *problems = Problems { file, ..Problems::default() };
        self.engine.report(Part::Mappings, problems.file.clone());
    }

    /// Shows among the diagnostics why a control does nothing, until it works. A broken file takes precedence.
    fn report(&self, address: &ControlAddress, failure: Option<anyhow::Error>) {
        let Problems { file, controls } = &mut *self.problems.lock();
        let had_failed = controls.shift_remove(address).is_some();
        if let Some(error) = failure {
            let warning = Location::of_file(MAPPINGS)
                .warning(format!("a mapping from {address} does nothing: {error}"));
            // The engine logs only the problem that it is told of.
            if !had_failed && file.is_some() {
                warning.log();
            }
            controls.insert(address.clone(), warning);
        } else if !had_failed {
            return;
        }
        self.engine.report(Part::Mappings, file.as_ref().or(controls.values().last()).cloned());
    }

    pub fn mappings(&self) -> Arc<[Mapping]> {
        self.mappings.lock().clone()
    }

    /// Gives its index, and the mappings that it has replaced: with `alone`, all others of its control.
    pub fn add(&self, mapping: Mapping, alone: bool) -> anyhow::Result<(usize, Vec<Mapping>)> {
        self.edit(|mappings| {
            mappings.retain(|other| !other.is_like(&mapping));
            let replaced = mappings.extract_if(.., |other| alone && other.from == mapping.from).collect();
            mappings.push(mapping);
            Ok((mappings.len() - 1, replaced))
        })
    }

    /// Removes the first that is `wanted`, which gets each with its index.
    pub fn remove(&self, wanted: impl Fn(usize, &Mapping) -> bool) -> anyhow::Result<Mapping> {
        self.edit(|mappings| {
            let index = (0..mappings.len()).find(|index| wanted(*index, &mappings[*index]));
            Ok(mappings.remove(index.ok_or_else(|| Error::NotFound("there is no such mapping".to_owned()))?))
        })
    }

    pub fn rename_effect(&self, old: &str, new: &str) -> anyhow::Result<()> {
        self.edit(|mappings| {
            mappings.iter_mut().for_each(|mapping| mapping.rename_effect(old, new));
            Ok(())
        })
    }

    /// Starts from the file, so that an edit by hand is never written over, finished or not.
    fn edit<T>(&self, change: impl FnOnce(&mut Vec<Mapping>) -> Result<T, Error>) -> anyhow::Result<T> {
        let _editing = self.editing.lock();
        let stored = stored_mappings(self.engine.project()).map_err(project::Error::from)?;
        let mut mappings = stored.clone();
        let outcome = change(&mut mappings)?;
        check(&mappings).map_err(Error::Invalid)?;
        if mappings != stored {
            self.engine.project().write_mappings(&mappings)?;
        }
        *self.mappings.lock() = mappings.into();
        Ok(outcome)
    }

    /// The next control that moves.
    pub async fn learn(&self) -> ControlAddress {
        let mut moved = self.moved.subscribe();
        loop {
            if let Ok(address) = moved.recv().await {
                return address;
            }
        }
    }

    /// The commands for a control's message; `None` if it is neither mapped nor being learnt. A message with no
    /// positions is a press. A mapping that fails stops no other.
    pub fn commands(&self, address: &ControlAddress, positions: &[f64]) -> Option<Vec<Command>> {
        let is_learnt = self.activity.lock().is_move(address, positions, Instant::now())
            && self.moved.send(address.clone()).is_ok();
        let positions = if positions.is_empty() { &[1.0] } else { positions };
        let position = positions[0];
        let mappings = self.mappings();
        let mut mapped = mappings.iter().filter(|mapping| mapping.from.as_ref() == Some(address)).peekable();
        if mapped.peek().is_none() {
            return is_learnt.then(Vec::new);
        }
        // A fader presses once on its way up. A button that never says that it was let go presses each time.
        let before = self.positions.lock().insert(address.clone(), position);
        let is_press = match address.is_key() {
            true => position > 0.0,
            false => position >= 0.5 && before.is_none_or(|before| before < 0.5 || before == position),
        };
        let movement = Movement { positions, is_press };
        let (mut commands, mut failure) = (Vec::new(), None);
        for mapping in mapped {
            match mapping.command(&movement, &self.engine) {
                Ok(command) => commands.extend(command),
                Err(error) => failure = Some(error),
            }
        }
        // A release sends nothing, and so does not show that the mapping works.
        if failure.is_some() || !commands.is_empty() {
            self.report(address, failure);
        }
        Some(commands)
    }
}
