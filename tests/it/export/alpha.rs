//! `--alpha`, in files and in the built-in effects.

use super::*;

/// Red: solid on the left, half transparent in the middle, and gone on the right.
const PANES: &str = "
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(0.9, 0.1, 0.1, 1.0 - floor(3.0 * uv.x) / 2.0);
}";

#[test]
fn ffmpeg_reads_back_the_alpha_and_the_sound() {
    let project = project();
    project.write("shaders/panes.wgsl", PANES);
    project.ffmpeg("-f lavfi -i aevalsrc=0.5*sin(2*PI*440*t):c=stereo:d=1 tone.wav");
    for size in ["96x16", "95x15"] {
        for format in ["png", "webm", "mov"] {
            let (file, frames) = (format!("{size}.{format}"), if format == "png" { 1 } else { 5 });
            render(
                &project,
                &format!(
                    "panes --alpha --audio tone.wav --size {size} --fps 10 --frames 0..{frames} -o {file}"
                ),
            );
            let pictures = frames_of(&project, &file);
            assert_eq!(pictures.len(), frames, "{file}");
            for picture in pictures {
                assert_close(picture.at(8, 8), &[0.9, 0.1, 0.1, 1.0], 3.01 * BYTE);
                assert_close(picture.at(48, 8), &[0.9, 0.1, 0.1, 0.5], 3.01 * BYTE);
                assert_eq!([8, 88].map(|x| picture.at(x, 8)[3]), [1.0, 0.0], "{file}");
            }
            if frames > 1 {
                let sound = project.sound(&file, LEFT);
                assert_close(
                    &[sound.len() as f32 / 44_100.0, sound.iter().copied().fold(0.0, f32::max)],
                    &[0.5, 0.5],
                    0.03,
                );
            }
        }
    }
    assert_close(project.render(&["panes"]).at(60, 8), &[0.9, 0.1, 0.1, 1.0], 0.003);
}

#[test]
fn a_float_picture_keeps_its_alpha_too() {
    let project = project();
    project.write("shaders/deep/panes.wgsl", PANES).write(
        "shaders/deep/effect.toml",
        "targets.picture.format = 'rgba16float'\ndraw = [{ shader = 'panes.wgsl' }]",
    );
    assert_close(project.render(&["deep", "--alpha"]).centre(), &[0.9, 0.1, 0.1, 0.5], 0.003);
    assert_close(project.render(&["deep"]).centre(), &[0.9, 0.1, 0.1, 1.0], 0.003);
}

#[test]
fn what_is_transparent_tints_no_edge_and_no_fade() {
    let project = project();
    let edge = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        return select(vec4f(0, 1, 0, 0), vec4f(1, 0, 0, 1), uv.x < 0.5);
    }";
    project.write("shaders/edge.wgsl", edge);
    let averaged = project.render(&["edge", "--alpha", "--size", "3x1", "--supersample", "2"]);
    assert_close(averaged.centre(), &[1.0, 0.0, 0.0, 0.5], 0.003);

    project.write(
        "fade.json",
        json!([{ "at": 0, "do": { "type": "switch", "effect": "glow", "over": 4, "ease": "linear" } }])
            .to_string(),
    );
    let fading = project.render(&["edge", "--alpha", "--timeline", "fade.json", "--time", "1"]);
    assert_close(fading.at(60, 8), &[0.25, 0.0, 0.0, 0.25], 0.003);
    assert_close(fading.at(8, 8), &[0.8125, 0.0, 0.0, 1.0], 0.003);
    assert_eq!(fading.at(8, 8), project.render(&["edge", "--timeline", "fade.json", "--time", "1"]).at(8, 8));
}

#[test]
fn an_effect_inside_another_keeps_its_background() {
    let project = project();
    let asked = "@group(0) @binding(0) var<uniform> wants_alpha: f32;
        @fragment fn main() -> @location(0) vec4f { return vec4f(wants_alpha, 1, 0, 1); }";
    let frame = "@group(0) @binding(0) var inner: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f { return textureLoad(inner, vec2i(), 0); }";
    project.write("shaders/asked.wgsl", asked).write("shaders/frame.wgsl", frame);
    assert_close(project.render(&["asked", "--alpha"]).centre(), &[1.0, 1.0], 0.0);
    assert_close(
        project.render(&["frame", "--alpha", "--set", "inner=effect:asked"]).centre(),
        &[0.0, 1.0],
        0.0,
    );
}

#[test]
fn a_colour_brighter_than_white_keeps_its_other_channels() {
    let project = project();
    let bright = "#include \"lib/alpha.wgsl\"
        @fragment fn main() -> @location(0) vec4f { return straight_alpha(vec4f(2, 0.5, 0, 1)); }";
    project.write("shaders/bright.wgsl", bright);
    assert_close(project.render(&["bright", "--alpha"]).centre(), &[1.0, 0.5, 0.0, 1.0], 0.003);
}

fn is_shadow(pixel: &[f32]) -> bool {
    (0.05..0.9).contains(&pixel[3]) && pixel[..3].iter().all(|value| *value < 0.02)
}

#[test]
fn built_in_effects_leave_out_their_background_and_nothing_else() {
    let project = Project::new();
    for (line, has_shadow) in [
        ("cut", true),
        ("cut --set samples=3", true),
        ("bottle", true),
        ("spill --set count=500 --set shell=opaque", true),
        ("cut_classic", false),
        ("dissolve", false),
        // Without `shine` no wall shows through the liquid, and nothing casts a shadow.
        ("liquid --set count=300 --set shine=0", false),
        ("flood --set shine=0", false),
        ("coral --set rows=60", true),
        ("lantern", false),
        ("mosaic --set tiles=10", false),
    ] {
        let flags: Vec<_> = line.split(' ').chain(["--size", "96x54"]).collect();
        let (opaque, clear) = (project.render(&flags), project.render(&[&flags[..], &["--alpha"]].concat()));
        let count = |is_meant: fn(&[f32]) -> bool| clear.pixels().filter(|pixel| is_meant(pixel)).count();
        assert!(count(|pixel| pixel[3] < 0.1) > 200, "{line} has a background");
        let shadow = count(is_shadow);
        assert!(!has_shadow || shadow > 10, "{line} has {shadow} pixels of shadow");
        let solid: Vec<_> = clear.pixels().zip(opaque.pixels()).filter(|(own, _)| own[3] == 1.0).collect();
        let alike =
            solid.iter().filter(|(own, shown)| own.iter().zip(*shown).all(|(a, b)| (a - b).abs() < 0.02));
        // Edges are found a little differently against nothing.
        assert!(solid.len() > 20 && alike.count() * 10 > solid.len() * 9, "{line} has changed");
    }
    let lit = project.render(&["liquid", "--alpha", "--set", "count=300", "--size", "96x54"]);
    assert!(lit.pixels().filter(|pixel| is_shadow(pixel)).count() > 10);
}
