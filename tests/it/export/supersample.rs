//! `--supersample` beside simulations: they keep their results, and what is drawn of them gets finer.

use super::*;

/// A quarter of white's light, in sRGB.
const QUARTER: f32 = 0.5371;
const THREE_QUARTERS: f32 = 0.8808;

/// Each pixel scrambles its neighbour's last value, so any change of size or place shows.
const SCRAMBLE: &str = "void mainImage(out vec4 color, vec2 at) {
    color = fract(7.3 * texture(iChannel0, (at + vec2(1, 0)) / iResolution.xy) + sin(at.x * at.y));
}";

/// Red and green show the buffer pixel for pixel. Blue covers a quarter of the pixel in column 2, row 13.
const IMAGE: &str = "void mainImage(out vec4 color, vec2 at) {
    color.r = texelFetch(iChannel0, ivec2(at), 0).r;
    color.g = texture(iChannel0, at / iResolution.xy).g;
    color.ba = vec2(at.x < 2.25 && at.y < 3.0, 1);
}";

fn feedback_toy() -> Project {
    let manifest = "targets.buffer.format = 'rgba32float'
        step = [{ shader = 'buffer.glsl', target = 'buffer', bind.iChannel0 = 'buffer' }]
        draw = [{ shader = 'image.glsl', bind.iChannel0 = 'buffer' }]";
    let project = project();
    for (name, text) in [("effect.toml", manifest), ("buffer.glsl", SCRAMBLE), ("image.glsl", IMAGE)] {
        project.write(format!("shaders/toy/{name}"), text);
    }
    project
}

fn draw(project: &Project, flags: &str) -> Image {
    render(project, &format!("{flags} --time 0.1 -o out.png"));
    project.image("out.png")
}

fn channel(picture: &Image, channel: usize) -> Vec<f32> {
    let places = (0..picture.height).flat_map(|y| (0..picture.width).map(move |x| (x, y)));
    places.map(|(x, y)| picture.at(x, y)[channel]).collect()
}

#[test]
fn a_feedback_buffer_keeps_its_bytes_and_its_image_gets_smooth_edges() {
    let project = feedback_toy();
    let [plain, fine] = ["toy", "toy --supersample 4"].map(|flags| draw(&project, flags));
    assert_ne!(plain.at(5, 5), plain.at(6, 5));
    assert_eq!([channel(&fine, 0), channel(&fine, 1)], [channel(&plain, 0), channel(&plain, 1)]);
    assert_close(&[1, 2, 3].map(|x| fine.at(x, 13)[2]), &[1.0, QUARTER, 0.0], 0.003);
    assert_eq!([plain.at(2, 13)[2], fine.at(1, 12)[2]], [0.0, 0.0]);
}

#[test]
fn an_effect_inside_another_is_drawn_finely_and_simulated_with_as_it_was() {
    let project = feedback_toy();
    let shader = "@group(0) @binding(0) var inner: texture_2d<f32>;
        @group(0) @binding(1) var kept: texture_2d<f32>;
        @group(0) @binding(2) var smoothly: sampler;
        @fragment fn keep(@location(0) uv: vec2f) -> @location(0) vec4f { return textureSample(inner, smoothly, uv); }
        @fragment fn show(@location(0) uv: vec2f) -> @location(0) vec4f {
            return vec4f(textureSample(kept, smoothly, uv).b, textureSample(inner, smoothly, uv).gb, 1);
        }";
    let manifest = "targets.kept = {}
        images.inner.file = 'effect:toy'
        step = [{ shader = 'it.wgsl', entry = 'keep', target = 'kept' }]
        draw = [{ shader = 'it.wgsl', entry = 'show' }]";
    project.write("shaders/outer/it.wgsl", shader).write("shaders/outer/effect.toml", manifest);
    render(&project, "outer --supersample 4 --frames 5..7 -o %d.png");
    let (outer, inner) = (project.image("6.png"), draw(&project, "toy --supersample 4"));
    assert_eq!(channel(&outer, 0), channel(&draw(&project, "toy"), 2));
    assert_eq!([channel(&outer, 1), channel(&outer, 2)], [channel(&inner, 1), channel(&inner, 2)]);
}

/// Effects that only draw, each beside a twin with a simulation, which is therefore drawn at offsets.
fn twins(effects: &[(&str, &str)], files: &[(&str, &str)]) -> Project {
    let state = "targets.state = {}
        step = [{ shader = 'step.glsl', target = 'state', bind.iChannel0 = 'state' }]";
    let project = project();
    for (effect, draws) in effects {
        for (folder, steps) in [(effect.to_string(), ""), (format!("{effect}_twin"), state)] {
            project.write(format!("shaders/{folder}/effect.toml"), format!("{draws}\n{steps}"));
            for (name, text) in files.iter().chain(&[("step.glsl", SCRAMBLE)]) {
                project.write(format!("shaders/{folder}/{name}"), text);
            }
        }
    }
    project
}

