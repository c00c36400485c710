//! A controller's messages, mapped to what the API does.

use std::net::UdpSocket;

use rosc::{OscPacket, OscType};

use super::*;

struct Tablet {
    server: Server,
    socket: UdpSocket,
}

impl Tablet {
    fn new(project: &Project, flags: &[&str]) -> Self {
        let server = serve(project, &[&["--effect", "glow", "--paused", "--osc", "0"], flags].concat());
        Self { socket: osc::connect(&server), server }
    }

    fn send(&self, address: &str, numbers: &[f32]) {
        let message = osc::message(address, numbers.iter().copied().map(OscType::Float));
        self.socket.send(&osc::encode(&message)).unwrap();
    }

    fn hear(&self) -> (String, Vec<OscType>) {
        let mut packet = [0; 256];
        let length = self.socket.recv(&mut packet).unwrap();
        let (_, OscPacket::Message(message)) = rosc::decoder::decode_udp(&packet[..length]).unwrap() else {
            panic!("a bundle")
        };
        (message.addr, message.args)
    }
}

#[test]
fn a_control_can_do_what_the_api_does() {
    let project = project();
    project.write_preset("glow/red", json!({"red": 1}));
    let tablet = Tablet::new(&project, &[]);
    let values = "/api/params/glow";
    let cases: [(Json, &[f32], &str, &str, Json); 10] = [
        (json!({ "to": "params/glow/green" }), &[0.75], values, "/green", json!(7.5)),
        (json!({ "to": "/api/params/glow/green", "range": [4, 2] }), &[7.0], values, "/green", json!(2)),
        (json!({ "to": "params/glow/tint" }), &[0.5, 1.0], values, "/tint", json!([0.5, 1, 0])),
        (json!({ "to": "params/glow/mode" }), &[0.5], values, "/mode", json!("b")),
        (json!({ "to": "params/glow/lit", "toggle": true }), &[], values, "/lit", json!(true)),
        (json!({ "to": "presets/glow/red/apply" }), &[1.0], values, "/red", json!(1)),
        (
            json!({ "to": "drivers/glow/red", "value": "time" }),
            &[1.0],
            "/api/drivers/glow",
            "/red",
            json!("time"),
        ),
        (json!({ "to": "clock/speed" }), &[0.25], "/api/clock", "/speed", json!(0.5)),
        (json!({ "to": "beat/bpm" }), &[0.0], "/api/signals", "/beat/bpm", json!(60.0)),
        (json!({ "to": "active", "value": "ears" }), &[1.0], "/api/status", "/effect", json!("ears")),
    ];
    for (index, (mut mapping, numbers, path, pointer, expected)) in cases.into_iter().enumerate() {
        mapping["from"] = format!("osc:/1/control{index}").into();
        assert_eq!(tablet.server.post("/api/mappings", mapping)["index"], index);
        tablet.send(&format!("/1/control{index}"), numbers);
        tablet.server.wait_for(&format!("{path}#{pointer}"), expected);
    }
}

#[test]
fn a_fader_presses_once_on_its_way_up() {
    let tablet = Tablet::new(&project(), &[]);
    tablet.server.post("/api/mappings", json!({ "from": "osc:/a", "to": "clock/step" }));
    for position in [0.1, 0.6, 0.7, 1.0, 0.0, 1.0, 1.0] {
        tablet.send("/a", &[position]);
    }
    tablet.send("/glow/green", &[3.0]);
    tablet.server.wait_for("/api/params/glow#/green", 3);
    tablet.server.step(1);
    assert_eq!(tablet.server.get("/api/status")["frame"], 4);
}

