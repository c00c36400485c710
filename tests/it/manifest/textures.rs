//! Images and targets of each dimension, their mipmaps, and multisampling.

use super::*;

/// A shader whose `show` returns `color`, which may read `source` and `smoothly`.
fn reading(texture: &str, color: &str) -> String {
    format!(
        "#include \"lib/cube.wgsl\"
        @group(0) @binding(0) var source: {texture}<f32>;
        @group(0) @binding(1) var smoothly: sampler;
        @fragment fn show(@location(0) uv: vec2f) -> @location(0) vec4f {{ return {color}; }}"
    )
}

fn png(pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    encoded(image::RgbaImage::from_fn(8, 8, |x, y| pixel(x, y).into()), image::ImageFormat::Png)
}

const SHOW: &str = "targets.picture.format = 'rgba32float'\ndraw = [{ shader = 'it.wgsl', entry = 'show' }]";

#[test]
fn a_lone_shaders_textures_are_parameters() {
    let project = Project::new();
    let wgsl = reading("texture_2d", "textureSample(source, smoothly, uv)").replace("source", "picture");
    project
        .write("shaders/filter.wgsl", wgsl)
        .write("shaders/toy.glsl", "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel1, p); }")
        .write("art/blue.png", png(|_, _| [0, 0, 255, 255]));
    let server = project.serve(&["--effect", "filter"]);
    for (effect, name, empty) in [("filter", "picture", 1.0), ("toy", "iChannel1", 0.0)] {
        server.switch(effect);
        assert_eq!(server.get(&format!("/api/params/{effect}")), json!({name: ""}));
        assert_close(server.frame().centre(), &[empty; 3], 0.0);
        for (source, color) in [("art/blue.png", [0.0, 0.0, 1.0]), ("white", [1.0; 3])] {
            server.put(&format!("/api/params/{effect}/{name}"), json!(source));
            wait_until(source, || server.frame().centre()[..3] == color);
        }
    }
    assert_eq!(server.get("/api/diagnostics"), json!([]));
}

#[test]
fn a_textures_annotations_hold_until_a_manifest_fills_it() {
    let shader = reading("texture_2d", "textureLoad(source, vec2(0), 0)").replacen(
        "@group",
        "/// What to show. @default(black)\n@group",
        1,
    );
    let project = effect(&format!("{SHOW}\nimages.source.file = 'white'"), &shader);
    project.write("shaders/lone.wgsl", &shader);
    for (effect, params, grey) in [("lone", json!({"source": "black"}), 0.0), ("it", json!({}), 1.0)] {
        assert_eq!(project.serve(&["--effect", effect]).get(&format!("/api/params/{effect}")), params);
        assert_close(project.render(&[effect]).centre(), &[grey; 3], 0.0);
    }
}

#[test]
fn an_image_has_mipmaps_and_follows_its_file() {
    let manifest = "images.photo = { file = 'photo.png' }\ndraw = [{ shader = 'it.wgsl' }]";
    let shader = "
        @group(0) @binding(0) var photo: texture_2d<f32>;
        @group(0) @binding(1) var smoothly: sampler;
        @group(0) @binding(2) var<uniform> level: f32;
        @fragment fn main() -> @location(0) vec4f { return textureSampleLevel(photo, smoothly, vec2f(1.0625), level); }
    ";
    let project = effect(manifest, shader);
    project.write(
        "shaders/it/photo.png",
        png(|x, y| [if x < 2 { 255 } else { 0 }, if y < 4 { 255 } else { 0 }, 0, 255]),
    );
    let server = project.serve(&["--effect", "it"]);
    server.put("/api/params/it/level", 0);
    assert_close(server.frame().centre(), &[1.0, 1.0, 0.0], 0.005);
    server.put("/api/params/it/level", 3);
    assert_close(server.frame().centre(), &[0.25, 0.5, 0.0], 0.005);

    project.write("shaders/it/photo.png", "not a picture");
    let diagnostic = server.wait_for_diagnostic();
    assert_eq!(diagnostic["file"], "shaders/it/photo.png");
    assert_close(server.frame().centre(), &[0.25, 0.5, 0.0], 0.005);

    project.write("shaders/it/photo.png", png(|_, _| [0, 0, 255, 255]));
    wait_until("the new image", || server.frame().centre()[2] == 1.0);
    assert_eq!(server.get("/api/diagnostics"), json!([]));
}

