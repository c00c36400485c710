//! Expressions, split at their operators only as far as a rewrite needs.

use super::adapter::{Adapter, Folding, Meaning, hidden, is_numeric_vector, is_reserved};
use super::code::{Code, code};
use super::hint::TypeHint;
use super::tokens::{Token, items};
use super::{helpers, textures};

impl Adapter {
    pub fn expression(&mut self, tokens: &[Token]) -> Code {
        Code::join(items(tokens).map(|item| self.assignment(item)), ",")
    }

    fn assignment(&mut self, tokens: &[Token]) -> Code {
        let Some(at) = tokens.iter().position(|token| token.is_assignment() || token.is("?")) else {
            return self.logic(tokens, &["||", "^^", "&&"]);
        };
        let (left, sign, right) = (&tokens[..at], &tokens[at], &tokens[at + 1..]);
        if !sign.is("?") {
            let mut indices = Code::default();
            let target = self.target(left, &mut indices);
            let value = self.assignment(right);
            return match &*sign.text {
                "%=" => code!("($ $ = $)", indices, target.clone(), remainder(target, sign, value)),
                // Shaders that write `a *= a = b` count on the drivers that read `a` last.
                _ if assigns_to(left, right) => {
                    code!("($ $, $ $ $)", indices, value, target.clone(), sign, target)
                }
                // And so do those that write `seed += random()`, where the call moves `seed` on.
                "+=" if self.may_change(left, right) => {
                    code!(
                        "($ $ $ ($) + $)",
                        indices,
                        target.clone(),
                        Code::replacing(sign, "="),
                        value,
                        target
                    )
                }
                _ => code!("($ $ $ $)", indices, target, sign, value),
            };
        }
        let condition = self.assignment(left);
        match matching_colon(right) {
            Some(colon) => {
                let (accept, reject) =
                    (self.expression(&right[..colon]), self.assignment(&right[colon + 1..]));
                code!("$ $ $ : $", condition, sign, accept, reject)
            }
            None => code!("$ $ $", condition, sign, right),
        }
    }

    /// naga 31 evaluates a place that is both read and written twice, so `a[i++]` gets its index beforehand.
    fn target(&mut self, tokens: &[Token], indices: &mut Code) -> Code {
        let is_place = tokens.iter().all(|token| token.is_word() || token.is(".") || token.is("["));
        let Some(at) =
            tokens.iter().rposition(|token| is_place && token.is("[") && self.has_effects(&token.inside))
        else {
            return self.assignment(tokens);
        };
        let (array, index) = (self.target(&tokens[..at], indices), self.unique("index"));
        self.globals.push(code!("int $;", index.clone()));
        indices.push(code!("$ = int($),", index.clone(), code!("($)", self.expression(&tokens[at].inside))));
        code!("$[$] $", array, index, self.operand(&tokens[at + 1..]))
    }