#[test]
fn mappings_are_a_file_that_can_be_edited_and_is_never_lost() {
    let project = project();
    let tablet = Tablet::new(&project, &[]);
    let server = &tablet.server;
    for (mapping, status, message) in [
        (json!({ "from": "midi:17/cc/1", "to": "active" }), 422, "a MIDI channel is from 1 to 16"),
        (json!({ "from": "/1/fader", "to": "active" }), 422, "`osc:/ADDRESS`"),
        (json!({ "from": "osc:/a", "to": "params/glow/gren" }), 404, "did you mean `green`?"),
        (json!({ "from": "osc:/a", "to": "presets/glow/none/apply" }), 404, "no preset `none`"),
        (json!({ "from": "osc:/a", "to": "active" }), 422, "needs a `value`"),
        (json!({ "from": "osc:/a", "to": "files/glow.wgsl", "value": "" }), 422, "cannot lead to"),
        (json!({ "from": "osc:/a", "to": "drivers/glow/red", "value": "flor(" }), 422, "/glow/red"),
        (json!({ "from": "osc:/a", "to": "params/glow/red", "value": "abc" }), 422, "expected a number"),
        (json!({ "from": "osc:/a", "to": "clock/speed", "range": [-1, 1] }), 422, "`speed` must be from 0"),
        (json!({ "from": "osc:/a", "to": "beat/bpm", "range": [0, 99], "toggle": true }), 422, "`bpm` must"),
    ] {
        server.refuses("POST", "/api/mappings", mapping, status, message);
    }
    let knob = json!({ "from": "midi:1/cc/7", "to": "params/glow/red" });
    server.post("/api/mappings", &knob);
    let text = project.read("mappings.json");
    assert!(text.contains("\n    {\"from\": \"midi:1/cc/7\", \"to\": \"params/glow/red\"}\n"), "{text}");

    project.write("mappings.json", text.replace("midi:1/cc/7", "osc:/a"));
    tablet.server.wait_for("/api/mappings#/0/from", "osc:/a");
    project.write("mappings.json", "{ half");
    server.refuses("DELETE", "/api/mappings", &knob, 409, "mappings.json:1:3");
    wait_until("the panel is told", || server.warns("mappings.json"));
    for path in [".", "mappings.json"] {
        let output = project.run(&["check", path]);
        assert_eq!(output.status.code(), Some(1));
        assert!(stderr(&output).contains("mappings.json:1:3"));
    }
    tablet.send("/a", &[1.0]);
    tablet.server.wait_for("/api/params/glow#/red", 1);

    project.write("mappings.json", &text);
    wait_until("it is mended", || !server.warns("mappings.json"));
    let visitors = serve(&project, &["--effect", "glow", "--controls-only"]);
    assert_eq!(visitors.get("/api/mappings")[0]["from"], "midi:1/cc/7");
    visitors.refuses("DELETE", "/api/mappings", &knob, 403, "--controls-only");
    server.post("/api/mappings", json!({ "from": "osc:/b", "to": "params/glow/red", "value": 1.0 }));
    assert_eq!(server.request("DELETE", "/api/mappings", knob.to_string()).status, 200);
    server.refuses("DELETE", "/api/mappings", &knob, 404, "no such mapping");
    let whole = r#"{"from": "osc:/b", "to": "params/glow/red", "value": 1}"#;
    assert_eq!(server.request("DELETE", "/api/mappings", whole).status, 200, "1 is 1.0");
    server.post("/api/mappings", &knob);
    server.refuses("DELETE", "/api/mappings/1", "", 404, "no such mapping");
    assert_eq!(server.delete("/api/mappings/0"), knob);
    assert_eq!(server.get("/api/mappings"), json!([]));
}

#[test]
fn a_mapping_in_the_file_that_can_do_nothing_is_named() {
    let project = project();
    let write = |mapping: Json| {
        project.write("mappings.json", json!({ "format": 1, "mappings": [mapping] }).to_string());
    };
    for (mapping, message) in [
        (json!({ "from": "osc:/a", "to": "param/glow/red" }), "cannot lead to `param/glow/red`"),
        (json!({ "to": "beat/tap" }), "the mapping to `beat/tap` has no `from`"),
    ] {
        write(mapping);
        let output = project.run(&["check", "mappings.json"]);
        assert!(!output.status.success() && stderr(&output).contains(message));
    }

    write(json!({ "from": "osc:/a", "to": "params/glow/ruby" }));
    let tablet = Tablet::new(&project, &[]);
    let warning = "a mapping from osc:/a does nothing: /glow/ruby: no parameter is called `ruby`";
    tablet.send("/a", &[1.0]);
    wait_until("the panel is told", || tablet.server.warns(warning));
    tablet.server.save("glow.wgsl", GLOW.replace("red", "ruby"));
    tablet.send("/a", &[1.0]);
    wait_until("it works", || !tablet.server.warns(warning));
    assert_eq!(tablet.server.log().matches(warning).count(), 1);

    tablet.send("/1/fader", &[1.0]);
    let unmapped = "it is not mapped, and there is no effect `1`";
    wait_until("the log says why", || tablet.server.log().contains(unmapped));
}

