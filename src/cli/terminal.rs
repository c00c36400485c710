//! What commands write: results on standard output, and messages for the person at the terminal on standard error.

use std::fmt;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::FmtContext;
use tracing_subscriber::fmt::format::{FormatEvent, FormatFields, Writer};
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

use crate::diagnostic::Diagnostic;
use crate::engine;

static IS_DATED: AtomicBool = AtomicBool::new(false);

pub fn start() {
    let coloured = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(coloured);
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    tracing_subscriber::registry()
        .with(lines.log_internal_errors(false).event_format(Plain))
        .with(ours)
        .init();
}

/// A log that is not a terminal is read later, by someone who needs to know when things happened.
pub fn date_lines() {
    IS_DATED.store(!std::io::stderr().is_terminal(), Ordering::Relaxed);
}

pub fn failure(error: &anyhow::Error) {
    match error.downcast_ref() {
        Some(engine::Error::Broken(diagnostics)) => diagnostics.iter().for_each(Diagnostic::log),
        _ => tracing::error!("{error:#}"),
    }
}

/// A mistake in a file, as an error that `failure` shows with its place and its line.
pub fn broken(mistake: Diagnostic) -> engine::Error {
    engine::Error::Broken(mistake.into())
}

/// A line of the command's result. A reader that has left, as `head` does, is no failure.
pub fn print(line: &str) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn plural(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// As a compiler writes: no module, and the severity once.
struct Plain;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static> FormatEvent<S, N>
    for Plain
{
    fn format_event(&self, context: &FmtContext<S, N>, mut out: Writer, event: &Event) -> fmt::Result {
        if IS_DATED.load(Ordering::Relaxed) {
            SystemTime.format_time(&mut out)?;
            out.write_char(' ')?;
        }
        let mut message = String::new();
        context.format_fields(Writer::new(&mut message), event)?;
        let first_line = message.lines().next().unwrap_or_default();
        // A diagnostic has its severity after its place.
        let own = ["error", "warning"]
            .into_iter()
            .filter_map(|word| Some((first_line.find(&format!(": {word}: "))?, word)));
        let (place, severity, text) = match (own.min(), *event.metadata().level()) {
            (Some((at, word)), _) => (&message[..at + 2], word, &message[at + word.len() + 4..]),
            (None, Level::ERROR) => ("", "error", &*message),
            (None, Level::WARN) => ("", "warning", &*message),
            (None, _) => return writeln!(out, "{message}"),
        };
        if out.has_ansi_escapes() {
            let colour = if severity == "error" { 31 } else { 33 };
            writeln!(out, "\x1b[1m{place}\x1b[{colour}m{severity}:\x1b[0m {text}")
        } else {
            writeln!(out, "{place}{severity}: {text}")
        }
    }
}
