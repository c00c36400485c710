//! The values that frames see: their destinations, or on the way there.

use std::collections::VecDeque;

use super::motion::Motion;
use super::{Schema, Transition, Value};

/// By the time that a value is this many steps old, neither the store nor the renderer still holds it.
const SPARES: usize = 3;

#[derive(Clone)]
pub struct Shown {
    values: Value,
    motion: Motion,
    /// The values of the last steps, oldest first, which differ from today's only in what moves. Writing into
    /// one that nobody shares saves copying thousands of list items on every step.
    spares: VecDeque<Value>,
}

impl Shown {
    pub fn new(values: Value) -> Self {
        Self { values, motion: Motion::default(), spares: VecDeque::new() }
    }

    pub fn values(&self) -> &Value {
        &self.values
    }

    pub fn is_moving(&self) -> bool {
        !self.motion.is_still()
    }

    /// Switches to `destination`, but for the numbers that were already on their way to what it holds.
    pub fn resume(&mut self, destination: &Value) {
        self.spares.clear();
        self.values = destination.clone();
        self.motion.resume(&mut self.values);
    }

    /// Brings the part at a path, whose schema is given, to what `destination` holds there.
    pub fn follow(&mut self, destination: &Value, at: &str, schema: &Schema, over: Option<Transition>) {
        let over = over.filter(|over| over.seconds > 0.0);
        if over.is_none() && !self.is_moving() {
            return self.resume(destination);
        }
        let Some(mut value) = destination.get(at) else { return };
        let motion = over.map(|over| Motion::between(schema, self.values.get(at).as_ref(), &value, over));
        let mut motion = motion.unwrap_or_default();
        motion.advance(0.0, &mut value);
        self.spares.clear();
        self.values.set(at, value);
        self.motion.replace(at, motion);
    }

    pub fn remove_item(&mut self, list: &str, index: usize) {
        self.spares.clear();
        self.values.remove(list, index);
        self.motion.remove_item(list, index);
    }

    pub fn advance(&mut self, seconds: f64) {
        let spare = if self.spares.len() < SPARES { None } else { self.spares.pop_front() };
        let mut next = spare.unwrap_or_else(|| self.values.clone());
        let has_arrivals = self.motion.advance(seconds, &mut next);
        self.spares.push_back(std::mem::replace(&mut self.values, next));
        if has_arrivals {
            self.spares.clear();
        }
    }
}
