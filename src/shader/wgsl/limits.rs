//! Refuses text that would exhaust the stack, the memory or the patience of naga's parser.

use std::collections::HashMap;

use crate::diagnostic::Diagnostics;
use crate::shader::limits::{MAX_BLOCK_DEPTH, nested_too_deeply};
use crate::shader::source::Source;
use crate::shader::tokens::{Kind, Token};

/// Tokens in an expression, less those in its finished brackets and arguments: a bound on its tree's depth.
const MAX_EXPRESSION_DEPTH: usize = 4096;
const MAX_CONSTANT_TOKENS: usize = 1 << 18;
const MAX_FUNCTIONS: usize = 4096;

pub fn check(source: &Source) -> Result<(), Diagnostics> {
    check_depth(source)?;
    check_counts(source)?;
    check_constants(source)
}

/// naga 31's time grows with the square of these, so they are refused before it starts.
fn check_counts(source: &Source) -> Result<(), Diagnostics> {
    // For each open block, the `else` arms since its last statement began.
    let (mut arms, mut functions, mut previous) = (vec![0], 0, "");
    for token in source.code() {
        let word = token.text(&source.text);
        let depth = arms.len() - 1;
        match word {
            "{" => arms.push(0),
            "}" if depth > 0 => arms.truncate(depth),
            "if" if previous != "else" => arms[depth] = 0,
            "else" => arms[depth] += 1,
            "fn" => functions += 1,
            _ => {}
        }
        previous = word;
        let message = if word == "else" && arms[depth] > MAX_BLOCK_DEPTH {
            nested_too_deeply()
        } else if functions > MAX_FUNCTIONS {
            format!("a shader may have at most {MAX_FUNCTIONS} functions")
        } else {
            continue;
        };
        return Err(source.locate(token.range()).error(message).into());
    }
    Ok(())
}

/// naga 31 writes a constant out wherever it is named, so arrays of arrays can double with each line.
fn check_constants(source: &Source) -> Result<(), Diagnostics> {
    let code: Vec<Token> = source.code().collect();
    let mut constants = HashMap::<&str, Vec<&[Token]>>::new();
    for statement in code.split(|token| matches!(token.kind, Kind::Symbol(b';' | b'{' | b'}'))) {
        if let [keyword, name, ..] = statement
            && keyword.text(&source.text) == "const"
        {
            constants.entry(name.text(&source.text)).or_default().push(&statement[1..]);
        }
    }
    let mut sizes = ConstantSizes { text: &source.text, constants: &constants, known: HashMap::new() };
    let too_large = constants.iter().filter(|(name, _)| sizes.of(name) > MAX_CONSTANT_TOKENS);
    too_large.map(|(_, declarations)| declarations[0][0]).min_by_key(|name| name.start).map_or(Ok(()), |name| {
        let message = "this constant is too large once those that it is made of are written out; use a storage buffer";
        Err(source.locate(name.range()).error(message).into())
    })
}

struct ConstantSizes<'a> {
    text: &'a str,
    /// By name: each declaration, from the name on.
    constants: &'a HashMap<&'a str, Vec<&'a [Token]>>,
    known: HashMap<&'a str, usize>,
}

impl<'a> ConstantSizes<'a> {
    /// In tokens. Only whole arguments count, since arithmetic on a constant makes nothing larger.
    fn of(&mut self, name: &'a str) -> usize {
        let Some(declarations) = self.constants.get(name) else { return 0 };
        if let Some(&size) = self.known.get(name) {
            return size;
        }
        self.known.insert(name, 0);
        let is_argument = |three: &&[Token]| {
            matches!((three[0].kind, three[2].kind), (Kind::Symbol(b'(' | b','), Kind::Symbol(b')' | b',')))
        };
        let mut size = 0;
        for tokens in declarations {
            let arguments = tokens.windows(3).filter(is_argument).map(|three| three[1].text(self.text));
            size = size.max(arguments.fold(tokens.len(), |size, name| size.saturating_add(self.of(name))));
        }
        self.known.insert(name, size);
        size
    }
}

fn check_depth(source: &Source) -> Result<(), Diagnostics> {
    let mut opened = Vec::new();
    let mut depth = 0;
    for token in source.code() {
        depth = match token.kind {
            Kind::Symbol(b'(' | b'[') => {
                opened.push(depth + 1);
                depth + 1
            }
            Kind::Symbol(b')' | b']') => opened.pop().unwrap_or_default(),
            Kind::Symbol(b',' | b';' | b'{' | b'}') => opened.last().copied().unwrap_or_default(),
            _ => depth + 1,
        };
        if depth > MAX_EXPRESSION_DEPTH {
            let message = "this expression is too long or nests too deeply; split it with `let`";
            return Err(source.locate(token.range()).error(message).into());
        }
    }
    Ok(())
}
