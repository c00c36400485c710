//! Reading and changing values.

use super::*;

#[test]
fn each_method_changes_the_next_frame_and_answers_with_what_it_wrote() {
    let server = serve_dots(&dots_project(), &[]);
    assert_shows(&server, [0.2, 0.0, 0.0]);

    let patch = json!({"level": 0.3, "holes": [{"position": [1, 2], "radius": 0.1}]});
    assert_eq!(server.patch("/api/params/dots", &patch), patch);
    assert_shows(&server, [0.3, 0.1, 0.0]);

    let appended = server.request("POST", "/api/params/dots/holes", "{}");
    assert_eq!((appended.status, appended.json()), (201, json!({"index": 1})));
    assert_eq!(server.put("/api/params/dots/holes/0/radius", 0.45), 0.45);
    assert_eq!(server.put("/api/params/dots/tint/2", 1), 1);
    assert_shows(&server, [0.3, 0.7, 1.0]);

    let removed = server.request("DELETE", "/api/params/dots/holes/0", "");
    assert_eq!(removed.json(), json!({"position": [1, 2], "radius": 0.45}));
    assert_eq!(server.delete("/api/params/dots/level"), 0.2);
    assert_shows(&server, [0.2, 0.25, 1.0]);

    let all = server.put("/api/params/dots", json!({"rings": 7}));
    let expected = r#"{"level":0.2,"rings":7,"lit":false,"shape":"ball","tint":[0,0,0],"holes":[]}"#;
    assert_eq!(server.request("GET", "/api/params/dots", "").text(), expected);
    assert_eq!(server.get("/api/params")["dots"], all);
}

#[test]
fn an_inactive_effect_takes_values_and_shows_them_when_it_is_picked() {
    let server = dots_project().serve(&["--effect", "plain"]);
    server.put("/api/params/dots/level", 1);
    assert_shows(&server, [0.0, 0.0, 1.0]);
    server.switch("dots");
    assert_shows(&server, [1.0, 0.0, 0.0]);

    assert_eq!(server.get("/api/active"), json!({"effect": "dots"}));
    let effects = server.get("/api/effects");
    let active: Vec<_> =
        effects.as_array().unwrap().iter().filter(|effect| effect["active"] == true).collect();
    assert_eq!((active.len(), &active[0]["files"]), (1, &json!(["dots.wgsl"])));
    let level = json!({
        "type": "number", "minimum": 0, "maximum": 1, "default": 0.2, "description": "How red.", "x-control": "number",
    });
    assert_eq!(server.get("/api/schema/dots")["properties"]["level"], level);
}

#[test]
fn transitions_pause_step_and_finish_with_the_clock() {
    let server = serve_dots(&dots_project(), &[]);
    let patch = json!({"level": 1, "shape": "box", "holes": [{"position": [1, 1], "radius": 0.8}]});
    assert_eq!(server.patch("/api/params/dots?over=1&ease=linear", &patch), patch);
    assert_eq!(server.get("/api/params/dots/shape"), "box");
    assert_shows(&server, [0.2, 0.0, 0.0]);

    server.step(30);
    assert_shows(&server, [0.6, 0.4, 0.0]);
    assert!((server.get("/api/params/dots/level").as_f64().unwrap() - 0.6).abs() < 1e-9);

    server.put("/api/params/dots/level", 0.1);
    server.step(15);
    assert_shows(&server, [0.1, 0.6, 0.0]);
    server.post("/api/clock/reset", "");
    assert_eq!(server.get("/api/params/dots/holes/0/radius"), 0.8);

    server.put("/api/params/dots/level?over=0.2&ease=bounce", 0.9);
    server.patch("/api/clock", json!({"paused": false}));
    server.wait_for("/api/params/dots/level", 0.9);
}

#[test]
fn sixteen_clients_appending_at_once_lose_nothing() {
    const EACH: usize = 64;
    let server = &serve_dots(&dots_project(), &[]);
    let append = |client: usize, hole: usize| {
        let position = json!([client, hole]);
        (
            server.post("/api/params/dots/holes", json!({ "position": position }))["index"].as_u64().unwrap(),
            position,
        )
    };
    let appended: Vec<_> = std::thread::scope(|scope| {
        let clients = (0..16).map(|client| {
            scope.spawn(move || (0..EACH).map(|hole| append(client, hole)).collect::<Vec<_>>())
        });
        clients.collect::<Vec<_>>().into_iter().flat_map(|client| client.join().unwrap()).collect()
    });
    let holes = server.get("/api/params/dots/holes");
    assert_eq!(holes.as_array().unwrap().len(), 16 * EACH);
    for (index, position) in appended {
        assert_eq!(holes[index as usize]["position"], position);
    }
}

#[test]
fn a_body_is_read_however_it_was_saved_or_labelled() {
    let server = serve_dots(&dots_project(), &[]);
    let text = "{\r\n\t\"rings\": 5.0\r\n}\r\n";
    let (utf8, utf16) = (format!("\u{feff}{text}"), as_utf16(text));
    for (body, label) in [(utf8.as_bytes(), "application/x-www-form-urlencoded"), (&utf16, "text/plain")] {
        let reply = server.request_with("PATCH", "/api/params/dots", &[("Content-Type", label)], body);
        assert_eq!(reply.text(), r#"{"rings":5}"#);
    }
}
