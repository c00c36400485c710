//! Limits that come from the machine and not from the schema.

use std::sync::Arc;

use super::{Misfit, Number, Schema, Value, path};

/// Refuses, with the reason, values that fit the schema but not the machine. It must not call the store.
pub type Gate = Arc<dyn Fn(&Value) -> Result<(), String> + Send + Sync>;

/// How many of an update's numbers are tried as the cause of a refusal.
const MAX_SUSPECTS: usize = 32;

/// Halvings that narrow any two `f32` down to neighbours.
const MAX_HALVINGS: usize = 300;

/// Lets a change through unless it is what makes the gate refuse.
pub fn admit(gate: &Gate, schema: &Schema, before: &Value, after: &Value) -> Result<(), Misfit> {
    let Err(reason) = gate(after) else { return Ok(()) };
    if gate(before).is_err() {
        return Ok(());
    }
    let changes = after.changes_since(before);
    let mut suspects =
        changes.iter().flat_map(|(at, value)| numbers_in(schema, at, value)).take(MAX_SUSPECTS);
    let culprit = suspects.find_map(|(at, kind, refused)| {
        let fits = |number| {
            let mut trial = after.clone();
            trial.set(&at, Value::Number(number)).is_some() && gate(&trial).is_ok()
        };
        let known = before.get(&at)?.number().filter(|known| fits(*known))?;
        let extreme = if refused > known { "largest" } else { "smallest" };
        let limit = bisect(known, refused, kind.integer, fits);
        Some(Misfit::new(&at, format!("{reason}; the {extreme} value that fits is {limit}")))
    });
    Err(culprit
        .unwrap_or_else(|| Misfit::new(if let [(only, _)] = &changes[..] { only } else { "" }, reason)))
}

/// A number, or the components of a vector, each with its path.
fn numbers_in(schema: &Schema, at: &str, value: &Value) -> Vec<(String, Number, f64)> {
    match (schema.at(path::segments(at)).and_then(|schema| schema.kind.number()), value) {
        (Some(kind), Value::Number(number)) => vec![(at.to_owned(), kind, *number)],
        (Some(kind), Value::Vector(numbers)) => numbers
            .iter()
            .enumerate()
            .map(|(index, number)| (format!("{at}/{index}"), kind, *number))
            .collect(),
        _ => Vec::new(),
    }
}

/// The number nearest to `refused` that fits, among whole numbers or those of four digits.
fn bisect(mut known: f64, mut refused: f64, integer: bool, fits: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..MAX_HALVINGS {
        let middle = known.midpoint(refused);
        let middle = if integer { middle.round() } else { format!("{middle:.3e}").parse().unwrap_or(middle) };
        if middle <= known.min(refused) || middle >= known.max(refused) {
            break;
        }
        *(if fits(middle) { &mut known } else { &mut refused }) = middle;
    }
    known
}
