//! Frames made of many samples.

use super::*;

/// Half and a quarter of white's light, in sRGB.
const HALF: f32 = 0.7354;
const QUARTER: f32 = 0.5371;

/// Red counts the steps, and green is lit in the second half of each step.
const COUNTER: &str = "
@group(0) @binding(0) var<uniform> time: f32;
@group(0) @binding(1) var count: texture_2d<f32>;
@fragment fn step(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return textureLoad(count, vec2i(pixel.xy), 0) + 0.125;
}
@fragment fn show() -> @location(0) vec4f {
    return vec4f(textureLoad(count, vec2i(), 0).r, f32(fract(60.0 * time + 0.01) > 0.5), 0, 1);
}";

fn counter(project: &Project, size: &str) {
    let manifest = format!(
        "targets.count.size = {size}
        step = [{{ shader = 'it.wgsl', entry = 'step', target = 'count' }}]
        draw = [{{ shader = 'it.wgsl', entry = 'show' }}]"
    );
    project.write("shaders/counter/it.wgsl", COUNTER).write("shaders/counter/effect.toml", manifest);
}

fn light(srgb: f32) -> f32 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

#[test]
fn supersampling_averages_light_as_it_is_shown_or_raw() {
    let project = project();
    let corner = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        return vec4f(f32(uv.x < 0.5), f32(all(uv < vec2f(0.5))), 2.0 * f32(uv.y < 0.5), 0);
    }";
    let manifest = "targets.picture.format = 'rgba16float'\ndraw = [{ shader = 'it.wgsl' }]";
    project.write("shaders/corner/it.wgsl", corner).write("shaders/corner/effect.toml", manifest);
    for side in ["2", "16"] {
        let flags = ["corner", "--size", "3x3", "--supersample", side];
        let shown = project.render(&flags);
        assert_eq!(
            (shown.width, shown.at(0, 0), shown.at(2, 2)),
            (3, &[1.0; 4][..], &[0.0, 0.0, 0.0, 1.0][..])
        );
        assert_close(shown.centre(), &[HALF, QUARTER, HALF, 1.0], 0.003);
        assert_close(&[light(project.render_raw(&flags).centre()[2])], &[light(2.0) / 2.0], 1e-3);
    }
}

/// They draw in compute passes, which only a larger picture makes finer.
#[test]
fn the_solvers_are_drawn_larger() {
    let project = project();
    for effect in ["flood", "silk", "spill"] {
        let [fine, large] = ["--size 1x1 --supersample 16", "--size 16x16"].map(|flags| {
            render(&project, &format!("{effect} --set count=1000 {flags} -o out.png"));
            project.image("out.png")
        });
        let mean = (0..256).map(|index| light(large.at(index % 16, index / 16)[2])).sum::<f32>() / 256.0;
        assert_close(&[light(fine.centre()[2])], &[mean], 0.004);
    }
}

#[test]
fn an_effect_inside_another_has_its_size() {
    let project = project();
    let frame = "@group(0) @binding(0) var<uniform> resolution: vec2f;
        @group(0) @binding(1) var inner: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f { return vec4f(f32(textureDimensions(inner).x) / resolution.x); }";
    project.write("shaders/frame.wgsl", frame);
    for size in ["['width', 'height']", "[1, 1]"] {
        counter(&project, size);
        let picture = project.render(&["frame", "--set", "inner=effect:counter", "--supersample", "2"]);
        assert_eq!(picture.centre()[0], 1.0);
    }
}

#[test]
fn samples_may_span_more_than_a_picture_may() {
    let project = project();
    let stripes = "@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
        return vec4f(floor(pixel.x) % 2);
    }";
    project.write("shaders/stripes.wgsl", stripes);
    let picture = project.render(&["stripes", "--size", "4096x1", "--supersample", "4"]);
    assert_close(picture.at(4095, 0), &[HALF], 0.003);
}

#[test]
fn a_lone_channel_is_grey_however_it_is_averaged_or_mixed() {
    let project = project();
    let shader = "@fragment fn main() -> @location(0) vec4f { return vec4f(0.5); }";
    let manifest = "targets.picture.format = 'r16float'\ndraw = [{ shader = 'it.wgsl' }]";
    project.write("shaders/grey/it.wgsl", shader).write("shaders/grey/effect.toml", manifest);
    let fade = json!([{ "at": 0, "do": { "type": "switch", "effect": "glow", "over": 1000 } }]);
    project.write("fade.json", fade.to_string());
    for flags in [["--supersample", "1"], ["--supersample", "2"], ["--timeline", "fade.json"]] {
        assert_close(
            project.render(&[&["grey", "--time", "0.1"], &flags[..]].concat()).centre(),
            &[0.5; 3],
            0.003,
        );
    }
}

