//! Stills, clips and translations as downloads from a running server.

use std::fs;
use std::io::Cursor;
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::support::*;

/// Red is the time, green a parameter, blue the pointer, and alpha falls from left to right.
const GAUGES: &str = "
struct Params { time: f32, resolution: vec2f, mouse: vec4f,
    /// @range(0, 1) @default(0.2)
    green: f32 }
@group(0) @binding(0) var<uniform> u: Params;
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(u.time / 100, u.green, u.mouse.x / u.resolution.x, 1 - uv.x);
}";

/// Adds 1/255 to red in each step.
const COUNTER: &str = "
@group(0) @binding(0) var sum: texture_2d<f32>;
@fragment fn add() -> @location(0) vec4f { return textureLoad(sum, vec2i(), 0) + 1; }
@fragment fn show() -> @location(0) vec4f { return textureLoad(sum, vec2i(), 0) / 255; }";
const COUNTER_MANIFEST: &str = "
targets.sum.size = [1, 1]
step = [{ shader = 'counter.wgsl', entry = 'add', target = 'sum' }]
draw = [{ shader = 'counter.wgsl', entry = 'show' }]";

/// Takes far longer than any test.
const ENDLESS: &str = r#"{"format": "webm", "seconds": 600, "size": [640, 320], "motion_blur": 32}"#;

/// With a temporary folder of its own.
fn serve(flags: &[&str]) -> (Project, Server) {
    let project = Project::new();
    project.write("shaders/gauges.wgsl", GAUGES);
    project
        .write("shaders/counter/counter.wgsl", COUNTER)
        .write("shaders/counter/effect.toml", COUNTER_MANIFEST);
    fs::create_dir(project.beside("tmp")).unwrap();
    let mut command = project.command();
    command.env("TMPDIR", project.beside("tmp")).env("ALSA_CONFIG_PATH", "none");
    command.args([
        "--headless",
        "--paused",
        "--listen",
        "127.0.0.1:0",
        "--size",
        "64x48",
        "--effect",
        "gauges",
    ]);
    let server = Server::start(&project, command.args(flags));
    (project, server)
}

fn leftovers(project: &Project) -> usize {
    fs::read_dir(project.beside("tmp")).unwrap().count()
}

#[track_caller]
fn download(server: &Server, request: Json) -> Reply {
    let id = &server.post("/api/renders", request)["id"];
    server.request("GET", &format!("/api/renders/{id}/file"), "")
}

#[track_caller]
fn still(server: &Server, request: Json) -> Image {
    let reply = download(server, request);
    assert_eq!(reply.status, 200, "{}", reply.text());
    Image::decode(&reply.body)
}

/// Starts a render, and waits until it has drawn something.
fn start_endless(server: &Server) -> String {
    let path = format!("/api/renders/{}", server.post("/api/renders", ENDLESS)["id"]);
    eventually("progress", || {
        let status = server.get(&path);
        assert_ne!(status["state"], "failed", "{status}");
        (status["state"] == "drawing" && status["progress"].as_f64() > Some(0.0)).then_some(())
    });
    path
}

#[test]
fn a_still_is_the_live_picture_with_its_last_good_code() {
    let (project, server) = serve(&[]);
    server.patch("/api/params/gauges", json!({"green": 0.8}));
    server.patch("/api/clock", json!({"time": 40}));
    let mut socket = server.socket();
    socket.send(json!({"type": "pointer", "position": [0.6, 0.5], "down": false}));
    eventually("the pointer", || (server.frame().centre()[2] > 0.5).then_some(()));
    project.write("shaders/gauges.wgsl", "broken");
    eventually("the mistake", || server.get("/api/diagnostics").get(0).map(drop));

    assert_eq!(still(&server, json!({"format": "png"})), server.frame());
    let large = still(
        &server,
        json!({"format": "png", "size": [200, 20], "time": 80, "alpha": true, "supersample": 2}),
    );
    assert_eq!([large.width, large.height], [200, 20]);
    assert_close(large.at(50, 10), &[0.8, 0.8, 0.6, 0.75], 0.01);
    assert_eq!((server.get("/api/clock")["time"].as_f64(), leftovers(&project)), (Some(40.0), 0));
}

