//! compute.toys: its prelude, its directives and its settings.

use super::{assert_color, frame, project_with};
use crate::support::*;

/// The last entry point shows `color`, which `body` sets.
fn toy(before: &str, body: &str) -> Project {
    let last = format!(
        "@compute @workgroup_size(4, 4)
        fn main_image(@builtin(global_invocation_id) id: uint3) {{
            var color = float3();
            {body}
            textureStore(screen, id.xy, float4(color, 1));
        }}"
    );
    project_with("toy.wgsl", &format!("{before}\n{last}"))
}

/// What the shader wrote, at frame 2.
#[track_caller]
fn gives(project: &Project, expected: [f32; 3]) {
    let screen = project.render_raw(&["toy", "--size", "8x4", "--time", "0.034", "--target", "screen"]);
    assert_close(screen.at(0, 0), &expected, 0.002);
}

#[test]
fn the_screen_holds_linear_light_from_the_top() {
    let picture = frame(&toy("", "color = float3(0.5, f32(id.y == 0), 2);"), 0);
    assert_color(picture.at(7, 0), [188, 255, 255]);
    assert_color(picture.at(7, 3), [188, 0, 255]);
}

#[test]
fn the_prelude_has_the_clock_the_pointer_and_the_keys() {
    let body = "color = float3(f32(time.frame) + time.delta * 60, f32(mouse.pos.x + mouse.click), f32(keyDown(32)) + mouse.zoom);";
    gives(&toy("", body), [3.0, 4.0, 1.0]);
}

#[test]
fn dispatches_run_in_order_as_often_as_they_say() {
    let before = "#define GROUPS 2
        #calcdefine THRICE GROUPS + 1
        #storage sums array<atomic<u32>>
        #dispatch_once seed
        #workgroup_count seed 1 1 1
        @compute @workgroup_size(1) fn seed() { atomicAdd(&sums[0], 5); }
        #dispatch_count add THRICE
        #workgroup_count add GROUPS 1 1
        @compute @workgroup_size(1) fn add() { atomicAdd(&sums[1], dispatch.id); }
        #if THRICE > 3
        const LAST = nonsense;
        #else
        const LAST = 33554431;
        #endif";
    let body = "color = float3(f32(atomicLoad(&sums[0])), f32(atomicLoad(&sums[1])), f32(arrayLength(&sums) - LAST));";
    gives(&toy(before, body), [5.0, 18.0, 1.0]);
}

#[test]
fn what_a_dispatch_stores_the_next_one_loads() {
    let before = "@compute @workgroup_size(4, 4) fn count(@builtin(global_invocation_id) id: uint3) {
        if id.x == 0 { passStore(3, int2(id.xy), passLoad(3, int2(id.xy), 0) + 1); }
    }";
    let body = "color = float3(passLoad(3, int2(), 0).x, passLoad(0, int2(), 0).x, passSampleLevelBilinearRepeat(3, float2(), 0).x);";
    gives(&toy(before, body), [3.0, 0.0, 1.5]);
}

#[test]
fn sliders_and_images_come_from_the_file_beside() {
    let body = "color = float3(custom.gain, custom.unlisted, textureSampleLevel(channel0, nearest_repeat, float2(1.1), 0).r);";
    let project = toy("", body);
    let sliders = json!([{ "name": "gain", "value": 3, "minRange": 1, "maxRange": 4 }]);
    let settings =
        json!({ "body": { "uniforms": sliders, "textures": [{ "img": "https://example.com/grey.png" }] } });
    project.write("shaders/toy.json", settings.to_string());
    image::RgbImage::from_fn(2, 1, |x, _| [188 * u8::from(x == 0); 3].into())
        .save(project.path("shaders/grey.png"))
        .unwrap();
    gives(&project, [3.0, 0.5, 0.503]);
    let server = project.serve(&["--effect", "toy"]);
    assert_eq!(server.get("/api/schema/toy")["properties"]["gain"]["maximum"], 4);
}

