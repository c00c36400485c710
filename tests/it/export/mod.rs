//! `cutwater render` to stills, numbered frames and video.

mod alpha;
mod samples;
mod supersample;
mod tiles;

use std::fs;
use std::process::Command;

use crate::support::*;

/// Four flat quarters in colours that a wrong matrix or range would shift.
const QUARTERS: &str = "
@group(0) @binding(0) var<uniform> resolution: vec2f;
@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var colours = array(vec3f(0.9, 0.1, 0.1), vec3f(0.1, 0.8, 0.2), vec3f(0.0), vec3f(0.3, 0.5, 1.0));
    let half = vec2u(2.0 * pixel.xy / resolution);
    return vec4f(colours[half.x + 2u * half.y], 1.0);
}";

const GLOW: &str = "
struct Params {
    time: f32,
    /// @range(0, 1) @default(0)
    green: f32,
    /// @range(0, 1) @default(0)
    blue: f32,
}
@group(0) @binding(0) var<uniform> u: Params;
@fragment fn main() -> @location(0) vec4f { return vec4f(u.time / 4.0, u.green, u.blue, 1.0); }";

/// The option of ffmpeg that keeps the left side of a sound.
const LEFT: &str = "-af pan=1c|c0=c0";

fn project() -> Project {
    Project::new().write("shaders/quarters.wgsl", QUARTERS).write("shaders/glow.wgsl", GLOW).clone()
}

fn command(project: &Project, line: &str) -> Command {
    let mut command = project.command();
    let size = (!line.contains("--size")).then_some("--size=16x16");
    command.arg("render").args(line.split(' ')).args(size);
    command
}

#[track_caller]
fn render(project: &Project, line: &str) {
    let output = command(project, line).output().unwrap();
    assert!(output.status.success(), "{line}: {}", stderr(&output));
}