#[test]
fn a_simulation_gets_its_run_up_and_the_live_one_is_left_alone() {
    let (_project, server) = serve(&[]);
    server.put("/api/active", json!({"effect": "counter"}));
    server.step(90);
    let live = server.frame();
    assert_eq!(still(&server, json!({"format": "png"})), live);
    let later = still(&server, json!({"format": "png", "time": 5000, "run_up": 0.5}));
    assert_close(later.centre(), &[30.0 / 255.0], 0.001);
    assert_eq!(server.frame(), live);
}

#[test]
fn a_clip_has_its_frames_and_the_sound_that_is_playing() {
    let tone = tempfile::Builder::new().suffix(".wav").tempfile().unwrap();
    let mut ffmpeg = Command::new("ffmpeg");
    assert!(
        ffmpeg
            .args(["-v", "error", "-y", "-f", "lavfi", "-i", "sine=d=3"])
            .arg(tone.path())
            .status()
            .unwrap()
            .success()
    );
    let (project, server) = serve(&["--audio", tone.path().to_str().unwrap()]);
    let request =
        json!({"format": "mov", "time": 1, "seconds": 0.5, "fps": 24, "alpha": true, "motion_blur": 2});
    let reply = download(&server, request);
    assert!(reply.header("content-disposition").ends_with("gauges%2D64x48%2Emov"), "{}", reply.text());
    project.write("clip.mov", &reply.body);

    let mut ffprobe = Command::new("ffprobe");
    ffprobe.args(["-v", "error", "-of", "json", "-show_streams"]).arg(project.path("clip.mov"));
    let found: Json = serde_json::from_slice(&ffprobe.output().unwrap().stdout).unwrap();
    let [video, sound] = [0, 1].map(|index| &found["streams"][index]);
    assert!(video["nb_frames"] == "12" && video["pix_fmt"].as_str().unwrap().starts_with("yuva"), "{video}");
    assert_eq!(sound["duration"], "0.500000");
    assert_eq!(leftovers(&project), 0);
}