    /// naga 31 evaluates both sides of `&&` and `||`, but only one side of `?:`.
    fn logic(&mut self, tokens: &[Token], loosest_first: &[&'static str]) -> Code {
        let [sign, tighter @ ..] = loosest_first else { return self.arithmetic(tokens) };
        let second = tokens.iter().position(|token| token.is(sign));
        let must_skip = second.is_some_and(|second| self.has_effects(&tokens[second..]));
        let operands = tokens.split(|token| token.is(sign)).map(|operand| self.logic(operand, tighter));
        match *sign {
            "||" if must_skip => code!("($)", Code::join(operands, "? true :")),
            "&&" if must_skip => {
                let both = operands.reduce(|left, right| code!("($ ? $ : false)", left, right));
                both.unwrap_or_default()
            }
            _ => Code::join(operands, sign),
        }
    }

    fn arithmetic(&mut self, tokens: &[Token]) -> Code {
        let mut finished = Code::default();
        let mut operators =
            (1..tokens.len()).filter(|&at| is_binary(&tokens[at - 1], &tokens[at])).peekable();
        let mut product = self.operand(&tokens[..operators.peek().copied().unwrap_or(tokens.len())]);
        while let Some(at) = operators.next() {
            let right = self.operand(&tokens[at + 1..operators.peek().copied().unwrap_or(tokens.len())]);
            let sign = &tokens[at];
            match &*sign.text {
                "%" => product = remainder(product, sign, right),
                "*" | "/" => product.push(code!("$ $", sign, right)),
                _ => finished.push(code!("$ $", std::mem::replace(&mut product, right), sign)),
            }
        }
        finished.push(product);
        finished
    }

    fn operand(&mut self, mut tokens: &[Token]) -> Code {
        let mut code = Code::default();
        loop {
            let (part, rest) = match tokens {
                [] => return code,
                [dot, member, rest @ ..]
                    if dot.is(".") && self.hints.contains(&TypeHint::ScalarSwizzle(member.span.end)) =>
                {
                    (code!("splat__($) $ $", std::mem::take(&mut code), dot, member), rest)
                }
                [minus, number, rest @ ..] if let Some(wrapped) = negated_unsigned(minus, number) => {
                    (wrapped, rest)
                }
                // naga 31 cannot write to `matrix[0].y`.
                [index, dot, member, rest @ ..]
                    if index.is("[")
                        && dot.is(".")
                        && let Some(component) = self.component(member) =>
                {
                    (code!("$[$]", self.group(index), Code::replacing(member, component.to_string())), rest)
                }
                [dot, member, rest @ ..] if dot.is(".") => (code!("$ $", dot, member), rest),
                [name, arguments, rest @ ..] if name.is_word() && arguments.is("(") => {
                    (self.call(name, arguments), rest)
                }
                [name, size, arguments, rest @ ..] if size.is("[") && arguments.is("(") => (
                    code!("$ $ $", name, self.constant(std::slice::from_ref(size)), self.group(arguments)),
                    rest,
                ),
                // A texture becomes two arguments, which brackets would make one.
                [group, rest @ ..] if let Some(texture) = self.lone_texture(group) => {
                    (self.name(texture), rest)
                }
                [group, rest @ ..] if group.closer().is_some() => (self.group(group), rest),
                [number, rest @ ..] if number.is_number() => (self.number(number), rest),
                [name, rest @ ..] => (self.name(name), rest),
            };
            code.push(part);
            tokens = rest;
        }
    }

    /// The index that `.member` means, if it can only be one component of a vector.
    fn component(&self, member: &Token) -> Option<usize> {
        let is_component = member.text.len() == 1 && !self.member_names.contains(&member.text);
        "xyzwrgbastpq".find(&member.text).filter(|_| is_component).map(|index| index % 4)
    }

    /// The texture that a token is, within any number of round brackets.
    fn lone_texture<'t>(&self, token: &'t Token) -> Option<&'t Token> {
        match &token.inside[..] {
            [inner] if token.is("(") => self.lone_texture(inner),
            _ => matches!(self.scope.get(&token.text), Some(Meaning::Texture(_))).then_some(token),
        }
    }

    fn group(&mut self, group: &Token) -> Code {
        Code::enclose(group, self.expression(&group.inside))
    }

    fn call(&mut self, name: &Token, arguments: &Token) -> Code {
        let callee = function_name(name);
        if self.functions.get(&name.text).is_some_and(|writes_arguments| *writes_arguments) {
            let mut indices = Code::default();
            let places =
                Code::join(items(&arguments.inside).map(|item| self.target(item, &mut indices)), ",");
            return code!("($ $ $)", indices, callee, Code::enclose(arguments, places));
        }
        let is_single = items(&arguments.inside).count() == 1;
        let is_literal = matches!(&arguments.inside[..], [only] if only.is_number());
        match &*name.text {
            own if self.functions.contains_key(own) => code!("$ $", callee, self.group(arguments)),
            old if let Some(modern) = textures::modern_name(old) => {
                code!("$ $", Code::replacing(name, modern), self.group(arguments))
            }
            // Metal's is NaN for large arguments, where browsers give 1. naga 31 does not clamp it there.
            "tanh" if is_single => code!("$(clamp($, -15.0, 15.0))", callee, self.group(arguments)),
            "inverse" => code!("$ $", Code::replacing(name, "inverted_matrix__"), self.group(arguments)),
            "mat2" | "mat2x2" if is_single => {
                code!("$ $", Code::replacing(name, "mat2_of__"), self.group(arguments))
            }
            // Only naga 31's vectors drop the components that are left over.
            "mat2" | "mat2x2" => {
                code!("$(vec4 $)", Code::replacing(name, "mat2_of__"), self.group(arguments))
            }
            vector if is_single && !is_literal && is_numeric_vector(vector) => {
                code!("$(not_bool__ $)", callee, self.group(arguments))
            }
            _ => code!("$ $", callee, self.group(arguments)),
        }
    }

    fn number(&self, number: &Token) -> Code {
        match number.text.parse::<f32>() {
            Ok(float) if self.folding == Folding::Integers && number.text.contains(['.', 'e']) => {
                Code::replacing(number, format!("uintBitsToFloat({}u)", float.to_bits()))
            }
            _ => number.into(),
        }
    }

    pub fn name(&self, token: &Token) -> Code {
        match self.scope.get(&token.text) {
            Some(
                Meaning::Variable(name)
                | Meaning::Constant(name)
                | Meaning::Texture(name)
                | Meaning::Input(name),
            ) => Code::replacing(token, name.clone()),
            None => token.into(),
        }
    }

    /// An expression that naga has to work out itself, and so cannot call helpers.
    pub fn constant(&self, tokens: &[Token]) -> Code {
        let mut code = Code::default();
        for (at, token) in tokens.iter().enumerate() {
            code.push(match token.closer() {
                Some(_) => Code::enclose(token, self.constant(&token.inside)),
                None if at > 0 && tokens[at - 1].is(".") => token.into(),
                None => self.name(token),
            });
        }
        code
    }

    fn may_change(&self, place: &[Token], expression: &[Token]) -> bool {
        let is_global = place.first().is_some_and(|name| self.global_variables.contains(&name.text));
        is_global && self.has_effects(expression)
    }

    fn has_effects(&self, tokens: &[Token]) -> bool {
        tokens.iter().any(|token| {
            let writes = token.is_assignment() || token.is("++") || token.is("--");
            writes || self.functions.contains_key(&token.text) || self.has_effects(&token.inside)
        })
    }
}

