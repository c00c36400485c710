//! Estimates what macros would expand to. The preprocessor expands arguments in memory and cannot be
//! interrupted, so a few lines such as `TWICE(TWICE(...))` would otherwise take all that there is.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use crate::shader::endings::Language;
use crate::shader::tokens::{Kind, Token, definition, lines, tokens};

/// Far above the limit on real tokens, since this also counts the text under `#if 0`.
const MAX_ESTIMATE: f64 = 8e6;
const MAX_OPEN_BRACKETS: usize = 1024;

/// How many tokens something makes by itself, and then how many copies of each of its arguments.
type Growth = Rc<[f64]>;

/// One that is still open.
struct Bracket {
    /// Of the macro whose arguments it holds.
    callee: Option<Growth>,
    /// The one that is being read, counted from 1.
    argument: usize,
    /// How often the bracket itself is written out.
    copies: f64,
}

impl Bracket {
    fn copies_inside(&self) -> f64 {
        let uses = self.callee.as_ref().and_then(|callee| callee.get(self.argument));
        self.copies * uses.map_or(1.0, |uses| uses.max(1.0))
    }
}

#[derive(Default)]
struct Macros<'a> {
    text: &'a str,
    /// Parameters and body.
    definitions: HashMap<&'a str, (Vec<&'a str>, &'a [Token])>,
    growths: HashMap<&'a str, Growth>,
}

/// The error is the token at which the estimate passes the limit.
pub fn check(text: &str) -> Result<(), Range<usize>> {
    let all: Vec<Token> =
        tokens(text, 0, Language::Glsl).filter(|token| token.kind != Kind::Comment).collect();
    let mut macros = Macros { text, ..Macros::default() };
    let mut code = Vec::new();
    for line in lines(text, &all) {
        match definition(text, line) {
            Some((name, list, body)) => {
                let parameters = list.iter().filter(|token| token.kind == Kind::Word);
                let parameters = parameters.map(|token| token.text(text)).collect();
                macros.definitions.insert(name.text(text), (parameters, body));
            }
            None => code.extend(line),
        }
    }
    macros.measure(&code, &[]).map(drop)
}

impl<'a> Macros<'a> {
    fn measure(&mut self, body: &[Token], parameters: &[&str]) -> Result<Growth, Range<usize>> {
        let mut growth = vec![0.0; 1 + parameters.len()];
        let mut open: Vec<Bracket> = Vec::new();
        let mut last = None;
        for token in body {
            let copies = open.last().map_or(1.0, Bracket::copies_inside);
            let (word, callee) = (token.text(self.text), last.take());
            match (word, parameters.iter().position(|parameter| *parameter == word)) {
                (_, Some(parameter)) => growth[1 + parameter] += copies,
                ("(", _) => open.push(Bracket { callee, argument: 1, copies }),
                (",", _) if let Some(bracket) = open.last_mut() => bracket.argument += 1,
                (")", _) => drop(open.pop()),
                _ => last = self.growth_of(word)?,
            }
            growth[0] += copies * last.as_ref().map_or(1.0, |named| 1.0 + named[0]);
            if growth[0] > MAX_ESTIMATE || open.len() > MAX_OPEN_BRACKETS {
                return Err(token.range());
            }
        }
        Ok(growth.into())
    }

    fn growth_of(&mut self, name: &'a str) -> Result<Option<Growth>, Range<usize>> {
        // Taking the definition also keeps a macro from expanding inside itself.
        if let Some((parameters, body)) = self.definitions.remove(name) {
            let growth = self.measure(body, &parameters)?;
            self.growths.insert(name, growth);
        }
        Ok(self.growths.get(name).cloned())
    }
}
