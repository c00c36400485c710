//! Which files are shaders, by their endings, in capitals or not.

use crate::files::{Files, ends_in};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Wgsl,
    Glsl,
}

/// The endings of a shader that is an effect by itself, for messages.
pub const ENDINGS: &str = ".wgsl, .glsl, .frag or .fs";

const LANGUAGES: [(&str, Language); 4] =
    [("wgsl", Language::Wgsl), ("glsl", Language::Glsl), ("frag", Language::Glsl), ("fs", Language::Glsl)];

/// A vertex shader, which belongs to the file of the same name and is no effect.
pub const VERTEX: &str = "vs";

impl Language {
    /// That of a file that can be an effect.
    pub fn of(path: &str) -> Option<Self> {
        let (_, ending) = path.rsplit_once('.')?;
        LANGUAGES.iter().find(|(known, _)| known.eq_ignore_ascii_case(ending)).map(|(_, language)| *language)
    }

    /// The one that any file is read in.
    pub fn for_reading(path: &str) -> Self {
        Self::of(path).unwrap_or(if is_shader(path) { Self::Glsl } else { Self::Wgsl })
    }
}

/// The path less its ending, if the file can be an effect by itself.
pub fn stem(path: &str) -> Option<&str> {
    Language::of(path).and(path.rsplit_once('.')).map(|(stem, _)| stem)
}

/// Whether the file is a shader, or the vertex shader that goes with one.
pub fn is_shader(path: &str) -> bool {
    Language::of(path).is_some() || ends_in(path, &[VERTEX])
}

/// The shader that `name` means inside the file `from`. Other files are refused, as an error would quote them.
pub fn locate(files: &dyn Files, from: &str, name: &str) -> Result<String, String> {
    let path = files.locate(from, name).map_err(|error| error.to_string())?;
    if !is_shader(&path) {
        return Err(format!("`{name}` is not a shader: its name must end in {ENDINGS}"));
    }
    Ok(path)
}
