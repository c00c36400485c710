//! The GLSL functions that stand in for what naga 31 lacks. Each paragraph of `helpers.glsl` opens with its name.

use std::sync::LazyLock;

use super::code::{Code, code};

/// Names and definitions. A helper calls only those before it.
static HELPERS: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| {
    let lines: Vec<&str> = include_str!("helpers.glsl").lines().collect();
    let named = |lines: &[&'static str]| Some((lines.first()?.split([' ', ':']).nth(1)?, lines.join("\n")));
    lines.split(|line| line.is_empty()).filter_map(named).collect()
});

/// Whether a helper takes the place of this built-in function. One that has its very name only adds an overload.
pub fn replaces(function: &str) -> bool {
    HELPERS.iter().any(|(name, _)| name.strip_suffix("__") == Some(function))
}

/// `shader`, after the helpers that it needs.
pub fn provide(mut shader: Code) -> Code {
    for (name, definition) in HELPERS.iter().rev() {
        if shader.mentions(name) {
            shader = code!("\n$\n$", definition.clone(), shader);
        }
    }
    shader
}
