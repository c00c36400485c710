//! A client of the WebSocket.

use std::net::TcpStream;
use std::time::Instant;

use serde_json::{Value as Json, json};
use tungstenite::{Message, WebSocket};

use super::{Image, PATIENCE};

pub struct Socket(pub WebSocket<TcpStream>);

impl Socket {
    #[track_caller]
    pub(super) fn connect(address: &str, path: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(tungstenite::client(format!("ws://{address}{path}"), stream).unwrap().0)
    }

    #[track_caller]
    pub fn send(&mut self, message: impl ToString) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    /// Sends a message, and waits until the server has dealt with it.
    #[track_caller]
    pub fn tell(&mut self, mut message: Json) {
        message["id"] = json!(0);
        self.send(message);
        self.expect("done");
    }

    /// `position` is from 0 to 1, from the top left.
    #[track_caller]
    pub fn point(&mut self, position: [f64; 2], down: bool) {
        self.tell(json!({ "type": "pointer", "position": position, "down": down }));
    }

    /// The next message of this type. Those before it are dropped.
    #[track_caller]
    pub fn expect(&mut self, kind: &str) -> Json {
        self.until(kind, |message| message["type"] == kind)
    }

    /// The next text message that `wanted` accepts.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut wanted: impl FnMut(&Json) -> bool) -> Json {
        self.find(what, |message| match message {
            Message::Text(text) => Some(serde_json::from_str(&text).unwrap()).filter(&mut wanted),
            _ => None,
        })
    }

    /// Asks for a preview and waits for it.
    #[track_caller]
    pub fn preview(&mut self) -> Image {
        self.send(json!({ "type": "frame" }));
        self.find("a preview", |message| message.is_binary().then(|| Image::decode(&message.into_data())))
    }

    #[track_caller]
    fn find<T>(&mut self, what: &str, mut pick: impl FnMut(Message) -> Option<T>) -> T {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            if let Some(found) = pick(self.0.read().expect(what)) {
                return found;
            }
        }
        panic!("gave up waiting: {what}")
    }
}
