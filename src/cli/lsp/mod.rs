//! `cutwater lsp`: what `check` knows, for any editor that speaks the Language Server Protocol.

mod places;
mod workspace;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use self::places::{Position, path_of, range_of, uri_of};
use self::workspace::Workspace;
use crate::diagnostic::Diagnostic;
use crate::shader::Explanation;

/// The protocol's number for sending a document whole at each change.
const FULL_SYNC: u8 = 1;

/// A run of changes has ended once no message has come for this long.
const QUIET_TIME: Duration = Duration::from_millis(10);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DocumentParams {
    text_document: TextDocument,
    #[serde(default)]
    content_changes: Vec<ContentChange>,
    #[serde(default)]
    position: Position,
}

#[derive(Deserialize)]
struct TextDocument {
    uri: String,
    text: Option<String>,
}

#[derive(Deserialize)]
struct ContentChange {
    text: String,
}

struct LanguageServer {
    connection: Connection,
    workspace: Workspace,
    /// Whether anything has changed since the diagnostics were last published.
    is_stale: bool,
    /// The files that the editor now shows diagnostics for.
    marked: HashSet<PathBuf>,
}

pub fn serve() -> Result<()> {
    let (connection, threads) = Connection::stdio();
    connection.initialize(json!({
        "textDocumentSync": { "openClose": true, "change": FULL_SYNC, "save": true },
        "definitionProvider": true,
        "hoverProvider": true,
    }))?;
    LanguageServer { connection, workspace: Workspace::default(), is_stale: false, marked: HashSet::new() }
        .run()?;
    Ok(threads.join()?)
}

impl LanguageServer {
    fn run(mut self) -> Result<()> {
        loop {
            // Typing can outrun checking, so only the last of a run of changes is checked.
            let patience = if self.is_stale { QUIET_TIME } else { Duration::MAX };
            let message = match self.connection.receiver.recv_timeout(patience) {
                Ok(message) => message,
                Err(error) if error.is_timeout() => {
                    self.publish()?;
                    continue;
                }
                Err(_) => break,
            };
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => break,
                Message::Request(request) => self.connection.sender.send(self.answer(request).into())?,
                Message::Notification(notification) => self.hear(notification),
                Message::Response(_) => {}
            }
        }
        Ok(())
    }

    fn hear(&mut self, Notification { method, params }: Notification) {
        let Ok(DocumentParams { text_document, mut content_changes, .. }) = serde_json::from_value(params)
        else {
            return;
        };
        let Some(path) = path_of(&text_document.uri) else { return };
        match (method.as_str(), content_changes.pop().map(|change| change.text).or(text_document.text)) {
            ("textDocument/didClose", _) => drop(self.workspace.open.remove(&path)),
            (_, Some(text)) => drop(self.workspace.open.insert(path, text)),
            (_, None) => {}
        }
        self.is_stale = true;
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let present = match method.as_str() {
            "textDocument/definition" => Self::definition,
            "textDocument/hover" => Self::hover,
            _ => {
                return Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("there is no `{method}`"),
                );
            }
        };
        match serde_json::from_value::<DocumentParams>(params) {
            Ok(DocumentParams { text_document, position, .. }) => {
                let explained =
                    path_of(&text_document.uri).and_then(|path| self.workspace.explain(&path, position));
                Response::new_ok(id, explained.and_then(|(explanation, file)| present(explanation, file)))
            }
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }

    fn definition(explanation: Explanation, file: Option<PathBuf>) -> Option<Json> {
        Some(json!({ "uri": uri_of(&file?), "range": range_of(&explanation.definition?) }))
    }

    fn hover(
        Explanation { declaration, type_name, comment, .. }: Explanation,
        _: Option<PathBuf>,
    ) -> Option<Json> {
        let code = Some(declaration).filter(|code| !code.is_empty()).map(|code| format!("```\n{code}\n```"));
        let comment = Some(comment.replace('\n', "  \n")).filter(|comment| !comment.is_empty());
        let parts: Vec<String> =
            [code, type_name.map(|name| format!("Type: `{name}`")), comment].into_iter().flatten().collect();
        (!parts.is_empty())
            .then(|| json!({ "contents": { "kind": "markdown", "value": parts.join("\n\n") } }))
    }

    fn publish(&mut self) -> Result<()> {
        self.is_stale = false;
        let mut found = self.workspace.diagnostics();
        for path in std::mem::take(&mut self.marked) {
            found.entry(path).or_default();
        }
        for (path, diagnostics) in found {
            let params = json!({ "uri": uri_of(&path), "diagnostics": diagnostics.iter().map(describe).collect::<Vec<_>>() });
            self.connection
                .sender
                .send(Notification::new("textDocument/publishDiagnostics".into(), params).into())?;
            self.marked.extend((!diagnostics.is_empty()).then_some(path));
        }
        Ok(())
    }
}

fn describe(diagnostic: &Diagnostic) -> Json {
    let lines: Vec<&str> =
        [&diagnostic.message].into_iter().chain(&diagnostic.notes).map(String::as_str).collect();
    json!({
        "range": range_of(&diagnostic.location),
        "severity": if diagnostic.is_error() { 1 } else { 2 },
        "source": "cutwater",
        "message": lines.join("\n"),
    })
}
