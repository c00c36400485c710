//! Each mistake in a manifest, beside the whole message that it gets.

use super::*;

const SHADER: &str = "@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> cells: array<f32>;
/// @range(0, 1)
@group(0) @binding(2) var<uniform> amount: f32;
@fragment fn plain() -> @location(0) vec4f { return vec4f(amount); }
@fragment fn copy() -> @location(0) vec4f { return textureLoad(source, vec2(0), 0); }
@compute @workgroup_size(1) fn grow() { cells[0] += 1; }
";

const PLAIN: &str = "[[draw]]\nshader = 'it.wgsl'\nentry = 'plain'\n";

fn first_diagnostic(manifest: &str) -> String {
    effect(manifest, SHADER).complaint(EFFECT)
}

#[test]
fn each_names_its_line_and_its_cause() {
    let cases = [
        ("", "effect.toml:1:1: this effect has no passes; add a `[[draw]]` with a `shader`"),
        ("[[draw]]\nshader = 'gone.wgsl'", "effect.toml:2:10: there is no file `gone.wgsl`"),
        (
            "[[draw]]\nshader = '../../../x.wgsl'",
            "effect.toml:2:10: `../../../x.wgsl` is outside the project; give a relative path that stays inside it",
        ),
        (
            "[[draw]]\nshader = 'it.wgsl'",
            "effect.toml:1:1: choose one of the entry points `plain`, `copy` with `entry` in an `effect.toml`",
        ),
        (
            "[[draw]]\nname = 'idle'",
            "effect.toml:1:1: a pass takes exactly one of `shader`, `zero`, `group` and `passes`",
        ),
        (
            "scenes = ['sky']",
            "effect.toml:1:11: there is no scene `sky`; the scenes are balls, bodies, camera, cavity, mesh, slosh, tilt",
        ),
        ("{PLAIN}target = 'pictur'", "effect.toml:4:10: nothing is called `pictur`; did you mean `picture`?"),
        (
            "{PLAIN}when = 'amuont > 0'",
            "effect.toml:4:8: `amuont` is not a number that this effect knows; did you mean `amount`?",
        ),
        ("use = ['lantern.wgsl']\n{PLAIN}", "effect.toml:1:8: `use` takes manifests, and this is a shader"),
        ("{PLAIN}repeat = '2 +'", "effect.toml:4:10: expected a number or a name at the end"),
        ("{PLAIN}[defaults]\namount = nan", "effect.toml:5:10: expected a finite number"),
        ("{PLAIN}repeat = 1e12", "effect.toml:4:10: a phase runs at most 65536 passes"),
        ("{PLAIN}values = { amont = 1 }", "effect.toml:4:20: warning: no shader of this pass uses `amont`"),
        (
            "{PLAIN}[targets.big]\nsize = [9000, 1]",
            "effect.toml:5:8: a side of `big` comes to 9000, and must be from 0 to 8192",
        ),
        (
            "groups.again = [{ group = 'again' }]\ndraw = [{ group = 'again' }]",
            "effect.toml:1:17: passes nest at most 32 deep and number at most 4096",
        ),
        (
            "targets.source = {}\ndraw = [{ shader = 'it.wgsl', entry = 'copy', target = 'source' }]",
            "effect.toml:2:9: this pass reads `source` before any draw pass has written it",
        ),
        (
            "buffers.cells = {}\nstep = [{ shader = 'it.wgsl', threads = 1 }]\ndraw = [{ zero = 'cells' }]",
            "effect.toml:3:18: a draw pass writes `cells`, which `reset` or `step` keeps from frame to frame",
        ),
        (
            "buffers.cells = { levels = 2 }\nstep = [{ shader = 'it.wgsl', threads = 1, bind = { cells = 'cells[2]' } }]",
            "effect.toml:2:61: `cells` has 2 levels, so there is no `cells[2]`",
        ),
        (
            "groups.g = { takes = ['view'], passes = [] }\ndraw = [{ group = 'g', with = { veiw = 1 } }]",
            "effect.toml:2:40: the group `g` takes no `veiw`; did you mean `view`?",
        ),
        (
            "groups.g = { takes = ['view'], passes = [] }\ndraw = [{ group = 'g' }]",
            "effect.toml:2:19: the group `g` takes `view`; give it as in `with = { view = ... }`",
        ),
        (
            "{PLAIN}with = { a = 1 }",
            "effect.toml:1:1: `with` goes with `group`; a shader takes `values` and `bind`",
        ),
        (
            "order = ['amuont']\n{PLAIN}",
            "effect.toml:1:10: there is no parameter `amuont`; did you mean `amount`?",
        ),
        (
            "{PLAIN}[targets.fog]\ndimension = '3d'",
            "effect.toml:4:10: a 3d target needs a `size` of three numbers",
        ),
        (
            "{PLAIN}[targets.fog]\ndimension = '3d'\nsize = [600, 600, 600]",
            "effect.toml:4:10: `fog` would be 600x600x600, and the limit for a 3d texture is 134217728 texels",
        ),
        (
            "targets.source.dimension = 'cube'\ndraw = [{ shader = 'it.wgsl', entry = 'copy' }]",
            "it.wgsl:1:23: `source` is a cube target of format rgba16float, which does not fit the variable `source`",
        ),
        ("draw = [{ shader = 'it.wgsl', entry = 'copy' }]", "it.wgsl:1:23: nothing is called `source`"),
        (
            "{PLAIN}[images.a]\nfile = '/tmp/a.png'",
            "effect.toml:5:8: `/tmp/a.png` is a full path; put the file in the project and give its path from there",
        ),
        (
            "buffers.source = {}\ndraw = [{ shader = 'it.wgsl', entry = 'copy' }]",
            "it.wgsl:1:23: `source` is a buffer, which does not fit the variable `source`",
        ),
    ];
    let wrong = cases.iter().filter_map(|(manifest, expected)| {
        let actual = first_diagnostic(&manifest.replace("{PLAIN}", PLAIN));
        (actual != *expected).then(|| format!("expected {expected}\n     got {actual}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_pipeline_that_no_gpu_would_take_is_refused_without_one() {
    const STAGES: &str = "
struct Corner { @builtin(position) at: vec4f, @location(0) uv: vec2f }
struct Two { @location(0) a: vec4f, @location(1) b: vec4f }
struct Deep { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
@group(0) @binding(0) var counts: texture_2d<u32>;
@group(0) @binding(1) var smoothly: sampler;
@group(0) @binding(2) var stored: texture_storage_2d<rgba8unorm, write>;
@vertex fn place() -> Corner { return Corner(); }
";
    let white = "() -> @location(0) vec4f { return vec4f(1); }";
    let cases = [
        (
            "() -> @location(0) vec4u { return vec4u(); }",
            "",
            "effect.toml:2:1: `main` returns a `vec4u` for `picture`, which is rgba8unorm: return a `vec4f`",
        ),
        (
            "() -> @location(0) vec3f { return vec3f(); }",
            "",
            "effect.toml:2:1: `main` returns a `vec3f` for `picture`, which is rgba8unorm: return a `vec4f`",
        ),
        (
            "() -> @location(1) vec4f { return vec4f(); }",
            "",
            "effect.toml:2:1: `main` returns nothing at `@location(0)` for `picture`",
        ),
        (
            "() -> @location(0) u32 { return 1; }",
            "target = 'counts'\nblend = 'add'",
            "effect.toml:4:10: `main` returns a `u32` for `counts`, which is r32uint: whole numbers cannot be blended",
        ),
        (
            "() -> @location(0) f32 { return 1; }",
            "target = 'small'\nblend = 'alpha'",
            "effect.toml:4:10: `main` returns a `f32` for `small`, which is r32float: this `blend` needs an alpha, \
             so return a `vec4f`",
        ),
        (
            white,
            "target = 'small'\nmultisample = true",
            "effect.toml:4:10: `main` returns a `vec4f` for `small`, which is r32float: only formats of 8 and 16 bits \
             can be multisampled",
        ),
        (
            white,
            "depth = true\n[[draw]]\nshader = 'it.wgsl'\ndepth = true\nmultisample = true",
            "effect.toml:5:1: the passes that share the depth of `picture` must all `multisample`, or none",
        ),
        (
            "() -> Deep { return Deep(); }",
            "",
            "effect.toml:2:1: `main` writes `frag_depth`, so its pass needs `depth = true` in an `effect.toml`",
        ),
        (
            "() -> Two { return Two(); }",
            "target = ['picture', 'small']",
            "effect.toml:2:1: `picture` and `small` differ in size, so one pass cannot draw both",
        ),
        (
            "() -> Two { return Two(); }",
            "target = ['small', 'small']",
            "effect.toml:2:1: this pass writes `small` twice",
        ),
        (
            "() -> @location(0) vec4f { textureStore(stored, vec2(0), vec4f()); return vec4f(); }",
            "bind.stored = 'picture'",
            "effect.toml:2:1: this pass writes `picture` twice",
        ),
        (
            "(@location(1) a: vec4f) -> @location(0) vec4f { return a; }",
            "",
            "it.wgsl:9:14: `main` reads a `vec4f` at `@location(1)`, and the vertex stage `place` gives nothing there",
        ),
        (
            "(@location(0) a: vec4f) -> @location(0) vec4f { return a; }",
            "",
            "it.wgsl:9:14: `main` reads a `vec4f` at `@location(0)`, and the vertex stage `place` gives a `vec2f`",
        ),
        (
            "(@location(0) @interpolate(flat) a: vec2f) -> @location(0) vec4f { return a.xyxy; }",
            "",
            "it.wgsl:9:14: `main` reads a `vec2f` at `@location(0)`, and the vertex stage `place` gives one with \
             another `@interpolate`",
        ),
        (
            "() -> @location(0) vec4f { return vec4f(textureGather(0, counts, smoothly, vec2f())); }",
            "",
            "it.wgsl:5:23: a sampler cannot read the whole numbers in `counts`",
        ),
    ];
    let wrong = cases.iter().filter_map(|(fragment, keys, expected)| {
        let targets =
            "targets = { counts.format = 'r32uint', small = { format = 'r32float', size = [2, 2] } }";
        let manifest = format!("{targets}\n[[draw]]\nshader = 'it.wgsl'\n{keys}");
        let actual = effect(&manifest, &format!("{STAGES}@fragment fn main{fragment}")).complaint(EFFECT);
        (actual != *expected).then(|| format!("expected {expected}\n     got {actual}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_target_cannot_be_stored_to_through_two_variables() {
    let shader = "@group(0) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;
        @group(0) @binding(1) var again: texture_storage_2d<rgba8unorm, read_write>;
        @compute @workgroup_size(1) fn main() { textureStore(picture, vec2(0), textureLoad(again, vec2(0))); }";
    let project = effect("[[draw]]\nshader = 'it.wgsl'\nbind.again = 'picture'", shader);
    assert_eq!(project.complaint(EFFECT), "effect.toml:1:1: this pass writes `picture` twice");
}

#[test]
fn what_a_built_in_manifest_cannot_do_is_told_at_the_users_line() {
    for (manifest, expected) in [
        (
            "use = ['liquid/effect.toml']\n{PLAIN}",
            "effect.toml:1:8: `shaders/liquid/effect.toml` does not fit into this effect: ",
        ),
        (
            "use = ['lib/obstacles.toml']\ndraw = [{ group = 'obstacles' }]",
            "effect.toml:2:19: the group `obstacles` cannot run here: there is no buffer or list called `obstacles`",
        ),
        (
            "use = ['lib/surface.toml']\nbuffers.mask = {}\ndraw = [{ group = 'surface' }]",
            "effect.toml:1:8: `shaders/lib/surface.toml` does not fit into this effect: `mask` is a buffer",
        ),
    ] {
        let message = first_diagnostic(&manifest.replace("{PLAIN}", PLAIN));
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_misspelt_key_is_named() {
    let message = first_diagnostic(&format!("{PLAIN}blnd = 'add'"));
    assert!(message.starts_with("effect.toml:4:1: unknown field `blnd`"), "{message}");
}

#[test]
fn two_owners_of_a_parameter_are_both_named() {
    let text =
        stderr(&effect(&format!("{PLAIN}[params.amount]\ntype = 'toggle'"), SHADER).run(&["check", EFFECT]));
    assert!(text.contains("effect.toml:4:") && text.contains("it.wgsl:4:"), "{text}");
}

#[test]
fn a_manifest_means_the_same_however_it_was_saved() {
    let clean = format!("[defaults]\namount = 1.0\n{PLAIN}clear = [0.0, 0.0, 0.0, 1.0]\n");
    let loose = clean.replace(" = ", "\t=\t").replace(".0", "");
    for manifest in
        [clean.into_bytes(), as_windows_saves(&loose).into(), as_utf16(&loose.replace('\n', "\r\n"))]
    {
        let picture = effect("", SHADER).write("shaders/it/effect.toml", manifest).render(&["it"]);
        assert_eq!(picture.centre(), [1.0; 4]);
    }
}
