//! The state of one pass over a shader's tokens that writes it again in the GLSL that naga gets right.
//!
//! It knows names and scopes, but no types: where a rewrite depends on a type, it calls an overloaded helper.
//! What it does not recognise it passes on, for naga to judge. Every name that it adds ends in `__`, which GLSL
//! forbids to users.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::code::Code;
use super::hint::TypeHint;
use super::host::Host;
use super::tokens::Token;
use crate::shader::source::Source;

/// Which constant arithmetic naga may work out. It refuses results such as `1. / 0.`, which GLSL allows.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Folding {
    #[default]
    All,
    Integers,
}

/// What a name in scope is, and how it is now written.
#[derive(Clone)]
pub enum Meaning {
    Variable(String),
    Constant(String),
    Texture(String),
    /// A name that the tool provides, which the shader may declare again.
    Input(String),
}

#[derive(Clone)]
pub struct Uniform {
    pub name: String,
    pub span: Range<usize>,
    pub is_toggle: bool,
    /// The constant that holds its initial value.
    pub default: Option<String>,
}

impl Uniform {
    pub fn named(name: &Token) -> Self {
        Self { name: name.text.clone(), span: name.span.clone(), is_toggle: false, default: None }
    }
}

#[derive(Clone)]
pub struct Varying {
    pub name: String,
    /// That of each part.
    pub ty: String,
    /// What follows the name for each part that takes a location of its own, such as `[2]`.
    pub parts: Vec<String>,
}

#[derive(Default)]
pub struct Adapter {
    pub source: Source,
    pub host: Host,
    /// What the vertex shader gives to this fragment shader.
    pub incoming: Vec<Varying>,
    pub hints: Vec<TypeHint>,
    pub folding: Folding,
    /// All that is finished, outside any function.
    pub globals: Code,
    /// Statements to run before the entry point.
    pub startup: Code,
    /// The members of the one block that holds all `uniforms`, since a GPU can bind only a few blocks.
    pub members: Code,
    pub uniforms: Vec<Uniform>,
    pub varyings: Vec<Varying>,
    /// The output that the shader declares in place of `gl_FragColor`.
    pub color: Option<Code>,
    pub scope: imbl::HashMap<String, Meaning>,
    pub structs: HashSet<String>,
    pub global_variables: HashSet<String>,
    /// Every word inside a struct's braces.
    pub member_names: HashSet<String>,
    /// The shader's own functions, and whether any of that name has an `out` parameter.
    pub functions: HashMap<String, bool>,
    /// How many scopes are open.
    pub depth: usize,
    pub in_loop: bool,
    pub returns_nothing: bool,
    pub signatures: HashSet<String>,
    pub names_made: usize,
}

impl Adapter {
    /// Brings a variable into scope, under a name that naga 31 will not take for a type or a keyword.
    pub fn declare(&mut self, name: &Token) -> Code {
        let is_taken = self.structs.contains(&name.text) || is_reserved(&name.text);
        let written = if is_taken { hidden(&name.text) } else { name.text.clone() };
        self.scope.insert(name.text.clone(), Meaning::Variable(written.clone()));
        Code::replacing(name, written)
    }

    pub fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        self.scope = outer;
        result
    }

    pub fn unique(&mut self, stem: &str) -> String {
        self.names_made += 1;
        hidden(&format!("{stem}__{}", self.names_made))
    }
}

pub fn hidden(name: &str) -> String {
    format!("{name}__")
}

/// Whether a name that WebGL leaves free is a keyword or a type to naga.
pub fn is_reserved(name: &str) -> bool {
    matches!(name, "buffer" | "shared" | "sample" | "sampler" | "texture2D" | "texture3D" | "textureCube")
}

pub fn is_number(ty: &str) -> bool {
    matches!(ty, "float" | "int" | "uint") || is_numeric_vector(ty)
}

pub fn is_numeric_vector(name: &str) -> bool {
    matches!(name.strip_prefix(['i', 'u']).unwrap_or(name), "vec2" | "vec3" | "vec4")
}
