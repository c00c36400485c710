//! What a name in a shader means, for an editor to show.

use std::sync::Arc;

use super::Entry;
use super::outline::{Declaration, Outline, Role};
use super::probe::Place;
use super::source::Source;
use super::tokens::{Kind, line_end, tokens};
use crate::diagnostic::Location;
use crate::files::Files;

/// A longer declaration is shown without its value.
const MAX_SHOWN_BYTES: usize = 600;

#[derive(Default)]
pub struct Explanation {
    /// Of the name, or the file that an include names.
    pub definition: Option<Location>,
    pub declaration: String,
    /// Of the value there, in the dialect's own words.
    pub type_name: Option<String>,
    pub comment: String,
}

/// `entries` are those that compile from the files as they stand. With none, only the file and its includes are read.
pub fn explain(place: &Place, entries: &[Arc<Entry>], files: &dyn Files) -> Explanation {
    if let Some(path) = included(place, files) {
        return Explanation { definition: Some(Location::of_file(&path)), ..Explanation::default() };
    }
    let entries = entries.iter().filter(|entry| entry.source.source().has(&place.file));
    let alone = Source::load(&place.file, files).ok();
    let mut sources = alone.iter().chain(entries.clone().map(|entry| entry.source.source()));
    let (explanation, role) = sources.find_map(|source| declared(place, source)).unzip();
    let is_value = !matches!(role, Some(Role::Function | Role::Type));
    let type_name = entries.filter(|_| is_value).find_map(|entry| Some(entry.watch(place).ok()?.type_name));
    Explanation { type_name, ..explanation.unwrap_or_default() }
}

fn included(place: &Place, files: &dyn Files) -> Option<String> {
    let text = files.text(&place.file).ok()?;
    let line = text.lines().nth(place.line.checked_sub(1)? as usize)?;
    let name =
        line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.split('"').nth(1)?;
    files.locate(&place.file, name).ok()
}

fn declared(place: &Place, source: &Source) -> Option<(Explanation, Role)> {
    let (outline, offset) = (Outline::of(source), source.offset(&place.file, place.line, place.column)?);
    let (run, index) = outline.token_at(offset)?;
    let declaration = outline.lookup(run, index)?;
    let Declaration { role, name, whole, value, .. } = declaration;
    let end = value
        .as_ref()
        .filter(|_| whole.len() > MAX_SHOWN_BYTES)
        .map_or(whole.end, |value| value.start.min(whole.end));
    let explanation = Explanation {
        definition: Some(source.locate(name.clone())),
        declaration: source.text[whole.start..end].trim_end_matches(['=', ' ']).to_owned(),
        type_name: None,
        comment: comment(source, declaration),
    };
    Some((explanation, *role))
}

/// The comment lines just above a declaration, and the comment after it on its last line.
fn comment(source: &Source, Declaration { whole, .. }: &Declaration) -> String {
    let text = &source.text;
    let mut before = text[..whole.start].rsplit('\n');
    let begins_line = before.next().is_some_and(|start| start.trim().is_empty());
    let mut lines: Vec<&str> =
        before.map(str::trim).take_while(|line| begins_line && line.starts_with("//")).collect();
    lines.reverse();
    let rest = &text[..line_end(text, whole.end)];
    let after = tokens(rest, whole.end, source.language()).find(|token| !token.is(b';') && !token.is(b','));
    lines.extend(after.filter(|token| token.kind == Kind::Comment).map(|token| token.text(text)));
    lines.iter().map(|line| line.trim_start_matches('/').trim()).collect::<Vec<_>>().join("\n")
}
