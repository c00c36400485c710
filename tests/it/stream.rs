//! `--stream`, to files and to an ffmpeg that listens on loopback.
#![cfg(target_os = "linux")]

use std::fs;
use std::net::{TcpListener, UdpSocket};

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::support::*;

const KEY: &str = "live_7731_Zq8xWvKp";

/// It moves, with one colour in its top left quarter and another elsewhere.
const QUARTER: &str = "
struct Params { resolution: vec2f, time: f32 }
@group(0) @binding(0) var<uniform> u: Params;
@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    if pixel.y > u.resolution.y - 2 { return vec4f(fract(u.time)); }
    return select(vec4f(0.1, 0.7, 0.3, 1), vec4f(0.8, 0.2, 0.4, 0), all(pixel.xy < u.resolution / 2));
}";

/// With `tone.wav`, which is 440 Hz on the left and silent on the right.
pub fn project() -> Project {
    let project = Project::new();
    project.write("shaders/a.wgsl", QUARTER);
    project.ffmpeg("-f lavfi -i aevalsrc=0.5*sin(880*PI*t)|0:d=30 tone.wav");
    project
}

fn serve(project: &Project, to: &str) -> Server {
    let flags = ["--effect", "a", "--canvas", "96x64", "--audio", "tone.wav", &format!("--stream={to}")];
    // In a group of its own, as in a terminal.
    project.serve_with(&flags, |command| command.process_group(0))
}

#[track_caller]
fn stream_when(server: &Server, what: &str, holds: impl Fn(&Json) -> bool) -> Json {
    eventually(what, || Some(server.get("/api/status")["stream"].clone()).filter(&holds))
}

/// Waits until it is live, and then until this many more frames have been made.
#[track_caller]
pub fn let_run(server: &Server, frames: u64) {
    let count = |stream: &Json| stream["frames"].as_u64().unwrap();
    let start = count(&stream_when(server, "it is live", |stream| stream["state"] == "live"));
    stream_when(server, "it goes on", |stream| count(stream) >= start + frames);
}

#[track_caller]
fn until_warned(server: &Server, message: &str, is_shown: bool) {
    wait_until(message, || server.warns(message) == is_shown);
    assert!(server.log().contains(message));
}

/// In tenths of a second, whether each has the tone on its left side alone.
pub fn tones(project: &Project, file: &str) -> Vec<bool> {
    let has_tone = |tenth: &[f32]| {
        let frames: &[[f32; 2]] = tenth.as_chunks().0;
        let rises = frames.windows(2).filter(|pair| pair[0][0] < 0.0 && pair[1][0] >= 0.0).count();
        let peak = |side: usize| frames.iter().map(|frame| frame[side].abs()).fold(0.0, f32::max);
        (42..=46).contains(&rises) && peak(0) > 0.4 && peak(1) < 0.02
    };
    project.sound(file, "").chunks_exact(2 * 4410).map(has_tone).collect()
}

/// Checks the picture and the sound, and gives the number of frames.
#[track_caller]
fn assert_plays(project: &Project, file: &str) -> u64 {
    let picture = Image::decode(&project.ffmpeg(&format!("-i {file} -frames:v 1 -c:v png -f image2pipe -")));
    assert_eq!([picture.width, picture.height], [96, 64]);
    assert_close(picture.at(24, 16), &[0.8, 0.2, 0.4], 0.02);
    assert_close(picture.at(72, 16), &[0.1, 0.7, 0.3], 0.02);
    assert_close(picture.at(24, 44), &[0.1, 0.7, 0.3], 0.02);
    let tones = tones(project, file);
    assert!(2 * tones.iter().filter(|has_tone| **has_tone).count() > tones.len(), "{file}: {tones:?}");
    let packets = project.ffmpeg(&format!("-i {file} -an -c copy -f framecrc -"));
    String::from_utf8_lossy(&packets).lines().filter(|line| !line.starts_with('#')).count() as u64
}

