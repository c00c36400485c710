//! From the launch to the first frame of a lone shader, beside a program that only opens a wgpu device and draws
//! it. That program is this one, started again with `BARE` set. Runs are interleaved, with driver caches off.

#[path = "harness/bare.rs"]
mod bare;
#[allow(dead_code, unused_imports)]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::process::{Command, ExitCode};
use std::time::Instant;

use support::{Project, Server};

const RUNS: usize = 21;
const TARGET: f64 = 1.5;
const SIZE: [u32; 2] = [1280, 720];

const SHADER: &str = "
@fragment fn rings(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(0.5 + 0.5 * cos(length(pixel.xy) / 20 + vec3f(0, 2, 4)), 1);
}";

fn uncached(command: &mut Command) -> &mut Command {
    command.env("MESA_SHADER_CACHE_DISABLE", "true").env("__GL_SHADER_DISK_CACHE", "0")
}

/// Stops the clock at the word of the first frame, since closing the device is no part of starting.
fn time_bare() -> f64 {
    let start = Instant::now();
    let mut command = Command::new(std::env::current_exe().unwrap());
    let piped = std::process::Stdio::piped;
    let mut child = uncached(&mut command).env("BARE", "1").stdout(piped()).stderr(piped()).spawn().unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    let taken = start.elapsed();
    assert!(child.wait().unwrap().success());
    taken.as_secs_f64() * 1e3
}

fn time_cutwater(project: &Project, args: &[&str]) -> f64 {
    let (start, size) = (Instant::now(), format!("{}x{}", SIZE[0], SIZE[1]));
    let mut command = project.command();
    uncached(&mut command).args(args).args(["--headless", "--listen", "127.0.0.1:0", "--size", &size]);
    let server = Server::start(project, &mut command);
    server.get("/api/pixel?x=0&y=0");
    start.elapsed().as_secs_f64() * 1e3
}

fn main() -> ExitCode {
    if std::env::var_os("BARE").is_some() {
        let gpu = bare::open();
        bare::draw(&gpu, SHADER, SIZE);
        println!("drawn");
        return ExitCode::SUCCESS;
    }
    let project = Project::new();
    project.write("lone.wgsl", SHADER).write("shaders/own.wgsl", SHADER);
    let cases: [(&str, &dyn Fn() -> f64); 3] = [
        ("bare wgpu", &time_bare),
        ("a lone shader", &|| time_cutwater(&project, &["lone.wgsl"])),
        ("the same in a project", &|| time_cutwater(&project, &["--effect", "own"])),
    ];
    let runs: Vec<_> = (0..RUNS).map(|_| cases.map(|(_, time)| time())).collect();
    let medians = [0, 1, 2].map(|case| {
        let mut times: Vec<_> = runs.iter().map(|run| run[case]).collect();
        times.sort_by(f64::total_cmp);
        times[RUNS / 2]
    });
    for ((name, _), median) in cases.iter().zip(medians) {
        println!("{name:24} {median:6.1} ms {:5.2}x", median / medians[0]);
    }
    if medians[1] <= TARGET * medians[0] { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
