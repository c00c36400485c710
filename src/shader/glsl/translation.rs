//! Adapts a source and has naga parse it, again where its complaint tells how to do better.

use std::cmp::max_by_key;
use std::sync::Arc;

use naga::ShaderStage;
use naga::front::glsl::Frontend;

use super::adapter::{Adapter, Folding, Varying};
use super::hint::TypeHint;
use super::host::Host;
use super::map::Map;
use super::tokens::{self, Token};
use super::{atomics, calls, inputs, returns, wording};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::shader::source::Source;
use crate::shader::source_map::SourceMap;

/// Each costs a parse.
const MAX_HINTS: usize = 24;

#[derive(Clone)]
pub struct Translation {
    pub module: naga::Module,
    pub map: Arc<Map>,
}

pub fn translate(source: &Source, host: &Host) -> Result<Translation, Diagnostics> {
    let varyings = host.vertex.as_ref().map(|vertex| varyings(vertex, host)).transpose()?.unwrap_or_default();
    let tokens = tokens::read(&source.text, &host.defines).map_err(|mistake| mistake.within(source))?;
    let attempt = |hints: &[TypeHint]| {
        let folded = |folding| {
            let (incoming, hints) = (varyings.clone(), hints.to_vec());
            parse(Adapter { incoming, hints, folding, ..adapter(source, host) }, &tokens)
        };
        // Either try may stop early at valid code: the first at `1. / 0.`, the second at a float in an array's size.
        folded(Folding::All).or_else(|first| {
            folded(Folding::Integers).map_err(|second| max_by_key(first, second, |failure| failure.progress))
        })
    };
    let (mut hints, mut outcome) = (Vec::new(), attempt(&[]));
    while let Err(Failure { hint: Some(hint), progress, .. }) = &outcome
        && hints.len() < MAX_HINTS
    {
        hints.push(hint.clone());
        match attempt(&hints) {
            Err(failure) if failure.progress <= *progress => break,
            further => outcome = further,
        }
    }
    outcome.map_err(|failure| failure.diagnostic.into())
}

fn adapter(source: &Source, host: &Host) -> Adapter {
    Adapter { source: source.clone(), host: host.clone(), ..Adapter::default() }
}

/// What a vertex shader hands on.
fn varyings(vertex: &Source, host: &Host) -> Result<Vec<Varying>, Diagnostic> {
    let mut adapter = adapter(vertex, &Host { is_vertex: true, ..host.clone() });
    let adapted = tokens::read(&vertex.text, &host.defines).and_then(|tokens| adapter.adapt(&tokens));
    adapted.map(|_| adapter.varyings).map_err(|mistake| mistake.within(vertex))
}

struct Failure {
    diagnostic: Diagnostic,
    /// How far naga came: whether to our `main`, where globals get their values, and to which byte of the source.
    progress: (bool, usize),
    hint: Option<TypeHint>,
}

fn parse(mut adapter: Adapter, tokens: &[Token]) -> Result<Translation, Failure> {
    let failure = |diagnostic| Failure { diagnostic, progress: (true, usize::MAX), hint: None };
    let code = adapter.adapt(tokens).map_err(|mistake| failure(mistake.within(&adapter.source)))?;
    let Adapter { source, host, uniforms, .. } = adapter;
    let taken: Vec<_> = uniforms.iter().map(|uniform| uniform.name.clone()).collect();
    let mut map = Map::new(source, code.print(), uniforms);
    let stage = if host.is_vertex { ShaderStage::Vertex } else { ShaderStage::Fragment };
    let text = map.parsed_text();
    let mut module = Frontend::default().parse(&stage.into(), text).map_err(|errors| {
        let first = &errors.errors[0];
        let diagnostic = map.locate(first.meta).error(wording::explain(first, text));
        let origin = map.origin(first.meta).unwrap_or_default();
        let is_in_main = first.meta.to_range().is_some_and(|at| text[..at.start].contains("void main()"));
        Failure { diagnostic, progress: (is_in_main, origin.end), hint: TypeHint::of(first, text, origin) }
    })?;
    inputs::rename_taken(&mut module, &taken);
    atomics::install(&mut module);
    calls::repair(&mut module).map_err(|(span, message)| failure(map.locate(span).error(message)))?;
    returns::convert(&mut module);
    module.entry_points[0].name = host.entry.unwrap_or_else(|| "main".to_owned());
    map.read_defaults(&module);
    Ok(Translation { module, map: Arc::new(map) })
}
