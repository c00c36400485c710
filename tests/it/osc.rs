//! OSC packets, sent as a controller sends them.

use std::net::UdpSocket;

use rosc::OscType::{Bool, Double, Float, Int, Nil};
use rosc::{OscArray, OscBundle, OscColor, OscPacket, OscType};

use crate::api::{assert_shows, dots_project, serve_dots};
use crate::support::osc::{connect, encode, message};
use crate::support::*;

struct Controller {
    server: Server,
    socket: UdpSocket,
    marks: u32,
}

impl Controller {
    fn new() -> Self {
        let project = dots_project();
        project.write("shaders/mark.wgsl", crate::api::DOTS);
        let server = serve_dots(&project, &["--osc", "0"]);
        assert!(server.osc_address().ip().is_loopback());
        Self { socket: connect(&server), server, marks: 0 }
    }

    /// Sends packets, and gives the values once a mark sent after them has arrived.
    fn send(&mut self, packets: impl IntoIterator<Item = Vec<u8>>) -> Json {
        self.marks += 1;
        let mark = f64::from(self.marks) / 1024.0;
        for packet in packets.into_iter().chain([encode(&message("/mark/level", [Double(mark)]))]) {
            self.socket.send(&packet).unwrap();
        }
        self.server.wait_for("/api/params/mark/level", mark);
        self.server.get("/api/params/dots")
    }
}

fn bundle(content: impl Into<Vec<OscPacket>>) -> OscPacket {
    OscPacket::Bundle(OscBundle { timetag: (0, 1).into(), content: content.into() })
}

#[test]
fn arguments_are_converted_and_clamped() {
    let mut controller = Controller::new();
    let colour = OscType::Color(OscColor { red: 255, green: 51, blue: 0, alpha: 255 });
    let array = OscType::Array(OscArray { content: vec![Int(3), Int(4)] });
    for (path, arguments, expected) in [
        ("level", vec![Float(0.3)], json!(0.3)),
        ("level", vec![Int(127)], json!(1)),
        ("level", vec![Float(f32::NEG_INFINITY)], json!(0)),
        ("level", vec![Nil], json!(0.2)),
        ("rings", vec![Float(4.6)], json!(5)),
        ("lit", vec![Float(1.0)], json!(true)),
        ("lit", vec![Bool(false)], json!(false)),
        ("shape", vec!["box".into()], json!("box")),
        ("shape", vec![Int(99)], json!("cone")),
        ("tint", vec![colour], json!([1, 0.2, 0])),
        ("tint", vec![Float(0.5), Int(7)], json!([0.5, 1, 0])),
        ("tint/2", vec![Double(0.75)], json!(0.75)),
        (
            "holes",
            vec![Int(1), Int(2), Float(0.5), array],
            json!([{"position": [1, 2], "radius": 0.5}, {"position": [3, 4], "radius": 0.25}]),
        ),
        ("holes/0/radius", vec![Float(0.1)], json!(0.1)),
        ("holes/0", vec![Int(5), Int(6)], json!({"position": [5, 6], "radius": 0.1})),
    ] {
        let values = controller.send([encode(&message(&format!("/dots/{path}"), arguments))]);
        assert_eq!(values.pointer(&format!("/{path}")), Some(&expected), "{path}");
    }
    assert_shows(&controller.server, [0.2, 0.35, 0.75]);
}

#[test]
fn a_bundle_applies_in_order_and_a_mistake_in_it_is_told_once() {
    let mut controller = Controller::new();
    let inner = bundle([message("/dots/levl", [Int(1)]), message("/dots/rings", [Int(2)])]);
    let packet = encode(&bundle([message("/dots/rings", [Int(1)]), inner, message("/dots/level", [Int(1)])]));
    let values = controller.send([packet.clone(), packet]);
    assert_eq!((&values["rings"], &values["level"]), (&json!(2), &json!(1)));
    assert_eq!(controller.server.log().matches("did you mean `level`?").count(), 1);
}

