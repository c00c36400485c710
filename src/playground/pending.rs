//! Commands that have yet to play out.

use super::Ticket;
use crate::params::Transition;

/// What an answer waits for, unless it is a switch.
#[derive(PartialEq)]
pub enum Awaited {
    Loads,
    Steps,
    Recording,
}

pub struct Switch {
    pub effect: String,
    pub over: Option<Transition>,
    pub ticket: Ticket,
    /// Set from when the renderer is asked to draw the effect until it answers.
    pub is_on_trial: bool,
}
