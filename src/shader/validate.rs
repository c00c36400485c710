//! Runs naga's validator, and puts its complaints in the user's terms.

use std::error::Error;

use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};
use naga::{AddressSpace, Module, ResourceBinding, Span, WithSpan};

use super::parsed::SourceMap;
use crate::diagnostic::{Diagnostic, Diagnostics};

/// Numbers the resources from zero, since they are bound by name and includes may reuse numbers.
pub fn renumber(module: &mut Module, group: u32) {
    let resources = module.global_variables.iter_mut().map(|(_, global)| global).filter(|global| {
        matches!(global.space, AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Handle)
    });
    for (binding, global) in (0..).zip(resources) {
        global.binding = Some(ResourceBinding { group, binding });
    }
}

pub fn validate(module: &Module, source: &dyn SourceMap) -> Result<ModuleInfo, Diagnostics> {
    let capabilities = Capabilities::default() | Capabilities::LINEAR_INTERPOLATION | Capabilities::SUBGROUP;
    let mut validator = Validator::new(ValidationFlags::all(), capabilities);
    validator.validate(module).map_err(|error| describe(&error, source).into())
}

fn describe(error: &WithSpan<ValidationError>, source: &dyn SourceMap) -> Diagnostic {
    // Both the causes and the spans run from the whole function down to the mistake itself.
    let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&error| error.source());
    let mut causes: Vec<String> = causes.map(|cause| without_handles(&cause.to_string())).collect();
    let outermost = (causes.len() > 1).then(|| causes.remove(0));
    causes.retain(|cause| cause != "Expression is invalid");
    let spans: Vec<Span> = error.spans().map(|(span, _)| *span).filter(Span::is_defined).collect();
    let location = source.locate(spans.last().copied().unwrap_or_default());
    let mut diagnostic = location.error(causes.join(": "));
    diagnostic.notes.extend(outermost);
    for other in
        spans.iter().skip(1).map(|span| source.locate(*span)).filter(|other| other.line != location.line)
    {
        diagnostic = diagnostic.note(format!("see also {other}"));
    }
    diagnostic
}

/// naga names expressions and types by index, as in `[12]`, which tells a user nothing.
fn without_handles(message: &str) -> String {
    let is_handle = |word: &&str| {
        let word = word.trim_end_matches([',', '.', ')']).trim_start_matches("Some(");
        word.strip_prefix('[')
            .and_then(|word| word.strip_suffix(']'))
            .is_some_and(|index| index.parse::<u32>().is_ok())
    };
    message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ")
}
