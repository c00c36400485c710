//! What a text declares, and which declaration each name means, in WGSL and GLSL alike.
//!
//! It goes by tokens alone, so it also serves for text that does not compile.

use std::ops::Range;

use super::source::Source;
use super::text::Text;
use super::tokens::{Kind, Token, definition, line_end, lines};

/// Words that a name can follow without being declared.
const NOT_TYPES: [&str; 12] = [
    "return",
    "else",
    "case",
    "do",
    "if",
    "while",
    "switch",
    "const_assert",
    "enable",
    "highp",
    "mediump",
    "lowp",
];
const WGSL_DECLARERS: [&str; 4] = ["let", "var", "const", "override"];

pub struct Outline<'a> {
    pub text: &'a str,
    /// First all that is no directive, and then each directive.
    runs: Vec<Text<'a>>,
    pub declarations: Vec<Declaration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Variable,
    /// WGSL's name for a value.
    Let,
    Function,
    Type,
    Member,
    Macro,
}

/// Its ranges are bytes of the text.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub role: Role,
    pub name: Range<usize>,
    /// From its first keyword or type, without a function's body.
    pub whole: Range<usize>,
    /// What follows its `=`, or a function's or a macro's body.
    pub value: Option<Range<usize>>,
    pub scope: Range<usize>,
}

impl<'a> Outline<'a> {
    pub fn of(source: &'a Source) -> Self {
        let text = source.text.as_str();
        let code: Vec<Token> = source.code().collect();
        let (directives, others): (Vec<_>, Vec<_>) = lines(text, &code).partition(|line| line[0].is(b'#'));
        let run = |tokens: &[Token]| {
            Text::of_tokens(text, tokens.iter().copied().filter(|token| !token.is(b'\\')).collect())
        };
        let runs: Vec<Text> = [&others.concat()[..]].into_iter().chain(directives).map(run).collect();
        let mut declarations = runs[0].declarations();
        declarations.extend(runs[1..].iter().filter_map(Text::definition));
        Self { text, runs, declarations }
    }

    /// The token at a byte, or else the next on its line, or else the last: its run and its index there.
    pub fn token_at(&self, offset: usize) -> Option<(&Text<'a>, usize)> {
        let line =
            self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)..line_end(self.text, offset);
        let on_line = |run: &Text| {
            let next = run.tokens.partition_point(|token| token.end <= offset);
            let is_on_line =
                |index: &usize| run.tokens.get(*index).is_some_and(|token| line.contains(&token.start));
            [Some(next), next.checked_sub(1)].into_iter().flatten().find(is_on_line)
        };
        self.runs.iter().find_map(|run| Some((run, on_line(run)?)))
    }

    pub fn is_in_directive(&self, offset: usize) -> bool {
        let after = self.runs[1..].partition_point(|run| run.tokens[0].start <= offset);
        after > 0 && self.runs[after].tokens.last().is_some_and(|last| offset < last.end)
    }

    /// What the word at `index` names.
    pub fn lookup(&self, run: &Text, index: usize) -> Option<&Declaration> {
        let token = Some(run.tokens[index]).filter(|token| token.kind == Kind::Word)?;
        let named =
            self.declarations.iter().filter(|found| self.text[found.name.clone()] == *token.text(self.text));
        if let Some(own) = named.clone().find(|found| found.name == token.range()) {
            return Some(own);
        }
        let is_member = run.word_before(index) == ".";
        let visible = named
            .filter(|found| (found.role == Role::Member) == is_member && found.scope.contains(&token.start));
        // Of those outside any function, one with a body comes before its prototype.
        visible.rev().max_by_key(|found| (found.scope.start, found.value.is_some()))
    }

    /// Each place outside a directive where a declaration's name is used.
    pub fn uses(&self, declaration: &Declaration) -> impl Iterator<Item = Range<usize>> {
        let run = &self.runs[0];
        let is_use = move |&index: &usize| {
            run.tokens[index].range() != declaration.name
                && run.word(index) == &self.text[declaration.name.clone()]
                && self.lookup(run, index) == Some(declaration)
        };
        (0..run.tokens.len()).filter(is_use).map(|index| run.tokens[index].range())
    }

    /// The function whose parameters or body hold a byte.
    pub fn function_at(&self, offset: usize) -> Option<&Declaration> {
        let holds = |found: &&Declaration| {
            found.role == Role::Function
                && found.value.as_ref().is_some_and(|body| (found.whole.start..body.end).contains(&offset))
        };
        self.declarations.iter().find(holds)
    }
}

impl<'a> Text<'a> {
    fn definition(&self) -> Option<Declaration> {
        let (name, _, body) = definition(self.whole, &self.tokens)?;
        let (name, whole) = (name.range(), self.bytes(0, self.tokens.len() - 1));
        let value = body.first().map(|first| first.start..whole.end);
        Some(Declaration { role: Role::Macro, name, value, scope: whole.end..self.whole.len(), whole })
    }