/// A slanted triangle, and one that covers the picture with nothing to spare at two of its sides.
const TRIANGLES: &str = "
    @vertex fn slanted(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        return vec4f(array(vec2f(-0.9, -0.8), vec2f(0.8, -0.3), vec2f(0.1, 0.9))[index], 0, 1);
    }
    @vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        return vec4f(array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[index], 0.5, 1);
    }
    @fragment fn white() -> @location(0) vec4f { return vec4f(1); }
    @fragment fn green() -> @location(0) vec4f { return vec4f(0, 1, 0, 1); }";

/// A triangle goes to a target, which a second pass reads through a filter and adds a disc to.
#[test]
fn offsets_give_the_picture_that_a_larger_one_would() {
    let post = "@group(0) @binding(0) var source: texture_2d<f32>;
        @group(0) @binding(1) var smoothly: sampler;
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            return vec4f(textureSample(source, smoothly, uv).r, f32(distance(uv, vec2f(0.4, 0.7)) < 0.37), 0, 1);
        }";
    let draws = "targets.scene = {}
        draw = [
            { shader = 'triangles.wgsl', vertex = 'slanted', entry = 'white', target = 'scene' },
            { shader = 'post.wgsl', bind.source = 'scene' },
        ]";
    let project = twins(&[("it", draws)], &[("triangles.wgsl", TRIANGLES), ("post.wgsl", post)]);
    let [larger, twin] = ["it", "it_twin"].map(|effect| draw(&project, &format!("{effect} --supersample 4")));
    assert_eq!(twin, larger);
    assert!([0, 1].iter().all(|&index| channel(&twin, index).iter().any(|value| value.fract() > 0.0)));
}

/// The first pass draws a ramp, and the later ones look it up between its texels. The last turns it into an edge, which
/// crosses the pixels of row 8 or column 8 at a quarter if the offset counts once.
#[test]
fn an_offset_counts_once_however_many_passes_and_effects_follow() {
    let ramp = "void mainImage(out vec4 color, vec2 at) { color = vec4(at / iResolution.xy, 0, 1); }";
    let slide = "void mainImage(out vec4 color, vec2 at) { color = texture(iChannel0, (at + 0.25) / iResolution.xy); }";
    let edge = "void mainImage(out vec4 color, vec2 at) {
        color = vec4(lessThan(texture(iChannel0, (at + 0.25) / iResolution.xy) * 16.0, vec4(8.75, 8.75, 0, 99)));
    }";
    let slid = "{ shader = 'ramp.glsl' }, { shader = 'slide.glsl', bind.iChannel0 = 'picture' }";
    let floats = "targets.picture.format = 'rgba16float'";
    let inner = format!("{floats}\ndraw = [{slid}]");
    let chain = format!("{floats}\ndraw = [{slid}, {{ shader = 'edge.glsl', bind.iChannel0 = 'picture' }}]");
    let outer = "images.iChannel0.file = 'effect:inner_twin'\ndraw = [{ shader = 'edge.glsl' }]";
    let flipped = format!("images.iChannel0.flip = true\n{outer}");
    let project = twins(
        &[("inner", &inner), ("chain", &chain), ("outer", outer), ("flipped", &flipped)],
        &[("ramp.glsl", ramp), ("slide.glsl", slide), ("edge.glsl", edge)],
    );
    for (effect, rows) in [("chain_twin", [8, 7, 6]), ("outer", [8, 7, 6]), ("flipped", [7, 8, 9])] {
        let picture = draw(&project, &format!("{effect} --supersample 4"));
        assert_close(&[7, 8, 9].map(|x| picture.at(x, 4)[0]), &[1.0, QUARTER, 0.0], 0.003);
        let share = if effect == "flipped" { THREE_QUARTERS } else { QUARTER };
        assert_close(&rows.map(|y| picture.at(4, y)[1]), &[1.0, share, 0.0], 0.003);
    }
}

