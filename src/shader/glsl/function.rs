//! A shader's top level, and its functions.

use super::adapter::{Adapter, Meaning};
use super::code::{Code, code};
use super::entry::{FROM_MACRO, is_entry};
use super::expression::function_name;
use super::helpers;
use super::statement::take_until;
use super::textures::Sampler;
use super::tokens::{Mistake, Token, items};

impl Adapter {
    pub fn adapt(&mut self, mut tokens: &[Token]) -> Result<Code, Mistake> {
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
        let (globals, members) = (std::mem::take(&mut self.globals), std::mem::take(&mut self.members));
        let block = if members.is_empty() {
            members
        } else {
            code!("layout(binding = 0) uniform Uniforms__ { $ } uniforms__;", members)
        };
        Ok(helpers::provide(code!("$ $ $", block, globals, main)))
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
        // naga 31 refuses a prototype of a function that it already knows.
        if !self.signatures.insert(signature(name, list)) && body.is(";") {
            return Ok(());
        }

        // naga 31 allows no call without a value in `a(), b()` or `c ? a() : b()`, so every function gets one.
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
                self.scope.extend(
                    name.first()
                        .map(|name| (name.text.clone(), Meaning::Texture(sampler.arguments(&written)))),
                );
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
