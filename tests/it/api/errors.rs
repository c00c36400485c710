//! Every refusal is a problem that names its cause.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::*;

#[test]
fn every_error_is_a_problem_that_says_what_is_allowed() {
    let server = serve_dots(&dots_project(), &[]);
    let before = server.get("/api/params");
    let deep = "[".repeat(100_000);
    for (method, path, body, status, words) in [
        ("PATCH", "/api/params/dots", "{\"level\": ", 400, "not JSON"),
        ("PATCH", "/api/params/dots", &deep, 400, "recursion limit"),
        ("PUT", "/api/params/dots/level", "", 400, "not JSON"),
        ("PUT", "/api/params/dots/shape", "box", 400, "a string needs double quotes"),
        ("GET", "/api/params/%ff", "", 400, "UTF-8"),
        ("GET", "/api/ws", "", 400, "upgrade"),
        ("GET", "/api/nothing", "", 404, "no route `/api/nothing`"),
        ("GET", "/nothing", "", 404, "no route `/nothing`"),
        ("GET", "/api/params/dotz", "", 404, "did you mean `dots`?"),
        ("PUT", "/api/params/dotz/level", "1", 404, "did you mean `dots`?"),
        ("PUT", "/api/params/dots/levl", "1", 404, "did you mean `level`?"),
        ("DELETE", "/api/params/dots/holes/0", "", 404, "the list is empty"),
        ("PUT", "/api/active", "{\"effect\": \"dotz\"}", 404, "did you mean `dots`?"),
        ("GET", "/api/frame.png?target=nothing", "", 404, "nothing"),
        ("GET", "/api/buffers/nothing", "", 404, "nothing"),
        ("POST", "/api/status", "", 405, "does not take POST; it takes GET"),
        (
            "PATCH",
            "/api/params/dots",
            "{\"rings\": 1, \"level\": 2}",
            422,
            "/dots/level: expected a number from 0 to 1, got 2",
        ),
        ("PATCH", "/api/params/dots", "{\"rngs\": 1}", 422, "did you mean `rings`?"),
        ("POST", "/api/params/dots/level", "1", 422, "POST appends to a list"),
        ("PUT", "/api/params/dots/level?over=-1", "1", 422, "over: expected seconds from 0"),
        ("PUT", "/api/params/dots/level?over=NaN", "1", 422, "over: expected seconds from 0"),
        ("PUT", "/api/params/dots/level?over=1&ease=wobble", "1", 422, "`linear`"),
        ("PUT", "/api/params/dots/level?ovr=1", "1", 422, "`over`"),
        ("PATCH", "/api/clock", "{\"paused\": 1}", 422, "paused: invalid type"),
        ("PATCH", "/api/clock", "{\"speed\": -1}", 422, "speed"),
        ("PATCH", "/api/clock", "[1]", 422, "expected a JSON object"),
        ("POST", "/api/clock/step", "{\"frames\": 1e9}", 422, "from 0 to 36000"),
        ("GET", "/api/pixel?x=2&y=0", "", 422, "from 0 to 1"),
        ("GET", "/api/cost.png?within=2147483648", "", 422, "within: expected a whole number from 1 to"),
        ("GET", "/api/nan.png?within=0", "", 422, "within: expected a whole number from 1 to"),
        ("POST", "/api/press/dots/level", "", 422, "/dots/level: expected a number"),
    ] {
        server.refuses(method, path, body, status, words);
    }
    assert_eq!(server.get("/api/params"), before);
    let problem = server.refuses("PUT", "/api/params/dots/tint/0", 2, 422, "got 2");
    assert_eq!(problem["path"], "/dots/tint/0");
    assert_eq!(server.request("POST", "/api/status", "").header("allow"), "GET,HEAD");
}

#[test]
fn a_body_past_the_limit_is_refused() {
    let server = serve_dots(&dots_project(), &[]);
    let padded = |bytes: usize| " ".repeat(bytes - 1) + "1";
    assert_eq!(server.put("/api/params/dots/level", padded(8 << 20)), 1);
    for bytes in [(8 << 20) + 1, 24 << 20] {
        server.refuses("PUT", "/api/params/dots/level", padded(bytes), 413, "8 MiB");
    }

    let mut asking = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let head = "PUT /api/params/dots HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 9000000000\r\n\r\n";
    let mut status_line = [0; 12];
    asking.write_all(head.as_bytes()).and_then(|()| asking.read_exact(&mut status_line)).unwrap();
    assert_eq!(&status_line, b"HTTP/1.1 413");
}

#[test]
fn an_effect_that_never_loaded_answers_with_its_diagnostics() {
    let project = dots_project();
    project.write("shaders/broken.wgsl", "\nfn main( {");
    let server = serve_dots(&project, &[]);
    for (method, path, body) in [
        ("GET", "/api/params/broken", ""),
        ("PATCH", "/api/params/broken", "{}"),
        ("GET", "/api/schema/broken", ""),
        ("PUT", "/api/active", "{\"effect\": \"broken\"}"),
    ] {
        let answer = server.refuses(method, path, body, 409, "shaders/broken.wgsl:2:");
        assert_eq!(answer["diagnostics"], server.get("/api/diagnostics"));
    }
}

#[test]
fn connections_past_the_limit_are_told_so_and_the_server_recovers() {
    let server = serve_dots(&dots_project(), &[]);
    let connect = || TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let seated: Vec<_> = (0..512).map(|_| connect()).collect();
    let mut answer = String::new();
    connect().read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 503") && answer.contains("the limit is 512"), "{answer}");

    drop(seated);
    eventually("there is room again", || {
        tungstenite::connect(server.url.replace("http", "ws") + "/api/ws").ok()
    });
}