#[test]
fn an_image_can_be_flipped_and_decoded_and_named_from_the_root() {
    let shader = reading("texture_2d", "textureLoad(source, vec2(0), 0)");
    for (keys, expected) in [("", 1.0), ("flip = true", 0.502), ("flip = true\nsrgb = true", 0.216)] {
        let project = effect(&format!("{SHOW}\n[images.source]\nfile = 'art/a.png'\n{keys}"), &shader);
        project.write("art/a.png", png(|_, y| [if y == 0 { 255 } else { 128 }; 4]));
        assert_close(project.render_raw(&["it"]).centre(), &[expected; 3], 0.002);
    }
}

#[test]
fn sixteen_bits_reach_the_shader() {
    let shader = reading("texture_2d", "65535 * textureLoad(source, vec2i(i32(uv.x * 64), 0), 0)");
    let project = effect(&format!("{SHOW}\nimages.source.file = 'ramp.png'"), &shader);
    let ramp = image::ImageBuffer::from_fn(64, 1, |x, _| image::Luma([30_000 + x as u16]));
    ramp.save(project.path("shaders/it/ramp.png")).unwrap();
    let picture = project.render_raw(&["it"]);
    assert_close(&[0, 1, 63].map(|x| picture.at(x, 0)[0]), &[30_000.0, 30_001.0, 30_063.0], 0.01);
}

#[test]
fn a_panorama_becomes_the_cube_map_that_a_shader_asks_for() {
    let toward = "array(vec3f(0, 0, -1), vec3f(1, 0, 0), vec3f(-1, 1, 0))[u32(uv.x * 3)]";
    let shader = reading("texture_cube", &format!("textureSampleLevel(source, smoothly, {toward}, 0)"));
    let project = effect(&format!("{SHOW}\nimages.source.file = 'around.png'"), &shader);
    let panorama = image::RgbImage::from_fn(256, 128, |x, y| [x as u8, 2 * y as u8, 0].into());
    panorama.save(project.path("shaders/it/around.png")).unwrap();
    let picture = project.render_raw(&["it", "--size", "3x1"]);
    for (x, place) in [[0.5, 0.5], [0.75, 0.5], [0.25, 0.25]].iter().enumerate() {
        assert_close(picture.at(x, 0), place, 0.01);
    }
}

#[test]
fn a_face_that_is_cut_short_is_reported_and_the_old_cube_map_stays() {
    let shader = reading("texture_cube", "textureSampleLevel(source, smoothly, vec3f(0, 1, 0), 0)");
    let project = effect(&format!("{SHOW}\nimages.source.file = 'sky.jpg'"), &shader);
    let jpeg = |grey| encoded(image::GrayImage::from_pixel(64, 64, [grey].into()), image::ImageFormat::Jpeg);
    for face in ["", "_1", "_2", "_3", "_4", "_5"] {
        project.write(format!("shaders/it/sky{face}.jpg"), jpeg(if face == "_2" { 255 } else { 0 }));
    }
    let server = project.serve(&["--effect", "it"]);
    assert_close(server.frame().centre(), &[1.0], 0.01);

    let dark = jpeg(0);
    project.write("shaders/it/sky_2.jpg", &dark[..dark.len() - 20]);
    let diagnostic = server.wait_for_diagnostic();
    assert!(diagnostic["message"].as_str().unwrap().contains("cut short"), "{diagnostic}");
    assert_close(server.frame().centre(), &[1.0], 0.01);

    project.write("shaders/it/sky_2.jpg", dark);
    wait_until("the new face", || server.frame().centre()[0] < 0.01);
}

#[test]
fn a_cube_target_is_drawn_face_by_face_and_reads_its_last_step_whole() {
    let manifest = format!(
        "{SHOW}\ntargets.source = {{ dimension = 'cube', size = 32 }}
        step = [{{ shader = 'it.wgsl', entry = 'add', target = 'source' }}]"
    );
    // Each step adds the direction to the negative of what lay the opposite way.
    let shader = reading(
        "texture_cube",
        "textureSampleLevel(source, smoothly, cube_direction(u32(uv.x * 6), vec2f(0.25, 0.625)), 0)",
    ) + "@group(0) @binding(2) var<uniform> layer: u32;
        @fragment fn add(@location(0) uv: vec2f) -> @location(0) vec4f {
            let direction = cube_direction(layer, uv);
            return vec4f(direction, 0) - textureSampleLevel(source, smoothly, -direction, 0);
        }";
    let picture = effect(&manifest, &shader).render_raw(&["it", "--size", "6x1", "--time", "0.05"]);
    let faces: [[f32; 3]; 6] = [
        [1.0, -0.25, 0.5],
        [-1.0, -0.25, -0.5],
        [-0.5, 1.0, 0.25],
        [-0.5, -1.0, -0.25],
        [-0.5, -0.25, 1.0],
        [0.5, -0.25, -1.0],
    ];
    for (face, direction) in faces.into_iter().enumerate() {
        assert_close(picture.at(face, 0), &direction.map(|part| 3.0 * part / 1.3125_f32.sqrt()), 0.02);
    }
}