#[test]
fn a_senders_faders_follow_what_others_change() {
    let tablet = Tablet::new(&project(), &["--osc-reply", "0"]);
    tablet.server.post("/api/mappings", json!({ "from": "osc:/fader", "to": "params/glow/green" }));
    tablet.send("/glow/red", &[0.5]);
    assert_eq!(tablet.hear(), ("/fader".into(), vec![OscType::Float(0.0)]));
    tablet.server.put("/api/params/glow/green", 2.5);
    assert_eq!(tablet.hear(), ("/fader".into(), vec![OscType::Float(0.25)]));
    tablet.server.put("/api/params/glow/red", 1);
    assert_eq!(tablet.hear(), ("/glow/red".into(), vec![OscType::Float(1.0)]));
}

#[test]
fn replies_and_toggles_go_by_where_a_transition_leads() {
    let tablet = Tablet::new(&project(), &["--osc-reply", "0"]);
    let server = &tablet.server;
    server.post("/api/mappings", json!({ "from": "osc:/fader", "to": "params/glow/green", "over": 1 }));
    for step in 1..=200 {
        tablet.send("/fader", &[step as f32 / 200.0]);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    tablet.send("/glow/lit", &[1.0]);
    tablet.server.wait_for("/api/params/glow#/lit", true);
    server.put("/api/params/glow/green?over=1", 2.5);
    assert_eq!(tablet.hear(), ("/fader".into(), vec![OscType::Float(0.25)]));

    server.post(
        "/api/mappings",
        json!({ "from": "osc:/key", "to": "params/glow/red", "toggle": true, "over": 1 }),
    );
    tablet.send("/key", &[]);
    tablet.send("/key", &[]);
    tablet.send("/glow/lit", &[0.0]);
    tablet.server.wait_for("/api/params/glow#/lit", false);
    server.step(61);
    assert_eq!(server.get("/api/params/glow/red"), 0);
}

#[test]
fn mappings_follow_an_effect_to_its_new_name() {
    let project = project();
    let tablet = Tablet::new(&project, &[]);
    let all = |effect: &str| {
        json!([
            { "from": "osc:/a", "to": format!("params/{effect}/red") },
            { "from": "osc:/b", "to": format!("drivers/{effect}/red"), "value": "time" },
            { "from": "osc:/c", "to": format!("presets/{effect}/glow/apply") },
            { "from": "osc:/d", "to": "active", "value": effect },
            { "from": "osc:/e", "to": "params/ears/sound", "value": format!("effect:{effect}") },
            { "from": "osc:/f", "to": "params/glower/glow" },
        ])
    };
    project.write("mappings.json", json!({ "format": 1, "mappings": all("glow") }).to_string());
    let reply = tablet.server.request("PATCH", "/api/files/glow.wgsl", r#"{"path": "shine.wgsl"}"#);
    assert_eq!(reply.status, 204, "{}", reply.text());
    assert_eq!(tablet.server.get("/api/mappings"), all("shine"));
}

#[test]
fn learning_passes_over_what_only_repeats_itself() {
    let tablet = Tablet::new(&project(), &[]);
    let Tablet { server, .. } = &tablet;
    server.post("/api/mappings", json!({ "from": "osc:/fader", "to": "params/glow/green" }));
    let chatter = || {
        tablet.send("/ping", &[]);
        tablet.send("/fader", &[0.5]);
    };
    chatter();
    tablet.server.wait_for("/api/params/glow#/green", 5);
    let learnt = std::thread::scope(|scope| {
        let learning = scope.spawn(|| server.post("/api/mappings", json!({ "to": "clock/step" })));
        for button in (0..).take_while(|_| !learning.is_finished()) {
            for _ in 0..5 {
                chatter();
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
            tablet.send(&format!("/button{button}"), &[]);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        learning.join().unwrap()
    });
    assert!(learnt["from"].as_str().unwrap().starts_with("osc:/button"), "{learnt}");
    let complaint = format!("ignored {:?}", &learnt["from"].as_str().unwrap()["osc:".len()..]);
    assert!(!server.log().contains(&complaint), "{}", server.log());
    assert_eq!(server.get("/api/mappings")[0]["to"], "params/glow/green");
}

#[test]
fn a_folder_of_mappings_alone_is_checked_and_held_to_their_limit() {
    let project = Project::new();
    let write = |count| {
        let mappings = vec![json!({ "from": "osc:/a", "to": "beat/tap" }); count];
        project.write("mappings.json", json!({ "format": 1, "mappings": mappings }).to_string())
    };
    assert!(write(4096).run_line("check").status.success());
    assert!(stderr(&write(4097).run_line("check")).contains("at most 4096 mappings"));
}
