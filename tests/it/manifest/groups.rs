//! Groups and their arguments, and what manifests take in.

use super::*;

#[test]
fn arguments_reach_arithmetic_uniforms_targets_and_variables() {
    let manifest = r#"
        targets.one = { format = "rgba16float" }
        targets.many = { format = "rgba16float", levels = 2 }
        let.twice = "2 * gain"

        [groups.fill]
        takes = ["into", "gain", "tint"]
        passes = [{ shader = "it.wgsl", entry = "fill", target = "into", blend = "add", repeat = "tint.y" }]

        [groups.fill_level]
        takes = ["pyramid", "gain"]
        passes = [{ group = "fill", with = { into = "pyramid[1]", gain = "gain + 1", tint = ["gain", 1] } }]

        [groups.show]
        takes = ["first", "second"]
        passes = [{ shader = "it.wgsl", entry = "show" }]

        [[draw]]
        passes = [
            { group = "fill", with = { into = "one", gain = 3, tint = [0.5, 2] } },
            { group = "fill_level", with = { pyramid = "many", gain = 10 } },
            { group = "show", with = { first = "one", second = "many[1]" } },
        ]

        [targets.picture]
        format = "rgba16float"
    "#;
    let shader = "
        struct Given { gain: f32, twice: f32, tint: vec2f }
        @group(0) @binding(0) var<uniform> given: Given;
        @group(0) @binding(1) var first: texture_2d<f32>;
        @group(0) @binding(2) var second: texture_2d<f32>;
        @fragment fn fill() -> @location(0) vec4f { return vec4f(given.gain, given.twice, given.tint); }
        @fragment fn show() -> @location(0) vec4f {
            return textureLoad(first, vec2(0), 0) + 100 * textureLoad(second, vec2(0), 0).xzww;
        }
    ";
    assert_eq!(effect(manifest, shader).render_raw(&["it"]).centre(), [1106.0, 1012.0, 101.0, 104.0]);
}

#[test]
fn a_scratch_buffer_serves_both_phases_and_grows_with_no_reset() {
    let manifest = "
        params.room = { type = 'integer', default = 1 }
        buffers = { spare = { count = 'room', scratch = true }, total = {} }
        step = [{ zero = 'spare' }, { shader = 'it.wgsl', threads = 1 }]
        draw = [{ zero = 'spare' }]";
    let shader = "
        @group(0) @binding(0) var<storage, read_write> spare: array<u32>;
        @group(0) @binding(1) var<storage, read_write> total: u32;
        @compute @workgroup_size(1) fn main() { total += arrayLength(&spare); }";
    let server = effect(manifest, shader).serve(&["--effect", "it", "--paused"]);
    server.step(2);
    server.put("/api/params/it/room", 10);
    server.step(1);
    assert_eq!(server.get("/api/buffers/total"), json!([12]));
}

#[test]
fn only_a_manifest_that_uses_another_can_replace_its_entries() {
    let shader = "@group(0) @binding(0) var<uniform> grey: f32;
        @fragment fn main() -> @location(0) vec4f { return vec4f(grey); }";
    let project = effect("use = ['a.toml', 'b.toml']\ndraw = [{ shader = 'it.wgsl' }]", shader);
    project.write("shaders/it/a.toml", "let.grey = 0").write("shaders/it/b.toml", "let.grey = 1");
    assert_eq!(project.complaint(EFFECT), "b.toml:1:5: there is already a `[let]` entry called `grey`");
    project.write("shaders/it/b.toml", "use = ['a.toml']\nlet.grey = 1");
    assert_close(project.render(&["it"]).centre(), &[1.0], 0.0);
}
