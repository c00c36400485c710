//! A 1080p video's export, sharp and with motion blur, beside drawing alone and ffmpeg alone.
//! Target: within 1.2x of the slower of the two.
//!
//! `cargo bench --bench export [-- FRAMES]`. It needs ffmpeg, a POSIX shell, and 8 MB of disk a frame.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const TARGET: f64 = 1.2;
const ROUNDS: usize = 3;

/// Moving detail all over the picture, at a cost that `layers` sets. With no layers it is grain, which is cheap to
/// draw and dear to encode: on a software driver that comes nearest to a GPU that leaves the cores to ffmpeg.
const SHADER: &str = "
struct Params { time: f32, resolution: vec2f, layers: u32 }
@group(0) @binding(0) var<uniform> u: Params;
@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    if u.layers == 0u {
        let grain = (u32(pixel.x * pixel.y + u.time * 6e4) * 2654435761u) >> 28u;
        return vec4f(pixel.xy / u.resolution, 0.5, 1.0) + f32(grain) / 255.0;
    }
    var point = 12.0 * pixel.xy / u.resolution.y;
    for (var layer = 0u; layer < min(u.layers, 256u); layer++) {
        point += sin(point.yx * 1.7 + u.time + f32(layer)) / f32(layer + 1u);
    }
    return vec4f(0.5 + 0.5 * sin(vec3f(point, point.x + point.y)), 1.0);
}";

/// Stands in for ffmpeg, to learn what it is asked and fed.
const RECORDER: &str =
    "#!/bin/sh\necho \"$@\" > \"$RECORDING/arguments\"\ncat > \"$RECORDING/frames\"\n: > video\n";

fn seconds(command: &mut Command) -> f64 {
    let start = Instant::now();
    let output = command.stdin(Stdio::null()).output().expect("the program starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    start.elapsed().as_secs_f64()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

struct Job<'a> {
    folder: &'a Path,
    frames: u32,
    layers: u32,
    /// Of motion blur.
    samples: u32,
    file: &'a str,
}

impl Job<'_> {
    fn cutwater(&self, command: &str) -> Command {
        let mut cutwater = Command::new(env!("CARGO_BIN_EXE_cutwater"));
        let flags =
            format!("swirl.wgsl --size 1920x1080 --frames 0..{} --set layers={}", self.frames, self.layers);
        cutwater.current_dir(self.folder).args(command.split(' ')).args(flags.split(' '));
        cutwater
    }

    fn export(&self) -> Command {
        self.cutwater(&format!("render -o {} --motion-blur {}", self.file, self.samples))
    }

    /// Every sample, without averaging, read-back or start-up.
    fn drawing(&self) -> f64 {
        let output = self.cutwater("profile --json").output().expect("cutwater starts");
        let figures: serde_json::Value =
            serde_json::from_slice(&output.stdout).expect("the figures are JSON");
        figures["frame_ms"].as_f64().expect("a frame's time") * f64::from(self.frames * self.samples) / 1e3
    }

    /// The same frames with the same settings, from a file in place of the pipe.
    fn ffmpeg(&self) -> Command {
        let path = format!("{}:{}", self.folder.display(), std::env::var("PATH").unwrap_or_default());
        seconds(self.export().env("PATH", path).env("RECORDING", self.folder));
        let arguments = fs::read_to_string(self.folder.join("arguments")).expect("the recorder ran");
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg
            .current_dir(self.folder)
            .arg("-y")
            .args(arguments.replace("-i - ", "-i frames ").split_whitespace());
        ffmpeg
    }
}

fn main() {
    let frames = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(60);
    let folder = tempfile::tempdir().expect("a temporary folder");
    fs::write(folder.path().join("swirl.wgsl"), SHADER).expect("the shader is written");
    fs::write(folder.path().join("ffmpeg"), RECORDER).expect("the recorder is written");
    seconds(Command::new("chmod").arg("+x").arg(folder.path().join("ffmpeg")));

    println!(
        "{frames} frames at 1920x1080, in seconds; medians of {ROUNDS} interleaved rounds; target {TARGET}x\n"
    );
    println!(
        "| Shader | File | Samples | Drawing alone | ffmpeg alone | Export | Of the slower | Of their sum |\n|---|---|---|---|---|---|---|---|"
    );
    for (shader, layers, file, samples) in [
        ("grain", 0, "out.mp4", 1),
        ("light", 2, "out.mp4", 1),
        ("light", 2, "out.webm", 1),
        ("light", 2, "out.mov", 1),
        ("heavy", 40, "out.mp4", 1),
        ("light", 2, "out.mp4", 8),
        ("heavy", 40, "out.mp4", 8),
    ] {
        let job = Job { folder: folder.path(), frames, layers, samples, file };
        let mut ffmpeg = job.ffmpeg();
        let round = |_| [job.drawing(), seconds(&mut ffmpeg), seconds(&mut job.export())];
        let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
        let [drawing, ffmpeg, export] =
            [0, 1, 2].map(|kind| median(rounds.iter().map(|round| round[kind]).collect()));
        let (of_slower, of_sum) = (export / drawing.max(ffmpeg), export / (drawing + ffmpeg));
        let verdict = if of_slower <= TARGET { "" } else { " (missed)" };
        println!(
            "| {shader} | {file} | {samples} | {drawing:.2} | {ffmpeg:.2} | {export:.2} | {of_slower:.2}x{verdict} | {of_sum:.2}x |"
        );
    }
}
