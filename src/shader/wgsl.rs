//! WGSL text to a naga module.

use super::parsed::SourceMap;
use super::source::Source;
use super::{limits, pasted};
use crate::diagnostic::Diagnostics;

pub fn parse(source: &Source) -> Result<naga::Module, Diagnostics> {
    limits::check_text(source)?;
    naga::front::wgsl::parse_str(&source.text).map_err(|error| {
        let mut labels = error.labels().filter(|(span, _)| span.is_defined());
        let (span, label) = labels.next().unwrap_or_default();
        let message = error.message().replace("internal WGSL front end error", "the shader nests too deeply");
        let mut diagnostic = SourceMap::locate(source, span).error(&message);
        if !message.contains(label) {
            diagnostic = diagnostic.note(label);
        }
        for (span, label) in labels.filter(|(_, label)| !label.is_empty()) {
            diagnostic = diagnostic.note(format!("{}: {label}", SourceMap::locate(source, span)));
        }
        diagnostic.notes.extend(error.notes().map(str::to_owned));
        pasted::explain(source, span, diagnostic).into()
    })
}
