//! One pass over a shader's tokens that writes it again in the GLSL that naga gets right.
//!
//! It knows names and scopes, but no types: where a rewrite depends on a type, it calls an overloaded helper.
//! What it does not recognise it passes on, for naga to judge. Every name that it adds ends in `__`, which GLSL
//! forbids to users.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::code::{Code, code};
use super::expression::function_name;
use super::helpers;
use super::statement::take_until;
use super::tokens::{Mistake, Token, items};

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
}

pub struct Uniform {
    pub name: String,
    pub span: Range<usize>,
    pub is_toggle: bool,
    /// The constant that holds its initial value.
    pub default: Option<String>,
}

#[derive(Default)]
pub struct Adapter {
    pub folding: Folding,
    /// All that is finished, outside any function.
    pub globals: Code,
    /// Statements to run before `mainImage`.
    pub startup: Code,
    /// The members of the one block that holds all `uniforms`, since a GPU can bind only a few blocks.
    pub members: Code,
    pub uniforms: Vec<Uniform>,
    pub scope: imbl::HashMap<String, Meaning>,
    pub structs: HashSet<String>,
    /// Every word inside a struct's braces.
    pub member_names: HashSet<String>,
    /// The shader's own functions, and whether any of that name has an `out` parameter.
    pub functions: HashMap<String, bool>,
    /// How many scopes are open.
    pub depth: usize,
    pub in_loop: bool,
    pub returns_nothing: bool,
    signatures: HashSet<String>,
    names_made: usize,
}

pub fn adapt(mut tokens: &[Token], folding: Folding) -> Result<(Code, Vec<Uniform>), Mistake> {
    let mut adapter = Adapter { folding, ..Adapter::default() };
    adapter.declare_inputs(tokens);
    let mut entry = None;
    while let Some(first) = tokens.first() {
        let head = tokens.iter().position(|token| matches!(&*token.text, "(" | "=" | ";" | "{")).unwrap_or(0);
        match tokens.split_at(head) {
            ([result @ .., name], [parameters, body, rest @ ..])
                if parameters.is("(") && !result.is_empty() =>
            {
                let is_entry = body.is("{") && (name.is("mainImage") || name.is("from_macro__"));
                if entry.is_none() || !name.is("from_macro__") {
                    adapter.function(result, name, parameters, body)?;
                }
                entry = entry.or(is_entry.then_some(name));
                tokens = rest;
            }
            _ => drop(adapter.declaration(take_until(first, ";", &mut tokens)?)?),
        }
    }
    let entry = entry.ok_or_else(|| Mistake {
        span: None,
        message: "there is no `void mainImage(out vec4 fragColor, in vec2 fragCoord)`".to_owned(),
    })?;
    let main = adapter.main(entry);
    let Adapter { globals, members, uniforms, .. } = adapter;
    let block = match uniforms[..] {
        [] => Code::default(),
        _ => code!("layout(binding = 0) uniform Uniforms__ { $ } uniforms__;", members),
    };
    Ok((helpers::provide(code!("$ $ $", block, globals, main)), uniforms))
}

impl Adapter {
    /// `body` is a block, or the semicolon of a prototype.
    fn function(
        &mut self,
        result: &[Token],
        name: &Token,
        list: &Token,
        body: &Token,
    ) -> Result<(), Mistake> {
        if !body.is("{") && !body.is(";") {
            return Err(body.mistake(format!("expected `{{` before `{}`", body.text)));
        }
        let writes_arguments = list.inside.iter().any(|token| token.is("out") || token.is("inout"));
        *self.functions.entry(name.text.clone()).or_default() |= writes_arguments;
        // naga refuses a prototype of a function that it already knows.
        if !self.signatures.insert(signature(name, list)) && body.is(";") {
            return Ok(());
        }

        // naga allows no call without a value in `a(), b()` or `c ? a() : b()`, so every function gets one.
        let result = &result[usize::from(result[0].is("const"))..];
        self.returns_nothing = matches!(result, [only] if only.is("void"));
        let result =
            if self.returns_nothing { Code::replacing(&result[0], "bool") } else { self.constant(result) };
        let function = self.scoped(|this| {
            if let Some(ty) = list.inside.iter().find(|ty| ty.is("samplerCube") || ty.is("sampler3D")) {
                return Err(ty.mistake("channels are 2D, never cube maps or volumes"));
            }
            let parameters = Code::join(items(&list.inside).map(|tokens| this.parameter(tokens)), ",");
            let head = code!("$ $ $", result.clone(), function_name(name), Code::enclose(list, parameters));
            if body.is(";") {
                return Ok(code!("$;", head));
            }
            // A path that has no `return` gives zero.
            let block = code!("$ $ zero__; return zero__;", this.block(&body.inside)?, result);
            Ok(code!("$ $", head, Code::enclose(body, block)))
        })?;
        self.globals.push(function);
        Ok(())
    }

    fn parameter(&mut self, tokens: &[Token]) -> Code {
        // What `out` leaves unwritten keeps the caller's value, whatever kind of variable the caller passes.
        let is_written = tokens.iter().any(|token| token.is("out") || token.is("inout"));
        let mut code = code!(if is_written { "inout" } else { "" });
        let start = tokens.iter().position(|token| !is_qualifier(token)).unwrap_or(tokens.len());
        match &tokens[start..] {
            [ty, name @ ..] if ty.is("sampler2D") => {
                let written = self.unique("texture");
                code.push(Code::replacing(ty, format!("texture2D {written}, sampler {written}_sampler")));
                self.scope.extend(name.first().map(|name| (name.text.clone(), Meaning::Texture(written))));
            }
            [ty, rest @ ..] => {
                code.push(ty);
                for part in rest.chunks(1) {
                    code.push(if part[0].is_word() { self.declare(&part[0]) } else { self.constant(part) });
                }
            }
            [] => {}
        }
        code
    }

    /// Brings a variable into scope, under a name that naga will not take for a type or a keyword.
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

pub fn is_numeric_vector(name: &str) -> bool {
    matches!(name.strip_prefix(['i', 'u']).unwrap_or(name), "vec2" | "vec3" | "vec4")
}

fn is_qualifier(token: &Token) -> bool {
    matches!(&*token.text, "const" | "in" | "out" | "inout")
}

/// A function's name and the types of its parameters.
fn signature(name: &Token, parameters: &Token) -> String {
    let mut signature = name.text.clone();
    for parameter in items(&parameters.inside) {
        let ty = parameter.iter().find(|token| !is_qualifier(token) && !token.is("void"));
        let size = parameter.iter().filter(|token| token.is("[")).flat_map(|size| &size.inside);
        signature.extend(ty.into_iter().chain(size).flat_map(|token| [" ", &token.text]));
    }
    signature
}
