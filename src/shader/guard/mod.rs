//! Makes every loop end.
//!
//! An invocation counts the rounds of its loops, and leaves them all once it has spent its budget. It then names the
//! loop to blame in a storage buffer. Invocations that start later find that, and begin with no budget at all.

mod bounds;
mod instrument;
mod survey;

use naga::Module;

use self::instrument::{Guard, instrument};
use self::survey::{choose, survey};

const MAX_BUDGET: u32 = 1 << 30;
/// Loops with a proved bound go unchecked while together they stay within this share of the budget.
const UNCHECKED_SHARE: f64 = 0.25;

/// Guards the loops of a module with one entry point, unless they are proved to stay within the budget.
pub fn install(module: &mut Module, budget: u32) -> Option<Guard> {
    let budget = budget.clamp(1, MAX_BUDGET);
    let mut functions = survey(module)?;
    let whole = functions.last()?.cost;
    if whole.rounds <= budget.into() {
        return None;
    }
    choose(module, &mut functions, f64::from(budget) * UNCHECKED_SHARE);
    Some(instrument(module, &functions, budget, whole.has_barrier))
}
