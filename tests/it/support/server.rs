//! A running server, and requests to it. Paths are whole: `/api/status`.

use std::fmt::Display;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;

use serde_json::{Value as Json, json};
use tempfile::NamedTempFile;
use ureq::http::{HeaderMap, Request};

use super::{Image, PATIENCE, Project, Socket, eventually, signal, wait_until};

/// Killed without warning when dropped. If the test is failing, its log is printed.
pub struct Server {
    /// `http://127.0.0.1:PORT`, with no slash at the end.
    pub url: String,
    /// From the printed URL. Every request carries it but those of `request_with`.
    pub token: Option<String>,
    process: Process,
    agent: ureq::Agent,
    _project: Project,
}

struct Process {
    child: Child,
    log: NamedTempFile,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Server {
    /// Starts any command that serves, and waits for the URL on its first line of output.
    #[track_caller]
    pub fn start(project: &Project, command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let child = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut process = Process { child, log };

        let output = BufReader::new(process.child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)))
        });
        let line = lines.recv_timeout(PATIENCE).expect("the server printed no URL");
        let printed = line.split_whitespace().find(|word| word.starts_with("http://")).expect(&line);
        let (address, token) = printed.split_once("?token=").map_or((printed, None), |(a, t)| (a, Some(t)));
        let port = address.trim_end_matches('/').rsplit(':').next().unwrap();
        let host = if address.contains("[::1]") { "[::1]" } else { "127.0.0.1" };

        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        Self {
            url: format!("http://{host}:{port}"),
            token: token.map(str::to_owned),
            process,
            agent: config.timeout_global(Some(PATIENCE)).build().new_agent(),
            _project: project.clone(),
        }
    }

    #[track_caller]
    pub fn request(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> Reply {
        let bearer = self.token.as_ref().map(|token| format!("Bearer {token}"));
        let header = bearer.as_deref().map(|bearer| ("Authorization", bearer));
        self.request_with(method, path, header.as_slice(), body)
    }

    #[track_caller]
    pub fn request_with(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> Reply {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let answer = match body.as_ref() {
            [] if !["PATCH", "POST", "PUT"].contains(&method) => self.agent.run(request.body(()).unwrap()),
            body => self.agent.run(request.body(body).unwrap()),
        };
        let (head, body) = answer.unwrap_or_else(|error| panic!("{method} {path}: {error}")).into_parts();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.into_with_config().read_to_vec().unwrap(),
        }
    }

    #[track_caller]
    fn succeed(&self, method: &str, path: &str, body: impl Display) -> Reply {
        let reply = self.request(method, path, body.to_string());
        assert!(reply.status < 300, "{method} {path} answered {}: {}", reply.status, reply.text());
        reply
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Json {
        self.succeed("GET", path, "").json()
    }

    #[track_caller]
    pub fn patch(&self, path: &str, json: impl Display) -> Json {
        self.succeed("PATCH", path, json).json()
    }

    #[track_caller]
    pub fn put(&self, path: &str, json: impl Display) -> Json {
        self.succeed("PUT", path, json).json()
    }

    #[track_caller]
    pub fn post(&self, path: &str, json: impl Display) -> Json {
        self.succeed("POST", path, json).json()
    }

    #[track_caller]
    pub fn delete(&self, path: &str) -> Json {
        self.succeed("DELETE", path, "").json()
    }

    #[track_caller]
    pub fn bytes(&self, path: &str) -> Vec<u8> {
        self.succeed("GET", path, "").body
    }

    /// A request whose answer must be a problem. See `Reply::assert_problem`.
    #[track_caller]
    pub fn refuses(&self, method: &str, path: &str, body: impl Display, status: u16, words: &str) -> Json {
        self.request(method, path, body.to_string()).assert_problem(status, words)
    }

    #[track_caller]
    pub fn image(&self, path: &str) -> Image {
        Image::decode(&self.bytes(path))
    }

    #[track_caller]
    pub fn frame(&self) -> Image {
        self.image("/api/frame.png")
    }

    #[track_caller]
    pub fn raw(&self, target: &str) -> Image {
        self.image(&format!("/api/frame.exr?target={target}"))
    }

    #[track_caller]
    pub fn switch(&self, effect: impl serde::Serialize) {
        self.put("/api/active", json!({ "effect": effect }));
    }

    /// Saves a file under `shaders/`. The answer comes once the reload is done.
    #[track_caller]
    pub fn save(&self, file: &str, text: impl Display) {
        self.put(&format!("/api/files/{file}"), text);
    }

    /// Whether a diagnostic has these words now.
    pub fn warns(&self, words: &str) -> bool {
        self.get("/api/diagnostics").to_string().contains(words)
    }

    #[track_caller]
    pub fn wait_for_diagnostic(&self) -> Json {
        eventually("a diagnostic", || self.get("/api/diagnostics").get(0).cloned())
    }

    #[track_caller]
    pub fn wait_until_mended(&self) {
        self.wait_for("/api/diagnostics", json!([]));
    }

    /// Waits until a GET gives `expected`. A JSON pointer after `#` picks a part of the answer.
    #[track_caller]
    pub fn wait_for(&self, path: &str, expected: impl serde::Serialize) {
        let ((route, pointer), expected) = (path.split_once('#').unwrap_or((path, "")), json!(expected));
        wait_until(&format!("{path} is {expected}"), || self.get(route).pointer(pointer) == Some(&expected));
    }

    #[track_caller]
    pub fn step(&self, frames: u32) {
        self.post("/api/clock/step", json!({ "frames": frames }));
    }

    #[track_caller]
    pub fn socket(&self) -> Socket {
        let query = self.token.as_ref().map_or(String::new(), |token| format!("?token={token}"));
        Socket::connect(self.url.trim_start_matches("http://"), &format!("/api/ws{query}"))
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        self.process.log()
    }

    /// Where a server that was started with `--osc 0` listens.
    #[track_caller]
    pub fn osc_address(&self) -> std::net::SocketAddr {
        let log = self.log();
        let (_, rest) = log.split_once("OSC on UDP ").expect("the log names the address");
        rest.split_whitespace().next().unwrap().parse().unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.process.child.id()
    }

    /// Of the one process that it has started, such as ffmpeg.
    #[cfg(target_os = "linux")]
    pub fn child_pid(&self) -> u32 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.pid())).unwrap().flatten();
        let children = threads.flat_map(|thread| std::fs::read_to_string(thread.path().join("children")));
        children.collect::<String>().trim().parse().unwrap()
    }

    /// The most memory that has been resident.
    #[cfg(target_os = "linux")]
    pub fn peak_mib(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        kib.trim().trim_end_matches(" kB").parse::<u64>().unwrap() / 1024
    }

    /// Presses Ctrl-C, which must end it cleanly.
    #[track_caller]
    pub fn stop(&mut self) {
        signal("INT", self.pid());
        assert_eq!(self.exit().code(), Some(0));
    }

    /// Waits for it to end by itself.
    #[track_caller]
    pub fn exit(&mut self) -> ExitStatus {
        eventually("the server ends", || self.process.child.try_wait().unwrap())
    }
}

impl Process {
    fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap()).into_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
        if std::thread::panicking() {
            eprintln!("The server's log:\n{}", self.log());
        }
    }
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// `null` for an empty body.
    #[track_caller]
    pub fn json(&self) -> Json {
        if self.body.is_empty() {
            return Json::Null;
        }
        serde_json::from_slice(&self.body).unwrap_or_else(|error| panic!("{error} in {}", self.text()))
    }

    /// It is a problem with this status and with `words` in its detail. Gives its body.
    #[track_caller]
    pub fn assert_problem(&self, status: u16, words: &str) -> Json {
        assert_eq!(self.status, status, "expected {words:?}, and got {}", self.text());
        assert_eq!(self.header("content-type"), "application/problem+json");
        let body = self.json();
        assert!(body["status"] == status && body["type"].is_string() && body["title"].is_string(), "{body}");
        assert!(body["detail"].as_str().unwrap().contains(words), "no {words:?} in {body}");
        body
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} in {:?}", self.headers)).to_str().unwrap()
    }
}