/// Where a helper stands in for a built-in function, calls go to the helper.
pub fn function_name(name: &Token) -> Code {
    let is_taken = name.is("main") || helpers::replaces(&name.text) || is_reserved(&name.text);
    if is_taken { Code::replacing(name, hidden(&name.text)) } else { name.into() }
}

/// naga 31's `%` cannot mix a vector and a scalar.
fn remainder(left: Code, sign: &Token, right: Code) -> Code {
    code!("$($, $)", Code::replacing(sign, "percent_sign__"), left, right)
}

/// naga 31 refuses `-1u`, the usual way to write the largest `uint`.
fn negated_unsigned(minus: &Token, number: &Token) -> Option<Code> {
    let value: u32 = number.text.strip_suffix('u').filter(|_| minus.is("-"))?.parse().ok()?;
    Some(Code::replacing(number, format!("{}u", value.wrapping_neg())))
}

/// Whether `expression` is an assignment to `place`, a variable or a part of one.
fn assigns_to(place: &[Token], expression: &[Token]) -> bool {
    let is_same = place.iter().zip(expression).all(|(a, b)| a.is(&b.text) && a.closer().is_none());
    is_same && expression.get(place.len()).is_some_and(Token::is_assignment)
}

fn matching_colon(tokens: &[Token]) -> Option<usize> {
    let mut unanswered = 1;
    tokens.iter().position(|token| {
        unanswered += i32::from(token.is("?")) - i32::from(token.is(":"));
        unanswered == 0
    })
}

pub fn is_binary(before: &Token, token: &Token) -> bool {
    let is_value = |token: &Token| {
        token.is_word() || token.is_number() || token.closer().is_some() || token.is("++") || token.is("--")
    };
    is_value(before) && !is_value(token) && !token.is(".")
}
