//! Stills, clips and translations as downloads from a running server.

use std::fs;
use std::io::Cursor;
use std::process::Command;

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
    let flags = [&["--paused", "--effect", "gauges"], flags].concat();
    let server = project.serve_with(&flags, |command| command.env("TMPDIR", project.beside("tmp")));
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
    wait_until("progress", || {
        let status = server.get(&path);
        assert_ne!(status["state"], "failed", "{status}");
        status["state"] == "drawing" && status["progress"].as_f64() > Some(0.0)
    });
    path
}

#[test]
fn a_still_is_the_live_picture_with_its_last_good_code() {
    let (project, server) = serve(&[]);
    server.patch("/api/params/gauges", json!({"green": 0.8}));
    server.patch("/api/clock", json!({"time": 40}));
    server.socket().point([0.6, 0.5], false);
    project.write("shaders/gauges.wgsl", "broken");
    server.wait_for_diagnostic();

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
    server.switch("counter");
    server.step(90);
    let live = server.frame();
    assert_eq!(still(&server, json!({"format": "png"})), live);
    let later = still(&server, json!({"format": "png", "time": 5000, "run_up": 0.5}));
    assert_close(later.centre(), &[30.0 / 255.0], 0.001);
    assert_eq!(server.frame(), live);
}

#[test]
fn a_clip_has_its_frames_and_the_sound_that_is_playing() {
    let studio = Project::new();
    studio.ffmpeg("-f lavfi -i sine=d=3 tone.wav");
    let (project, server) = serve(&["--audio", studio.path("tone.wav").to_str().unwrap()]);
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
    server.refuses("POST", "/api/renders", r#"{"format": "png"}"#, 409, "is under way");
    server.patch("/api/params/gauges", json!({"green": 1}));
    assert_eq!(server.frame().centre()[1], 1.0);

    assert_eq!(server.request("DELETE", &path, "").status, 204);
    assert_eq!((leftovers(&project), server.get("/api/renders")), (0, json!([])));
    server.refuses("GET", &format!("{path}/file"), "", 404, "there is no render");
    assert_eq!(still(&server, json!({"format": "exr"})).centre()[1], 1.0);
}

#[test]
fn a_server_that_is_killed_leaves_no_file_behind() {
    let (project, server) = serve(&[]);
    start_endless(&server);
    assert_eq!(leftovers(&project), 1);
    drop(server);
    wait_until("an empty folder", || leftovers(&project) == 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_worker_that_is_killed_leaves_no_file_behind() {
    let (project, server) = serve(&[]);
    let path = start_endless(&server);
    signal("KILL", server.child_pid());
    server.refuses("GET", &format!("{path}/file"), "", 409, "ended from outside");
    assert_eq!(leftovers(&project), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_worker_that_hangs_is_killed_when_it_is_cancelled() {
    let (project, server) = serve(&[]);
    let path = start_endless(&server);
    signal("STOP", server.child_pid());
    assert_eq!(server.request("DELETE", &path, "").status, 204);
    wait_until("an empty folder", || leftovers(&project) == 0);
}

#[test]
fn a_render_that_fails_says_why() {
    let (project, server) = serve(&[]);
    let looping = GAUGES.replace("return", "var n = 0.0; while u.time > 1 && n >= 0 { n += 1; } return n +");
    project.write("shaders/looping.wgsl", looping);
    eventually("the effect", || server.get("/api/params").get("looping").map(drop));
    let reply = download(&server, json!({"format": "png", "effect": "looping", "time": 2, "size": [2, 2]}));
    reply.assert_problem(409, "this loop did not end");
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
        server.refuses("POST", "/api/renders", request, 422, reason);
    }
    server.refuses("POST", "/api/renders", r#"{"format": "png", "effect": "none"}"#, 404, "no effect `none`");
    assert_eq!(server.get("/api/renders"), json!([]));
}

#[test]
fn a_translation_has_the_live_values_and_the_last_good_code() {
    let (project, server) = serve(&[]);
    server.patch("/api/params/gauges", json!({"green": 0.75}));
    stdout(project.run_line("translate gauges --to hlsl --size 64x48 --set green=0.75 -o ."));
    project.write("shaders/gauges.wgsl", "broken");
    server.wait_for_diagnostic();

    let archive = |effect: &str| {
        let reply = server.request("GET", &format!("/api/effects/{effect}/translation.zip?to=hlsl"), "");
        zip::ZipArchive::new(Cursor::new(reply.body)).unwrap()
    };
    let text = std::io::read_to_string(archive("gauges").by_name("gauges.hlsl").unwrap()).unwrap();
    assert_eq!(text, project.read("gauges.hlsl"));
    assert_eq!(archive("counter").len(), 2);
    server.refuses("GET", "/api/effects/gauges/translation.zip?to=spirv", "", 422, "`spirv`");
}
