//! The way back from a naga module to the user's text, which each language provides.

use std::ops::Range;

use naga::{Scalar, Span, TypeInner};

use super::source::{Comment, Source};
use crate::diagnostic::{Diagnostics, Location};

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
    fn comments(&self, declaration: Span) -> Vec<Comment>;

    /// The member `name` within a struct's declaration, since naga 31 keeps no spans for members.
    fn member(&self, declaration: Span, name: &str) -> Span;

    /// The name in the declaration of an entry point, for which naga 31 keeps no span either.
    fn function(&self, _name: &str) -> Option<Span> {
        None
    }

    /// What is suspect in the text, though the module shows no trace of it.
    fn warnings(&self) -> Diagnostics {
        Vec::new()
    }

    /// One of the validator's messages in the dialect's own terms.
    fn reword(&self, message: String) -> String;
}

impl std::fmt::Debug for dyn SourceMap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.locate(Span::UNDEFINED).file)
    }
}

/// Spells with `name` the scalars, vectors and matrices that naga 31's messages print as Rust.
pub fn spell_types(message: String, name: impl Fn(&TypeInner) -> String) -> String {
    let sizes = naga::proc::vector_sizes;
    let scalars = [Scalar::F32, Scalar::I32, Scalar::U32, Scalar::BOOL];
    let vectors =
        scalars.into_iter().flat_map(|scalar| sizes().map(move |size| TypeInner::Vector { size, scalar }));
    let matrices = sizes().flat_map(|columns| {
        sizes().map(move |rows| TypeInner::Matrix { columns, rows, scalar: Scalar::F32 })
    });
    vectors.chain(matrices).chain(scalars.map(TypeInner::Scalar)).fold(message, |message, ty| {
        let name = format!("`{}`", name(&ty));
        message.replace(&format!("(of type {ty:?})"), &name).replace(&format!("{ty:?}"), &name)
    })
}
