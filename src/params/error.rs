//! Why a value was not taken.

use super::path;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    #[error("{path}{}{reason}", if path.is_empty() { "" } else { ": " })]
    Invalid { path: String, reason: String },
    /// The path of a value that is not what an `Expectation` says.
    #[error("{0} is no longer what the update expected")]
    Stale(String),
}

/// A value that the schema has no room for.
#[derive(Clone, Debug, PartialEq, serde::Serialize, utoipa::ToSchema)]
pub struct Misfit {
    /// Within the effect, with slashes.
    pub path: String,
    pub reason: String,
}

impl Misfit {
    pub(super) fn new(path: &str, reason: impl Into<String>) -> Self {
        Self { path: path.to_owned(), reason: reason.into() }
    }

    /// The same misfit as seen from further up the tree.
    pub(super) fn under(self, parent: &str) -> Self {
        Self { path: path::join(parent, &self.path), ..self }
    }

    /// As a refusal, with the path from the root of the whole tree.
    pub(super) fn refusal(self, effect: &str) -> Error {
        self.under(&format!("/{effect}")).into()
    }
}

impl From<Misfit> for Error {
    fn from(Misfit { path, reason }: Misfit) -> Self {
        Self::Invalid { path, reason }
    }
}
