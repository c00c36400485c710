//! Looks inside running shaders, by running probes on a snapshot. It changes nothing, and any thread can do it.

mod cost;
mod grid;
mod nan;
mod occasion;
mod paint;
mod plot;
mod watch;

pub use cost::cost;
pub use nan::{Culprit, find_nans, mark_nans};
pub use occasion::Focus;
pub use paint::mark_not_finite;
pub use plot::Plot;
pub use watch::{Invocation, Trace, marked, trace, watch};
