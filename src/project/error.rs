//! Why something could not be done with the project's files.

use std::io;
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::files::FileError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    NotFound(String),
    /// A name or path that is not allowed.
    #[error("{0}")]
    Refused(String),
    /// The file is no longer the one that the writer last saw.
    #[error("{0}")]
    Stale(String),
    /// A stored file that cannot be understood, or a project whose folder has gone.
    #[error("{0}")]
    Damaged(String),
    #[error("{0}")]
    Io(String),
}

impl Error {
    pub fn cannot(verb: &str, path: &Path, error: &io::Error) -> Self {
        let message = format!("cannot {verb} `{}`: {}", dunce::simplified(path).display(), reason(error));
        match error.kind() {
            io::ErrorKind::PermissionDenied
            | io::ErrorKind::ReadOnlyFilesystem
            | io::ErrorKind::NotADirectory
            | io::ErrorKind::InvalidFilename => Self::Refused(message),
            _ => Self::Io(message),
        }
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        let message = error.to_string();
        match error {
            FileError::Missing(_) => Self::NotFound(message),
            FileError::Outside(_) | FileError::TooLarge { .. } => Self::Refused(message),
            FileError::Unreadable { .. } => Self::Io(message),
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(mistake: Diagnostic) -> Self {
        Self::Damaged(format!("{}: {}", mistake.location, mistake.message))
    }
}

/// The system's words for an error, without its number.
pub fn reason(error: &io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase()
}
