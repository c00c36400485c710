//! `@range(0, 1)` and its kin, read from `///` comments and applied to a schema.

use serde_json::Value as Json;

use super::source::Comment;
use crate::diagnostic::{Diagnostics, Location, suggestion};
use crate::params::{self, Handle, Kind, Number, Schema};

/// In the order that they are applied: the kind first, and the default once all that limits it is known.
const NAMES: [&str; 13] = [
    "param", "toggle", "button", "choices", "color", "range", "step", "handle", "max", "place", "when",
    "drive", "default",
];
const MAX_WARNINGS: usize = 256;
const MAX_CHOICES: usize = 256;
pub const MAX_LIST_ITEMS: usize = 1 << 20;

/// All that the comments on one declaration say.
#[derive(Default)]
pub struct Annotations {
    description: String,
    list: Vec<Annotation>,
}

struct Annotation {
    name: String,
    arguments: Vec<String>,
    location: Location,
}

impl Annotations {
    pub fn parse(comments: &[Comment], warnings: &mut Diagnostics) -> Result<Self, Diagnostics> {
        let mut prose = String::new();
        let mut list: Vec<Annotation> = Vec::new();
        for comment in comments {
            let mut rest = comment.text.as_str();
            while let Some(at) = next_mark(rest) {
                if warnings.len() > MAX_WARNINGS {
                    return Err(comment
                        .location
                        .error("too many unknown annotations; quote such words, as in `` `@word` ``")
                        .into());
                }
                prose.push_str(&rest[..at]);
                let (annotation, after) = Annotation::parse(comment, &rest[at..])?;
                let Annotation { name, location, .. } = &annotation;
                if list.iter().any(|earlier| earlier.name == *name) {
                    return Err(location.error(format!("`@{name}` is given twice")).into());
                } else if NAMES.contains(&name.as_str()) {
                    list.push(annotation);
                } else {
                    let near = suggestion(name, NAMES);
                    let warning = location.warning(format!("`@{name}` is no annotation{near}"));
                    let warning = warning.note(format!("the annotations are @{}", NAMES.join(", @")));
                    // A struct that is used twice is read twice.
                    if !warnings.contains(&warning) {
                        warnings.push(warning);
                    }
                    prose.push_str(&rest[at..rest.len() - after.len()]);
                }
                rest = after;
            }
            prose.extend([rest, " "]);
        }
        list.sort_by_key(|annotation| NAMES.iter().position(|name| *name == annotation.name));
        Ok(Self { description: prose.split_whitespace().collect::<Vec<_>>().join(" "), list })
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn apply(self, schema: &mut Schema) -> Result<(), Diagnostics> {
        schema.description = self.description;
        for annotation in &self.list {
            let refuse = |reason| annotation.location.error(format!("`@{}` {reason}", annotation.name));
            annotation.apply(schema).map_err(refuse)?;
        }
        Ok(())
    }
}

pub fn seems_annotated(comment: &str) -> bool {
    let telling = ["@range(", "@default(", "@choices(", "@color", "@toggle", "@button"];
    next_mark(comment).is_some_and(|at| telling.iter().any(|start| comment[at..].starts_with(start)))
}

/// The next `@` that begins a word, which leaves out mail addresses and quoted code.
fn next_mark(text: &str) -> Option<usize> {
    text.match_indices('@').map(|(at, _)| at).find(|&at| {
        let follows_word = text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '`');
        !follows_word && text[at + 1..].starts_with(|c: char| c.is_ascii_alphabetic())
    })
}

/// The parts between commas up to the closing bracket, and the text after that. A formula has brackets of its own.
fn split_arguments(text: &str) -> Option<(Vec<&str>, &str)> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, letter) in text.char_indices() {
        match letter {
            ',' | ')' if depth == 0 => {
                parts.push(&text[std::mem::replace(&mut start, at + 1)..at]);
                if letter == ')' {
                    return Some((parts, &text[start..]));
                }
            }
            '(' => depth += 1,
            ')' => depth -= 1,
            _ => {}
        }
    }
    None
}

