//! The site's preprocessor: macros without arguments, conditions, buffers and dispatches.

use std::collections::HashMap;
use std::ops::Range;

use naga::{Expression, Literal};

use super::includes::Includes;
use crate::diagnostic::Diagnostics;
use crate::shader::dialect::file::File;
use crate::shader::endings::Language;
use crate::shader::source::{Edit, Source};
use crate::shader::text::Text;
use crate::shader::tokens::Token;

/// The picture's size, as constants.
const SCREEN: [&str; 2] = ["SCREEN_WIDTH", "SCREEN_HEIGHT"];

/// The screen's size where the picture's is not known.
const DEFAULT_SIZE: [u32; 2] = [1280, 720];

const STRING_LENGTH: usize = 20;
const MAX_EXPANDED_BYTES: usize = 2 << 20;
const MAX_ARITHMETIC_BYTES: usize = 256;

#[derive(Default)]
pub struct Directives {
    /// What turns the text into WGSL.
    pub edits: Vec<Edit>,
    /// By entry point.
    pub dispatches: HashMap<String, Dispatch>,
    /// The canvas, if the shader names its size.
    pub screen: Option<[u32; 2]>,
    macros: HashMap<String, String>,
    conditions: Vec<Condition>,
    expanded_bytes: usize,
}

/// An `#if`, `#ifdef` or `#ifndef` that is still open.
struct Condition {
    holds: bool,
    line: Range<usize>,
}

#[derive(Clone, Default)]
pub struct Dispatch {
    pub workgroups: Option<[u32; 3]>,
    pub count: Option<u32>,
    pub is_once: bool,
}

impl Directives {
    /// Gives the source too, with its includes.
    pub fn read(file: &File) -> Result<(Source, Self), Diagnostics> {
        let source = Source::load(file.path, &Includes(file.files))?;
        let size = file.options.size.unwrap_or(DEFAULT_SIZE);
        let text = Text::new(&source.text, Language::Wgsl);
        let mut this = Self::default();
        this.macros.extend(SCREEN.map(String::from).into_iter().zip(size.map(|side| side.to_string())));
        this.macros.insert("STRING_MAX_LEN".to_owned(), STRING_LENGTH.to_string());
        for line in text.lines() {
            this.line(&text, line).map_err(|message| source.locate(span(line)).error(message))?;
        }
        if let Some(Condition { line, .. }) = this.conditions.pop() {
            return Err(source.locate(line).error("this condition has no `#endif`").into());
        }
        if SCREEN.iter().any(|name| text.has(&[name])) {
            this.screen = Some([0, 1].map(|axis| count(&this.macros[SCREEN[axis]]).unwrap_or(size[axis])));
        }
        Ok((source, this))
    }

    fn is_skipping(&self) -> bool {
        self.conditions.iter().any(|condition| !condition.holds)
    }

    fn line(&mut self, text: &Text, line: &[Token]) -> Result<(), String> {
        let replacement = match line {
            [hash, name, rest @ ..] if hash.is(b'#') => {
                self.directive(name.text(text.whole), text, rest, span(line))?
            }
            _ if self.is_skipping() => String::new(),
            _ => {
                let edits = self.replacements(text, line)?;
                self.edits.extend(edits);
                return Ok(());
            }
        };
        self.edits.push(Edit { range: span(line), text: replacement });
        Ok(())
    }

    /// Gives the WGSL that stands in the directive's place.
    fn directive(
        &mut self,
        directive: &str,
        text: &Text,
        arguments: &[Token],
        line: Range<usize>,
    ) -> Result<String, String> {
        let name = arguments.first().map_or("", |name| name.text(text.whole)).to_owned();
        // In a branch that is not taken, only the nesting counts.
        let is_skipping = self.is_skipping();
        let rest = self.expand(text, arguments.get(1..).filter(|_| !is_skipping).unwrap_or_default())?;
        let unopened = || format!("this `#{directive}` has no `#if`");
        match directive {
            "if" => {
                let holds =
                    !is_skipping && !matches!(&*evaluate(&self.expand(text, arguments)?)?, "0" | "0.0");
                self.conditions.push(Condition { holds, line });
            }
            "ifdef" | "ifndef" => {
                let holds = self.macros.contains_key(&name) == (directive == "ifdef");
                self.conditions.push(Condition { holds, line });
            }
            "else" => self.conditions.last_mut().ok_or_else(unopened)?.holds ^= true,
            "endif" => _ = self.conditions.pop().ok_or_else(unopened)?,
            _ if is_skipping => {}
            "define" => _ = self.macros.insert(name, rest),
            "calcdefine" => _ = self.macros.insert(name, evaluate(&rest)?),
            "storage" => {
                return Ok(format!("@group(0) @binding(0) var<storage, read_write> {name}: {rest};"));
            }
            "workgroup_count" => {
                let counts: Vec<_> = rest.split_whitespace().map(count).collect::<Result<_, _>>()?;
                let counts = counts.try_into().or(Err("this takes an entry point and three counts"))?;
                self.dispatches.entry(name).or_default().workgroups = Some(counts);
            }
            "dispatch_count" => self.dispatches.entry(name).or_default().count = Some(count(&rest)?),
            "dispatch_once" => self.dispatches.entry(name).or_default().is_once = true,
            // The site no longer counts failures either.
            "assert" => {}
            _ => return Err(format!("compute.toys has no directive `#{directive}`")),
        }
        Ok(String::new())
    }

