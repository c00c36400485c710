//! Writes out the calls of built-in functions on constants, where naga cannot work them out.
//!
//! naga 31 has no constant form of these functions, so it refuses them in a `const`, and anywhere at all if their
//! arguments are plain numbers: <https://github.com/gfx-rs/wgpu/issues/4507>.

use std::collections::HashSet;
use std::ops::Range;

use crate::shader::source::{MAX_BYTES, Part, Source};
use crate::shader::tokens::{Kind, Token};

/// `$0` is the first argument. The first two stay constant; the others only become `f32`.
const FORMULAS: [(&str, &str); 7] = [
    ("mix", "($0 * (1.0 - $2) + $1 * $2)"),
    (
        "smoothstep",
        "(saturate(1.0 * ($2 - $0) / ($1 - $0)) * saturate(1.0 * ($2 - $0) / ($1 - $0)) \
         * (3.0 - 2.0 * saturate(1.0 * ($2 - $0) / ($1 - $0))))",
    ),
    ("ldexp", "ldexp(1f * $0, $1)"),
    ("modf", "modf(1f * $0)"),
    ("frexp", "frexp(1f * $0)"),
    ("transpose", "transpose(1f * $0)"),
    ("determinant", "determinant(1f * $0)"),
];

/// A formula repeats its arguments, so calls within calls grow fast.
const MAX_NESTING: usize = 3;
const MAX_CALL_TOKENS: usize = 256;
const MAX_PARTS: usize = 1 << 16;

pub fn with_constants_written_out(source: Source) -> Source {
    let (text, code) = (&*source.text, source.code().collect::<Vec<_>>());
    let declared_by = |keyword| {
        let declarations = code.windows(2).filter(|pair| pair[0].text(text) == keyword);
        declarations.map(|pair| pair[1].text(text)).collect()
    };
    let writer = Writer { text, constants: declared_by("const"), functions: declared_by("fn") };
    let parts = writer.parts(0..text.len(), &code, 0);
    let fits = parts.iter().map(Part::len).sum::<usize>() <= 2 * MAX_BYTES;
    if parts.len() > 1 && fits { source.rearranged(&parts) } else { source }
}

struct Writer<'a> {
    text: &'a str,
    constants: HashSet<&'a str>,
    functions: HashSet<&'a str>,
}

impl Writer<'_> {
    fn parts(&self, range: Range<usize>, mut code: &[Token], nesting: usize) -> Vec<Part> {
        let (mut parts, mut kept) = (Vec::new(), range.start);
        while let [name, rest @ ..] = code
            && parts.len() < MAX_PARTS
        {
            code = rest;
            let Some((formula, arguments, closer)) = self.call(name, rest).filter(|_| nesting < MAX_NESTING)
            else {
                continue;
            };
            let added = |text: &'static str| Part::Added(text.into(), name.range());
            let mut pieces = formula.split('$');
            parts.extend([Part::Kept(kept..name.start), added(pieces.next().unwrap_or_default())]);
            for piece in pieces {
                let argument = arguments[usize::from(piece.as_bytes()[0] - b'0')];
                parts.push(added("("));
                parts.extend(self.parts(
                    argument[0].start..argument[argument.len() - 1].end,
                    argument,
                    nesting + 1,
                ));
                parts.extend([added(")"), added(&piece[1..])]);
            }
            (kept, code) = (rest[closer].end, &rest[closer + 1..]);
        }
        parts.push(Part::Kept(kept..range.end));
        parts
    }

    /// If `name` and `rest` begin such a call: its formula, its arguments, and the index of its closing bracket.
    fn call<'a>(&self, name: &Token, rest: &'a [Token]) -> Option<(&'static str, Vec<&'a [Token]>, usize)> {
        let name = name.text(self.text);
        let (_, formula) =
            FORMULAS.iter().find(|(known, _)| *known == name && !self.functions.contains(name))?;
        rest.first().filter(|opener| opener.is(b'('))?;
        let mut depth = 0;
        let mut depth_after = |token: &Token| {
            depth += i32::from(token.is(b'(')) - i32::from(token.is(b')'));
            depth
        };
        let closer = rest.iter().take(MAX_CALL_TOKENS).position(|token| depth_after(token) == 0)?;
        let arguments = rest[1..closer].split(|token| depth_after(token) == 0 && token.is(b','));
        let arguments: Vec<_> = arguments.filter(|argument| !argument.is_empty()).collect();
        let wanted = (0..3).filter(|index| formula.contains(&format!("${index}"))).count();
        let is_constant = rest[..=closer].windows(3).all(|three| self.may_be_constant(three));
        (arguments.len() == wanted && is_constant).then_some((formula, arguments, closer))
    }

    /// Of the middle token. Scopes are ignored, since a formula holds for variables too.
    fn may_be_constant(&self, three: &[Token]) -> bool {
        let word = three[1].text(self.text);
        let is_type = matches!(word, "f32" | "i32" | "u32") || three[2].is(b'<');
        let is_built_in = is_type || (three[2].is(b'(') && !self.functions.contains(word));
        three[1].kind != Kind::Word || three[0].is(b'.') || is_built_in || self.constants.contains(word)
    }
}
