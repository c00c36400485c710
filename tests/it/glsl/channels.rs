//! Images and buffers in `iChannel0` to `iChannel3`, and the Common file.

use super::{shader, toy};
use crate::support::*;

/// Draws with a 2x4 image in two channels. Its red is 1 in the top row, and its green 1 in the right column.
fn with_image(globals: &str, body: &str) -> Image {
    let manifest = "images.flag.file = 'flag.png'
        [[draw]]
        shader = 'image.glsl'
        bind.iChannel0 = { from = 'flag', filter = 'nearest', wrap = 'repeat' }
        bind.iChannel3 = { from = 'flag', filter = 'linear', wrap = 'clamp' }";
    let project = toy(&shader(globals, body), manifest);
    let flag = image::RgbImage::from_fn(2, 4, |x, y| [255 * u8::from(y == 0), 255 * x as u8, 0].into());
    flag.save(project.path("shaders/toy/flag.png")).unwrap();
    project.render_raw(&["toy", "--size", "2x4"])
}

#[test]
fn every_lookup_keeps_an_image_the_right_way_up() {
    let body = "vec2 uv = p / iResolution.xy;
        o = texture(iChannel0, uv) + textureLod(iChannel0, uv, 0.) + texelFetch(iChannel3, ivec2(p), 0)
            + textureGrad(iChannel0, uv, dFdx(uv), dFdy(uv)) + textureProj(iChannel0, vec3(2. * uv, 2))
            + textureOffset(iChannel0, uv - vec2(0, .25), ivec2(0, 1))
            + texelFetchOffset(iChannel3, ivec2(p) - 1, 0, ivec2(1));";
    let picture = with_image("", body);
    assert_close(picture.at(0, 0), &[7.0, 0.0], 0.0);
    assert_close(picture.at(1, 3), &[0.0, 7.0], 0.0);
}

#[test]
fn each_channel_keeps_its_sampler_through_functions() {
    let globals = "float red(sampler2D sampler, float v) { return textureLod(sampler, vec2(.25, v), 0.).r; }";
    let body =
        "o = vec4(red(((iChannel0)), .75), red(iChannel3, .75), red(iChannel0, 1.1), red(iChannel3, 1.1));";
    assert_close(with_image(globals, body).centre(), &[1.0, 0.5, 0.0, 1.0], 0.01);
}

#[test]
fn channels_have_sizes_and_are_zero_outside() {
    let body = "o = vec4(iChannelResolution[3].xy, textureSize(iChannel0, 0).y, texelFetch(iChannel0, ivec2(1, 4), 0).g);
        o.w += texelFetch(iChannel3, ivec2(-1, 0), 0).a;";
    assert_close(with_image("", body).centre(), &[2.0, 4.0, 4.0, 0.0], 0.0);
}

#[test]
fn buffers_feed_back_and_share_the_common_file() {
    let manifest = "common = 'common.glsl'
        targets.a.format = 'rgba32float'
        targets.b.format = 'rgba32float'
        step = [
            { shader = 'a.glsl', target = 'a', bind = { iChannel0 = 'a' } },
            { shader = 'b.glsl', target = 'b', bind = { iChannel1 = 'a' } },
        ]
        draw = [{ shader = 'image.glsl', bind = { iChannel0 = 'b' } }]";
    // The bottom row of A lights up in the first frame, and rises by one in each that follows.
    let rise = "o = iFrame == 0 ? vec4(p.y < 1.) : FETCH(iChannel0, p - vec2(0, 1.25));";
    let project = toy(&shader("", "o = texture(iChannel0, p / iResolution.xy);"), manifest);
    project
        .write(
            "shaders/toy/common.glsl",
            "#include \"gain.glsl\"\n#define FETCH(c, p) texelFetch(c, ivec2(floor(p + vec2(0, .25))), 0)",
        )
        .write("shaders/toy/gain.glsl", "uniform float gain = 3.;")
        .write("shaders/toy/a.glsl", shader("", rise))
        .write("shaders/toy/b.glsl", shader("", "o = gain * FETCH(iChannel1, p);"));
    let picture = project.render_raw(&["toy", "--size", "1x8", "--time", "0.05"]);
    let column: Vec<f32> = picture.pixels().map(|pixel| pixel[3]).collect();
    assert_close(&column, &[0.0, 0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 0.0], 1e-4);
}

#[test]
fn a_channel_with_nothing_in_it_is_black() {
    let image = shader("", "o = .25 + texture(iChannel2, p);");
    assert_close(toy(&image, super::ONE_PASS).render_raw(&["toy"]).centre(), &[0.25; 3], 0.0);
}

#[test]
fn a_small_offset_counts_along_both_axes() {
    let manifest = "targets.a.format = 'rgba32float'
        step = [{ shader = 'a.glsl', target = 'a' }]
        draw = [{ shader = 'image.glsl', bind = { iChannel0 = 'a' } }]";
    let slopes = "vec2 e = vec2(1. / 2048., 0);
        o = 2048. * vec4(AT(8.5 + e).x, AT(8.5 + e.yx).y, AT(8.5 - e.yx).y, AT(9. + e.yx).y - .5);";
    let project = toy(&shader("#define AT(p) texture(iChannel0, (p) / iResolution.xy)", slopes), manifest);
    project.write("shaders/toy/a.glsl", shader("", "o = vec4(p - 8.5, 0, 0);"));
    assert_close(project.render_raw(&["toy"]).centre(), &[1.0, 1.0, -1.0, 1.0], 0.02);
}

#[test]
fn feedback_through_the_middle_of_each_row_does_not_drift() {
    let manifest = "targets.a.format = 'rgba32float'
        step = [{ shader = 'a.glsl', target = 'a', bind = { iChannel0 = 'a' } }]
        draw = [{ shader = 'image.glsl', bind = { iChannel0 = 'a' } }]";
    let project = toy(&shader("", "o = texelFetch(iChannel0, ivec2(p), 0) - mod(p.y - .5, 2.);"), manifest);
    let keep = "o = iFrame == 0 ? vec4(mod(p.y - .5, 2.)) : texture(iChannel0, p / iResolution.xy);";
    project.write("shaders/toy/a.glsl", shader("", keep));
    let picture = project.render_raw(&["toy", "--size", "1x540", "--time", "0.5"]);
    assert!(picture.pixels().all(|pixel| pixel[0].abs() < 0.002));
}

#[test]
fn a_channel_that_is_read_by_direction_is_a_cube_map() {
    let project = Project::new();
    let globals = "const float SIDE = 4.; float sized_by_a_float[int(SIDE)];
        vec4 look(vec3 ray, samplerCube sky) { return textureLod(sky, ray, 0.); }";
    project.write(
        "toy.glsl",
        shader(globals, "o = look(vec3(1), iChannel0) * textureCube(iChannel1, vec3(1));"),
    );
    let picture = project.render(&["toy.glsl", "--set", "iChannel0=white", "--set", "iChannel1=white"]);
    assert_close(picture.centre(), &[1.0; 3], 0.0);
}