    /// The edits that write out the macros and the strings among some tokens.
    fn replacements(&mut self, text: &Text, mut tokens: &[Token]) -> Result<Vec<Edit>, String> {
        let mut edits = Vec::new();
        while let [first, rest @ ..] = tokens {
            tokens = rest;
            let mut strings =
                serde_json::Deserializer::from_str(&text.whole[first.start..]).into_iter::<String>();
            let edit = match self.macros.get(first.text(text.whole)) {
                Some(value) => Edit { range: first.range(), text: value.clone() },
                None if first.is(b'"')
                    && let Some(Ok(string)) = strings.next() =>
                {
                    let end = first.start + strings.byte_offset();
                    tokens = &rest[rest.partition_point(|token| token.start < end)..];
                    Edit { range: first.start..end, text: string_value(&string)? }
                }
                None => continue,
            };
            self.expanded_bytes += edit.text.len();
            if self.expanded_bytes > MAX_EXPANDED_BYTES {
                return Err(format!("macros grow here past the limit of {} MiB", MAX_EXPANDED_BYTES >> 20));
            }
            edits.push(edit);
        }
        Ok(edits)
    }

    fn expand(&mut self, text: &Text, tokens: &[Token]) -> Result<String, String> {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return Ok(String::new()) };
        let (mut expanded, mut copied) = (String::new(), first.start);
        for edit in self.replacements(text, tokens)? {
            expanded.extend([&text.whole[copied..edit.range.start], &edit.text]);
            copied = edit.range.end;
        }
        Ok(expanded + text.whole.get(copied..last.end).unwrap_or_default())
    }
}

fn span(line: &[Token]) -> Range<usize> {
    line[0].start..line[line.len() - 1].end
}

fn string_value(string: &str) -> Result<String, String> {
    let mut codes: Vec<String> = string.chars().map(|c| u32::from(c).to_string()).collect();
    let length = codes.len();
    if length > STRING_LENGTH {
        return Err(format!("a string holds at most {STRING_LENGTH} characters"));
    }
    codes.resize(STRING_LENGTH, "0".to_owned());
    Ok(format!("String({length}, array<u32, {STRING_LENGTH}>({}))", codes.join(", ")))
}

/// As on the site, a count ends with its digits: `64*64` is 64.
fn count(text: &str) -> Result<u32, String> {
    let digits = text.split(|c: char| !c.is_ascii_digit()).next().filter(|_| !text.starts_with("0x"));
    let number = digits.and_then(|digits| digits.parse().ok()).or_else(|| evaluate(text).ok()?.parse().ok());
    number.ok_or_else(|| format!("`{text}` is not a count"))
}

/// Constant arithmetic, as the literal that it comes to.
fn evaluate(arithmetic: &str) -> Result<String, String> {
    let as_type = |ty| {
        let module = naga::front::wgsl::parse_str(&format!("const value: {ty} = {arithmetic};")).ok()?;
        match module.global_expressions[module.constants.iter().next()?.1.init] {
            Expression::Literal(Literal::I32(number)) => Some(number.to_string()),
            Expression::Literal(Literal::U32(number)) => Some(number.to_string()),
            Expression::Literal(Literal::F32(number)) => Some(format!("{number:?}")),
            Expression::Literal(Literal::Bool(holds)) => Some(u8::from(holds).to_string()),
            _ => None,
        }
    };
    if arithmetic.len() > MAX_ARITHMETIC_BYTES {
        return Err(format!("this arithmetic is longer than the limit of {MAX_ARITHMETIC_BYTES} characters"));
    }
    let value = ["i32", "u32", "f32", "bool"].into_iter().find_map(as_type);
    value.ok_or_else(|| format!("`{arithmetic}` does not come to a number"))
}
