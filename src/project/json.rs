//! JSON that people read and write.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::diagnostic::{Diagnostic, Location};

/// Of presets, live values and mappings.
const FORMAT: u32 = 1;

/// Reads the text of `file`. A mistake is reported at its line and column.
pub fn parse_json<'a, T: Deserialize<'a>>(file: &str, text: &'a str) -> Result<T, Diagnostic> {
    serde_json::from_str(text).map_err(|error| {
        let line_start: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = line_start + error.column().saturating_sub(1);
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        let is_comment = matches!(text.as_bytes().get(at), Some(b'/' | b'#'));
        Location::of_span(file, text, at..at + 1).error(if is_comment {
            "JSON has no comments"
        } else {
            message
        })
    })
}

/// Reads a file that says its format. `form` shows its other members, for a message.
pub(super) fn parse_stored<T: DeserializeOwned>(file: &str, text: &str, form: &str) -> Result<T, Diagnostic> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with `format`")]
    struct FormatMember {
        format: f64,
    }
    let with_form =
        |mistake: Diagnostic| mistake.note(format!(r#"the form is {{"format": {FORMAT}, {form}}}"#));
    let FormatMember { format } = parse_json(file, text).map_err(with_form)?;
    if format != f64::from(FORMAT) {
        return Err(Location::of_file(file)
            .error(format!("this is format {format}, and this version of Cutwater reads format {FORMAT}")));
    }
    parse_json(file, text).map_err(with_form)
}

/// The text of a file that has its format and one other member.
pub(super) fn write_stored(name: &str, content: Json) -> String {
    readable(&json!({ "format": FORMAT, name: content }))
}

/// A member or list item to a line, with vectors and the items of lists each kept on one.
fn readable(json: &Json) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn any_json(random: &mut fastrand::Rng, depth: usize) -> Json {
        let text = |random: &mut fastrand::Rng| (0..4).map(|_| random.char('\0'..'ÿ')).collect::<String>();
        match random.u8(..if depth == 0 { 3 } else { 5 }) {
            0 => random.bool().into(),
            1 => (random.f64() * 1e3).into(),
            2 => text(random).into(),
            3 => (0..random.u8(..4)).map(|_| any_json(random, depth - 1)).collect(),
            _ => (0..random.u8(..4)).map(|_| (text(random), any_json(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn readable_text_reads_back_the_same() {
        let mut random = fastrand::Rng::with_seed(1);
        for json in (0..500).map(|_| any_json(&mut random, 4)) {
            assert_eq!(parse_json("a.json", &readable(&json)), Ok(json));
        }
    }

    #[test]
    fn a_mistake_is_placed_by_characters() {
        let mistake = parse_json::<Json>("a.json", "{\r\n\"é\": 1, // one\r\n}").unwrap_err();
        assert_eq!(format!("{}: {}", mistake.location, mistake.message), "a.json:2:9: JSON has no comments");
    }
}