#[test]
fn a_file_has_every_frame_after_ctrl_c_and_is_never_overwritten() {
    let project = project();
    for ending in ["mkv", "mp4", "MOV", "ts", "flv"] {
        let name = format!("-y pipe:1 'é' %d.{ending}");
        let mut server = serve(&project, &name);
        let_run(&server, 45);
        signal("INT", format!("-{}", server.pid()));
        assert!(server.exit().success());
        fs::copy(project.path(&name), project.path("copy")).unwrap();
        let frames = assert_plays(&project, "copy");
        assert!(server.log().contains(&format!("dropped 0 of {frames} frames")), "{name} has {frames}");

        assert_fails(&project.run(&["--listen=0", &format!("--stream={name}")]), 1, "overwrites nothing");
        assert!(fs::read(project.path(&name)).unwrap() == fs::read(project.path("copy")).unwrap());
    }
}

#[test]
fn ctrl_c_waits_for_an_encoder_that_is_slow_to_finish() {
    let project = project();
    let mut server = serve(&project, "take.mkv");
    let_run(&server, 1);
    let encoder = server.child_pid();
    signal("STOP", encoder);
    let_run(&server, 120);
    signal("INT", server.pid());
    // Longer than the engine is given to close.
    std::thread::sleep(std::time::Duration::from_secs(11));
    signal("CONT", encoder);
    assert!(server.exit().success());
    assert!(server.log().contains(&format!("dropped 0 of {} frames", assert_plays(&project, "take.mkv"))));
}

#[test]
fn a_file_plays_though_both_programs_were_killed() {
    let project = project();
    for name in ["take.mkv", "take.mp4"] {
        let server = serve(&project, name);
        let_run(&server, 180);
        signal("KILL", server.child_pid());
        stream_when(&server, "it has ended", |stream| stream["state"] == "ended");
        until_warned(&server, "the stream has ended: ffmpeg ended (signal: 9", true);
        drop(server);
        assert!(assert_plays(&project, name) >= 60);
    }
}

#[test]
fn a_file_that_is_not_whole_fails_the_run() {
    // The disk fills as the file is finished, or while the show goes on.
    for (reads, state) in [("cat", "live"), ("head -c 1", "ended")] {
        let project = Project::new();
        project.write("shaders/a.wgsl", QUARTER);
        let script =
            format!("#!/bin/sh\necho progress=continue\n{reads} > /dev/null\necho 'No space left' >&2");
        let flags = ["--effect", "a", "--canvas", "96x64", "--stream", "take.mkv"];
        let mut server =
            project.serve_with(&flags, |command| command.env("PATH", project.fake_ffmpeg(&script)));
        stream_when(&server, state, |stream| stream["state"] == state);
        signal("INT", server.pid());
        assert_eq!(server.exit().code(), Some(1));
        let log = server.log();
        assert!(
            log.lines().any(|line| line.contains("cannot finish") && line.contains("No space left")),
            "{log}"
        );
    }
}

#[test]
fn the_sound_stops_with_the_clock() {
    let project = project();
    let mut server = serve(&project, "take.mkv");
    let_run(&server, 45);
    server.patch("/api/clock", json!({ "paused": true }));
    let_run(&server, 45);
    server.stop();
    let tones = tones(&project, "take.mkv");
    assert!(tones.contains(&true) && tones.ends_with(&[false; 5]), "{tones:?}");
}

