//! The manifest that a lone file stands for, as its reader builds it up.

use std::fmt;

use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use super::file::File;
use crate::shader::{Entry, Resource, Shader};

/// Draws the texture `source` over the whole of its target.
pub const COVER: &str = "lib/dialects/cover.wgsl";

/// A file that is an effect by itself.
pub(super) struct Lone<'a> {
    pub file: &'a File<'a>,
    pub shader: &'a Shader,
}

impl<'a> Lone<'a> {
    /// The textures that any of its entry points reads.
    pub fn textures(&self) -> IndexSet<&'a str> {
        let bindings = self.shader.entries.iter().flat_map(|entry| &entry.bindings);
        let textures = bindings.filter(|binding| matches!(binding.resource, Resource::Texture { .. }));
        textures.map(|binding| binding.name.as_str()).collect()
    }

    pub fn uses(&self, name: &str) -> bool {
        self.shader.entries.iter().any(|entry| binds(entry, name))
    }

    /// The path of a file that the shader names, if it is there.
    pub fn beside(&self, name: &str) -> Option<String> {
        self.file.files.locate(self.file.path, name).ok().filter(|_| !name.is_empty())
    }
}

pub fn binds(entry: &Entry, name: &str) -> bool {
    entry.bindings.iter().any(|binding| binding.name == name)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Step,
    Draw,
}

impl Phase {
    /// What is kept from frame to frame has to be made in a step.
    pub fn for_state(has_state: bool) -> Self {
        if has_state { Self::Step } else { Self::Draw }
    }
}

/// Displayed as the text of an `effect.toml`.
pub struct Implied {
    keys: Json,
    /// The picture's size, if the shader has that compiled in.
    pub compiled_for: Option<[u32; 2]>,
}

impl Implied {
    /// All of these tools run a frame's passes in one go.
    pub(super) fn new() -> Self {
        Self { keys: json!({ "step_first": true }), compiled_for: None }
    }

    pub(super) fn one_pass(shader: &str) -> Self {
        Self { keys: json!({ "draw": [{ "shader": shader }] }), compiled_for: None }
    }

    pub(super) fn describe(&mut self, description: &str) {
        self.keys["description"] = description.split_whitespace().collect::<Vec<_>>().join(" ").into();
    }

    /// `[table.name]`.
    pub(super) fn declare(&mut self, table: &str, name: &str, keys: Json) {
        self.keys[table][name] = keys;
    }

    /// An image that the `file` parameter `param` chooses. An annotation on the texture overrules `default`.
    pub(super) fn chosen_image(
        &mut self,
        lone: &Lone,
        name: &str,
        param: &str,
        default: &str,
        mut keys: Json,
    ) {
        let annotated = lone.shader.params.at([param]).and_then(|declared| declared.default.as_ref());
        let default = annotated.map_or_else(|| default.into(), |value| value.json());
        self.declare("params", param, json!({ "type": "file", "default": default }));
        keys["param"] = param.into();
        self.declare("images", name, keys);
    }

    pub(super) fn pass(&mut self, phase: Phase, keys: Json) {
        match &mut self.keys[if phase == Phase::Step { "step" } else { "draw" }] {
            Json::Array(passes) => passes.push(keys),
            none => *none = json!([keys]),
        }
    }

    /// Fills one target with an image or with another target, cropped to its shape.
    pub(super) fn cover(&mut self, phase: Phase, target: &str, source: &str) {
        self.pass(
            phase,
            json!({ "name": target, "shader": COVER, "target": target, "bind": { "source": source } }),
        );
    }

    /// Ends with a pass that draws the picture, which can read its own last frame as the target `feedback`.
    pub(super) fn finish(&mut self, mut keys: Json, feedback: Option<&str>) {
        let Some(feedback) = feedback else { return self.pass(Phase::Draw, keys) };
        keys["target"] = feedback.into();
        self.pass(Phase::Step, keys);
        self.cover(Phase::Draw, "picture", feedback);
    }
}

impl fmt::Display for Implied {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &toml::to_string(&self.keys).expect("readers write no null, the one thing that TOML lacks"),
        )
    }
}
