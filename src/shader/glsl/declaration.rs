//! Variables, constants and uniforms. Each name gets a declaration of its own.

use super::adapter::{Adapter, Folding, Meaning, Uniform, is_numeric_vector};
use super::code::{Code, code};
use super::tokens::{Mistake, Token, items};

/// One name of a declaration.
struct Variable<'a> {
    /// The type, less any array size.
    base: &'a str,
    is_array: bool,
    ty: Code,
    name: &'a Token,
    value: Option<&'a [Token]>,
}

/// Whether the tokens begin with two words, but for an array size between them.
pub fn is_declaration(tokens: &[Token]) -> bool {
    let mut words = tokens.iter().filter(|token| !token.is("["));
    let mut next_word = || words.next().filter(|token| token.is_word());
    next_word().is_some_and(|first| first.is("struct") || next_word().is_some())
}

impl Adapter {
    /// What is to stand in the declaration's place. Parts of it may go to the start of the shader instead.
    pub fn declaration(&mut self, tokens: &[Token]) -> Result<Code, Mistake> {
        let (qualifier, tokens) = match tokens {
            [first, ..] if first.is("precision") => return Ok(Code::default()),
            [first, ..] if matches!(&*first.text, "in" | "out" | "varying" | "attribute" | "layout") => {
                return Err(
                    first.mistake("a Shadertoy shader has no inputs or outputs but those of `mainImage`")
                );
            }
            [first, rest @ ..] if first.is("const") || first.is("uniform") => (&*first.text, rest),
            _ => ("", tokens),
        };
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
        self.settle(&mut code);

        let (shared_size, names) = split_size(tokens);
        for item in items(names).filter(|item| !item.is_empty()) {
            let (name, (size, rest)) = (&item[0], split_size(&item[1..]));
            let value = match rest {
                _ if !name.is_word() => return Err(name.mistake("expected a name")),
                [] => None,
                [sign, value @ ..] if sign.is("=") => Some(value),
                [other, ..] => return Err(other.mistake(format!("expected `;` before `{}`", other.text))),
            };
            let size = size.or(shared_size).map(|size| self.array_size(size, value));
            let is_array = size.is_some();
            let ty = code!("$ $", Code::replacing(first, base.clone()), size.unwrap_or_default());
            let variable = Variable { base: &base, is_array, ty, name, value };
            match qualifier {
                "uniform" => self.uniform(variable)?,
                "const" if self.is_foldable(&variable) => self.fold(variable),
                _ => code.push(self.variable(variable, qualifier == "const")),
            }
            self.settle(&mut code);
        }
        Ok(code)
    }

