//! Endless loops are cut short, blamed, and leave the last good picture.

use crate::support::*;

const GREEN: [f32; 3] = [0.0, 1.0, 0.0];

fn serve_green() -> Server {
    let server = Project::new()
        .write("shaders/main.wgsl", fragment("return vec4f(0, 1, 0, 1);"))
        .serve(&["--effect", "main"]);
    assert_close(server.frame().centre(), &GREEN, 0.0);
    server
}

/// The file and line of the loop that is blamed, once a frame has been tried.
fn blamed(server: &Server) -> Json {
    server.request("GET", "/api/frame.png", "");
    let found = server.wait_for_diagnostic();
    assert!(found["message"].as_str().unwrap().contains("loop"), "{found}");
    json!([found["file"], found["line"]])
}

#[test]
fn the_endless_loop_is_the_one_blamed() {
    let server = serve_green();
    for (lines, line) in [
        ("\nloop { x += 1; }", 2),
        ("\n\nloop {}", 3),
        ("\n\nwhile x > 0 { if p.y < 0 { return p; } continue; }", 3),
        ("\nwhile x > 0 {\nfor (var i = 0; i < 100; i++) { x += 1; } }", 2),
        ("\n\nwhile x > 0 {\nfor (var i = 0.0; i < p.x + 900; i += 1) { x += 1; } }", 3),
        ("\nfor (var i = 0.0; i < p.x; i += 1) {\n\nwhile x > 0 { x += 1; } }", 4),
        ("\nwhile x > 0 { x += 1;\nif p.x < 0 { while x < p.y { x *= 2; } while x < p.x { x *= 3; } } }", 2),
        ("\n\nfor (var i = 0; i < 9000; i++) { for (var j = 0; j < 9000; j++) { x += sin(x); } }", 3),
        ("\nwhile p.x > 63 && p.y > 47 { x += 1; }", 2),
        ("\n\nwhile x > 0 { x += 1; } discard;", 3),
    ] {
        server.save("main.wgsl", fragment(&format!("var x = p.x; {lines} return vec4f(x, 0, 0, 1);")));
        assert_eq!(blamed(&server), json!(["shaders/main.wgsl", line]), "{lines}");
        assert_close(server.frame().centre(), &GREEN, 0.0);
    }
    server.save("main.wgsl", fragment("return vec4f(0, 0, 1, 1);"));
    assert_close(server.frame().centre(), &[0.0, 0.0, 1.0], 0.0);
    assert_eq!(server.get("/api/diagnostics"), json!([]));
}

#[test]
fn a_loop_that_a_parameter_makes_endless_recovers_with_the_parameter() {
    let body = fragment("var t = 0.0;\nwhile t < 1 { t += stride; } return vec4f(0, t, 0, 1);");
    let project = Project::new();
    project.write("shaders/main.wgsl", format!("@group(0) @binding(0) var<uniform> stride: f32; {body}"));
    let server = project.serve(&["--effect", "main"]);
    assert_close(server.frame().centre(), &GREEN, 0.0);
    server.put("/api/params/main/stride", 0);
    assert_eq!(blamed(&server), json!(["shaders/main.wgsl", 2]));
    assert_close(server.frame().centre(), &GREEN, 0.0);
    server.put("/api/params/main/stride", 0.5);
    assert_close(server.frame().centre(), &GREEN, 0.0);
    server.wait_until_mended();
}

#[test]
fn vertex_stages_and_built_in_helpers_are_guarded_too() {
    let server = serve_green();
    let vertex = "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        var x = f32(i); while x >= 0 { x += 1; } return vec4f(x); }";
    server.save("main.wgsl", format!("{vertex} {}", fragment("return p;")));
    assert_eq!(blamed(&server), json!(["shaders/main.wgsl", 2]));

    let noisy = fragment("return vec4f(fractal_noise2(p.xy, 2000000000));");
    server.save("main.wgsl", format!("#include \"lib/noise.wgsl\"\n{noisy}"));
    assert_eq!(blamed(&server)[0], "shaders/lib/noise.wgsl");
    assert_close(server.frame().centre(), &GREEN, 0.0);
}

#[test]
fn a_workgroup_leaves_a_loop_with_barriers_together() {
    let project = Project::new();
    project.write("shaders/sum/effect.toml", "[buffers.total]\n[[draw]]\nshader = 'sum.wgsl'\nentry = 'add'\nthreads = 256\n[[draw]]\nshader = 'sum.wgsl'\nentry = 'main'");
    let text = format!(
        "@group(0) @binding(0) var<uniform> stride: u32;
        @group(0) @binding(1) var<storage, read_write> total: f32;
        var<workgroup> count: atomic<u32>;
        @compute @workgroup_size(32) fn add(@builtin(local_invocation_index) thread: u32) {{
            for (var round = 0u; round < 4; round += stride) {{
                for (var i = 0u; i < thread; i++) {{ atomicAdd(&count, 1); }}
                workgroupBarrier();
            }}
            total = f32(atomicLoad(&count)) / (4 * 31 * 16);
        }}
        {}",
        fragment("return vec4f(0, total, 0, 1);")
    );
    project.write("shaders/sum/sum.wgsl", text);
    let server = project.serve(&["--effect", "sum"]);
    assert_close(server.frame().centre(), &GREEN, 0.0);
    server.put("/api/params/sum/stride", 0);
    assert_eq!(blamed(&server), json!(["shaders/sum/sum.wgsl", 5]));
}

/// Sixteen rays of four bounces, of up to 500 steps through four octaves: 160,000 rounds at worst, 12,000 in fact.
fn path_tracer() -> String {
    fragment(
        "var reached = 0.0;
        for (var ray = 0; ray < 16; ray++) { for (var bounce = 0; bounce < 4; bounce++) {
            var t = 0.0;
            for (var step = 0; step < 500 && t < 1; step++) {
                for (var octave = 1.0; octave < 5; octave += 1) { t += 0.007 + 0.001 * sin(p.x * octave + t); }
            }
            reached += min(t, 1);
        } }
        return vec4f(0, reached / 64, 0, 1);",
    )
}

#[test]
fn a_heavy_honest_raymarcher_stays_within_the_budget_unless_that_is_lowered() {
    let project = Project::new();
    project.write("shaders/main.wgsl", path_tracer());
    assert_close(project.render(&["main", "--size", "16x16"]).centre(), &GREEN, 0.0);

    project.write("config.toml", "[engine]\nloop_budget = 2000");
    let output = project.run_line("render main --size 16x16 -o out.png");
    assert_fails(&output, 1, "loop_budget");
    assert!(!project.path("out.png").exists());
}
