//! Meshes keep their colours, their textures and their way up.

use super::samples::{self, data_uri};
use super::status;
use crate::support::*;

/// Draws what `lib/mesh.wgsl` says of a square that fills the picture: its colour, or else its UVs.
const PROBE: &str = r#"
    #include "lib/mesh.wgsl"
    struct Params { resolution: vec2f, footprint: f32, shows_uvs: f32 }
    @group(0) @binding(0) var<uniform> u: Params;
    @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
        let ray = Ray(vec3f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 5.0), vec3f(0.0, 0.0, -1.0));
        let triangle = mesh_crossings(ray, 0.0).triangles.x;
        let weights = cross_triangle(ray.origin, axes_around(ray.direction), triangle).weights;
        let uvs = vec4f(mesh_uv(triangle, weights), 0.0, 1.0);
        return select(mesh_color(triangle, weights, u.footprint), uvs, u.shows_uvs > 0.0);
    }"#;
const MANIFEST: &str = "
    scenes = ['camera', 'mesh']
    targets.picture.format = 'rgba32float'
    defaults = { footprint = 0, shows_uvs = 0 }
    draw = [{ shader = 'main.wgsl' }]";

const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
const FACE: &str = "f 1/1 2/2 3/3 4/4\n";
/// From the top left, in reading order.
const QUARTERS: [[f32; 3]; 4] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 1.0, 1.0]];

fn quartered_png() -> Vec<u8> {
    let quarter = |x: u32, y: u32| QUARTERS[(x / 4 + y / 4 * 2) as usize].map(|part| part as u8 * 255).into();
    encoded(image::RgbImage::from_fn(8, 8, quarter), image::ImageFormat::Png)
}

fn probe(project: &Project) -> Server {
    project.write("shaders/probe/main.wgsl", PROBE).write("shaders/probe/effect.toml", MANIFEST);
    project.serve(&["--effect", "probe", "--paused", "--fresh"])
}

/// The middle of each quarter of the picture.
fn quarters(server: &Server, params: Json) -> Vec<f32> {
    server.patch("/api/params/probe", params);
    let picture = server.raw("picture");
    [(16, 12), (48, 12), (16, 36), (48, 36)]
        .iter()
        .flat_map(|&(x, y)| &picture.at(x, y)[..3])
        .copied()
        .collect()
}

/// The square with UVs and a vertex colour of half green, and the quartered image in its buffer.
fn gltf(attributes: Json, material: Json, image: Json) -> String {
    let points = [0f32, 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.];
    let uvs = [0f32, 1., 1., 1., 1., 0., 0., 0.];
    let numbers = [&points[..], &uvs, &[1.0, 0.214, 1.0, 1.0].repeat(4)].concat();
    let bytes: Vec<u8> =
        numbers.iter().flat_map(|number| number.to_le_bytes()).chain(quartered_png()).collect();
    let accessor = |offset, kind| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": kind, "count": 4 });
    let file = json!({
        "asset": { "version": "2.0" },
        "meshes": [{ "primitives": [{ "attributes": attributes, "mode": 6, "material": 0 }] }],
        "accessors": [accessor(0, "VEC3"), accessor(48, "VEC2"), accessor(80, "VEC4")],
        "bufferViews": [
            { "buffer": 0, "byteLength": 144 },
            { "buffer": 0, "byteOffset": 144, "byteLength": bytes.len() - 144 },
        ],
        "buffers": [{ "byteLength": bytes.len(), "uri": data_uri(&bytes) }],
        "materials": [{ "pbrMetallicRoughness": material }],
        "textures": [{ "source": 0 }, { "source": 0, "sampler": 0 }],
        "samplers": [{ "wrapS": 33648, "wrapT": 33071 }],
        "images": [image],
    });
    file.to_string()
}

#[test]
fn a_texture_lies_the_same_way_in_every_format_however_it_is_named() {
    let project = Project::new();
    let textured = |image| {
        gltf(json!({ "POSITION": 0, "TEXCOORD_0": 1 }), json!({ "baseColorTexture": { "index": 0 } }), image)
    };
    let obj = |library: &str| format!("mtllib {library}\n{SQUARE}usemtl old paint\n{FACE}");
    let files = [
        ("art/inside.gltf", textured(json!({ "bufferView": 1 }))),
        ("art/inline.gltf", textured(json!({ "uri": data_uri(&quartered_png()) }))),
        ("art/beside.gltf", textured(json!({ "uri": "my%20maps/a%201.png" }))),
        ("art/options.obj", obj("with options.mtl")),
        ("art/my maps/moved.obj", obj("moved.mtl")),
    ];
    project.write("art/my maps/a 1.png", quartered_png());
    project.write(
        "art/with options.mtl",
        "newmtl old paint\r\nKd 0 0 0\r\nmap_Kd -bm 1 -clamp on my maps\\a 1.png\r\n",
    );
    project.write("art/my maps/moved.mtl", "newmtl old paint\n\tmap_Kd C:\\Art\\a 1.png");
    let server = probe(&project);
    for (name, file) in files {
        project.write(name, file);
        assert_close(&quarters(&server, json!({ "mesh": name })), QUARTERS.as_flattened(), 0.01);
    }
    let uvs = [0.25, 0.25, 0.0, 0.75, 0.25, 0.0, 0.25, 0.75, 0.0, 0.75, 0.75, 0.0];
    assert_close(&quarters(&server, json!({ "shows_uvs": 1 })), &uvs, 0.02);
    assert_close(&quarters(&server, json!({ "shows_uvs": 0, "footprint": 2 })), &[0.5; 12], 0.01);
}