    /// Outside a function, moves `code` to where the next name can see it.
    fn settle(&mut self, code: &mut Code) {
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

    /// naga does not take the size of `a[]` from its value.
    fn array_size(&self, size: &Token, value: Option<&[Token]>) -> Code {
        match value {
            Some([_, _, elements]) if size.inside.is_empty() => {
                Code::enclose(size, items(&elements.inside).count().to_string().into())
            }
            _ => Code::enclose(size, self.constant(&size.inside)),
        }
    }

    fn variable(&mut self, Variable { ty, name, value, .. }: Variable, is_const: bool) -> Code {
        let value = value.map(|value| self.expression(value));
        let name = self.declare(name);
        match value {
            // naga drops a global's value unless it can fold it.
            Some(value) if self.depth == 0 => {
                self.startup.push(code!("$ = $;", name.clone(), value));
                code!("$ $;", ty, name)
            }
            Some(value) => code!(if is_const { "const $ $ = $;" } else { "$ $ = $;" }, ty, name, value),
            // WebGL zeroes a variable each time that it is declared, and naga once for each call.
            None if self.in_loop => {
                let zero = self.unique("zero");
                code!("$ $; $ $ = $;", ty.clone(), zero.clone(), ty, name, zero)
            }
            None => code!("$ $;", ty, name),
        }
    }

    /// Constants that may be an array's size or a loop's bound stay constant. The rest become variables,
    /// since naga can work out few built-in functions, and the driver folds them anyway.
    fn is_foldable(&self, variable: &Variable) -> bool {
        let is_integer = variable.base.starts_with(['i', 'u']);
        let is_wanted = is_number(variable.base) && (is_integer || self.folding == Folding::All);
        is_wanted
            && !variable.is_array
            && variable.value.is_some_and(|value| self.is_arithmetic(value, is_integer))
    }

    fn is_arithmetic(&self, tokens: &[Token], may_call: bool) -> bool {
        tokens.iter().enumerate().all(|(at, token)| {
            let is_member = at > 0 && tokens[at - 1].is(".");
            let is_call = tokens.get(at + 1).is_some_and(|next| next.is("("));
            match &*token.text {
                "(" => self.is_arithmetic(&token.inside, may_call),
                "?" | "[" | "{" | "<" | ">" | "<=" | ">=" | "==" | "!=" => false,
                _ if !token.is_word() || is_member => true,
                "min" | "max" | "abs" | "floor" | "ceil" | "round" | "pow" | "exp2" | "sqrt" if is_call => {
                    may_call
                }
                word => is_number(word) || matches!(self.scope.get(word), Some(Meaning::Constant(_))),
            }
        })
    }

    /// To naga, only a global is constant.
    fn fold(&mut self, Variable { ty, name, value, .. }: Variable) {
        let (value, global) = (self.constant(value.unwrap_or_default()), self.unique(&name.text));
        self.globals.push(code!("const $ $ = $;", ty, Code::replacing(name, global.clone()), value));
        self.scope.insert(name.text.clone(), Meaning::Constant(global));
    }

    fn uniform(&mut self, Variable { base, is_array, ty, name, value }: Variable) -> Result<(), Mistake> {
        if self.depth > 0 {
            return Err(name.mistake("a uniform is declared outside any function"));
        }
        // Editors' plug-ins have people declare Shadertoy's inputs themselves.
        if super::inputs::is_input(&name.text) {
            return Ok(());
        }
        if base == "sampler2D" && !is_array {
            self.texture(Code::from(name), &name.text);
            return Ok(());
        }
        let is_toggle = base == "bool" && !is_array;
        if !(is_number(base) || is_toggle || matches!(base, "mat3" | "mat4")) {
            return Err(name.mistake("a uniform is a number, vector, `mat3`, `mat4`, `bool` or `sampler2D`"));
        }
        if is_array && value.is_some() {
            return Err(name.mistake("give a uniform array its values with `/// @default(...)`"));
        }
        if self.uniforms.iter().any(|uniform| uniform.name == name.text) {
            return Err(name.mistake(format!("`{}` is already declared", name.text)));
        }
        let default = value.map(|value| {
            let constant = self.unique("default");
            self.globals.push(code!("const $ $ = $;", ty.clone(), constant.clone(), self.constant(value)));
            constant
        });
        self.members.push(code!("$ $;", if is_toggle { code!("uint") } else { ty }, name));
        let member = format!("uniforms__.{}", name.text);
        let reading = if is_toggle { format!("({member} != 0u)") } else { member };
        self.scope.insert(name.text.clone(), Meaning::Variable(reading));
        self.uniforms.push(Uniform { name: name.text.clone(), span: name.span.clone(), is_toggle, default });
        Ok(())
    }

    /// naga keeps a texture and its sampler apart.
    pub fn texture(&mut self, written: Code, name: &str) {
        self.globals.push(code!("layout(binding = 0) uniform texture2D $;", written));
        self.globals.push(code!("layout(binding = 0) uniform sampler $;", format!("{name}_sampler")));
        self.scope.insert(name.to_owned(), Meaning::Texture(name.to_owned()));
    }
}

fn is_number(ty: &str) -> bool {
    matches!(ty, "float" | "int" | "uint") || is_numeric_vector(ty)
}

fn split_size(tokens: &[Token]) -> (Option<&Token>, &[Token]) {
    match tokens {
        [size, rest @ ..] if size.is("[") => (Some(size), rest),
        _ => (None, tokens),
    }
}
