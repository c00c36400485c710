use std::net::UdpSocket;

use rosc::{OscMessage, OscPacket, OscType};
use serde_json::{Value as Json, json};

use super::*;

struct Tablet {
    server: Server,
    socket: UdpSocket,
}

impl Tablet {
    fn new(project: &Project, flags: &[&str]) -> Self {
        let server = serve(project, &[], &[&["--effect", "glow", "--paused", "--osc", "0"], flags].concat());
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.connect(server.osc_address()).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        Self { server, socket }
    }

    fn send(&self, address: &str, numbers: &[f32]) {
        let message =
            OscMessage { addr: address.into(), args: numbers.iter().copied().map(OscType::Float).collect() };
        self.socket.send(&rosc::encoder::encode(&OscPacket::Message(message)).unwrap()).unwrap();
    }

    #[track_caller]
    fn expect(&self, path: &str, pointer: &str, expected: Json) {
        eventually(path, || (self.server.get(path).pointer(pointer) == Some(&expected)).then_some(()));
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
    project.write("presets/glow/red.json", r#"{"format": 1, "values": {"red": 1}}"#);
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
        tablet.expect(path, pointer, expected);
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
    tablet.expect("/api/params/glow", "/green", json!(3));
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
    ] {
        assert_refused(server, "POST", "/api/mappings", mapping, status, message);
    }
    server.post("/api/mappings", json!({ "from": "midi:1/cc/7", "to": "params/glow/red" }));
    let text = std::fs::read_to_string(project.path("mappings.json")).unwrap();
    assert!(text.contains("\n    {\"from\": \"midi:1/cc/7\", \"to\": \"params/glow/red\"}\n"), "{text}");

    project.write("mappings.json", text.replace("midi:1/cc/7", "osc:/a"));
    tablet.expect("/api/mappings", "/0/from", json!("osc:/a"));
    project.write("mappings.json", "{ half");
    assert_refused(server, "DELETE", "/api/mappings/0", "", 409, "mappings.json:1:3");
    tablet.send("/a", &[1.0]);
    tablet.expect("/api/params/glow", "/red", json!(1));

    project.write("mappings.json", &text);
    let visitors = serve(&project, &[], &["--effect", "glow", "--controls-only"]);
    assert_eq!(visitors.get("/api/mappings")[0]["from"], "midi:1/cc/7");
    assert_refused(&visitors, "DELETE", "/api/mappings/0", "", 403, "--controls-only");
    assert_refused(server, "DELETE", "/api/mappings/1", "", 404, "there are 1");
    server.request("DELETE", "/api/mappings/0", "");
    assert_eq!(server.get("/api/mappings"), json!([]));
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
