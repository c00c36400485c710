//! Through a JACK server of the test's own, with the dummy driver.

use std::io::Write;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::process::Command;

use super::*;

/// A server's name. JACK has room for eight on a machine, and frees one only when it is used again.
struct Jack(&'static str);

impl Jack {
    fn serve(&self, project: &Project) -> Server {
        project.serve_with(&["--effect", "glow"], |command| command.env("JACK_DEFAULT_SERVER", self.0))
    }

    /// It waits for a late client, so a busy machine loses no message.
    fn start(&self) -> Daemon {
        let options = ["--no-realtime", "--sync", "--timeout", "2000", "-d", "dummy", "-r", "48000"];
        Daemon::start(Command::new("jackd").args(["-n", self.0]).args(options))
    }

    /// `args` are its name and, if it is to send a clock, the tempo.
    fn plug_in(&self, server: &Server, args: &[&str]) -> Sequencer {
        let mut python = Command::new("python3");
        python.args(["-c", include_str!("sequencer.py")]).args(args).env("JACK_DEFAULT_SERVER", self.0);
        let sequencer = Sequencer(Daemon::start(&mut python));
        wait_until("it is heard", || server.log().contains(&format!("from {}:out", args[0])));
        sequencer
    }
}

struct Sequencer(Daemon);

impl Sequencer {
    fn send(&self, hexadecimal: &str) {
        writeln!(self.0.0.stdin.as_ref().unwrap(), "{hexadecimal}").unwrap();
    }
}

#[test]
fn keys_knobs_and_wheels_move_the_picture_whenever_they_are_plugged_in() {
    let (project, jack) = (project(), Jack("cutwater-test"));
    let server = jack.serve(&project);
    for from in ["1/note/60", "2/cc/7", "16/bend", "1/pressure", "1/program/5"] {
        server.post("/api/mappings", json!({ "from": format!("midi:{from}"), "to": "params/glow/green" }));
    }
    let _daemon = jack.start();
    let keys = jack.plug_in(&server, &["keys"]);
    // JACK makes a new connection only at the start of a later cycle.
    wait_until("the first message comes through", || {
        keys.send("b1 07 7f");
        server.get("/api/params/glow/green") == 10
    });
    for (message, position) in [
        ("90 3c 40", 64.0 / 127.0),
        ("80 3c 40", 0.0),
        ("b1 07 7f", 1.0),
        ("b1 07 20", 32.0 / 127.0),
        ("ef 00 40", 0.5),
        ("ef 00 00", 0.0),
        ("ef 7f 7f", 1.0),
        ("d0 10", 16.0 / 127.0),
        ("c0 05", 1.0),
    ] {
        keys.send(message);
        wait_until(message, || (server.frame().centre()[1] - position).abs() < 0.003);
    }

    // A source has two ports, and a press is still heard once.
    server.post("/api/mappings", json!({ "from": "midi:1/note/1", "to": "params/glow/lit", "toggle": true }));
    keys.send("90 01 7f\nb0 07 7f\nb1 07 00");
    server.wait_for("/api/params/glow/green", 0);
    assert_eq!(server.get("/api/params/glow/lit"), true);

    let learnt = std::thread::scope(|scope| {
        let learning = scope.spawn(|| server.post("/api/mappings", json!({ "to": "params/glow/red" })));
        wait_until("it is learnt", || {
            keys.send("b1 07 01\nb1 07 02");
            learning.is_finished()
        });
        learning.join().unwrap()
    });
    assert_eq!(learnt["from"], "midi:2/cc/7");
    assert_eq!(learnt["replaced"], json!([{ "from": "midi:2/cc/7", "to": "params/glow/green" }]));

    let listed = project.command().arg("devices").env("JACK_DEFAULT_SERVER", jack.0).output().unwrap();
    assert!(String::from_utf8_lossy(&listed.stdout).contains("keys:out"));
}

#[test]
fn of_two_clocks_the_first_sets_the_beat_until_it_stops() {
    let (project, jack) = (project(), Jack("cutwater-test-clock"));
    let (server, _daemon) = (jack.serve(&project), jack.start());
    let beat = |name: &str| server.get("/api/signals")["beat"][name].as_f64().unwrap();
    let has_tempo = |bpm: f64| wait_until("the tempo", || (beat("bpm") - bpm).abs() < 1.0);

    let first = jack.plug_in(&server, &["first", "180"]);
    has_tempo(180.0);
    let second = jack.plug_in(&server, &["second", "140"]);
    // To the 1,024th beat, in sixteenth notes.
    first.send("f2 00 20");
    wait_until("three beats from there", || (1027.0..2000.0).contains(&beat("count")));
    has_tempo(180.0);

    first.send("fc");
    has_tempo(140.0);
    drop(second);
    has_tempo(0.0);
    first.send("fa");
    has_tempo(180.0);
    assert!(beat("count") < 1000.0);
}

#[test]
fn the_database_that_jack_shares_is_left_alone_until_a_server_runs() {
    let (project, jack) = (project(), Jack("cutwater-test-database"));
    project
        .write("spy.c", "#include <unistd.h>\nint db_env_create(void) { return write(1, \"opened\", 6); }");
    stdout(project.program("cc").args(["-shared", "-fPIC", "spy.c", "-o", "spy.so"]).output().unwrap());
    let opens_it = || {
        let mut command = project.command();
        command.arg("devices").env("JACK_DEFAULT_SERVER", jack.0).env("LD_PRELOAD", project.path("spy.so"));
        stdout(command.output().unwrap()).contains("opened")
    };
    let dead_socket = |path: &Path| UnixListener::bind(path).map(drop);
    let _left_by_a_crash = tempfile::Builder::new()
        .prefix(&format!("jack_{}_", jack.0))
        .make_in("/dev/shm", dead_socket)
        .unwrap();
    assert!(!opens_it());
    let _daemon = jack.start();
    wait_until("it is opened", opens_it);
}
