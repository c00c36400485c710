//! One variable or constant, and where its value is worked out.

use super::adapter::{Adapter, Folding, Meaning, is_number};
use super::code::{Code, code};
use super::expression::is_binary;
use super::tokens::Token;

/// One name of a declaration.
pub struct Variable<'a> {
    /// The type, less any array size.
    pub base: &'a str,
    /// An array's brackets.
    pub size: Option<&'a Token>,
    pub ty: Code,
    pub name: &'a Token,
    pub value: Option<&'a [Token]>,
}

impl Adapter {
    pub fn variable(&mut self, Variable { ty, name, value, .. }: Variable, is_const: bool) -> Code {
        let value = value.map(|value| self.expression(value));
        if self.depth == 0 {
            self.global_variables.insert(name.text.clone());
        }
        let name = self.declare(name);
        match value {
            // naga 31 drops a global's value unless it can fold it.
            Some(value) if self.depth == 0 => {
                self.startup.push(code!("$ = $;", name.clone(), value));
                code!("$ $;", ty, name)
            }
            Some(value) => code!(if is_const { "const $ $ = $;" } else { "$ $ = $;" }, ty, name, value),
            // WebGL zeroes a variable each time that it is declared, and naga 31 once for each call.
            None if self.in_loop => {
                let zero = self.unique("zero");
                code!("$ $; $ $ = $;", ty.clone(), zero.clone(), ty, name, zero)
            }
            None => code!("$ $;", ty, name),
        }
    }

    /// Constants that may be an array's size or a loop's bound stay constant. The rest become variables,
    /// since naga 31 can work out few built-in functions, and the driver folds them anyway.
    pub fn is_foldable(&self, variable: &Variable) -> bool {
        let is_integer = variable.base.starts_with(['i', 'u']);
        let is_wanted = is_number(variable.base) && (is_integer || self.folding == Folding::All);
        is_wanted
            && variable.size.is_none()
            && variable.value.is_some_and(|value| self.is_arithmetic(value, is_integer))
    }

    fn is_arithmetic(&self, tokens: &[Token], may_call: bool) -> bool {
        tokens.iter().enumerate().all(|(at, token)| {
            let (before, next) = (tokens[..at].last(), tokens.get(at + 1));
            let is_member = before.is_some_and(|before| before.is("."));
            let is_call = next.is_some_and(|next| next.is("("));
            match &*token.text {
                "(" => self.is_arithmetic(&token.inside, may_call),
                // naga 31 can subtract `1u`, but not negate it.
                "-" if next.is_some_and(|next| next.is_number() && next.text.ends_with('u')) => {
                    before.is_some_and(|before| is_binary(before, token))
                }
                "?" | "[" | "{" | "<" | ">" | "<=" | ">=" | "==" | "!=" => false,
                _ if !token.is_word() || is_member => true,
                "min" | "max" | "abs" | "floor" | "ceil" | "round" | "pow" | "exp2" | "sqrt" if is_call => {
                    may_call
                }
                word => is_number(word) || matches!(self.scope.get(word), Some(Meaning::Constant(_))),
            }
        })
    }

    /// To naga 31, only a global is constant.
    pub fn fold(&mut self, Variable { ty, name, value, .. }: Variable) {
        let (value, global) = (self.constant(value.unwrap_or_default()), self.unique(&name.text));
        self.globals.push(code!("const $ $ = $;", ty, Code::replacing(name, global.clone()), value));
        self.scope.insert(name.text.clone(), Meaning::Constant(global));
    }
}
