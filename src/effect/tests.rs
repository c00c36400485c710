use std::collections::HashMap;

use bytes::Bytes;

use super::Plan;
use crate::files::{FileError, Files};
use crate::shader::Compiler;

/// Files that count as built in, but for one.
struct Shipped<'a> {
    files: HashMap<&'a str, &'a str>,
    edited: &'a str,
}

impl Files for Shipped<'_> {
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        self.files.read(path, limit)
    }

    fn is_pristine(&self, path: &str, _text: &str) -> bool {
        path != self.edited
    }
}

#[test]
fn loops_go_unguarded_only_while_the_whole_effect_is_unedited() {
    let files = HashMap::from([
        ("effect.toml", "use = ['lists.toml']\ndraw = [{ group = 'link' }, { shader = 'walk.wgsl' }]"),
        ("lists.toml", "buffers.next.count = 9\ngroups.link = [{ passes = [{ shader = 'link.wgsl' }] }]"),
        ("next.wgsl", "@group(0) @binding(0) var<storage, read_write> next: array<u32>;"),
        ("end.wgsl", "const END = 0u;"),
        (
            "link.wgsl",
            "#include \"next.wgsl\"\n#include \"end.wgsl\"\n@compute @workgroup_size(1) fn main() { next[1] = END; }",
        ),
        (
            "walk.wgsl",
            "#include \"next.wgsl\"\n@compute @workgroup_size(1) fn main() { var at = 1u; while at > 0 { at = next[at]; } }",
        ),
    ]);
    let compiler = Compiler::default();
    for edited in files.keys().copied().chain(["unrelated.wgsl"]) {
        let plan =
            Plan::load("effect.toml", &Shipped { files: files.clone(), edited }, &compiler, 100).unwrap();
        assert_eq!(
            plan.passes[1].stages[0].entry.loops.len(),
            usize::from(files.contains_key(edited)),
            "{edited}"
        );
    }
}

#[test]
fn a_driver_cannot_read_a_member_that_is_taken_for_an_input() {
    let shader = "struct Params { t: f32,\n/// @drive(t)\nglow: f32 }
        @group(0) @binding(0) var<uniform> u: Params;
        @fragment fn main() -> @location(0) vec4f { return vec4f(u.t * u.glow); }";
    let mistakes = Plan::load("a.wgsl", &HashMap::from([("a.wgsl", shader)]), &Compiler::default(), 1);
    let message = &mistakes.unwrap_err()[0].message;
    assert!(message.starts_with("`@drive`: `t` is not a number that a driver knows"), "{message}");
}

#[test]
fn steps_come_first_where_they_are_glsl_unless_the_manifest_says() {
    for (shader, key, expected) in [
        ("a.wgsl", "", false),
        ("a.glsl", "", true),
        ("a.wgsl", "step_first = true", true),
        ("a.glsl", "step_first = false", false),
    ] {
        let manifest = format!("{key}\ntargets.a = {{}}\nstep = [{{ shader = '{shader}', target = 'a' }}]");
        let files = HashMap::from([
            ("effect.toml", manifest.as_str()),
            ("a.wgsl", "@fragment fn main() -> @location(0) vec4f { return vec4f(); }"),
            ("a.glsl", "void mainImage(out vec4 o, vec2 p) { o = vec4(0); }"),
        ]);
        assert_eq!(Plan::load("effect.toml", &files, &Compiler::default(), 1).unwrap().step_first, expected);
    }
}
