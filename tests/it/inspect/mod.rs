//! Looking inside a running shader: watches, NaNs and loop rounds.

mod cost;
mod nan;
mod places;
mod watch;

use crate::support::*;

/// An effect of these files, paused, in which the first is the main one.
fn serve(files: &[(&str, &str)]) -> Server {
    let project = Project::new();
    for (path, text) in files {
        project.write(format!("shaders/{path}"), text);
    }
    let server = project.serve(&["--paused", "--effect", files[0].0.split(['.', '/']).next().unwrap()]);
    server.frame();
    server
}

/// The line and column of the `‸` in `marked`, where `text` first has the rest of it.
#[track_caller]
fn find(text: &str, marked: &str) -> (usize, usize) {
    let start = text.find(&marked.replace('‸', "")).unwrap_or_else(|| panic!("there is no `{marked}`"));
    let before = &text[..start + marked.find('‸').unwrap()];
    (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().chars().count() + 1)
}

/// The query for a place. A second `‸` ends the expression.
#[track_caller]
fn place((file, text): (&str, &str), marked: &str) -> String {
    let (line, column) = find(text, marked);
    let end = marked.split('‸').nth(1).filter(|_| marked.matches('‸').count() == 2);
    let end = end.map(|selected| format!("&end_column={}", column + selected.chars().count()));
    format!("file={file}&line={line}&column={column}{}", end.unwrap_or_default())
}

/// A picture, and its legend if it has one.
#[track_caller]
fn look(server: &Server, path: &str) -> (Image, Json) {
    let reply = server.request("GET", &format!("/api/{path}"), "");
    assert_eq!(reply.status, 200, "{path}: {}", reply.text());
    let legend = reply.headers.get("cutwater-legend").map(|legend| {
        serde_json::from_slice(&percent_encoding::percent_decode(legend.as_bytes()).collect::<Vec<_>>())
            .unwrap()
    });
    (Image::decode(&reply.body), legend.unwrap_or_default())
}
