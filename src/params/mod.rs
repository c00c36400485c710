//! Parameters: what they may hold, what they hold now, and how that reaches a shader as bytes.

mod conform;
mod declaration;
mod drivers;
mod ease;
mod equality;
mod error;
mod expectation;
mod gate;
mod json_schema;
mod layers;
mod layout;
mod merge;
mod motion;
mod named;
mod path;
mod schema;
mod serialize;
mod shown;
mod snapshot;
mod state;
mod store;
#[cfg(test)]
mod tests;
mod transition;
mod update;
mod value;

pub use declaration::{declared_in, not_finite};
pub use drivers::{Drivers, Formulas, edited_drivers};
pub use ease::Ease;
pub use equality::{agree, is_equal};
pub use error::{Error, Misfit};
pub use expectation::Expectation;
pub use gate::Gate;
pub use layers::{Layer, Preset};
pub use layout::{Layout, Member, Scalar};
pub use named::Named;
pub use path::{is_within, segments};
pub use schema::{DEFAULT_MAX_ITEMS, Handle, Kind, Number, Schema};
pub use snapshot::{Snapshot, Snapshots};
pub use store::{Notice, Store};
pub use transition::Transition;
pub use update::{Method, Update, Written};
pub use value::{Value, json_number, widen};