#[test]
fn a_step_that_builds_on_no_earlier_one_is_supersampled() {
    let project = project();
    let shader = "@group(0) @binding(0) var scene: texture_2d<f32>;
        @fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(f32(uv.x < 0.5)); }
        @fragment fn show(@builtin(position) at: vec4f) -> @location(0) vec4f { return textureLoad(scene, vec2i(at.xy), 0); }";
    let manifest = "targets = { scene = {}, copy = {} }
        step = [{ shader = 'it.wgsl', entry = 'paint', target = 'scene' }, { shader = 'it.wgsl', entry = 'show', target = 'copy' }]
        draw = [{ shader = 'it.wgsl', entry = 'show', bind = { scene = 'copy' } }]";
    project.write("shaders/staged/it.wgsl", shader).write("shaders/staged/effect.toml", manifest);
    let picture = project.render(&["staged", "--size", "3x1", "--supersample", "2", "--time", "0.1"]);
    assert_close(picture.centre(), &[HALF], 0.003);
}

#[test]
fn motion_blur_sees_time_pass_and_a_simulation_only_step() {
    let project = project();
    counter(&project, "[1, 1]");
    let blurred = |flags: &str| {
        let flags = format!("counter --size 2x2 --time 0.05 --motion-blur {flags}");
        project.render_raw(&flags.split(' ').collect::<Vec<_>>()).centre().to_vec()
    };
    assert_close(&blurred("8"), &[0.375, HALF, 0.0, 1.0], 0.003);
    assert_close(&blurred("8 --shutter 0.5"), &[0.375, 0.0], 0.003);
    assert_close(
        &[light(blurred("8 --fps 30 --supersample 2")[0])],
        &[(light(0.375) + light(0.5)) / 2.0],
        0.003,
    );
}

#[test]
fn motion_blur_leaves_the_results_of_a_simulation_alone() {
    let project = project();
    let flags = "liquid --size 48x32 --set count=200 --frames 0..20";
    render(&project, &format!("{flags} -o sharp/%d.png"));
    render(&project, &format!("{flags} -o blurred/%d.png --motion-blur 3"));
    assert_eq!(project.image("sharp/19.png"), project.image("blurred/19.png"));
    assert_ne!(project.image("sharp/19.png"), project.image("sharp/18.png"));
}

#[test]
fn a_seamless_clip_starts_with_what_would_follow_its_end() {
    let project = project();
    counter(&project, "[1, 1]");
    render(&project, "counter --frames 1..6 --seamless 0.0333 -o out/%d.png");
    let reds =
        names(&project, "out").into_iter().map(|name| project.image(format!("out/{name}")).centre()[0]);
    let halfway = (light(0.875) + light(0.25)) / 2.0;
    let expected = [light(0.75), halfway, light(0.375), light(0.5), light(0.625)];
    assert_close(&reds.map(light).collect::<Vec<_>>(), &expected, 0.004);

    project.ffmpeg("-f lavfi -i aevalsrc=t/2:c=stereo:d=2 ramp.wav");
    render(&project, "glow --fps 10 --frames 0..10 --seamless 0.4 --audio ramp.wav -o loop.mov");
    let sound = project.sound("loop.mov", LEFT);
    assert_eq!(sound.len(), 44_100);
    assert_close(&[0, 8820, 22_050, 44_099].map(|place| sound[place]), &[0.5, 0.35, 0.25, 0.5], 1e-3);
}

#[test]
fn what_cannot_be_done_is_refused_before_any_drawing() {
    let project = project();
    for (flags, code, message) in [
        ("--alpha --frames 0..2 -o out/a.mp4", 1, "`out/a.mp4` cannot hold alpha"),
        ("--supersample 5 --size 3840x2160 -o out/a.png", 1, "can be supersampled by 4 at most"),
        ("--seamless 1 -o out/a.png", 1, "needs a clip that is at least as long"),
        ("--seamless 1 --frames 0..59 -o out/%d.png", 1, "such as `--frames 0..120`"),
        ("--seamless 0.04 --fps 10 --frames 0..9 -o out/%d.png", 1, "too short to change a frame"),
        ("--motion-blur 0 -o out/a.png", 2, "1..=1024"),
        ("--motion-blur 2 --target depth -o out/a.png", 2, "cannot be used with"),
    ] {
        assert_fails(&command(&project, &format!("glow {flags}")).output().unwrap(), code, message);
        assert!(!project.path("out").exists());
    }
}
