//! A toy V-cycle for -u'' = 1 on the unit interval, whose answer is x (1 - x) / 2.

use crate::support::*;

const MANIFEST: &str = r#"
[params.levels]
type = "integer"
range = [1, 7]
default = 7

[let]
points = "pow(2, 7 - level) - 1"
spacing = "1 / (points + 1)"

[buffers.solution]
levels = "levels"
count = "points"

[buffers.load]
levels = "levels"
count = "points"

[[reset]]
shader = "poisson.wgsl"
entry = "fill"
bind = { coarse = "load[0]" }
threads = 127

[[groups.smooth]]
repeat = 3
shader = "poisson.wgsl"
entry = "relax"
bind = { next = "solution[level]" }
threads = "points"

[[step]]
repeat = "levels - 1"
index = "level"
passes = [
    { group = "smooth" },
    { shader = "poisson.wgsl", entry = "restrict_residual", bind = { coarse = "load[level + 1]" }, threads = "points" },
    { zero = "solution[level + 1]" },
]

[[step]]
repeat = "levels"
index = "level"
down = true

[[step.passes]]
when = "level < levels - 1"
shader = "poisson.wgsl"
entry = "correct"
bind = { next = "solution[level]", correction = "solution[level + 1]" }
threads = "points"

[[step.passes]]
group = "smooth"
"#;

const SHADER: &str = "
@group(0) @binding(0) var<uniform> spacing: f32;
@group(0) @binding(1) var<storage> solution: array<f32>;
@group(0) @binding(2) var<storage> load: array<f32>;
@group(0) @binding(3) var<storage> correction: array<f32>;
@group(0) @binding(4) var<storage, read_write> next: array<f32>;
@group(0) @binding(5) var<storage, read_write> coarse: array<f32>;

fn u(i: u32) -> f32 { return select(0, solution[i], i < arrayLength(&solution)); }
fn e(i: u32) -> f32 { return select(0, correction[i], i < arrayLength(&correction)); }
fn residual(i: u32) -> f32 { return load[i] - (2 * u(i) - u(i - 1) - u(i + 1)) / (spacing * spacing); }

@compute @workgroup_size(64) fn fill(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&coarse) { coarse[id.x] = 1; }
}
@compute @workgroup_size(64) fn relax(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&next) { next[id.x] = u(id.x) + residual(id.x) * spacing * spacing / 3; }
}
@compute @workgroup_size(64) fn restrict_residual(@builtin(global_invocation_id) id: vec3u) {
    let i = 2 * id.x;
    if id.x < arrayLength(&coarse) { coarse[id.x] = (residual(i) + 2 * residual(i + 1) + residual(i + 2)) / 4; }
}
@compute @workgroup_size(64) fn correct(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&next) { next[id.x] = u(id.x) + (e(id.x / 2) + e((id.x + 1) / 2 - 1)) / 2; }
}
";

fn largest_error(server: &Server) -> f64 {
    let solution = server.get("/api/buffers/solution%5B0%5D");
    let solution = solution.as_array().unwrap();
    assert_eq!(solution.len(), 127);
    let errors = solution.iter().zip(1..).map(|(value, point)| {
        let x = f64::from(point) / 128.0;
        (value.as_f64().unwrap() - x * (1.0 - x) / 2.0).abs()
    });
    errors.fold(0.0, f64::max)
}

#[test]
fn five_cycles_solve_what_smoothing_alone_barely_starts() {
    let project = Project::new();
    project.write("shaders/poisson/effect.toml", MANIFEST).write("shaders/poisson/poisson.wgsl", SHADER);
    let server = project.serve(&["--effect", "poisson", "--paused"]);
    assert_eq!(largest_error(&server), 0.125);
    server.step(5);
    assert!(largest_error(&server) < 1e-5, "{}", largest_error(&server));
    assert_eq!(server.get("/api/params/poisson"), json!({"levels": 7}));

    server.put("/api/params/poisson/levels", 1);
    server.post("/api/clock/reset", "");
    server.step(5);
    assert!(largest_error(&server) > 0.12);
}
