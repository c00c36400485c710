//! The way back from the text that naga parsed to the user's files.

use std::ops::Range;

use naga::{Expression, Handle, Literal, Module, Span};

use super::adapter::Uniform;
use super::code::Origins;
use crate::diagnostic::Location;
use crate::shader::source::{Comment, Source};
use crate::shader::source_map::SourceMap;

pub struct Map {
    source: Source,
    origins: Origins,
    /// Each with its initial value, as the arguments of `@default`.
    uniforms: Vec<(Uniform, Option<String>)>,
}

impl Map {
    pub fn new(source: Source, origins: Origins, uniforms: Vec<Uniform>) -> Self {
        Self { source, origins, uniforms: uniforms.into_iter().map(|uniform| (uniform, None)).collect() }
    }

    pub fn read_defaults(&mut self, module: &Module) {
        for (uniform, default) in &mut self.uniforms {
            let mut constants = module.constants.iter().map(|(_, constant)| constant);
            let constant = constants.find(|constant| constant.name == uniform.default);
            *default = constant.map(|constant| components(module, constant.init));
        }
    }

    /// For a source with the same tokens, to which `moved` leads from each offset in this one.
    pub fn moved_to(&self, source: Source, moved: impl Fn(usize) -> usize) -> Self {
        let mut map = Self { source, origins: self.origins.clone(), uniforms: self.uniforms.clone() };
        let names = map.uniforms.iter_mut().map(|(uniform, _)| &mut uniform.span);
        for bytes in map.origins.tokens.iter_mut().map(|(_, origin)| origin).chain(names) {
            *bytes = moved(bytes.start)..moved(bytes.end);
        }
        map
    }

    /// The bytes of the source behind a span of naga's.
    pub fn origin(&self, span: Span) -> Option<Range<usize>> {
        self.origins.of(span.to_range()?)
    }
}

impl SourceMap for Map {
    fn source(&self) -> &Source {
        &self.source
    }

    fn parsed_text(&self) -> &str {
        &self.origins.text
    }

    fn origins(&self) -> Vec<(Range<usize>, usize)> {
        self.origins.tokens.iter().map(|(printed, origin)| (printed.clone(), origin.start)).collect()
    }

    fn locate(&self, span: Span) -> Location {
        self.source.locate_any(self.origin(span))
    }

    fn reword(&self, message: String) -> String {
        super::wording::reword(&message)
    }

    fn member(&self, _block: Span, name: &str) -> Span {
        let uniform = self.uniforms.iter().find(|(uniform, _)| uniform.name == name);
        uniform
            .and_then(|(uniform, _)| self.origins.first_printed(&uniform.span))
            .map_or(Span::UNDEFINED, Span::from)
    }

    /// Those that the user wrote, and the annotations that the declaration implies.
    fn comments(&self, declaration: Span) -> Vec<Comment> {
        let name = self.origin(declaration);
        let Some((uniform, default)) =
            self.uniforms.iter().find(|(uniform, _)| Some(&uniform.span) == name.as_ref())
        else {
            return Vec::new();
        };
        let mut comments = comments_on(&uniform.span, &self.source);
        let toggle = uniform.is_toggle.then(|| ("@toggle", "@toggle".to_owned()));
        let default = default.as_ref().map(|value| ("@default", format!("@default({value})")));
        for (name, text) in toggle.into_iter().chain(default) {
            if comments.iter().all(|comment| !comment.text.contains(name)) {
                comments.push(Comment { text, location: self.source.locate(uniform.span.clone()) });
            }
        }
        comments
    }
}

/// A constant scalar or vector, with commas between its numbers.
fn components(module: &Module, value: Handle<Expression>) -> String {
    match &module.global_expressions[value] {
        Expression::Literal(Literal::F32(number)) => number.to_string(),
        Expression::Literal(Literal::I32(number)) => number.to_string(),
        Expression::Literal(Literal::U32(number)) => number.to_string(),
        Expression::Literal(Literal::Bool(is_on)) => is_on.to_string(),
        Expression::Splat { size, value } => vec![components(module, *value); *size as usize].join(", "),
        Expression::Compose { components: parts, .. } => {
            parts.iter().map(|part| components(module, *part)).collect::<Vec<_>>().join(", ")
        }
        _ => "0".to_owned(),
    }
}

/// The `///` lines on the declaration of the name at `name`.
pub fn comments_on(name: &Range<usize>, source: &Source) -> Vec<Comment> {
    let end = source.text[name.end..].find(';').map_or(name.end, |semicolon| name.end + semicolon + 1);
    source.comments(name.start..end)
}
