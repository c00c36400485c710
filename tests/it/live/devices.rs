//! Through a PulseAudio server of the test's own, with a null sink.

use std::io::Read;
use std::process::Command;

use super::*;
use crate::stream;

struct Pulse<'a>(&'a Project);

impl Pulse<'_> {
    fn address(&self) -> String {
        format!("unix:{}", self.0.beside("pulse.socket").display())
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.root()).env("PULSE_SERVER", self.address());
        command.envs(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, self.0.beside(""))));
        command
    }

    fn start(&self) -> Daemon {
        let socket = format!(
            "module-native-protocol-unix auth-anonymous=1 socket={}",
            self.0.beside("pulse.socket").display()
        );
        let modules = ["-L", "module-null-sink rate=44100 norewinds=1", "-L", &socket];
        let daemon =
            Daemon::start(self.command("pulseaudio").args(["-n", "--exit-idle-time=-1"]).args(modules));
        wait_until("PulseAudio answers", || {
            self.command("pactl").arg("info").output().unwrap().status.success()
        });
        daemon
    }

    fn play(&self) -> Daemon {
        Daemon::start(self.command("paplay").args(["--latency-msec=100", "tone.wav"]))
    }

    fn serve(&self, args: &[&str]) -> Server {
        let args = [&SIZE, args].concat();
        self.0.serve_with(&args, |command| {
            command.env("PULSE_SERVER", self.address()).env_remove("ALSA_CONFIG_PATH")
        })
    }
}

fn shows_the_tone(server: &Server, shown: bool) {
    wait_until("the picture follows the sound", || {
        let frame = server.frame();
        let [spectrum, level, ..] = *frame.centre() else { unreachable!() };
        if shown { spectrum > 0.9 && level > 0.2 } else { spectrum == 0.0 && level == 0.0 }
    });
}

#[test]
fn a_tone_changes_the_pixels_through_a_device_that_comes_and_goes() {
    for device in ["system", "pulse"] {
        let project = project();
        project.write("tone.wav", wav(60.0, MIDDLE_HERTZ));
        let pulse = Pulse(&project);
        let server = pulse.serve(&["--effect", "ears", "--audio", device]);
        for _ in 0..2 {
            wait_until("it says that it waits", || server.warns("waiting for this sound"));
            shows_the_tone(&server, false);
            let _daemon = pulse.start();
            let _player = pulse.play();
            shows_the_tone(&server, true);
            assert!(!server.warns("waiting for this sound"));
        }
        assert!(!server.log().contains("ALSA lib"));
    }
}

#[test]
fn a_suspended_source_is_not_left_with_one_connection_after_another() {
    let project = project();
    project.write("tone.wav", wav(60.0, MIDDLE_HERTZ));
    let pulse = Pulse(&project);
    let pactl = |line: &str| pulse.command("pactl").args(line.split(' ')).output().unwrap().stdout;
    let _daemon = pulse.start();
    let _player = pulse.play();
    let server = pulse.serve(&["--effect", "ears", "--audio", "system"]);
    shows_the_tone(&server, true);
    pactl("suspend-sink 0 1");
    wait_until("the first connection is closed", || !pactl("list short source-outputs").starts_with(b"0\t"));
    pactl("suspend-sink 0 0");
    shows_the_tone(&server, true);
}

#[test]
fn a_take_with_live_sound_replays_without_it() {
    let project = project();
    project.write("tone.wav", wav(60.0, MIDDLE_HERTZ));
    let pulse = Pulse(&project);
    let _daemon = pulse.start();
    let _player = pulse.play();
    let server = pulse.serve(&["--effect", "ears", "--audio", "system"]);
    shows_the_tone(&server, true);
    let take = server.post("/api/recording", "")["file"].as_str().unwrap().to_owned();
    shows_the_tone(&server, true);
    server.patch("/api/clock", json!({ "paused": true }));
    let (signals, live) = (server.get("/api/signals"), server.raw("picture"));
    server.delete("/api/recording");
    assert_eq!(server.get("/api/signals"), signals);
    assert_eq!(project.render_raw(&["--timeline", &take, "--time", "end", "--size", "65x4"]), live);
}

#[test]
fn a_stream_has_a_devices_sound_on_its_own_side() {
    for device in ["system", "pulse"] {
        let project = stream::project();
        let pulse = Pulse(&project);
        let _daemon = pulse.start();
        let mut server = pulse.serve(&["--effect", "a", "--audio", device, "--stream", "take.mkv"]);
        let _player = pulse.play();
        wait_until("it hears", || server.get("/api/signals")["audio"]["level"].as_f64() > Some(0.1));
        stream::let_run(&server, 90);
        server.stop();
        let tones = stream::tones(&project, "take.mkv");
        assert!(tones.windows(3).any(|run| run == [true; 3]), "{device}: {tones:?}");
    }
}

#[test]
fn a_file_plays_aloud_from_where_the_clock_is() {
    let project = project();
    project.write("tone.wav", wav(4.0, 440.0));
    let pulse = Pulse(&project);
    let _daemon = pulse.start();
    let server = pulse.serve(&["--effect", "glow", "--audio", "tone.wav", "--paused"]);
    let mut recorder =
        Daemon::start(pulse.command("parec").args(["--format=s16le", "--channels=1", "--latency-msec=20"]));
    let mut output = recorder.0.stdout.take().unwrap();
    let mut hears = |loud: bool| {
        let mut second = [0; 88_200];
        wait_until("the sound follows the clock", || {
            output.read_exact(&mut second).unwrap();
            let samples = second.as_chunks().0.iter().copied().map(i16::from_le_bytes);
            let peak = samples.map(i16::unsigned_abs).max().unwrap();
            if loud { (15_000..17_000).contains(&peak) } else { peak == 0 }
        });
    };
    hears(false);
    server.patch("/api/clock", json!({ "paused": false, "time": 1 }));
    hears(true);
    // So slowly that it stays in the silence at the file's start.
    server.patch("/api/clock", json!({ "time": 0, "speed": 0.001 }));
    hears(false);
}
