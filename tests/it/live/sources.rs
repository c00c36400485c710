//! The keyboard, video files and the camera.

use super::*;

/// The space bar: held, pressed and toggled.
const KEYS: &str = "
/// @default(keyboard)
uniform sampler2D keys;
float row(int y) { return texelFetch(keys, ivec2(32, y), 0).r; }
void mainImage(out vec4 color, vec2 pixel) { color = vec4(row(0), row(1), row(2), 1); }";

const SCREEN: &str =
    "void mainImage(out vec4 color, vec2 pixel) { color = texelFetch(iChannel0, ivec2(0), 0); }";

/// Adds up the red of its film, step by step.
const SUM: &str = r#"
[images.film]
file = "clip.mp4"
[targets.total]
format = "rgba32float"
[[step]]
shader = "add.wgsl"
target = "total"
[[draw]]
shader = "show.wgsl"
"#;
const ADD: &str = "
@group(0) @binding(0) var film: texture_2d<f32>;
@group(0) @binding(1) var total: texture_2d<f32>;
@fragment fn main() -> @location(0) vec4f {
    return textureLoad(total, vec2(0), 0) + textureLoad(film, vec2(0), 0);
}";
const SHOW: &str = "
@group(0) @binding(0) var total: texture_2d<f32>;
@fragment fn main() -> @location(0) vec4f { return vec4f(textureLoad(total, vec2(0), 0).rgb, 1); }";

/// `clip.mp4` has 120 frames, 24 a second, each with its number as its red.
fn with_clip() -> Project {
    let project = Project::new();
    project.write("shaders/screen.glsl", SCREEN);
    project.ffmpeg(
        "-f lavfi -i color=s=16x16:r=24:d=5,format=gbrp,geq=r=N:g=0:b=0 -c:v libx264rgb -qp 0 -g 50 clip.mp4",
    );
    project
}

fn red(image: &Image) -> u32 {
    (image.centre()[0] * 255.0).round() as u32
}

#[test]
fn keys_are_held_pressed_and_toggled_and_they_replay() {
    let project = Project::new();
    project.write("shaders/keys.glsl", KEYS);
    let server = serve(&project, &["--effect", "keys", "--paused", "--record", "show.jsonl"]);
    let shows = |rows: [f32; 3]| assert_close(server.frame().centre(), &rows, 0.0);
    shows([0.0, 0.0, 0.0]);
    assert_eq!(server.get("/api/status")["reads_keys"], true);
    let mut socket = server.socket();
    let mut key = |down: bool| socket.tell(json!({ "type": "key", "code": 32, "down": down }));
    key(true);
    server.step(1);
    shows([1.0, 1.0, 1.0]);
    key(true);
    server.step(1);
    shows([1.0, 0.0, 1.0]);
    key(false);
    shows([0.0, 0.0, 1.0]);
    key(true);
    server.step(2);
    shows([1.0, 0.0, 0.0]);
    server.delete("/api/recording");
    assert_eq!(
        project.render(&["--timeline", "show.jsonl", "--time", "end", "--size", "65x4"]),
        server.frame()
    );
    drop(socket);
    wait_until("the key to go with its client", || red(&server.frame()) == 0);
    server.put("/api/params/keys/keys", json!("white"));
    assert_eq!(server.get("/api/status")["reads_keys"], false);
}

#[test]
fn a_render_shows_the_very_frame_of_a_video() {
    let project = with_clip();
    project.ffmpeg("-i clip.mp4 -c copy clip.mkv");
    std::fs::rename(project.path("clip.mkv"), project.path("-i it's %d.mkv")).unwrap();
    for (file, time, number) in
        [("clip.mp4", "0.041667", 1), ("clip.mp4", "9.99", 119), ("-i it's %d.mkv", "8.3", 79)]
    {
        let source = format!("iChannel0={file}");
        assert_eq!(
            red(&project.render(&["screen", "--set", &source, "--time", time])),
            number,
            "{file} at {time}"
        );
    }
}

#[test]
fn each_step_sees_its_own_frame_live_and_in_a_render() {
    let project = with_clip();
    project.write("shaders/sum/effect.toml", SUM);
    project.write("shaders/sum/add.wgsl", ADD).write("shaders/sum/show.wgsl", SHOW);
    let total = (1..=30).map(|step| step * 24 / 60).sum::<u32>();
    assert_eq!(red(&project.render(&["sum", "--time", "0.5"])), total);
    let server = serve(&project, &["--effect", "sum", "--paused"]);
    server.frame();
    server.step(30);
    assert_eq!(red(&server.frame()), total);
}

#[test]
fn a_video_follows_the_clock_and_a_bad_one_is_said() {
    let project = with_clip();
    let server = serve(&project, &["--effect", "screen", "--paused"]);
    let clip = std::fs::read(project.path("clip.mp4")).unwrap();
    let path = server.request("POST", "/api/assets?name=a.mp4", clip).json()["path"].clone();
    assert_eq!(path, "videos/a.mp4");
    server.put("/api/params/screen/iChannel0", path);
    for (time, number) in [(4.5, 108), (1.0, 24), (4.98, 119)] {
        server.patch("/api/clock", json!({ "time": time }));
        assert_eq!(red(&server.frame()), number);
    }
    server.patch("/api/clock", json!({ "paused": false }));
    wait_until("the second lap", || (10..100).contains(&red(&server.frame())));

    project.write("list.mp4", "ffconcat version 1.0\nfile clip.mp4\nduration 5\n");
    server.put("/api/params/screen/iChannel0", json!("list.mp4"));
    assert!(red(&server.frame()) > 0 && server.warns("it is not a video that plays"));
}

#[test]
fn without_ffmpeg_the_picture_runs_on() {
    let project = with_clip();
    let server = project.serve_with(&["--effect", "screen", "--camera"], |command| command.env("PATH", ""));
    server.put("/api/params/screen/iChannel0", json!("clip.mp4"));
    assert!(red(&server.frame()) == 0 && server.warns("`ffprobe` is not on the PATH"));
    wait_until("a warning", || server.warns("waiting for the camera: this needs ffmpeg"));
}

/// In place of ffmpeg: it lists one camera, and has the real one film a colour.
#[cfg(target_os = "linux")]
const CAMERA: &str = r#"#!/bin/sh
case "$*" in
*-sources*) echo "  /dev/lens [A test's lens]" ;;
*"-f v4l2 -i /dev/lens "*)
    touch "$0.opened"
    shift 8
    PATH=${PATH#*:} exec ffmpeg -v error -re -f lavfi -i color=0x400000:s=16x16,format=rgb24 "$@" ;;
esac
"#;

#[cfg(target_os = "linux")]
#[test]
fn the_camera_opens_only_when_its_owner_asks() {
    let project = Project::new();
    project.write("shaders/screen.glsl", SCREEN);
    project.write("config.toml", "[params.screen]\niChannel0 = 'camera'");
    let path = project.fake_ffmpeg(CAMERA);
    let run = |args: &[&str]| project.serve_with(args, |command| command.env("PATH", &path));

    let server = run(&["--effect", "screen"]);
    assert!(red(&server.frame()) == 0 && server.warns("none is open"));
    assert!(!project.path("bin/ffmpeg.opened").exists());
    drop(server);
    let server = run(&["--effect", "screen", "--camera"]);
    wait_until("its picture", || (60..68).contains(&red(&server.frame())));
    assert!(!server.warns("camera"));
    let listed = project.command().env("PATH", &path).arg("devices").output().unwrap();
    assert!(String::from_utf8_lossy(&listed.stdout).contains("A test's lens"));
}
