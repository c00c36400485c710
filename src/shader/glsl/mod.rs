//! The GLSL of WebGL and of desktop drivers, adapted until naga takes it and means the same by it.
//!
//! The text is preprocessed (`tokens`), written again (`adapter`), and parsed by naga; `map` leads back from
//! naga's spans to the user's files.

mod adapter;
mod atomics;
mod calls;
mod code;
mod declaration;
mod entry;
mod expression;
mod growth;
mod helpers;
mod hint;
mod inputs;
mod interface;
mod map;
mod numbers;
mod returns;
mod statement;
mod textures;
mod tokens;
mod wording;

use std::collections::BTreeMap;

use naga::ShaderStage;
use naga::front::glsl::Frontend;

use self::adapter::{Adapted, Adapter, Folding};
pub use self::atomics::CELLS;
pub use self::entry::EPILOGUE;
use self::hint::TypeHint;
pub use self::inputs::{CHANNELS, MOUSE};
use self::interface::Varying;
use self::map::Map;
use self::tokens::Token;
use super::parsed::{Parsed, SourceMap};
use super::source::Source;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::texture::Dimension;

/// Each costs a parse.
const MAX_HINTS: usize = 24;

/// What a tool puts around a shader. Shadertoy's inputs are there in every tool.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Host {
    pub is_vertex: bool,
    /// The entry point's name, if it is not `main`.
    pub entry: Option<String>,
    /// Macros that are defined as 1.
    pub defines: Vec<String>,
    /// Names that need no declaration, each with an expression in naga's GLSL. That may use `inputs__`, which
    /// has Shadertoy's inputs and `mouse`, and `frag_coord__`.
    pub inputs: Vec<(String, String)>,
    /// The vertex shader that fills a fragment shader's varyings.
    pub vertex: Option<Source>,
    /// Of the channels that are known not to be flat.
    pub dimensions: BTreeMap<String, Dimension>,
}

#[derive(Clone)]
pub struct Translation {
    module: naga::Module,
    map: Map,
}

impl From<Translation> for Parsed {
    fn from(Translation { module, map }: Translation) -> Self {
        Self { module, source: Box::new(map) }
    }
}

pub fn translate(source: &Source, host: &Host) -> Result<Translation, Diagnostics> {
    let varyings = host.vertex.as_ref().map(|vertex| varyings(vertex, host)).transpose()?.unwrap_or_default();
    let tokens = tokens::read(&source.text, &host.defines).map_err(|mistake| mistake.within(source))?;
    let attempt = |hints: &[TypeHint]| {
        let folded = |folding| parse(Adapter::new(source, host, &varyings, hints, folding), &tokens);
        // The second try fails only for what is wrong whether or not it is folded.
        folded(Folding::All).or_else(|_| folded(Folding::Integers))
    };
    let (mut hints, mut outcome) = (Vec::new(), attempt(&[]));
    while let Err(Failure { hint: Some(hint), offset, .. }) = &outcome
        && hints.len() < MAX_HINTS
    {
        hints.push(hint.clone());
        match attempt(&hints) {
            Err(failure) if failure.offset <= *offset => break,
            further => outcome = further,
        }
    }
    outcome.map_err(|failure| failure.diagnostic.into())
}

/// What a vertex shader hands on.
fn varyings(vertex: &Source, host: &Host) -> Result<Vec<Varying>, Diagnostic> {
    let host = Host { is_vertex: true, ..host.clone() };
    let adapt = |tokens: Vec<Token>| Adapter::new(vertex, &host, &[], &[], Folding::All).adapt(&tokens);
    let adapted = tokens::read(&vertex.text, &host.defines).and_then(adapt);
    adapted.map(|adapted| adapted.varyings).map_err(|mistake| mistake.within(vertex))
}

struct Failure {
    diagnostic: Diagnostic,
    /// How far into the source naga came.
    offset: usize,
    hint: Option<TypeHint>,
}

fn parse(adapter: Adapter, tokens: &[Token]) -> Result<Translation, Failure> {
    let (source, host) = (adapter.source, adapter.host);
    let failure = |diagnostic| Failure { diagnostic, offset: usize::MAX, hint: None };
    let Adapted { code, uniforms, .. } =
        adapter.adapt(tokens).map_err(|mistake| failure(mistake.within(source)))?;
    let origins = code.print();
    let taken: Vec<_> = uniforms.iter().map(|uniform| uniform.name.clone()).collect();
    let mut map = Map::new(source.clone(), origins, uniforms);
    let stage = if host.is_vertex { ShaderStage::Vertex } else { ShaderStage::Fragment };
    let text = map.parsed_text();
    let mut module = Frontend::default().parse(&stage.into(), text).map_err(|errors| {
        let first = &errors.errors[0];
        let diagnostic = map.locate(first.meta).error(wording::explain(first, text));
        let origin = map.origin(first.meta).unwrap_or_default();
        Failure { diagnostic, offset: origin.end, hint: TypeHint::of(first, text, origin) }
    })?;
    inputs::rename_taken(&mut module, &taken);
    atomics::install(&mut module);
    calls::repair(&mut module).map_err(|(span, message)| failure(map.locate(span).error(message)))?;
    returns::convert(&mut module);
    if let Some(name) = &host.entry {
        module.entry_points[0].name.clone_from(name);
    }
    map.read_defaults(&module);
    Ok(Translation { module, map })
}
