//! Frames that are drawn in tiles.

use super::*;

/// The picture, which must be the same where `CUTWATER_PORTABLE` has it drawn in several tiles.
#[track_caller]
fn same_in_tiles(project: &Project, effect: &str) -> Image {
    let mut tiled = command(project, &format!("{effect} --size 600x530 -o tiled.png"));
    stdout(tiled.env("CUTWATER_PORTABLE", "1").output().unwrap());
    let whole = project.render(&[effect, "--size", "600x530"]);
    assert_eq!(project.image("tiled.png"), whole);
    whole
}

/// Each pixel adds 1 to a buffer, beside all that a draw carries from tile to tile: clearing, depth, samples and a pair.
#[test]
fn tiles_change_no_pixel() {
    let manifest = "
        buffers.visits = {}
        draw = [
            { zero = 'visits' },
            { shader = 'wash.wgsl' },
            { shader = 'cross.wgsl', vertices = 3, instances = 2, depth = true, multisample = true },
            { shader = 'tally.wgsl' },
        ]";
    let wash = "
        @group(0) @binding(0) var<storage, read_write> visits: atomic<u32>;
        @fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
            atomicAdd(&visits, 1u);
            return vec4f(fract(pixel.xy / 100), 0, 1);
        }";
    let cross = "
        struct Corner { @builtin(position) clip: vec4f, @location(0) tint: vec4f }
        @vertex fn cross(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Corner {
            let place = array(vec2f(-1, -0.9), vec2f(1, -0.7), vec2f(0.9, 1))[index] * vec2f(1 - 2 * f32(instance), 1);
            return Corner(vec4f(place, 0.5 + 0.4 * f32(instance) * place.x, 1), vec4f(1, f32(instance), 0, 1));
        }
        @fragment fn paint(corner: Corner) -> @location(0) vec4f { return corner.tint; }";
    let tally = "
        @group(0) @binding(0) var<storage, read_write> visits: atomic<u32>;
        @group(0) @binding(1) var picture: texture_2d<f32>;
        @fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
            return vec4f(textureLoad(picture, vec2i(pixel.xy), 0).gr, f32(atomicLoad(&visits) == 600 * 530), 1);
        }";
    let project = Project::new();
    for (name, text) in
        [("effect.toml", manifest), ("wash.wgsl", wash), ("cross.wgsl", cross), ("tally.wgsl", tally)]
    {
        project.write(format!("shaders/mixed/{name}"), text);
    }
    let whole = same_in_tiles(&project, "mixed");
    assert_eq!(whole.at(599, 529)[2], 1.0);
}

#[test]
fn a_compute_pass_in_tiles_sees_the_whole_dispatch() {
    let manifest = "draw = [
        { shader = 'it.wgsl', entry = 'paint', bind.painted = 'picture' },
        { shader = 'it.wgsl', entry = 'turn', bind.painted = 'picture' },
    ]";
    let shader = "
        @group(0) @binding(0) var painted: texture_storage_2d<rgba8unorm, write>;
        @group(0) @binding(1) var picture: texture_2d<f32>;
        struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u }
        @compute @workgroup_size(16, 4) fn paint(ids: Ids, @builtin(num_workgroups) groups: vec3u) {
            textureStore(painted, ids.group.xy * vec2u(16, 4) + ids.local.xy, vec4f(vec3f(ids.group) / vec3f(groups), 1));
        }
        @compute @workgroup_size(4, 16) fn turn(@builtin(global_invocation_id) id: vec3u) {
            textureStore(painted, id.xy, textureLoad(picture, id.xy, 0).gbra);
        }";
    let project = Project::new();
    project.write("shaders/ramps/it.wgsl", shader).write("shaders/ramps/effect.toml", manifest);
    let whole = same_in_tiles(&project, "ramps");
    assert_close(whole.at(599, 529), &[132.0 / 133.0, 0.0, 37.0 / 38.0], 0.003);
}
