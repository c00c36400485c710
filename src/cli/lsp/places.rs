//! The protocol's way to name a place: a URI, and a line and a UTF-16 column that count from 0.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::diagnostic::Location;
use crate::shader::probe::Place;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Position {
    line: u32,
    character: usize,
}

impl Position {
    pub fn place(self, file: String, text: &str) -> Place {
        let line = text.lines().nth(self.line as usize).unwrap_or_default();
        let units = line.encode_utf16().take(self.character);
        let column = char::decode_utf16(units).count() as u32 + 1;
        Place { file, line: self.line.saturating_add(1), column, end_column: None, end_line: None }
    }
}

pub fn range_of(&Location { line, column, length, ref source, .. }: &Location) -> Json {
    let [start, end] = [column, column + length].map(|column| {
        // A very long line is not kept with its location.
        let before = source.chars().chain(std::iter::repeat(' ')).take(column.saturating_sub(1) as usize);
        Position { line: line.saturating_sub(1), character: before.map(char::len_utf16).sum() }
    });
    json!({ "start": start, "end": end })
}

pub fn path_of(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?;
    // A drive letter comes after a slash.
    Some(if cfg!(windows) { path.trim_start_matches('/') } else { &path }.into())
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches(['/', '?']), ESCAPED))
}
