//! What each dialect hands over: a naga module, and the way back from it to the user's text.

use std::ops::Range;

use naga::Span;

use super::source::Source;
use crate::diagnostic::{Diagnostics, Location};

pub struct Parsed {
    /// Not yet validated. Its group and binding numbers mean nothing.
    pub module: naga::Module,
    pub source: Box<dyn SourceMap>,
}

pub trait SourceMap: Send + Sync {
    fn source(&self) -> &Source;

    /// The text that naga was given.
    fn parsed_text(&self) -> &str {
        &self.source().text
    }

    /// For each token that naga saw, in order: its bytes in that text, and where it begins in the source.
    fn origins(&self) -> Vec<(Range<usize>, usize)>;

    /// An undefined span stands for the file as a whole.
    fn locate(&self, span: Span) -> Location;

    /// The `///` lines on a global variable or a struct's member.
    fn comments(&self, _declaration: Span) -> Vec<Comment> {
        Vec::new()
    }

    /// The member `name` within a struct's declaration, since naga keeps no spans for members.
    fn member(&self, declaration: Span, _name: &str) -> Span {
        declaration
    }

    /// The name in the declaration of an entry point, for which naga keeps no span either.
    fn function(&self, _name: &str) -> Option<Span> {
        None
    }

    /// What is suspect in the text, though the module shows no trace of it.
    fn warnings(&self) -> Diagnostics {
        Vec::new()
    }

    /// One of the validator's messages in the dialect's own terms.
    fn reword(&self, message: String) -> String {
        message
    }
}

impl std::fmt::Debug for dyn SourceMap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.locate(Span::UNDEFINED).file)
    }
}

/// One line of documentation.
#[derive(Clone, Debug)]
pub struct Comment {
    /// Without its slashes.
    pub text: String,
    /// Where `text` begins.
    pub location: Location,
}
