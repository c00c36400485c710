//! Shadertoy's GLSL, adapted until naga takes it and means the same by it.
//!
//! The text is preprocessed (`tokens`), written again (`adapter`), and parsed by naga; `map` leads back from
//! naga's spans to the user's files.

mod adapter;
mod calls;
mod code;
mod declaration;
mod expression;
mod growth;
mod helpers;
mod inputs;
mod map;

mod statement;
mod tokens;
mod wording;

use naga::front::glsl::Frontend;

use self::adapter::Folding;
use self::map::{Map, Sources};
use self::tokens::Token;
use super::parsed::{Parsed, SourceMap};
use crate::diagnostic::Diagnostics;
use crate::files::Files;

pub fn translate(path: &str, files: &dyn Files, common: Option<&str>) -> Result<Parsed, Diagnostics> {
    let sources = Sources::load(path, files, common)?;
    let tokens = tokens::read(&sources.text).map_err(|mistake| sources.error(mistake))?;
    // The second try fails only for what is wrong whether or not it is folded.
    parse(&sources, &tokens, Folding::All).or_else(|_| parse(&sources, &tokens, Folding::Integers))
}

fn parse(sources: &Sources, tokens: &[Token], folding: Folding) -> Result<Parsed, Diagnostics> {
    let (code, uniforms) = adapter::adapt(tokens, folding).map_err(|mistake| sources.error(mistake))?;
    let (text, origins) = code.print();
    let mut map = Map::new(sources.clone(), origins, uniforms);
    let parsed = Frontend::default().parse(&naga::ShaderStage::Fragment.into(), &text);
    let mut module = parsed.map_err(|failure| {
        let first = &failure.errors[0];
        map.locate(first.meta).error(wording::explain(first, &text))
    })?;
    calls::repair(&mut module).map_err(|(span, message)| map.locate(span).error(message))?;
    map.read_defaults(&module);
    Ok(Parsed { module, source: Box::new(map) })
}
