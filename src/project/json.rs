//! JSON that people read and write.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Location};

/// Reads the text of `file`. A mistake is reported at its line and column.
pub fn parse_json<'a, T: Deserialize<'a>>(file: &str, text: &'a str) -> Result<T, Diagnostic> {
    serde_json::from_str(text).map_err(|error| {
        let line_start: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = line_start + error.column().saturating_sub(1);
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        Location::of_span(file, text, at..at + 1).error(message)
    })
}

/// A member or list item to a line, with vectors and the items of lists each kept on one.
pub(super) fn readable(json: &Json) -> String {
    block(json, "\n") + "\n"
}

fn block(json: &Json, newline: &str) -> String {
    let indented = format!("{newline}  ");
    let enclose = |[open, close]: [char; 2], lines: Vec<String>| {
        format!("{open}{indented}{}{newline}{close}", lines.join(&format!(",{indented}")))
    };
    match json {
        Json::Object(members) if !members.is_empty() => enclose(
            ['{', '}'],
            members.iter().map(|(name, value)| member(name, &block(value, &indented))).collect(),
        ),
        Json::Array(items) if !items.iter().all(Json::is_number) => {
            enclose(['[', ']'], items.iter().map(line).collect())
        }
        _ => line(json),
    }
}

fn line(json: &Json) -> String {
    match json {
        Json::Object(members) => {
            let members: Vec<_> = members.iter().map(|(name, value)| member(name, &line(value))).collect();
            format!("{{{}}}", members.join(", "))
        }
        Json::Array(items) => format!("[{}]", items.iter().map(line).collect::<Vec<_>>().join(", ")),
        _ => json.to_string(),
    }
}

fn member(name: &str, value: &str) -> String {
    format!("{}: {value}", Json::from(name))
}
