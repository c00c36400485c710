//! A recording under way.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::{Command, Stamp, Texts};
use crate::gpu::LiftedPasses;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Entry {
    Head {
        format: u32,
        effect: String,
        size: [u32; 2],
    },
    Command {
        step: Stamp,
        #[serde(rename = "do")]
        command: Command,
    },
}

impl Entry {
    pub const FORMAT: u32 = 2;
}

#[derive(Default)]
pub struct Take {
    /// `None` while it waits for loads to end.
    pub start: Option<Stamp>,
    pub entries: Vec<Entry>,
    pub last: Stamp,
    /// The stamp of the last turn that took in commands, until the next entry.
    pub turn: Option<Stamp>,
    /// The effects whose values it has, each with its texts so far and its lifted passes.
    pub effects: HashMap<String, (Texts, LiftedPasses)>,
    /// The inputs that it has as loading, by effect and name.
    pub loading: HashSet<(String, String)>,
}

impl Take {
    pub fn push(&mut self, now: Stamp, command: Command) {
        let Some(start) = self.start else { return };
        let step = Stamp(now.0 - start.0);
        if self.turn.take() == Some(now) && command != Command::Wait {
            self.entries.push(Entry::Command { step, command: Command::Wait });
        }
        self.entries.push(Entry::Command { step, command });
        self.last = now;
    }
}