fn names(project: &Project, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// A video's frames as a player shows them, by its own colour tags.
fn frames_of(project: &Project, video: &str) -> Vec<Image> {
    let folder = format!("{video}.frames");
    fs::create_dir(project.path(&folder)).unwrap();
    // ffmpeg's own decoder drops the alpha.
    let decoder = if video.ends_with(".webm") { "-c:v libvpx-vp9" } else { "" };
    let exactly = "-vsync 0 -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgba";
    project.ffmpeg(&format!("{decoder} -i ./{video} {exactly} ./{folder}/%03d.png"));
    names(project, &folder).iter().map(|name| project.image(format!("{folder}/{name}"))).collect()
}

#[test]
fn every_format_has_the_size_and_colours_of_the_png() {
    let project = project();
    for size in ["64x48", "63x47"] {
        let png = project.render(&["quarters", "--size", size]);
        assert_close(png.at(8, 8), &[0.9, 0.1, 0.1, 1.0], 0.003);
        for (format, frames) in [("exr", 1), ("jpg", 1), ("mp4", 4), ("webm", 4), ("mov", 4), ("gif", 4)] {
            let file = format!("-é:{size}.{format}").replace(if cfg!(windows) { ":" } else { "/" }, "");
            render(&project, &format!("quarters --size {size} --frames 0..{frames} --output={file}"));
            let pictures = if frames == 1 { vec![project.image(&file)] } else { frames_of(&project, &file) };
            assert_eq!(pictures.len(), frames, "{file}");
            for picture in pictures {
                assert_eq!((picture.width, picture.height), (png.width, png.height), "{file}");
                for (x, y) in [(8, 8), (56, 8), (8, 40), (56, 40)] {
                    // Eight-bit YUV rounds by up to two levels. A wrong matrix is off by twenty.
                    assert_close(picture.at(x, y), &png.at(x, y)[..3], 3.01 * BYTE);
                }
            }
        }
    }
}

#[test]
fn a_video_can_be_one_pixel() {
    let project = project();
    for file in ["dot.mp4", "dot.webm", "dot.mov", "dot.gif"] {
        render(&project, &format!("glow --size 1x1 --frames 0..1 --set green=1 -o {file}"));
        assert_close(frames_of(&project, file)[0].centre(), &[0.0, 1.0, 0.0], 0.02);
    }
}

#[test]
fn a_video_is_the_same_each_time_and_in_order() {
    let project = project();
    for format in ["mp4", "webm", "mov", "gif"] {
        let [first, second] = ["first", "second"].map(|name| format!("{name}.{format}"));
        for file in [&first, &second] {
            render(&project, &format!("glow --fps 4 --frames 2..10 -o {file}"));
        }
        assert!(
            fs::read(project.path(&first)).unwrap() == fs::read(project.path(second)).unwrap(),
            "{format}"
        );
        let reds: Vec<_> = frames_of(&project, &first).iter().map(|frame| frame.centre()[0]).collect();
        assert_close(&reds, &(2..10).map(|frame| frame as f32 / 16.0).collect::<Vec<_>>(), 0.02);
    }
}

#[test]
fn a_range_gives_the_frames_of_the_whole_run() {
    let project = project();
    project.write(
        "pour.json",
        r#"[{"at": 0.07, "path": "gravity", "value": [6, 0], "over": 0.3, "ease": "smooth"}]"#,
    );
    let flags = "liquid --size 48x32 --set count=200 --fps 25 --timeline pour.json";
    render(&project, &format!("{flags} --frames 0..12 -o whole/%03d.png"));
    render(&project, &format!("{flags} --frames 9..12 -o part/###.png"));
    assert_eq!(names(&project, "part"), ["009.png", "010.png", "011.png"]);
    for name in names(&project, "part") {
        assert_eq!(project.image(format!("part/{name}")), project.image(format!("whole/{name}")));
    }
    assert_ne!(project.image("whole/000.png"), project.image("whole/011.png"));
}

#[test]
fn a_timeline_makes_each_update_at_its_moment_and_sets_the_length() {
    let project = project();
    let timeline = json!([
        { "at": 2, "method": "DELETE", "path": "glow/green" },
        { "at": 0, "value": { "blue": 0.2 } },
        { "at": 0.25, "method": "PUT", "path": "/glow/green", "value": 1, "over": 1 },
        { "at": 2, "preset": "sky", "over": 1 },
    ]);
    project.write("timeline.json", timeline.to_string()).write_preset("glow/sky", json!({"blue": 1}));
    render(&project, "glow --fps 2 --timeline timeline.json -o out/%d.png");
    let expected = [[0.0, 0.2], [0.25, 0.2], [0.75, 0.2], [1.0, 0.2], [0.0, 0.2], [0.0, 0.6], [0.0, 1.0]];
    assert_eq!(names(&project, "out").len(), expected.len());
    for (frame, [green, blue]) in expected.into_iter().enumerate() {
        assert_close(
            project.image(format!("out/{frame}.png")).centre(),
            &[frame as f32 / 8.0, green, blue],
            0.003,
        );
    }
    assert_eq!(
        project.render(&["glow", "--size", "16x16", "--timeline", "timeline.json", "--time", "1"]),
        project.image("out/2.png")
    );
    assert_eq!(names(&project, "presets/glow"), ["sky.json"]);
}

#[test]
fn a_mistake_in_a_timeline_is_found_before_any_frame_is_drawn() {
    let project = project();
    for (timeline, message) in [
        (r#"{"at": 0}"#, "timeline.json:1:1: error: invalid type: map, expected a sequence"),
        ("[\n{\"at\": 1, \"vaule\": 1}]", "timeline.json:2:17: error: unknown field `vaule`"),
        (r#"[{"at": 1, "path": "green"}]"#, "entry 1 (at 1 s): expected a `value` or a `preset`"),
        (r#"[{"at": -1, "value": {}}]"#, "before 0"),
        (r#"[{"at": 0, "value": {}}, {"at": 1, "path": "gren", "value": 1}]"#, "entry 2 (at 1 s): "),
        (r#"[{"at": 1, "preset": "none"}]"#, "has no preset `none`"),
    ] {
        project.write("timeline.json", timeline);
        assert_fails(
            &command(&project, "glow --timeline timeline.json -o out/%d.png").output().unwrap(),
            1,
            message,
        );
        assert!(!project.path("out").exists());
    }
}

#[test]
fn missing_ffmpeg_says_so_and_keeps_the_old_video() {
    let project = project();
    project.write("out/film.mp4", "good");
    let output =
        command(&project, "glow --frames 0..2 -o out/film.mp4").env("PATH", project.root()).output().unwrap();
    assert_fails(&output, 1, "video needs ffmpeg");
    assert_untouched(&project, "film.mp4");
}

#[track_caller]
fn assert_untouched(project: &Project, name: &str) {
    assert_eq!(names(project, "out"), [name]);
    assert_eq!(fs::read(project.path("out").join(name)).unwrap(), b"good");
}

/// A limit on the size of files stands in for a full disk: writes fail part of the way through.
#[test]
#[cfg(target_os = "linux")]
fn a_write_that_fails_keeps_the_old_file() {
    for (name, frames) in
        [("still.exr", "0..1"), ("film.mp4", "0..200"), ("film.webm", "0..200"), ("film.gif", "0..200")]
    {
        let project = project();
        project.write(format!("out/{name}"), "good");
        let mut shell = project.program("sh");
        shell.env("MESA_SHADER_CACHE_DISABLE", "true");
        let line = format!(
            "trap '' XFSZ; ulimit -f 2; exec \"$0\" render glow --size 32x32 --frames {frames} -o out/{name}"
        );
        let output = shell.args(["-c", &line, env!("CARGO_BIN_EXE_cutwater")]).output().unwrap();
        assert_fails(&output, 1, &format!("cannot write `out/{name}`"));
        assert_untouched(&project, name);
    }
}

#[test]
#[cfg(unix)]
fn ctrl_c_keeps_the_old_video() {
    let project = project();
    project.write("out/film.mp4", "good");
    let child = command(&project, "glow --frames 0..4000000000 -o out/film.mp4")
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let is_encoding = || {
        names(&project, "out").into_iter().find(|name| project.path("out").join(name).join("video").exists())
    };
    eventually("ffmpeg has begun", is_encoding);
    signal("INT", child.id());
    assert_fails(&child.wait_with_output().unwrap(), 130, "interrupted");
    assert_untouched(&project, "film.mp4");
}