    fn declarations(&self) -> Vec<Declaration> {
        let mut found = Vec::new();
        // GLSL's `float a = 1., b;` goes on after its commas.
        let mut continued = Vec::new();
        for index in (0..self.tokens.len()).filter(|&index| self.is_word(index)) {
            let is_continued = continued.pop_if(|next| *next == index).is_some();
            let declarer = if is_continued { Some("") } else { self.declarer(index) };
            let Some(declarer) = declarer else { continue };
            let mut declaration = self.declaration(index, declarer);
            if is_continued {
                declaration.whole.start = declaration.name.start;
            }
            let is_listed =
                matches!(declaration.role, Role::Variable | Role::Member) && !self.is_parameter(index);
            if is_listed && !WGSL_DECLARERS.contains(&declarer) && self.word(index + 1) != ":" {
                let end = self.next_of(index, &[",", ";"]);
                continued.extend((self.word(end) == "," && self.is_word(end + 1)).then_some(end + 1));
            }
            found.push(declaration);
        }
        found
    }

    /// The keyword or type that makes the word at `index` a new name, if it is one.
    fn declarer(&self, index: usize) -> Option<&'a str> {
        if self.word(index + 1) == ":" && (self.is_parameter(index) || self.is_member(index)) {
            return Some("");
        }
        let after = if self.word(index + 1) == "[" { self.partners[index + 1] + 1 } else { index + 1 };
        let before = match self.word_before(index) {
            "]" => self.partners[index - 1].checked_sub(1)?,
            ">" => (index.saturating_sub(6)..index).find(|&at| self.word(at) == "var")?,
            _ => index.checked_sub(1)?,
        };
        let is_name = !self.is_word(after) && !WGSL_DECLARERS.contains(&self.word(index));
        (is_name && self.is_word(before) && !NOT_TYPES.contains(&self.word(before)))
            .then(|| self.word(before))
    }

    fn is_parameter(&self, index: usize) -> bool {
        self.openers[index].is_some_and(|opener| {
            self.word(opener) == "("
                && self.openers[opener].is_none()
                && opener > 0
                && self.declarer(opener - 1).is_some()
        })
    }

    fn declaration(&self, index: usize, declarer: &str) -> Declaration {
        let role = match declarer {
            "struct" | "alias" => Role::Type,
            "let" => Role::Let,
            _ if self.word(index + 1) == "(" => Role::Function,
            _ if self.is_member(index) => Role::Member,
            _ => Role::Variable,
        };
        let is_item = self.is_parameter(index) || self.word(index + 1) == ":" && role == Role::Member;
        let end = match role {
            Role::Function => self.next_of(index, &["{", ";"]),
            Role::Type if declarer == "struct" => {
                self.partners.get(index + 1).map_or(index, |closer| closer + 1)
            }
            _ if WGSL_DECLARERS.contains(&declarer) || role == Role::Type => self.next_of(index, &[";"]),
            _ => self.end_of_item(index),
        };
        let value = match self.next_of(index, &["=", ",", ";", "{"]) {
            _ if role == Role::Function => {
                (self.word(end) == "{").then(|| self.bytes(end, self.partners[end]))
            }
            sign => {
                let sign =
                    if WGSL_DECLARERS.contains(&declarer) { self.next_of(index, &["=", ";"]) } else { sign };
                (self.word(sign) == "=" && sign + 1 < end).then(|| self.bytes(sign + 1, end - 1))
            }
        };
        let first = self.start_of(index, if is_item { &[",", ";"] } else { &[";", "}"] });
        let whole = self.bytes(first, end.saturating_sub(1));
        let scope = match self.openers[index] {
            Some(opener) if role != Role::Member => whole.end..self.end_of_scope(opener),
            _ => 0..self.whole.len(),
        };
        Declaration { role, name: self.tokens[index].range(), whole, value, scope }
    }

    /// The comma or semicolon after a name in a list. One within WGSL's `array<f32, 4>` does not count.
    fn end_of_item(&self, index: usize) -> usize {
        let mut end = self.next_of(index, &[",", ";"]);
        let count = |sign, end| (index..end).filter(|&at| self.word(at) == sign).count();
        while self.word(index + 1) == ":" && self.word(end) == "," && count("<", end) > count(">", end) {
            end = self.next_of(end + 1, &[",", ";"]);
        }
        end
    }

    /// What is declared in round brackets lasts through the block or the statement after them.
    fn end_of_scope(&self, opener: usize) -> usize {
        let last = if self.word(opener) == "{" { opener } else { self.next_of(opener, &["{", ";"]) };
        self.partners.get(last).map_or(self.whole.len(), |closer| self.tokens[*closer].end)
    }
}
