//! Statements.

use super::adapter::Adapter;
use super::code::{Code, code};
use super::declaration::is_declaration;
use super::tokens::{Mistake, Token};

/// Each `else if` is one level deeper than the last.
const MAX_DEPTH: usize = 1024;

impl Adapter {
    pub fn block(&mut self, mut tokens: &[Token]) -> Result<Code, Mistake> {
        self.scoped(|this| {
            let mut code = Code::default();
            while let Some(first) = tokens.first() {
                code.push(this.statement(first, &mut tokens)?);
            }
            Ok(code)
        })
    }

    /// Takes one statement from the front of `tokens`, which `first` leads.
    fn statement(&mut self, first: &Token, tokens: &mut &[Token]) -> Result<Code, Mistake> {
        if !matches!(
            &*first.text,
            "{" | "if" | "for" | "while" | "do" | "switch" | "case" | "default" | "return"
        ) {
            return self.simple(take_until(first, ";", tokens)?);
        }
        *tokens = &tokens[1..];
        Ok(match &*first.text {
            "{" => Code::enclose(first, self.block(&first.inside)?),
            "if" => {
                let condition = self.expression(&take(first, "(", tokens)?.inside);
                let mut code = code!("$ ($) $", first, condition, self.body(first, tokens)?);
                if let Ok(otherwise) = take(first, "else", tokens) {
                    code.push(code!("else $", self.body(otherwise, tokens)?));
                }
                code
            }
            "for" => self.scoped(|this| this.for_loop(first, tokens))?,
            "while" => {
                let condition = self.expression(&take(first, "(", tokens)?.inside);
                code!("$ ($) $", first, condition, self.loop_body(first, tokens)?)
            }
            // In naga 31's `do`, a `continue` skips the test.
            "do" => {
                let body = self.loop_body(first, tokens)?;
                let keyword = take(first, "while", tokens)?;
                let condition = self.expression(&take(keyword, "(", tokens)?.inside);
                take(keyword, ";", tokens)?;
                let keyword = Code::replacing(first, "for");
                code!("$ (bool again__ = true; again__; again__ = ($)) $", keyword, condition, body)
            }
            // naga 31 gives a `switch` no scope, and wants a statement after its last label.
            "switch" => {
                let selector = self.expression(&take(first, "(", tokens)?.inside);
                code!(
                    "{ $ ($) { $ break; } }",
                    first,
                    selector,
                    self.block(&take(first, "{", tokens)?.inside)?
                )
            }
            "case" | "default" => code!("$ $ :", first, self.constant(take_until(first, ":", tokens)?)),
            _ => match take_until(first, ";", tokens)? {
                [] if self.returns_nothing => code!("$ false;", first),
                value => code!("$ $;", first, self.expression(value)),
            },
        })
    }

    /// A statement that holds no others, less its semicolon.
    fn simple(&mut self, tokens: &[Token]) -> Result<Code, Mistake> {
        match tokens {
            [first, ..] if first.is("else") => Err(first.mistake("this `else` has no `if`")),
            _ if is_declaration(tokens) => self.declaration(tokens),
            _ => Ok(code!("$;", self.expression(tokens))),
        }
    }

    fn for_loop(&mut self, keyword: &Token, tokens: &mut &[Token]) -> Result<Code, Mistake> {
        let head = take(keyword, "(", tokens)?;
        let [start, test, step] = head.inside.split(|token| token.is(";")).collect::<Vec<_>>()[..] else {
            return Err(head.mistake("a `for` has three parts, with `;` between them"));
        };
        let start = self.simple(start)?;
        // Without the brackets, naga 31 takes `float(i) < n` for a declaration.
        let test = if test.is_empty() { Code::default() } else { code!("($)", self.expression(test)) };
        let step = self.expression(step);
        Ok(code!("{ $ $ (; $; $) $ }", start, keyword, test, step, self.loop_body(keyword, tokens)?))
    }

    fn loop_body(&mut self, keyword: &Token, tokens: &mut &[Token]) -> Result<Code, Mistake> {
        let outer = std::mem::replace(&mut self.in_loop, true);
        let body = self.body(keyword, tokens);
        self.in_loop = outer;
        body
    }

    fn body(&mut self, keyword: &Token, tokens: &mut &[Token]) -> Result<Code, Mistake> {
        let first = tokens.first().ok_or_else(|| keyword.mistake("expected a statement after this"))?;
        if self.depth >= MAX_DEPTH {
            return Err(keyword.mistake(format!("statements nest deeper than the limit of {MAX_DEPTH}")));
        }
        let statement = self.scoped(|this| this.statement(first, tokens))?;
        Ok(if first.is("{") || first.is("if") { statement } else { code!("{ $ }", statement) })
    }
}

fn take<'a>(after: &Token, text: &str, tokens: &mut &'a [Token]) -> Result<&'a Token, Mistake> {
    let next = tokens.first().filter(|next| next.is(text));
    let next = next.ok_or_else(|| after.mistake(format!("this `{}` needs a `{text}`", after.text)))?;
    *tokens = &tokens[1..];
    Ok(next)
}

/// Takes the tokens before `end`, and drops that.
pub fn take_until<'a>(first: &Token, end: &str, tokens: &mut &'a [Token]) -> Result<&'a [Token], Mistake> {
    let Some(at) = tokens.iter().position(|token| token.is(end)) else {
        let last = tokens.last().unwrap_or(first).span.end;
        return Err(Mistake { span: Some(last..last), message: format!("expected `{end}`") });
    };
    let taken = &tokens[..at];
    *tokens = &tokens[at + 1..];
    Ok(taken)
}