/// `listen` is ffmpeg's input.
fn a_receiver_comes_and_goes(url: &str, listen: &str) {
    let project = project();
    let server = serve(&project, url);
    for _ in 0..2 {
        stream_when(&server, "it is down", |stream| stream["state"] == "down");
        until_warned(&server, "waiting for the stream's receiver", true);
        assert_close(server.frame().at(0, 0), &[0.8, 0.2, 0.4], 0.01);
        let mut receiver = Command::new("timeout");
        receiver.args([&PATIENCE.as_secs().to_string(), "ffmpeg", "-y", "-analyzeduration", "500000"]);
        receiver.args(listen.split(' ')).args(["-t", "3", "-c", "copy", "received.mkv"]);
        let mut receiver = receiver.current_dir(project.root()).stderr(Stdio::null()).spawn().unwrap();
        until_warned(&server, "waiting for the stream's receiver", false);
        assert!(receiver.wait().unwrap().success());
        assert!(assert_plays(&project, "received.mkv") >= 30);
    }
    let status = server.get("/api/status");
    assert!(url.starts_with(status["stream"]["to"].as_str().unwrap()) && status["stream"]["dropped"] != 0);
    let told = format!("{status} {} {}", server.get("/api/diagnostics"), server.log());
    assert!(!told.contains("Zq8x"), "{told}");
    assert!(told.contains(&format!("{}: warning: waiting", status["stream"]["to"].as_str().unwrap())));
}

#[test]
fn rtmp_reaches_a_receiver_whenever_there_is_one() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let url = format!("rtmp://{address}/app/{KEY}");
    a_receiver_comes_and_goes(&url, &format!("-listen 1 -i {url}"));
}

#[test]
fn srt_reaches_a_receiver_whenever_there_is_one() {
    let address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let url = format!("srt://{address}?passphrase={KEY}");
    a_receiver_comes_and_goes(&url, &format!("-i {url}&mode=listener"));
}

#[test]
fn a_stream_that_is_held_up_drops_frames_while_the_picture_goes_on() {
    let project = project();
    let address = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut server = serve(&project, &format!("srt://{address}?mode=listener"));
    wait_until("it says that it waits", || server.log().contains("waiting for the stream to open"));
    let line = format!("-i srt://{address} -c copy -f null -");
    let mut receiver = Daemon::start(Command::new("ffmpeg").args(line.split(' ')));
    let_run(&server, 120);

    let (encoder, before) = (server.child_pid(), server.get("/api/status"));
    signal("STOP", encoder);
    let stream = stream_when(&server, "it is slow", |stream| stream["state"] == "slow");
    let drawn = server.get("/api/status")["drawn"].as_u64();
    wait_until("frames are drawn", || server.get("/api/status")["drawn"].as_u64() > drawn);
    signal("CONT", encoder);
    assert!(stream["dropped"].as_u64() > before["stream"]["dropped"].as_u64());
    until_warned(&server, "the stream drops frames", true);
    until_warned(&server, "the stream drops frames", false);

    signal("STOP", encoder);
    until_warned(&server, "it has stopped reading", true);
    assert!(!fs::exists(format!("/proc/{encoder}")).unwrap());
    receiver.0.kill().and_then(|()| receiver.0.wait()).unwrap();
    // Or the next ffmpeg would be left listening.
    server.stop();
}

#[test]
fn what_cannot_be_streamed_is_refused_and_leaves_no_file() {
    let project = Project::new();
    for (flags, message) in [
        ("--stream take.avi", "a file that ends in .mkv"),
        ("--stream rtmp:/127.0.0.1/app/KEY", "a URL that begins with rtmp://"),
        ("--stream srt://127.0.0.1?streamid=KEY", "srt://HOST:PORT"),
        ("--stream take.mkv --canvas 5000x100", "at most 4096"),
        ("--stream take.mkv --bitrate 6", "kilobits"),
        ("--stream take.mkv --effect nothing", "nothing"),
    ] {
        let output = project.run_line(&format!("--listen=0 {}", flags.replace("KEY", KEY)));
        assert_fails(&output, 1, message);
        assert!(!stderr(&output).contains(KEY) && !project.path("take.mkv").exists());
    }
    let output =
        project.command().args(["--listen=0", "--stream=take.mkv"]).env("PATH", "").output().unwrap();
    assert_fails(&output, 1, "a stream needs ffmpeg");
}
