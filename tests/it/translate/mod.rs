//! `cutwater translate`, judged by other compilers and by Mesa's OpenGL.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::support::*;

const LANGUAGES: [&str; 4] = ["wgsl", "glsl", "hlsl", "msl"];

/// The files that it names.
#[track_caller]
fn translate(project: &Project, effect: &str, language: &str, flags: &[&str]) -> Vec<PathBuf> {
    let folder = format!("out/{effect}-{language}");
    let output = project.run(&[&["translate", effect, "--to", language, "-o", &folder], flags].concat());
    assert!(output.status.success(), "{effect} to {language}: {}", stderr(&output));
    String::from_utf8_lossy(&output.stdout).lines().map(|line| project.path(line)).collect()
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}

/// Each stage that a file's head lists: glslang's name for it, and its entry point.
fn stages(text: &str) -> Vec<(&'static str, &str)> {
    let stages = [("Fragment", "frag"), ("Vertex", "vert"), ("Compute", "comp")].into_iter();
    let found: Vec<_> = stages
        .filter_map(|(title, name)| {
            Some((name, text.split_once(&format!("// {title} stage: `"))?.1.split('`').next()?))
        })
        .collect();
    assert!(!found.is_empty());
    found
}

#[track_caller]
fn assert_glslang_accepts(file: &Path) {
    for (stage, entry) in stages(&read(file)) {
        let mut glslang = Command::new("glslangValidator");
        glslang.args(["-l", "-S", stage]).args((stage == "vert").then_some("-DVERTEX"));
        if file.extension().unwrap() == "hlsl" {
            glslang.args(["-D", "-V", "-e", entry, "-o"]).arg(file.with_extension("spv"));
        }
        let output = glslang.arg(file).output().expect("`./dev test` installs glslang");
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && !said.contains("not found"), "{stage}: {said}");
    }
}

#[track_caller]
fn parse_wgsl(file: &Path) -> naga::Module {
    let text = read(file);
    let module =
        naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    let validated = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    validated.unwrap_or_else(|error| panic!("{file:?}: {}", error.emit_to_string(&text)));
    let entries: Vec<_> = module.entry_points.iter().map(|point| point.name.as_str()).collect();
    assert_eq!(entries, stages(&text).iter().map(|(_, entry)| *entry).collect::<Vec<_>>());
    module
}

/// For Metal there is no compiler here.
#[track_caller]
fn assert_translates(project: &Project, effect: &str) {
    let [wgsl, glsl, hlsl, msl] = LANGUAGES.map(|language| translate(project, effect, language, &[]));
    assert!(!wgsl.is_empty() && [&glsl, &hlsl, &msl].iter().all(|files| files.len() == wgsl.len()));
    wgsl.iter().for_each(|file| drop(parse_wgsl(file)));
    glsl.iter().chain(&hlsl).for_each(|file| assert_glslang_accepts(file));
    for file in [wgsl, glsl, hlsl, msl].concat() {
        let text = read(&file);
        assert!(["loop_guard", "SamplerHeap", "fake"].iter().all(|word| !text.contains(word)), "{file:?}");
    }
}

/// Has Mesa draw an effect's one pass, with no knowledge but the file's head.
#[cfg(target_os = "linux")]
#[track_caller]
fn assert_same_in_mesa(project: &Project, effect: &str, flags: &[&str]) {
    let flags = [&["--size", "160x90"], flags].concat();
    let [file] = &translate(project, effect, "glsl", &flags)[..] else { panic!("it has one pass") };
    let mut mesa = Command::new("python3");
    mesa.args(["-c", include_str!("mesa.py")])
        .arg(file)
        .args(["160", "90"])
        .env("LIBGL_ALWAYS_SOFTWARE", "1");
    let output = mesa.output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let ours = project.render(&[&[effect], &flags[..]].concat());
    let theirs =
        Image { values: output.stdout.iter().map(|&byte| f32::from(byte) / 255.0).collect(), ..ours };
    assert!(ours.pixels().any(|pixel| pixel != ours.centre()));
    // Each driver rounds in its own way.
    assert!(ours.distance(&theirs) < 1.5 * BYTE, "they differ by {}", ours.distance(&theirs));
}

