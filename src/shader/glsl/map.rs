//! The way back from the text that naga parsed to the user's files.

use std::ops::Range;

use naga::{Expression, Handle, Literal, Module, Span};

use super::adapter::Uniform;
use super::code::Origins;
use super::inputs::EPILOGUE;
use super::tokens::Mistake;
use crate::diagnostic::{Diagnostic, Diagnostics, Location};
use crate::files::Files;
use crate::shader::parsed::{Comment, SourceMap};
use crate::shader::source::Source;

/// The Common file, if there is one, and then the pass's own.
#[derive(Clone)]
pub struct Sources {
    pub text: String,
    /// Each with the offset at which it begins in `text`.
    parts: Vec<(usize, Source)>,
    path: String,
}

impl Sources {
    pub fn load(path: &str, files: &dyn Files, common: Option<&str>) -> Result<Self, Diagnostics> {
        let mut sources = Self { text: String::new(), parts: Vec::new(), path: path.to_owned() };
        for path in common.into_iter().chain([path]) {
            let source = Source::load(path, files)?;
            let start = sources.text.len();
            sources.text.extend([&source.text, "\n"]);
            sources.parts.push((start, source));
        }
        sources.text.push_str(EPILOGUE);
        Ok(sources)
    }

    pub fn error(&self, mistake: Mistake) -> Diagnostic {
        self.locate(mistake.span).error(mistake.message)
    }

    fn locate(&self, range: Option<Range<usize>>) -> Location {
        let locate = |(source, range): (&Source, _)| source.locate(range);
        range.map(|range| self.within_part(range)).map_or_else(|| Location::of_file(&self.path), locate)
    }

    fn within_part(&self, range: Range<usize>) -> (&Source, Range<usize>) {
        let (start, source) = &self.parts[self.parts.partition_point(|(start, _)| *start <= range.start) - 1];
        (source, range.start - start..range.end - start)
    }
}

pub struct Map {
    sources: Sources,
    origins: Origins,
    /// Each with its initial value, as the arguments of `@default`.
    uniforms: Vec<(Uniform, Option<String>)>,
}

impl Map {
    pub fn new(sources: Sources, origins: Origins, uniforms: Vec<Uniform>) -> Self {
        Self { sources, origins, uniforms: uniforms.into_iter().map(|uniform| (uniform, None)).collect() }
    }

    pub fn read_defaults(&mut self, module: &Module) {
        for (uniform, default) in &mut self.uniforms {
            let mut constants = module.constants.iter().map(|(_, constant)| constant);
            let constant = constants.find(|constant| constant.name == uniform.default);
            *default = constant.map(|constant| components(module, constant.init));
        }
    }

    fn origin(&self, span: Span) -> Option<Range<usize>> {
        self.origins.of(span.to_range()?)
    }
}

impl SourceMap for Map {
    fn locate(&self, span: Span) -> Location {
        self.sources.locate(self.origin(span))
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
        let (source, name) = self.sources.within_part(uniform.span.clone());
        let end = source.text[name.end..].find(';').map_or(name.end, |semicolon| name.end + semicolon + 1);
        let mut comments = source.comments((name.start..end).into());
        for (annotation, arguments) in
            [("@toggle", uniform.is_toggle.then_some("")), ("@default", default.as_deref())]
        {
            let is_written = comments.iter().any(|comment| comment.text.contains(annotation));
            if let Some(arguments) = arguments.filter(|_| !is_written) {
                let text = if arguments.is_empty() {
                    annotation.to_owned()
                } else {
                    format!("{annotation}({arguments})")
                };
                comments.push(Comment { text, location: source.locate(name.clone()) });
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
