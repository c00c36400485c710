//! Shadertoy's GLSL, adapted until naga takes it and means the same by it.
//!
//! The text is preprocessed (`tokens`), written again (`adapter`), and parsed by naga; `map` leads back from
//! naga's spans to the user's files.

mod adapter;
mod code;
mod declaration;
mod expression;
mod helpers;
mod inputs;
mod map;
mod order;
mod statement;
mod tokens;

use naga::front::glsl::{Error, ErrorKind, Frontend};

use self::adapter::Folding;
use self::map::{Map, Sources};
use self::tokens::Token;
use super::parsed::{Parsed, SourceMap};
use crate::diagnostic::{Diagnostic, Diagnostics};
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
    let mut module = parsed.map_err(|failure| explain(&failure.errors[0], &text, &map))?;
    order::put_callees_first(&mut module).map_err(|(span, message)| map.locate(span).error(message))?;
    map.read_defaults(&module);
    Ok(Parsed { module, source: Box::new(map) })
}

/// naga's complaint about `text`, in the user's terms.
fn explain(error: &Error, text: &str, map: &Map) -> Diagnostic {
    let location = map.locate(error.meta);
    let message = match &error.kind {
        ErrorKind::InvalidToken(_, expected)
            if expected.iter().any(|token| token.to_string() == "Semicolon") =>
        {
            format!("expected `;` or an operator before `{}`", &text[error.meta])
        }
        ErrorKind::InvalidToken(..) => format!("unexpected `{}`", &text[error.meta]),
        ErrorKind::UnknownVariable(name) => format!("`{name}` is not declared"),
        other => other.to_string(),
    };
    let message = adapter::as_written(&message);
    match message.strip_prefix("Unknown function ").map(|name| name.trim_matches('\'')) {
        Some(name) if name.starts_with("tex") => location
            .error(format!("no function `{name}` takes these arguments"))
            .note("channels are 2D: there are no cube maps or volumes"),
        Some(name) => location.error(format!("no function `{name}` takes these arguments")),
        None => location.error(message),
    }
}