impl Annotation {
    /// Reads the annotation that `text`, a tail of the comment, begins with. Also gives the text after it.
    fn parse<'a>(comment: &Comment, text: &'a str) -> Result<(Self, &'a str), Diagnostics> {
        let name_end = text[1..].find(|c: char| !c.is_ascii_alphanumeric()).map_or(text.len(), |end| end + 1);
        let (name, mut rest) = (&text[1..name_end], &text[name_end..]);
        let column =
            comment.location.column + comment.text[..comment.text.len() - text.len()].chars().count() as u32;
        let mut location = Location { column, length: name_end as u32, ..comment.location.clone() };
        let mut arguments = Vec::new();
        let is_flag = matches!(name, "param" | "toggle" | "button" | "color");
        if let Some(opened) = if is_flag { rest } else { rest.trim_start() }.strip_prefix('(') {
            let unclosed = || location.error(format!("`@{name}(` needs its `)` on the same line"));
            let parts;
            (parts, rest) = split_arguments(opened).ok_or_else(unclosed)?;
            let parts = parts.into_iter().map(|part| part.trim().trim_matches(['"', '\'']).to_owned());
            arguments.extend(parts.filter(|part| !part.is_empty()));
            location.length = text[..text.len() - rest.len()].chars().count() as u32;
        }
        Ok((Self { name: name.to_owned(), arguments, location }, rest))
    }

    /// The error continues a sentence that begins with the annotation's name.
    fn apply(&self, schema: &mut Schema) -> Result<(), String> {
        schema.owned = true;
        match (self.name.as_str(), &mut schema.kind, self.arguments.as_slice()) {
            ("param" | "toggle" | "button" | "color", _, [_, ..]) => return Err("takes no arguments".into()),
            ("param", ..) => {}
            ("max", Kind::List { min: 0, max, .. }, [count]) => {
                let count = count.parse().ok().filter(|count| (1..=MAX_LIST_ITEMS).contains(count));
                *max = count.ok_or_else(|| format!("takes a whole number from 1 to {MAX_LIST_ITEMS}"))?;
            }
            ("place", Kind::List { min: 0, .. }, [target]) => {
                schema.handle = Some(Handle::Place { target: target.clone() });
            }
            ("max" | "place", ..) => {
                return Err("takes one argument, on a storage array of open length".into());
            }
            ("when", _, [choice, values @ ..]) if !values.is_empty() => {
                schema.when.insert(choice.clone(), values.to_vec());
            }
            ("when", ..) => {
                return Err("takes a choice and its values, as in `@when(shape, box, ramp)`".into());
            }
            (_, Kind::List { item, .. }, _) => self.apply(item)?,
            (_, Kind::Object(_), _) => return Err("does not fit a struct; put it on a member".into()),
            ("toggle", kind @ Kind::Number(_), _) => *kind = Kind::Toggle,
            ("button", kind @ (Kind::Number(_) | Kind::Toggle), _) => {
                *kind = Kind::Toggle;
                schema.button = true;
            }
            ("choices", kind @ Kind::Number(_), names) => *kind = Kind::Choice(choices(names)?),
            ("toggle" | "button" | "choices", ..) => {
                return Err("fits a single, plain `u32`, `i32` or `f32`".into());
            }
            ("color", Kind::Vector { number: Number { integer: false, .. }, len: 3 | 4, color }, _) => {
                *color = true
            }
            ("color", ..) => return Err("fits a `vec3f` or a `vec4f`".into()),
            ("range", Kind::Number(number) | Kind::Vector { number, .. }, _) => {
                number.range = Some(range(number, &self.numbers()?)?);
            }
            ("step", Kind::Number(number) | Kind::Vector { number, .. }, _) => match self.numbers()?[..] {
                [step] if step > 0.0 => number.step = Some(step),
                _ => return Err("takes one number above zero".into()),
            },
            ("drive", _, [formula]) => schema.driver = Some(formula.as_str().into()),
            ("drive", _, formulas) => schema.driver = Some(formulas.into()),
            ("handle", kind, arguments) => schema.handle = Some(handle(kind, arguments)?),
            ("default", kind, _) => {
                let json = self.default(kind)?;
                schema.set_default(&json).map_err(|error| match error {
                    params::Error::Invalid { reason, .. } => format!("does not fit: {reason}"),
                    other => format!("does not fit: {other}"),
                })?;
            }
            (_, Kind::File { .. }, _) => return Err("does not fit a texture".into()),
            _ => return Err("does not fit a toggle or a choice".into()),
        }
        Ok(())
    }

    fn numbers(&self) -> Result<Vec<f64>, String> {
        let parse = |text: &String| {
            let number = text.trim_end_matches(['f', 'u', 'i']).parse::<f64>().ok();
            number
                .filter(|number| (*number as f32).is_finite())
                .ok_or_else(|| format!("takes numbers, and `{text}` is none"))
        };
        self.arguments.iter().map(parse).collect()
    }

    fn default(&self, kind: &Kind) -> Result<Json, String> {
        let arguments: Vec<&str> = self.arguments.iter().map(String::as_str).collect();
        Ok(match (kind, &arguments[..]) {
            (Kind::Toggle, ["true" | "1"]) => true.into(),
            (Kind::Toggle, ["false" | "0"]) => false.into(),
            (Kind::Toggle, _) => return Err("takes `true` or `false` here".into()),
            (Kind::Choice(names), [name]) => {
                let by_index = name.parse().ok().and_then(|index: usize| names.get(index));
                by_index
                    .filter(|_| !names.iter().any(|known| known == name))
                    .map_or(*name, String::as_str)
                    .into()
            }
            (Kind::File { .. }, [source]) => (*source).into(),
            (Kind::Vector { len, .. }, [_]) => self.numbers()?.repeat(*len).into(),
            (Kind::Vector { .. }, _) => self.numbers()?.into(),
            (_, [_]) => self.numbers()?[0].into(),
            _ => return Err("takes one value here".into()),
        })
    }
}

