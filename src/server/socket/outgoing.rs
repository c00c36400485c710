//! Keeps one client up to date.

use std::collections::HashMap;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use futures_util::SinkExt;
use futures_util::stream::SplitSink;
use indexmap::IndexSet;
use tokio::sync::{Mutex, mpsc};
use tokio::time::{Instant, MissedTickBehavior};

use super::live::{self, Live};
use super::messages::{FromServer, ValueChange};
use crate::engine::{Engine, Event, Status};
use crate::params::{Schema, Snapshot, is_within};
use crate::server::app::App;

pub type Sink = Mutex<SplitSink<WebSocket, Message>>;

/// Past this many unread answers, a client's further updates wait until it reads.
pub const MAX_ANSWERS: usize = 256;

const STATUS_PERIOD: Duration = Duration::from_millis(500);

/// Changes that follow each other more closely than this are sent as one.
const SHORTEST_PAUSE: Duration = Duration::from_millis(4);

/// A long message earns a longer pause, so that thousands of moving holes do not swamp a phone.
const PAUSE_PER_BYTE: Duration = Duration::from_nanos(100);

pub async fn run(app: &App, sink: &Sink, mut answers: mpsc::Receiver<FromServer>) -> Result<(), axum::Error> {
    let mut events = app.engine.events();
    let mut values = app.engine.values_changed();
    let mut ticks = tokio::time::interval(STATUS_PERIOD);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);

    let mut client = Outgoing {
        engine: &app.engine,
        status: Status::default(),
        known: HashMap::new(),
        unsent: Vec::new(),
    };
    let visitors = app.access.visitors.as_ref();
    let visitors_may = visitors.and_then(|visitors| visitors.may_change.clone());
    client.unsent.push(FromServer::Hello { controls_only: visitors.is_some(), visitors_may });
    client.tell_all();
    let (mut live, mut live_is_due) = (Live::default(), Instant::now());
    let mut answered = Vec::new();
    loop {
        let bytes = send(sink, client.unsent.drain(..).chain(answered.drain(..))).await?;
        live_is_due = live_is_due.max(Instant::now() + PAUSE_PER_BYTE * bytes as u32);
        let rested = Instant::now() + SHORTEST_PAUSE.max(PAUSE_PER_BYTE * bytes as u32);
        let values_changed = async {
            if bytes > 0 {
                tokio::time::sleep_until(rested).await;
            }
            values.changed().await
        };
        tokio::select! {
            _ = values_changed => client.tell_values(),
            1.. = answers.recv_many(&mut answered, MAX_ANSWERS) => client.tell_values(),
            () = tokio::time::sleep_until(live_is_due) => {
                client.unsent.extend(live.news(app, &client.status.running));
                live_is_due = Instant::now() + live::PERIOD;
            }
            _ = ticks.tick() => client.tell_status(),
            event = events.recv() => match event {
                Ok(event) => client.tell(event),
                // It fell too far behind to know what it missed.
                Err(_) => {
                    client.tell_all();
                    client.tell(Event::Files(vec![String::new()]));
                    client.tell(Event::Presets(client.status.effect.clone()));
                }
            },
        }
    }
}

/// Gives the number of bytes sent.
async fn send(sink: &Sink, messages: impl Iterator<Item = FromServer>) -> Result<usize, axum::Error> {
    let (mut sink, mut bytes) = (sink.lock().await, 0);
    for message in messages {
        let text = serde_json::to_string(&message).map_err(axum::Error::new)?;
        bytes += text.len();
        sink.feed(Message::text(text)).await?;
    }
    sink.flush().await.map(|()| bytes)
}

/// What a client has been told.
struct Outgoing<'a> {
    engine: &'a Engine,
    status: Status,
    /// The schema and values of each effect that runs.
    known: HashMap<String, Snapshot>,
    unsent: Vec<FromServer>,
}

impl Outgoing<'_> {
    fn tell_all(&mut self) {
        self.tell(Event::Effects);
        self.tell(Event::Status);
        self.tell(Event::Diagnostics);
    }

    fn tell(&mut self, event: Event) {
        match event {
            Event::Status => self.tell_status(),
            Event::Effects => self.unsent.push(FromServer::Effects { effects: self.engine.effects() }),
            Event::Diagnostics => {
                self.unsent.push(FromServer::Diagnostics { diagnostics: self.engine.diagnostics() });
            }
            Event::Presets(effect) => self.unsent.push(FromServer::Presets { effect }),
            Event::Files(changed) => {
                let paths = self.sources_among(&changed);
                self.unsent.extend((!paths.is_empty()).then_some(FromServer::Files { paths }));
            }
        }
    }

    fn tell_status(&mut self) {
        let status = self.engine.status();
        if status.effect != self.status.effect {
            self.known.remove(&status.effect);
        }
        if status != self.status {
            self.status = status.clone();
            self.unsent.push(FromServer::Status(status));
        }
        self.tell_values();
    }

    /// The active effect's come last, for clients that follow only one.
    fn tell_values(&mut self) {
        let (all, running) = (self.engine.values(), self.status.running.clone());
        self.known.retain(|effect, _| running.contains(effect));
        for effect in running.into_iter().rev() {
            // An effect that has never loaded has no controls.
            let now = all.of(&effect).cloned().unwrap_or_else(|| Snapshot::of_defaults(Schema::empty()));
            self.tell_values_of(effect, now);
        }
    }

    fn tell_values_of(&mut self, effect: String, now: Snapshot) {
        match self.known.insert(effect.clone(), now.clone()) {
            Some(before) if before.schema.is_alike(&now.schema) && before.base.same(&now.base) => {
                let changes = ValueChange::between(&before.values, &now.values);
                let destination =
                    now.in_transition.then(|| ValueChange::between(&before.destination, &now.destination));
                let is_news = !changes.is_empty()
                    || before.in_transition != now.in_transition
                    || destination.as_ref().is_some_and(|changes| !changes.is_empty());
                self.unsent.extend(is_news.then_some(FromServer::Change { effect, changes, destination }));
            }
            _ => self.unsent.push(FromServer::Schema {
                effect,
                schema: now.schema.json_schema(),
                values: now.values,
                defaults: now.base,
                destination: now.in_transition.then_some(now.destination),
            }),
        }
    }

    /// As paths for `/api/files`. A folder stands for every file in use under it.
    fn sources_among(&self, changed: &[String]) -> Vec<String> {
        let folder = self.engine.project().source_folder();
        let changed = changed.iter().filter_map(|path| match path.strip_prefix(folder) {
            _ if is_within(folder, path) => Some(""),
            rest => rest.filter(|_| is_within(path, folder)).map(|rest| rest.trim_start_matches('/')),
        });
        let changed: Vec<_> = changed.collect();
        let in_use = self.engine.effects().into_iter().flat_map(|effect| effect.files);
        let in_use = in_use.filter(|file| changed.iter().any(|path| is_within(file, path)));
        let named = changed.iter().filter(|path| !path.is_empty()).map(|path| (*path).to_owned());
        in_use.chain(named).collect::<IndexSet<_>>().into_iter().collect()
    }
}
