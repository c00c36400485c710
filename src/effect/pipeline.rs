//! Refuses, without a GPU, a render pipeline that no adapter would take.

use naga::ScalarKind;

use super::plan::{Blend, Raster, TargetFormat};
use crate::diagnostic::{Diagnostic, Location};
use crate::shader::dialect::is_shader;
use crate::shader::{Entry, Varying};

const MAX_TARGETS: usize = 8;

/// Whether what a fragment stage returns suits its targets, which are called `names`.
pub fn check_targets(
    fragment: &Entry,
    names: &[&str],
    raster: &Raster,
    at: &Location,
) -> Result<(), Diagnostic> {
    let (entry, outputs) = (&fragment.name, fragment.outputs());
    let refuse = |message: String| {
        let declared =
            (*at != fragment.location).then(|| format!("`{entry}` is declared at {}", fragment.location));
        Err(at.error(message).notes(declared))
    };
    if names.is_empty() || names.len() > outputs.len() {
        return refuse(format!("`{entry}` returns {} colours for {} targets", outputs.len(), names.len()));
    }
    if outputs.iter().any(|output| output.location as usize >= MAX_TARGETS) {
        return refuse(format!("a pass draws to at most {MAX_TARGETS} targets, from `@location(0)` on"));
    }
    if fragment.writes_depth() && !raster.depth {
        return refuse(format!(
            "`{entry}` writes `frag_depth`, so its pass needs `depth = true` in an `effect.toml`"
        ));
    }
    for (location, (name, &format)) in (0..).zip(names.iter().zip(&raster.formats)) {
        let Some(output) = outputs.iter().find(|output| output.location == location) else {
            return refuse(format!("`{entry}` returns nothing at `@location({location})` for `{name}`"));
        };
        if let Some(reason) = misfit(output, format, raster) {
            let (returned, format) = (output.type_name(), format.name());
            return refuse(format!(
                "`{entry}` returns a `{returned}` for `{name}`, which is {format}: {reason}"
            ));
        }
    }
    Ok(())
}

fn misfit(output: &Varying, format: TargetFormat, raster: &Raster) -> Option<String> {
    if output.scalar.kind != format.scalar() || output.components < format.channels() {
        let scalar = naga::Scalar { kind: format.scalar(), width: 4 };
        let wanted = Varying { scalar, components: format.channels(), ..*output };
        Some(format!("return a `{}`", wanted.type_name()))
    } else if raster.blend != Blend::None && format.scalar() != ScalarKind::Float {
        Some("whole numbers cannot be blended".to_owned())
    } else if matches!(raster.blend, Blend::Alpha | Blend::Premultiplied) && output.components < 4 {
        Some("this `blend` needs an alpha, so return a `vec4f`".to_owned())
    } else if raster.multisample && !format.can_multisample() {
        Some("only formats of 8 and 16 bits can be multisampled".to_owned())
    } else {
        None
    }
}

/// Whether a vertex stage gives a fragment stage all that it reads.
pub fn check_stages(vertex: &Entry, fragment: &Entry) -> Result<(), Diagnostic> {
    let outputs = vertex.outputs();
    for input in fragment.inputs() {
        let given = match outputs.iter().find(|output| output.location == input.location) {
            None => "nothing there".to_owned(),
            Some(output) if output.type_name() != input.type_name() => format!("a `{}`", output.type_name()),
            Some(output)
                if (output.interpolation, output.sampling) != (input.interpolation, input.sampling) =>
            {
                "one with another `@interpolate`".to_owned()
            }
            Some(_) => continue,
        };
        let (wanted, location) = (input.type_name(), input.location);
        let message = format!(
            "`{}` reads a `{wanted}` at `@location({location})`, and the vertex stage `{}` gives {given}",
            fragment.name, vertex.name
        );
        let note = match is_shader(&vertex.location.file) {
            true => format!("that is declared at {}", vertex.location),
            false => {
                "a file with no vertex stage gets one for all its fragment stages, with no `f16`".to_owned()
            }
        };
        return Err(fragment.location.error(message).note(note));
    }
    Ok(())
}