#[test]
fn a_gltfs_factor_vertex_colours_transform_and_wrapping_all_bear_on_its_colour() {
    let project = Project::new();
    let server = probe(&project);
    let [red, green, blue, white] = QUARTERS;
    let shifted = |texture: u32| {
        let transform = json!({ "KHR_texture_transform": { "offset": [1, 0.5], "texCoord": 1 } });
        json!({ "baseColorTexture": { "index": texture, "extensions": transform } })
    };
    let cases = [
        (
            json!({ "POSITION": 0, "COLOR_0": 2 }),
            json!({ "baseColorFactor": [0.214, 1, 1, 1] }),
            [[0.5, 0.5, 1.0]; 4],
        ),
        (json!({ "POSITION": 0, "TEXCOORD_1": 1 }), shifted(0), [blue, white, red, green]),
        (json!({ "POSITION": 0, "TEXCOORD_1": 1 }), shifted(1), [white, blue, white, blue]),
        (json!({ "POSITION": 0 }), json!({ "baseColorFactor": "red", "baseColorTexture": 7 }), [white; 4]),
    ];
    for (number, (attributes, material, expected)) in cases.into_iter().enumerate() {
        let name = format!("{number}.gltf");
        project.write(&name, gltf(attributes, material, json!({ "bufferView": 1 })));
        assert_close(&quarters(&server, json!({ "mesh": name })), expected.as_flattened(), 0.01);
    }
}

#[test]
fn an_objs_texture_is_scaled_and_offset_by_its_options() {
    let project = Project::new();
    project.write("a.png", quartered_png());
    let server = probe(&project);
    let [red, green, blue, white] = QUARTERS;
    let cases = [
        ("-o 0.5", [green, red, white, blue]),
        ("-s 0.5 0.5 1", [blue; 4]),
        ("-imfchan r -o 0 0.5 0 -mm 0 1 -s 1 0.5", [red, green, red, green]),
        ("-s -1 1 -clamp on", [red, red, blue, blue]),
    ];
    for (number, (options, expected)) in cases.into_iter().enumerate() {
        project.write(format!("{number}.mtl"), format!("newmtl a\nmap_Kd {options} a.png"));
        project.write(format!("{number}.obj"), format!("mtllib {number}.mtl\n{SQUARE}usemtl a\n{FACE}"));
        assert_close(
            &quarters(&server, json!({ "mesh": format!("{number}.obj") })),
            expected.as_flattened(),
            0.01,
        );
    }
}

#[test]
fn scans_keep_the_colours_of_their_vertices() {
    let project = Project::new();
    let rows = |color: &str| ["0 0 0", "1 0 0", "1 1 0", "0 1 0"].map(|point| format!("{point} {color}\n"));
    let properties = ["float x", "float y", "float z", "uchar red", "uchar green", "uchar blue"];
    let properties = properties.map(|property| format!("property {property}\n")).concat();
    let faces = "element face 1\nproperty list uchar int vertex_indices";
    let points = rows("255 51 0").concat();
    project.write(
        "a.ply",
        format!(
            "ply\nformat ascii 1.0\nelement vertex 4\n{properties}{faces}\nend_header\n{points}4 0 1 2 3"
        ),
    );
    project.write("a.obj", rows("1 0.2 0").map(|row| format!("v {row}")).concat() + "f 1 2 3 4");
    let server = probe(&project);
    for name in ["a.ply", "a.obj"] {
        assert_close(&quarters(&server, json!({ "mesh": name })), &[1.0, 0.2, 0.0].repeat(4), 0.01);
    }
}

#[test]
fn textures_of_one_name_in_different_folders_are_told_apart() {
    let project = Project::new();
    let black = encoded(image::RgbImage::new(1, 1), image::ImageFormat::Png);
    project.write("a/x.png", &black).write("a/a.mtl", "newmtl a\nmap_Kd x.png");
    project.write("b/x.png", quartered_png()).write("b/b.mtl", "newmtl b\nmap_Kd x.png");
    project.write("uploaded/_up/b/x.png", &black);
    for folder in ["plain", "uploaded"] {
        let obj = format!("mtllib ../a/a.mtl ../b/b.mtl\n{SQUARE}usemtl a\nusemtl b\n{FACE}");
        project.write(format!("{folder}/a.obj"), obj);
    }
    let server = probe(&project);
    assert_close(&quarters(&server, json!({ "mesh": "plain/a.obj" })), QUARTERS.as_flattened(), 0.01);
    assert_close(&quarters(&server, json!({ "mesh": "uploaded/a.obj" })), &[0.0; 12], 0.01);
}

