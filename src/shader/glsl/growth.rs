//! Estimates what macros would expand to. The preprocessor expands arguments in memory and cannot be
//! interrupted, so a few lines such as `TWICE(TWICE(...))` would otherwise take all that there is.

use std::collections::HashMap;
use std::rc::Rc;

use super::tokens::Mistake;
use crate::shader::tokens::{Kind, Token, glsl_tokens};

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

pub fn check(text: &str) -> Result<(), Mistake> {
    let all: Vec<Token> = glsl_tokens(text).filter(|token| token.kind != Kind::Comment).collect();
    let mut macros = Macros { text, ..Macros::default() };
    let mut code = Vec::new();
    for line in all.chunk_by(|a, b| a.is(b'\\') || !text[a.end..b.start].contains('\n')) {
        match line {
            [hash, word, name, rest @ ..] if hash.is(b'#') && word.text(text) == "define" => {
                let has_list = rest.first().is_some_and(|open| open.is(b'(') && open.start == name.end);
                let close = rest.iter().position(|token| has_list && token.is(b')'));
                let (list, body) = rest.split_at(close.map_or(0, |close| close + 1));
                let parameters = list.iter().filter(|token| token.kind == Kind::Word);
                let parameters = parameters.map(|token| token.text(text)).collect();
                macros.definitions.insert(name.text(text), (parameters, body));
            }
            _ => code.extend(line),
        }
    }
    macros.measure(&code, &[]).map(drop)
}

impl<'a> Macros<'a> {
    fn measure(&mut self, body: &[Token], parameters: &[&str]) -> Result<Growth, Mistake> {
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
                let message =
                    "macros and brackets grow here past the limit of what a shader may hold".to_owned();
                return Err(Mistake { span: Some(token.range()), message });
            }
        }
        Ok(growth.into())
    }

    fn growth_of(&mut self, name: &'a str) -> Result<Option<Growth>, Mistake> {
        // Taking the definition also keeps a macro from expanding inside itself.
        if let Some((parameters, body)) = self.definitions.remove(name) {
            let growth = self.measure(body, &parameters)?;
            self.growths.insert(name, growth);
        }
        Ok(self.growths.get(name).cloned())
    }
}