#[test]
fn what_is_not_a_value_changes_nothing() {
    let mut controller = Controller::new();
    let before = controller.send([encode(&message("/dots/holes", [Int(1), Int(2), Int(1)]))]);
    let wrong = [
        message("/dots/level", [Float(f32::NAN)]),
        message("/dots/level", ["high".into()]),
        message("/dots/level", [Int(1), Int(1)]),
        message("/dots/level", []),
        message("/dots/holes", []),
        message("/dots/shape", ["blob".into()]),
        message("/dots/holes/1/radius", [Int(1)]),
    ];
    assert_eq!(controller.send(wrong.iter().map(encode)), before);
}

#[test]
fn no_packet_stops_the_listener() {
    let mut controller = Controller::new();
    let deep_bundle = (0..3000).fold(encode(&message("/dots/rings", [Int(8)])), |inner, _| {
        [b"#bundle\0\0\0\0\0\0\0\0\x01", &(inner.len() as u32).to_be_bytes()[..], &inner].concat()
    });
    assert_eq!(controller.send([deep_bundle])["rings"], 8);
    controller
        .send([format!("/dots/level\0,{}{}\0\0\0", "[".repeat(30_000), "]".repeat(30_000)).into_bytes()]);

    let whole = encode(&bundle([
        message("/dots/holes", [Int(1), Float(2.0), Double(0.5), Nil]),
        bundle([
            message("/dots/shape", ["box".into()]),
            message("/dots/tint", [OscType::Blob(vec![1, 2, 3])]),
        ]),
    ]));
    let mut random = fastrand::Rng::with_seed(7);
    let mut damaged = || {
        let mut packet = whole[..random.usize(whole.len() / 2..=whole.len())].to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..packet.len());
            packet[at] = [random.u8(..), random.choice(*b"\0[]/,ifdsbrTNhcmt").unwrap()][random.usize(..2)];
        }
        packet
    };
    // In batches that the socket's buffer holds.
    for _ in 0..40 {
        let values = controller.send(std::iter::repeat_with(&mut damaged).take(50));
        assert_eq!(controller.server.put("/api/params/dots", &values), values);
    }
    assert!(!controller.server.log().contains("panicked"));
}

#[test]
fn it_is_off_unless_asked_for() {
    assert!(!serve_dots(&dots_project(), &[]).log().contains("OSC"));
}

/// A bundle of messages that are already bytes.
fn raw_bundle(messages: &[&[u8]]) -> Vec<u8> {
    let sized =
        messages.iter().flat_map(|message| [&(message.len() as u32).to_be_bytes()[..], message].concat());
    encode(&bundle([])).into_iter().chain(sized).collect()
}

#[test]
fn an_odd_message_costs_its_bundle_no_other() {
    let mut controller = Controller::new();
    let odd: [&[u8]; _] =
        [b"/bare\0\0\0", b"/untagged\0\0\0\0\0\0\x01", b"/tag\0\0\0\0,?\0\0", b"/cut\0\0\0\0,f\0\0", b""];
    for (rings, odd) in (1..).zip(odd) {
        let inner = raw_bundle(&[odd, &encode(&message("/dots/rings", [Int(rings)]))]);
        assert_eq!(controller.send([raw_bundle(&[odd, &inner])])["rings"], rings);
    }
    assert!(controller.server.log().contains("\"/untagged\": its arguments have no type tags"));
    assert_eq!(controller.send([raw_bundle(&[b"/dots/shape\0,S\0\0box\0"])])["shape"], "box");
}

#[test]
fn a_bundle_is_never_seen_in_part() {
    let controller = Controller::new();
    let both = |level| ["/dots/level", "/mark/level"].map(|address| message(address, [Double(level)]));
    for level in (1..=20).map(|step| f64::from(step) / 32.0) {
        let [first, last] = both(level);
        let between = vec![message("/dots/rings", [Int(2)]); 200];
        controller.socket.send(&encode(&bundle([vec![first], between, vec![last]].concat()))).unwrap();
        wait_until("the bundle arrives", || {
            let values = controller.server.get("/api/params");
            assert_eq!(values["dots"]["level"], values["mark"]["level"]);
            values["dots"]["level"] == level
        });
    }
}