#[test]
fn a_mesh_opens_without_its_texture_says_so_and_takes_it_once_it_is_there() {
    let project = Project::new();
    project.write("a.obj", format!("mtllib a.mtl\n{SQUARE}usemtl a\n{FACE}"));
    project.write("a.mtl", "newmtl a\nKd 1 0.4 0\nmap_Kd a.png");
    let server = probe(&project);
    assert_close(&quarters(&server, json!({ "mesh": "a.obj" })), &[1.0, 0.4, 0.0], 0.01);
    let said = server.get("/api/diagnostics");
    assert_eq!(said[0]["severity"], "warning");
    assert_eq!(said[0]["message"], "the texture `a.png` is left out: there is no file `a.png`");
    assert!(said[1]["message"].as_str().unwrap().starts_with("the mesh is open"), "{said}");

    project.write("a.png", quartered_png());
    wait_until("the texture", || quarters(&server, json!({}))[1] < 0.01);

    project.write("a.mtl", "");
    let said = || server.get("/api/diagnostics")[0]["message"].clone();
    wait_until("the warning", || said() == "the colours are left out: `a.mtl` is empty");
}

#[test]
fn a_material_is_found_however_it_is_written_or_a_warning_says_why_not() {
    let project = Project::new();
    let materials =
        "newmtl Material #25\nKd 1 0 0\nnewmtl Material #26\nKd 0 1 0\nnewmtl grey # Dull.\nKd 0.4";
    project.write("a.mtl", materials).write("commas.mtl", "newmtl a\nKd 0,5 0,5 1");
    let server = probe(&project);
    let cases = [
        ("a.mtl", "Material #25", [1.0, 0.0, 0.0], "the mesh is open"),
        ("a.mtl", "grey # The lid.", [0.4; 3], "the mesh is open"),
        ("gone.mtl a.mtl", "grey", [0.4; 3], "the colours are left out: there is no file `gone.mtl`"),
        (
            "commas.mtl a.mtl",
            "grey",
            [0.4; 3],
            "the colour at commas.mtl:2 is left out: `0,5` is not a number",
        ),
        ("a.mtl", "gray\nusemtl grey", [0.4; 3], "the material `gray` is in none of the .mtl files"),
    ];
    for (number, (files, material, color, warning)) in cases.into_iter().enumerate() {
        let mesh = format!("{number}.obj");
        project.write(&mesh, format!("mtllib {files}\n{SQUARE}usemtl {material}\n{FACE}"));
        assert_close(&quarters(&server, json!({ "mesh": mesh })), &color.repeat(4), 0.01);
        let said = server.get("/api/diagnostics");
        assert!(said[0]["message"].as_str().unwrap().starts_with(warning), "{said}");
    }
}

#[test]
fn every_mesh_effect_shows_a_models_colours() {
    let project = Project::new();
    project.write("a.obj", format!("mtllib a.mtl\nusemtl a\n{}", samples::obj()));
    project.write("a.mtl", "newmtl a\nKd 0.1 0.9 0.1");
    let greenness = |effect: &str, settings: &[&str]| {
        let settings =
            [&["mesh=a.obj", "camera/position=[0,0,5]", "camera/target=[0,0,0]"], settings].concat();
        let flags = settings.iter().flat_map(|setting| ["--set", setting]);
        let picture = project.render(&[effect].into_iter().chain(flags).collect::<Vec<_>>());
        picture.centre()[1] - picture.centre()[2]
    };
    assert!(greenness("cut", &["holes=[]"]) > 0.3);
    assert!(greenness("cut", &["holes=[]", "own_colors=false"]) < 0.1);
    assert!(greenness("spill", &["count=500", "shell=opaque"]) > 0.3);
    assert!(greenness("dissolve", &["burnt=0"]) > 0.3);
    assert!(greenness("dissolve", &["burnt=1"]) < 0.0);
}

#[test]
fn up_stands_a_part_upright_and_rotation_turns_it_from_there() {
    let project = Project::new();
    // A spike along the file's +z, on a base that is long in x and has its third corner toward +y.
    project.write("part.obj", "v -1 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 4\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4");
    let server = probe(&project);
    let centre = |params: Json| {
        quarters(&server, params);
        serde_json::from_value::<[f32; 3]>(status(&server)["centre"].clone()).unwrap()
    };
    assert_close(&centre(json!({ "mesh": "part.obj" })), &[0.0, 0.5, 2.0], 1e-5);
    assert_close(&centre(json!({ "up": "z" })), &[0.0, 2.0, -0.5], 1e-5);
    assert_close(&centre(json!({ "rotation": [0, 90, 0] })), &[-0.5, 2.0, 0.0], 1e-5);
    assert_close(&centre(json!({ "rotation": [90, 0, 90] })), &[-0.5, 0.0, 2.0], 1e-5);
}
