//! Why a command or a question was refused.

use crate::diagnostic::{Diagnostic, Diagnostics, suggestion};
use crate::gpu::Fault;
use crate::params;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// No such effect, target, buffer or pass.
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Value(#[from] params::Error),
    /// The effect has never loaded or cannot be drawn.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
    Broken(Diagnostics),
    /// Another request stood in its way.
    #[error("{0}")]
    Conflict(String),
    /// There is no GPU to be had just now.
    #[error("{0}")]
    Unavailable(String),
}

impl Error {
    pub fn unknown_effect<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Self {
        let hint = match suggestion(name, known.clone()) {
            hint if hint.is_empty() => format!("; there are {}", known.collect::<Vec<_>>().join(", ")),
            hint => hint,
        };
        Self::NotFound(format!("there is no effect `{name}`{hint}"))
    }

    /// Why an effect has no schema or no picture.
    pub fn not_running(effect: &str, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        let errors = diagnostics.into_iter().filter(|found| found.effect == effect && found.is_error());
        match errors.collect::<Diagnostics>() {
            errors if errors.is_empty() => Self::Unavailable(format!("`{effect}` is not running yet")),
            errors => Self::Broken(errors),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Unfit(diagnostic) | Fault::Endless(diagnostic) => Self::Broken(vec![diagnostic]),
            Fault::Lost | Fault::Refused(_) => Self::Unavailable(fault.to_string()),
        }
    }
}