#[test]
fn an_hdr_image_is_linear_light_already() {
    let project = toy("", "color = textureLoad(channel0, int2(), 0).rgb;");
    let sky = image::Rgb32FImage::from_pixel(1, 1, [0.25, 0.5, 4.0].into());
    sky.save(project.path("shaders/sky.hdr")).unwrap();
    project.write("config.toml", "[params.toy]\nchannel0 = 'shaders/sky.hdr'");
    gives(&project, [0.25, 0.5, 4.0]);
}

#[test]
fn the_size_as_a_constant_is_the_pictures() {
    let before = "#storage rows array<array<u32, SCREEN_WIDTH>, SCREEN_HEIGHT>
        #dispatch_once seed
        @compute @workgroup_size(1) fn seed() { rows[SCREEN_HEIGHT - 1][0] = 7; }";
    let project =
        toy(before, "color = float3(SCREEN_WIDTH, SCREEN_HEIGHT, f32(rows[SCREEN_HEIGHT - 1][0]));");
    gives(&project, [8.0, 4.0, 7.0]);
}

#[test]
fn a_shader_that_defines_the_size_keeps_it() {
    let project = toy(
        "#define SCREEN_WIDTH 4\n#define SCREEN_HEIGHT 4",
        "color = float3(f32(textureDimensions(screen).x == SCREEN_WIDTH));",
    );
    let picture = frame(&project, 0);
    assert_color(picture.at(1, 2), [0; 3]);
    assert_color(picture.at(2, 2), [255; 3]);
}

#[test]
fn the_library_has_stand_ins_unless_the_project_has_the_file() {
    let before = "#include <string>\n#include \"a/hash\"\n#include \"b/noise_simplex_2d\"\n#include \"c/noise_simplex_3d\"";
    let body = "let noise = float3(hash12(float2(1, 2)), noise_simplex_2d(float2(0.3)), noise_simplex_3d(float3(0.3)));
        color = float3(f32(strrev(\"a\\\"b\").chars[1]), f32(itoa(-120).chars[2]), f32(all(noise != float3()) && all(abs(noise) < float3(1))));";
    let project = toy(before, body);
    gives(&project, [34.0, 50.0, 1.0]);
    project.write("shaders/a/hash.wgsl", "fn hash12(p: float2) -> float { return 7; }");
    gives(&project, [34.0, 50.0, 0.0]);
}

#[test]
fn mistakes_are_placed_past_macros() {
    let doubling: String =
        (0..40).map(|level| format!("#define A{} A{level} A{level}\n", level + 1)).collect();
    for (before, expected) in [
        ("#define LONGER_NAME 1\nconst A = LONGER_NAME + nothing;", "2:25: no definition in scope"),
        ("#define BAD nothing\nconst A = 1 + BAD;", "2:15: no definition in scope"),
        ("\n#storage cells Nothing", "2:1: no definition in scope"),
        ("\n#workgroup_count main_image 1 1", "2:1: this takes an entry point and three counts"),
        ("\n#endif", "2:1: this `#endif` has no `#if`"),
        ("\n#ifdef MISSING\n#if 1\n#endif", "2:1: this condition has no `#endif`"),
        (&doubling, "19:1: macros grow here past the limit"),
    ] {
        let said = toy(before, "").complaint("shaders/toy.wgsl");
        assert!(said.starts_with(&format!("toy.wgsl:{expected}")), "{said}");
    }
}

#[test]
fn nothing_is_evaluated_in_a_branch_that_is_not_taken() {
    let before = "#ifdef QUALITY
        #define TITLE \"more characters than a string can hold\"
        #if QUALITY > 1
        const LEVEL = 1.0;
        #else
        const LEVEL = 2.0;
        #endif
        #else
        const LEVEL = 3.0;
        #endif";
    gives(&toy(before, "color = float3(LEVEL);"), [3.0; 3]);
}

#[test]
fn ordinary_wgsl_may_call_a_value_screen() {
    let text = "@group(0) @binding(0) var out: texture_storage_2d<rgba8unorm, write>;
        @group(0) @binding(1) var<uniform> time: f32;
        fn size(screen: texture_2d<f32>) -> vec2u { return textureDimensions(screen); }
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            let screen = textureDimensions(out);
            textureStore(out, id.xy, vec4f(vec2f(screen) / 255, time, 1));
        }";
    assert_color(frame(&project_with("toy.wgsl", text), 0).centre(), [8, 4, 0]);
}