#[test]
fn one_is_drawn_at_a_time_beside_the_live_picture_until_it_is_cancelled() {
    let (project, server) = serve(&[]);
    let path = start_endless(&server);
    assert_eq!(server.request("POST", "/api/renders", r#"{"format": "png"}"#).status, 409);
    server.patch("/api/params/gauges", json!({"green": 1}));
    assert_eq!(server.frame().centre()[1], 1.0);

    assert_eq!(server.request("DELETE", &path, "").status, 204);
    assert_eq!((leftovers(&project), server.get("/api/renders")), (0, json!([])));
    assert_eq!(server.request("GET", &format!("{path}/file"), "").status, 404);
    assert_eq!(still(&server, json!({"format": "exr"})).centre()[1], 1.0);
}

#[test]
fn a_server_that_is_killed_leaves_no_file_behind() {
    let (project, server) = serve(&[]);
    start_endless(&server);
    assert_eq!(leftovers(&project), 1);
    drop(server);
    eventually("an empty folder", || (leftovers(&project) == 0).then_some(()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_worker_that_is_killed_leaves_no_file_behind() {
    let (project, server) = serve(&[]);
    let path = start_endless(&server);
    signal("KILL", server.child_pid());
    let reply = server.request("GET", &format!("{path}/file"), "");
    assert!(reply.status == 409 && reply.text().contains("ended from outside"), "{}", reply.text());
    assert_eq!(leftovers(&project), 0);
}

#[test]
fn a_render_that_fails_says_why() {
    let (project, server) = serve(&[]);
    let looping = GAUGES.replace("return", "var n = 0.0; while u.time > 1 && n >= 0 { n += 1; } return n +");
    project.write("shaders/looping.wgsl", looping);
    eventually("the effect", || server.get("/api/params").get("looping").map(drop));
    let reply = download(&server, json!({"format": "png", "effect": "looping", "time": 2, "size": [2, 2]}));
    assert!(reply.status == 409 && reply.text().contains("this loop did not end"), "{}", reply.text());
    assert_eq!((&server.get("/api/renders")[0]["state"], leftovers(&project)), (&json!("failed"), 0));
}

#[test]
fn what_is_past_a_limit_is_refused_at_once() {
    let (_project, server) = serve(&[]);
    for (request, reason) in [
        (json!({"format": "bmp"}), "unknown variant"),
        (json!({"format": "png", "size": [8193, 1]}), "from 1 to 8192"),
        (json!({"format": "png", "size": [8000, 1], "supersample": 3}), "by 2 at most"),
        (json!({"format": "png", "seconds": 1}), "a still takes neither"),
        (json!({"format": "png", "motion_blur": 0}), "`motion_blur` must be from 1"),
        (json!({"format": "png", "run_up": 601}), "`run_up` must be from 0 to 600"),
        (json!({"format": "png", "time": -1}), "`time` must be from 0"),
        (json!({"format": "jpg", "alpha": true}), "cannot hold alpha"),
        (json!({"format": "mp4"}), "needs its length"),
        (json!({"format": "mp4", "seconds": 601}), "`seconds` must be from 0 to 600"),
        (json!({"format": "mp4", "seconds": 1, "seamless": 2}), "`seamless` must be from 0 to 1"),
        (json!({"format": "mp4", "seconds": 1, "fps": 121}), "`fps` must be from 1 to 120"),
        (json!({"format": "mp4", "seconds": 17, "size": [3840, 2160]}), "may last 16 s"),
    ] {
        let reply = server.request("POST", "/api/renders", request.to_string());
        assert!(reply.status == 422 && reply.text().contains(reason), "{request}: {}", reply.text());
    }
    assert_eq!(server.request("POST", "/api/renders", r#"{"format": "png", "effect": "none"}"#).status, 404);
    assert_eq!(server.get("/api/renders"), json!([]));
}

#[test]
fn visitors_get_neither_renders_nor_translations() {
    let (_project, server) = serve(&["--controls-only"]);
    assert_eq!(server.request("POST", "/api/renders", r#"{"format": "png"}"#).status, 403);
    assert_eq!(server.request("GET", "/api/effects/gauges/translation.zip?to=glsl", "").status, 403);
}

#[test]
fn a_translation_has_the_live_values_and_the_last_good_code() {
    let (project, server) = serve(&[]);
    server.patch("/api/params/gauges", json!({"green": 0.75}));
    let on_disk = project.run(&[
        "translate",
        "gauges",
        "--to",
        "hlsl",
        "--size",
        "64x48",
        "--set",
        "green=0.75",
        "-o",
        ".",
    ]);
    assert!(on_disk.status.success());
    project.write("shaders/gauges.wgsl", "broken");
    eventually("the mistake", || server.get("/api/diagnostics").get(0).map(drop));

    let archive = |effect: &str| {
        let reply = server.request("GET", &format!("/api/effects/{effect}/translation.zip?to=hlsl"), "");
        zip::ZipArchive::new(Cursor::new(reply.body)).unwrap()
    };
    let text = std::io::read_to_string(archive("gauges").by_name("gauges.hlsl").unwrap()).unwrap();
    assert_eq!(text, fs::read_to_string(project.path("gauges.hlsl")).unwrap());
    assert_eq!(archive("counter").len(), 2);
    assert_eq!(server.request("GET", "/api/effects/gauges/translation.zip?to=spirv", "").status, 422);
}
