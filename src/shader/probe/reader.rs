//! What someone means who points at a place in a shader's text.

use std::ops::Range;

use naga::{Expression, Span, Statement};

use super::place::{Miss, Place};
use super::sites::{Hull, Site, Sites, is_temporary};
use super::token_map::TokenMap;
use crate::diagnostic::Location;
use crate::shader::outline::{Declaration, Role};
use crate::shader::rewrite::{Typed, Value};
use crate::shader::text::Text;
use crate::shader::tokens::Kind;
use crate::shader::{Entry, ir};

const ASSIGNMENTS: [&str; 13] =
    ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"];
/// How far one name is followed to the next, as in `let a = b;`.
const MAX_HOPS: usize = 32;

/// The sites of a value, and where it is written.
type Found = (Vec<Site>, Location);

pub struct Reader<'a> {
    tokens: TokenMap<'a>,
    pub sites: Sites<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(entry: &'a Entry) -> Self {
        Self { tokens: TokenMap::of(&*entry.source), sites: Sites::new(&entry.module) }
    }

    /// Gives at least one site.
    pub fn read(&self, place: &Place) -> Result<Found, Miss> {
        let (source, outline) = (self.tokens.map.source(), &self.tokens.outline);
        let no_value = |reason: &str| Miss::NoValue(reason.to_owned());

        let offset = source
            .offset(&place.file, place.line, place.column)
            .ok_or_else(|| no_value("there is no code there"))?;
        let (run, first) =
            outline.token_at(offset).ok_or_else(|| no_value("there is no code on that line"))?;
        let end = place
            .end_column
            .and_then(|column| source.offset(&place.file, place.end_line.unwrap_or(place.line), column));
        let last = end.map_or(first, |end| {
            run.tokens.partition_point(|token| token.start < end).saturating_sub(1).max(first)
        });
        if let Some((mut sites, location)) = self.selection(run, first, last, 0) {
            sites.retain(|site| !self.is_void(site.function, site.value));
            if sites.is_empty() {
                return Err(no_value("a `void` function gives no value; point at a variable or an argument"));
            }
            return Ok((sites, location));
        }
        let (start, location) = (run.tokens[first].start, source.locate(run.bytes(first, last)));
        let declared = self.declaration_around(start);
        let function = outline.function_at(start);
        let runs =
            function.and_then(|function| function.value.as_ref()).is_some_and(|body| self.has_code(body));
        match declared.map(|declared| declared.role) {
            Some(Role::Type | Role::Member) => {
                Err(no_value("a type has no value; watch a variable of that type"))
            }
            _ if matches!(
                run.word(first),
                "{" | "}" | "for" | "while" | "loop" | "do" | "else" | "break" | "continue" | "discard"
            ) =>
            {
                Err(Miss::NoValue(format!(
                    "`{}` has no value; point at a variable or an expression",
                    run.word(first)
                )))
            }
            _ if function.is_some()
                && (!runs || self.tokens.hulls(&self.statement_bytes(run, first)).is_empty()) =>
            {
                Err(Miss::Unused(location))
            }
            _ if function.is_some() => Err(no_value(
                "that has no value of its own, or nothing uses it; point at a variable or an expression",
            )),
            Some(_) => {
                Err(no_value("nothing reads that while the shader runs; watch an expression that uses it"))
            }
            None => Err(no_value("there is no variable or expression there")),
        }
    }

    /// Whether it is the `bool` that a `void` function of GLSL is made to return, for naga's sake.
    fn is_void(&self, index: usize, value: Value) -> bool {
        let typed @ Typed { module, function, .. } = &self.sites.functions[index];
        let mut statements = ir::statements(&function.body).into_iter().map(|(statement, _)| statement);
        let giver = match function.expressions[value] {
            Expression::CallResult(callee) => Some(callee),
            // That of a `?:`, whose sides are of one type.
            Expression::Load { pointer } if is_temporary(typed, pointer) => {
                return self.is_void(index, pointer);
            }
            _ if is_temporary(typed, value) => {
                let first_side = statements.find_map(|statement| match *statement {
                    Statement::Store { pointer, value: side } if pointer == value => Some(side),
                    _ => None,
                });
                return first_side.is_some_and(|side| side < value && self.is_void(index, side));
            }
            _ if statements.any(
                |statement| matches!(*statement, Statement::Return { value: given } if given == Some(value)),
            ) =>
            {
                module.functions.iter().nth(index).map(|(handle, _)| handle)
            }
            _ => None,
        };
        let start = giver.and_then(|giver| self.tokens.within(module.functions.get_span(giver)).next());
        let result_type = start.and_then(|start| self.tokens.outline.token_at(start));
        result_type.is_some_and(|(run, at)| run.word(at) == "void")
    }

    /// Whether any operation of the module is written within these bytes.
    fn has_code(&self, bytes: &Range<usize>) -> bool {
        self.sites.functions.iter().map(|typed| &typed.function.expressions).any(|expressions| {
            let operations = expressions.iter().filter(|(_, expression)| !expression.needs_pre_emit());
            operations
                .flat_map(|(value, _)| self.tokens.within(expressions.get_span(value)).take(1))
                .any(|start| bytes.contains(&start))
        })
    }

    fn statement_bytes(&self, run: &Text, index: usize) -> Range<usize> {
        run.bytes(run.start_of(index, &[";", "}"]), run.next_of(index, &[";", "{"]))
    }

    fn declaration_around(&self, offset: usize) -> Option<&Declaration> {
        let around = self.tokens.outline.declarations.iter().filter(|found| found.whole.contains(&offset));
        around.min_by_key(|found| found.whole.len())
    }

    fn bytes(&self, bytes: &Range<usize>, hops: usize) -> Option<Found> {
        let (run, first) = self.tokens.outline.token_at(bytes.start).filter(|_| hops < MAX_HOPS)?;
        self.selection(
            run,
            first,
            run.tokens.partition_point(|token| token.start < bytes.end).checked_sub(1)?,
            hops + 1,
        )
    }

    fn selection(&self, run: &Text, mut first: usize, mut last: usize, hops: usize) -> Option<Found> {
        while first + 1 < last && run.word(first) == "(" && run.partners[first] == last {
            (first, last) = (first + 1, last - 1);
        }
        let named = self.tokens.outline.lookup(run, first);
        let is_macro = named
            .is_some_and(|named| named.role == Role::Macro && run.partners.get(first + 1) == Some(&last));
        let found = match run.word(last) {
            _ if first == last || is_macro && run.word(last) == ")" => self.token(run, first, hops),
            ";" => self.statement(run, last, hops),
            _ => self.around(&self.tokens.hulls(&run.bytes(first, last))),
        };
        // What is worked out before the shader runs is seen where it is first used.
        found.or_else(|| {
            let start = run.tokens[first].start;
            let declared = self
                .declaration_around(start)
                .filter(|_| self.tokens.outline.function_at(start).is_none())?;
            self.first_use(declared, hops)
        })
    }

    fn token(&self, run: &Text, index: usize, hops: usize) -> Option<Found> {
        let token = run.tokens[index];
        let is_in_head =
            |found: &&Declaration| found.value.as_ref().is_none_or(|value| token.start < value.start);
        if let Some(declared) = self.declaration_around(token.start).filter(is_in_head) {
            return self.declared(declared, hops);
        }
        let (opener, closer) = (index.min(run.partners[index]), index.max(run.partners[index]));
        match token.kind {
            Kind::Word => self.name(run, index, hops),
            Kind::Symbol(b';') => self.statement(run, index, hops),
            Kind::Symbol(b'{' | b'}') => None,
            Kind::Symbol(b'.') if run.is_word(index + 1) => self.name(run, index + 1, hops),
            Kind::Symbol(b'(' | b')') if opener > 0 && run.is_word(opener - 1) => {
                self.name(run, opener - 1, hops)
            }
            Kind::Symbol(b'(' | b')') if opener + 1 < closer => {
                self.selection(run, opener + 1, closer - 1, hops)
            }
            Kind::Symbol(b'+' | b'-') if index > 0 && run.word(index - 1) == run.word(index) => {
                self.token(run, index - 1, hops)
            }
            // Not all signs leave a trace of their own, so their neighbours count too.
            _ => self.around(&self.tokens.hulls(&token.range())).or_else(|| {
                let is_operand = |at: &usize| {
                    !matches!(run.word(*at), "(" | ")") && !matches!(run.tokens[*at].kind, Kind::Symbol(_))
                };
                let (before, after) =
                    ((0..index).rfind(is_operand)?, (index..run.tokens.len()).find(is_operand)?);
                self.around(&self.tokens.hulls(&run.bytes(before, after)))
            }),
        }
    }

    /// What the statement that ends at `semicolon` declares, assigns or gives.
    fn statement(&self, run: &Text, semicolon: usize, hops: usize) -> Option<Found> {
        let (first, last) = (run.start_of(semicolon, &[";", "}"]), semicolon.checked_sub(1)?);
        let declared = self
            .declaration_around(run.tokens[last].start)
            .filter(|declared| declared.role != Role::Function);
        if let Some(declared) = declared {
            let (sites, _) = declared
                .value
                .as_ref()
                .and_then(|value| self.bytes(value, hops))
                .or_else(|| self.declared(declared, hops))?;
            return Some((sites, self.locate(declared.name.clone())));
        }
        let mut outermost = std::iter::successors(Some(first), |&at| {
            Some(run.partners[at] + 1).filter(|next| *next < semicolon)
        });
        let subject =
            outermost.find(|&at| run.word(at) == "return" || run.is_word(at) && self.is_assigned(run, at));
        match subject {
            Some(at) if run.word(at) == "return" && at < last => self.selection(run, at + 1, last, hops),
            Some(at) => self.name(run, at, hops),
            None => (first <= last).then(|| self.selection(run, first, last, hops))?,
        }
    }

    fn name(&self, run: &Text, index: usize, hops: usize) -> Option<Found> {
        let bytes = run.tokens[index].range();
        let (hulls, declared) = (self.tokens.hulls(&bytes), self.tokens.outline.lookup(run, index));
        if let Some(definition) = declared.filter(|declared| declared.role == Role::Macro && hulls.is_empty())
        {
            let has_parameters = self.tokens.outline.text[definition.name.end..].starts_with('(');
            let last = if has_parameters { *run.partners.get(index + 1)? } else { index };
            let (sites, _) = self.around(&self.tokens.expansions(run, index..=last, definition))?;
            return Some((sites, self.locate(run.bytes(index, last))));
        }
        let is_member = run.word_before(index) == ".";
        let sites: Vec<Site> = match declared {
            _ if self.is_assigned(run, index) => {
                hulls.iter().filter_map(|&hull| self.sites.assigned(hull, !is_member)).collect()
            }
            Some(declared) if !is_member => {
                let values = self.values(declared, hops);
                let read = |hull| {
                    values.iter().find_map(|&(function, value)| self.sites.read(function, value, hull))
                };
                hulls.iter().copied().filter_map(read).collect()
            }
            _ => Vec::new(),
        };
        match declared {
            _ if !sites.is_empty() => {
                let first = std::iter::successors(Some(index), |&at| {
                    at.checked_sub(2).filter(|&owner| run.word(owner + 1) == "." && run.is_word(owner))
                });
                Some((sites, self.locate(run.bytes(first.last()?, index))))
            }
            // naga 31 keeps nothing of `let a = b;` but the name.
            Some(declared) if declared.role == Role::Let => {
                self.around(&hulls).or_else(|| self.declared(declared, hops))
            }
            Some(declared) if declared.role == Role::Variable => self.around(&hulls).or_else(|| {
                let (function, value) = *self.values(declared, hops).first()?;
                let is_local = self.tokens.outline.function_at(declared.name.start).is_some();
                is_local
                    .then_some((vec![self.sites.made(function, value, *hulls.first()?)], self.locate(bytes)))
            }),
            _ => self.around(&hulls),
        }
    }

    /// Whether the name at `index`, with any members and indices after it, is what an assignment writes.
    fn is_assigned(&self, run: &Text, index: usize) -> bool {
        let mut after = index + 1;
        while matches!(run.word(after), "." | "[") {
            after = if run.word(after) == "." { after + 2 } else { run.partners[after] + 1 };
        }
        let rest = run.tokens.get(after).map_or("", |token| &self.tokens.outline.text[token.start..]);
        !rest.starts_with("==") && ASSIGNMENTS.iter().any(|sign| rest.starts_with(sign))
    }

    /// What stands for a declared name in each function that uses it.
    fn values(&self, declared: &Declaration, hops: usize) -> Vec<(usize, Value)> {
        let outline = &self.tokens.outline;
        if declared.role == Role::Variable {
            return self
                .tokens
                .hulls(&declared.name)
                .into_iter()
                .flat_map(|name| self.sites.declared(name))
                .collect();
        }
        let Some(function) = outline.function_at(declared.name.start).filter(|_| declared.role == Role::Let)
        else {
            return Vec::new();
        };
        let name = &outline.text[declared.name.clone()];
        let is_namesake = |other: &&Declaration| {
            other.role == Role::Let
                && &outline.text[other.name.clone()] == name
                && outline.function_at(other.name.start) == Some(function)
        };
        let namesakes: Vec<_> = outline.declarations.iter().filter(is_namesake).collect();
        let named = self.sites.named(&outline.text[function.name.clone()], name);
        match namesakes.iter().position(|other| *other == declared) {
            Some(ordinal) if named.len() == namesakes.len() => vec![named[ordinal]],
            // A second name for the same value has taken the place of the first.
            _ => {
                let (sites, _) =
                    declared.value.as_ref().and_then(|value| self.bytes(value, hops)).unwrap_or_default();
                sites.into_iter().map(|site| (site.function, site.value)).collect()
            }
        }
    }

    /// At its declaration, a variable means each value that it is given, and a function what it returns.
    fn declared(&self, declared: &Declaration, hops: usize) -> Option<Found> {
        let names = self.tokens.hulls(&declared.name);
        let sites: Vec<Site> = match declared.role {
            Role::Variable => names.into_iter().flat_map(|name| self.sites.assignments(name)).collect(),
            Role::Let => {
                let at = self.tokens.hulls(&declared.whole).pop()?;
                self.values(declared, hops)
                    .into_iter()
                    .map(|(function, value)| self.sites.made(function, value, at))
                    .collect()
            }
            Role::Function => return self.result(declared, hops),
            Role::Macro => Vec::new(),
            Role::Type | Role::Member => return None,
        };
        let sites = Some(sites).filter(|sites| !sites.is_empty()).or_else(|| {
            let given = declared
                .value
                .as_ref()
                .filter(|_| declared.role != Role::Macro)
                .and_then(|value| self.bytes(value, hops));
            given.or_else(|| self.first_use(declared, hops)).map(|(sites, _)| sites)
        });
        Some((sites?, self.locate(declared.name.clone())))
    }

    /// What a function returns, or else its first `out` parameter.
    fn result(&self, function: &Declaration, hops: usize) -> Option<Found> {
        let (outline, body) = (&self.tokens.outline, function.value.as_ref()?);
        let (run, opener) = outline.token_at(body.start)?;
        let returns =
            (opener..run.partners[opener]).filter(|&at| run.word(at) == "return" && run.word(at + 1) != ";");
        let sites: Vec<Site> =
            returns.filter_map(|at| self.name(run, at, hops)).flat_map(|(sites, _)| sites).collect();
        let is_written = |found: &&Declaration| {
            let mut words = outline.text[found.whole.clone()].split_whitespace();
            *found != function
                && function.whole.contains(&found.name.start)
                && words.any(|word| word == "out" || word == "inout")
        };
        match sites.is_empty() {
            true => self.declared(outline.declarations.iter().find(is_written)?, hops),
            false => Some((sites, self.locate(function.name.clone()))),
        }
    }

    fn first_use(&self, declared: &Declaration, hops: usize) -> Option<Found> {
        let outline = &self.tokens.outline;
        (!matches!(declared.role, Role::Type | Role::Member)).then_some(())?;
        let mut uses = outline.uses(declared).filter(|name| outline.function_at(name.start).is_some());
        uses.find_map(|name| self.bytes(&name, hops + MAX_HOPS / 2))
    }

    fn around(&self, hulls: &[Hull]) -> Option<Found> {
        let found: Vec<(Site, Span)> = hulls.iter().filter_map(|&hull| self.sites.around(hull)).collect();
        let location = self.tokens.locate(found.first()?.1);
        let mut sites: Vec<Site> = found.into_iter().map(|(site, _)| site).collect();
        sites.dedup();
        Some((sites, location))
    }

    fn locate(&self, bytes: Range<usize>) -> Location {
        self.tokens.map.source().locate(bytes)
    }
}