#[test]
fn a_pixel_that_is_numbered_from_its_corner_reads_no_neighbour() {
    let project = feedback_toy();
    let plain = channel(&draw(&project, "toy"), 0);
    for fetch in
        ["color = load(at - 0.5);", "at -= vec2(0.5); color = texelFetch(iChannel0, ivec2(floor(at)), 0);"]
    {
        let image = format!(
            "vec4 load(vec2 corner) {{ return texelFetch(iChannel0, ivec2(corner), 0); }}
            void mainImage(out vec4 color, vec2 at) {{ {fetch} }}"
        );
        project.write("shaders/toy/image.glsl", image);
        assert_eq!(channel(&draw(&project, "toy --supersample 4"), 0), plain, "{fetch}");
    }
    let shader = "@group(0) @binding(0) var iChannel0: texture_2d<f32>;
        struct Fragment { @builtin(position) at: vec4f }
        @fragment fn main(own: Fragment) -> @location(0) vec4f { return textureLoad(iChannel0, vec2i(own.at.xy - 0.5), 0); }";
    let manifest = project.read("shaders/toy/effect.toml").replace("image.glsl", "image.wgsl");
    project.write("shaders/toy/image.wgsl", shader).write("shaders/toy/effect.toml", manifest);
    assert_eq!(channel(&draw(&project, "toy --supersample 4"), 0), plain);
}

#[test]
fn a_multisampled_pass_at_an_offset_covers_the_border() {
    let draws = |keys| {
        format!(
            "draw = [
                {{ shader = 'triangles.wgsl', vertex = 'slanted', entry = 'white', depth = true, {keys} }},
                {{ shader = 'triangles.wgsl', vertex = 'cover', entry = 'green', depth = true, {keys} }},
            ]"
        )
    };
    let [once, several] = ["multisample = false", "multisample = true"].map(draws);
    let project = twins(&[("once", &once), ("several", &several)], &[("triangles.wgsl", TRIANGLES)]);
    let picture = draw(&project, "several_twin --supersample 4");
    assert_eq!(channel(&picture, 1), [1.0; 256]);
    assert_eq!(picture, draw(&project, "once --supersample 4"));
}

#[test]
fn an_effect_is_enlarged_unless_its_state_could_tell() {
    let shader = "
        @group(0) @binding(0) var cells: texture_storage_2d<r32float, read_write>;
        @group(0) @binding(1) var brushed: texture_storage_2d<r32float, write>;
        @group(0) @binding(2) var<storage, read_write> tally: array<f32>;
        @group(0) @binding(3) var<uniform> resolution: vec2f;
        @compute @workgroup_size(1) fn grow() { textureStore(cells, vec2i(), textureLoad(cells, vec2i()) + 1); }
        @compute @workgroup_size(1) fn brush() { textureStore(brushed, vec2i(1), vec4f(1)); }
        @compute @workgroup_size(1) fn count(@builtin(global_invocation_id) id: vec3u) { tally[id.x] += 1; }
        @compute @workgroup_size(1) fn cross() { tally[0] += 1 / resolution.x; }
        @fragment fn width() -> @location(0) vec4f { return vec4f(resolution.x / 32); }";
    let project = project();
    project.write("shaders/kept/it.wgsl", shader);
    for (steps, is_enlarged) in [
        (&["entry = 'grow'"][..], false),
        (&["entry = 'brush', bind.brushed = 'cells'", "entry = 'grow'"], false),
        (&["entry = 'width', target = 'cells', when = 'frame == 0'", "entry = 'grow'"], false),
        (&["entry = 'width', target = 'cells'", "entry = 'grow'"], true),
        (&["when = 'frame > 0', passes = [{ entry = 'width', target = 'cells' }, { entry = 'grow' }]"], true),
        (&["repeat = 2, passes = [{ entry = 'width', target = 'cells' }, { entry = 'grow' }]"], true),
        (&["entry = 'count'"], false),
        (&["entry = 'count', threads = 8"], true),
        (&["entry = 'count', threads = 8, repeat = 'width'"], false),
        (&["entry = 'cross', threads = 1"], false),
    ] {
        let steps: Vec<_> = steps.iter().map(|keys| format!("{{ {keys} }}")).collect();
        let manifest = format!(
            "targets.cells.format = 'r32float'
            buffers.tally.count = 1024
            step = [{}]
            draw = [{{ shader = 'it.wgsl', entry = 'width' }}]",
            steps.join(", ").replace("entry", "shader = 'it.wgsl', entry")
        );
        project.write("shaders/kept/effect.toml", manifest);
        assert_eq!(draw(&project, "kept --supersample 2").centre()[0] == 1.0, is_enlarged, "{steps:?}");
    }
}

#[test]
fn a_compute_toy_with_its_size_compiled_in_keeps_that_size() {
    let project = project();
    let shader = "#storage sums array<f32>
    @compute @workgroup_size(16, 16) fn main_image(@builtin(global_invocation_id) id: vec3u) {
        sums[id.x + id.y * SCREEN_WIDTH] += f32(id.x % 2) / 10;
        textureStore(screen, id.xy, vec4f(sums[id.x + id.y * SCREEN_WIDTH]));
    }";
    project.write("shaders/stripes.wgsl", shader);
    assert_eq!(draw(&project, "stripes --supersample 3"), draw(&project, "stripes"));
}