fn choices(names: &[String]) -> Result<Vec<String>, String> {
    if !(1..=MAX_CHOICES).contains(&names.len()) {
        return Err(format!("takes 1 to {MAX_CHOICES} names, as in `@choices(soft, hard)`"));
    }
    match names.iter().enumerate().find(|(index, name)| names[..*index].contains(name)) {
        Some((_, name)) => Err(format!("lists `{name}` twice")),
        None => Ok(names.to_vec()),
    }
}

fn range(number: &Number, ends: &[f64]) -> Result<[f64; 2], String> {
    match *ends {
        [low, high] if low >= high => Err("must run from low to high".into()),
        [low, _] if number.unsigned && low < 0.0 => Err("cannot go below zero on a `u32`".into()),
        [low, high] if number.integer && (low.fract() != 0.0 || high.fract() != 0.0) => {
            Err("takes whole numbers on an integer".into())
        }
        [low, high] => Ok([low, high]),
        _ => Err("takes two numbers, as in `@range(0, 1)`".into()),
    }
}

fn handle(kind: &Kind, arguments: &[String]) -> Result<Handle, String> {
    let named = if let [name] = arguments { Handle::named(name).ok() } else { None };
    match (named, kind) {
        (
            Some(handle @ (Handle::Position | Handle::Size | Handle::Velocity)),
            Kind::Vector { len: 2 | 3, .. },
        )
        | (Some(handle @ (Handle::Radius | Handle::Width | Handle::Angle)), Kind::Number(_)) => Ok(handle),
        _ => Err("takes `position`, `size` or `velocity` on a `vec2f` or `vec3f`, \
                  or `radius`, `width` or `angle` on a number"
            .into()),
    }
}
