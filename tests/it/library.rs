//! The functions in `shaders/lib`.

use crate::support::*;

/// Draws `expression` of `pixel` into floats, with the whole library at hand.
fn evaluate(expression: &str) -> Image {
    let includes =
        ["hash", "noise", "sdf", "color"].map(|name| format!("#include \"lib/{name}.wgsl\"\n")).concat();
    let main = "@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f";
    let project = Project::new();
    project.write("shaders/probe/main.wgsl", format!("{includes}{main} {{ return vec4f({expression}); }}"));
    let manifest = "targets.picture.format = 'rgba32float'\ndraw = [{ shader = 'main.wgsl' }]";
    project.write("shaders/probe/effect.toml", manifest).render_raw(&["probe", "--size", "64x64"])
}

#[test]
fn distances_colours_and_rotations_have_their_known_values() {
    let cases = [
        ("sdf_rectangle(vec2f(4, 5), vec2f(1))", 5.0),
        ("sdf_box(vec3f(0, 0.5, 0), vec3f(1, 1, 2))", -0.5),
        ("sdf_segment(vec2f(5, 4), vec2f(0), vec2f(2, 0))", 5.0),
        ("sdf_torus(vec3f(0, 4, 0), 3, 1)", 4.0),
        ("sdf_cylinder(vec3f(4, 6, 0), 1, 2)", 5.0),
        ("sdf_capsule(vec3f(0, 3, 0), vec3f(0), vec3f(0), 1)", 2.0),
        ("smooth_union(1, 1, 0.4) + smooth_union(1, 2, 0)", 1.9),
        ("smooth_difference(-1, -2, 0.1)", 2.0),
        ("rotate2(vec2f(1, 0), radians(90.0)).y", 1.0),
        ("rotate3(vec3f(0, 0, 1), vec3f(0, 1, 0), radians(90.0)).x", 1.0),
        ("linear_from_srgb(vec3f(0.5)).x", 0.21404),
        ("srgb_from_linear(vec3f(0.21404)).x", 0.5),
        ("dot(srgb_from_hsv(1.0 / 12.0, 1, 1), vec3f(1, 2, 4))", 2.0),
        ("dot(srgb_from_hsv(2.0 / 3.0, 1, 1), vec3f(1, 2, 4))", 4.0),
        ("luminance(tone_map(vec3f(1e4, 0, 0)))", 1.0),
        ("length(random_direction(5))", 1.0),
    ];
    let list = cases.map(|(call, _)| call).join(", ");
    let picture = evaluate(&format!("array({list})[u32(pixel.x) % {}]", cases.len()));
    for (x, (call, expected)) in cases.into_iter().enumerate() {
        assert!((picture.at(x, 0)[0] - expected).abs() < 1e-3, "{call} is {:?}", picture.at(x, 0));
    }
}

#[test]
fn random_numbers_are_even_and_unrelated() {
    let seed = "hash2(vec2i(pixel.xy) - 32)";
    let picture = evaluate(&format!("random3({seed}), random(u32(pixel.x) + 64 * u32(pixel.y))"));
    // 4,096 pixels in 16 cells: 256 each, give or take 16.
    for (a, b) in [(0, 1), (1, 2), (0, 3)] {
        let mut cells = [0.0; 16];
        picture
            .pixels()
            .for_each(|pixel| cells[(pixel[a] * 4.0) as usize * 4 + (pixel[b] * 4.0) as usize] += 1.0);
        assert_close(&cells, &[256.0; 16], 64.0);
    }
}

#[test]
fn noise_is_smooth_varied_and_within_its_range() {
    let point = "(pixel.xy / 12.0 - 2.5)";
    let picture = evaluate(&format!(
        "noise2({point}), noise3(vec3f({point}, pixel.x / 30.0)), fractal_noise2({point}, 2), cell_noise2({point}) - 0.5"
    ));
    for channel in 0..4 {
        let values: Vec<f32> = picture.pixels().map(|pixel| pixel[channel]).collect();
        assert!(values.iter().all(|value| value.abs() <= 1.0));
        assert!(values.iter().any(|value| *value > 0.15) && values.iter().any(|value| *value < -0.15));
        let sideways = values.chunks(64).flat_map(|row| row.windows(2)).map(|pair| pair[0] - pair[1]);
        let downward = values.iter().zip(&values[64..]).map(|(a, b)| a - b);
        assert!(sideways.chain(downward).all(|step| step.abs() < 0.2), "channel {channel} has a seam");
    }
}