#[test]
#[cfg(target_os = "linux")]
fn the_glsl_of_lantern_draws_the_same_picture_in_mesa() {
    assert_same_in_mesa(&Project::new(), "lantern", &["--set", "lace=7", "--set", "flame=[0.2, 1, 0.4]"]);
}

#[test]
#[cfg(target_os = "linux")]
fn positions_varyings_derivatives_and_every_uniform_keep_their_meaning_in_mesa() {
    let project = Project::new();
    project.write(
        "shaders/ramps.wgsl",
        "struct Inner { gain: f32 }
        struct Outer { bias: f32, @align(16) inner: Inner, @align(16) last: u32 }
        @group(0) @binding(0) var<uniform> amount: f32;
        @group(0) @binding(1) var<uniform> outer: Outer;
        @group(0) @binding(2) var<uniform> resolution: vec2f;
        @group(0) @binding(3) var<uniform> shift: vec3f;
        @fragment fn main(@builtin(position) pixel: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
            let slope = dpdy(uv.y) * resolution.y * outer.inner.gain + outer.bias / f32(outer.last);
            return vec4f(vec3f(pixel.y / resolution.y * amount, uv.y * uv.x, slope) + shift, 1);
        }",
    );
    project.write(
        "values.json",
        r#"{"amount": 0.7, "bias": 0.6, "inner": {"gain": 0.3}, "last": 3, "shift": [0.1, 0.2, 0]}"#,
    );
    assert_same_in_mesa(&project, "ramps", &["--params", "values.json"]);

    project.write(
        "shaders/toy.glsl",
        "uniform float level; void mainImage(out vec4 o, vec2 p) { o = vec4(p / iResolution.xy, level, 1); }",
    );
    assert_same_in_mesa(&project, "toy", &["--set", "level=0.4"]);
}

#[test]
fn every_built_in_effect_is_written_in_every_language() {
    let project = Project::new();
    for effect in cutwater::project::Builtin::effects() {
        assert_translates(&project, &effect.name);
    }
}

#[test]
fn every_dialect_is_written_in_every_language_with_no_loop_guard() {
    let project = Project::new();
    for (file, text) in [
        ("toy.glsl", "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p); while (o.x < iTime) o.x += o.y; }"),
        (
            "digit.wgsl",
            "@group(0) @binding(0) var _1: texture_2d<f32>;
            @fragment fn main() -> @location(0) vec4f { return textureLoad(_1, vec2i(), 0); }",
        ),
        ("book.frag", "uniform float u_time; uniform vec2 u_mouse; void main() { gl_FragColor = vec4(u_mouse, u_time, 1); }"),
        (
            "isf.fs",
            r#"/*{ "INPUTS": [{ "NAME": "tint", "TYPE": "color" }], "PASSES": [{ "TARGET": "trail", "PERSISTENT": true }, {}] }*/
            void main() { gl_FragColor = tint + IMG_THIS_PIXEL(trail); }"#,
        ),
        ("bonzo.glsl", "uniform float fGlobalTime; uniform sampler1D texFFT; out vec4 o; void main() { o = texture(texFFT, fGlobalTime); }"),
        (
            "toys.wgsl",
            "#define ONE 1.0\n@compute @workgroup_size(8, 8) fn paint(@builtin(global_invocation_id) id: uint3) {
                textureStore(screen, id.xy, float4(time.elapsed, 0, 0, ONE));
            }",
        ),
    ] {
        project.write(format!("shaders/{file}"), text);
        assert_translates(&project, file.split('.').next().unwrap());
    }
}

#[test]
fn glsl_may_invert_matrices_though_hlsl_and_metal_cannot() {
    let project = Project::new();
    project.write(
        "shaders/undo.glsl",
        "void mainImage(out vec4 o, vec2 p) {
            mat4 m = mat4(4, 1, 0, 2, -1, 3, 2, 1, 2, 0, 5, -2, 1, -3, 1, 6) * p.x;
            vec4 v = vec4(1, 2, 3, 4) / 10.;
            o = inverse(m) * (m * v) + vec4(inverse(mat3(m)) * (mat3(m) * v.xyz), 0);
            o.xy += inverse(mat2(m)) * (mat2(m) * v.xy);
        }",
    );
    assert_translates(&project, "undo");
    assert_close(project.render_raw(&["undo", "--size", "1x1"]).centre(), &[0.3, 0.6, 0.6], BYTE);
}

