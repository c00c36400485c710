//! Who may reach the server, and how a refusal reads.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use tungstenite::client::IntoClientRequest;

use crate::api::{dots_project, serve_dots};
use crate::support::*;

/// The status that a WebSocket's handshake gets.
fn handshake(server: &Server, query: &str, headers: &[(&'static str, &str)]) -> u16 {
    let address = server.url.trim_start_matches("http://");
    let mut request = format!("ws://{address}/api/ws{query}").into_client_request().unwrap();
    for (name, value) in headers {
        request.headers_mut().insert(*name, value.parse().unwrap());
    }
    match tungstenite::client(request, TcpStream::connect(address).unwrap()) {
        Ok((_, response)) => response.status().as_u16(),
        Err(tungstenite::HandshakeError::Failure(tungstenite::Error::Http(response))) => {
            response.status().as_u16()
        }
        Err(error) => panic!("{error}"),
    }
}

fn port(server: &Server) -> u16 {
    server.url.rsplit(':').next().unwrap().parse().unwrap()
}

#[test]
fn foreign_pages_and_names_are_refused_everywhere() {
    let server = serve_dots(&dots_project(), &[]);
    let port = port(&server);
    for (header, value, setting) in [
        ("Origin", "https://elsewhere.example".to_owned(), "`origins`"),
        ("Origin", "null".to_owned(), "`origins`"),
        ("Origin", format!("http://localhost:{}", port - 1), "`origins`"),
        ("Origin", format!("http://localhost.elsewhere.example:{port}"), "`origins`"),
        ("Host", format!("elsewhere.example:{port}"), "`hosts`"),
        ("Host", format!("127.0.0.1.elsewhere.example:{port}"), "`hosts`"),
        ("Host", "203.0.113.9".to_owned(), "`hosts`"),
    ] {
        for (method, path) in
            [("GET", "/"), ("GET", "/api/status"), ("DELETE", "/api/params/dots"), ("OPTIONS", "/api/clock")]
        {
            let reply = server.request_with(method, path, &[(header, &value)], "");
            reply.assert_problem(403, setting);
            assert!(!reply.headers.contains_key("access-control-allow-origin"));
        }
        assert_eq!(handshake(&server, "", &[(header, &value)]), 403, "{value}");
    }

    let machine = gethostname::gethostname().into_string().unwrap();
    for host in ["LocalHost", "127.0.0.1", "[::1]", &machine] {
        let (host, origin) = (format!("{host}:{port}"), format!("http://{host}:{port}"));
        let headers = [("Host", &*host), ("Origin", &*origin)];
        assert_eq!(server.request_with("GET", "/api/status", &headers, "").status, 200, "{host}");
        assert_eq!(handshake(&server, "", &headers), 101);
    }
}

#[test]
fn a_token_is_needed_on_loopback_too_and_stays_out_of_the_log() {
    let server = serve_dots(&dots_project(), &["--token", "s3cret phrase&é"]);
    let escaped = server.token.clone().unwrap();
    let status = |query: &str, headers: &[(&str, &str)]| {
        server.request_with("GET", &format!("/api/status{query}"), headers, "")
    };

    assert_eq!(status("", &[]).header("www-authenticate"), "Bearer");
    status("", &[]).assert_problem(401, "needs its token");
    server.request_with("GET", "/api/nothing", &[], "").assert_problem(401, "needs its token");
    for wrong in ["s3cret", "s3cret%20phrase%26%C3%A9x", ""] {
        status(&format!("?token={wrong}"), &[]).assert_problem(401, "wrong");
    }
    status("", &[("Authorization", "Bearer s3cret")]).assert_problem(401, "wrong");
    assert_eq!(handshake(&server, "", &[]), 401);

    assert_eq!(status(&format!("?token={escaped}"), &[]).status, 200);
    let path = format!("/api/params/dots/level?over=0&token={escaped}");
    assert_eq!(server.request_with("PUT", &path, &[], "1").status, 200);
    assert_eq!(handshake(&server, &format!("?token={escaped}"), &[]), 101);
    assert_eq!(server.request_with("GET", "/", &[], "").status, 200);
    assert!(!server.log().contains("s3cret"));
}

#[test]
fn listening_beyond_loopback_makes_a_token_and_keeps_it() {
    let project = dots_project();
    let token_of = |project: &Project| {
        let server = serve_dots(project, &["--listen", "0.0.0.0:0"]);
        server.request_with("GET", "/api/status", &[], "").assert_problem(401, "needs its token");
        assert_eq!(server.get("/api/status")["effect"], "dots");
        let token = server.token.clone().unwrap();
        assert!(token.len() >= 22 && !server.log().contains(&token));
        token
    };
    let first = token_of(&project);
    assert_eq!(token_of(&project), first);
    assert_ne!(token_of(&dots_project()), first);
    assert_eq!(serve_dots(&project, &[]).token, None);
}

#[test]
fn the_config_lets_in_a_proxy_and_another_web_app() {
    let project = dots_project();
    let config = "[server]\ntoken = 'key'\nhosts = ['show.example']\norigins = ['https://desk.example/']";
    project.write("config.toml", config);
    let server = serve_dots(&project, &[]);
    let bearer = ("Authorization", "bearer key");

    let proxied = [("Host", "show.example"), ("Origin", "https://show.example"), bearer];
    assert_eq!(server.request_with("GET", "/api/status", &proxied, "").status, 200);

    let origin = ("Origin", "https://desk.example");
    let preflight = server.request_with(
        "OPTIONS",
        "/api/params/dots",
        &[origin, ("Access-Control-Request-Method", "PATCH")],
        "",
    );
    assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (200, origin.1));
    assert!(preflight.header("access-control-allow-methods").contains("PATCH"));
    assert!(preflight.header("access-control-allow-headers").contains("authorization"));
    for (headers, status) in [(&[origin, bearer][..], 200), (&[origin], 401)] {
        let reply = server.request_with("PATCH", "/api/params/dots", headers, "{}");
        assert_eq!((reply.status, reply.header("access-control-allow-origin")), (status, origin.1));
    }
    server
        .request_with("GET", "/api/status", &[("Origin", "http://desk.example"), bearer], "")
        .assert_problem(403, "`origins`");
    assert_eq!(server.get("/api/openapi.json")["security"], json!([{"bearer": []}, {"query": []}]));
}

#[test]
fn localhost_works_in_every_address_family_that_the_machine_has() {
    let server = serve_dots(&dots_project(), &[]);
    for ip in ["127.0.0.1", "::1"].into_iter().filter(|ip| TcpListener::bind((*ip, 0)).is_ok()) {
        let (mut stream, mut answer) = (TcpStream::connect((ip, port(&server))).unwrap(), String::new());
        stream.write_all(b"GET /api/clock HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with("HTTP/1.1 200"), "{ip}: {answer}");
    }
}

#[test]
fn stalled_requests_give_up_their_places() {
    let server = serve_dots(&dots_project(), &[]);
    let socket = &mut server.socket();
    let begin = |start: &str| {
        let mut stream = TcpStream::connect(("127.0.0.1", port(&server))).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).and_then(|()| stream.write_all(start.as_bytes())).unwrap();
        stream
    };
    let upload = "PATCH /api/params/dots HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000\r\n\r\n{";
    let starts = [upload, "GET /api/status HTTP/1.1\r\nHo", ""];
    let stalled: Vec<_> = starts.into_iter().cycle().take(511).map(|start| (start, begin(start))).collect();
    let answer = |mut stream: TcpStream| {
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    };
    assert!(answer(begin("")).starts_with("HTTP/1.1 503"));

    for (start, stream) in stalled {
        assert_eq!(answer(stream).starts_with("HTTP/1.1 408"), start == upload);
    }
    // A WebSocket may be silent for as long as it likes.
    server.put("/api/params/dots/rings", 1);
    socket.expect("change");
}

#[test]
fn a_port_in_use_is_named_with_a_way_out() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let output = dots_project().run_line(&format!("--headless --listen {address}"));
    assert_fails(&output, 1, &format!("port {} is in use", address.port()));
    assert!(stderr(&output).contains("--listen"));
}
