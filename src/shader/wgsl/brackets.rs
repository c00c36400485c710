//! Finds the bracket that was left open. A parser notices only much later, often in another file.

use crate::diagnostic::Diagnostic;
use crate::shader::endings::Language;
use crate::shader::source::Source;
use crate::shader::tokens::{Kind, Token, tokens};

/// The first bracket that its own file leaves open.
pub fn unclosed(source: &Source) -> Option<Diagnostic> {
    source.files.iter().find_map(|file| {
        let opener = left_open(&file.text)?;
        let message =
            format!("this `{}` is never closed; it needs a `{}`", opener.text(&file.text), closer(&opener));
        Some(file.locate(opener.range()).error(message))
    })
}

fn left_open(text: &str) -> Option<Token> {
    let mut open: Vec<Token> = Vec::new();
    // The braces pair off wrongly after a missing one, and the first pair whose lines are out of step shows where.
    let mut suspect = None;
    for token in tokens(text, 0, Language::Wgsl) {
        match token.kind {
            Kind::Symbol(b'(' | b'[' | b'{') => open.push(token),
            Kind::Symbol(b')' | b']' | b'}') => {
                // A bracket that closes nothing is one that the parser does point at.
                let partner = open.iter().rposition(|opener| closer(opener) == token.text(text))?;
                if partner + 1 < open.len() {
                    suspect = None;
                    break;
                }
                let opener = open.pop()?;
                let is_out_of_step = token.is(b'}') && is_outdented(text, opener.start, token.start);
                suspect = suspect.or(is_out_of_step.then_some(opener)).filter(|_| !open.is_empty());
            }
            Kind::Word if !open.is_empty() && matches!(token.text(text), "fn" | "struct") => break,
            _ => {}
        }
    }
    suspect.or(open.pop())
}

/// The bracket that most others are open around.
pub fn deepest(code: impl Iterator<Item = Token>) -> Option<Token> {
    let depths = code.scan(0, |depth, token| {
        *depth += i32::from(matches!(token.kind, Kind::Symbol(b'(' | b'[' | b'{')));
        *depth -= i32::from(matches!(token.kind, Kind::Symbol(b')' | b']' | b'}')));
        Some((*depth, token))
    });
    depths.min_by_key(|(depth, _)| -depth).map(|(_, token)| token)
}

fn closer(opener: &Token) -> &'static str {
    match opener.kind {
        Kind::Symbol(b'(') => ")",
        Kind::Symbol(b'[') => "]",
        _ => "}",
    }
}

/// Whether `closer` begins its line, and further left than the statement that `opener` is in.
fn is_outdented(text: &str, opener: usize, closer: usize) -> bool {
    let before = text[..closer].trim_end_matches([' ', '\t']);
    before.ends_with('\n') && {
        let statement = text[..opener].rsplit('\n').next().unwrap_or_default();
        closer - before.len() < statement.len() - statement.trim_start().len()
    }
}
