//! Frames, pixels and buffers.

use super::*;

#[test]
fn frames_and_pixels_agree_in_every_format() {
    let server = serve_dots(&dots_project(), &[]);
    for (ending, media_type) in [("png", "image/png"), ("jpg", "image/jpeg"), ("exr", "image/x-exr")] {
        let reply = server.request("GET", &format!("/api/frame.{ending}"), "");
        assert_eq!(reply.header("content-type"), media_type);
        // JPEG rounds twice on the way through luma and chroma.
        assert_close(&Image::decode(&reply.body).centre()[..3], &[0.2, 0.0, 0.0], 3.0 * BYTE);
    }
    assert_eq!(server.get("/api/pixel?x=1&y=0"), json!([0.2, 0.0, 0.0, 1.0]));
    assert_eq!(server.get("/api/targets")["targets"][0]["size"], json!([64, 48]));
    assert_eq!(server.get("/api/passes")[0]["targets"], json!(["picture"]));
}

#[test]
fn a_buffer_reads_as_structs_or_as_bytes() {
    let project = Project::new();
    let manifest = "buffers.cells.count = 2\nreset = [{ shader = 'all.wgsl', entry = 'fill', threads = 2 }]\n\
                    draw = [{ shader = 'all.wgsl', entry = 'main' }]";
    let shader = "struct Cell { heat: f32, id: u32 }
        @group(0) @binding(0) var<storage, read_write> cells: array<Cell>;
        @compute @workgroup_size(1) fn fill(@builtin(global_invocation_id) id: vec3u) { cells[id.x] = Cell(0.3, id.x); }";
    project
        .write("shaders/grid/effect.toml", manifest)
        .write("shaders/grid/all.wgsl", [shader, PLAIN].concat());
    let server = project.serve(&["--effect", "grid"]);
    assert_eq!(server.get("/api/buffers/cells"), json!([{"heat": 0.3, "id": 0}, {"heat": 0.3, "id": 1}]));
    let bytes = [0.3f32.to_bits(), 0, 0.3f32.to_bits(), 1].map(u32::to_le_bytes).concat();
    assert_eq!(server.bytes("/api/buffers/cells?raw=true"), bytes);
}

#[test]
fn one_channel_is_stretched_to_grey() {
    let project = Project::new();
    let shader = "@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
        return vec4f(0.2, 0.0, 0.0, 0.4 + 0.2 * floor(pixel.x / 22.0));
    }";
    let server = project.write("shaders/steps.wgsl", shader).serve(&["--effect", "steps"]);
    let grey = |channel: &str| server.image(&format!("/api/frame.png?channel={channel}"));
    let alpha = grey("a");
    assert_close(&[0, 32, 63].map(|x| alpha.at(x, 0)[1]), &[0.0, 0.5, 1.0], BYTE);
    assert_close(&grey("r").centre()[..3], &[0.2; 3], BYTE);
}
