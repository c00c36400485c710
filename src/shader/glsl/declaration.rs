//! Declarations. Each name gets a declaration of its own.

use super::adapter::Adapter;
use super::code::{Code, code};
use super::tokens::{Mistake, Token, items};
use super::variable::Variable;

/// Qualifiers that say where a variable lives.
const STORAGE: [&str; 6] = ["const", "uniform", "varying", "attribute", "in", "out"];

/// Those that make no difference to a picture that one quad covers.
const IDLE_QUALIFIERS: [&str; 10] = [
    "flat",
    "smooth",
    "noperspective",
    "centroid",
    "invariant",
    "coherent",
    "restrict",
    "volatile",
    "readonly",
    "writeonly",
];

/// Whether the tokens begin with two words, but for an array size between them.
pub fn is_declaration(tokens: &[Token]) -> bool {
    let mut words = tokens.iter().filter(|token| !token.is("["));
    let mut next_word = || words.next().filter(|token| token.is_word());
    next_word().is_some_and(|first| first.is("struct") || next_word().is_some())
}

impl Adapter {
    /// What is to stand in the declaration's place. Parts of it may go to the start of the shader instead.
    pub fn declaration(&mut self, tokens: &[Token]) -> Result<Code, Mistake> {
        if tokens.first().is_some_and(|first| first.is("precision")) {
            return Ok(Code::default());
        }
        let (storage, tokens) = split_qualifiers(tokens);
        let qualifier = storage.map_or("", |storage| &storage.text);
        if let Some(storage) = storage.filter(|_| qualifier != "const" && self.depth > 0) {
            return Err(storage.mistake(format!("`{qualifier}` is for declarations outside any function")));
        }
        let mut code = Code::default();
        let Some(first) = tokens.first() else { return Ok(code) };
        let (base, tokens) = match tokens {
            [keyword, members, rest @ ..] if keyword.is("struct") && members.is("{") => {
                (self.structure(keyword, None, members, &mut code), rest)
            }
            [keyword, name, members, rest @ ..] if keyword.is("struct") => {
                (self.structure(keyword, Some(name), members, &mut code), rest)
            }
            _ => (first.text.clone(), &tokens[1..]),
        };
        self.flush_global(&mut code);

        let (shared_size, names) = split_size(tokens);
        for item in items(names).filter(|item| !item.is_empty()) {
            let (name, (size, rest)) = (&item[0], split_size(&item[1..]));
            let value = match rest {
                _ if !name.is_word() => return Err(name.mistake("expected a name")),
                [] => None,
                [sign, value @ ..] if sign.is("=") => Some(value),
                [other, ..] => return Err(other.mistake(format!("expected `;` before `{}`", other.text))),
            };
            let size = size.or(shared_size);
            let brackets = size.map(|size| self.array_size(size, value)).unwrap_or_default();
            let ty = code!("$ $", Code::replacing(first, base.clone()), brackets);
            let variable = Variable { base: &base, size, ty, name, value };
            match qualifier {
                "uniform" => self.uniform(variable)?,
                "attribute" | "in" if self.host.is_vertex => {
                    return Err(
                        name.mistake("a vertex shader has no attributes here; work from `gl_VertexID`")
                    );
                }
                "out" if !self.host.is_vertex => code.push(self.output(variable)),
                "varying" | "in" | "out" => code.push(self.varying(variable)?),
                "const" if self.is_foldable(&variable) => self.fold(variable),
                _ => code.push(self.variable(variable, qualifier == "const")),
            }
            self.flush_global(&mut code);
        }
        Ok(code)
    }

    /// Outside a function, moves `code` to where the next name can see it.
    fn flush_global(&mut self, code: &mut Code) {
        if self.depth == 0 {
            self.globals.push(std::mem::take(code));
        }
    }

    fn structure(
        &mut self,
        keyword: &Token,
        name: Option<&Token>,
        members: &Token,
        code: &mut Code,
    ) -> String {
        let name = name.map_or_else(|| self.unique("struct"), |name| name.text.clone());
        let mut fields = Code::default();
        self.member_names.extend(members.inside.iter().map(|token| token.text.clone()));
        for (at, token) in members.inside.iter().enumerate() {
            fields.push(if token.is("[") { self.constant(&members.inside[at..=at]) } else { token.into() });
        }
        code.push(code!("$ $ $;", keyword, name.clone(), Code::enclose(members, fields)));
        self.structs.insert(name.clone());
        name
    }

    /// naga 31 does not take the size of `a[]` from its value.
    fn array_size(&self, size: &Token, value: Option<&[Token]>) -> Code {
        match value {
            Some([_, _, elements]) if size.inside.is_empty() => {
                Code::enclose(size, items(&elements.inside).count().to_string().into())
            }
            _ => Code::enclose(size, self.constant(&size.inside)),
        }
    }
}

/// The qualifier that matters, if there is one, and what follows them all.
fn split_qualifiers(mut tokens: &[Token]) -> (Option<&Token>, &[Token]) {
    let mut storage = None;
    loop {
        tokens = match tokens {
            [layout, list, rest @ ..] if layout.is("layout") && list.is("(") => rest,
            [word, rest @ ..] if IDLE_QUALIFIERS.contains(&&*word.text) => rest,
            [word, rest @ ..] if STORAGE.contains(&&*word.text) => {
                storage = Some(word);
                rest
            }
            _ => return (storage, tokens),
        };
    }
}

fn split_size(tokens: &[Token]) -> (Option<&Token>, &[Token]) {
    match tokens {
        [size, rest @ ..] if size.is("[") => (Some(size), rest),
        _ => (None, tokens),
    }
}
