//! naga parses WGSL as it stands, so its spans are bytes of the source.

use std::ops::Range;

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::{Module, Span};

use crate::diagnostic::{Diagnostics, Location};
use crate::shader::annotations::seems_annotated;
use crate::shader::source::{Comment, Source};
use crate::shader::source_map::{SourceMap, spell_types};
use crate::shader::tokens::{Kind, Token};

pub struct Map(pub Source);

impl SourceMap for Map {
    fn source(&self) -> &Source {
        &self.0
    }

    fn origins(&self) -> Vec<(Range<usize>, usize)> {
        self.0.code().map(|token| (token.range(), token.start)).collect()
    }

    fn locate(&self, span: Span) -> Location {
        self.0.locate_any(span.to_range())
    }

    fn comments(&self, declaration: Span) -> Vec<Comment> {
        declaration.to_range().map(|range| self.0.comments(range)).unwrap_or_default()
    }

    fn member(&self, declaration: Span, name: &str) -> Span {
        let source = &self.0;
        let Some(range) = declaration.to_range() else { return declaration };
        let body = &source.tokens[source.token_index(range.start)..source.token_index(range.end)];
        let code: Vec<&Token> = body.iter().filter(|token| token.kind != Kind::Comment).collect();
        let names = |pair: &[&Token]| pair[1].is(b':') && pair[0].text(&source.text) == name;
        let Some(first) = code.windows(2).position(names) else { return declaration };
        let mut depth = 0;
        let mut end = code[first].end;
        for token in code[first..].iter().take_while(|token| !token.is(b'}')) {
            end = token.end;
            match token.kind {
                Kind::Symbol(b'<' | b'(') => depth += 1,
                Kind::Symbol(b'>' | b')') => depth -= 1,
                Kind::Symbol(b',') if depth <= 0 => break,
                _ => {}
            }
        }
        Span::from(code[first].start..end)
    }

    fn function(&self, name: &str) -> Option<Span> {
        let source = &self.0;
        let declares =
            |pair: &&[Token]| pair[1].text(&source.text) == name && pair[0].text(&source.text) == "fn";
        source.tokens.windows(2).find(declares).map(|pair| pair[1].range().into())
    }

    fn warnings(&self) -> Diagnostics {
        let source = &self.0;
        let is_overlooked = |token: &&Token| {
            let text = token.text(&source.text);
            text.starts_with("//") && !text.contains("///") && seems_annotated(text)
        };
        let message = "an annotation is read only from a comment with three slashes";
        let first = source.tokens.iter().find(is_overlooked);
        first.map(|token| source.locate(token.range()).warning(message)).into_iter().collect()
    }

    fn reword(&self, message: String) -> String {
        let module = Module::default();
        spell_types(message, |ty| {
            module.to_ctx().type_resolution_to_string(&TypeResolution::Value(ty.clone()))
        })
    }
}
