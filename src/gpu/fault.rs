//! Why work on the GPU failed.

use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("the GPU was lost")]
    Lost,
    /// wgpu or the driver refused, for a reason that no one place in a file is known to cause.
    #[error("{0}")]
    Refused(String),
    /// The effect cannot run with these values.
    #[error("{0}")]
    Unfit(Diagnostic),
    /// A loop was cut short.
    #[error("{0}")]
    Endless(Diagnostic),
}
