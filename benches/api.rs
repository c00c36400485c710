//! Times REST, the WebSocket and OSC through the real binary, with `cut` active and live values being saved.
//! Rounds of everything are interleaved and their medians compared, so the ratios hold on a busy machine.

#[allow(dead_code, unused_imports)]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use rosc::OscType;
use serde_json::{Value as Json, json};
use support::{Project, Server, osc};

const ROUNDS: usize = 9;

/// Longer than the wait before live values are saved, so that every round pays for its saves.
const ROUND: Duration = Duration::from_millis(700);

const HOLE: &str = "/api/params/cut/holes/5/radius";

/// Does one operation, or a batch of them, and says how many. Its argument is a value that differs every time.
type Operation<'a> = Box<dyn FnMut(f64) -> usize + 'a>;

/// A client that costs next to nothing, so that it is the server that is timed.
struct Client(BufReader<TcpStream>);

impl Client {
    fn new(url: &str) -> Self {
        let stream = TcpStream::connect(url.trim_start_matches("http://")).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(BufReader::new(stream))
    }

    fn request(&mut self, method: &str, path: &str, body: &str) {
        let request = format!(
            "{method} {path} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        );
        self.0.get_mut().write_all(request.as_bytes()).unwrap();
        let head = read_message(&mut self.0).unwrap();
        assert!(head.starts_with("HTTP/1.1 20"), "{method} {path}: {head}");
    }
}

/// Reads an HTTP message to its end, and gives its head.
fn read_message(stream: &mut impl BufRead) -> Option<String> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        stream.read_line(&mut head).ok().filter(|bytes| *bytes > 0)?;
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())?;
    std::io::copy(&mut stream.take(length), &mut std::io::sink()).ok()?;
    Some(head)
}

/// The floor: a thread that answers every request with the same few bytes.
fn bare_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        while read_message(&mut stream).is_some() {
            stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 1\r\n\r\n1").unwrap();
        }
    });
    address
}

fn holes(count: usize) -> Json {
    let mut random = fastrand::Rng::with_seed(1);
    let mut coordinate = || random.f64() * 2.0 - 1.0;
    let hole = |_| json!({"position": [coordinate(), coordinate(), coordinate()], "radius": 0.03});
    json!({"holes": (0..count).map(hole).collect::<Json>()})
}

fn serve(hole_count: usize, size: &str) -> Server {
    let server = Project::new().serve(&["--effect", "cut", "--osc", "0", "--size", size]);
    server.patch("/api/params/cut", holes(hole_count));
    server.frame();
    server
}

fn rest<'a>(url: &str, method: &'a str, path: &'a str, body: impl Fn(f64) -> String + 'a) -> Operation<'a> {
    let mut client = Client::new(url);
    Box::new(move |value| {
        client.request(method, path, &body(value));
        1
    })
}

/// Sends `batch` updates, and waits for the answer to the last.
fn socket(server: &Server, batch: usize) -> Operation<'_> {
    let mut socket = server.socket();
    Box::new(move |value| {
        let update = json!({"type": "update", "method": "PUT", "path": "cut/holes/5/radius", "value": value});
        let unanswered = tungstenite::Message::text(update.to_string());
        (1..batch).for_each(|_| socket.0.write(unanswered.clone()).unwrap());
        socket.tell(update);
        batch
    })
}

/// Sends a value, and asks over REST until it is there.
fn osc(server: &Server) -> Operation<'_> {
    let socket = osc::connect(server);
    Box::new(move |value| {
        socket.send(&osc::encode(&osc::message("/cut/holes/5/radius", [OscType::Double(value)]))).unwrap();
        while server.get(HOLE) != value {}
        1
    })
}

/// Prints and gives each one's median time in microseconds.
fn race<const N: usize>(mut entrants: [(&str, Operation); N]) -> [f64; N] {
    let mut times = [[0.0; ROUNDS]; N];
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..ROUNDS {
        for ((_, operation), times) in entrants.iter_mut().zip(&mut times) {
            let (start, mut count) = (Instant::now(), 0);
            while start.elapsed() < ROUND {
                count += operation(0.02 + random.f64() / 50.0);
            }
            times[round] = start.elapsed().as_secs_f64() * 1e6 / count as f64;
        }
    }
    std::array::from_fn(|index| {
        times[index].sort_by(f64::total_cmp);
        let median = times[index][ROUNDS / 2];
        println!("{:<48} {median:>10.1} µs {:>10.0} a second", entrants[index].0, 1e6 / median);
        median
    })
}

fn main() -> ExitCode {
    let (few, many, large) = (serve(8, "64x48"), serve(4096, "64x48"), serve(8, "1920x1080"));
    let (nothing, number) = (|_| String::new(), |value: f64| value.to_string());
    let [_, status, patch, among_few, among_many] = race([
        ("A bare socket that answers at once", rest(&bare_server(), "GET", "/", nothing)),
        ("GET /api/status", rest(&few.url, "GET", "/api/status", nothing)),
        (
            "PATCH one number",
            rest(&few.url, "PATCH", "/api/params/cut", |value| {
                format!("{{\"fill_percent\": {}}}", 90.0 + value)
            }),
        ),
        ("PUT one hole of 8", rest(&few.url, "PUT", HOLE, number)),
        ("PUT one hole of 4,096", rest(&many.url, "PUT", HOLE, number)),
    ]);

    let all = holes(4096).to_string();
    // The same holes again would change nothing, and so be neither packed nor saved.
    let resized = |radius: f64| all.replacen(":0.03}", &format!(":{radius}}}"), 1);
    race([
        ("PATCH all 4,096 holes", rest(&many.url, "PATCH", "/api/params/cut", resized)),
        ("GET all 4,096 holes", rest(&many.url, "GET", "/api/params/cut/holes", nothing)),
        ("GET /api/frame.png, 1080p, still", rest(&large.url, "GET", "/api/frame.png", nothing)),
        ("GET /api/frame.jpg, 1080p, still", rest(&large.url, "GET", "/api/frame.jpg", nothing)),
        ("OSC one hole of 8, and a GET that sees it", osc(&few)),
        ("OSC one hole of 4,096, and a GET that sees it", osc(&many)),
    ]);
    race([
        ("WebSocket one hole of 8, answered", socket(&few, 1)),
        ("WebSocket one hole of 4,096, answered", socket(&many, 1)),
        ("WebSocket one hole of 8, streamed", socket(&few, 256)),
        ("WebSocket one hole of 4,096, streamed", socket(&many, 256)),
    ]);

    let (cost, rate) = (among_many / among_few, status / patch);
    println!("One hole of 4,096 costs {cost:.2} times one of 8 (target: at most 2)");
    println!("Small PATCHes reach {rate:.2} of the rate of GET /api/status (target: at least 0.5)");
    ExitCode::from(u8::from(cost > 2.0 || rate < 0.5))
}
