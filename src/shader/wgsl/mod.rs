//! WGSL text to a naga module.

mod brackets;
mod constants;
mod limits;
mod map;
mod pasted;

use naga::Module;
use naga::front::wgsl::ParseError;

pub use self::constants::with_constants_written_out;
pub use self::map::Map;
use super::source::Source;
use crate::diagnostic::{Diagnostic, Diagnostics};

pub fn parse(source: &Source) -> Result<Module, Diagnostics> {
    limits::check(source)?;
    naga::front::wgsl::parse_str(&source.text).map_err(|error| describe(&error, source).into())
}

fn describe(error: &ParseError, source: &Source) -> Diagnostic {
    let mut labels: Vec<_> = error.labels().filter(|(span, _)| span.is_defined()).collect();
    if error.message().starts_with("expected `") {
        // A value of the wrong type is marked where it was declared, which may be far from the mistake.
        labels.sort_by_key(|(_, label)| !label.ends_with("is required here"));
    }
    // Only text that nests too deeply gets no label.
    let deepest = || brackets::deepest(source.code()).map(|bracket| (bracket.range().into(), ""));
    let (span, label) = labels.first().copied().or_else(deepest).unwrap_or_default();
    let message = error.message().replace("internal WGSL front end error", "the shader nests too deeply");
    let mut diagnostic = source.locate_any(span.to_range()).error(&message);
    if !message.contains(label) && label != "see msg" {
        diagnostic = diagnostic.note(label);
    }
    for (span, label) in labels.iter().skip(1).filter(|(_, label)| !label.is_empty()) {
        diagnostic = diagnostic.note(format!("{}: {label}", source.locate_any(span.to_range())));
    }
    // naga 31 gives each overload's type a note of its own.
    let (types, notes): (Vec<_>, Vec<_>) = error.notes().partition(|note| note.starts_with("allowed type: "));
    let types = types.iter().filter_map(|note| note.strip_prefix("allowed type: "));
    let mut types: Vec<_> = types.filter(|ty| !ty.contains("Abstract") && !ty.contains("f16")).collect();
    types.dedup();
    diagnostic
        .notes
        .extend(notes.into_iter().map(str::to_owned).chain((!types.is_empty()).then(|| types.join(", "))));
    pasted::explain(source, span, diagnostic)
}