#[test]
fn layers_can_be_drawn_or_stored_and_have_mipmaps() {
    let passes = "
        @group(0) @binding(2) var<uniform> layer: f32;
        @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f { return vec4f(floor(at.xy), layer, 1); }
        @compute @workgroup_size(4, 4, 4) fn store(@builtin(global_invocation_id) id: vec3u) { STORE; }";
    for (dimension, place, store, mean) in [
        ("3d", "vec3(0)", "textureStore(stored, id, vec4f(vec3f(id), 1))", [1.5, 1.5, 1.5]),
        ("2d_array", "vec2(0), 3", "textureStore(stored, id.xy, id.z, vec4f(vec3f(id), 1))", [1.5, 1.5, 3.0]),
    ] {
        let shader = reading(&format!("texture_{dimension}"), &format!("textureLoad(source, {place}, 2)"))
            + &passes.replace("STORE", store)
            + &format!("@group(0) @binding(3) var stored: texture_storage_{dimension}<rgba16float, write>;");
        for pass in
            ["entry = 'paint', target = 'source'", "entry = 'store', workgroups = 1, bind.stored = 'source'"]
        {
            let manifest = format!(
                "{SHOW}\ntargets.source = {{ dimension = '{dimension}', size = [4, 4, 4], mipmaps = true }}
                reset = [{{ shader = 'it.wgsl', {pass} }}]"
            );
            assert_close(effect(&manifest, &shader).render_raw(&["it"]).centre(), &mean, 0.0);
        }
    }
}

#[test]
fn each_channel_says_whether_it_reads_a_buffers_mipmaps() {
    let manifest = "targets.a.format = 'rgba32float'
        step = [{ shader = 'stripes.glsl', target = 'a' }]
        draw = [{ shader = 'image.glsl', bind = { iChannel0 = { from = 'a', mipmaps = true }, iChannel1 = 'a' } }]";
    let image = "void mainImage(out vec4 o, vec2 p) {
        p /= iResolution.xy;
        o = vec4(textureLod(iChannel0, p, 3.).r, textureLod(iChannel1, p, 3.).r, 0, 1);
    }";
    let project = effect(manifest, "");
    project
        .write("shaders/it/stripes.glsl", "void mainImage(out vec4 o, vec2 p) { o = vec4(int(p.x) % 2); }")
        .write("shaders/it/image.glsl", image);
    assert_close(project.render(&["it", "--time", "0.05"]).at(9, 9), &[0.5, 1.0], 0.005);
}

#[test]
fn a_sampler_that_the_manifest_names_has_its_own_settings() {
    let shader = reading("texture_2d", "textureSampleLevel(source, smoothly, vec2f(1.01), 0)");
    for (keys, expected) in [("", 0.0), ("samplers.smoothly.wrap = 'clamp'", 1.0)] {
        let project = effect(
            &format!("{SHOW}\nimages.source = {{ file = 'a.png', filter = 'nearest' }}\n{keys}"),
            &shader,
        );
        project.write("shaders/it/a.png", png(|x, _| [255 * u8::from(x == 7); 4]));
        assert_close(project.render_raw(&["it"]).centre(), &[expected], 0.0);
    }
}

#[test]
fn a_multisampled_pass_has_soft_edges_over_what_was_there() {
    let shader = "
        @vertex fn whole(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[i], 0, 1);
        }
        // All to the left of the middle.
        @vertex fn left(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(array(vec2f(0, -9), vec2f(0, 9), vec2f(-9, 0))[i], 0, 1);
        }
        @fragment fn blue() -> @location(0) vec4f { return vec4f(0, 0, 1, 1); }
        @fragment fn red() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }";
    let manifest = "draw = [
        { shader = 'it.wgsl', vertex = 'whole', entry = 'blue' },
        { shader = 'it.wgsl', vertex = 'left', entry = 'red', multisample = true, depth = true, repeat = 2 },
    ]";
    let picture = effect(manifest, shader).render(&["it", "--size", "3x1"]);
    for (x, color) in [[1.0, 0.0, 0.0], [0.5, 0.0, 0.5], [0.0, 0.0, 1.0]].iter().enumerate() {
        assert_close(picture.at(x, 0), color, 0.005);
    }
}
