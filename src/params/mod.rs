//! Parameters: what they may hold, what they hold now, and how that reaches a shader as bytes.

mod declaration;
mod layout;
mod schema;
mod store;
mod value;

pub use declaration::declared_in;
pub use layout::{Layout, Member, Scalar};
pub use schema::{Handle, Kind, Number, Schema};
pub use store::{Ease, Error, Gate, Method, Misfit, Notice, Snapshot, Store, Transition, Update};
pub use value::Value;
