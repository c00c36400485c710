//! The WebSocket.

use super::*;

fn update(id: u32, method: &str, path: &str, value: Json) -> Json {
    json!({"type": "update", "id": id, "method": method, "path": path, "value": value})
}

#[test]
fn a_new_client_hears_the_whole_state() {
    let server = serve_dots(&dots_project(), &[]);
    let mut socket = server.socket();
    assert_eq!(socket.until("the first message", |_| true), json!({"type": "hello", "controls_only": false}));
    assert_eq!(socket.expect("effects")["effects"], server.get("/api/effects"));
    assert_eq!(socket.expect("status")["effect"], "dots");
    let schema = socket.expect("schema");
    assert_eq!(schema["schema"]["properties"], server.get("/api/schema/dots")["properties"]);
    assert_eq!(schema["values"], server.get("/api/params/dots"));
    assert_eq!(socket.expect("diagnostics")["diagnostics"], json!([]));
}

#[test]
fn two_clients_and_a_script_stay_in_step() {
    let server = serve_dots(&dots_project(), &[]);
    let [mut writer, mut watcher] = [server.socket(), server.socket()];
    watcher.expect("schema");

    writer.send(update(1, "POST", "dots/holes", json!({"radius": 0.5})));
    let changes = json!([{"path": "holes/0", "value": {"position": [0, 0], "radius": 0.5}}]);
    assert_eq!(writer.expect("change")["changes"], changes);
    assert_eq!(writer.expect("done"), json!({"type": "done", "id": 1, "index": 0}));
    assert_eq!(watcher.expect("change")["changes"], changes);
    wait_until("a preview shows the hole", || (watcher.preview().centre()[1] - 0.5).abs() < 3.0 * BYTE);

    server.put("/api/params/dots/holes/0/radius", 0.3);
    for socket in [&mut writer, &mut watcher] {
        assert_eq!(socket.expect("change")["changes"], json!([{"path": "holes/0/radius", "value": 0.3}]));
    }
    server.put("/api/presets/dots/one", "");
    assert_eq!(watcher.expect("presets")["effect"], "dots");
    server.switch("plain");
    assert_eq!(watcher.expect("schema")["effect"], "plain");
}

#[test]
fn saves_are_pushed() {
    let project = dots_project();
    let server = serve_dots(&project, &[]);
    let mut socket = server.socket();
    socket.expect("diagnostics");

    project.write("shaders/dots.wgsl", DOTS.replace("rings", "loops"));
    assert!(socket.expect("schema")["values"]["loops"].is_number());
    project.write("shaders/dots.wgsl", "fn main( {");
    socket.until("the mistake", |message| message["diagnostics"][0]["file"] == "shaders/dots.wgsl");
    project.write("shaders/plain.wgsl", DOTS);
    socket.until("the other file", |message| {
        message["paths"].as_array().is_some_and(|p| p.contains(&json!("plain.wgsl")))
    });
}

#[test]
fn a_bad_message_gets_a_problem_and_the_connection_goes_on() {
    let server = serve_dots(&dots_project(), &[]);
    let mut socket = server.socket();
    for (message, id, status) in [
        ("{".to_owned(), Json::Null, 400),
        ("[]".to_owned(), Json::Null, 422),
        (json!({"type": "dance", "id": "a"}).to_string(), json!("a"), 422),
        (
            json!({"type": "update", "id": 1, "method": "PUT", "path": "dots/level"}).to_string(),
            json!(1),
            422,
        ),
        (update(2, "PUT", "dots/level", json!(9)).to_string(), json!(2), 422),
        (update(3, "PUT", "nothing/level", json!(1)).to_string(), json!(3), 404),
    ] {
        socket.send(&message);
        let answer = socket.expect("problem");
        assert_eq!((&answer["id"], &answer["problem"]["status"]), (&id, &json!(status)), "{message}");
    }
    socket.send(json!({"type": "pointer", "position": [1e300, -1e300], "down": true}));
    socket.send(json!({"type": "zoom", "by": 0}));
    socket.send(
        json!({"type": "update", "id": 4, "method": "PUT", "path": "/dots/level", "value": 1, "over": 1}),
    );
    assert_eq!(socket.expect("done")["id"], 4);
    server.step(30);
    assert_shows(&server, [0.6, 0.0, 0.0]);
}

#[test]
fn a_message_past_the_limit_ends_the_connection_with_the_reason() {
    let server = serve_dots(&dots_project(), &[]);
    let mut socket = server.socket();
    let header_of_a_gibibyte = [&[0x81, 0xff][..], &(1u64 << 30).to_be_bytes(), &[0; 4]].concat();
    std::io::Write::write_all(socket.0.get_mut(), &header_of_a_gibibyte).unwrap();
    let farewell =
        std::iter::repeat_with(|| socket.0.read().unwrap()).find(|message| message.is_close()).unwrap();
    assert!(farewell.to_text().unwrap().contains(&(8 << 20).to_string()), "{farewell:?}");
}

#[test]
fn a_client_that_stops_reading_is_owed_no_backlog_and_holds_nobody_up() {
    const ROUNDS: usize = 80;
    let server = serve_dots(&dots_project(), &[]);
    let mut stalled = server.socket();
    stalled.expect("schema");

    // Each round is half a megabyte, so the kernel's buffers are full after a few.
    let digits = 0.123_456_789_012_345;
    let list = json!(vec![json!({"position": [digits, "ROUND"], "radius": digits}); 8000]).to_string();
    for round in 1..=ROUNDS {
        let reply =
            server.request("PUT", "/api/params/dots/holes", list.replace("\"ROUND\"", &round.to_string()));
        assert_eq!(reply.status, 200);
    }
    stalled.send(json!({"type": "update", "method": "PUT", "path": "dots/rings", "value": 9}));
    server.wait_for("/api/params/dots/rings", 9);

    let mut heard = 0;
    stalled.until("the last round", |message| {
        heard += usize::from(message["type"] == "change");
        message["changes"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|change| change["value"][0]["position"][1] == ROUNDS)
    });
    assert!(heard < ROUNDS / 2, "{heard} changes were kept for it");
}

#[test]
fn updates_sent_just_before_leaving_all_count() {
    let server = serve_dots(&dots_project(), &[]);
    let mut socket = server.socket();
    for _ in 0..500 {
        socket.send(json!({"type": "update", "method": "POST", "path": "dots/holes"}));
    }
    socket.0.close(None).unwrap();
    while socket.0.read().is_ok() {}
    assert_eq!(server.get("/api/params/dots/holes").as_array().unwrap().len(), 500);
}

#[test]
fn messages_that_arrive_together_are_each_answered_in_order() {
    let server = serve_dots(&dots_project(), &[]);
    let mut socket = server.socket();
    let messages = [
        update(1, "POST", "dots/holes", json!({"radius": 0.5})),
        json!({"type": "nonsense", "id": 2}),
        update(3, "PUT", "dots/holes/7/radius", json!(0.1)),
        json!({"type": "ping", "id": 4}),
        update(5, "POST", "dots/holes", json!({"radius": 0.25})),
    ];
    messages.iter().for_each(|message| socket.0.write(message.to_string().into()).unwrap());
    socket.0.flush().unwrap();
    let answers = messages.map(|_| socket.until("an answer", |message| message.get("id").is_some()));
    assert_eq!(
        json!(answers.map(|answer| json!([answer["id"], answer["type"], answer["index"]]))),
        json!([
            [1, "done", 0],
            [2, "problem", null],
            [3, "problem", null],
            [4, "done", null],
            [5, "done", 1]
        ])
    );
}