#[test]
fn the_head_has_the_values_that_the_config_and_the_flags_give() {
    let project = Project::new();
    project.write("config.toml", "[params.lantern]\nmist = 1.5\nlace = 5");
    project.write_preset("lantern/open", json!({"openness": 0.9}));
    let flags = ["--preset", "open", "--set", "lace=9", "--drive", "spin=2 * value"];
    for language in LANGUAGES {
        let text = read(&translate(&project, "lantern", language, &flags)[0]);
        for line in ["mist = 1.5", "lace = 9", "openness = 0.9", "spin = 120", "flame = [1,0.62,0.27]"] {
            assert!(text.contains(&format!("\n//   {line}\n")), "no `{line}` in {text}");
        }
    }
    let run = |flags: &[&str]| project.run(&[&["translate", "--to", "msl", "-o", "refused"], flags].concat());
    assert_fails(&run(&["lantern", "--set", "lace=99"]), 1, "--set");
    assert_fails(&run(&["lantren"]), 1, "did you mean `lantern`");
    assert!(!project.path("refused").exists());
}

#[test]
fn gaps_in_a_struct_are_kept_or_refused_with_the_reason() {
    let project = Project::new();
    project.write(
        "shaders/gaps.wgsl",
        "struct Params { @size(12) near: f32, far: f32, @align(32) last: f32 }
        @group(0) @binding(0) var<uniform> u: Params;
        @fragment fn main() -> @location(0) vec4f { return vec4f(u.near, u.far, u.last, 1); }",
    );
    let file = &translate(&project, "gaps", "wgsl", &[])[0];
    let module = parse_wgsl(file);
    let (_, params) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Params")).unwrap();
    let naga::TypeInner::Struct { members, .. } = &params.inner else { panic!("{params:?}") };
    assert_eq!(members.iter().map(|member| member.offset).collect::<Vec<_>>(), [0, 12, 32]);
    assert!(read(file).contains(" 12  far: f32") && read(file).contains(" 32  last: f32"));

    let refusal = project.run_line("translate gaps --to glsl -o refused");
    assert_fails(
        &refusal,
        1,
        "the pass `gaps` cannot be written in GLSL: `@align` or `@size` leaves a gap before `far`",
    );
    project
        .write("shaders/list.glsl", "uniform float steps[3]; void main() { gl_FragColor = vec4(steps[2]); }");
    let refusal = project.run_line("translate list --to wgsl -o refused");
    assert_fails(&refusal, 1, "GLSL pads each item of `steps` to 16 bytes");
    assert!(!project.path("refused").exists());
}

#[test]
fn it_replaces_its_own_files_and_no_others_and_names_stay_text() {
    let project = Project::new();
    let shader = &flat("1, 1, 1");
    project.write("shaders/white.wgsl", shader);
    assert_fails(&project.run_line("translate white --to wgsl -o shaders"), 1, "is no translation");
    assert_eq!(project.read("shaders/white.wgsl"), *shader);

    let again = || project.run_line("translate white --to wgsl -o game");
    assert!(again().status.success());
    let written = read(&project.path("game/white.wgsl"));
    project.write("game/white.wgsl", written.replace('\n', "\r\n"));
    assert!(again().status.success());
    project.write("game/white.wgsl", written.replace("@fragment", "// Mine.\n@fragment"));
    assert_fails(&again(), 1, "has been edited");

    project
        .write("shaders/odd/effect.toml", r#"draw = [{ shader = "white.wgsl", name = "../up\nfn\u2028(" }]"#);
    for _ in 0..2 {
        let files = translate(&project, "odd", "wgsl", &[]);
        assert_eq!(files, [project.path("out/odd-wgsl/___up_fn__.wgsl")]);
        parse_wgsl(&files[0]);
    }
}
