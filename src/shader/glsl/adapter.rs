//! One pass over a shader's tokens that writes it again in the GLSL that naga gets right.
//!
//! It knows names and scopes, but no types: where a rewrite depends on a type, it calls an overloaded helper.
//! What it does not recognise it passes on, for naga to judge. Every name that it adds ends in `__`, which GLSL
//! forbids to users.

use std::collections::{HashMap, HashSet};

use super::code::{Code, code};
use super::entry::{FROM_MACRO, is_entry};
use super::expression::function_name;
use super::hint::TypeHint;
use super::interface::{Uniform, Varying};
use super::statement::take_until;
use super::textures::Sampler;
use super::tokens::{Mistake, Token, items};
use super::{Host, helpers};
use crate::shader::source::Source;

/// Which constant arithmetic naga may work out. It refuses results such as `1. / 0.`, which GLSL allows.
#[derive(Clone, Copy, PartialEq)]
pub enum Folding {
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

pub struct Adapter<'a> {
    pub source: &'a Source,
    pub host: &'a Host,
    /// What the vertex shader gives to this fragment shader.
    pub incoming: &'a [Varying],
    pub hints: &'a [TypeHint],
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
    signatures: HashSet<String>,
    names_made: usize,
}

pub struct Adapted {
    pub code: Code,
    pub uniforms: Vec<Uniform>,
    pub varyings: Vec<Varying>,
}

impl<'a> Adapter<'a> {
    pub fn new(
        source: &'a Source,
        host: &'a Host,
        incoming: &'a [Varying],
        hints: &'a [TypeHint],
        folding: Folding,
    ) -> Self {
        Self {
            source,
            host,
            incoming,
            hints,
            folding,
            globals: Code::default(),
            startup: Code::default(),
            members: Code::default(),
            uniforms: Vec::new(),
            varyings: Vec::new(),
            color: None,
            scope: imbl::HashMap::new(),
            structs: HashSet::new(),
            global_variables: HashSet::new(),
            member_names: HashSet::new(),
            functions: HashMap::new(),
            depth: 0,
            in_loop: false,
            returns_nothing: false,
            signatures: HashSet::new(),
            names_made: 0,
        }
    }

    pub fn adapt(mut self, mut tokens: &[Token]) -> Result<Adapted, Mistake> {
        self.declare_inputs(tokens);
        self.declare_stage();
        // Where there are several, the last calls the others.
        let mut entry = None;
        while let Some(first) = tokens.first() {
            let head = tokens.iter().position(|token| matches!(&*token.text, "(" | "=" | ";" | "{"));
            match tokens.split_at(head.unwrap_or(0)) {
                ([result @ .., name], [parameters, body, rest @ ..])
                    if parameters.is("(") && !result.is_empty() && !name.is("layout") =>
                {
                    if entry.is_none() || !name.is(FROM_MACRO) {
                        self.function(result, name, parameters, body)?;
                        entry = Some(name).filter(|_| body.is("{") && is_entry(name, parameters)).or(entry);
                    }
                    tokens = rest;
                }
                _ => drop(self.declaration(take_until(first, ";", &mut tokens)?)?),
            }
        }
        let message =
            "there is no `void main()` and no `void mainImage(out vec4 fragColor, in vec2 fragCoord)`";
        let main = self.main(entry.ok_or_else(|| Mistake { span: None, message: message.to_owned() })?);
        let Self { globals, members, uniforms, varyings, .. } = self;
        let block = if members.is_empty() {
            members
        } else {
            code!("layout(binding = 0) uniform Uniforms__ { $ } uniforms__;", members)
        };
        Ok(Adapted { code: helpers::provide(code!("$ $ $", block, globals, main)), uniforms, varyings })
    }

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
        let writes_arguments = has_out(&list.inside);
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
        let mut code = code!(if has_out(tokens) { "inout" } else { "" });
        let start = tokens.iter().position(|token| !is_qualifier(token)).unwrap_or(tokens.len());
        match &tokens[start..] {
            [ty, name @ ..] if let Some(sampler) = Sampler::named(&ty.text) => {
                let written = self.unique("texture");
                code.push(Code::replacing(ty, sampler.parameters(&written)));
                self.scope.extend(name.first().map(|name| (name.text.clone(), sampler.arguments(&written))));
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

fn has_out(parameters: &[Token]) -> bool {
    parameters.iter().any(|token| token.is("out") || token.is("inout"))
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
