//! WGSL as people write and paste it, through the binary.

use crate::support::*;

fn render(text: &str, args: &[&str]) -> Image {
    Project::new().write("shaders/pasted.wgsl", text).render(&[&["pasted"], args].concat())
}

#[test]
fn a_vertex_stage_of_its_own_covers_the_picture() {
    for corner in [
        "array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[i]",
        "vec2f(f32((i << 1u) & 2u), f32(i & 2u)) * 2 - 1",
        "vec2f(f32(i % 2u), f32(i / 2u)) * 2 - 1",
        "array(vec2f(-1, -1), vec2f(1, -1), vec2f(-1, 1), vec2f(1, 1))[i]",
        "array(vec2f(1, 1), vec2f(1, -1), vec2f(-1, -1), vec2f(1, 1), vec2f(-1, -1), vec2f(-1, 1))[i]",
    ] {
        let text = format!(
            "struct Out {{ @builtin(position) at: vec4f, @location(3) shade: f32 }}
            @vertex fn vs_main(@builtin(vertex_index) i: u32) -> Out {{ return Out(vec4f({corner}, 0, 1), 1); }}
            @fragment fn fs_main(in: Out) -> @location(0) vec4f {{ return vec4f(0, in.shade, 0, 1); }}"
        );
        assert!(render(&text, &[]).pixels().all(|pixel| pixel == [0.0, 1.0, 0.0, 1.0]), "{corner}");
    }
}

#[test]
fn fragment_inputs_need_no_vertex_stage() {
    for inputs in [
        "@location(0) uv: vec2f",
        "@location(2) uv: vec2<f32>, @location(0) @interpolate(flat) id: u32",
        "@builtin(position) p: vec4f, @location(1) @interpolate(linear) uv: vec4f",
    ] {
        let text =
            format!("@fragment fn main({inputs}) -> @location(0) vec4f {{ return vec4f(uv.xy, 0, 1); }}");
        assert_close(render(&text, &[]).at(15, 35), &[15.5 / 64.0, 35.5 / 48.0, 0.0], BYTE);
    }
}

#[test]
fn inputs_are_filled_under_their_usual_names_and_types() {
    for (members, read) in [
        ("time: f32, resolution: vec2f, frame: u32", "u.time, u.resolution.x, f32(u.frame)"),
        (
            "iResolution: vec3f, iTime: f32, iFrame: i32",
            "u.iTime, u.iResolution.x * u.iResolution.z, f32(u.iFrame)",
        ),
        (
            "elapsed: f32, _pad: f32, window_size: vec2u, frameCount: f32",
            "u.elapsed, f32(u.window_size.x), u.frameCount",
        ),
    ] {
        let body = fragment(&format!("return vec4f(vec3f({read}) / vec3f(1, 256, 40), 1);"));
        let text = format!("struct U {{ {members} }}; @group(1) @binding(7) var<uniform> u: U; {body}");
        assert_close(render(&text, &["--time", "0.5"]).centre(), &[0.5, 0.25, 0.75], BYTE);
    }
}

#[test]
fn bare_uniforms_are_inputs_or_parameters() {
    let text = format!(
        "@group(0) @binding(0) var<uniform> u_time: f32;
        /// @default(0.25)
        @group(0) @binding(1) var<uniform> green: f32;
        @group(0) @binding(1) var<uniform> tint: vec3f;
        {}",
        fragment("return vec4f(u_time, green, tint.z, 1);")
    );
    assert_close(
        render(&text, &["--time", "0.5", "--set", "tint=[0,0,0.75]"]).centre(),
        &[0.5, 0.25, 0.75],
        BYTE,
    );
}

#[test]
fn annotations_reach_the_schema_and_values_reach_the_shader() {
    let project = Project::new();
    project.write(
        "shaders/knobs.wgsl",
        format!(
            "struct Params {{
                /// @color @default(0, 0.5, 0)
                tint: vec3f,
                /// How red. @range(0, 0.5) @step(0.05)
                red: f32,
                /// @choices(off, on)
                lamps: u32,
            }}
            @group(0) @binding(0) var<uniform> u: Params;
            /// @param @default(0.75)
            @group(0) @binding(1) var<storage> levels: array<f32>;
            {}",
            fragment("return vec4f(u.tint + vec3f(u.red, 0, f32(u.lamps) * levels[0]), 1);")
        ),
    );
    let server = project.serve(&["--effect", "knobs"]);
    let red = &server.get("/api/schema/knobs")["properties"]["red"];
    assert_eq!(
        [&red["description"], &red["maximum"], &red["x-step"]],
        [&json!("How red."), &json!(0.5), &json!(0.05)]
    );
    assert_close(server.frame().centre(), &[0.25, 0.5, 0.0], BYTE);
    server.patch("/api/params/knobs", json!({"lamps": "on", "levels": [1]}));
    assert_close(server.frame().centre(), &[0.25, 0.5, 1.0], BYTE);
}

