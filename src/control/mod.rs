//! MIDI and OSC controllers: a mapping turns each one's message into a command.

mod activity;
mod address;
mod jack;
mod mapping;
mod midi;
mod midi_clock;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::{broadcast, watch};

use crate::engine::{Engine, Error, Event, Part};
use crate::files::is_among;
use crate::playground::Command;
use crate::project::{self, MAPPINGS};
use activity::Activity;
pub use address::Address;
pub use mapping::Mapping;
use mapping::Movement;
pub use midi::inputs as midi_inputs;

const MAX_MAPPINGS: usize = 4096;

/// The project's mappings, at work.
pub struct Desk {
    engine: Engine,
    mappings: watch::Sender<Arc<[Mapping]>>,
    /// Held from reading the file to writing it.
    editing: Mutex<()>,
    /// The last position of each control that is mapped.
    positions: Mutex<HashMap<Address, f64>>,
    activity: Mutex<Activity>,
    moved: broadcast::Sender<Address>,
}

impl Desk {
    /// Reads the mappings, follows their file, and listens to MIDI.
    pub fn open(engine: Engine) -> Arc<Self> {
        let mut events = engine.events();
        let desk = Arc::new(Self {
            engine,
            mappings: watch::Sender::new(Arc::default()),
            editing: Mutex::default(),
            positions: Mutex::default(),
            activity: Mutex::default(),
            moved: broadcast::Sender::new(1),
        });
        desk.reload();
        let follower = desk.clone();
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
        midi::listen(desk.clone());
        desk
    }

    /// A broken file leaves the last good mappings at work.
    fn reload(&self) {
        let _editing = self.editing.lock();
        let read =
            self.engine.project().mappings().map(|mappings| self.mappings.send_replace(mappings.into()));
        self.engine.report(Part::Mappings, read.err());
    }

    pub fn mappings(&self) -> watch::Receiver<Arc<[Mapping]>> {
        self.mappings.subscribe()
    }

    /// Gives its index. With `alone`, it takes the place of all that its control did.
    pub fn add(&self, mapping: Mapping, alone: bool) -> anyhow::Result<usize> {
        self.edit(|mappings| {
            mappings.retain(|other| *other != mapping && !(alone && other.from == mapping.from));
            if mappings.len() >= MAX_MAPPINGS {
                return Err(Error::Invalid(format!("there can be at most {MAX_MAPPINGS} mappings")));
            }
            mappings.push(mapping);
            Ok(mappings.len() - 1)
        })
    }

    /// By what it is, since its place changes when another client removes one.
    pub fn remove(&self, mapping: &Mapping) -> anyhow::Result<Mapping> {
        self.edit(|mappings| {
            let index = mappings.iter().position(|other| other.is_like(mapping));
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
        let stored: Vec<Mapping> = self.engine.project().mappings().map_err(|mistake| {
            project::Error::Damaged(format!("{}: {}", mistake.location, mistake.message))
        })?;
        let mut mappings = stored.clone();
        let outcome = change(&mut mappings)?;
        if mappings != stored {
            self.engine.project().write_mappings(&mappings)?;
        }
        self.mappings.send_replace(mappings.into());
        Ok(outcome)
    }

    /// The next control that moves.
    pub async fn learn(&self) -> Address {
        let mut moved = self.moved.subscribe();
        loop {
            if let Ok(address) = moved.recv().await {
                return address;
            }
        }
    }

    /// Carries out a control's message, if it is mapped. One mapping that fails stops no other.
    pub fn play(&self, address: &Address, positions: &[f64]) -> Option<anyhow::Result<()>> {
        let (mut commands, mut outcome) = (Vec::new(), Ok(()));
        for command in self.commands(address, positions)? {
            outcome = outcome.and(command.map(|command| commands.push(command)));
        }
        let replies = self.engine.perform_together(commands);
        Some(replies.into_iter().try_for_each(|reply| Ok(reply.map(drop)?)).and(outcome))
    }

    /// What a control's message comes to: nothing at all if it is not mapped. One with no positions is a press.
    pub fn commands(&self, address: &Address, positions: &[f64]) -> Option<Vec<anyhow::Result<Command>>> {
        if self.activity.lock().is_move(address, positions, Instant::now()) {
            // Nobody may be learning.
            let _ = self.moved.send(address.clone());
        }
        let positions = if positions.is_empty() { &[1.0] } else { positions };
        let position = positions[0];
        let mappings = self.mappings.borrow().clone();
        let mut mapped = mappings.iter().filter(|mapping| mapping.from.as_ref() == Some(address)).peekable();
        mapped.peek()?;
        // A fader presses once on its way up. A button that never says that it was let go presses each time.
        let before = self.positions.lock().insert(address.clone(), position);
        let is_press = match address.is_key() {
            true => position > 0.0,
            false => position >= 0.5 && before.is_none_or(|before| before < 0.5 || before == position),
        };
        let movement = Movement { positions, is_press };
        Some(mapped.filter_map(|mapping| mapping.command(&movement, &self.engine).transpose()).collect())
    }
}
