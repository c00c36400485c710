//! Shadertoy's GLSL, adapted until naga takes it.

pub fn translate(
    path: &str,
    _files: &dyn crate::files::Files,
    _common: Option<&str>,
) -> Result<super::Parsed, crate::diagnostic::Diagnostics> {
    Err(crate::diagnostic::Location::of_file(path).error("GLSL is not supported yet").into())
}