#[test]
fn a_mistake_in_an_include_is_reported_there() {
    let project = Project::new();
    project.write(
        "shaders/main.wgsl",
        format!("#include \"parts/größe 1.wgsl\"\n{}", fragment("return size();")),
    );
    project.write(
        "shaders/parts/größe 1.wgsl",
        "\u{feff}#include \"lib/noise.wgsl\"\r\n\r\nfn size() -> vec4f {\r\n\t/* ü */ return big;\r\n}",
    );
    let output = project.run(&["check", "--json", "shaders/main.wgsl"]);
    let found = &serde_json::from_slice::<Json>(&output.stdout).unwrap()[0];
    assert_eq!(
        json!([found["file"], found["line"], found["column"]]),
        json!(["shaders/parts/größe 1.wgsl", 4, 17])
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn a_hostile_shader_is_reported_and_the_last_good_picture_stays() {
    let project = Project::new();
    project.write("shaders/main.wgsl", fragment("return vec4f(0, 1, 0, 1);"));
    let server = project.serve(&["--effect", "main"]);
    assert_close(server.frame().centre(), &[0.0, 1.0, 0.0], 0.0);
    let doubling = (1..30).map(|n| format!("fn g{n}(x: vec4f) -> vec4f {{ return g{0}(g{0}(x)); }}", n - 1));
    for (declarations, body) in [
        (String::new(), format!("return {}p{};", "(".repeat(50_000), ")".repeat(50_000))),
        (String::new(), format!("return p{};", " + p".repeat(50_000))),
        (String::new(), "var a: array<vec4f, 10000000>; return a[u32(p.x)];".to_owned()),
        (
            doubling.collect::<String>() + "fn g0(x: vec4f) -> vec4f { return sin(x); }",
            "return g29(p);".to_owned(),
        ),
        // Valid to naga, but no pipeline can hand an `f32` to a `vec2u`.
        (
            "struct Out { @builtin(position) p: vec4f, @location(0) n: f32 }
            @vertex fn vs() -> Out { return Out(); }
            @fragment fn fs(@location(0) @interpolate(flat) n: vec2u) -> @location(0) vec4f { return vec4f(); }
            //"
                .to_owned(),
            String::new(),
        ),
    ] {
        server.save("main.wgsl", format!("{declarations} {}", fragment(&body)));
        assert_eq!(server.get("/api/diagnostics")[0]["severity"], "error", "{body:.80}");
        assert_close(server.frame().centre(), &[0.0, 1.0, 0.0], 0.0);
    }
}

#[test]
fn the_deepest_shader_that_is_allowed_draws() {
    let arms: String = (0..200).map(|n| format!("if p.x < {n} {{ x = {n}; }} else ")).collect();
    let body = format!(
        "var x = 0.0; {arms} {{}} return vec4f(x / 255, (p.w{}) / 2000, 0, 1);",
        " + p.w".repeat(999)
    );
    assert_close(render(&fragment(&body), &[]).at(9, 0), &[10.0 / 255.0, 0.5], BYTE);
}

#[test]
fn any_number_of_uniforms_may_steer_branches() {
    let declarations: String = (0..40)
        .map(|n| format!("/// @default({n})\n@group(0) @binding(0) var<uniform> n{n}: f32;\n"))
        .collect();
    let branches: String = (0..40).map(|n| format!("if n{n} == {n} {{ right += 1; }}")).collect();
    let text = format!(
        "{declarations}
        struct Lamp {{ turn: mat2x2f, time: f32 }}
        @group(0) @binding(0) var<uniform> lamp: Lamp;
        /// @default(0.75)
        @group(0) @binding(0) var<uniform> table: array<vec4f, 3>;
        fn whole() -> Lamp {{ return lamp; }}
        {}",
        fragment(&format!(
            "var right = 0.0; {branches} return vec4f(right / 160, whole().time * lamp.turn[1].y, table[u32(p.x) % 3].z, 1);"
        ))
    );
    assert_close(render(&text, &["--time", "0.5"]).centre(), &[0.25, 0.5, 0.75], BYTE);
}

#[test]
fn a_call_may_take_the_address_of_a_member_or_end_in_a_loop() {
    let helpers = "struct Pair { low: f32, high: array<f32, 2> }
        var<private> kept: Pair;
        fn raise(level: ptr<function, f32>) { *level += 0.25; }
        fn raise_kept(level: ptr<private, f32>) -> f32 { loop { *level += 0.25; if *level > 0.7 { return *level; } } }";
    let body = "var pair: Pair; raise(&pair.low); for (var i = 0; i < 4; i++) { raise(&pair.high[i % 2]); }
        raise_kept(&kept.low); return vec4f(pair.low, pair.high[1], kept.low, 1);";
    assert_close(render(&format!("{helpers} {}", fragment(body)), &[]).centre(), &[0.25, 0.5, 0.75], BYTE);
}

#[test]
fn a_long_indexed_array_is_refused_by_the_software_driver_alone() {
    let project = Project::new();
    project.write(
        "shaders/main.wgsl",
        fragment("var a: array<f32, 4000>; a[u32(p.x)] = 1; return vec4f(a[u32(p.y)]);"),
    );
    let server = project.serve(&["--effect", "main"]);
    let is_software = server.get("/api/status")["adapter"].as_str().unwrap().contains("llvmpipe");
    let reply = server.request("GET", "/api/frame.png", "");
    assert_eq!(reply.status, if is_software { 409 } else { 200 });
    assert_eq!(server.warns("use a storage buffer"), is_software);
}

#[test]
fn inputs_are_found_as_other_hosts_name_and_wrap_them() {
    for (declarations, read) in [
        ("U window_dim: vec2u; U time_secs: f32;", "vec2f(window_dim), time_secs"),
        ("U canvasDimensions: vec2f; U timeMs: u32;", "canvasDimensions, f32(timeMs) / 1000"),
        (
            "struct C { s: f32 } struct S { wh: vec2f, _pad: vec2f } U time: C; U resolution: S;",
            "resolution.wh, time.s",
        ),
        (
            "struct S { width: u32, height: u32, time: f32 } U screen: S;",
            "vec2f(vec2(screen.width, screen.height)), screen.time",
        ),
        (
            "struct S { t: f32, width: f32, height: f32, aspect: f32 } U u: S;",
            "u.width, u.height * u.aspect * 0.75, u.t",
        ),
        ("U size: vec2f; U seconds: f32;", "size, seconds"),
        (
            "struct W { size: vec2f } struct T { delta: f32, elapsed: f32 } struct S { window: W, @align(16) time: T } U u: S;",
            "u.window.size, u.time.elapsed",
        ),
        (
            "struct S { resolution: vec2f, size: vec2f, time: f32, t: f32, width: f32 } U u: S;",
            "u.resolution * u.size * u.width, u.time * u.t",
        ),
    ] {
        let declarations = declarations.replace("U ", "@group(0) @binding(0) var<uniform> ");
        let text = declarations + &fragment(&format!("return vec4f(vec3f({read}) / vec3f(256, 64, 1), 1);"));
        assert_close(render(&text, &["--time", "0.5"]).centre(), &[0.25, 0.75, 0.5], BYTE);
    }
}

#[test]
fn colours_that_have_no_default_differ() {
    let declarations = "struct Look { even: vec4f, odd: vec4f, \n/// @color\n ink: vec3f, scale: vec3f, more: array<vec4f, 2> }
        @group(0) @binding(0) var<uniform> u: Look;";
    let body = "return array(u.even, u.odd, vec4f(u.ink, 1), u.more[0], u.more[1], vec4f(u.scale, 1))[u32(p.x) % 6];";
    let image = render(&format!("{declarations}{}", fragment(body)), &[]);
    for x in 1..5 {
        assert!((0..x).all(|earlier| image.at(earlier, 0) != image.at(x, 0)), "colour {x} repeats");
    }
    assert_eq!([image.at(0, 0), image.at(5, 0)], [[1.0; 4]; 2]);
}

#[test]
fn built_in_functions_take_constants() {
    let constants = "const K = 0.5; const BLEND = mix(vec2(0, 1), vec2(1, 0), smoothstep(0, 2, 1)); const F: f32 = mix(0f, 1, K);";
    let halves = [
        "mix(0.2, 0.8, K)",
        "smoothstep(0.0, 1.0, 0.5)",
        "smoothstep(vec2(1), vec2(0), BLEND,).y",
        "mix(vec3<f32>(0), vec3f(1), F).z",
        "ldexp(0.125, 2)",
        "modf(2.5).fract",
        "frexp(4.0).fract",
        "transpose(mat2x2(0, K, 0, 0))[1].x",
        "determinant(mat2x2(K, 0, 0, 1))",
        "select(0.0, K, p.x > 0)",
    ];
    let lets: String = halves
        .iter()
        .enumerate()
        .map(|(index, half)| format!("let a{index} = {half}; all[{index}] = a{index};"))
        .collect();
    let body =
        format!("var all: array<f32, 10>; {lets} return vec4f(all[u32(p.x) % 10], mix(0.2, 0.8, K), 0, 1);");
    for pixel in render(&format!("{constants}{}", fragment(&body)), &[]).pixels() {
        assert_close(pixel, &[0.5, 0.5], BYTE);
    }
}
