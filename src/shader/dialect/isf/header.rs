//! The JSON at the head of an ISF file. Hosts take numbers, strings and booleans for one another, and so does this.

use std::ops::Range;

use indexmap::IndexSet;
use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Location};
use crate::shader::dialect::reader::is_name;
use crate::shader::endings::Language;
use crate::shader::tokens::{Kind, tokens};

const MAX_ITEMS: usize = 256;

pub struct Header<'a> {
    path: &'a str,
    text: &'a str,
    range: Range<usize>,
    pub json: Json,
}

/// Of the block comments before any code, the inside of the first that opens an object or sets one of ISF's keys.
pub fn find(text: &str) -> Option<Range<usize>> {
    let mut leading = tokens(text, 0, Language::Glsl).take_while(|token| token.kind == Kind::Comment);
    leading.find_map(|comment| {
        let inside = comment.text(text).strip_prefix("/*")?.strip_suffix("*/")?;
        let members = inside.trim_start().strip_prefix('{');
        let is_object = members.is_some_and(|members| members.trim_start().starts_with(['"', '}']));
        let sets = |key| inside.split(key).skip(1).any(|after| after.trim_start().starts_with(':'));
        (is_object || sets("\"INPUTS\"") || sets("\"ISFVSN\"")).then_some(comment.start + 2..comment.end - 2)
    })
}

impl<'a> Header<'a> {
    pub fn read(path: &'a str, text: &'a str) -> Result<Self, Diagnostic> {
        let range = find(text).unwrap_or_default();
        let strict = strict(&text[range.clone()]);
        let json = serde_json::from_slice(&strict).map_err(|error| {
            let lines = strict.split_inclusive(|byte| *byte == b'\n').take(error.line().saturating_sub(1));
            let at = range.start + lines.map(<[u8]>::len).sum::<usize>() + error.column().saturating_sub(1);
            let cause = error.to_string();
            let cause = cause.split(" at line").next().unwrap_or_default();
            Location::of_span(path, text, at..at + 1).error(format!("the ISF header is not JSON: {cause}"))
        })?;
        let header = Self { path, text, range, json };
        if [header.inputs().len(), header.passes().len(), header.imported().len()]
            .iter()
            .any(|n| *n > MAX_ITEMS)
        {
            return Err(
                header.error("", format!("a list in the ISF header is past the limit of {MAX_ITEMS} items"))
            );
        }
        let inputs = header.inputs().iter().map(|input| string(input, "NAME"));
        if let Some(name) = inputs.chain(header.images()).find(|name| !is_name(name)) {
            return Err(header.error(name, format!("`{name}` cannot be a name in GLSL")));
        }
        Ok(header)
    }

    /// Where a string first stands in the header.
    pub fn place_of(&self, string: &str) -> Range<usize> {
        let found = self.text[self.range.clone()].find(&format!("\"{string}\""));
        found.map_or(0..0, |at| self.range.start + at + 1..self.range.start + at + 1 + string.len())
    }

    pub fn error(&self, string: &str, message: String) -> Diagnostic {
        Location::of_span(self.path, self.text, self.place_of(string)).error(message)
    }

    pub fn inputs(&self) -> &[Json] {
        list(&self.json, "INPUTS")
    }

    pub fn passes(&self) -> &[Json] {
        list(&self.json, "PASSES")
    }

    /// Each image's name and path. Version 1 has a list, and version 2 an object.
    pub fn imported(&self) -> Vec<(&str, &str)> {
        let listed = list(&self.json, "IMPORTED").iter().map(|image| (string(image, "NAME"), image));
        let keyed =
            self.json["IMPORTED"].as_object().into_iter().flatten().map(|(name, image)| (&**name, image));
        listed.chain(keyed).map(|(name, image)| (name, string(image, "PATH"))).collect()
    }

    /// Version 1's buffers that last, each with its settings if it has any.
    pub fn persistent_buffers(&self) -> impl Iterator<Item = (&str, &Json)> {
        let listed = list(&self.json, "PERSISTENT_BUFFERS").iter().filter_map(Json::as_str);
        let keyed = self.json["PERSISTENT_BUFFERS"].as_object().into_iter().flatten();
        listed.map(|name| (name, &Json::Null)).chain(keyed.map(|(name, settings)| (&**name, settings)))
    }

    pub fn targets(&self) -> IndexSet<&str> {
        let drawn = self.passes().iter().map(|pass| string(pass, "TARGET")).filter(|name| !name.is_empty());
        drawn.chain(self.persistent_buffers().map(|(name, _)| name)).collect()
    }

    /// The name of all that the shader can sample.
    pub fn images(&self) -> IndexSet<&str> {
        let is_image = |input: &&Json| matches!(string(input, "TYPE"), "image" | "audio" | "audioFFT");
        let inputs = self.inputs().iter().filter(is_image).map(|input| string(input, "NAME"));
        inputs.chain(self.imported().into_iter().map(|(name, _)| name)).chain(self.targets()).collect()
    }
}

/// Blanks out what Apple's parser, and so many a file, allows: a comma after the last item, and a line break or
/// a tab in a string. Every byte keeps its place.
fn strict(json: &str) -> Vec<u8> {
    let mut bytes = json.as_bytes().to_vec();
    let (mut in_string, mut escaped) = (false, false);
    for (at, byte) in json.bytes().enumerate() {
        let is_last_comma = || byte == b',' && json[at + 1..].trim_start().starts_with(['}', ']']);
        if (in_string && byte.is_ascii_control()) || (!in_string && is_last_comma()) {
            bytes[at] = b' ';
        }
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
    }
    bytes
}

/// Keys are in capitals, but some files have them in small letters.
pub fn field<'a>(object: &'a Json, key: &str) -> &'a Json {
    object.get(key).unwrap_or_else(|| &object[key.to_lowercase()])
}

pub fn string<'a>(object: &'a Json, key: &str) -> &'a str {
    field(object, key).as_str().unwrap_or_default()
}

pub fn list<'a>(object: &'a Json, key: &str) -> &'a [Json] {
    field(object, key).as_array().map_or(&[], Vec::as_slice)
}

/// One number, or those of a list.
pub fn numbers(value: &Json) -> Vec<f64> {
    let number = match value {
        Json::Array(items) => return items.iter().flat_map(numbers).collect(),
        Json::Bool(is_on) => Some(f64::from(*is_on)),
        Json::String(text) => text.trim().parse().ok().or_else(|| text.parse::<bool>().ok().map(f64::from)),
        _ => value.as_f64(),
    };
    number.filter(|number| (*number as f32).is_finite()).into_iter().collect()
}

pub fn is_set(object: &Json, key: &str) -> bool {
    numbers(field(object, key)).first().is_some_and(|number| *number > 0.0)
}
